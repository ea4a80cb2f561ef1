"""Explains a risk in clinical words, whatever the model's family."""

import numpy as np
import pandas as pd

from wardwatch.core.concepts import load_concepts
from wardwatch.metrics.calibration import to_log_odds
from wardwatch.reporting.display_names import format_display_name
from wardwatch.studies.nicu.constants import format_title, is_flag
from wardwatch.studies.nicu.models.model import Model
from wardwatch.studies.reasons import format_change, format_number, format_quantity, format_reasons

CONCEPTS = {"weight_kg": "weight", "mean_pressure": "map"}
TITLES_AND_UNITS = {
    "age_days": ("Age", "days"),
    "gestational_age_weeks": ("Gestational age", "weeks"),
    "birth_weight_kg": ("Birth weight", "kg"),
}


def compute_reasons(model: Model, features: pd.DataFrame, *, has_units: bool = True) -> pd.Series:
    """Return the reasons for each row. Without `has_units`, values are shown as the file has them."""
    arrays = {name: features[name].to_numpy() for name in features.columns}
    return format_reasons(
        compute_contributions(model, features),
        lambda feature, row: describe_feature(feature, arrays[feature].item(row), has_units=has_units),
    )


def compute_contributions(model: Model, features: pd.DataFrame) -> pd.DataFrame:
    """Return each feature's log-odds relative to its training mean. A missing value contributes 0.

    It is the mean of two effects, which are equal in a linear model: removing the value from the row, and
    adding it to a row of means. The second still ranks the features where the score is saturated.
    """

    def predict_log_odds(rows: pd.DataFrame) -> np.ndarray:
        return to_log_odds(model.metadata.calibration(model.compute_scores(rows)))

    features = features[list(model.metadata.preparation.feature)]
    # The preprocessor replaces a missing value with its training mean.
    means = features * np.nan
    total = predict_log_odds(features) - predict_log_odds(means.iloc[:1])
    contributions = {}
    for name in features.columns:
        alone = predict_log_odds(means.assign(**{name: features[name]}))
        contributions[name] = (total + alone - predict_log_odds(features.assign(**{name: np.nan}))) / 2
    return pd.DataFrame(contributions, index=features.index).where(features.notna(), 0)


def describe_feature(feature: str, value: float, *, has_units: bool = True) -> str:
    if is_flag(feature):
        return f"{format_display_name(feature)}: {'yes' if value else 'no'}"
    name = feature.removesuffix("_change")
    concept = load_concepts().get(CONCEPTS.get(name, name))
    if has_units and feature in TITLES_AND_UNITS:
        title, unit = TITLES_AND_UNITS[feature]
        return f"{title} {format_number(value)} {unit}"
    if not (has_units and concept):
        return f"{format_title(feature)} {format_number(value)}"
    if name != feature:
        return f"{concept.description} {format_change(concept.concept, value)} from its 24 h mean"
    return f"{concept.description} {format_quantity(concept.concept, value)}"
