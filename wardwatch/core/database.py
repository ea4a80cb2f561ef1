"""DuckDB connections that stay offline and within a memory budget."""

from pathlib import Path
from typing import Any

import duckdb

from wardwatch.core.memory import get_sql_memory_limit

# Delta encoding suits times and row numbers, and a dictionary this small stays in the CPU's cache.
_PARQUET_OPTIONS = "format parquet, parquet_version v2, dictionary_size_limit 4096"


def connect(path: Path | None = None, *, spill_directory: Path | None = None) -> duckdb.DuckDBPyConnection:
    """Open a database, in memory by default. Without `spill_directory`, that writes nothing to disk."""
    options: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "memory_limit": f"{get_sql_memory_limit()}B",
    }
    database = duckdb.connect(path or ":memory:", config=options)
    # Global, so that cursors inherit it.
    database.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")
    if spill_directory or not path:
        database.execute("set temp_directory = ?", [str(spill_directory or "")])
    return database


def write_parquet(database: duckdb.DuckDBPyConnection, query_sql: str, output_file: Path) -> None:
    """Write the result of `query_sql`. pyarrow can read the file, but not with `read_dictionary`."""
    database.execute(f"copy (\n{query_sql}\n) to {quote_literal(output_file)} ({_PARQUET_OPTIONS})")


def quote_identifier(name: str) -> str:
    """Return `name` as a quoted SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def quote_literal(text: str | Path) -> str:
    """Return `text` as a SQL string literal, for statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"
