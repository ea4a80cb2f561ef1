"""The wearable study's alarm rule and outcomes, for prospective scoring."""

import numpy as np
import pandas as pd

from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.prospective import AlarmRule, Outcomes
from wardwatch.transform.compiled_queries import QueryRunner

SIGNAL_LOST = "signal_lost"
_EXCLUSIONS = ["is_open", "is_too_young", "is_too_short", "has_early_antibiotic", "has_early_onset"]


def read_alarm_rule(model: ArtifactVersion) -> AlarmRule:
    """The device's alarm is a state. The log records it once per horizon while it is on."""
    horizon_hours = model.spec.settings["horizon_hours"]
    return AlarmRule(silence_hours=horizon_hours, horizon_hours=horizon_hours)


def mark_triggers(scores: pd.DataFrame, _tables: QueryRunner) -> pd.DataFrame:
    """The device cannot alarm without a signal, so such a window's risk is withheld."""
    is_lost = scores[SIGNAL_LOST].fillna(False).astype(bool) & scores["risk"].notna()
    if "reasons" in scores:  # They are given where an alarm starts, and apply while it is on.
        reasons = scores["reasons"].groupby(scores["id"]).ffill()
        scores = scores.assign(reasons=scores["reasons"].mask(scores["alarm"], reasons))
    return scores.assign(is_triggered=scores["alarm"], status=scores["status"].mask(is_lost, SIGNAL_LOST))


def read_outcomes(_model: ArtifactVersion, tables: QueryRunner) -> Outcomes:
    lengths = tables.database.sql(
        f"""select stay_id, epoch(ended_at - admitted_at) / 3600 as end_hours
        from {tables.get_sql_name("stays")}"""
    ).df()
    stays = tables.read_frame("wearable_cohort").merge(lengths, on="stay_id")
    episodes = stays[~stays[_EXCLUSIONS].any(axis="columns")]
    episodes = episodes.assign(end_hours=np.fmin(episodes["end_hours"], episodes["onset_hours"]))
    return Outcomes(episodes[["stay_id", "end_hours"]], episodes[["stay_id", "onset_hours"]].dropna())
