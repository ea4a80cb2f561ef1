"""Removes withdrawn patients from all that was built before they withdrew: the one exception to immutability.

The landings that contain them are deleted last. All else is found through those, so an interrupted purge
is finished by running it again.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from wardwatch.config.loader import Source
from wardwatch.core.errors import WardwatchError
from wardwatch.core.files import write_atomically
from wardwatch.ingestion.landing import (
    compute_landing_digest,
    filter_landed_tables,
    has_withdrawn_terms,
    redact_input_files,
)
from wardwatch.ingestion.patients import (
    PatientFilter,
    expand_legacy_ids,
    list_parquet_files,
    read_withdrawn_ids,
)
from wardwatch.lineage.patient_search import (
    PatientDataLocations,
    find_patient_data,
    is_intact,
    uses_patient_ids,
)
from wardwatch.registry import audit
from wardwatch.registry.patient_data import contains_patient_data
from wardwatch.registry.state import RegistryState, lock_registry_state
from wardwatch.services.monitoring_results import purge_monitoring
from wardwatch.services.purge_results import purge_results
from wardwatch.services.results_index import write_results_index
from wardwatch.storage.answers import AnswerLog
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.models import (
    MODEL_RECORD_DIRECTORY,
    find_training_rows,
    get_removed_model_store,
)
from wardwatch.storage.steps import StepContext, build_version
from wardwatch.storage.versions import VERSION_FILE, ArtifactVersion, BuildSpec
from wardwatch.studies.contract import load_study_plugin
from wardwatch.transform.builder import build_layer
from wardwatch.transform.plan import TablePlan, plan_tables


@dataclass
class PurgeResult:
    source: str
    listed_count: int
    found_count: int
    raw_files: list[str]
    deleted_versions: int = 0
    result_files: int = 0
    retired: list[str] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)


def purge_withdrawn_patients(home: Home, reason: str) -> list[PurgeResult]:
    sources = [source for source in home.config.sources.values() if source.settings.withdrawn]
    if not sources:
        raise WardwatchError("No source names a list of withdrawn patients. Set `withdrawn` in its section.")
    withdrawn_ids = [read_withdrawn_ids(source.settings) for source in sources]
    # Opening a working directory deletes those of killed runs, which contain patient rows too.
    with _exclude_runs(home), home.scratch.create_directory():
        published = home.warehouse.read_catalog()
        # A damaged current landing could be neither searched nor replaced, so this raises.
        home.warehouse.read_snapshot(published.keys() & {source.landing_key for source in sources})
        results = [
            _purge_source(home, *arguments, reason) for arguments in zip(sources, withdrawn_ids, strict=True)
        ]
        # Up to release 0.2.0, the cache contained file names.
        home.digests.clear_cache()
        _rebuild_tables(home, published.keys() - home.warehouse.read_catalog().keys())
        write_results_index(home)
    return results


@contextmanager
def _exclude_runs(home: Home) -> Iterator[None]:
    """A step that starts meanwhile waits until the purge has ended."""
    with ExitStack() as stack:
        try:
            stack.enter_context(home.warehouse.exclude_writers())
            stack.enter_context(home.models.exclude_writers())
        except BlockingIOError:
            raise WardwatchError("A run or another purge is in progress. Purge when it has ended.") from None
        yield


def _purge_source(home: Home, source: Source, listed_ids: set[str], reason: str) -> PurgeResult:
    locations = find_patient_data(home, source, listed_ids)
    result = PurgeResult(
        source.name, len(listed_ids), len(locations.patients.patient_ids), locations.raw_files
    )
    patients = locations.patients | PatientFilter(expand_legacy_ids(listed_ids))
    patients = patients.with_qualified_ids(source.name)
    result.result_files += purge_monitoring(home, source, patients.patient_ids)
    for model in _select_models(home, source, locations):
        _purge_model(home, model, patients, reason, result)
    landings, descendants = _select_versions(home, source, locations)
    for study in home.config.studies.values():
        if source in study.sources:
            score_ids: frozenset[str] = frozenset()
            if source == study.source or study.is_pooled:
                AnswerLog(home, study.name).remove_patients(patients.patient_ids)
                column = load_study_plugin(study.name).get_score_id_column(source.traits)
                score_ids = locations.find_record_ids(column)
                # A scored batch can contain a patient whom the warehouse does not.
                if uses_patient_ids(home, source, column):
                    score_ids |= patients.patient_ids
            result.result_files += purge_results(
                home, study.name, source.name, patients, score_ids, descendants
            )
    replacement = _replace_landing(home, source, landings)
    for version in [*reversed(descendants), *landings]:
        if version.id == replacement:
            continue
        if home.warehouse.read_catalog().get(version.key) == version.id:
            home.warehouse.unpublish(version.key)
        result.deleted_versions += home.warehouse.delete(version)
    _redact_lineage(home, source)
    audit.record_action(
        home,
        "purged",
        reason,
        source=source.name,
        patients=result.found_count,
        versions=result.deleted_versions,
    )
    return result


def _select_models(home: Home, source: Source, locations: PatientDataLocations) -> list[ArtifactVersion]:
    """Add the models that an earlier purge only flagged, although they contain patient data."""
    return [
        model
        for model in home.models.list_versions("*")
        if model in locations.models
        or (
            source.landing_key in model.spec.ancestors
            and model.id in RegistryState.read(home, model.key).flagged
            and contains_patient_data(model)
        )
    ]


def _select_versions(
    home: Home, source: Source, locations: PatientDataLocations
) -> tuple[list[ArtifactVersion], list[ArtifactVersion]]:
    """Return the landings and descendants to delete: all but those of landings shown to be clean."""
    landings = home.warehouse.list_versions(source.landing_key)
    clean_ids = {
        landing.id
        for landing in landings
        if landing not in locations.landings
        and is_intact(landing)
        and not has_withdrawn_terms(source.kind, landing)
    }
    descendants = [
        version
        for version in home.warehouse.list_versions()
        if version.spec.ancestors.get(source.landing_key) not in {None, *clean_ids}
    ]
    return [landing for landing in landings if landing.id not in clean_ids], descendants


def _purge_model(
    home: Home, model: ArtifactVersion, patients: PatientFilter, reason: str, result: PurgeResult
) -> None:
    has_patient_rows = contains_patient_data(model) or any(
        map(patients.count_rows, list_parquet_files(model.directory))
    )
    with lock_registry_state(home, model.key) as state:
        if has_patient_rows:
            state.remove_model(model, "retired", f"It held patient rows, and patients were purged: {reason}")
            result.retired.append(f"{model.key} {model.id}")
        else:
            state.record_decision("flagged", model.id, f"Patients were purged from its data: {reason}")
            result.flagged.append(f"{model.key} {model.id}")
    if rows := find_training_rows(home, model):
        with rows.amend_file(rows.get_table_path().name) as file:
            patients.remove_rows(file)


def _replace_landing(home: Home, source: Source, landings: list[ArtifactVersion]) -> str | None:
    """Needs no raw files, and gives the version that the next run would, which that run then finds built.

    Return the new version's id, or None if the current landing is not among `landings`.
    """
    current, withdrawn_file = home.warehouse.read_catalog().get(source.landing_key), source.settings.withdrawn
    if withdrawn_file is None or current not in [landing.id for landing in landings]:
        return None
    old = home.warehouse.get_current(source.landing_key)

    def compute(step: StepContext) -> None:
        shutil.copytree(
            old.directory,
            step.output_directory,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns(VERSION_FILE),
        )
        step.metadata.update(
            old.metadata | filter_landed_tables(source.kind, source.settings, step.output_directory)
        )
        digests = old.read_json("files") | {"withdrawn": home.digests.compute_file_digests(withdrawn_file)}
        step.save_json("files", redact_input_files(source.settings, digests))

    settings = old.spec.settings | {"withdrawn": home.digests.serialize_settings(withdrawn_file)}
    code = compute_landing_digest(source.kind)
    if code != old.spec.code:  # Other code read these tables, so the next run must read the files again.
        code = compute_fingerprint([old.spec.code, code])
    replacement = build_version(
        home, home.warehouse, BuildSpec.from_inputs(source.landing_key, [], settings, code), {}, compute
    ).version
    home.warehouse.publish([replacement])
    return replacement.id


def _redact_lineage(home: Home, source: Source) -> None:
    """Remove ids that are file names from the records that outlive a purge, removed models' included."""

    def write_record(version: ArtifactVersion, name: str, record: object) -> None:
        if record != version.read_json(name):
            with version.amend_file(f"{name}.json") as file:
                write_atomically(file, json.dumps(record, indent=1))

    for landing in home.warehouse.list_versions(source.landing_key):
        write_record(landing, "files", redact_input_files(source.settings, landing.read_json("files")))
    name = f"{MODEL_RECORD_DIRECTORY}/input_files"
    for model in [*home.models.list_versions("*"), *get_removed_model_store(home).list_versions("*")]:
        if source.landing_key in (record := model.read_json(name)):
            record[source.landing_key] = redact_input_files(source.settings, record[source.landing_key])
            write_record(model, name, record)


def _rebuild_tables(home: Home, keys: set[str]) -> None:
    plan, catalog = plan_tables(home.config.studies.values()), home.warehouse.read_catalog()
    # After an upgrade or a change of settings, a table may have an input that was never built.
    required_keys = set(keys)
    for table in reversed(plan.values()):
        if table.key in required_keys:
            required_keys.update(key for key in table.inputs if key not in catalog)
    layers: dict[str, list[TablePlan]] = {}
    for table in plan.values():
        if table.key in required_keys:
            layers.setdefault(table.layer, []).append(table)
    for tables in sorted(layers.values(), key=lambda tables: not tables[0].is_source_table):
        build_layer(home, tables)
