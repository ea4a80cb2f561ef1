"""The retrospective task: one window per stay, some hours before onset, and one network per horizon."""

import numpy as np
import pandas as pd

from wardwatch.metrics.confusion import compute_confusion_metrics
from wardwatch.metrics.folds import TooFewCasesError
from wardwatch.metrics.scores import compute_auroc
from wardwatch.studies.wearable.cohort import Split, is_case
from wardwatch.studies.wearable.device import Windows
from wardwatch.studies.wearable.matching import CONTROLS_PER_CASE, match_controls
from wardwatch.studies.wearable.models.alarm_rules import PUBLISHED_THRESHOLD, find_youden_threshold
from wardwatch.studies.wearable.models.inputs import fit_inputs
from wardwatch.studies.wearable.models.training import sample_batches, train_network
from wardwatch.studies.wearable.resolved_settings import MIN_STEPS, ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries

HOURS_AHEAD = (1, 2, 3, 4)
# There are about a twelfth as many positive windows as in real time.
STEPS_DIVISOR = 5
PUBLISHED_CONTROL_HOURS = 4


def evaluate_retrospective(split: Split, config: ResolvedSettings) -> pd.DataFrame:
    """One fold's results, with a row for each horizon."""
    stays = {role: split.get_series(role) for role in ("training", "validation", "test")}
    real_time_steps = config.training.count_steps(int(is_case(stays["training"]).sum()))
    step_count = max(real_time_steps // STEPS_DIVISOR, MIN_STEPS)
    inputs = fit_inputs(stays["training"], config.sampling)
    windows = {role: Windows.from_series(series, inputs) for role, series in stays.items()}
    results = []
    for hours in HOURS_AHEAD:
        rows, labels = {}, {}
        for role, series in stays.items():
            rows[role], labels[role] = select_horizon_windows(series, hours, config)
        positives, negatives = rows["training"][labels["training"]], rows["training"][~labels["training"]]
        network = train_network(
            windows["training"], sample_batches(positives, negatives, step_count, config), config
        )
        validation, test = (
            network.predict_logits(windows[role], rows[role]) for role in ("validation", "test")
        )
        threshold = (
            PUBLISHED_THRESHOLD
            if config.is_published
            else find_youden_threshold(labels["validation"], validation)
        )
        metrics = compute_confusion_metrics(labels["test"], test >= threshold)
        results.append(
            {
                "hours_ahead": hours,
                "cases": int(labels["test"].sum()),
                "sensitivity": metrics["sensitivity"],
                "specificity": metrics["specificity"],
                "auroc": compute_auroc(labels["test"], test),
            }
        )
    return pd.DataFrame(results)


def select_horizon_windows(
    series: VitalSeries, hours: int, config: ResolvedSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Return the last row of each window, and its label. A control's window ends when its case's does.

    Under the published protocol, a control's window covers its first hours instead.
    """
    matched = match_controls(series, config)
    end = matched.onset_sample - config.sampling.count_samples(hours)
    is_recorded = (end >= config.sampling.first_sample) & (end <= series.lengths[matched.stay])
    if config.is_published:
        first_hours = max(
            config.sampling.first_sample, config.sampling.count_samples(PUBLISHED_CONTROL_HOURS)
        )
        end = np.where(matched.is_case, end, np.minimum(first_hours, series.lengths[matched.stay]))
    mask = np.repeat(is_recorded[matched.is_case], 1 + CONTROLS_PER_CASE)
    if not mask.any():
        raise TooFewCasesError(
            f"Too few stays: in one fold, no case has a window {hours} hours before onset. "
            "Add data, or lower studies.wearable.folds."
        )
    return series.get_row_indices(matched.stay[mask], end[mask]), matched.is_case[mask]
