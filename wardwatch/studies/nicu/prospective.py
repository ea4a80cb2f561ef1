"""The NICU study's alarm rule and outcomes, for prospective scoring."""

import pandas as pd

from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.nicu.constants import CASE_OUTCOMES
from wardwatch.studies.prospective import AlarmRule, Outcomes
from wardwatch.transform.compiled_queries import QueryRunner

# As in the dbt model `nicu_monitoring_outcomes`.
HORIZON_HOURS = 24


def read_alarm_rule(model: ArtifactVersion) -> AlarmRule:
    return AlarmRule(model.read_json("alarm_rule")["silence_hours"], HORIZON_HOURS)


def mark_triggers(scores: pd.DataFrame, _tables: QueryRunner) -> pd.DataFrame:
    return scores.assign(is_triggered=scores["positive"].fillna(False).astype(bool))


def read_outcomes(model: ArtifactVersion, tables: QueryRunner) -> Outcomes:
    """An onset is the blood culture of a case, as the model's data set defines cases."""
    stays = tables.get_sql_name("stays")
    episodes = tables.database.sql(
        f"""select stay_id, epoch(ended_at - admitted_at) / 3600 as end_hours
        from {stays} where is_neonate and not is_open"""
    ).df()
    onsets = tables.database.sql(
        f"""select stay_id, epoch(drawn_at - admitted_at) / 3600 as onset_hours
        from {tables.get_sql_name("nicu_evaluations")} join {stays} using (stay_id) where outcome in ?""",
        params=[CASE_OUTCOMES[model.spec.settings["data_sets"][0]]],
    ).df()
    return Outcomes(episodes, onsets)
