"""Every scoring time of a unit's completed stays, labeled by the evaluation that follows it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wardwatch.core.pooled_ids import SOURCE_COLUMN
from wardwatch.metrics.alarm_suppression import compute_alarm_mask
from wardwatch.studies.nicu.cohort.windows import has_measurement
from wardwatch.studies.nicu.constants import CASE_OUTCOMES, DataSetName


class LabeledStays(NamedTuple):
    """`rows` is sorted by stay and time. A row's `label` is whether a case's culture follows in 24 hours."""

    rows: pd.DataFrame
    every_hours: int
    silence_hours: int

    @classmethod
    def from_tables(
        cls,
        windows: pd.DataFrame,
        outcomes: pd.DataFrame,
        *,
        data_set: DataSetName,
        every_hours: int,
        silence_hours: int,
    ) -> LabeledStays:
        """`windows` and `outcomes` are STAY_TABLES. Windows that `score` gives no risk are dropped."""
        outcomes = outcomes.drop(columns=SOURCE_COLUMN, errors="ignore")
        rows = windows[has_measurement(windows)].merge(outcomes, on=["stay_id", "patient_id", "hours"])
        rows = rows.assign(label=rows["outcome"].isin(CASE_OUTCOMES[data_set]))
        return cls(rows.sort_values(["stay_id", "hours"], ignore_index=True), every_hours, silence_hours)

    @property
    def days_per_row(self) -> float:
        return self.every_hours / 24

    def select_rows(self, mask: np.ndarray) -> LabeledStays:
        return self._replace(rows=self.rows[mask].reset_index(drop=True))

    def compute_alarm_mask(self, is_positive: np.ndarray) -> np.ndarray:
        return compute_alarm_mask(self.rows["stay_id"], self.rows["hours"], is_positive, self.silence_hours)
