"""External validation of a trained model on the cases and controls of new data, and on its whole stays."""

from wardwatch.config.loader import Study
from wardwatch.metrics.curves import compute_calibration_curve
from wardwatch.reporting.external_validation import ExternalValidationSet, build_external_validation_report
from wardwatch.reporting.report import KeyMetric, Report, Section
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.laboratory_delay import add_delay_fact, get_stored_delay_minutes
from wardwatch.studies.nicu.cohort.stays import LabeledStays
from wardwatch.studies.nicu.cohort.windows import Cohort, select_cases_and_controls, select_features
from wardwatch.studies.nicu.constants import Comparison
from wardwatch.studies.nicu.evaluation.stress_tests import evaluate_entire_stays, tabulate_estimates
from wardwatch.studies.nicu.models.model import Model
from wardwatch.studies.nicu.report.stays import build_stay_blocks, build_stay_key_metrics
from wardwatch.studies.nicu.report.summary import TITLE, describe_outcome
from wardwatch.studies.nicu.settings import RECORD_TABLES, REGISTRY_TABLES, STAY_TABLES, Settings
from wardwatch.transform.compiled_queries import QueryRunner

LIMITATIONS = [
    "Cases and controls are chosen by the rules that the model was trained with. Window by window, the PPV "
    "and the calibration hold for this share of cases, not for a whole unit."
]


def evaluate_model(
    study: Study[Settings], model: ArtifactVersion, tables: QueryRunner, excluded: set[str]
) -> Report:
    if study.source.traits.has_time_series:
        cohort = Cohort.from_records(*map(tables.read_frame, RECORD_TABLES))
    else:
        cohort = Cohort.from_registry(*map(tables.read_frame, REGISTRY_TABLES))
    data_set = model.spec.settings["data_sets"][0]
    classifier = Model.load(model.directory, model.risk_threshold)
    rows = select_cases_and_controls(cohort.windows, cohort.layout, Comparison(data_set))
    is_seen, metadata = rows["patient_id"].isin(excluded), classifier.metadata
    case_control_model = classifier.replace_metadata(
        calibration=metadata.case_control_calibration or metadata.calibration
    )
    features = select_features(rows[~is_seen])
    predictions = classifier.predict(features).assign(risk=case_control_model.predict(features)["risk"])
    data = ExternalValidationSet(
        rows[~is_seen].astype({"label": bool}).join(predictions),
        excluded_patient_count=rows.loc[is_seen, "patient_id"].nunique(),
        outcome=describe_outcome(data_set, cohort.layout),
        cv_auroc=model.metadata["cv_auroc"],
        is_case_control=True,
    )
    key_metrics, sections = (
        _evaluate_stays(model, classifier, tables, excluded)
        if metadata.case_control_calibration
        else ([], [])
    )
    report = build_external_validation_report(
        data,
        model,
        title=TITLE,
        synthetic=study.synthetic,
        limitations=LIMITATIONS,
        key_metrics=key_metrics,
        sections=sections,
    )
    return add_delay_fact(report, get_stored_delay_minutes(study.source.settings, tables))


def _evaluate_stays(
    model: ArtifactVersion, classifier: Model, tables: QueryRunner, excluded: set[str]
) -> tuple[list[KeyMetric], list[Section]]:
    settings = model.spec.settings
    stays = LabeledStays.from_tables(
        *map(tables.read_frame, STAY_TABLES),
        data_set=settings["data_sets"][0],
        every_hours=settings["score_every_hours"],
        silence_hours=settings["silence_hours"],
    )
    stays = stays.select_rows(~stays.rows["patient_id"].isin(excluded).to_numpy())
    scored = classifier.predict(select_features(stays.rows))
    estimates = tabulate_estimates(evaluate_entire_stays(stays, scored))
    calibration = compute_calibration_curve(stays.rows["label"], scored["risk"])
    blocks = build_stay_blocks(
        "", estimates, calibration, "These are the risks that `wardwatch score` gives."
    )
    return list(build_stay_key_metrics(estimates)), [Section("Whole stays", blocks)]
