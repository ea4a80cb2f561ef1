"""External validation of a stored model and its alarm rule."""

import pandas as pd

from wardwatch.config.loader import Study
from wardwatch.config.plugins import load_source_declaration
from wardwatch.firmware.device_settings import MODEL_FILE, SETTINGS_FILE, DeviceSettings
from wardwatch.metrics.bootstrap import Estimate
from wardwatch.metrics.exclusions import apply_exclusions
from wardwatch.reporting.display_names import format_definitions
from wardwatch.reporting.external_validation import (
    ExternalValidationSet,
    build_external_validation_report,
    require_both_outcomes,
)
from wardwatch.reporting.report import KeyMetric, Report, ReportTable, Section
from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.wearable.cohort import EXCLUSIONS, get_window_labels, select_scored_rows
from wardwatch.studies.wearable.device import convert_to_logits
from wardwatch.studies.wearable.evaluation.aggregation import compute_matched_metrics, compute_stay_metrics
from wardwatch.studies.wearable.evaluation.folds import (
    METHOD_TITLES,
    compute_alarm_outcomes,
    mask_lost_signal,
)
from wardwatch.studies.wearable.matching import match_controls
from wardwatch.studies.wearable.models.alarm_rules import AlarmRule
from wardwatch.studies.wearable.models.quantized import QuantizedModel
from wardwatch.studies.wearable.report.summary import LIMITATIONS, TITLE
from wardwatch.studies.wearable.scoring import query_series
from wardwatch.studies.wearable.settings import Settings
from wardwatch.transform.compiled_queries import QueryRunner
from wardwatch.transform.stored_queries import read_stored_queries


def evaluate_model(
    study: Study[Settings], model: ArtifactVersion, tables: QueryRunner, excluded: set[str]
) -> Report:
    settings, traits = load_stored_settings(Settings, model.spec.settings), study.source.traits
    training_kind = read_stored_queries(model, tables.source_name).kind
    config = settings.resolve_settings(load_source_declaration(training_kind).traits)
    if not tables.is_training_source:
        # The sampling stays the model's. The label and the matching of controls follow the new source.
        settings = study.settings
        matching = settings.resolve_settings(traits).matched_onset_hours
        config = config.model_copy(update={"matched_onset_hours": matching})
    stays, _ = apply_exclusions(tables.read_frame("wearable_cohort"), EXCLUSIONS)
    is_excluded = stays["patient_id"].isin(excluded)
    stays, excluded_count = stays[~is_excluded], stays.loc[is_excluded, "patient_id"].nunique()
    require_both_outcomes(stays["patient_id"], stays["onset_sample"].notna(), excluded_count)

    series = query_series(stays, tables)
    device = DeviceSettings.model_validate_json((model.directory / SETTINGS_FILE).read_bytes())
    scores = QuantizedModel((model.directory / MODEL_FILE).read_bytes(), device, config).predict_scores(
        series
    )
    rows, levels = select_scored_rows(series, config), mask_lost_signal(scores, "int8")
    windows = pd.DataFrame(
        {
            "patient_id": series.stays["patient_id"].array.take(series.stay_indices[rows]),
            "label": get_window_labels(series, rows),
            "risk": device.compute_risk(convert_to_logits(scores["int8"].to_numpy())),
            "positive": scores["int8"] >= device.threshold_level,
        }
    )
    definition = settings.get_label_settings(traits).get_definition(traits)
    outcome = f"Sepsis (definition: {format_definitions(definition)})"
    rule = AlarmRule(device.stride, device.in_a_row, device.threshold_level)
    key_metrics, section = _build_alarm_section(
        *compute_alarm_outcomes(series, levels, rule, match_controls(series, config), config)
    )
    return build_external_validation_report(
        ExternalValidationSet(windows, excluded_count, outcome, model.metadata["int8_auroc"]),
        model,
        title=TITLE,
        synthetic=study.synthetic,
        limitations=LIMITATIONS,
        key_metrics=key_metrics,
        sections=[section],
    )


def _build_alarm_section(before_onset: pd.DataFrame, stays: pd.DataFrame) -> tuple[list[KeyMetric], Section]:
    matched = compute_matched_metrics(before_onset.assign(method=METHOD_TITLES["int8"]))
    stay_metrics = compute_stay_metrics(stays.assign(method=METHOD_TITLES["int8"]))
    youden = Estimate.from_columns(matched.iloc[0], "youden")
    false_alarms = Estimate.from_columns(stay_metrics.iloc[0], "false_alarms_a_day")
    key_metrics = [
        KeyMetric("external_youden", "Youden's index of alarms, matched in time", youden),
        KeyMetric("external_false_alarms_a_day", "False alarms a patient-day", false_alarms, ".2f"),
    ]
    tables = [
        ReportTable("matched", "Cases against time-matched controls", matched),
        ReportTable("whole_stays", "Whole stays, as the paper counts them", stay_metrics),
    ]
    return key_metrics, Section("Alarms in real time", tables)
