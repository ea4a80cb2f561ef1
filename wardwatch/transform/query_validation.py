"""Checks stored queries that came from another home, before any of them runs."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import duckdb

from wardwatch.core.database import connect
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.compiled_queries import confine_database

# These are pasted into SQL or into a path, so each must match in full.
_NAME = re.compile(r"\w+", re.ASCII)
_KEY = re.compile(r"\w+/\w+", re.ASCII)
_SQL_NAME = re.compile(r'"build"\."\w+"\."\w+"', re.ASCII)
_SQL_TYPE = re.compile(r"(\w+(\(\d+(, ?\d+)?\))?|timestamp with time zone)(\[\])?", re.ASCII | re.IGNORECASE)


def find_unsafe_query(queries: list[Query], empty_directory: Path) -> str | None:
    """Describe the first query that is more than one SELECT statement over plainly named tables."""
    with connect() as database:
        # Parsing alone can read files: IMPORT DATABASE expands to the statements in them.
        confine_database(database, empty_directory)
        for query in queries:
            if not (_NAME.fullmatch(query.model) and _KEY.fullmatch(query.key)):
                return f"the query {query.key!a} has an invalid name"
            if not all(map(_has_valid_names, query.bindings)):
                return f"the query {query.key} binds an invalid table name or column type"
            if not _is_single_select(database, query.sql):
                return f"the query {query.key} is not a single SELECT statement"
    parents = {query.key: [binding.key for binding in query.bindings] for query in queries}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError:
        return "its queries read each other in a cycle"
    return None if len(parents) == len(queries) else "two of its queries have the same key"


def _has_valid_names(binding: Binding) -> bool:
    return bool(
        _SQL_NAME.fullmatch(binding.sql_name)
        and _NAME.fullmatch(binding.table)
        and (binding.key is None or _KEY.fullmatch(binding.key))
        and all(map(_NAME.fullmatch, binding.types))
        and all(map(_SQL_TYPE.fullmatch, binding.types.values()))
    )


def _is_single_select(database: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """The second form is the one that runs. It rejects a PRAGMA, which the parser rewrites to a SELECT."""
    expected_types = {
        sql: duckdb.StatementType.SELECT,
        f"create table t as {sql}": duckdb.StatementType.CREATE,
    }
    try:
        return all(
            [statement.type for statement in database.extract_statements(text)] == [expected_type]
            for text, expected_type in expected_types.items()
        )
    except duckdb.Error:
        return False
