"""For a study on several sources: the network and its baselines, trained without a site and tested on it."""

from pathlib import Path

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, flatten_estimates
from wardwatch.metrics.scores import estimate_metrics
from wardwatch.storage.steps import StepContext
from wardwatch.studies.held_out_sites import MIN_CASES, list_held_out_sites
from wardwatch.studies.wearable.cohort import get_window_labels, is_case, select_scored_rows
from wardwatch.studies.wearable.device import Windows
from wardwatch.studies.wearable.models.baselines import Baselines
from wardwatch.studies.wearable.models.fitting import build_batches, fit_network
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries
from wardwatch.studies.wearable.step_inputs import get_teacher_features_path, load_input_series


def store_holdouts(step: StepContext, config: ResolvedSettings, news2_key: str) -> None:
    series = load_input_series(step)
    news2 = step.read_frame(news2_key, columns=["stay_id", "hour", "news2"])
    patients, rows = series.stays["patient_id"], []
    for site in list_held_out_sites(series.stays, is_case(series)):
        test = series.select_stays(site.is_member.to_numpy())
        training = series.select_stays(~patients.isin(test.stays["patient_id"]).to_numpy())
        if _has_enough_patients(training) and _has_enough_patients(test):
            metrics = evaluate_holdout(training, test, news2, get_teacher_features_path(step), config)
            rows += [{"tested_on": site.title} | row for row in metrics]
    if rows:
        step.save_frame(pd.DataFrame(rows), "holdouts")


def evaluate_holdout(
    training: VitalSeries,
    test: VitalSeries,
    news2: pd.DataFrame,
    teacher_features_path: Path,
    config: ResolvedSettings,
) -> list[dict[str, object]]:
    """Return each method's discrimination on the windows of `test`."""
    network, inputs, _ = fit_network(training, build_batches(training, teacher_features_path, config), config)
    rows = select_scored_rows(test, config)
    scores = Baselines(training, news2, config, config.seed).predict_scores(test)
    scores.insert(0, "float", network.predict_logits(Windows.from_series(test, inputs), rows))
    labels = get_window_labels(test, rows)
    bootstrap = ClusterBootstrap(test.stays["patient_id"].take(test.stay_indices[rows]))
    return [
        {"method": method, **flatten_estimates(estimate_metrics(labels, scores[method], bootstrap))}
        for method in scores
    ]


def _has_enough_patients(series: VitalSeries) -> bool:
    is_septic = pd.Series(is_case(series)).groupby(series.stays["patient_id"]).any()
    return bool(np.bincount(is_septic, minlength=2).min() >= MIN_CASES)
