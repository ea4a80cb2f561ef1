"""SHAP feature importance of the trees, grouped by clinical variable."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.trees import BoosterEnsemble
from wardwatch.studies.ward.variables import get_variable, get_variable_title

SHAP_SAMPLE_SIZE = 1000


def compute_feature_importance(model: Model, features: pd.DataFrame) -> pd.DataFrame:
    """Return each variable's mean absolute SHAP value in log-odds, summed over its derived features."""
    ensemble = model.predictor
    assert isinstance(ensemble, BoosterEnsemble)
    rows = np.random.default_rng(0).choice(len(features), SHAP_SAMPLE_SIZE)
    # Each member explains an equal part of the sample.
    shap_values = pd.concat(
        replace(ensemble, members=[member]).compute_contributions(
            features.iloc[rows[index :: len(ensemble.members)]].reset_index(drop=True), is_exact=True
        )
        for index, member in enumerate(ensemble.members)
    )
    by_variable = shap_values.T.groupby(lambda column: get_variable_title(get_variable(column))).sum().T
    ranked = by_variable.abs().mean().sort_values(ascending=False)
    return ranked.rename_axis("variable").reset_index(name="mean_absolute_log_odds")
