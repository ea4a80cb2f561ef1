"""The ward study's alarm rule and outcomes, for prospective scoring."""

import numpy as np
import pandas as pd

from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.prospective import AlarmRule, Outcomes
from wardwatch.studies.ward.cohort import EXCLUSIONS
from wardwatch.studies.ward.settings import EvaluationSettings
from wardwatch.transform.compiled_queries import QueryRunner


def read_alarm_rule(model: ArtifactVersion) -> AlarmRule:
    protocol = load_stored_settings(EvaluationSettings, model.read_json("protocol"))
    return AlarmRule(protocol.silence_hours, protocol.horizon_hours)


def mark_triggers(scores: pd.DataFrame, tables: QueryRunner) -> pd.DataFrame:
    """Only an hour with a new measurement, outside intensive care, can raise an alarm."""
    screens = tables.database.sql(
        f"""select stay_id, hour from {tables.get_sql_name("ward_features")}
        where is_screen and not is_in_intensive_care"""
    ).df()
    is_screen = pd.MultiIndex.from_frame(scores[["id", "hours"]]).isin(pd.MultiIndex.from_frame(screens))
    return scores.assign(is_triggered=scores["positive"].fillna(False).astype(bool) & is_screen)


def read_outcomes(_model: ArtifactVersion, tables: QueryRunner) -> Outcomes:
    stays = tables.read_frame("ward_episodes")
    episodes = stays[~stays.filter(list(EXCLUSIONS)).any(axis="columns")]
    episodes = episodes.assign(end_hours=np.fmin(episodes["end_hours"], episodes["onset_hours"]))
    return Outcomes(episodes[["stay_id", "end_hours"]], episodes[["stay_id", "onset_hours"]].dropna())
