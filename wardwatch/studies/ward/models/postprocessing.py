"""Calibration and thresholds, fitted on training rows, that turn raw scores into risks and decisions."""

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit

from wardwatch.core.errors import WardwatchError
from wardwatch.metrics.calibration import Calibration, to_log_odds
from wardwatch.metrics.thresholds import find_max_gain_threshold
from wardwatch.studies.ward.alarms.curves import compute_sensitivity_curve
from wardwatch.studies.ward.alarms.screens import Screens, compute_sensitivity
from wardwatch.studies.ward.cohort import Cohort

NEWS2_THRESHOLDS = {"news2_5": 5.0, "news2_7": 7.0}
TARGET_SENSITIVITY = 0.85
LOG_ODDS_DECIMALS = 3


class Postprocessor(BaseModel):
    calibration: Calibration | None
    """None for a score that is not a probability."""
    thresholds: dict[str, float]

    def __call__(self, raw_scores: np.ndarray) -> pd.DataFrame:
        """Return `score`, and per operating point whether it is at or above the threshold."""
        score = self.calibration(raw_scores) if self.calibration else np.asarray(raw_scores, dtype=float)
        return pd.DataFrame(
            {"score": score} | {point: score >= threshold for point, threshold in self.thresholds.items()}
        )


def fit_postprocessor(
    cohort: Cohort, raw_scores: np.ndarray, *, is_risk: bool, is_news2: bool = False
) -> Postprocessor:
    """Fit calibration and thresholds. For a flexible model, `raw_scores` must be out of fold."""
    calibration = _fit_calibration(cohort.labels, raw_scores) if is_risk else None
    score = calibration(raw_scores) if calibration else raw_scores
    thresholds = match_thresholds(cohort, cohort.screens, score)
    if cohort.has_utility:
        thresholds["best_utility"] = find_max_gain_threshold(cohort.hours["gain"], score)
    elif cohort.operating_point == "best_utility":
        raise WardwatchError(
            "studies.ward.protocol.operating_point: best_utility needs the Challenge's labels."
        )
    return Postprocessor(
        calibration=calibration, thresholds=thresholds | (NEWS2_THRESHOLDS if is_news2 else {})
    )


def _fit_calibration(labels: np.ndarray, risks: np.ndarray) -> Calibration:
    """The fit's cost grows with the count of distinct scores, which rounding reduces to a few thousand."""
    return Calibration.fit(labels, expit(to_log_odds(risks).round(LOG_ODDS_DECIMALS)))


def match_thresholds(cohort: Cohort, screens: Screens, score: np.ndarray) -> dict[str, float]:
    """Return the highest thresholds as sensitive as NEWS2 at 5 and at 7, and the one nearest 85%."""
    screens = screens.select_episodes(screens.is_septic)
    news2 = cohort.hours["news2"].to_numpy()[screens.row]
    sensitivities = compute_sensitivity_curve(screens, score[screens.row])
    thresholds = {"sensitivity_85": float((sensitivities - TARGET_SENSITIVITY).abs().idxmin())}
    for point, news2_threshold in NEWS2_THRESHOLDS.items():
        target = min(compute_sensitivity(screens, news2 >= news2_threshold), sensitivities.max())
        thresholds[point] = float((sensitivities >= target).idxmax())
    return thresholds
