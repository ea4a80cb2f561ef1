"""Builds one table of windows from any of the three input layouts."""

from typing import NamedTuple

import pandas as pd

from wardwatch.core.pooled_ids import SOURCE_COLUMN
from wardwatch.studies.nicu.constants import CASE_OUTCOMES, Comparison, Layout, get_control_outcome, is_flag

NON_FEATURE_COLUMNS = (
    SOURCE_COLUMN,
    "window_id",
    "stay_id",
    "patient_id",
    "hours",
    "outcome",
    "control_set",
    "drawn_at",
    "exclusion",
    "race",
    "fold",
    "label",
)
AGE_FEATURES = ("age_days", "gestational_age_weeks")


class Cohort(NamedTuple):
    layout: Layout
    windows: pd.DataFrame  # window_id, patient_id, outcome, and the features
    exclusions: pd.Series  # one entry per evaluation: its exclusion reason, or null

    @classmethod
    def from_records(cls, windows: pd.DataFrame, evaluations: pd.DataFrame) -> Cohort:
        return cls("records", _sort_windows(windows), evaluations["exclusion"])

    @classmethod
    def from_registry(cls, evaluations: pd.DataFrame, window_values: pd.DataFrame) -> Cohort:
        rows = build_registry_rows(evaluations, window_values)
        return cls(
            "registry_table" if window_values.empty else "feature_files",
            _sort_windows(rows[rows["exclusion"].isna()].drop(columns="exclusion")),
            rows.loc[rows["outcome"] != "control", "exclusion"],
        )

    def build_summary(self) -> dict[str, object]:
        excluded = self.exclusions.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        return {"layout": self.layout, "evaluations": len(self.exclusions), "excluded": excluded.to_dict()}


def build_registry_rows(evaluations: pd.DataFrame, window_values: pd.DataFrame) -> pd.DataFrame:
    """Return one row per window of a `nicu_registry` source, which fills only one of its two tables."""
    if window_values.empty:
        return evaluations
    features = window_values.pivot(index="window_id", columns="feature", values="value")
    features = features[sorted(features, key=is_flag)]
    return window_values.drop(columns=["feature", "value"]).drop_duplicates().join(features, on="window_id")


def select_control_set(windows: pd.DataFrame, comparison: Comparison) -> pd.DataFrame:
    """Drop the controls that were drawn for other comparisons. A registry has only one set."""
    if "control_set" not in windows:
        return windows
    return windows[(windows["outcome"] != "control") | (windows["control_set"] == comparison.control_set)]


def select_cases_and_controls(windows: pd.DataFrame, layout: Layout, comparison: Comparison) -> pd.DataFrame:
    """Return the windows of `comparison`, with a `label` column."""
    windows, case_outcomes = select_control_set(windows, comparison), CASE_OUTCOMES[comparison.data_set]
    rows = windows[windows["outcome"].isin([*case_outcomes, get_control_outcome(layout)])].reset_index(
        drop=True
    )
    return rows.assign(label=rows["outcome"].isin(case_outcomes).astype(int))


def select_features(windows: pd.DataFrame) -> pd.DataFrame:
    return windows.drop(columns=list(NON_FEATURE_COLUMNS), errors="ignore").astype(float)


def has_measurement(windows: pd.DataFrame) -> pd.Series:
    """Ages and flags do not count, because they are filled even in a window with no recorded value."""
    features = select_features(windows)
    measured = [name for name in features if name not in AGE_FEATURES and not is_flag(name)]
    return features[measured].notna().any(axis=1)


def _sort_windows(windows: pd.DataFrame) -> pd.DataFrame:
    """Sort by `window_id`: forests and boosting depend on row order, which SQL does not guarantee."""
    return windows.assign(**select_features(windows)).sort_values("window_id", ignore_index=True)
