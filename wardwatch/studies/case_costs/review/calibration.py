"""Calibrates the chance that a case without a sepsis code is septic, on reviewers' answers."""

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.optimize import brentq
from scipy.special import expit

from wardwatch.studies.case_costs.review.evidence import build_predictors

CALIBRATION_FILE = "sepsis_calibration.json"


class SepsisCalibration(BaseModel, frozen=True):
    coefficients: list[float]
    intercept: float

    @classmethod
    def fit(cls, cases: pd.DataFrame, septic_count: float) -> SepsisCalibration:
        """Fit the slopes on the answered `cases`, and the intercept so that all add up to `septic_count`.

        The slopes need no weights, because sampling depends only on the predictors.
        """
        from sklearn.linear_model import LogisticRegression

        predictors, is_answered = build_predictors(cases), cases["has_sepsis"].notna().to_numpy()
        answers = cases["has_sepsis"][is_answered]
        coefficients = np.zeros(predictors.shape[1])
        if answers.nunique() == 2:
            coefficients = LogisticRegression().fit(predictors[is_answered], answers).coef_[0]
        margins = predictors @ coefficients
        # Unanimous answers do not show a chance of 0 or 1, so half an answer is added to each side.
        half_answer = 0.5 * len(cases) / (len(answers) + 1)
        if answers.nunique() < 2:
            septic_count = np.clip(septic_count, half_answer, len(cases) - half_answer)
        limit = np.abs(margins).max() + 40
        intercept = brentq(lambda offset: expit(margins + offset).sum() - septic_count, -limit, limit)
        return cls(coefficients=coefficients.tolist(), intercept=intercept)

    def predict_chances(self, cases: pd.DataFrame) -> np.ndarray:
        return expit(build_predictors(cases) @ self.coefficients + self.intercept)
