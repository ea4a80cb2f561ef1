"""Fits each vital sign's scaling on the training stays, and measures the signs' completeness."""

import numpy as np
import pandas as pd

from wardwatch.core.concepts import load_concepts
from wardwatch.core.errors import WardwatchError
from wardwatch.firmware.device_settings import (
    GAIN_BITS,
    LEVELS_PER_DEVIATION,
    Channel,
    Freshness,
    InputSettings,
)
from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.studies.wearable.device import forward_fill_indices
from wardwatch.studies.wearable.resolved_settings import SamplingSettings
from wardwatch.studies.wearable.series import MISSING, READING_SCALE, VitalSeries

# A few consecutive equal readings are normal.
MIN_FLAT_READINGS = 24


def fit_inputs(training: VitalSeries, sampling: SamplingSettings) -> InputSettings:
    return InputSettings(
        sample_minutes=sampling.sample_minutes,
        window=sampling.window,
        first_sample=sampling.first_sample,
        min_heart_rate_percent=sampling.min_heart_rate_percent,
        channels=tuple(
            map(_fit_channel, VITAL_SIGNS, training.readings.T, sampling.carry_samples, strict=True)
        ),
        freshness=Freshness() if sampling.freshness else None,
    )


def _fit_channel(sign: str, readings: np.ndarray, carry_samples: int) -> Channel:
    concept = load_concepts()[sign]
    present = readings[readings != MISSING]
    if not len(present) or present.std() < 1:
        raise WardwatchError(
            f"The training stays' {sign} is missing or flat-lined. Check how it was exported."
        )
    gain = round(2**GAIN_BITS * LEVELS_PER_DEVIATION / present.std())
    return Channel(
        name=sign,
        unit=concept.unit,
        lowest=round(concept.minimum * READING_SCALE),
        highest=round(concept.maximum * READING_SCALE),
        gain=gain,
        offset=2 ** (GAIN_BITS - 1) - round(gain * present.mean()),
        fill_level=0,
        carry_samples=carry_samples,
    )


def compute_coverage(series: VitalSeries, carry_samples: tuple[int, ...]) -> pd.DataFrame:
    """Return per stay and sign: the reading count, the count after forward filling, and if it is constant."""
    table = series.stays[["stay_id", "patient_id", "site", "samples"]].copy()
    for sign, readings, forward_fill_limit in zip(VITAL_SIGNS, series.readings.T, carry_samples, strict=True):
        valid = readings != MISSING
        table[f"{sign}_readings"] = series.count_by_stay(valid)
        table[f"{sign}_filled"] = series.count_by_stay(
            forward_fill_indices(series, valid, forward_fill_limit)[1]
        )
        table[f"{sign}_is_flat"] = is_flat_lined(series, readings)
    return table


def is_flat_lined(series: VitalSeries, readings: np.ndarray) -> np.ndarray:
    """Return for each stay whether one sign's `readings` have a single value throughout."""
    valid = readings != MISSING
    highest = series.reduce_by_stay(np.maximum, readings)
    lowest = series.reduce_by_stay(np.minimum, np.where(valid, readings, np.iinfo(np.int32).max))
    return (lowest == highest) & (series.count_by_stay(valid) >= MIN_FLAT_READINGS)
