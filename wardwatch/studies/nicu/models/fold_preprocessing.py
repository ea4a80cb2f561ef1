"""The preprocessor of every fit in the nested search, shared by all model families."""

from collections.abc import Collection
from functools import cache

import pandas as pd

from wardwatch.core.parallel import fit_in_threads
from wardwatch.studies.nicu.cohort.data_set import NO_FOLD, DataSet
from wardwatch.studies.nicu.constants import Comparison
from wardwatch.studies.nicu.models.preprocessing import Preprocessor, compute_max_feature_count

PUBLISHED_CP_ONLY_FEATURE_COUNT = 11

# Keyed by (outer fold, scored fold). The entry (fold, fold) is used for that outer fold's refit.
FoldPreprocessors = dict[tuple[int, int], Preprocessor]


def fit_fold_preprocessors(
    data: DataSet, feature_count: int | None = None, outer_folds: Collection[int] = ()
) -> FoldPreprocessors:
    """Fit each preprocessor on the training rows of the fit that uses it; by default for every outer fold."""

    def fit_excluding(folds: frozenset[int]) -> Preprocessor:
        is_training = data.get_training_mask(*folds)
        features, labels = data.features[is_training], data.labels[is_training]
        count = feature_count or compute_max_feature_count(labels)
        return Preprocessor.fit(features).select_best_features(features, labels, count)

    pairs = [pair for pair in _list_fold_pairs(data) if not outer_folds or pair[0] in outer_folds]
    held_out = {pair: frozenset(pair) - {NO_FOLD} for pair in pairs}
    distinct_fold_sets = list(set(held_out.values()))
    preprocessor_by_folds = dict(
        zip(distinct_fold_sets, fit_in_threads(fit_excluding, distinct_fold_sets), strict=True)
    )
    return {pair: preprocessor_by_folds[folds] for pair, folds in held_out.items()}


def fit_published_preprocessors(data: DataSet, feature_count: int) -> FoldPreprocessors:
    """Reproduce the paper's leakage: impute and scale on all rows, select before the inner search."""
    global_preprocessor = Preprocessor.fit(data.features)

    @cache
    def fit_excluding(fold: int) -> Preprocessor:
        is_training = data.get_training_mask(fold)
        features, labels = data.features[is_training], data.labels[is_training]
        return global_preprocessor.select_best_features(features, labels, feature_count, discrete_flags=False)

    return {
        (outer_fold, fold): fit_excluding(fold if outer_fold == NO_FOLD else outer_fold)
        for outer_fold, fold in _list_fold_pairs(data)
    }


def fit_comparison_preprocessors(
    comparison: Comparison, data: DataSet, feature_count: int | None
) -> FoldPreprocessors:
    if not comparison.is_published:
        return fit_fold_preprocessors(data, feature_count)
    published_count = (
        PUBLISHED_CP_ONLY_FEATURE_COUNT if comparison.data_set == "cp_only" else data.features.shape[1]
    )
    return fit_published_preprocessors(data, feature_count or published_count)


def serialize_preprocessors(preprocessors: FoldPreprocessors) -> pd.DataFrame:
    frames = {pair: preprocessor.to_frame() for pair, preprocessor in preprocessors.items()}
    return pd.concat(frames, names=["outer_fold", "fold"]).reset_index([0, 1]).reset_index(drop=True)


def deserialize_preprocessors(frame: pd.DataFrame) -> FoldPreprocessors:
    return {pair: Preprocessor.from_frame(rows) for pair, rows in frame.groupby(["outer_fold", "fold"])}


def _list_fold_pairs(data: DataSet) -> list[tuple[int, int]]:
    folds = data.fold_numbers
    return [*((outer_fold, fold) for outer_fold in [*folds, NO_FOLD] for fold in folds), (NO_FOLD, NO_FOLD)]
