"""The threshold table: for each limit on the alarm rate, the threshold that meets it and its performance.

A row's figures are out of fold: each fold is evaluated at the threshold that meets the limit on the others.
The row's `threshold` meets the limit on all folds together, and is the one to deploy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardwatch.metrics.alarm_suppression import AlarmSuppression
from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, divide_or_nan, flatten_estimates

# In alarms per 100 patient-days.
ALARM_LIMITS = np.concatenate(
    [np.arange(1, 10) / 10, np.arange(2, 20) / 2, np.arange(10, 30), np.arange(30, 101, 5)]
)
SUMMARY_LIMITS = (0.5, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50)
REFERENCE_WARD_BEDS = 30
SHIFT_HOURS = 8
FIRST_SHIFT_START_HOUR = 7
SHIFT_NAMES = ("07:00 to 15:00", "15:00 to 23:00", "23:00 to 07:00")
CANDIDATE_COUNT = 400
# A candidate is rounded, so that it is not one patient's exact score.
SIGNIFICANT_DIGITS = 4


@dataclass(frozen=True)
class AlarmCohort:
    """The scores that may raise an alarm, with the events that they should precede.

    stays: `patient_id`, `fold`, `days` at risk and `event_count`; optionally `department` and `admitted_at`.
    scores: sorted by stay and time. `stay` is an index into `stays`, followed by `hours` since admission and
        `risk`. If an alarm would be true, `event` identifies its event within the stay and `lead_hours` is
        the time to it; otherwise both are NaN.
    """

    stays: pd.DataFrame
    scores: pd.DataFrame
    silence_hours: float

    @cached_property
    def _suppression(self) -> AlarmSuppression:
        return AlarmSuppression(
            self.scores["stay"].to_numpy(), self.scores["hours"].to_numpy(), self.silence_hours
        )

    def find_alarm_indices(self, thresholds: float | np.ndarray) -> np.ndarray:
        """Return the scores that raise an alarm, at one threshold or at one for each score."""
        return self._suppression.get_alarm_indices(self.scores["risk"].to_numpy() >= thresholds)

    def count_by_stay(self, rows: pd.DataFrame) -> np.ndarray:
        return np.bincount(rows["stay"], minlength=len(self.stays))


def compute_threshold_tables(
    cohort: AlarmCohort, resamples: int = 1000, seed: int = 0
) -> dict[str, pd.DataFrame]:
    """Return `thresholds`, and `alarms_by_ward_and_shift` at the `SUMMARY_LIMITS`."""
    bootstrap = ClusterBootstrap(cohort.stays["patient_id"], resamples, seed)
    threshold_rows, workload_rows = [], []
    for limit, threshold, score_thresholds in _select_thresholds(cohort):
        alarms = cohort.scores.iloc[cohort.find_alarm_indices(score_thresholds)]
        threshold_rows.append(
            {"alarm_limit": limit, "threshold": threshold} | _evaluate_alarms(cohort, alarms, bootstrap)
        )
        if limit in SUMMARY_LIMITS:
            workload_rows += [{"alarm_limit": limit} | row for row in _compute_workloads(cohort, alarms)]
    return {
        "thresholds": pd.DataFrame(threshold_rows),
        "alarms_by_ward_and_shift": pd.DataFrame(workload_rows),
    }


def _list_candidates(cohort: AlarmCohort) -> np.ndarray:
    """Return thresholds in descending order. The first is above every score."""
    risks = cohort.scores["risk"].to_numpy(dtype=float)
    peaks = cohort.scores.groupby("stay")["risk"].max()
    # Squaring concentrates the quantiles near 1, where the small limits are met.
    quantiles = 1 - np.linspace(0, 1, CANDIDATE_COUNT // 2) ** 2
    values = np.concatenate([np.quantile(peaks, quantiles), np.quantile(risks, quantiles)])
    # The margin exceeds the rounding error.
    above_all = risks.max() + abs(risks.max()) * 10.0 ** (2 - SIGNIFICANT_DIGITS) or 1
    return np.unique([float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in (*values, above_all)])[::-1]


def _select_thresholds(cohort: AlarmCohort) -> Iterator[tuple[float, float, np.ndarray]]:
    """Yield each limit, its threshold on all folds, and each score's threshold from the other folds."""
    stay_folds, fold_names = pd.factorize(cohort.stays["fold"])
    score_folds, candidates = stay_folds[cohort.scores["stay"]], _list_candidates(cohort)
    fold_days = np.bincount(stay_folds, cohort.stays["days"])
    alarm_counts = np.array(
        [
            np.bincount(score_folds[cohort.find_alarm_indices(candidate)], minlength=len(fold_names))
            for candidate in candidates
        ]
    )
    total_counts = alarm_counts.sum(axis=1, keepdims=True)
    overall_rates = 100 * total_counts[:, 0] / fold_days.sum()
    training_rates = 100 * divide_or_nan(total_counts - alarm_counts, fold_days.sum() - fold_days)
    for limit in ALARM_LIMITS.tolist():
        # Lowering a threshold never removes an alarm, so the candidates within a limit are a prefix.
        fold_thresholds = candidates[(training_rates <= limit).sum(axis=0) - 1]
        yield limit, float(candidates[(overall_rates <= limit).sum() - 1]), fold_thresholds[score_folds]
        if limit >= overall_rates[-1]:
            return


