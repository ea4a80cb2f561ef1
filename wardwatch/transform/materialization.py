"""Runs a model's compiled SQL, enforces its contract, and writes the result as Parquet."""

from pathlib import Path

import duckdb

from wardwatch.core.database import quote_identifier, quote_literal, write_parquet
from wardwatch.core.errors import REDACTION_NOTICE, WardwatchError, is_debug_enabled
from wardwatch.transform.feature_extensions import REPEATED_KEY_MESSAGE
from wardwatch.transform.manifest import Relation

_VIOLATION_COUNT_SQL = {
    "not_null": "count(*) - count({column})",
    "unique": "count({column}) - count(distinct {column})",
}
# A failed cast quotes its cell, so only these parts of DuckDB's messages are passed on.
_SAFE_CAUSES = ("No space left on device", "Out of Memory", REPEATED_KEY_MESSAGE)


def materialize_model(database: duckdb.DuckDBPyConnection, model: Relation, output_file: Path) -> None:
    """The relations that `model` reads must exist in `database`."""
    try:
        cause = _find_column_mismatch(database, model)
        if not cause:
            columns = ", ".join(map(quote_identifier, model.columns))
            write_parquet(database, f"select {columns} from (\n{model.sql}\n)", output_file)
            cause = _find_constraint_violation(database, model, output_file)
    except duckdb.Error as error:
        safe_cause = next((cause for cause in _SAFE_CAUSES if cause in str(error)), REDACTION_NOTICE)
        cause = str(error) if is_debug_enabled() else safe_cause
    # Raised out here so that DuckDB's error is not chained to it.
    if cause:
        raise WardwatchError(f"Could not build the dbt model {model.name}. {cause}")


def _find_column_mismatch(database: duckdb.DuckDBPyConnection, model: Relation) -> str | None:
    query = database.sql(model.sql)
    actual = dict(zip(query.columns, map(str, query.types), strict=True))
    declared = {name: str(database.sqltype(sql_type)) for name, sql_type in model.types.items()}
    for name in declared | actual:
        if actual.get(name) != declared.get(name):
            return (
                f"Contract broken: {name} is {actual.get(name, 'missing')} in the query, "
                f"and {declared.get(name, 'missing')} in the contract."
            )
    return None


def _find_constraint_violation(
    database: duckdb.DuckDBPyConnection, model: Relation, parquet_file: Path
) -> str | None:
    for name, column in model.columns.items():
        for constraint in column.constraints:
            count_sql = _VIOLATION_COUNT_SQL[constraint].format(column=quote_identifier(name))
            [(row_count,)] = database.execute(
                f"select {count_sql} from read_parquet({quote_literal(parquet_file)})"
            ).fetchall()
            if row_count:
                return f"Contract broken: {row_count} rows fail {constraint} on {name}."
    return None
