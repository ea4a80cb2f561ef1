"""The published tables, for analysts."""

from pathlib import Path

import duckdb

from wardwatch.core.database import connect, quote_identifier
from wardwatch.storage.home import Home
from wardwatch.storage.versions import MAIN_TABLE


def published_tables(home: Path | str | None = None) -> duckdb.DuckDBPyConnection:
    """A private DuckDB database with a view `<source or study>.<table>` over each published table.

    It takes no lock, and keeps showing the tables as they stood when it was opened.
    """
    warehouse, database = Home(home).warehouse, connect()
    # Our budget for steps is no limit on an analyst's queries.
    database.execute("reset memory_limit")
    for key, version in warehouse.read_snapshot(warehouse.read_catalog()).items():
        schema, name = key.split("/")
        for table in version.list_tables():
            view = quote_identifier(name if table == MAIN_TABLE else f"{name}_{table}")
            database.execute(f"create schema if not exists {quote_identifier(schema)}")
            view_sql = f"{quote_identifier(schema)}.{view} as from {version.get_table_sql(table)}"
            database.execute(f"create or replace view {view_sql}")
    return database
