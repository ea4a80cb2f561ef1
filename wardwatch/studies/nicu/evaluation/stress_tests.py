"""Stress tests on what the case-control design excludes: negative evaluations and entire stays."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from wardwatch.metrics.alarm_thresholds import AlarmCohort, compute_threshold_tables
from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, flatten_estimates
from wardwatch.metrics.curves import compute_calibration_curve
from wardwatch.metrics.scores import estimate_metrics
from wardwatch.studies.nicu.cohort.data_set import NO_FOLD
from wardwatch.studies.nicu.cohort.stays import LabeledStays
from wardwatch.studies.nicu.models.experiment import Experiment
from wardwatch.studies.nicu.models.fold_models import FoldModels, StayFit
from wardwatch.studies.nicu.settings import Settings

ALARM_LIMITS = (0.02, 0.05, 0.1, 0.2, 0.5)


def compute_stress_tables(
    experiment: Experiment,
    case_outcomes: list[str],
    settings: Settings,
    windows: pd.DataFrame,
    stays: LabeledStays,
) -> dict[str, pd.DataFrame]:
    models = FoldModels(experiment, stays, settings.sensitivity)
    alarm_limit, alarm_rows = settings.max_alarms_per_infant_day, []
    for limit in sorted({*ALARM_LIMITS, alarm_limit}):
        is_positive = models.predict(stays.rows, limit)["positive"].to_numpy()
        alarm_rows.append({"alarm_limit": limit} | flatten_estimates(evaluate_alarms(stays, is_positive)))
    estimates = {}
    if (windows["outcome"] == "negative").any():
        evaluations = windows[windows["outcome"].isin([*case_outcomes, "negative"])]
        estimates = evaluate_against_negatives(models.predict(evaluations, alarm_limit))
    scored = models.predict(stays.rows, alarm_limit)
    final_risks = models.rescale_risks(scored, StayFit.fit(experiment, stays, NO_FOLD, settings.sensitivity))
    return {
        "harder_tests": tabulate_estimates(estimates | evaluate_entire_stays(stays, scored)),
        "alarm_limits": pd.DataFrame(alarm_rows),
        "stay_calibration": compute_calibration_curve(scored["label"], scored["risk"]),
        **compute_threshold_tables(_build_alarm_cohort(stays, final_risks, models.fold_by_patient)),
    }


def _build_alarm_cohort(
    stays: LabeledStays, risks: np.ndarray, fold_by_patient: Mapping[str, int]
) -> AlarmCohort:
    rows = stays.rows.assign(stay=pd.factorize(stays.rows["stay_id"])[0], risk=risks)
    rows["event"] = rows["drawn_at"].where(rows["label"]).rank(method="dense")
    rows["lead_hours"] = rows["hours_to_evaluation"].where(rows["label"])
    summary = rows.groupby("stay").agg(
        patient_id=("patient_id", "first"), row_count=("hours", "size"), event_count=("event", "nunique")
    )
    return AlarmCohort(
        summary.assign(
            fold=summary["patient_id"].map(fold_by_patient), days=summary["row_count"] * stays.days_per_row
        ),
        rows[["stay", "hours", "risk", "event", "lead_hours"]],
        stays.silence_hours,
    )


def tabulate_estimates(estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    return pd.DataFrame({"measure": name, **value.to_columns("value")} for name, value in estimates.items())


def evaluate_against_negatives(scored: pd.DataFrame) -> dict[str, Estimate]:
    """Compare cases with negative evaluations, to separate sepsis from clinical suspicion of it."""
    is_negative, bootstrap = scored["outcome"] == "negative", ClusterBootstrap(scored["patient_id"])
    return {
        "auroc_against_negatives": estimate_metrics(~is_negative, scored["risk"], bootstrap)["auroc"],
        "negatives_flagged": bootstrap.estimate_ratio(scored["positive"] & is_negative, is_negative),
    }


def evaluate_entire_stays(stays: LabeledStays, scored: pd.DataFrame) -> dict[str, Estimate]:
    """`scored` has the `risk` and `positive` of each row of `stays`."""
    labels, ones = stays.rows["label"], np.ones(len(scored))
    bootstrap = ClusterBootstrap(stays.rows["patient_id"])
    metrics = estimate_metrics(labels, scored["risk"], bootstrap, is_risk=True)
    return {
        "stay_auroc": metrics["auroc"],
        "stay_label_rate": bootstrap.estimate_ratio(labels, ones),
        "stay_mean_risk": bootstrap.estimate_ratio(scored["risk"], ones),
        "stay_calibration_slope": metrics["calibration_slope"],
        "share_of_stay_positive": bootstrap.estimate_ratio(scored["positive"], ones),
        **evaluate_alarms(stays, scored["positive"].to_numpy()),
    }


def evaluate_alarms(stays: LabeledStays, is_positive: np.ndarray) -> dict[str, Estimate]:
    """An alarm is true, and its case detected, if the case's culture follows within 24 hours."""
    rows = stays.rows.assign(is_alarm=stays.compute_alarm_mask(is_positive))
    cases = rows[rows["label"]].groupby(["patient_id", "stay_id", "drawn_at"])["is_alarm"].any()
    bootstrap = ClusterBootstrap(rows["patient_id"])
    case_bootstrap = ClusterBootstrap(cases.index.get_level_values("patient_id"))
    return {
        "alarms_per_infant_day": bootstrap.estimate_ratio(
            rows["is_alarm"], np.full(len(rows), stays.days_per_row)
        ),
        "cases_detected": case_bootstrap.estimate_ratio(cases, np.ones(len(cases))),
        "alarm_ppv": bootstrap.estimate_ratio(rows["is_alarm"] & rows["label"], rows["is_alarm"]),
    }
