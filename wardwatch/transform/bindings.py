"""Binds the relation names in compiled SQL to the tables of one source and one study."""

from typing import Any

import duckdb
from pydantic import BaseModel

from wardwatch.core.database import quote_identifier
from wardwatch.storage.versions import MAIN_TABLE


class Binding(BaseModel):
    """Refers to a published table if it has a key, else to its inline rows."""

    sql_name: str
    types: dict[str, str] = {}
    """If given, exactly these columns are shown, and those missing from the table are null."""
    key: str | None = None
    table: str = MAIN_TABLE
    rows: list[dict[str, Any]] = []

    def create_view(self, database: duckdb.DuckDBPyConnection, table_sql: str) -> None:
        present = set(database.sql(f"from {table_sql}").columns) if self.types else set()
        columns = [
            f"cast({quote_identifier(name) if name in present else 'null'} as {sql_type}) "
            f"as {quote_identifier(name)}"
            for name, sql_type in self.types.items()
        ]
        self._create_schema(database)
        database.execute(
            f"create or replace view {self.sql_name} as select {', '.join(columns) or '*'} from {table_sql}"
        )

    def create_table(self, database: duckdb.DuckDBPyConnection) -> None:
        import pyarrow as pa

        columns = ", ".join(f"{quote_identifier(name)} {sql_type}" for name, sql_type in self.types.items())
        self._create_schema(database)
        database.execute(f"create or replace table {self.sql_name} ({columns})")
        if self.rows:
            database.register("binding_rows", pa.Table.from_pylist(self.rows))
            database.execute(f"insert into {self.sql_name} by name select * from binding_rows")
            database.unregister("binding_rows")

    def _create_schema(self, database: duckdb.DuckDBPyConnection) -> None:
        database.execute(f"create schema if not exists {self.sql_name.rpartition('.')[0]}")


class Query(BaseModel):
    """All that is needed to build a table again without dbt."""

    key: str
    model: str
    sql: str
    bindings: list[Binding]
