"""Fits a stored model further on local raw files, and registers the result as a new version."""

import dataclasses
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wardwatch import __version__
from wardwatch.checks.gate.validation import validate_evaluation_inputs
from wardwatch.config.loader import Study
from wardwatch.config.study_sources import resolve_study
from wardwatch.core.errors import WardwatchError
from wardwatch.core.plugins import get_module_name
from wardwatch.ingestion.landing import build_landing
from wardwatch.registry.adaptation import FROZEN_RISKS, decide_adapted_promotion
from wardwatch.registry.registration import complete_model_version
from wardwatch.services.evaluate import format_supported_studies, read_training_patient_ids
from wardwatch.services.results_index import write_results_index
from wardwatch.storage.base_models import BASE_VERSION_KEY
from wardwatch.storage.code_version import compute_module_digest
from wardwatch.storage.home import Home
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY, find_model, read_metrics
from wardwatch.storage.steps import StepContext, build_version
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.studies.adaptation import AdaptationRequest
from wardwatch.studies.contract import load_study_plugin
from wardwatch.transform.compiled_queries import open_landed_query_runner
from wardwatch.transform.stored_queries import (
    copy_bound_queries,
    get_reference_source_name,
    is_training_source,
    read_stored_queries,
)

# The settings that follow the local source, since they describe its records instead of the model.
SOURCE_SETTINGS = ("label", "departments")
UNKNOWN_OVERLAP_LIMITATION = (
    "This home has no list of the base model's training patients. "
    "If these files contain any, the frozen and adapted models' figures are biased upward."
)


@dataclass(frozen=True)
class AdaptedModel:
    model: ArtifactVersion
    summary: str
    status: str
    reason: str
    """Why it was promoted, held or rejected."""

    @property
    def report_path(self) -> Path:
        return self.model.directory / MODEL_RECORD_DIRECTORY / "report.html"


def adapt_model(
    home: Home, study_name: str, files: Path | str, source_name: str | None = None, version: str | None = None
) -> AdaptedModel:
    """Adapt `version`: by default the promoted model, or else the newest, such as one just imported."""
    study = resolve_study(home.config, study_name, source_name)
    if not (adapt := load_study_plugin(study_name).adapt_model):
        supported = format_supported_studies(lambda plugin: plugin.adapt_model)
        raise WardwatchError(
            f"`models adapt` serves the studies {supported}, but not {study_name}. "
            f"Train it on the local data with `wardwatch run {study_name}`."
        )
    base = _find_base_model(home, study_name, version)
    training_ids = read_training_patient_ids(home, base, study.source)
    # Stored but not published, so that a purge and the lineage find these patients and no table is replaced.
    local_settings = study.source.settings.with_input_path(Path(files).absolute())
    landing = build_landing(home, dataclasses.replace(study.source, settings=local_settings)).version
    spec = _build_spec(home, study, base, landing, compute_module_digest(__name__, get_module_name(adapt)))

    def compute(step: StepContext) -> None:
        landing_copy = Path(shutil.copytree(landing.directory, step.scratch_directory / "landing"))
        with open_landed_query_runner(base, study.source, landing_copy, home.config) as tables:
            tables.counts.update(landing.metadata)
            validate_evaluation_inputs(home.config.gate, study, base, tables)
            request = AdaptationRequest(study, base, tables, training_ids or set(), step.output_directory)
            result = adapt(request)
            copy_bound_queries(
                base, tables.source_name, tables.queries.values(), study.source, step.output_directory
            )
        report = dataclasses.replace(
            result.report,
            metadata={**result.report.metadata, "Adapted from": f"Version {base.id}"},
            limitations=[
                *result.report.limitations,
                *([UNKNOWN_OVERLAP_LIMITATION] if training_ids is None else []),
            ],
        )
        report.write_files(report_directory := step.scratch_directory / "report")
        step.metadata.update({BASE_VERSION_KEY: base.id, "synthetic": request.is_synthetic})
        complete_model_version(
            home, study, step, spec, report_directory, result.out_of_fold, extra_columns=[FROZEN_RISKS]
        )
        report.write_files(home.results / study_name / "adaptation")

    model = build_version(home, home.models, spec, {base.key: base, landing.key: landing}, compute).version
    state = decide_adapted_promotion(home, study, model, base)
    write_results_index(home)
    summary = read_metrics(model)["verdict"]
    return AdaptedModel(model, summary, state.get_status(model.id), state.decisions[model.id].reason)


def _find_base_model(home: Home, study_name: str, version: str | None) -> ArtifactVersion:
    stored_ids = [model.id for model in home.models.list_versions(study_name)]
    if not stored_ids:
        raise WardwatchError(f"The study {study_name} has no model to adapt. Train or import one first.")
    base = find_model(home, study_name, version or home.models.read_catalog().get(study_name, stored_ids[-1]))
    if base.id not in stored_ids:
        raise WardwatchError(f"Version {base.id} was pruned or retired, and its files are gone.")
    return base


def _build_spec(
    home: Home, study: Study[Any], base: ArtifactVersion, landing: ArtifactVersion, code: str
) -> BuildSpec:
    local_settings = home.digests.serialize_settings(study.settings)
    stored = read_stored_queries(base, get_reference_source_name(base, study.source))
    names = ["adaptation", *(() if is_training_source(base, stored, study.source) else SOURCE_SETTINGS)]
    settings = base.spec.settings | {name: local_settings[name] for name in names if name in local_settings}
    # The base is an input but no ancestor, because it may descend from another version of this landing.
    inputs = {landing.key: landing.id, base.key: base.id, "adaptation_code": code}
    return BuildSpec(
        study.name, inputs, {landing.key: landing.id}, settings | {"source": study.source.name}, __version__
    )
