"""Alarm rules of K consecutive positive windows: applying one to stays, and selecting one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from wardwatch.studies.wearable.cohort import get_onset_samples, is_case
from wardwatch.studies.wearable.device import is_alarm_start, iter_rolling_minima
from wardwatch.studies.wearable.matching import MatchedControls
from wardwatch.studies.wearable.resolved_settings import (
    MAX_MONITOR_SAMPLE_MINUTES,
    ResolvedSettings,
    SamplingSettings,
)
from wardwatch.studies.wearable.series import VitalSeries

MAX_CONSECUTIVE_COUNT = 12
THRESHOLD_CANDIDATE_COUNT = 256
SMOOTHING_BANDWIDTH = 0.2
# The best of many rules on few cases is mostly noise. This is the one-sided 5% limit for 36 comparisons.
MIN_STANDARD_ERRORS = 3
# An output of 0.5 is 0 both as an 8-bit level and as a logit.
PUBLISHED_THRESHOLD = 0
PUBLISHED_CONSECUTIVE_COUNT, PUBLISHED_STRIDE_MINUTES = 8, 30


class AlarmRule(NamedTuple):
    stride: int
    in_a_row: int
    threshold: float


@dataclass(frozen=True)
class RunMinima:
    """Per inference, the minimum of the last K scores: the highest threshold at which the alarm is on."""

    series: VitalSeries
    stride: int
    consecutive_count: int
    rows: np.ndarray
    scores: np.ndarray

    def compute_max_before_onset(self, matched: MatchedControls, horizon: int) -> np.ndarray:
        """Return each matched stay's maximum over the `horizon` samples before onset, as its alarm score."""
        lengths = self.series.lengths[matched.stay]
        first_sample = np.clip(matched.onset_sample - horizon, 1, lengths + 1)
        stop_sample = np.minimum(matched.onset_sample, lengths + 1)
        bounds = np.searchsorted(
            self.rows, self.series.get_row_indices(matched.stay, np.stack([first_sample, stop_sample]))
        )
        indices = bounds[0, :, None] + np.arange(-(-horizon // self.stride))
        is_in_horizon = indices < bounds[1, :, None]
        return np.append(self.scores, -np.inf)[np.where(is_in_horizon, indices, -1)].max(axis=1)

    def summarize_stays(self, threshold: float, sample_minutes: int) -> pd.DataFrame:
        """As in the paper: any alarm before onset detects a case, and any alarm in a control is false."""
        series, days_per_sample = self.series, sample_minutes / (24 * 60)
        stay, sample = series.stay_indices[self.rows], series.sample_numbers[self.rows]
        is_on = (self.scores >= threshold) & (sample < get_onset_samples(series)[stay])
        is_start = is_alarm_start(is_on, stay)
        first_alarm_sample = np.full(len(series.stays), np.nan)
        np.fmin.at(first_alarm_sample, stay[is_start], sample[is_start])
        return pd.DataFrame(
            {
                "patient_id": series.stays["patient_id"],
                "is_case": is_case(series),
                "alarms": np.bincount(stay[is_start], minlength=len(first_alarm_sample)),
                "lead_hours": np.where(
                    is_case(series), get_onset_samples(series) - first_alarm_sample, np.nan
                )
                * sample_minutes
                / 60,
                "days_in_alarm": np.bincount(stay[is_on], minlength=len(first_alarm_sample))
                * self.stride
                * days_per_sample,
                "days": series.lengths * days_per_sample,
            }
        )


def iter_run_minima(
    series: VitalSeries, rows: np.ndarray, scores: np.ndarray, strides: tuple[int, ...], first_sample: int
) -> Iterator[RunMinima]:
    """Yield every combination of stride and K. A score of -inf, for a lost signal, breaks a run."""
    for stride in strides:
        is_inference = (series.sample_numbers[rows] - first_sample) % stride == 0
        inference_rows = rows[is_inference]
        minima_by_count = islice(
            iter_rolling_minima(scores[is_inference], series.stay_indices[inference_rows]),
            MAX_CONSECUTIVE_COUNT,
        )
        yield from (
            RunMinima(series, stride, k, inference_rows, minima)
            for k, minima in enumerate(minima_by_count, 1)
        )


def apply_rule(
    series: VitalSeries, rows: np.ndarray, scores: np.ndarray, rule: AlarmRule, config: ResolvedSettings
) -> RunMinima:
    candidates = iter_run_minima(series, rows, scores, (rule.stride,), config.sampling.first_sample)
    return next(candidate for candidate in candidates if candidate.consecutive_count == rule.in_a_row)


def select_rule(
    series: VitalSeries,
    rows: np.ndarray,
    scores: np.ndarray,
    matched: MatchedControls,
    config: ResolvedSettings,
) -> AlarmRule:
    """Select the stride and K on `matched`, then the threshold by Youden's index.

    The default stride and K are kept unless others have a significantly higher AUROC.
    """
    sampling = config.sampling
    horizon = sampling.count_samples(config.horizon_hours)
    peaks = {
        (candidate.stride, candidate.consecutive_count): candidate.compute_max_before_onset(matched, horizon)
        for candidate in iter_run_minima(series, rows, scores, sampling.strides, sampling.first_sample)
    }
    stride, consecutive_count, _ = get_published_rule(sampling)
    default = (stride, consecutive_count if sampling.sample_minutes <= MAX_MONITOR_SAMPLE_MINUTES else 1)
    gains = {key: compute_auroc_gain(matched.is_case, peaks[key], peaks[default]) for key in peaks}
    selected = max(
        (key for key, (gain, standard_error) in gains.items() if gain > MIN_STANDARD_ERRORS * standard_error),
        key=lambda key: gains[key][0],
        default=default,
    )
    return AlarmRule(*selected, find_youden_threshold(matched.is_case, peaks[selected]))


def compute_auroc_gain(
    labels: np.ndarray, scores: np.ndarray, reference_scores: np.ndarray
) -> tuple[float, float]:
    """Return the AUROC of `scores` minus that of `reference_scores`, and DeLong's paired standard error.

    With a single row of either class, the standard error is infinite.
    """
    differences = [
        _compute_placements(scores[mask], scores[~mask])
        - _compute_placements(reference_scores[mask], reference_scores[~mask])
        for mask in (labels, ~labels)
    ]
    variance = sum(values.var(ddof=1) / len(values) if len(values) > 1 else np.inf for values in differences)
    return float(differences[0].mean()), float(np.sqrt(variance))


def _compute_placements(scores: np.ndarray, other_scores: np.ndarray) -> np.ndarray:
    """Return the fraction of `other_scores` below each of `scores`. A tie counts half."""
    ordered = np.sort(other_scores)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(ordered))


def get_published_rule(sampling: SamplingSettings) -> AlarmRule:
    """Return the paper's rule, at the nearest stride in `sampling.strides`."""
    stride = min(
        sampling.strides,
        key=lambda candidate: abs(candidate * sampling.sample_minutes - PUBLISHED_STRIDE_MINUTES),
    )
    return AlarmRule(stride, PUBLISHED_CONSECUTIVE_COUNT, PUBLISHED_THRESHOLD)


def find_youden_threshold(labels: np.ndarray, scores: np.ndarray) -> float:
    """Return the threshold that maximizes Youden's index, smoothed because it is noisy with few cases."""
    finite_scores = scores[np.isfinite(scores)].astype(np.float64)
    values = np.unique(finite_scores)
    if len(values) < 2:
        return float(values[0]) if len(values) else 0.0
    candidates = ((values[1:] + values[:-1]) / 2)[:: 1 + len(values) // THRESHOLD_CANDIDATE_COUNT]
    flagged = expit((scores[:, None] - candidates) / (SMOOTHING_BANDWIDTH * finite_scores.std()))
    return float(candidates[np.argmax(flagged[labels].mean(axis=0) - flagged[~labels].mean(axis=0))])


def clip_negative_infinity(peaks: np.ndarray) -> np.ndarray:
    """Replace -inf, for stays that cannot alarm at any threshold, with the lowest float32."""
    return np.maximum(peaks, np.finfo(np.float32).min)
