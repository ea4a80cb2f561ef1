"""Why an alarm starts: the vital signs that raise the INT8 network's output most, with their readings."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wardwatch.core.concepts import load_concepts
from wardwatch.firmware.device_settings import Channel, InputSettings
from wardwatch.studies.reasons import format_quantity, format_reasons
from wardwatch.studies.wearable.device import Windows, convert_to_logits, forward_fill_indices
from wardwatch.studies.wearable.series import READING_SCALE, VitalSeries


def explain_windows(
    series: VitalSeries, rows: np.ndarray, inputs: InputSettings, infer: Callable[[np.ndarray], np.ndarray]
) -> pd.Series:
    """Return the reasons for the window that ends at each of `rows`.

    A sign's contribution is the drop in log-odds when the training mean replaces its readings in the window.
    """
    series, rows = _extract_history(series, rows, inputs)
    windows, planes_per_sign = Windows.from_series(series, inputs), 2 if inputs.freshness else 1

    def compute_contributions(batch: np.ndarray) -> np.ndarray:
        occluded = np.repeat(batch[None], len(inputs.channels), axis=0)
        for index, channel in enumerate(inputs.channels):
            occluded[index, :, :, index * planes_per_sign] = channel.fill_level
        logits = convert_to_logits(np.column_stack([infer(batch), *map(infer, occluded)]))
        return logits[:, :1] - logits[:, 1:]

    summaries = {
        channel.name: _summarize_readings(series, rows, readings, channel, inputs.window)
        for channel, readings in zip(inputs.channels, series.readings.T, strict=True)
    }

    def describe_sign(sign: str, index: int) -> str:
        latest, extreme = summaries[sign][index]
        return _format_sign(sign, latest, extreme, inputs.window * inputs.sample_minutes / 60)

    contributions = pd.DataFrame(windows.map_batches(compute_contributions, rows), columns=list(summaries))
    return format_reasons(contributions, describe_sign)


def _extract_history(
    series: VitalSeries, rows: np.ndarray, inputs: InputSettings
) -> tuple[VitalSeries, np.ndarray]:
    """Return the readings that each row's window depends on as a stay, and those stays' last rows."""
    history_length = inputs.window + max(channel.carry_samples for channel in inputs.channels)
    lengths = np.minimum(series.sample_numbers[rows], history_length)
    last_rows = np.cumsum(lengths) - 1
    source_rows = np.arange(lengths.sum()) + np.repeat(rows - last_rows, lengths)
    return VitalSeries(pd.DataFrame({"samples": lengths}), series.readings[source_rows]), last_rows


def _summarize_readings(
    series: VitalSeries, rows: np.ndarray, readings: np.ndarray, channel: Channel, window: int
) -> np.ndarray:
    """Return each window's latest reading and its extreme, in the sign's unit; NaN if it has none.

    The extreme is the maximum if the window lies above the training mean on average, else the minimum.
    """
    latest_rows, is_current = forward_fill_indices(series, channel.is_valid(readings), channel.carry_samples)
    ages = np.arange(window)
    window_rows = (rows[:, None] - ages).clip(min=0)
    is_present = is_current[window_rows] & (ages < series.sample_numbers[rows, None])
    window_readings = readings[latest_rows[window_rows]]
    deviations = channel.quantize_readings(window_readings).astype(np.int16) - channel.fill_level
    values = np.where(is_present, window_readings / READING_SCALE, np.nan)
    extremes = np.where(
        deviations.sum(axis=1, where=is_present) > 0, np.fmax.reduce(values, 1), np.fmin.reduce(values, 1)
    )
    return np.column_stack([values[np.arange(len(rows)), is_present.argmax(axis=1)], extremes])


def _format_sign(sign: str, latest: float, extreme: float, window_hours: float) -> str:
    latest_text, extreme_text = format_quantity(sign, latest), format_quantity(sign, extreme)
    text = f"{load_concepts()[sign].description} {latest_text}"
    if extreme_text == latest_text:
        return text
    return f"{text} ({'highest' if extreme > latest else 'lowest'} in {window_hours:g} h: {extreme_text})"
