"""External validation of a stored model or of a vendor's scores."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from wardwatch.config.loader import Study
from wardwatch.core.errors import InputError
from wardwatch.metrics.bootstrap import ClusterBootstrap
from wardwatch.readers import ColumnSpec, FileFormat, list_files, read_table
from wardwatch.reporting.external_validation import require_patient_counts
from wardwatch.reporting.report import KeyMetric, Report
from wardwatch.reporting.transfer import estimate_observed_to_expected, prepend_transfer_findings
from wardwatch.sources.laboratory_delay import get_delay_minutes
from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.storage.models import list_pooled_sources
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.laboratory_delay import add_delay_fact, get_stored_delay_minutes
from wardwatch.studies.ward.cohort import EXCLUSIONS, Cohort, select_cohort
from wardwatch.studies.ward.evaluation.alarm_metrics import Predictions
from wardwatch.studies.ward.evaluation.data_summary import describe_cohort
from wardwatch.studies.ward.evaluation.feature_importance import compute_feature_importance
from wardwatch.studies.ward.evaluation.results import evaluate_scores
from wardwatch.studies.ward.models.families import FIXED_PREDICTORS, SCORE_TITLES, Model
from wardwatch.studies.ward.models.postprocessing import NEWS2_THRESHOLDS, fit_postprocessor
from wardwatch.studies.ward.report.summary import ReportContext, build_report, get_estimate
from wardwatch.studies.ward.settings import EvaluationSettings, Settings
from wardwatch.transform.compiled_queries import QueryRunner

TableLoader = Callable[[str], pd.DataFrame]
"""Returns the result of the named dbt model on the external data."""

KEY_PREFIX = "external_"
VENDOR_COLUMNS = [
    ColumnSpec("stay_id", "id", header=("id", "stay_id"), not_null=True),
    ColumnSpec("hours", "number", required=False),
    ColumnSpec("scored_at", "timestamp", required=False),
    ColumnSpec("score", "number", header=("score", "risk"), not_null=True),
]


def evaluate_model(
    study: Study[Settings], model: ArtifactVersion, query_runner: QueryRunner, excluded: set[str]
) -> Report:
    protocol = load_stored_settings(EvaluationSettings, model.read_json("protocol"))
    definition, is_challenge = resolve_label(study, model, query_runner)
    cohort, features, tables = build_external_cohort(
        query_runner.read_frame, query_runner.read_frame("ward_episodes"), protocol, is_challenge, excluded
    )
    models = {
        name: Model.load(model.directory / name) for name in SCORE_TITLES if (model.directory / name).is_dir()
    }
    predictions = {name: family_model.predict(features) for name, family_model in models.items()}
    if model.risk_threshold is not None:
        for frame in predictions.values():
            frame["deployed"] = frame[cohort.operating_point]
        cohort = _deploy_threshold(cohort, predictions, "trees", model.risk_threshold)
    tables |= evaluate_scores(cohort, predictions)
    tables["contributions"] = compute_feature_importance(models["trees"], features)
    validation = f"Frozen model {model.id} on new data"
    if not model.metadata.get("imported"):
        validation += ", without the patients that it was trained on"
    synthetic = study.synthetic or model.metadata["synthetic"]
    report = build_report(
        cohort,
        tables,
        ReportContext(study.source.name, definition, validation, synthetic, KEY_PREFIX),
    )
    report = _add_calibration(report, cohort, predictions["trees"]["score"], tables["hourly_scores"])
    return add_delay_fact(report, get_stored_delay_minutes(study.source.settings, query_runner))


def resolve_label(
    study: Study[Settings], model: ArtifactVersion, query_runner: QueryRunner
) -> tuple[str, bool]:
    """Return the definition behind the labels of `query_runner`, and whether they are the Challenge's."""
    settings, traits = study.settings, study.source.traits
    if not query_runner.is_training_source:
        return settings.label.get_definition(traits), settings.has_challenge_labels(traits)
    # A source's default definition may have changed since the model's SQL was stored.
    outcome = model.read_json("outcome")
    if list_pooled_sources(model.spec):
        label = load_stored_settings(Settings, model.spec.settings).label
        return label.get_definition(traits), outcome["is_challenge"]
    return outcome["definition"], outcome["is_challenge"]


def read_vendor_scores(study: Study[Settings], file: Path) -> pd.DataFrame:
    """Read the score file, parsing timestamps with the source's file format."""
    file_format = getattr(study.source.settings, "format", FileFormat())
    scores = read_table(list_files(file), VENDOR_COLUMNS, file_format).to_pandas()
    if len(untimed := scores[scores["hours"].isna() & scores["scored_at"].isna()]):
        raise InputError(
            f"{file.name}, row {untimed['source_row'].iloc[0]}: a score needs its time, "
            "in a column hours (since admission) or scored_at."
        )
    return scores


