"""The files of a stored table: one Parquet file, or a base that versions share and a patch.

A stay with rows in the patch has only those. Its rows in the base are outdated, and no reader returns them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from wardwatch.core.files import replace_atomically

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

SINGLE_FILE = "data.parquet"
BASE_FILE, PATCH_FILE = "parts/base.parquet", "parts/patch.parquet"


@dataclass(frozen=True)
class TableParts:
    base: Path
    patch: Path | None = None

    def list_files(self) -> dict[str, Path]:
        """Return the files by the names that they have in a dbt model's version."""
        return {BASE_FILE: self.base, PATCH_FILE: self.patch} if self.patch else {SINGLE_FILE: self.base}

    def build_sql(self) -> str:
        """Return the table as an expression for a `from` clause."""
        from wardwatch.core.database import quote_literal

        if self.patch is None:
            return f"read_parquet({quote_literal(self.base)})"
        base, patch = TableParts(self.base), TableParts(self.patch).build_sql()
        return f"(from {build_exclusion_sql(base.build_sql(), patch)} union all from {patch})"

    def build_selection_sql(self, stays_sql: str) -> str:
        """The same for the rows whose `stay_id` is in the table `stays_sql`."""
        if self.patch is None:
            return f"(from {self.build_sql()} where stay_id in (select stay_id from {stays_sql}))"
        base, patch = TableParts(self.base), TableParts(self.patch)
        # If the patch has all of the stays, this is empty and the base is not scanned.
        unpatched_stays = build_exclusion_sql(stays_sql, patch.build_sql())
        base_rows = base.build_selection_sql(unpatched_stays)
        return f"(from {base_rows} union all from {patch.build_selection_sql(stays_sql)})"

    def list_columns(self) -> list[str]:
        import pyarrow.parquet as pq

        names: list[str] = pq.read_schema(self.base).names
        return names

    def count_rows(self, database: DuckDBPyConnection) -> int:
        [(row_count,)] = database.execute(f"select count(*) from {self.build_sql()}").fetchall()
        return int(row_count)

    def read_rows(self, columns: Iterable[str] | None = None) -> pa.Table:
        import pyarrow as pa
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        names = None if columns is None else list(columns)
        if self.patch is None:
            return pq.read_table(self.base, columns=names)
        is_outdated = pc.field("stay_id").isin(pq.read_table(self.patch, columns=["stay_id"])[0].unique())
        base_rows = pq.read_table(self.base, columns=names, filters=~is_outdated)
        # DuckDB declares a column as required in a file where it cannot be null.
        return pa.concat_tables(
            [base_rows, pq.read_table(self.patch, columns=names)], promote_options="default"
        )

    def write_merged_copy(self, file: Path) -> None:
        """Write the table as the single file `file`, unless another step has done so."""
        from wardwatch.core.database import connect, write_parquet

        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                with replace_atomically(file) as temporary_path, connect() as database:
                    write_parquet(database, f"from {self.build_sql()}", temporary_path)


def build_exclusion_sql(rows_sql: str, stays_sql: str) -> str:
    """Return the table `rows_sql` without the rows whose `stay_id` is in the table `stays_sql`."""
    # Of an anti join, DuckDB may put the large side in the hash table.
    return f"(from {rows_sql} where (stay_id in (select stay_id from {stays_sql})) is not true)"
