"""For a pooled study: the whole procedure and age alone, fitted without a site and tested on it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, flatten_estimates
from wardwatch.metrics.folds import assign_folds
from wardwatch.metrics.scores import estimate_metrics
from wardwatch.storage.steps import StepContext
from wardwatch.studies.held_out_sites import MIN_CASES, count_by_source, list_held_out_sites
from wardwatch.studies.nicu.cohort.data_set import DataSet
from wardwatch.studies.nicu.constants import AGE_ONLY, PROCEDURE
from wardwatch.studies.nicu.models.families import ModelFamily, build_families
from wardwatch.studies.nicu.models.fold_preprocessing import fit_fold_preprocessors
from wardwatch.studies.nicu.models.search import NestedSearch, select_best_family
from wardwatch.studies.nicu.settings import Settings


def store_holdouts(step: StepContext, folds_key: str, stays_key: str, settings: Settings) -> None:
    rows = step.read_frame(folds_key)
    stays = step.read_frame(stays_key, columns=["source", "stay_id", "site"])
    stays = stays[stays["stay_id"].isin(rows["stay_id"])].reset_index(drop=True)
    is_case = stays["stay_id"].isin(rows.loc[rows["label"] == 1, "stay_id"]).to_numpy()
    step.save_frame(count_by_source(stays, is_case), "sources")
    results = [
        {"site_key": site.name, "tested_on": site.title} | result
        for site in list_held_out_sites(stays, is_case)
        for result in evaluate_holdout(rows, rows["stay_id"].isin(stays["stay_id"][site.is_member]), settings)
    ]
    if results:
        step.save_frame(pd.DataFrame(results), "holdouts")


def evaluate_holdout(rows: pd.DataFrame, is_test: pd.Series, settings: Settings) -> list[dict[str, object]]:
    """Return each model's discrimination on the rows `is_test`, or nothing if a side has too few infants."""
    test = rows[is_test]
    training = rows[~rows["patient_id"].isin(test["patient_id"])]
    if not (_has_enough_infants(training) and _has_enough_infants(test)):
        return []
    # The site is one more outer fold, so the search and the choice of family see only the training folds.
    test_fold = settings.folds
    folds = assign_folds(training["patient_id"], training["label"], settings.folds, settings.seed)
    data = DataSet.from_rows(pd.concat([training.assign(fold=folds), test.assign(fold=test_fold)]))
    families = build_families(settings.adaboost_svm_base)
    scores = {
        PROCEDURE: _score_fold(
            data, test_fold, [families[name] for name in settings.models], settings.feature_count
        ),
        AGE_ONLY: _score_fold(
            replace(data, features=data.features[["age_days"]]),
            test_fold,
            [families["logistic_regression"]],
            1,
        ),
    }
    bootstrap = ClusterBootstrap(test["patient_id"])
    return [
        {"model": name, **flatten_estimates(estimate_metrics(test["label"], values, bootstrap))}
        for name, values in scores.items()
    ]


def _score_fold(
    data: DataSet, fold: int, families: Iterable[ModelFamily], feature_count: int | None
) -> np.ndarray:
    preprocessors = fit_fold_preprocessors(data, feature_count, outer_folds=[fold])
    searches = (NestedSearch(family, data, preprocessors, [fold]).run() for family in families)
    return select_best_family(searches).get_fold_scores(fold)[data.folds == fold]


def _has_enough_infants(rows: pd.DataFrame) -> bool:
    """An infant with sepsis may also supply a control window, and then counts on both sides."""
    infant_counts = rows.groupby("label")["patient_id"].nunique()
    return len(infant_counts) == 2 and bool(infant_counts.min() >= MIN_CASES)
