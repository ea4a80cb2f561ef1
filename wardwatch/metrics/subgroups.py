"""Results by sex, age, site or any other grouping of rows."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wardwatch.metrics.bootstrap import ClusterBootstrap, flatten_estimates
from wardwatch.metrics.confusion import estimate_confusion_metrics
from wardwatch.metrics.scores import estimate_metrics


def assign_age_bands(age_years: ArrayLike) -> pd.Categorical:
    band_labels = ["under 45", "45 to 64", "65 to 79", "80 and over"]
    return pd.cut(
        np.asarray(age_years, dtype=float), [-np.inf, 45, 65, 80, np.inf], right=False, labels=band_labels
    )


def merge_small_groups(
    groups: pd.Series, labels: ArrayLike, patient_ids: ArrayLike, min_patient_count: int, merged_name: str
) -> pd.Series:
    """Rename to `merged_name` each group with fewer than `min_patient_count` patients of either outcome."""
    rows = pd.DataFrame({"group": groups.array, "patient": patient_ids, "label": np.asarray(labels, bool)})
    is_case = rows.groupby(["group", "patient"])["label"].any().groupby("group")
    is_small = np.minimum(is_case.sum(), is_case.size() - is_case.sum()) < min_patient_count
    return groups.mask(groups.isin(is_small.index[is_small]), merged_name)


def compute_subgroup_metrics(
    labels: ArrayLike,
    scores: ArrayLike,
    patient_ids: ArrayLike,
    groupings: Mapping[str, ArrayLike],
    *,
    predictions: ArrayLike | None = None,
    n_resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Return one row per group of each grouping. Rows without a group form the group "unknown".

    With `predictions`, the binary decisions at a fixed threshold, it adds sensitivity, specificity and PPV.
    """
    labels, scores = np.asarray(labels, dtype=bool), np.asarray(scores)
    patient_indices = pd.factorize(pd.Series(patient_ids), sort=True)[0]
    rows = []
    for grouping, values in groupings.items():
        group_indices, groups = pd.factorize(pd.Series(values), sort=True, use_na_sentinel=False)
        for group_index, group in enumerate(groups):
            in_group = group_indices == group_index
            bootstrap = ClusterBootstrap(patient_indices[in_group], n_resamples, seed)
            estimates = estimate_metrics(labels[in_group], scores[in_group], bootstrap)
            if predictions is not None:
                threshold_estimates = estimate_confusion_metrics(
                    labels[in_group], np.asarray(predictions)[in_group], bootstrap
                )
                estimates |= {
                    name: threshold_estimates[name] for name in ("sensitivity", "specificity", "ppv")
                }
            row = {
                "grouping": grouping,
                "group": "unknown" if pd.isna(group) else str(group),
                "patients": len(pd.unique(patient_indices[in_group])),
                "cases": len(pd.unique(patient_indices[in_group & labels])),
            }
            rows.append(row | flatten_estimates(estimates))
    return pd.DataFrame(rows)
