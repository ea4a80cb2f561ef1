"""Evaluates a stored model, or a vendor's scores, on new raw files, without refitting."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from wardwatch.checks.gate.validation import validate_evaluation_inputs
from wardwatch.config.loader import Source, Study
from wardwatch.config.study_sources import resolve_study
from wardwatch.core import plugins
from wardwatch.core.errors import WardwatchError
from wardwatch.core.pooled_ids import select_own_ids
from wardwatch.ingestion.patients import normalize_legacy_ids
from wardwatch.registry import audit
from wardwatch.reporting.report import Report
from wardwatch.storage.base_models import list_base_models
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_model, find_training_rows, get_promoted_model, list_pooled_sources
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.contract import StudyPlugin, load_study_plugin
from wardwatch.transform.compiled_queries import open_query_runner

UNKNOWN_OVERLAP_LIMITATION = (
    "This home has no list of the model's training patients, so none could be left out. "
    "If these files contain any, the figures are biased upward; list them with --exclude."
)


@dataclass(frozen=True)
class VendorScores:
    file: Path
    threshold: float | None


def evaluate_model(
    home: Home,
    study_name: str,
    files: Path,
    version: str | None,
    excluded: set[str],
    source_name: str | None = None,
) -> Report:
    """On the model's own source, its stored SQL gives the labels too. Any other has its own definition."""
    study = resolve_study(home.config, study_name, source_name)
    if not (evaluate := load_study_plugin(study_name).evaluate_model):
        supported = format_supported_studies(lambda plugin: plugin.evaluate_model)
        raise WardwatchError(
            f"`evaluate` serves the studies {supported}, but not {study_name}. Its own report "
            "contains its validation, and `wardwatch score` gives its risks on new data."
        )
    model = find_model(home, study_name, version) if version else get_promoted_model(home, study_name)
    training_patient_ids = read_training_patient_ids(home, model, study.source)
    with open_query_runner(home, model, study.source, files) as tables:
        missing_inputs = validate_evaluation_inputs(home.config.gate, study, model, tables)
        report = evaluate(study, model, tables, excluded | (training_patient_ids or set()))
    audit.record_action(home, "evaluated", "", study=study_name, model=model.id)
    facts = {"Missing inputs": ", ".join(missing_inputs)} if missing_inputs else {}
    limitations = [UNKNOWN_OVERLAP_LIMITATION] if training_patient_ids is None else []
    return dataclasses.replace(
        report, metadata={**report.metadata, **facts}, limitations=[*limitations, *report.limitations]
    )


def evaluate_vendor(
    home: Home,
    study_name: str,
    files: Path,
    vendor: VendorScores,
    excluded: set[str],
    source_name: str | None = None,
) -> Report:
    """Needs no model: the labels follow the study's settings as they are now."""
    from wardwatch.services.label import build_in_temporary_warehouse

    study = resolve_study(home.config, study_name, source_name)
    if not (evaluation := load_study_plugin(study_name).vendor_evaluation):
        supported = format_supported_studies(lambda plugin: plugin.vendor_evaluation)
        raise WardwatchError(
            f"A vendor's scores can be evaluated by the {supported} study only, not by {study_name}."
        )
    # Read first, so that a mistake in it is reported before the long build.
    scores = evaluation.read_scores(study, vendor.file)
    source = dataclasses.replace(study.source, settings=study.source.settings.with_input_path(files))
    with build_in_temporary_warehouse(
        home, Study(study.name, study.settings, (source,)), is_gated=True
    ) as read_frame:
        report = evaluation.evaluate_scores(study, scores, vendor.threshold, read_frame, excluded)
    audit.record_action(home, "evaluated", "a vendor's scores", study=study_name)
    return report


def read_training_patient_ids(home: Home, model: ArtifactVersion, source: Source) -> set[str] | None:
    """Return the ids in `source` that may be the model's training patients, or None if none are known.

    Another source may be another export of the same hospital, so an equal id counts there too.
    """
    versions = (model, *list_base_models(home, model))
    known_ids = [
        ids for version in versions if (ids := _read_own_patient_ids(home, version, source)) is not None
    ]
    return set().union(*known_ids) if known_ids else None


def _read_own_patient_ids(home: Home, model: ArtifactVersion, source: Source) -> set[str] | None:
    if not (rows := find_training_rows(home, model)):
        if source.landing_key not in model.spec.ancestors:
            return None
        raise WardwatchError(
            f"The list of patients that model {model.id} was trained on has been pruned or purged, "
            "so they cannot be left out. Choose a newer model."
        )
    patient_ids = set(normalize_legacy_ids(rows.read_frame(columns=["patient_id"]))["patient_id"].unique())
    if not (pooled_names := list_pooled_sources(model.spec)):
        return patient_ids
    names = [source.name] if source.name in pooled_names else pooled_names
    return {patient_id for name in names for patient_id in select_own_ids(name, patient_ids)}


def format_supported_studies(get_function: Callable[[StudyPlugin], object]) -> str:
    names = plugins.list_plugins(plugins.STUDIES)
    return ", ".join(name for name in names if get_function(load_study_plugin(name)))
