"""Compares a delivery or a scored batch with the promoted model's training profile."""

from typing import TYPE_CHECKING

from wardwatch.checks.results import CheckResult
from wardwatch.config.base import StudySettings
from wardwatch.config.loader import Study
from wardwatch.monitoring.webhook import send_notification
from wardwatch.storage.code_version import compute_module_digest
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_source_files
from wardwatch.storage.steps import BuildResult, StepContext, build_version
from wardwatch.storage.versions import ArtifactVersion, BuildSpec

if TYPE_CHECKING:
    import pandas as pd

    from wardwatch.transform.compiled_queries import QueryRunner

EMPTY_RESULT = CheckResult(failed=[], succeeded=[])


def compute_batch_drift(
    model: ArtifactVersion, scores: pd.DataFrame, tables: QueryRunner, *, inputs_only: bool = False
) -> CheckResult:
    from wardwatch.monitoring.backtest import collect_profile_tables
    from wardwatch.monitoring.profiles import MIN_PATIENT_COUNT, Profile, compute_drift

    if scores["id"].nunique() < MIN_PATIENT_COUNT:
        return EMPTY_RESULT
    profile = Profile.model_validate(get_source_files(model, tables.source_name).read_json("profile"))
    if model.risk_threshold is not None:
        # The profile's alarm rate was measured at the threshold from training.
        profile = profile.model_copy(update={"alarm_rate": None})
    return compute_drift(
        profile.select_inputs() if inputs_only else profile, collect_profile_tables(scores, tables)
    )


def publish_delivery_drift(home: Home, study: Study[StudySettings]) -> BuildResult:
    """Publish `<study>/drift` for the current landing and the promoted model."""
    landing = home.warehouse.get_current(study.source.landing_key)
    model = home.models.get_current(study.name) if study.name in home.models.read_catalog() else None
    build_result = build_drift(home, study, model, landing)
    home.warehouse.publish([build_result.version])
    return build_result


def build_drift(
    home: Home, study: Study[StudySettings], model: ArtifactVersion | None, landing: ArtifactVersion
) -> BuildResult:
    """Compare the patients who are new or changed in `landing` with `model`'s training profile.

    The others are excluded because, in a full snapshot, they would dilute the delivery.
    `result.json` covers the model's inputs and outputs, and `inputs.json` its inputs alone.
    """

    def compute(step: StepContext) -> None:
        result = input_result = EMPTY_RESULT
        if model and (patients := _find_changed_patients(home, model, landing)):
            from wardwatch.monitoring.backtest import sample_patients, score_landed_patients

            with score_landed_patients(home, study, model, landing, sample_patients(patients)) as (
                scores,
                tables,
            ):
                result = compute_batch_drift(model, scores, tables)
                input_result = compute_batch_drift(model, scores, tables, inputs_only=True)
            step.metadata.update(new_or_changed_patients=len(patients), compared_with_model=model.id)
        step.save_json("result", result.model_dump())
        step.save_json("inputs", input_result.model_dump())
        report_drift(home, study.name, result, "the new delivery")

    code = compute_module_digest(__name__)
    spec = BuildSpec.from_inputs(f"{study.key_prefix}drift", [landing.spec], model and model.id, code)
    return build_version(home, home.warehouse, spec, {landing.key: landing}, compute)


def report_drift(home: Home, study: str, result: CheckResult, subject: str) -> None:
    if not result.passed:
        text = f"{subject} differs from the training data of the {study} model."
        send_notification(
            home, "drift", text, study=study, findings=[expectation.subject for expectation in result.failed]
        )


def _find_changed_patients(home: Home, model: ArtifactVersion, landing: ArtifactVersion) -> list[str]:
    training_landing_id = model.spec.ancestors.get(landing.key, "none")
    if training_landing_id == landing.id:
        return []
    from wardwatch.ingestion.patients import compute_patient_digests

    training_landing = home.warehouse.find(landing.key, training_landing_id)
    previous_digests = dict(compute_patient_digests(training_landing.directory)) if training_landing else {}
    return [
        patient
        for patient, digest in compute_patient_digests(landing.directory).items()
        if previous_digests.get(patient) != digest
    ]
