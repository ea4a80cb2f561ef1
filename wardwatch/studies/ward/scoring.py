"""Scores new stays with a stored model."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from wardwatch.core.concepts import load_concepts
from wardwatch.metrics.alarm_suppression import compute_alarm_mask
from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.reasons import REASON_COUNT, select_scored_features
from wardwatch.studies.score_status import ScoreStatus, append_unscored_stays, mask_unusable_rows, read_stays
from wardwatch.studies.ward.keys import ESTIMATOR
from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.network import Network
from wardwatch.studies.ward.reasons import compute_reasons
from wardwatch.studies.ward.settings import EvaluationSettings
from wardwatch.transform.compiled_queries import QueryRunner


def score_inputs(model: ArtifactVersion, tables: QueryRunner) -> pd.DataFrame:
    features = tables.read_frame("ward_features").sort_values(["stay_id", "hour"], ignore_index=True)
    protocol = load_stored_settings(EvaluationSettings, model.read_json("protocol"))
    tree_model = _load_family(model, "trees")
    trees = tree_model.predict(features)
    network = _load_family(model, "network")
    threshold = model.risk_threshold
    positive = (
        trees[protocol.operating_point] if threshold is None else trees["score"] >= threshold
    ).to_numpy()
    assert isinstance(network.predictor, Network)
    positive_features = features[positive]
    scores = pd.DataFrame(
        {
            "id": features["stay_id"],
            "hours": features["hour"],
            "risk": trees["score"],
            "positive": positive,
            "alarm": _compute_alarms(features, positive, protocol.silence_hours),
            "news2": features["news2"].astype(int),
            "network_risk": network.predict(features)["score"],
            "network_reasons": _format_network_reasons(network.predictor, positive_features),
            "reasons": compute_reasons(tree_model, positive_features),
        }
    )
    if (model.directory / ESTIMATOR).is_dir():
        scores["estimator_risk"] = _load_family(model, ESTIMATOR).predict(features)["score"]
    # Each concept's column carries its latest value forward, so all are null until the stay's first value.
    has_value = features.filter(list(load_concepts())).notna().any(axis=1)
    scores = mask_unusable_rows(scores, has_value)
    return append_unscored_stays(scores, read_stays(tables)["stay_id"], ScoreStatus.NO_USABLE_VALUE)


def explain_rows(model: ArtifactVersion, tables: QueryRunner, rows: pd.DataFrame) -> pd.Series:
    features = select_scored_features(tables.read_frame("ward_features"), rows, "hour")
    return compute_reasons(_load_family(model, "trees"), features)


def _load_family(model: ArtifactVersion, family: str) -> Model:
    return _load_cached_model(model.directory / family, model.created_at)


@lru_cache(maxsize=3)
def _load_cached_model(directory: Path, _created_at: str) -> Model:
    """A version is immutable, and reading its trees takes longer than scoring one stay with them."""
    return Model.load(directory)


def _compute_alarms(features: pd.DataFrame, positive: np.ndarray, silence_hours: int) -> np.ndarray:
    """Only an hour with a new measurement, outside intensive care, can raise an alarm."""
    can_alarm = features["is_screen"] & ~features["is_in_intensive_care"]
    return compute_alarm_mask(features["stay_id"], features["hour"], positive & can_alarm, silence_hours)


def _format_network_reasons(network: Network, features: pd.DataFrame) -> pd.Series:
    """List the variables that change the log-odds most, such as "temperature +0.9, lactate +0.4"."""
    contributions = network.compute_contributions(features)
    names, values = list(contributions), contributions.to_numpy()
    top_indices = np.argsort(-np.abs(values), axis=1)[:, :REASON_COUNT]
    texts = [
        ", ".join(f"{names[index]} {row[index]:+.1f}" for index in indices)
        for row, indices in zip(values, top_indices, strict=True)
    ]
    return pd.Series(texts, index=features.index, dtype="str")
