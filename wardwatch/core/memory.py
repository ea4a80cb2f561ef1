"""How much memory this process's DuckDB databases may use before they spill to disk."""

from functools import cache

# The rest is for the readers, the frames that Python holds, and other programs.
MACHINE_FRACTION = 0.5
_DUCKDB_DEFAULT_FRACTION = 0.8

_total_bytes: float | None = None
_step_count = 1


def set_sql_memory_budget(total_gb: float | None, parallel_steps: int) -> None:
    """Share `total_gb`, or else `MACHINE_FRACTION` of the machine's memory, among `parallel_steps`."""
    global _total_bytes, _step_count
    _total_bytes, _step_count = total_gb and total_gb * 1e9, parallel_steps


def get_sql_memory_limit() -> int:
    """Return one step's limit in bytes."""
    return int((_total_bytes or MACHINE_FRACTION * get_machine_memory()) / _step_count)


@cache
def get_machine_memory() -> float:
    """Return the bytes that DuckDB detects: the physical memory, or a control group's or Slurm's limit."""
    import duckdb

    with duckdb.connect() as database:
        query = "select parse_formatted_bytes(current_setting('memory_limit'))"
        [(default_limit,)] = database.execute(query).fetchall()
    return float(default_limit / _DUCKDB_DEFAULT_FRACTION)
