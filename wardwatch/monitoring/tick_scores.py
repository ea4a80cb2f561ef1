"""Scores the open stays at one time, and adds the clock time, ward, NEWS2 and data age to each row."""

from datetime import datetime

import pandas as pd

from wardwatch.config.monitoring import MonitoringSettings
from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.monitoring.prediction_log import MonitoringStatus
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.contract import compute_scores
from wardwatch.studies.prospective import ProspectiveScoring
from wardwatch.studies.score_status import ScoreStatus
from wardwatch.transform.compiled_queries import QueryRunner
from wardwatch.transform.stored_queries import get_table_name

DEFAULT_MAX_FEED_AGE_HOURS = 4
FALSE_STALENESS_PROBABILITY = 0.001
_SCORE_COLUMNS = ["id", "hours", "risk", "positive", "is_triggered", "reasons", "status"]

# A stay's last row may be of an hour that ends after the tick, from the values so far.
_ROWS_QUERY = """
    with timed_scores as (
        select
            scores.*, stays.patient_id, stays.department as admitting_department,
            stays.admitted_at + to_seconds(round(3600 * scores.hours)) as due_at
        from tick_scores as scores join {stays} as stays on scores.id = stays.stay_id
        where stays.is_open_at_time
    ),
    candidates as (
        select *, due_at as scored_at, false as is_current from timed_scores
        where due_at > $since and due_at <= $as_of
        union all
        select *, $as_of, true from timed_scores
        qualify row_number() over (partition by id order by hours desc) = 1
    ),
    vital_times as (
        select stay_id, known_at, max(max(taken_at)) over (partition by stay_id order by known_at) as taken_at
        from ({vital_signs}) group by stay_id, known_at
    ),
    arrivals as (select stay_id, started_at, max(department) as department from ({locations}) group by all)
    select
        candidates.* exclude (admitting_department, due_at),
        coalesce(arrivals.department, admitting_department) as department,
        news2.news2::double as news2,
        vital_times.taken_at as last_value_at
    from candidates
    asof left join arrivals
        on candidates.id = arrivals.stay_id and candidates.scored_at >= arrivals.started_at
    asof left join ({news2}) as news2 on candidates.id = news2.stay_id and candidates.hours >= news2.hour
    asof left join vital_times
        on candidates.id = vital_times.stay_id and candidates.scored_at >= vital_times.known_at
    order by id, candidates.scored_at, is_current
"""


def count_open_stays(tables: QueryRunner) -> int:
    stays = tables.get_sql_name("staged_stays")
    [(count,)] = tables.database.sql(f"select count(*) from {stays} where is_open_at_time").fetchall()
    return int(count)


def score_open_stays(
    model: ArtifactVersion, hooks: ProspectiveScoring, tables: QueryRunner, since: datetime, as_of: datetime
) -> pd.DataFrame:
    """Return a row per scoring time after `since`, and each open stay's `is_current` row at `as_of`."""
    scores = hooks.mark_triggers(compute_scores(model.key, model, tables, explain_latest=True), tables)
    scores = scores.reindex(columns=_SCORE_COLUMNS).astype(
        {"id": "str", "hours": float, "risk": float, "positive": "boolean", "reasons": "str"}
    )
    tables.database.register("tick_scores", scores)

    def select_optional(table: str, **column_types: str) -> str:
        if table in map(get_table_name, tables.queries.values()):
            return f"select {', '.join(column_types)} from {tables.get_sql_name(table)}"
        return f"select {', '.join(f'null::{type} as {name}' for name, type in column_types.items())} limit 0"

    samples = select_optional("staged_monitor_samples", stay_id="varchar", ended_at="timestamp")
    query = _ROWS_QUERY.format(
        stays=tables.get_sql_name("staged_stays"),
        locations=select_optional(
            "staged_locations", stay_id="varchar", started_at="timestamp", department="varchar"
        ),
        news2=select_optional("news2", stay_id="varchar", hour="integer", news2="integer"),
        vital_signs=f"""select stay_id, taken_at, greatest(taken_at, available_at) as known_at
            from {tables.get_sql_name("measurements")} where concept in {tuple(VITAL_SIGNS)}
            union all select stay_id, ended_at, ended_at from ({samples})""",
    )
    times = {"since": since, "as_of": as_of}
    parameters = {name: pd.Timestamp(time).tz_convert(None) for name, time in times.items()}
    rows = tables.database.sql(query, params=parameters).to_arrow_table().to_pandas()
    return rows.assign(
        **{name: rows[name].dt.tz_localize("UTC") for name in ("scored_at", "last_value_at")},
        model_version=model.id,
    )


def withhold_risks(rows: pd.DataFrame, mask: pd.Series, status: str | pd.Series) -> pd.DataFrame:
    """Give the rows in `mask` the `status` and no score, so that missing data never reads as low risk."""
    return rows.assign(
        **{name: rows[name].mask(mask) for name in ("risk", "reasons", "news2")},
        positive=rows["positive"].astype("boolean").mask(mask),
        is_triggered=rows["is_triggered"] & ~mask,
        status=rows["status"].mask(mask, status),
    )


def withhold_stale_rows(rows: pd.DataFrame, settings: MonitoringSettings) -> pd.DataFrame:
    is_scored = rows["status"] == ScoreStatus.SCORED
    is_fresh = rows["scored_at"] - rows["last_value_at"] <= pd.Timedelta(hours=settings.max_value_age_hours)
    status = rows["status"].mask(is_scored, MonitoringStatus.STALE_DATA.value)
    return withhold_risks(rows, ~(is_scored & is_fresh), status)


def compute_max_feed_age_hours(settings: MonitoringSettings, open_stay_count: int) -> float:
    """By default, the gap that stays charted independently once per `max_value_age_hours` rarely leave."""
    if settings.max_feed_age_hours:
        return settings.max_feed_age_hours
    fraction = 1 - FALSE_STALENESS_PROBABILITY ** (1 / open_stay_count) if open_stay_count > 1 else 1
    gap_hours = max(DEFAULT_MAX_FEED_AGE_HOURS, fraction * settings.max_value_age_hours)
    return float(min(gap_hours, settings.max_value_age_hours))