def evaluate_vendor(
    study: Study[Settings],
    scores: pd.DataFrame,
    threshold: float | None,
    load_table: TableLoader,
    excluded: set[str],
) -> Report:
    settings, traits, stays = study.settings, study.source.traits, load_table("ward_episodes")
    scores = _add_score_hours(scores, stays)
    stays["is_unscored"] = ~stays["stay_id"].isin(scores["stay_id"])
    cohort, features, tables = build_external_cohort(
        load_table, stays, settings.protocol, settings.has_challenge_labels(traits), excluded
    )
    raw_scores = {"vendor": align_vendor_scores(scores, cohort)} | {
        name: predictor.predict(features) for name, predictor in FIXED_PREDICTORS.items()
    }
    predictions = {
        name: fit_postprocessor(cohort, values, is_risk=False, is_news2=name == "news2")(values)
        for name, values in raw_scores.items()
    }
    if threshold is not None:
        cohort = _deploy_threshold(cohort, predictions, "vendor", threshold)
    tables |= evaluate_scores(cohort, predictions)
    validation = "A vendor's scores on these records; thresholds that match a sensitivity are set on them too"
    definition = settings.label.get_definition(traits)
    report = build_report(
        cohort, tables, ReportContext(study.source.name, definition, validation, study.synthetic, KEY_PREFIX)
    )
    auroc = get_estimate(tables["hourly_scores"], "auroc", score="vendor")
    report = prepend_transfer_findings(report, {"auroc": auroc}, "The vendor's score")
    return add_delay_fact(report, get_delay_minutes(study.source.settings))


def align_vendor_scores(scores: pd.DataFrame, cohort: Cohort) -> np.ndarray:
    """Return per cohort hour the highest score since the previous screen, or else the latest earlier one.

    All scores are then evaluated on the same screens, and a brief peak between two screens is kept.
    """
    episode = pd.Index(cohort.episodes["stay_id"]).get_indexer(scores["stay_id"])
    vendor_scores = scores.assign(episode=episode).sort_values(["hours", "score"])
    cohort_hours = (
        cohort.hours.assign(hours=cohort.hours["hour"].astype(float))
        .reset_index(names="row")
        .sort_values("hours")
    )
    latest = (
        pd.merge_asof(cohort_hours, vendor_scores, on="hours", by="episode")
        .set_index("row")["score"]
        .sort_index()
    )
    scores_by_screen = pd.merge_asof(
        vendor_scores, cohort_hours[cohort_hours["is_screen"]], on="hours", by="episode", direction="forward"
    )
    peaks = scores_by_screen.groupby("row")["score"].max().reindex(latest.index)
    # Hours before a stay's first score get a value below every vendor score.
    return peaks.fillna(latest).fillna(scores["score"].min() - 1).to_numpy()


def _add_calibration(report: Report, cohort: Cohort, risks: pd.Series, hourly_scores: pd.DataFrame) -> Report:
    """Add the trees' calibration to the key metrics, and open the summary with it if it is poor."""
    protocol = cohort.protocol
    bootstrap = ClusterBootstrap(
        cohort.expand_to_hours(cohort.patient_codes), protocol.resamples, protocol.seed
    )
    estimates = {
        name: get_estimate(hourly_scores, name, score="trees") for name in ("auroc", "calibration_slope")
    }
    estimates["observed_to_expected"] = estimate_observed_to_expected(cohort.labels, risks, bootstrap)
    labels = {"calibration_slope": "Calibration slope", "observed_to_expected": "Observed over predicted"}
    metrics = [KeyMetric(KEY_PREFIX + name, label, estimates[name], ".2f") for name, label in labels.items()]
    return prepend_transfer_findings(replace(report, key_metrics=[*report.key_metrics, *metrics]), estimates)


def _add_score_hours(scores: pd.DataFrame, stays: pd.DataFrame) -> pd.DataFrame:
    """Return the scores that belong to `stays`, with their hours since admission."""
    matched = scores.merge(stays[["stay_id", "admitted_at"]], on="stay_id")
    if matched.empty:
        raise InputError("No id in the file of scores is the id of a stay in the new data.")
    matched["hours"] = matched["hours"].fillna(
        (matched["scored_at"] - matched["admitted_at"]) / pd.Timedelta(hours=1)
    )
    if matched["hours"].isna().any():
        raise InputError("These stays have no dates, so the file of scores needs hours instead of scored_at.")
    return matched[["stay_id", "hours", "score"]]


def _deploy_threshold(cohort: Cohort, predictions: Predictions, score_name: str, threshold: float) -> Cohort:
    """Add the decision `deployed` to that score and to NEWS2, and return the cohort at that point."""
    for name, cutoff in {score_name: threshold, "news2": NEWS2_THRESHOLDS["news2_5"]}.items():
        predictions[name]["deployed"] = predictions[name]["score"] >= cutoff
    return replace(cohort, protocol=cohort.protocol.model_copy(update={"operating_point": "deployed"}))


def build_external_cohort(
    load_table: TableLoader,
    stays: pd.DataFrame,
    protocol: EvaluationSettings,
    is_challenge: bool,
    excluded: set[str],
    require_counts: Callable[..., None] = require_patient_counts,
) -> tuple[Cohort, pd.DataFrame, dict[str, pd.DataFrame]]:
    """Return the external cohort, its features, and its descriptive tables."""
    reasons = {"is_excluded": "Trained on, or listed to be left out", **EXCLUSIONS}
    if "is_unscored" in stays:
        reasons["is_unscored"] = "Without a vendor's score"
    features = load_table("ward_features")
    stays = stays.assign(is_excluded=stays["patient_id"].isin(excluded))
    cohort, flow = select_cohort(stays, features, protocol, is_challenge, reasons)
    is_screened_positive = cohort.labels & cohort.hours["is_screen"].to_numpy()
    require_counts(
        case_count=len(np.unique(cohort.expand_to_hours(cohort.patient_codes)[is_screened_positive])),
        control_count=cohort.count_patients()[1],
        excluded_patient_count=stays.loc[stays["is_excluded"], "patient_id"].nunique(),
    )
    features = features.iloc[cohort.find_row_indices(features)].reset_index(drop=True)
    return (
        cohort,
        features,
        describe_cohort(cohort, features, load_table("ward_measurement_counts")) | {"cohort_flow": flow},
    )
