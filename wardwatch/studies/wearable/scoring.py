"""Scores new stays with the INT8 network, exactly as the device would."""

import logging

import numpy as np
import pandas as pd

from wardwatch.firmware.device_settings import MODEL_FILE, SETTINGS_FILE, DeviceSettings
from wardwatch.firmware.lowering import read_network
from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.score_status import ScoreStatus, append_unscored_stays, mask_unusable_rows
from wardwatch.studies.wearable.device import (
    forward_fill_indices,
    is_alarm_start,
    select_output_rows,
    simulate_device,
)
from wardwatch.studies.wearable.models.inputs import is_flat_lined
from wardwatch.studies.wearable.reasons import explain_windows
from wardwatch.studies.wearable.series import MISSING, VitalSeries
from wardwatch.transform.compiled_queries import QueryRunner

log = logging.getLogger(__name__)


def score_inputs(model: ArtifactVersion, tables: QueryRunner) -> pd.DataFrame:
    device = DeviceSettings.model_validate_json((model.directory / SETTINGS_FILE).read_bytes())
    series = query_series(tables.read_frame("wearable_stays"), tables)
    _report_missing_data(series, device)
    network = read_network((model.directory / MODEL_FILE).read_bytes())
    rows = select_output_rows(series, device)
    scores = simulate_device(series, device, network)
    alarm_starts = np.flatnonzero(is_alarm_start(scores["alarm"].to_numpy(), series.stay_indices[rows]))
    scores["reasons"] = explain_windows(series, rows[alarm_starts], device, network).set_axis(alarm_starts)
    scores = mask_unusable_rows(scores, pd.Series(_has_reading(series, rows, device)), keep=["signal_lost"])
    return append_unscored_stays(scores, series.stays["stay_id"], ScoreStatus.TOO_SHORT)


def query_series(stays: pd.DataFrame, tables: QueryRunner) -> VitalSeries:
    batches = tables.database.sql(f"select * from {tables.get_sql_name('wearable_vitals')}").to_arrow_reader()
    return VitalSeries.from_batches(stays, (batch.to_pandas() for batch in batches))


def _has_reading(series: VitalSeries, rows: np.ndarray, device: DeviceSettings) -> np.ndarray:
    """Return whether the window that ends at each row has a measured or forward-filled reading."""
    is_filled = np.zeros(len(series.readings), bool)
    for channel, readings in zip(device.channels, series.readings.T, strict=True):
        is_filled |= forward_fill_indices(series, channel.is_valid(readings), channel.carry_samples)[1]
    filled_counts = np.append(0, np.cumsum(is_filled))
    window_starts = rows + 1 - np.minimum(series.sample_numbers[rows], device.window)
    return filled_counts[rows + 1] > filled_counts[window_starts]


def _report_missing_data(series: VitalSeries, device: DeviceSettings) -> None:
    stay_count, short_stay_count = len(series.stays), int((series.lengths < device.first_sample).sum())
    requirement = (
        f"the {device.first_sample * device.sample_minutes} minutes of vital signs that a first score needs"
    )
    if short_stay_count:
        log.warning("%d of %d stays are not scored: they lack %s.", short_stay_count, stay_count, requirement)
    for sign, readings in zip(VITAL_SIGNS, series.readings.T, strict=True):
        if flat_count := is_flat_lined(series, readings).sum():
            log.warning(
                "%s is flat-lined in %d of %d stays: it has one value throughout.",
                sign,
                flat_count,
                stay_count,
            )
        if (readings == MISSING).all():
            log.warning("No stay has a reading of %s, so the training mean is imputed for it.", sign)
