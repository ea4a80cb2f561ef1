"""Continued boosting: local trees on top of a frozen ensemble. It needs none of that one's training data."""

import numpy as np
import pandas as pd

from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.offsets import add_base_column
from wardwatch.studies.ward.models.training import Trainer
from wardwatch.studies.ward.models.trees import BoosterEnsemble
from wardwatch.studies.ward.settings import TreeSettings


def continue_boosting(
    base: BoosterEnsemble,
    base_log_odds: np.ndarray,
    cohort: Cohort,
    features: pd.DataFrame,
    settings: TreeSettings,
) -> tuple[Model, pd.DataFrame]:
    """Return the adapted model and its out-of-fold scores. `base` must not have been trained on `cohort`."""
    model, scores = Trainer("trees", cohort, add_base_column(features, base_log_odds), settings).train()
    assert isinstance(model.predictor, BoosterEnsemble)
    return Model(BoosterEnsemble(model.predictor.members, base), model.postprocessor), scores
