"""Scores new files with the promoted model."""

import pandas as pd

from wardwatch.metrics.alarm_suppression import compute_alarm_mask
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.nicu.cohort.windows import build_registry_rows, has_measurement, select_features
from wardwatch.studies.nicu.models.model import Model
from wardwatch.studies.nicu.reasons import compute_reasons
from wardwatch.studies.nicu.settings import REGISTRY_TABLES
from wardwatch.studies.reasons import select_scored_features
from wardwatch.studies.score_status import ScoreStatus, append_unscored_stays, mask_unusable_rows, read_stays
from wardwatch.transform.compiled_queries import QueryRunner

WINDOW_LENGTH = pd.Timedelta(hours=44)


def score_inputs(model: ArtifactVersion, tables: QueryRunner) -> pd.DataFrame:
    """One row per window of a registry, or per stay and scoring time of raw records."""
    classifier = Model.load(model.directory, model.risk_threshold)
    if not tables.has_model("nicu_monitoring_windows"):
        evaluations, window_values = map(tables.read_frame, REGISTRY_TABLES)
        rows = build_registry_rows(evaluations, window_values)
        tables.add_input("nicu_features", select_features(rows).assign(patient_id=rows["patient_id"]))
        # Feature files do not state their units.
        predictions = _predict_with_reasons(classifier, rows, has_units=window_values.empty)
        scores = pd.concat([rows["window_id"].rename("id"), predictions], axis=1)
        return mask_unusable_rows(scores, has_measurement(rows))
    windows = tables.read_frame("nicu_monitoring_windows").sort_values(
        ["stay_id", "hours"], ignore_index=True
    )
    scores = windows[["stay_id", "hours"]].join(_predict_with_reasons(classifier, windows))
    has_value = has_measurement(windows)
    silence_hours = model.read_json("alarm_rule")["silence_hours"]
    is_alarm = compute_alarm_mask(
        scores["stay_id"], scores["hours"], scores["positive"] & has_value, silence_hours
    )
    scores = mask_unusable_rows(scores.assign(alarm=is_alarm).rename(columns={"stay_id": "id"}), has_value)
    stays = read_stays(tables)
    is_too_short = stays["is_neonate"] & (stays["ended_at"] - stays["admitted_at"] < WINDOW_LENGTH)
    scores = append_unscored_stays(scores, stays.loc[is_too_short, "stay_id"], ScoreStatus.TOO_SHORT)
    return append_unscored_stays(scores, stays["stay_id"], ScoreStatus.NOT_IN_COHORT)


def explain_rows(model: ArtifactVersion, tables: QueryRunner, rows: pd.DataFrame) -> pd.Series:
    windows = select_scored_features(tables.read_frame("nicu_monitoring_windows"), rows, "hours")
    return compute_reasons(Model.load(model.directory), select_features(windows))


def _predict_with_reasons(
    classifier: Model, windows: pd.DataFrame, *, has_units: bool = True
) -> pd.DataFrame:
    features = select_features(windows)
    predictions = classifier.predict(features)
    return predictions.assign(
        reasons=compute_reasons(classifier, features[predictions["positive"]], has_units=has_units)
    )
