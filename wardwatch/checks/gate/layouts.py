"""SQL that says which inputs each stay, case, window or report has. The tables present select the layout."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from wardwatch.config.base import StudyInputs
from wardwatch.core.database import quote_identifier, quote_literal

# A shorter stay often has no laboratory result, drug or culture yet.
MIN_OBSERVED_HOURS = 24
# With fewer cost columns besides the total, a case that has none of them is ordinary.
MIN_ITEMIZED_COSTS = 3

EVENT_TIME_COLUMNS = {"measurements": "taken_at", "drugs": "started_at", "cultures": "taken_at"}
# Diagnoses are excluded: they are coded weeks after discharge, so they always end early.
FEATURE_TABLES = ("locations", "surgeries", "devices", "notes")
# The rows that show that a site has a feed, as in the dbt model `event_coverage`.
FEED_CONDITIONS = {"drugs": "drug_class = 'antimicrobial'", "cultures": "true"}
CONCEPT_COUNTS = "concept_counts"
LABEL_TABLES = ("staged_drugs", "staged_cultures")
GATED_TABLES = (
    *("stays", "measurements", "staged_cases", "staged_procedures"),
    *("staged_evaluations", "staged_window_values", "staged_reports"),
    *(f"staged_{name}" for name in (*EVENT_TIME_COLUMNS, *FEATURE_TABLES)),
)


@dataclass(frozen=True)
class SourceTables:
    database: DuckDBPyConnection
    names: Collection[str]
    """The members of `GATED_TABLES` that the study reads from this source."""
    get_sql_name: Callable[[str], str]
    get_landed_sql_name: Callable[[str], str]
    landed_names: Collection[str] = ()
    """The landed tables that the SQL may read."""
    min_stay_hours: float = 0
    """A shorter stay may lack a required input too, as one that has just been admitted does."""


@dataclass(frozen=True)
class Layout:
    unit: str
    """What a row of `from_sql` is, in the plural."""
    from_sql: str
    presence_sql: Mapping[str, str]
    """By input: whether the row has it, or null if the row does not count."""
    group_sql: Mapping[str, str] = field(default_factory=dict)
    """By dimension: the row's group."""
    table_inputs: Collection[str] = ()
    """The inputs that are entire tables. With any, `from_sql` has the columns `dated_at` and `source_row`."""


def build_layout(tables: SourceTables, inputs: StudyInputs) -> Layout:
    if "measurements" in tables.names:
        return _build_stay_layout(tables, inputs)
    if "staged_cases" in tables.names:
        return _build_case_layout(tables)
    if "staged_evaluations" in tables.names:
        return _build_window_layout(tables)
    return Layout("reports", tables.get_sql_name("staged_reports"), {"text": "text is not null"})


def build_concept_counts_query(tables: SourceTables) -> str:
    """Summarize the staged and the accepted measurements by stay and concept, in one scan of each.

    Only values within the stay count: exports often contain values from other times, which is no fault.
    """
    staged, accepted, stays = map(tables.get_sql_name, ("staged_measurements", "measurements", "stays"))
    # Not every source stages these two columns.
    columns = tables.database.sql(f"from {staged}").columns
    is_standing = "retracted_at is null" if "retracted_at" in columns else "true"
    has_no_unit = "rejection = 'no unit'" if "rejection" in columns else "false"
    is_within_stay = "taken_at between admitted_at and ended_at"
    return f"""
        select stay_id, concept, max(if(taken_at <= ended_at, taken_at, null)) as taken_at,
            countif({is_within_stay} and {is_standing}) as staged_count,
            countif({has_no_unit} and {is_within_stay} and {is_standing}) as without_unit_count
        from {staged} as staged join {stays} as stays using (stay_id) group by stay_id, concept
        union all by name
        select stay_id, concept, countif({is_within_stay}) as accepted_count, true as is_accepted
        from {accepted} as accepted join {stays} as stays using (stay_id) group by stay_id, concept"""


