"""The ward cohort's screens, in the form that the threshold table needs."""

import numpy as np
import pandas as pd

from wardwatch.metrics.alarm_thresholds import AlarmCohort
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.models.training import assign_episode_folds


def build_alarm_cohort(cohort: Cohort, risks: np.ndarray) -> AlarmCohort:
    """`risks` has one value per cohort hour."""
    screens, episodes, protocol = cohort.screens, cohort.episodes, cohort.protocol
    stays = pd.DataFrame(
        {
            "patient_id": cohort.patient_codes,
            "fold": assign_episode_folds(cohort, protocol.folds),
            "days": cohort.days_at_risk,
            "event_count": screens.is_septic.astype(int),
            "department": episodes["department_group"],
            "admitted_at": episodes["admitted_at"],
        }
    )
    is_timely = screens.lead_hours <= screens.window_hours
    scores = pd.DataFrame(
        {
            "stay": screens.episode,
            "hours": screens.hour,
            "risk": risks[screens.row],
            "event": np.where(is_timely, 0, np.nan),
            "lead_hours": np.where(is_timely, screens.lead_hours, np.nan),
        }
    )
    return AlarmCohort(stays, scores, protocol.silence_hours)
