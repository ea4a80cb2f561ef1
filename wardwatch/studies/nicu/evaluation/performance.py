"""Discrimination and calibration of each model family, and of the selection among them."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scikit_posthocs import posthoc_nemenyi_friedman
from scipy.stats import friedmanchisquare

from wardwatch.metrics.bootstrap import ClusterBootstrap, flatten_estimates
from wardwatch.metrics.confusion import (
    compute_confusion_metrics,
    compute_ppv_at_prevalence,
    estimate_confusion_metrics,
)
from wardwatch.metrics.curves import compute_calibration_curve, compute_operating_points
from wardwatch.metrics.scores import build_score_table, compute_auroc
from wardwatch.studies.nicu.constants import AGE_ONLY, MISSINGNESS_ONLY, PROCEDURE
from wardwatch.studies.nicu.models.experiment import Experiment
from wardwatch.studies.nicu.models.fold_preprocessing import fit_fold_preprocessors
from wardwatch.studies.nicu.models.search import NestedSearch, SearchResult

TARGET_SENSITIVITIES = (0.8, 0.9, 0.95)
METRIC_NAMES = ("sensitivity", "specificity", "ppv", "npv", "f1")


def compute_performance_tables(
    experiment: Experiment, sensitivity: float, prevalence: float
) -> dict[str, pd.DataFrame]:
    searches = {
        PROCEDURE: experiment.best_search,
        **experiment.searches,
        **fit_baselines(experiment),
    }
    labels, bootstrap = experiment.data.labels, ClusterBootstrap(experiment.data.patient_ids)
    risks = {name: experiment.compute_held_out_risks(search) for name, search in searches.items()}
    aurocs = compute_fold_aurocs(experiment, searches)
    targets = sorted({*TARGET_SENSITIVITIES, sensitivity})
    return {
        "fold_aurocs": aurocs.reset_index(),
        "pooled": build_score_table(labels, risks, bootstrap, risk_names=list(risks)).rename(
            columns={"score": "model"}
        ),
        "rank_tests": compute_rank_tests(aurocs[list(experiment.searches)]),
        "fold_curves": _compute_fold_curves(experiment, searches, aurocs),
        "calibration": compute_calibration_curve(labels, risks[PROCEDURE]),
        "at_sensitivity": _evaluate_at_sensitivities(experiment, searches, targets),
        "procedure_at_sensitivity": _evaluate_best_search(experiment, targets, prevalence, bootstrap),
        "choices": pd.concat([search.choices.assign(model=name) for name, search in searches.items()]),
    }


def fit_baselines(experiment: Experiment) -> dict[str, SearchResult]:
    """Fit logistic regressions on confounders alone: missingness indicators, and age."""
    features, family = experiment.data.features, experiment.families["logistic_regression"]

    def run_baseline_search(columns: pd.DataFrame) -> SearchResult:
        data = replace(experiment.data, features=columns)
        return NestedSearch(family, data, fit_fold_preprocessors(data, columns.shape[1])).run()

    return {
        # Which tests were ordered reflects clinical suspicion.
        MISSINGNESS_ONLY: run_baseline_search(features.isna().astype(float).add_prefix("is_no_")),
        # Controls that are not matched on age tend to be later in a stay.
        AGE_ONLY: run_baseline_search(features[["age_days"]]),
    }


def compute_fold_aurocs(experiment: Experiment, searches: dict[str, SearchResult]) -> pd.DataFrame:
    data = experiment.data
    scores = pd.DataFrame({name: experiment.get_held_out_scores(search) for name, search in searches.items()})
    by_fold = scores.groupby(pd.Series(data.folds, name="fold"))
    return by_fold.agg(lambda fold_scores: compute_auroc(data.labels[fold_scores.index], fold_scores))


def compute_rank_tests(aurocs: pd.DataFrame) -> pd.DataFrame:
    """Friedman's test with folds as blocks, and Nemenyi's for each pair. They need three families."""
    rows = []
    if aurocs.shape[1] >= 3 and (aurocs.nunique(axis=1) > 1).any():
        friedman_p = friedmanchisquare(*aurocs.to_numpy().T).pvalue
        pairwise, ranks = posthoc_nemenyi_friedman(aurocs), aurocs.rank(axis=1).mean()
        rows = [
            (higher, lower, pairwise.loc[higher, lower], friedman_p)
            for higher, lower in combinations(ranks.sort_values(ascending=False, kind="stable").index, 2)
        ]
    return pd.DataFrame(rows, columns=["higher", "lower", "nemenyi_p", "friedman_p"])


def compute_mean_and_range(by_fold: pd.DataFrame) -> dict[str, float]:
    """Return each column's mean, minimum (`_low`) and maximum (`_high`), skipping NaN folds."""
    return {
        f"{name}{suffix}": by_fold[name].agg(statistic)
        for name in by_fold
        for suffix, statistic in (("", "mean"), ("_low", "min"), ("_high", "max"))
    }


def _compute_fold_curves(
    experiment: Experiment, searches: dict[str, SearchResult], aurocs: pd.DataFrame
) -> pd.DataFrame:
    curves = []
    for name, search in searches.items():
        scores, model_aurocs = experiment.get_held_out_scores(search), aurocs[name]
        folds = {
            "Median": (model_aurocs - model_aurocs.median()).abs().idxmin(),
            "Best": model_aurocs.idxmax(),
            "Worst": model_aurocs.idxmin(),
        }
        for rank, fold in folds.items():
            rows = experiment.data.folds == fold
            points = compute_operating_points(experiment.data.labels[rows], scores[rows]).drop(
                columns="threshold"
            )
            curves.append(points.assign(model=name, curve=f"{rank} fold, AUROC {model_aurocs[fold]:.2f}"))
    return pd.concat(curves)


def _evaluate_at_sensitivities(
    experiment: Experiment, searches: dict[str, SearchResult], targets: list[float]
) -> pd.DataFrame:
    data, rows = experiment.data, []
    fold_indices = [np.flatnonzero(data.folds == fold) for fold in data.fold_numbers]
    for target in targets:
        for name, search in searches.items():
            is_positive = experiment.classify_held_out_rows(search, target)
            by_fold = pd.DataFrame(
                [compute_confusion_metrics(data.labels[fold], is_positive[fold]) for fold in fold_indices]
            )
            rows.append(
                {"target": target, "model": name, **compute_mean_and_range(by_fold[list(METRIC_NAMES)])}
            )
    return pd.DataFrame(rows)


def _evaluate_best_search(
    experiment: Experiment, targets: list[float], prevalence: float, bootstrap: ClusterBootstrap
) -> pd.DataFrame:
    rows = []
    for target in targets:
        is_positive = experiment.classify_held_out_rows(experiment.best_search, target)
        estimates = estimate_confusion_metrics(experiment.data.labels, is_positive, bootstrap)
        row = {"target": target} | flatten_estimates(estimates, *METRIC_NAMES)
        adjusted_ppv = compute_ppv_at_prevalence(row["sensitivity"], row["specificity"], prevalence)
        rows.append(row | {"ppv_at_prevalence": adjusted_ppv})
    return pd.DataFrame(rows)
