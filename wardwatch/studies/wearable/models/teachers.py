"""Boosted trees whose predictions are the network's soft targets. They are used in training only.

One teacher reads every column of `wearable_teacher_features`, laboratory values included. The other reads
only the columns of the six vital signs. Both are cross-fitted within the training stays, so a row's target
comes from trees that saw neither its patient nor any validation or test patient.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.dataset as ds
import xgboost
from scipy.special import expit

from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.metrics.folds import TooFewCasesError, assign_folds, iter_splits
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries

KEY_COLUMNS = ["stay_id", "hour"]
FOLD_COUNT = 3
BOOSTING_ROUNDS = 60
NEGATIVES_PER_POSITIVE = 2
TREE_PARAMETERS = {"objective": "binary:logistic", "eta": 0.15, "max_depth": 4, "colsample_bytree": 0.4}
MAX_BINS = 64
MIN_LEAF_WEIGHT_PER_POSITIVE = 1 / 250
VITAL_SIGN_TEACHER_WEIGHT = 1 / 3


def compute_teacher_probabilities(
    series: VitalSeries, rows: np.ndarray, labels: np.ndarray, features_path: Path, config: ResolvedSettings
) -> np.ndarray:
    """Return the teachers' class-balanced probability for each of `rows`.

    A row keeps its label if it precedes its stay's first features, or if there are too few patients to
    cross-fit.
    """
    table = ds.dataset(features_path)
    keys = table.to_table(KEY_COLUMNS).to_pandas()
    hour_indices = series.find_latest_hours(rows, config.sampling.sample_minutes, keys)
    has_features = hour_indices >= 0
    # Windows that end within one hour share their features, so each hour is fitted and predicted once.
    # They are numbered by first use, because the table's row order differs between builds.
    inverse, unique_indices = pd.factorize(hour_indices[has_features])
    first_indices = np.unique(inverse, return_index=True)[1]
    unique_rows, unique_labels = rows[has_features][first_indices], labels[has_features][first_indices]
    probabilities = labels.astype(np.float32)
    patients = series.stays["patient_id"].array.take(series.stay_indices[unique_rows])
    try:
        folds = assign_folds(patients, unique_labels, FOLD_COUNT, config.seed)
    except TooFewCasesError:
        return probabilities

    columns = [name for name in table.schema.names if name not in KEY_COLUMNS]
    features = table.take(unique_indices, columns=columns).to_pandas().to_numpy(np.float32)
    is_vital_sign = [name.startswith(VITAL_SIGNS) for name in columns]
    predictions = [
        _cross_fit_trees(matrix, unique_labels, folds, config.seed)
        for matrix in (features, features[:, is_vital_sign])
    ]
    weights = [1 - VITAL_SIGN_TEACHER_WEIGHT, VITAL_SIGN_TEACHER_WEIGHT]
    probabilities[has_features] = np.average(predictions, axis=0, weights=weights)[inverse]
    return probabilities


def _cross_fit_trees(features: np.ndarray, labels: np.ndarray, folds: np.ndarray, seed: int) -> np.ndarray:
    """Return each row's probability from trees that were fitted on the other folds."""
    rng, margins = np.random.default_rng(seed), np.empty(len(labels), np.float32)
    for training, held_out in iter_splits(folds):
        positives, negatives = training[labels[training]], training[~labels[training]]
        negatives = rng.permutation(negatives)[: NEGATIVES_PER_POSITIVE * len(positives)]
        rows = np.r_[positives, negatives]
        parameters = TREE_PARAMETERS | {
            "max_bin": MAX_BINS,
            "min_child_weight": MIN_LEAF_WEIGHT_PER_POSITIVE * len(positives),
            "scale_pos_weight": len(negatives) / len(positives),
            "seed": seed,
        }
        matrix = xgboost.QuantileDMatrix(features[rows], labels[rows], max_bin=MAX_BINS)
        booster = xgboost.train(parameters, matrix, BOOSTING_ROUNDS)
        margins[held_out] = booster.inplace_predict(features[held_out], predict_type="margin")
    return expit(margins)
