"""Computes all evaluation tables for a set of scores on a cohort."""

import logging
from collections.abc import Callable
from operator import call

import pandas as pd

from wardwatch.core.parallel import map_in_threads
from wardwatch.metrics.alarm_thresholds import compute_threshold_tables
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.evaluation.alarm_metrics import AlarmEvaluation, Predictions, compute_alarm_tables
from wardwatch.studies.ward.evaluation.hourly_metrics import compute_hourly_tables
from wardwatch.studies.ward.evaluation.lead_time import compute_lead_time_tables
from wardwatch.studies.ward.evaluation.strata import evaluate_strata
from wardwatch.studies.ward.evaluation.thresholds import build_alarm_cohort

log = logging.getLogger(__name__)


def evaluate_scores(cohort: Cohort, predictions: Predictions) -> dict[str, pd.DataFrame]:
    evaluation = AlarmEvaluation(cohort, predictions)
    alarm_cohort = build_alarm_cohort(cohort, next(iter(predictions.values()))["score"].to_numpy())
    # The slowest come first, so that the threads finish together.
    tasks: list[Callable[[], dict[str, pd.DataFrame]]] = [
        lambda: compute_hourly_tables(cohort, predictions),
        lambda: {"strata": evaluate_strata(evaluation)},
        lambda: compute_threshold_tables(alarm_cohort, cohort.protocol.resamples, cohort.protocol.seed),
        lambda: compute_alarm_tables(evaluation),
        lambda: compute_lead_time_tables(evaluation),
    ]
    log.info("Computing metrics by hour, by alarm and by stratum")
    return {name: table for tables in map_in_threads(call, tasks) for name, table in tables.items()}


def build_out_of_fold_table(cohort: Cohort, predictions: pd.DataFrame) -> pd.DataFrame:
    """Return rows keyed like those of `wardwatch score`, for comparing this model with another."""
    episodes = cohort.episodes[["patient_id", "stay_id"]].iloc[cohort.hours["episode"]].reset_index(drop=True)
    return episodes.rename(columns={"stay_id": "id"}).assign(
        hours=cohort.hours["hour"], label=cohort.labels, risk=predictions["score"]
    )
