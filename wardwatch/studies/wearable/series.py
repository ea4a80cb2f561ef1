"""Each stay's vital signs as a device receives them: one row of integer readings for each sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardwatch.firmware.vital_signs import VITAL_SIGNS

READING_SCALE = 100
MISSING = np.iinfo(np.int32).min


@dataclass(frozen=True)
class VitalSeries:
    """Concatenated stays. A `row` indexes all of them from 0; a `sample` counts from 1 within a stay."""

    stays: pd.DataFrame
    readings: np.ndarray

    @classmethod
    def from_batches(cls, stays: pd.DataFrame, batches: Iterable[pd.DataFrame]) -> VitalSeries:
        """`stays` gives each stay's number of `samples`. Rows of other stays and times are excluded."""
        stays = stays.sort_values("stay_id", ignore_index=True)
        # Column-major, since each sign is processed on its own.
        shape = (int(stays["samples"].sum()), len(VITAL_SIGNS))
        series = cls(stays, np.full(shape, MISSING, np.int32, order="F"))
        for vitals in batches:
            codes, ids = pd.factorize(vitals["stay_id"])
            stay = pd.Index(stays["stay_id"]).get_indexer(ids)[codes]
            sample = vitals["sample"].to_numpy()
            is_included = (stay >= 0) & (sample >= 1) & (sample <= np.append(series.lengths, 0)[stay])
            rows = series.get_row_indices(stay[is_included], sample[is_included])
            for sign, readings in zip(VITAL_SIGNS, series.readings.T, strict=True):
                values = vitals[sign].to_numpy(np.float64, na_value=np.nan)[is_included]
                # `fmax` replaces NaN.
                readings[rows] = np.fmax(np.rint(values * READING_SCALE), MISSING)
        return series

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.stays["samples"].to_numpy(np.int64)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def stay_indices(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.stays), dtype=np.int32), self.lengths)

    @cached_property
    def sample_numbers(self) -> np.ndarray:
        return (np.arange(len(self.readings)) - self.starts[self.stay_indices] + 1).astype(np.int32)

    def get_row_indices(self, stay: np.ndarray, sample: np.ndarray) -> np.ndarray:
        return self.starts[stay] + sample - 1

    def reduce_by_stay(self, function: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Reduce each stay's rows of the integer or boolean `values`. A stay without rows has 0."""
        results, has_rows = np.zeros(len(self.stays), np.int64), self.lengths > 0
        results[has_rows] = function.reduceat(values, self.starts[has_rows])
        return results

    def count_by_stay(self, mask: np.ndarray) -> np.ndarray:
        return self.reduce_by_stay(np.add, mask)

    def select_stays(self, mask: np.ndarray) -> VitalSeries:
        """Return the stays where `mask` is true."""
        return VitalSeries(self.stays[mask].reset_index(drop=True), self.readings[mask[self.stay_indices]])

    def select_strided_rows(self, stride: int, first_sample: int) -> np.ndarray:
        since_first = self.sample_numbers - first_sample
        return np.flatnonzero((since_first >= 0) & (since_first % stride == 0))

    def compute_hours(self, rows: np.ndarray, sample_minutes: int) -> np.ndarray:
        """Hours from admission to the end of each row's sample."""
        skipped = self.stays["samples_before_record"].to_numpy()[self.stay_indices[rows]]
        return (skipped + self.sample_numbers[rows]) * sample_minutes / 60

    def find_latest_hours(self, rows: np.ndarray, sample_minutes: int, table: pd.DataFrame) -> np.ndarray:
        """Return for each of `rows` the position in `table` of its stay's latest `hour` so far, or -1."""
        requested = pd.DataFrame(
            {
                "stay": self.stay_indices[rows].astype(np.int64),
                "hour": self.compute_hours(rows, sample_minutes),
            }
        ).sort_values("hour")
        codes, ids = pd.factorize(table["stay_id"])
        recorded = pd.DataFrame(
            {
                "stay": pd.Index(self.stays["stay_id"]).get_indexer(ids)[codes],
                "hour": table["hour"].to_numpy(np.float64),
                "position": np.arange(len(table)),
            }
        )
        recorded = recorded[recorded["stay"] >= 0].sort_values("hour")
        positions = pd.merge_asof(requested, recorded, on="hour", by="stay")["position"]
        return positions.set_axis(requested.index).sort_index().fillna(-1).to_numpy(np.int64)
