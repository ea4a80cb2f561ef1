"""Cross-validation folds that never split a patient."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wardwatch.core.errors import WardwatchError


class TooFewCasesError(WardwatchError):
    """The cohort has fewer cases or controls than folds."""


def assign_folds(patient_ids: ArrayLike, labels: ArrayLike, n_folds: int = 5, seed: int = 0) -> np.ndarray:
    """Return each row's fold, grouped by patient and stratified by whether the patient is ever positive.

    The result does not depend on the order of the rows.
    """
    # The ward's scoring imports this module, and scikit-learn would be 40% of its start-up time.
    from sklearn.model_selection import StratifiedKFold

    patient_indices, patients = pd.factorize(pd.Series(patient_ids), sort=True)
    is_case = (
        np.bincount(patient_indices, weights=np.asarray(labels, dtype=bool), minlength=len(patients)) > 0
    )
    case_count, control_count = int(is_case.sum()), int((~is_case).sum())
    if min(case_count, control_count) < n_folds:
        raise TooFewCasesError(
            f"Too few patients for {n_folds} folds: {case_count} with the outcome and {control_count} "
            "without, and each fold needs one of each. Supply more patients, or reduce the fold count."
        )
    patient_folds = np.empty(len(patients), dtype=np.int64)
    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    for fold, (_, test_indices) in enumerate(splitter.split(is_case, is_case)):
        patient_folds[test_indices] = fold
    return patient_folds[patient_indices]


def iter_splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each fold's training and test row indices, in the form of scikit-learn's `cv` argument."""
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
