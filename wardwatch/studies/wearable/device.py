"""The device's preprocessing and alarm logic, in integer arithmetic that the firmware matches exactly."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from wardwatch.core.parallel import map_in_threads
from wardwatch.firmware.device_settings import DeviceSettings, InputSettings
from wardwatch.studies.wearable.series import VitalSeries

INPUTS_FILE = "inputs.json"

# Input values per batch. A batch's activations then stay in the processor's cache.
BATCH_VALUES = 2**17


@dataclass(frozen=True)
class Windows:
    """Views of the window that ends at each row of a series. Only requested windows are copied."""

    views: np.ndarray
    view_indices: np.ndarray

    @classmethod
    def from_series(cls, series: VitalSeries, inputs: InputSettings) -> Windows:
        padding_length = inputs.window - 1
        view_indices = np.arange(len(series.readings)) + padding_length * series.stay_indices.astype(np.int64)
        padded_rows = len(series.readings) + padding_length * len(series.stays) + inputs.window
        planes = np.tile(np.array(inputs.padding, np.int8), (padded_rows, 1))
        for plane, levels in enumerate(_iter_planes(series, inputs)):
            planes[view_indices + padding_length, plane] = levels
        return cls(sliding_window_view(planes, inputs.window, axis=0).transpose(0, 2, 1), view_indices)

    def get_windows(self, rows: np.ndarray) -> np.ndarray:
        return self.views[self.view_indices[rows]]

    def map_batches(
        self,
        function: Callable[[np.ndarray], np.ndarray],
        rows: np.ndarray,
        map_function: Callable[..., Any] = map,
    ) -> np.ndarray:
        """Apply `function` to the windows that end at `rows`, in batches."""
        batches = np.array_split(rows, 1 + len(rows) * self.views[0].size // BATCH_VALUES)
        return np.concatenate(list(map_function(lambda batch: function(self.get_windows(batch)), batches)))


def _iter_planes(series: VitalSeries, inputs: InputSettings) -> Iterator[np.ndarray]:
    for readings, channel in zip(series.readings.T, inputs.channels, strict=True):
        valid = channel.is_valid(readings)
        latest_rows, is_current = forward_fill_indices(series, valid, channel.carry_samples)
        yield np.where(
            is_current, channel.quantize_readings(readings)[latest_rows], np.int8(channel.fill_level)
        )
        if inputs.freshness:
            yield np.where(valid, inputs.freshness.measured_level, inputs.freshness.missing_level)


def forward_fill_indices(
    series: VitalSeries, valid: np.ndarray, forward_fill_limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's latest valid row, and whether that is in the same stay and has not expired."""
    rows = np.arange(len(valid), dtype=np.int32)
    latest_rows = np.maximum.accumulate(np.where(valid, rows, -1))
    age = rows - latest_rows
    return latest_rows, (age <= forward_fill_limit) & (age < series.sample_numbers)


def is_signal_lost(series: VitalSeries, inputs: InputSettings, rows: np.ndarray) -> np.ndarray:
    """Whether too few samples of the window that ends at each row have a heart rate."""
    counts = np.append(0, np.cumsum(inputs.channels[0].is_valid(series.readings[:, 0])))
    span = np.minimum(series.sample_numbers[rows], inputs.window).astype(np.int64)
    return 100 * (counts[rows + 1] - counts[rows + 1 - span]) < inputs.min_heart_rate_percent * span


def iter_rolling_minima(scores: np.ndarray, stay: np.ndarray) -> Iterator[np.ndarray]:
    """Yield for K = 1, 2, ... the minimum of each score and the K - 1 before it; -inf if a stay has fewer.

    That is the highest threshold at which K consecutive windows are positive.
    """
    is_first = np.diff(stay, prepend=-1) != 0
    minima = scores
    while True:
        yield minima
        minima = np.minimum(scores, np.where(is_first, -np.inf, np.roll(minima, 1)))


def is_alarm_start(is_on: np.ndarray, stay: np.ndarray) -> np.ndarray:
    """Whether the alarm is on at a row, and was not at the previous row of the same stay."""
    return is_on & ~(np.roll(is_on, 1) & (np.diff(stay, prepend=-1) == 0))


def convert_to_logits(levels: np.ndarray) -> np.ndarray:
    """Return the logit at the center of each output level. TFLite's sigmoid has 256 equal steps."""
    return np.log((levels + 128.5) / (127.5 - levels))


def select_output_rows(series: VitalSeries, device: DeviceSettings) -> np.ndarray:
    """Return one row per inference, and one per hour between inferences."""
    stride = math.gcd(device.stride, max(1, 60 // device.sample_minutes))
    return series.select_strided_rows(stride, device.first_sample)


def simulate_device(
    series: VitalSeries, device: DeviceSettings, infer: Callable[[np.ndarray], np.ndarray]
) -> pd.DataFrame:
    """Return the scores at `select_output_rows`. Between inferences the alarm is unchanged.

    `infer` is called from several threads.
    """
    rows = select_output_rows(series, device)
    stay, sample = series.stay_indices[rows], series.sample_numbers[rows]
    # A thread for each batch is faster than BLAS's own threads on matrices this small.
    levels = Windows.from_series(series, device).map_batches(infer, rows, map_in_threads)
    is_lost = is_signal_lost(series, device, rows)
    is_inference = (sample - device.first_sample) % device.stride == 0
    minima = iter_rolling_minima(np.where(is_lost, -np.inf, levels)[is_inference], stay[is_inference])
    alarms = next(islice(minima, device.in_a_row - 1, None)) >= device.threshold_level
    return pd.DataFrame(
        {
            "id": series.stays["stay_id"].array.take(stay),
            "hours": series.compute_hours(rows, device.sample_minutes),
            "risk": device.compute_risk(convert_to_logits(levels)),
            "positive": levels >= device.threshold_level,
            "alarm": alarms[np.cumsum(is_inference) - 1],
            "signal_lost": is_lost,
        }
    )
