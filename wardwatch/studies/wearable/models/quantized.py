"""Runs the INT8 network, and fits the alarm settings that are deployed with it.

TFLite Micro takes one window at a time, so the same integer arithmetic runs here on batches, and a
sample of windows goes through both.
"""

import importlib.util
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from wardwatch.firmware.device_settings import MODEL_FILE, SETTINGS_FILE, DeviceSettings, InputSettings
from wardwatch.firmware.interpreter import run_tflite_micro
from wardwatch.firmware.lowering import read_network
from wardwatch.firmware.network import Network
from wardwatch.metrics.calibration import Calibration
from wardwatch.studies.wearable.cohort import get_window_labels, select_scored_rows
from wardwatch.studies.wearable.device import Windows, convert_to_logits, is_signal_lost
from wardwatch.studies.wearable.matching import match_controls
from wardwatch.studies.wearable.models import sensors
from wardwatch.studies.wearable.models.alarm_rules import get_published_rule, select_rule
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries

# About two seconds of the interpreter for each network.
MAX_COMPARED_OPERATIONS = 10**9
MAX_COMPARED_WINDOWS = 10_000
MIN_RISK_SLOPE = 0.1
MAX_RISK_INTERCEPT = 50


@dataclass(frozen=True)
class QuantizedModel:
    tflite: bytes
    inputs: InputSettings
    config: ResolvedSettings

    @classmethod
    def load(cls, directory: Path, fold: int, config: ResolvedSettings) -> QuantizedModel:
        inputs = InputSettings.model_validate_json((directory / f"{fold}.json").read_bytes())
        return cls((directory / f"{fold}.tflite").read_bytes(), inputs, config)

    @cached_property
    def _network(self) -> Network:
        return read_network(self.tflite)

    def predict_levels(self, series: VitalSeries) -> np.ndarray:
        windows, rows = Windows.from_series(series, self.inputs), select_scored_rows(series, self.config)
        return windows.map_batches(self._network, rows).astype(np.int8)

    def predict_scores(self, series: VitalSeries) -> pd.DataFrame:
        is_lost = is_signal_lost(series, self.inputs, select_scored_rows(series, self.config))
        return pd.DataFrame({"int8": self.predict_levels(series), "signal_lost": is_lost})

    def predict_degraded_scores(self, series: VitalSeries) -> pd.DataFrame:
        cuff = sensors.simulate_cuff(series, self.inputs)
        noisy = sensors.add_sensor_noise(series, self.inputs, self.config.seed)
        return pd.DataFrame(
            {"int8_cuff": self.predict_levels(cuff), "int8_noise": self.predict_levels(noisy)}
        )

    def compare_with_micro(self, series: VitalSeries, scores: pd.DataFrame) -> dict[str, int]:
        """Rerun a sample of the scored windows in TFLite Micro, which exists only for x86-64 Linux."""
        if not importlib.util.find_spec("tflite_micro"):
            return {"micro_windows": 0, "micro_mismatches": 0}
        max_count = MAX_COMPARED_OPERATIONS // self._network.multiply_accumulates
        count = min(len(scores) // 10, MAX_COMPARED_WINDOWS, max_count) or 1
        sample_indices = np.random.default_rng(self.config.seed).choice(len(scores), count, replace=False)
        windows = Windows.from_series(series, self.inputs).get_windows(
            select_scored_rows(series, self.config)[sample_indices]
        )
        is_mismatch = run_tflite_micro(self.tflite, windows) != scores["int8"].to_numpy()[sample_indices]
        return {"micro_windows": count, "micro_mismatches": int(is_mismatch.sum())}

    def fit_alarm_settings(self, validation: VitalSeries, scores: pd.DataFrame) -> DeviceSettings:
        """Fit the alarm rule and the risk calibration on the validation stays' `scores`."""
        rows, levels = select_scored_rows(validation, self.config), scores["int8"].to_numpy()
        if self.config.is_published:
            rule = get_published_rule(self.config.sampling)
        else:
            masked_levels = np.where(scores["signal_lost"], -np.inf, levels)
            rule = select_rule(
                validation, rows, masked_levels, match_controls(validation, self.config), self.config
            )
        calibration = fit_risk_calibration(get_window_labels(validation, rows), convert_to_logits(levels))
        return DeviceSettings(
            **dict(self.inputs),
            stride=rule.stride,
            in_a_row=rule.in_a_row,
            threshold_level=math.ceil(rule.threshold),
            risk_slope=calibration.slope,
            risk_intercept=calibration.intercept,
        )


def fit_risk_calibration(labels: np.ndarray, logits: np.ndarray) -> Calibration:
    """Fit Platt scaling with a slope of at least MIN_RISK_SLOPE.

    With few cases the unconstrained slope can be negative, and the risk would then fall as the alarm nears.
    """
    calibration = Calibration.fit(labels, logits, "margin")
    if calibration.slope >= MIN_RISK_SLOPE:
        return calibration
    mean_risk = calibration(logits).mean()
    intercept = brentq(
        lambda value: expit(MIN_RISK_SLOPE * logits + value).mean() - mean_risk,
        -MAX_RISK_INTERCEPT,
        MAX_RISK_INTERCEPT,
    )
    return Calibration(method="margin", slope=MIN_RISK_SLOPE, intercept=intercept)


def export_device_model(network: QuantizedModel, validation: VitalSeries, directory: Path) -> DeviceSettings:
    """Write model.tflite and device.json, from which the firmware is built."""
    device = network.fit_alarm_settings(validation, network.predict_scores(validation))
    (directory / MODEL_FILE).write_bytes(network.tflite)
    (directory / SETTINGS_FILE).write_text(device.model_dump_json(indent=1), encoding="utf-8")
    return device
