"""Lands a source's raw files in the warehouse, as one version of several tables."""

import re
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from wardwatch.config.base import SourceSettings
from wardwatch.config.loader import Source
from wardwatch.core.errors import InputError
from wardwatch.core.plugins import get_module_name
from wardwatch.sources.contract import load_source_plugin
from wardwatch.storage.code_version import compute_module_digest
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.steps import BuildResult, StepContext, build_version
from wardwatch.storage.versions import ArtifactVersion, BuildSpec

if TYPE_CHECKING:
    from wardwatch.readers.previous_landing import PreviousLanding


def land_files(
    kind: str, settings: SourceSettings, output_directory: Path, previous: PreviousLanding | None = None
) -> dict[str, int]:
    """Write the tables to `output_directory`, without withdrawn patients, and return the counts."""
    plugin, counts = load_source_plugin(kind), None
    if previous and plugin.extend_tables:
        try:
            counts = plugin.extend_tables(settings, output_directory, previous)
        except Exception:
            # The cause may be a superseded row or a damaged file. Reading all files decides, and reports it.
            shutil.rmtree(output_directory)
            output_directory.mkdir()
    if counts is None:
        counts = plugin.land_tables(settings, output_directory)
    return counts | filter_landed_tables(kind, settings, output_directory) if settings.withdrawn else counts


def filter_landed_tables(kind: str, settings: SourceSettings, directory: Path) -> dict[str, int]:
    """Remove the withdrawn patients' rows, and the terms that only those rows used."""
    from wardwatch.ingestion.patients import remove_withdrawn
    from wardwatch.sources.term_tables import recount_term_tables

    counts = remove_withdrawn(settings, directory)
    recount_terms = load_source_plugin(kind).recount_terms
    return counts | (recount_terms(directory) if recount_terms else {}) | recount_term_tables(directory)


def has_withdrawn_terms(kind: str, landing: ArtifactVersion) -> bool:
    """Up to release 0.2.0, a landing's terms were counted before its withdrawn patients were removed."""
    return (
        bool(landing.metadata.get("withdrawn_patients"))
        and "withdrawn_terms" not in landing.metadata
        and load_source_plugin(kind).recount_terms is not None
    )


def redact_input_files(
    settings: SourceSettings, digests_by_setting: dict[str, dict[str, str]]
) -> dict[str, dict[str, str]]:
    """Return the lineage record of a source's raw files without withdrawn patients' ids as file names."""
    if not settings.withdrawn:
        return digests_by_setting
    from wardwatch.ingestion.patients import read_withdrawn_ids, redact_file_names

    patient_ids = read_withdrawn_ids(settings)
    return {name: redact_file_names(digests, patient_ids) for name, digests in digests_by_setting.items()}


def compute_landing_digest(kind: str) -> str:
    """Covers the source's reader and traits, and this module with the filter for withdrawn patients."""
    plugin = load_source_plugin(kind)
    modules = [
        get_module_name(function) for function in (plugin.land_tables, plugin.recount_terms) if function
    ]
    code = compute_module_digest(*modules, plugin.settings_type.__module__, __name__)
    return compute_fingerprint([code, asdict(plugin.traits)])


def has_same_reader(old: BuildSpec, new: BuildSpec) -> bool:
    """Whether two landings differ in nothing but the files at `path`."""
    return (old.code, old.settings | {"path": None}) == (new.code, new.settings | {"path": None})


def _find_previous_landing(home: Home, spec: BuildSpec, digests: dict[str, str]) -> PreviousLanding | None:
    """Return the published landing, if `spec` only adds files to it. `digests` are those of its files."""
    from wardwatch.readers.previous_landing import PreviousLanding

    current = home.warehouse.find_current(spec.key)
    if current is None or not has_same_reader(current.spec, spec):
        return None
    old_digests = current.read_json("files").get("path", {})
    # A withdrawn patient's file has no row there, and `redact_input_files` has replaced its name.
    names = {name for name in old_digests if not re.fullmatch(r"withdrawn-\d+", name)}
    if any(digests.get(name) != old_digests[name] for name in names):
        return None
    return PreviousLanding(current.directory, current.metadata, names)


def land_source(home: Home, source: Source) -> BuildResult:
    build_result = build_landing(home, source)
    home.warehouse.publish([build_result.version])
    return build_result


def build_landing(home: Home, source: Source) -> BuildResult:
    """Store the source's files as a version of its landing, without publishing it."""
    settings = home.digests.serialize_settings(source.settings)

    def compute(step: StepContext) -> None:
        paths = {name: value for name, value in source.settings if isinstance(value, Path)}
        digests = {name: home.digests.compute_file_digests(path) for name, path in paths.items()}
        previous = _find_previous_landing(home, spec, digests.get("path", {}))
        step.metadata.update(land_files(source.kind, source.settings, step.output_directory, previous))
        step.save_json("files", redact_input_files(source.settings, digests))
        if home.digests.serialize_settings(source.settings) != settings:
            raise InputError(f"The files of {source.name} changed while they were read. Run again.")

    spec = BuildSpec.from_inputs(source.landing_key, [], settings, compute_landing_digest(source.kind))
    return build_version(home, home.warehouse, spec, {}, compute)
