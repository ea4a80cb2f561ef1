"""A selected candidate, refitted and calibrated: the final model, or that of one outer fold."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel
from sklearn.base import BaseEstimator
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from wardwatch.core.errors import InputError
from wardwatch.metrics.calibration import Calibration
from wardwatch.storage.estimators import load_estimator, save_estimator
from wardwatch.storage.models import PATIENT_ROWS_MARKER
from wardwatch.studies.nicu.models.estimators import predict_raw_scores
from wardwatch.studies.nicu.models.preprocessing import Preprocessor

BATCH_ROWS = 5000  # kernel models allocate a matrix of shape (BATCH_ROWS, training_row_count)
_INSTANCE_BASED_ESTIMATORS = (SVC, KNeighborsClassifier, GaussianProcessClassifier)


class ModelMetadata(BaseModel, frozen=True):
    """The estimator's preprocessor, calibration and threshold, stored as reading.json."""

    preparation: Preprocessor
    calibration: Calibration
    threshold: float
    case_control_calibration: Calibration | None = None
    """The calibration to the study's cases and controls, if `calibration` is to whole stays."""


@dataclass(frozen=True)
class Model:
    estimator: BaseEstimator
    metadata: ModelMetadata
    risk_threshold: float | None = None
    """Replaces the threshold in `metadata`, which applies to uncalibrated scores."""

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return the columns `risk` and `positive`, indexed like `features`."""
        scores = self.compute_scores(features)
        risks = self.metadata.calibration(scores)
        is_positive = (
            scores >= self.metadata.threshold if self.risk_threshold is None else risks >= self.risk_threshold
        )
        return pd.DataFrame({"risk": risks, "positive": is_positive}, index=features.index)

    def compute_scores(self, features: pd.DataFrame) -> np.ndarray:
        """Return the estimator's uncalibrated scores."""
        if missing_features := [name for name in self.metadata.preparation.feature if name not in features]:
            raise InputError(
                f"The columns differ from the model's, which also needs {', '.join(missing_features)}."
            )
        values = self.metadata.preparation.transform(features)
        scores = np.empty(len(values))
        for start in range(0, len(values), BATCH_ROWS):
            batch = slice(start, start + BATCH_ROWS)
            scores[batch] = predict_raw_scores(self.estimator, values[batch])
        return scores

    def replace_metadata(self, **fields: object) -> Model:
        return Model(self.estimator, self.metadata.model_copy(update=fields))

    def save(self, directory: Path) -> None:
        (directory / "reading.json").write_text(self.metadata.model_dump_json(indent=1), encoding="utf-8")
        if isinstance(self.estimator, XGBClassifier):
            self.estimator.save_model(directory / "trees.json")
            return
        save_estimator(self.estimator, directory / "estimator.skops")
        if isinstance(getattr(self.estimator, "estimator", self.estimator), _INSTANCE_BASED_ESTIMATORS):
            (directory / PATIENT_ROWS_MARKER).touch()

    @classmethod
    def load(cls, directory: Path, risk_threshold: float | None = None) -> Model:
        if (directory / "trees.json").exists():
            estimator = XGBClassifier()
            estimator.load_model(directory / "trees.json")
        else:
            estimator = load_estimator(directory / "estimator.skops")
        metadata = ModelMetadata.model_validate_json((directory / "reading.json").read_bytes())
        return cls(estimator, metadata, risk_threshold)
