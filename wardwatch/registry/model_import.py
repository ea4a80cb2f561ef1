"""Stores a model from another home. Nothing in its file is trusted."""

import json
import re
import zipfile
from pathlib import Path

from wardwatch.core import plugins
from wardwatch.core.errors import WardwatchError
from wardwatch.monitoring.profiles import Profile
from wardwatch.registry.archive import (
    METRICS_FILE,
    InvalidArchiveError,
    Manifest,
    SharedMetrics,
    extract_archive,
    parse_member,
    require_within_limits,
)
from wardwatch.registry.model_card import write_model_card
from wardwatch.registry.patient_data import contains_patient_data
from wardwatch.registry.state import lock_registry_state
from wardwatch.storage.estimators import list_untrusted_types
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.models import (
    MODEL_RECORD_DIRECTORY,
    flatten_settings,
    get_source_files,
    list_pooled_sources,
)
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.transform.query_validation import find_unsafe_query
from wardwatch.transform.stored_queries import QUERIES_FILE, QUERY_FORMAT, StoredQueries

HELD_REASON = "Imported. Evaluate it on your own data before you promote it."


def import_model(home: Home, file: Path) -> ArtifactVersion:
    """Store the model in `file` as held, and return it. Importing it again changes nothing."""
    with home.scratch.create_directory() as scratch:
        try:
            manifest = extract_archive(file, scratch / "model")
            model = _validate_model(manifest, scratch / "model", scratch / "empty")
        except InvalidArchiveError as error:
            raise WardwatchError(f"{file} cannot be imported: {error}") from None
        record_directory = model.directory / MODEL_RECORD_DIRECTORY
        (record_directory / "input_files.json").write_text("{}", encoding="utf-8")
        write_model_card(model, None, record_directory / "card.html")
        with lock_registry_state(home, model.key) as state:
            stored = home.models.find_intact(model.key, model.spec.id)
            stored = stored or home.models.commit_version(model.directory, model.spec, model.metadata)
            if state.get_status(stored.id) in ("not judged", "pruned"):
                if operating_point := manifest.operating_point:
                    reason = "Set in the home that exported the model."
                    state.record_decision("threshold_set", stored.id, reason, **operating_point.model_dump())
                state.record_decision("held", stored.id, HELD_REASON, exported_version=manifest.version)
    return stored


def _validate_model(manifest: Manifest, directory: Path, empty_directory: Path) -> ArtifactVersion:
    if manifest.study not in plugins.list_plugins(plugins.STUDIES):
        raise InvalidArchiveError(f"its study, {manifest.study}, is not installed.")
    _validate_settings(manifest)
    metrics = parse_member(SharedMetrics, METRICS_FILE, _read_member(directory, directory / METRICS_FILE))
    metrics.facts["Imported"] = f"Version {manifest.version} of another home"
    (directory / METRICS_FILE).write_text(metrics.model_dump_json(indent=1), encoding="utf-8")
    # Without ancestors, no local source is ever taken for the model's own.
    inputs = {"archive": compute_fingerprint(manifest)}
    spec = BuildSpec(manifest.study, inputs, {}, manifest.settings, manifest.release)
    metadata = metrics.headline | {"synthetic": metrics.synthetic, "imported": True}
    model = ArtifactVersion(spec, directory, "", metadata)
    for source_name in list_pooled_sources(spec) or [manifest.settings["source"]]:
        source_directory = get_source_files(model, source_name).directory
        parse_member(Profile, "profile.json", _read_member(directory, source_directory / "profile.json"))
        _validate_queries(_read_member(directory, source_directory / QUERIES_FILE), empty_directory)
    for file in directory.rglob("*.json"):
        _require_json(file.relative_to(directory).as_posix(), file.read_bytes())
    for file in directory.rglob("*.skops"):
        _validate_estimator(file)
    if contains_patient_data(model):
        raise InvalidArchiveError("the model contains patient data.")
    return model


def _validate_settings(manifest: Manifest) -> None:
    """A source's name becomes part of a path, and every setting is printed by `wardwatch lineage`."""
    source = manifest.settings.get("source")
    names = source if isinstance(source, list) and source else [source]
    if not all(isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]*", name) for name in names):
        raise InvalidArchiveError("its setting `source` is not the name of a source.")
    if not all((name + value).isprintable() for name, value in flatten_settings(manifest.settings)):
        raise InvalidArchiveError("its settings contain control characters.")


def _validate_queries(content: bytes, empty_directory: Path) -> None:
    stored = parse_member(StoredQueries, QUERIES_FILE, content)
    if stored.format != QUERY_FORMAT or not stored.kind.isidentifier():
        raise InvalidArchiveError(f"{QUERIES_FILE} is not of format {QUERY_FORMAT}. Upgrade Wardwatch.")
    if fault := find_unsafe_query(stored.queries, empty_directory):
        raise InvalidArchiveError(f"{fault}.")


def _validate_estimator(file: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            require_within_limits(archive)
        untrusted_types = list_untrusted_types(file)
    except zipfile.BadZipFile, LookupError, TypeError, ValueError:
        raise InvalidArchiveError(f"{file.name} is not a skops file.") from None
    if untrusted_types:
        raise InvalidArchiveError(f"{file.name} contains the untrusted type {untrusted_types[0]!a}.")


def _require_json(name: str, content: bytes) -> None:
    try:
        json.loads(content)
    except ValueError, RecursionError:
        raise InvalidArchiveError(f"{name} is not JSON.") from None


def _read_member(directory: Path, file: Path) -> bytes:
    if not file.is_file():
        raise InvalidArchiveError(f"it has no {file.relative_to(directory)}.")
    return file.read_bytes()
