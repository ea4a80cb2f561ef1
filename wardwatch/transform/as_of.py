"""Restricts a model's staged tables to what was known at one time. Its own SQL then runs unchanged."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

from wardwatch.sources.stay_assignment import MAX_STAY_DAYS
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.compiled_queries import QueryRunner

_COMPLETE_SUFFIX = "/complete"
_NULL_IF_LATER = "if({0} <= $as_of, {0}, null)"


@dataclass(frozen=True)
class _Rule:
    """A row is known from the latest of `time_columns`. `replacements` hide what happened to it later."""

    time_columns: tuple[str, ...]
    replacements: dict[str, str] = field(default_factory=dict)


_PERIOD_RULE = _Rule(("started_at",), {"ended_at": _NULL_IF_LATER.format("ended_at")})
_RULES = {
    "locations": _PERIOD_RULE,
    "devices": _PERIOD_RULE,
    "measurements": _Rule(
        ("taken_at", "available_at"), {"retracted_at": _NULL_IF_LATER.format("retracted_at")}
    ),
    # Here a null end means a single dose.
    "drugs": _Rule(("started_at",), {"ended_at": "if(ended_at > $as_of, $as_of, ended_at)"}),
    "cultures": _Rule(("taken_at",)),
    "surgeries": _Rule(("ended_at",)),
    "diagnoses": _Rule(("recorded_at",), _PERIOD_RULE.replacements),
    "notes": _Rule(("written_at", "available_at")),
    "supplied_onsets": _Rule(("onset_at",)),
    "monitor_samples": _Rule(("ended_at",)),
}

_STAYS_QUERY = f"""
    with known_stays as (
        select *, is_open is true or ended_at > $as_of as is_open_at_time
        from (
            from {{table}}
            union all by name
            select null::varchar as department, null::timestamp as first_recorded_at,
                null::timestamp as died_at, null::timestamp as discharged_at,
                null::boolean as is_open, null::boolean as is_transferred
            where false
        )
        where greatest(admitted_at, first_recorded_at) <= $as_of
    )
    select * replace (
        if(is_open_at_time, least($as_of, admitted_at + interval {MAX_STAY_DAYS} day), ended_at) as ended_at,
        {_NULL_IF_LATER.format("died_at")} as died_at,
        {_NULL_IF_LATER.format("discharged_at")} as discharged_at,
        is_transferred and not is_open_at_time and (discharged_at > $as_of) is not true as is_transferred,
        {{is_open}} as is_open
    )
    from known_stays where {{condition}}
"""


def hide_later_rows(tables: QueryRunner, as_of: datetime, *, for_scoring: bool) -> None:
    """Rebind the staged tables of a runner that has built none. `staged_stays` gains `is_open_at_time`.

    With `for_scoring`, only patients with an open stay remain, and that stay ends at `as_of`. If it were
    marked as open, `stays` would extend it to laboratory results that are due after `as_of`.
    """
    staged = {
        key: (match[1], query)
        for key, query in tables.queries.items()
        if (match := re.fullmatch(r"stg_.+__(.+)", query.model)) and match[1] in {*_RULES, "stays"}
    }
    stays_key = next(key for key, (name, _) in staged.items() if name == "stays")
    time_literal = f"timestamp '{as_of.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}'"
    for index, (key, (name, query)) in enumerate(staged.items()):
        complete_key = key + _COMPLETE_SUFFIX
        # Staging models read one another unrestricted, as they do in a batch.
        bindings = [
            binding.model_copy(update={"key": f"{binding.key}{_COMPLETE_SUFFIX}"})
            if binding.key in staged
            else binding
            for binding in query.bindings
        ]
        tables.queries[complete_key] = Query(
            key=complete_key, model=f"complete_{name}", sql=query.sql, bindings=bindings
        )
        table = Binding(sql_name=f"build.as_of.complete_{index}", key=complete_key)
        stays = Binding(sql_name="build.as_of.stays", key=stays_key)
        if name == "stays":
            bindings, sql = [table], _build_stays_query(table.sql_name, for_scoring)
        else:
            bindings, sql = [table, stays], _build_event_query(_RULES[name], table.sql_name, stays.sql_name)
        tables.queries[key] = Query(
            key=key, model=query.model, sql=sql.replace("$as_of", time_literal), bindings=bindings
        )


def build_complete_stays(tables: QueryRunner) -> str:
    """Return the SQL name of the staged stays as the files have them, after `hide_later_rows`."""
    return tables.build_table(tables.get_query("complete_stays").key)


def _build_stays_query(table: str, for_scoring: bool) -> str:
    has_open_stay = "patient_id in (select patient_id from known_stays where is_open_at_time)"
    is_open, condition = ("false", has_open_stay) if for_scoring else ("is_open_at_time", "true")
    return _STAYS_QUERY.format(table=table, is_open=is_open, condition=condition)


def _build_event_query(rule: _Rule, table: str, stays: str) -> str:
    # A source may omit any of these columns.
    columns = ", ".join(f"null::timestamp as {name}" for name in (*rule.time_columns, *rule.replacements))
    replacements = ", ".join(f"{sql} as {name}" for name, sql in rule.replacements.items())
    return f"""
        select * {f"replace ({replacements})" if replacements else ""}
        from (from {table} union all by name select {columns} where false)
        semi join {stays} using (stay_id)
        where (greatest({", ".join(rule.time_columns)}) > $as_of) is not true
    """
