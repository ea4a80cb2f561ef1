"""Model explanations: selected features, coefficients, densities, feature removal, learning curves."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from sklearn.neighbors import KernelDensity

from wardwatch.core.parallel import fit_in_threads
from wardwatch.metrics.confusion import compute_confusion_metrics
from wardwatch.metrics.scores import compute_auroc
from wardwatch.reporting.small_counts import has_small_subset_or_complement
from wardwatch.studies.nicu.cohort.data_set import NO_FOLD, DataSet
from wardwatch.studies.nicu.constants import is_flag
from wardwatch.studies.nicu.models.estimators import fit_estimator, predict_raw_scores
from wardwatch.studies.nicu.models.experiment import Experiment
from wardwatch.studies.nicu.models.preprocessing import Preprocessor

MIN_LEADING_COEFFICIENT = 0.095
DENSITY_BANDWIDTH = 0.5
TRAINING_FRACTIONS = np.arange(1, 11) / 10


def compute_explanation_tables(
    experiment: Experiment, removal_groups: Mapping[str, Sequence[str]]
) -> dict[str, pd.DataFrame]:
    """Return explanation tables by name, omitting those whose model family was not searched."""
    tables = {"selected": tabulate_selected_features(experiment)}
    if "logistic_regression" in experiment.searches:
        tables |= {
            "coefficients": compute_coefficients(experiment),
            "densities": compute_densities(experiment.data),
        }
    if "svm" in experiment.searches:
        tables["feature_removal"] = evaluate_feature_removal(experiment, removal_groups)
    if curve_families := [name for name in ("svm", "logistic_regression") if name in experiment.searches]:
        tables["learning_curves"] = compute_learning_curves(experiment, curve_families)
    return tables


def tabulate_selected_features(experiment: Experiment) -> pd.DataFrame:
    names = experiment.data.features.columns
    selection_masks = {
        "all_rows" if fold == NO_FOLD else f"fold_{fold + 1}": names.isin(
            experiment.preprocessors[fold, fold].feature
        )
        for fold in [*experiment.data.fold_numbers, NO_FOLD]
    }
    return pd.DataFrame({"feature": names, **selection_masks})


def compute_coefficients(experiment: Experiment) -> pd.DataFrame:
    """Logistic coefficients, averaged over the folds that selected the feature."""
    by_fold = []
    for fold in experiment.data.fold_numbers:
        preprocessor = experiment.preprocessors[fold, fold]
        estimator = experiment.refit_estimator(experiment.searches["logistic_regression"], fold, preprocessor)
        by_fold.append(pd.Series(estimator.coef_[0], preprocessor.feature))
    values = pd.DataFrame(by_fold)
    table = pd.DataFrame({"folds": values.count(), "coefficient": values.mean()})
    table["is_leading"] = (2 * table["folds"] > len(values)) & (
        table["coefficient"].abs() > MIN_LEADING_COEFFICIENT
    )
    return table.sort_values("coefficient", key=abs, ascending=False).reset_index(names="feature")


def compute_densities(data: DataSet) -> pd.DataFrame:
    """Return each feature's density by class over z-scores; for a flag, the fractions of 0 and 1.

    A flag's fractions are omitted for a class in which they would disclose a small count.
    """
    curves = []
    for name, label in product(data.features, (0, 1)):
        column = data.features[name]
        values = column[data.labels == label].dropna().to_numpy()
        if not len(values) or column.nunique() < 2:
            continue
        if is_flag(name) and has_small_subset_or_complement(values.sum(), len(values)):
            continue
        if is_flag(name):
            grid, density = np.array([0.0, 1.0]), np.array([1 - values.mean(), values.mean()])
        else:
            grid, standardized = np.linspace(-4, 4, 65), (values - column.mean()) / column.std()
            kernel = KernelDensity(bandwidth=DENSITY_BANDWIDTH).fit(standardized[:, None])
            density = np.exp(kernel.score_samples(grid[:, None]))
        curves.append(pd.DataFrame({"feature": name, "label": label, "at": grid, "density": density}))
    return pd.concat(curves)


def evaluate_feature_removal(experiment: Experiment, groups: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Evaluate each fold's tuned SVM at threshold 0 as feature `groups` are removed cumulatively."""
    data = experiment.data
    remaining_features = {"nothing": set(data.features)}
    for group, names in groups.items():
        previous_features = list(remaining_features.values())[-1]
        if previous_features.intersection(names):
            remaining_features[group] = previous_features.difference(names)

    def evaluate_task(task: tuple[str, int]) -> dict[str, object]:
        group, fold = task
        preprocessor, rows = (
            experiment.preprocessors[fold, fold].restrict_features(remaining_features[group]),
            data.folds == fold,
        )
        scores = np.zeros(rows.sum())
        if preprocessor.feature:
            estimator = experiment.refit_estimator(experiment.searches["svm"], fold, preprocessor)
            scores = predict_raw_scores(estimator, preprocessor.transform(data.features[rows]))
        labels = data.labels[rows]
        return {
            "removed": group,
            "auroc": compute_auroc(labels, scores),
            **compute_confusion_metrics(labels, scores > 0),
        }

    by_fold = pd.DataFrame(fit_in_threads(evaluate_task, product(remaining_features, data.fold_numbers)))
    metric_names = ["auroc", "sensitivity", "specificity", "ppv", "npv"]
    return by_fold.groupby("removed", sort=False)[metric_names].mean().reset_index()


def compute_learning_curves(experiment: Experiment, families: Sequence[str]) -> pd.DataFrame:
    """Compute F1 by fraction of training rows. The paper's curves are untuned and use all features."""
    data = experiment.data
    random_keys = pd.Series(np.random.default_rng(0).random(len(data.labels)))

    def evaluate_task(task: tuple[float, int]) -> list[dict[str, object]]:
        fraction, fold = task
        by_class = random_keys[data.get_training_mask(fold)].groupby(pd.Series(data.labels))
        is_sampled = by_class.rank() <= np.ceil(fraction * by_class.transform("size"))
        split_indices = {
            "training": is_sampled.index[is_sampled],
            "validation": np.flatnonzero(data.folds == fold),
        }
        features, labels = (
            data.features.iloc[split_indices["training"]],
            data.labels[split_indices["training"]],
        )
        if experiment.is_published:
            preprocessor = Preprocessor.fit(data.features)
        else:
            feature_count = len(experiment.preprocessors[fold, fold].feature)
            preprocessor = Preprocessor.fit(features).select_best_features(features, labels, feature_count)
        values, results = preprocessor.transform(data.features), []
        for name in families:
            tuned_estimator = experiment.build_best_estimator(experiment.searches[name], fold)
            estimator = (
                experiment.families[name].base_estimator if experiment.is_published else tuned_estimator
            )
            is_positive = fit_estimator(estimator, values[split_indices["training"]], labels).predict(values)
            for split_name, rows in split_indices.items():
                f1 = compute_confusion_metrics(data.labels[rows], is_positive[rows])["f1"]
                results.append({"model": name, "part": split_name, "share": fraction, "f1": f1})
        return results

    by_task = fit_in_threads(evaluate_task, product(TRAINING_FRACTIONS, data.fold_numbers))
    by_fold = pd.DataFrame([result for results in by_task for result in results])
    return by_fold.groupby(["model", "part", "share"])["f1"].agg(f1="mean", f1_sd="std").reset_index()
