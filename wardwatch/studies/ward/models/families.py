"""The model families that are compared, and a trained model's storage format."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from wardwatch.studies.ward.models.network import Network
from wardwatch.studies.ward.models.postprocessing import Postprocessor
from wardwatch.studies.ward.models.trees import BoosterEnsemble

if TYPE_CHECKING:
    from wardwatch.studies.ward.models.estimator import EstimatorEnsemble

SCORE_TITLES = {
    "vendor": "Vendor's score",
    "trees": "Trees",
    "trees_without_clock": "Trees without the clock",
    "network": "Network",
    "estimator": "Your estimator",
    "clock": "Clock alone",
    "news2": "NEWS2",
    "random": "Random scores",
}
CALIBRATED_FAMILIES = ("trees", "trees_without_clock", "network", "estimator", "clock")


class News2:
    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return features["news2"].to_numpy()

    def save(self, directory: Path) -> None:
        """Do nothing: there are no fitted parameters."""


class RandomScores:
    """A negative control. If it outperforms NEWS2, the alarm metrics are biased."""

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return np.random.default_rng(0).random(len(features))

    def save(self, directory: Path) -> None:
        """Do nothing: there are no fitted parameters."""


type Predictor = BoosterEnsemble | Network | EstimatorEnsemble | News2 | RandomScores
FIXED_PREDICTORS: dict[str, Predictor] = {"news2": News2(), "random": RandomScores()}


def load_predictor(family: str, directory: Path) -> Predictor:
    if family == "estimator":
        from wardwatch.studies.ward.models.estimator import EstimatorEnsemble

        return EstimatorEnsemble.load(directory)
    return FIXED_PREDICTORS.get(family) or (Network if family == "network" else BoosterEnsemble).load(
        directory
    )


@dataclass(frozen=True)
class Model:
    predictor: Predictor
    postprocessor: Postprocessor

    @classmethod
    def load(cls, directory: Path) -> Model:
        """The name of `directory` selects the model family."""
        postprocessor = Postprocessor.model_validate_json((directory / "decisions.json").read_bytes())
        return cls(load_predictor(directory.name, directory), postprocessor)

    def save(self, directory: Path) -> None:
        directory.mkdir()
        self.predictor.save(directory)
        (directory / "decisions.json").write_text(
            self.postprocessor.model_dump_json(indent=1), encoding="utf-8"
        )

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        return self.postprocessor(self.predictor.predict(features))