def _evaluate_alarms(
    cohort: AlarmCohort, alarms: pd.DataFrame, bootstrap: ClusterBootstrap
) -> dict[str, float]:
    true_alarms = alarms.dropna(subset="event")
    first_true_alarms = true_alarms.drop_duplicates(["stay", "event"])
    alarm_counts, detected_counts = cohort.count_by_stay(alarms), cohort.count_by_stay(first_true_alarms)
    estimates = {
        "alarms_per_100_days": bootstrap.estimate_ratio(100 * alarm_counts, cohort.stays["days"]),
        "sensitivity": bootstrap.estimate_ratio(detected_counts, cohort.stays["event_count"]),
        "ppv": bootstrap.estimate_ratio(cohort.count_by_stay(true_alarms), alarm_counts),
        "median_lead_hours": Estimate.from_quartiles(first_true_alarms["lead_hours"]),
    }
    return flatten_estimates(estimates) | {
        "alarms_per_ward_shift": _scale_to_ward_shift(len(alarms), cohort.stays["days"].sum()),
        "alarms": len(alarms),
        "detected": len(first_true_alarms),
        "cases": int(cohort.stays["event_count"].sum()),
    }


def _compute_workloads(cohort: AlarmCohort, alarms: pd.DataFrame) -> Iterator[dict[str, object]]:
    def build_row(grouping: str, group: object, alarm_count: int, days: float) -> dict[str, object]:
        workload = _scale_to_ward_shift(alarm_count, days)
        return {
            "grouping": grouping,
            "group": group,
            "alarms": alarm_count,
            "alarms_per_ward_shift": workload,
        }

    stays = cohort.stays.assign(alarm_count=cohort.count_by_stay(alarms))
    if "department" in stays:
        for department, group in stays.groupby("department", observed=True):
            yield build_row("ward", department, int(group["alarm_count"].sum()), group["days"].sum())
    if "admitted_at" in stays and stays["admitted_at"].notna().any():
        admission_times = stays["admitted_at"].iloc[alarms["stay"]].reset_index(drop=True)
        alarm_times = admission_times + pd.to_timedelta(alarms["hours"].to_numpy(), unit="h")
        shift_indices = (alarm_times.dt.hour - FIRST_SHIFT_START_HOUR) % 24 // SHIFT_HOURS
        days_per_shift = stays.loc[stays["admitted_at"].notna(), "days"].sum() / len(SHIFT_NAMES)
        for index, name in enumerate(SHIFT_NAMES):
            yield build_row("shift", name, int((shift_indices == index).sum()), days_per_shift)


def _scale_to_ward_shift(alarm_count: int, patient_days: float) -> float:
    """Return the alarms in one shift on a full ward of `REFERENCE_WARD_BEDS`."""
    return float(divide_or_nan(alarm_count, patient_days)) * REFERENCE_WARD_BEDS * SHIFT_HOURS / 24
