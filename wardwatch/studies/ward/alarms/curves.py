"""Alarm-level ROC and precision-recall curves, their areas, and sensitivity by threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, divide_or_nan
from wardwatch.studies.ward.alarms.screens import Screens
from wardwatch.studies.ward.alarms.sweep import count_outcomes

THRESHOLD_COUNT = 200


def select_thresholds(screens: Screens, scores: np.ndarray) -> np.ndarray:
    """Return score quantiles, descending. Half are of episode maxima, where the useful thresholds lie."""
    if len(unique_scores := np.unique(scores)) <= THRESHOLD_COUNT:
        return unique_scores[::-1]
    peaks = np.maximum.reduceat(scores, np.unique(screens.bounds)[:-1])
    # Squaring concentrates the quantiles near 1, where precision changes fastest.
    # Each set has slightly more than half of THRESHOLD_COUNT, because some quantiles coincide.
    quantiles = 1 - np.linspace(0, 1, THRESHOLD_COUNT // 2 + 5) ** 2
    return np.unique([np.quantile(values, quantiles, method="lower") for values in (peaks, scores)])[::-1]


def compute_sensitivity_curve(screens: Screens, scores: np.ndarray) -> pd.Series:
    """Return the alarm-level sensitivity, indexed by descending threshold."""
    septic_screens, scores = (
        screens.select_episodes(screens.is_septic),
        scores[screens.is_septic[screens.episode]],
    )
    if not len(scores):
        return pd.Series({np.inf: 0.0})
    # Sensitivity rises where the threshold passes an episode's peak.
    peaks = np.maximum.reduceat(scores, np.unique(septic_screens.bounds)[:-1])
    thresholds = np.unique(np.quantile(peaks, np.linspace(0, 1, THRESHOLD_COUNT), method="lower"))[::-1]
    episode_count = len(septic_screens.onset_hours)
    counts = count_outcomes(septic_screens, scores, thresholds, np.zeros(episode_count, int), 1)
    return pd.Series(counts[0, :, 0] / episode_count, thresholds.astype(float))


def compute_curve_areas(
    tp: np.ndarray, fp: np.ndarray, fn: np.ndarray, tn: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the areas under the ROC and precision-recall curves, with thresholds along the last axis.

    Alarm suppression can make a curve non-monotonic, so the points are sorted first.
    """
    recall, false_positive_rate, precision = (
        divide_or_nan(tp, tp + fn),
        divide_or_nan(fp, fp + tn),
        divide_or_nan(tp, tp + fp),
    )
    zero = np.zeros((*recall.shape[:-1], 1))

    order = np.lexsort((recall, false_positive_rate))
    x, y = (
        np.concatenate([zero, np.take_along_axis(values, order, -1), zero + 1], -1)
        for values in (false_positive_rate, recall)
    )
    roc_area = np.trapezoid(y, x)

    # Precision is undefined at a threshold without alarms: use that of the first threshold with one.
    first_precision = np.take_along_axis(precision, np.argmax(tp + fp > 0, axis=-1)[..., None], -1)
    precision = np.concatenate(
        [first_precision, np.where(np.isnan(precision), first_precision, precision)], -1
    )
    recall = np.concatenate([zero, recall], -1)
    order = np.argsort(recall, kind="stable")
    return roc_area, np.trapezoid(
        np.take_along_axis(precision, order, -1), np.take_along_axis(recall, order, -1)
    )


@dataclass(frozen=True)
class AlarmCurve:
    points: pd.DataFrame
    areas: dict[str, Estimate]
    """`auroc` and `auprc`."""


def compute_alarm_curve(screens: Screens, scores: np.ndarray, bootstrap: ClusterBootstrap) -> AlarmCurve:
    """Evaluate each episode once per threshold. Episodes are independent, so a resample only reweights."""
    screens, groups = (
        screens.select_episodes(screens.is_evaluated),
        bootstrap.cluster_indices[screens.is_evaluated],
    )
    thresholds = select_thresholds(screens, scores)
    group_counts = count_outcomes(screens, scores, thresholds, groups, bootstrap.n_clusters)
    tp, fp, fn, tn = group_counts.sum(axis=2)
    points = {
        "threshold": thresholds,
        "sensitivity": divide_or_nan(tp, tp + fn),
        "specificity": divide_or_nan(tn, tn + fp),
        "ppv": divide_or_nan(tp, tp + fp),
    }
    # Single precision halves the cost of the product, and its rounding is far below the intervals' width.
    replicates = bootstrap.weights.astype(np.float32) @ group_counts.astype(np.float32).mT
    estimates = map(
        Estimate.from_replicates,
        compute_curve_areas(tp, fp, fn, tn),
        compute_curve_areas(*replicates),
        strict=True,
    )
    return AlarmCurve(pd.DataFrame(points), dict(zip(("auroc", "auprc"), estimates, strict=True)))
