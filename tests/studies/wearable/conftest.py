import numpy as np
import pandas as pd
import pytest

from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.sources.contract import load_source_plugin
from wardwatch.studies.wearable.series import VitalSeries
from wardwatch.studies.wearable.settings import Settings

SIGN_MEANS = np.array([85, 120, 60, 95, 18, 37])
SIGN_STDS = np.array([15, 20, 10, 1.5, 4, 0.6])


@pytest.fixture(scope="session")
def hourly_config():
    return Settings(source="any").resolve_settings(load_source_plugin("physionet2019").traits)


@pytest.fixture(scope="session")
def make_series():
    """A factory of stays with random readings. Heart rate rises by `pulse_rise` 12 samples before onset."""

    def build_series(lengths, onsets=None, missing=0.2, pulse_rise=0, seed=0):
        rng = np.random.default_rng(seed)
        ids = [f"s{n:04}" for n in range(len(lengths))]
        onset = np.array(onsets or [None] * len(lengths), float)
        stays = pd.DataFrame({"stay_id": ids, "patient_id": ids, "site": "A", "samples": lengths})
        stays = stays.assign(samples_before_record=0, onset_sample=onset, label_from_sample=onset - 6)
        sample = np.concatenate([np.arange(1, n + 1) for n in lengths])
        values = rng.normal(SIGN_MEANS, SIGN_STDS, (len(sample), len(VITAL_SIGNS))).round(1)
        values[:, 0] += pulse_rise * (sample >= np.repeat(onset, lengths) - 12)
        values[rng.random(values.shape) < missing] = np.nan
        vitals = pd.DataFrame(values, columns=list(VITAL_SIGNS)).assign(
            stay_id=np.repeat(ids, lengths), sample=sample
        )
        return VitalSeries.from_batches(stays, [vitals.sample(frac=1, random_state=seed)])

    return build_series


@pytest.fixture
def write_teacher_features(tmp_path):
    """Writes one row per row of a series: its heart rate, and the given columns."""

    def write_features(series, **columns):
        keys = {
            "stay_id": series.stays["stay_id"].array.take(series.stay_indices),
            "hour": series.sample_numbers,
        }
        heart_rate = np.where(series.readings[:, 0] > 0, series.readings[:, 0] / 100, np.nan)
        features = pd.DataFrame({**keys, "heart_rate": heart_rate, **columns})
        features.sample(frac=1, random_state=0).to_parquet(tmp_path / "features.parquet", index=False)
        return tmp_path / "features.parquet"

    return write_features
