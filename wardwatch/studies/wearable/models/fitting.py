"""Trains one split's network by distillation, and stores it for export."""

from pathlib import Path

import numpy as np
import pandas as pd

from wardwatch.firmware.device_settings import InputSettings
from wardwatch.studies.wearable.cohort import (
    HELD_OUT_ROLES,
    Split,
    is_case,
    select_scored_rows,
    select_training_rows,
)
from wardwatch.studies.wearable.device import INPUTS_FILE, Windows
from wardwatch.studies.wearable.models.export import FLOAT_NETWORK_FILE
from wardwatch.studies.wearable.models.inputs import fit_inputs
from wardwatch.studies.wearable.models.network import FloatNetwork
from wardwatch.studies.wearable.models.teachers import compute_teacher_probabilities
from wardwatch.studies.wearable.models.training import Batches, sample_batches, train_network
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries

CALIBRATION_WINDOWS = 1_000


def build_batches(training: VitalSeries, teacher_features_path: Path, config: ResolvedSettings) -> Batches:
    """Return the training batches. Each target mixes the window's label with the teachers' probability."""
    step_count = config.training.count_steps(int(is_case(training).sum()))
    rows, labels = sample_batches(*select_training_rows(training, config), step_count, config)
    weight = 0 if config.is_published else config.training.teacher_weight
    if not weight:
        return Batches(rows, labels)
    probabilities = compute_teacher_probabilities(
        training, rows.ravel(), labels.ravel() > 0, teacher_features_path, config
    )
    return Batches(rows, (1 - weight) * labels + weight * probabilities.reshape(rows.shape))


def fit_network(
    training: VitalSeries, batches: Batches, config: ResolvedSettings
) -> tuple[FloatNetwork, InputSettings, np.ndarray]:
    """Return the trained network, its input settings, and windows for calibrating the INT8 ranges."""
    inputs = fit_inputs(training, config.sampling)
    windows = Windows.from_series(training, inputs)
    calibration_windows = windows.get_windows(batches.rows.ravel()[:CALIBRATION_WINDOWS])
    return train_network(windows, batches, config), inputs, calibration_windows


def fit_and_store(
    split: Split, teacher_features_path: Path, config: ResolvedSettings, directory: Path
) -> None:
    """Also stores the floating-point logits of the validation and test stays, as tables of those names."""
    training = split.get_series("training")
    batches = build_batches(training, teacher_features_path, config)
    network, inputs, calibration_windows = fit_network(training, batches, config)
    network.save_for_export(calibration_windows, directory / FLOAT_NETWORK_FILE)
    (directory / INPUTS_FILE).write_text(inputs.model_dump_json(indent=1), encoding="utf-8")
    for role in set(HELD_OUT_ROLES) & set(split.roles):
        series = split.get_series(role)
        rows = select_scored_rows(series, config)
        logits = network.predict_logits(Windows.from_series(series, inputs), rows)
        patients = series.stays["patient_id"].array.take(series.stay_indices[rows])
        pd.DataFrame({"patient_id": patients, "float": logits}).to_parquet(directory / f"{role}.parquet")
