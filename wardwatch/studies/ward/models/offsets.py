"""The additive part of a member's log-odds, to which its trees are fitted as a correction."""

import numpy as np
import pandas as pd
import xgboost as xgb
from pydantic import BaseModel

from wardwatch.metrics.calibration import fit_logistic_regression

HOUR_COLUMN = "hour"
BASE_COLUMN = "base_log_odds"
"""The output of the ensemble that an adapted model continues."""
HOUR_BIN_EDGES = (1, 2, 3, 4, 6, 9, 13, 19, 25, 31, 37, 43, 49, 53, 57, 61, 73, 97, 145, 241, 481, 961)
# The sample weight, about that of one case, with which each bin is shrunk towards the overall odds.
PRIOR_WEIGHT = 10
_ATTRIBUTE = "offset"


def add_base_column(features: pd.DataFrame, base_log_odds: np.ndarray) -> pd.DataFrame:
    return pd.concat([features, pd.Series(base_log_odds, features.index, name=BASE_COLUMN)], axis=1)


class Offset(BaseModel, frozen=True):
    intercept: float = 0
    hours: list[float] = []
    hour_log_odds: list[float] = []
    """The clock's term at each of `hours`. It is linear between them and constant outside."""
    base_slope: float = 0

    @classmethod
    def fit_clock(cls, hours: np.ndarray, gains: np.ndarray) -> Offset:
        """A bin's odds are its summed positive gains over its summed negative ones."""
        used_bins, bins = np.unique(
            np.searchsorted(HOUR_BIN_EDGES[1:-1], hours, side="right"), return_inverse=True
        )
        positive, negative = np.bincount(bins, gains.clip(0)), np.bincount(bins, (-gains).clip(0))
        odds = positive.sum() / negative.sum()
        log_odds = np.log((positive / odds + PRIOR_WEIGHT) / (negative + PRIOR_WEIGHT))
        centers = [(HOUR_BIN_EDGES[index] + HOUR_BIN_EDGES[index + 1] - 1) / 2 for index in used_bins]
        return cls(intercept=np.log(odds), hours=centers, hour_log_odds=log_odds.tolist())

    @classmethod
    def fit_base(cls, base_log_odds: np.ndarray, gains: np.ndarray) -> Offset:
        """Recalibrate another model's log-odds. If they separate the classes, they are kept as they are."""
        slope, intercept = fit_logistic_regression(
            base_log_odds.astype(float), gains.clip(0), (-gains).clip(0)
        )
        return (
            cls(base_slope=1) if np.isnan(slope) else cls(intercept=float(intercept), base_slope=float(slope))
        )

    @classmethod
    def from_booster(cls, booster: xgb.Booster) -> Offset:
        return cls.model_validate_json(booster.attr(_ATTRIBUTE) or "{}")

    def attach_to(self, booster: xgb.Booster) -> None:
        booster.set_attr(**{_ATTRIBUTE: self.model_dump_json()})

    def compute_clock_term(self, features: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        return np.interp(features[HOUR_COLUMN].to_numpy()[rows], self.hours, self.hour_log_odds)

    def __call__(self, features: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        log_odds = np.full(len(rows), self.intercept)
        if self.hours:
            log_odds += self.compute_clock_term(features, rows)
        if self.base_slope:
            log_odds += self.base_slope * features[BASE_COLUMN].to_numpy()[rows]
        return log_odds
