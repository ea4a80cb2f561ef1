"""The family of a home's own scikit-learn classifier: an ensemble of its pipelines."""

import json
import pkgutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from wardwatch.core.errors import WardwatchError
from wardwatch.storage.estimators import list_untrusted_types, load_estimator, save_estimator
from wardwatch.studies.ward.models.trees import CHUNK_ROWS, build_feature_matrix
from wardwatch.studies.ward.settings import EstimatorSettings


def build_pipeline(settings: EstimatorSettings, seed: int) -> Pipeline:
    try:
        classifier = pkgutil.resolve_name(settings.class_path)(**settings.parameters)
        is_suitable = is_classifier(classifier) and hasattr(classifier, "predict_proba")
    except (ImportError, AttributeError, TypeError) as error:
        raise WardwatchError(
            f"studies.ward.estimator: {settings.class_path} cannot be created: {error}"
        ) from None
    if not (is_suitable and has_fit_parameter(classifier, "sample_weight")):
        raise WardwatchError(
            f"studies.ward.estimator: {settings.class_path} must be a classifier with predict_proba, "
            "whose fit takes sample_weight."
        )
    if "random_state" in classifier.get_params().keys() - settings.parameters.keys():
        classifier.set_params(random_state=seed)
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return Pipeline([("imputer", imputer), ("scaler", StandardScaler()), ("classifier", classifier)])


@dataclass(frozen=True)
class EstimatorEnsemble:
    members: list[Pipeline]
    columns: list[str]

    @classmethod
    def load(cls, directory: Path) -> EstimatorEnsemble:
        """`types` is empty unless this home trained the model: an import refuses a file with any of them."""
        record = json.loads((directory / "estimator.json").read_bytes())
        return cls(load_estimator(directory / "members.skops", trusted=record["types"]), record["columns"])

    def save(self, directory: Path) -> None:
        save_estimator(self.members, directory / "members.skops")
        record = {"columns": self.columns, "types": list_untrusted_types(directory / "members.skops")}
        (directory / "estimator.json").write_text(json.dumps(record), encoding="utf-8")

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        risks = np.empty(len(features))
        for start in range(0, len(features), CHUNK_ROWS):
            rows = np.arange(start, min(start + CHUNK_ROWS, len(features)))
            matrix = build_input_matrix(features, self.columns, rows)
            risks[rows] = np.mean([member.predict_proba(matrix)[:, 1] for member in self.members], axis=0)
        return risks


def build_input_matrix(features: pd.DataFrame, columns: list[str], rows: np.ndarray) -> np.ndarray:
    """A ratio can be infinite, which scikit-learn rejects, so that counts as missing."""
    matrix = build_feature_matrix(features, columns, rows)
    return np.where(np.isfinite(matrix), matrix, np.nan)
