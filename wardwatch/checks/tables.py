"""Checks on a published table: row counts, missingness and ranges."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wardwatch.checks.check import Check
from wardwatch.checks.results import ExpectationResult
from wardwatch.core.concepts import load_concepts
from wardwatch.core.database import connect, quote_identifier, quote_literal
from wardwatch.storage.versions import MAIN_TABLE, ArtifactVersion

# One stay without a temperature says nothing about its site.
MIN_GROUP_ROW_COUNT = 200
# One stay can have that many hourly rows. The input gate tests smaller sites, allowing for chance.
MIN_GROUP_STAY_COUNT = 100


class Expectation(NamedTuple):
    subject: str
    aggregate: str
    """SQL over the table that gives one count or fraction."""
    minimum: float | None = None
    maximum: float | None = None


def build_table_check(
    key: str,
    name: str,
    description: str,
    expectations: Sequence[Expectation],
    *,
    group_column: str | None = None,
    stay_column: str | None = None,
    table: str = MAIN_TABLE,
) -> Check:
    """Validate the entire table, and each group of `group_column` with MIN_GROUP_ROW_COUNT rows.

    With `stay_column`, a group also needs MIN_GROUP_STAY_COUNT distinct values of it.
    """

    def measure(version: ArtifactVersion) -> list[ExpectationResult]:
        select = ", ".join(
            f"coalesce(cast({expectation.aggregate} as double), 'nan')" for expectation in expectations
        )
        rows = version.get_table_sql(table)
        query = f"select 'all', {select} from {rows}"
        if group_column:
            group_value = f"coalesce(cast({quote_identifier(group_column)} as varchar), 'unknown')"
            group = f"{quote_literal(group_column + ' ')} || {group_value}"
            query += (
                f" union all select {group}, {select} from {rows} group by {quote_identifier(group_column)}"
            )
            query += f" having count(*) >= {MIN_GROUP_ROW_COUNT}"
            if stay_column:
                query += f" and count(distinct {quote_identifier(stay_column)}) >= {MIN_GROUP_STAY_COUNT}"
        with connect() as database:
            measured = sorted(database.execute(query).fetchall())
        return [
            ExpectationResult(
                subject=expectation.subject,
                observed=value,
                minimum=expectation.minimum,
                maximum=expectation.maximum,
                group=group,
            )
            for group, *values in measured
            for expectation, value in zip(expectations, values, strict=True)
        ]

    return Check(key, name, description, measure, settings=[expectations, group_column, stay_column, table])


def build_row_count_check(key: str, minimum: int = 1) -> Check:
    expectation = Expectation("the number of rows", "count(*)", minimum=minimum)
    return build_table_check(key, "row_count", f"The table has {minimum:,} rows or more.", [expectation])


def build_missingness_check(
    key: str, limits: Mapping[str, float], *, group_column: str | None = None, stay_column: str | None = None
) -> Check:
    """`limits` gives each column's maximum fraction of nulls. In an empty table it is 1."""
    expectations = [
        Expectation(f"the share of rows without {column}", _build_null_fraction_sql(column), maximum=limit)
        for column, limit in limits.items()
        if limit < 1
    ]
    scope = f", overall or by {group_column}" if group_column else ""
    description = f"No column is missing more often than its limit{scope}."
    return build_table_check(
        key, "missingness", description, expectations, group_column=group_column, stay_column=stay_column
    )


def build_range_check(key: str, bounds: Mapping[str, tuple[float, float]]) -> Check:
    expectations = [
        Expectation(
            f"the count of {column} outside {low:g} to {high:g}",
            _build_out_of_range_sql(column, low, high),
            maximum=0,
        )
        for column, (low, high) in bounds.items()
    ]
    return build_table_check(key, "ranges", "Every value is possible.", expectations)


def build_concept_checks(
    key: str,
    columns: Mapping[str, str],
    *,
    group_column: str | None = None,
    stay_column: str | None = None,
    neonatal: bool = False,
) -> list[Check]:
    """Row count, missingness and ranges for a table whose `columns` map to the dictionary's concepts."""
    definitions = {column: load_concepts()[concept] for column, concept in columns.items()}
    bounds = {
        column: (definition.neonatal_minimum, definition.neonatal_maximum)
        if neonatal
        else (definition.minimum, definition.maximum)
        for column, definition in definitions.items()
    }
    limits = {column: definition.missing_limit for column, definition in definitions.items()}
    return [
        build_row_count_check(key),
        build_missingness_check(key, limits, group_column=group_column, stay_column=stay_column),
        build_range_check(key, bounds),
    ]


def _build_null_fraction_sql(column: str) -> str:
    return f"1 - count({quote_identifier(column)}) / greatest(count(*), 1)"


def _build_out_of_range_sql(column: str, low: float, high: float) -> str:
    # The margin allows for a limit stored as a 32-bit float.
    margin = 1e-6 * max(abs(low), abs(high))
    return f"count(*) filter ({quote_identifier(column)} not between {low - margin} and {high + margin})"
