"""Measures the counts that the gate validates. No count is a patient's value."""

from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from wardwatch.checks.gate.layouts import (
    CONCEPT_COUNTS,
    Layout,
    SourceTables,
    build_concept_counts_query,
    build_layout,
)
from wardwatch.config.base import StudyInputs
from wardwatch.core.concepts import load_concepts
from wardwatch.core.database import quote_identifier

ALL = "all"
# A smaller site, period or file is not validated separately, so that no message identifies a patient.
MIN_GROUP_SIZE = 11
# By required input: the term tables whose unknown terms remove rows from it.
_TERMS_BY_INPUT = {"cultures": ("specimen",), "drugs": ("route", "drug_status")}


class Count(NamedTuple):
    matching: int
    total: int

    @property
    def fraction(self) -> float:
        return self.matching / max(self.total, 1)


class Group(BaseModel):
    dimension: str
    name: str
    present: dict[str, Count]
    """By input: how many of the group's units have it."""


class FileCoverage(BaseModel):
    after_end: Count
    present_count: int


class Coverage(BaseModel):
    before_start: Count
    after_end: Count
    present_count: int
    files: dict[str, FileCoverage] = {}
    """By stays file: the same in row order, since an appended delivery may overlap earlier ones in time."""


class InputProfile(BaseModel):
    unit: str
    groups: list[Group]
    """The first group is the entire data set."""
    coverage: dict[str, Coverage] = {}
    """By table: the stays admitted before the first stay that has a row in it, and after the last."""
    rejected: dict[str, Count] = {}
    """By concept: values with an unknown unit, no number or an impossible number."""
    unknown: Count = Count(0, 0)
    """Measurements of a variable that is no concept."""
    without_unit: dict[str, Count] = {}
    """By concept: values that need a unit and have none."""
    unknown_terms: dict[str, Count] = {}
    """By term table: rows with an unknown term."""
    rejected_rates: Count = Count(0, 0)
    """Entries of running vasopressor infusions whose rate has an unknown unit or is implausible."""


def measure_inputs(tables: SourceTables, inputs: StudyInputs) -> InputProfile:
    layout, database = build_layout(tables, inputs), tables.database
    has_measurements = "measurements" in tables.names
    if has_measurements:
        database.execute(f"create temporary table {CONCEPT_COUNTS} as {build_concept_counts_query(tables)}")
    columns = [
        *(f"{sql} as input_{index}" for index, sql in enumerate(layout.presence_sql.values())),
        *(f"cast({sql} as varchar) as {quote_identifier(name)}" for name, sql in layout.group_sql.items()),
        *(["dated_at", "source_row"] if layout.table_inputs else []),
    ]
    database.execute(f"create temporary table presence as select {', '.join(columns)} from {layout.from_sql}")
    profile = InputProfile(
        unit=layout.unit,
        groups=list(_count_groups(database, layout)),
        coverage={name: _measure_coverage(database, layout, name) for name in layout.table_inputs},
    )
    database.execute("drop table presence")
    if has_measurements:
        _add_measurement_counts(profile, database, inputs)
        database.execute(f"drop table {CONCEPT_COUNTS}")
    profile.unknown_terms = _count_unknown_terms(tables, inputs)
    if "staged_drugs" in tables.names and inputs.label_concepts:
        profile.rejected_rates = _count_rejected_rates(tables)
    return profile


def _count_groups(database: DuckDBPyConnection, layout: Layout) -> Iterator[Group]:
    counts_sql = ", ".join(
        f"[count(nullif(input_{index}, false)), count(input_{index})]"
        for index in range(len(layout.presence_sql))
    )
    queries = {ALL: f"select '', {counts_sql} from presence"}
    [(row_count,)] = database.execute("select count(*) from presence").fetchall()
    # Planning these queries is a tenth of the time to score one stay.
    for dimension in layout.group_sql if row_count >= MIN_GROUP_SIZE else ():
        queries[dimension] = f"""select {quote_identifier(dimension)}, {counts_sql} from presence
            where {quote_identifier(dimension)} is not null
            group by all having count(*) >= {MIN_GROUP_SIZE} order by 1"""
    for dimension, query in queries.items():
        for name, *counts in database.execute(query).fetchall():
            yield Group(
                dimension=dimension, name=name, present=dict(zip(layout.presence_sql, counts, strict=True))
            )


def _measure_coverage(database: DuckDBPyConnection, layout: Layout, table: str) -> Coverage:
    column = f"input_{list(layout.presence_sql).index(table)}"
    [(before_count, after_count, present_count, total)] = database.execute(
        f"""select
            count(*) filter (dated_at < first_at), count(*) filter (dated_at > last_at),
            count(*) filter ({column}), count(*)
        from presence
        cross join (select min(dated_at) as first_at, max(dated_at) as last_at from presence where {column})
        where {column} is not null and dated_at is not null"""
    ).fetchall()
    return Coverage(
        before_start=Count(before_count, total),
        after_end=Count(after_count, total),
        present_count=present_count,
        files=_measure_file_coverage(database, column),
    )


def _measure_file_coverage(database: DuckDBPyConnection, column: str) -> dict[str, FileCoverage]:
    rows = database.execute(
        f"""select file, count(*) filter (source_row > last_row), count(*) filter ({column}), count(*)
        from presence
        join (select file, max(source_row) as last_row from presence where {column} group by file)
            using (file)
        where {column} is not null and dated_at is not null
        group by file having count(*) >= {MIN_GROUP_SIZE} order by file"""
    ).fetchall()
    return {
        file: FileCoverage(after_end=Count(after_count, total), present_count=present_count)
        for file, after_count, present_count, total in rows
    }


def _add_measurement_counts(profile: InputProfile, database: DuckDBPyConnection, inputs: StudyInputs) -> None:
    rows = database.execute(
        f"""select concept, sum(staged_count) as total,
            coalesce(sum(accepted_count), 0), coalesce(sum(without_unit_count), 0)
        from {CONCEPT_COUNTS} group by concept having total > 0 order by concept"""
    ).fetchall()
    for name, total, accepted_count, without_unit_count in rows:
        if name in (*inputs.concepts, *inputs.label_concepts):
            profile.rejected[name] = Count(total - accepted_count, total)
            if without_unit_count:
                profile.without_unit[name] = Count(without_unit_count, total)
    unknown_count = sum(total for name, total, *_ in rows if name not in load_concepts())
    profile.unknown = Count(unknown_count, sum(total for _, total, *_ in rows))


def _count_rejected_rates(tables: SourceTables) -> Count:
    """A rate by volume without a concentration is not counted: it is valid, and gives a lower bound."""
    [counts] = tables.database.execute(
        f"""select count(*) filter (rejection in ('unmapped rate_unit', 'implausible rate')), count(*)
        from {tables.get_sql_name("staged_drugs")}
        where is_infusion and agent != 'other' and rate_mcg_kg_min is distinct from 0"""
    ).fetchall()
    return Count(*counts)


def _count_unknown_terms(tables: SourceTables, inputs: StudyInputs) -> dict[str, Count]:
    required = (*inputs.required, *inputs.required_for_labels)
    counts = {}
    for name in (*inputs.terms, *(name for table in required for name in _TERMS_BY_INPUT.get(table, ()))):
        if f"{name}_terms" in tables.landed_names:
            [(unknown_count, total)] = tables.database.execute(
                f"""select sum(if(meaning is null and reason is null, row_count, 0)), sum(row_count)
                from {tables.get_landed_sql_name(f"{name}_terms")}"""
            ).fetchall()
            if total:
                counts[name] = Count(unknown_count, total)
    return counts