def _build_stay_layout(tables: SourceTables, inputs: StudyInputs) -> Layout:
    """The SQL reads the result of `build_concept_counts_query` from the table `CONCEPT_COUNTS`."""
    table_inputs = [n for n in (*EVENT_TIME_COLUMNS, *FEATURE_TABLES) if f"staged_{n}" in tables.names]
    staged = {name: tables.get_sql_name(f"staged_{name}") for name in table_inputs}
    staged["measurements"] = CONCEPT_COUNTS
    stays = tables.get_sql_name("stays")
    event_times = " union all ".join(
        f"""select stays.site, max(events.{column}) as event_at
        from {staged[name]} as events join {stays} as stays using (stay_id)
        where events.{column} <= stays.ended_at
        group by stays.site"""
        for name, column in EVENT_TIME_COLUMNS.items()
        if name in staged
    )
    # Stays admitted after all their site's event tables end have open labels and no risk, so do not count.
    from_sql = f"""(
        select
            stays.*,
            recorded.concepts,
            if(has_dates, admitted_at, null) as dated_at,
            least(ended_at, if(has_dates, export.event_at, null))
                >= admitted_at + interval {MIN_OBSERVED_HOURS} hour as is_observed
        from {stays} as stays
        left join (select site, max(event_at) as event_at from ({event_times}) group by site) as export
            on stays.site is not distinct from export.site
        left join (
            select stay_id, list(concept) as concepts from {CONCEPT_COUNTS} where is_accepted
            group by stay_id
        ) as recorded using (stay_id)
        where not (has_dates and admitted_at > export.event_at) is true
    )"""
    # These are columns, since DuckDB would run their subqueries again for each input that uses them.
    has_feed_sql = {
        name: f"has_{name}_feed" for name in FEED_CONDITIONS if name in staged and inputs.label_concepts
    }
    feed_columns = [
        f"{_build_feed_condition(name, staged[name], stays)} as {column}"
        for name, column in has_feed_sql.items()
    ]
    from_sql = f"(select {', '.join(['*', *feed_columns])} from {from_sql})"
    # A site that lacks a feed of the sepsis label has open labels, so nothing is learned from its stays.
    is_labeled = " and ".join(has_feed_sql.get(name, "true") for name in inputs.required_for_labels) or "true"
    is_due = f"epoch(ended_at - admitted_at) >= {3600 * tables.min_stay_hours}"
    presence_sql = {
        name: f"""if(
            (is_observed or {name in inputs.required} and {is_due}) and {is_labeled},
            list_contains(concepts, {quote_literal(name)}) is true,
            null
        )"""
        for name in (*inputs.concepts, *inputs.label_concepts)
    }
    for name, table in staged.items():
        is_counted = f"is_observed and {has_feed_sql.get(name, is_labeled)}"
        presence_sql[name] = f"if({is_counted}, stay_id in (select stay_id from {table}) is true, null)"
    group_sql = {
        "site": "site",
        "file": "source_file",
        "year": "year(dated_at)",
        "quarter": "year(dated_at) || '-Q' || quarter(dated_at)",
        "month": "strftime(dated_at, '%Y-%m')",
    }
    return Layout("stays", from_sql, presence_sql, group_sql, table_inputs)


def _build_feed_condition(name: str, table: str, stays: str) -> str:
    """Return SQL for whether a stay's site has the feed `name`. It is true if no site has it."""
    sites = f"""(select distinct coalesce(fed_stays.site, '') from {table}
        join {stays} as fed_stays using (stay_id) where {FEED_CONDITIONS[name]})"""
    return f"(coalesce(site, '') in {sites} or not exists {sites})"


def _build_case_layout(tables: SourceTables) -> Layout:
    from wardwatch.sources.case_costs.layout import AMOUNT_PREFIXES, COST_PREFIX, TOTAL_COST_NAME

    cases = tables.get_landed_sql_name("cases")
    presence_sql = {
        name: f"coalesce({quote_identifier(name)}, 0) != 0"
        for name in tables.database.sql(f"from {cases}").columns
        if name.startswith(AMOUNT_PREFIXES) and name != COST_PREFIX + TOTAL_COST_NAME
    }
    cost_conditions = [sql for name, sql in presence_sql.items() if name.startswith(COST_PREFIX)]
    if len(cost_conditions) >= MIN_ITEMIZED_COSTS:
        presence_sql["itemized_costs"] = " or ".join(cost_conditions)
    presence_sql["procedures"] = (
        f"stay_id in (select stay_id from {tables.get_sql_name('staged_procedures')})"
    )
    # A case without a total is outside the cohort.
    from_sql = f"(from {cases} where {quote_identifier(COST_PREFIX + TOTAL_COST_NAME)} != 0)"
    return Layout(
        "cases", from_sql, presence_sql, {"site": "hospital", "file": "source_file", "year": "year"}
    )


def _build_window_layout(tables: SourceTables) -> Layout:
    """A registry fills one of its two tables: a column for each feature, or a row for each value."""
    values = tables.get_sql_name("staged_window_values")
    features = [name for (name,) in tables.database.sql(f"select distinct feature from {values}").fetchall()]
    if features:
        from_sql = f"""(
            select list(feature) filter (value is not null) as features from {values} group by window_id
        )"""
        presence_sql = {
            name: f"list_contains(features, {quote_literal(name)}) is true" for name in sorted(features)
        }
        return Layout("windows", from_sql, presence_sql)
    evaluations = tables.get_sql_name("staged_evaluations")
    columns = tables.database.sql(f"select * exclude (outcome, exclusion, race) from {evaluations}").columns
    return Layout("windows", evaluations, {name: f"{quote_identifier(name)} is not null" for name in columns})
