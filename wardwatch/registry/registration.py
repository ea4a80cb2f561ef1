"""Makes a model version that stands alone: its files, its SQL, and the record of what made it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wardwatch import __version__
from wardwatch.config.base import StudySettings
from wardwatch.config.loader import Study
from wardwatch.storage.home import Home
from wardwatch.storage.models import (
    MODEL_RECORD_DIRECTORY,
    build_training_rows_spec,
    get_source_files,
    read_metrics,
)
from wardwatch.storage.steps import BuildResult, StepContext, build_version
from wardwatch.storage.versions import VERSION_FILE, ArtifactVersion, BuildSpec
from wardwatch.studies.contract import load_study_plugin
from wardwatch.studies.schemas import validate_table
from wardwatch.transform.plan import plan_tables
from wardwatch.transform.stored_queries import save_queries

if TYPE_CHECKING:
    import pandas as pd

OUT_OF_FOLD = "out_of_fold"
TRAINING_COLUMNS = ["patient_id", "id", "hours", "label", "risk"]


@dataclass(frozen=True)
class ModelAssetKeys:
    """The keys of the inputs that contain the files for scoring, the table `out_of_fold`, and the report."""

    model: str
    out_of_fold: str
    report: str


def register_model(
    home: Home, study: Study[StudySettings], inputs: dict[str, ArtifactVersion], asset_keys: ModelAssetKeys
) -> BuildResult:
    settings = home.digests.serialize_settings(study.settings)
    spec = BuildSpec.from_inputs(
        study.name, [version.spec for version in inputs.values()], settings, __version__
    )

    def compute(step: StepContext) -> None:
        shutil.copytree(
            inputs[asset_keys.model].directory,
            step.output_directory,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns(VERSION_FILE, f"{OUT_OF_FOLD}.*"),
        )
        step.metadata["synthetic"] = study.synthetic
        pending_version = ArtifactVersion(spec, step.output_directory, "", step.metadata)
        for member in study.list_members():
            directory = get_source_files(pending_version, member.source.name).directory
            directory.mkdir(parents=True, exist_ok=True)
            save_queries(home.warehouse, spec, member.source, plan_tables([member]), directory)
        out_of_fold = inputs[asset_keys.out_of_fold].read_frame(OUT_OF_FOLD)
        complete_model_version(home, study, step, spec, inputs[asset_keys.report].directory, out_of_fold)

    home.models.initialize_registry()
    return build_version(home, home.models, spec, inputs, compute)


def complete_model_version(
    home: Home,
    study: Study[StudySettings],
    step: StepContext,
    spec: BuildSpec,
    report_directory: Path,
    out_of_fold: pd.DataFrame,
    extra_columns: Sequence[str] = (),
) -> None:
    """Add the record, the profiles and the training rows to a model whose files and SQL are written."""
    from wardwatch.registry.model_card import write_model_card

    schema = load_study_plugin(study.name).out_of_fold_schema
    validate_table(out_of_fold, schema, f"The out-of-fold table of {study.name}")
    rows = out_of_fold.filter([*TRAINING_COLUMNS, *extra_columns]).astype({"patient_id": str})
    model = ArtifactVersion(spec, step.output_directory, "", step.metadata)
    (record_directory := model.directory / MODEL_RECORD_DIRECTORY).mkdir()
    for name in ("metrics.json", "report.html"):
        shutil.copyfile(report_directory / name, record_directory / name)
    landings = {landing.key: landing for landing in _read_landings(home, study, spec)}
    step.save_json(
        f"{MODEL_RECORD_DIRECTORY}/input_files",
        {key: landing.read_json("files") for key, landing in landings.items()},
    )
    step.metadata.update(read_metrics(model)["headline"])
    for member in study.list_members():
        _save_profile(home, member, model, landings[member.source.landing_key])
    build_version(
        home, home.warehouse, build_training_rows_spec(spec), {}, lambda step: step.save_frame(rows)
    )
    write_model_card(model, rows, record_directory / "card.html")


def _read_landings(home: Home, study: Study[StudySettings], spec: BuildSpec) -> list[ArtifactVersion]:
    keys = [source.landing_key for source in study.sources if source.landing_key in spec.ancestors]
    return [ArtifactVersion.read(home.warehouse.root / key / spec.ancestors[key]) for key in keys]


def _save_profile(
    home: Home, study: Study[StudySettings], model: ArtifactVersion, landing: ArtifactVersion
) -> None:
    """The baseline for drift. Making it also proves, before any promotion, that the stored model scores."""
    from wardwatch.ingestion.patients import list_patient_ids
    from wardwatch.monitoring.backtest import collect_profile_tables, sample_patients, score_landed_patients
    from wardwatch.monitoring.profiles import Profile

    with score_landed_patients(
        home, study, model, landing, sample_patients(list_patient_ids(landing.directory))
    ) as (scores, tables):
        (get_source_files(model, study.source.name).directory / "profile.json").write_text(
            Profile.from_tables(collect_profile_tables(scores, tables)).model_dump_json()
        )
