"""The model store: each version stands alone, and a study's current version is its promoted one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wardwatch.core.errors import WardwatchError
from wardwatch.storage.home import Home
from wardwatch.storage.store import ArtifactStore
from wardwatch.storage.versions import ArtifactVersion, BuildSpec

MODEL_RECORD_DIRECTORY = "record"
"""The subdirectory that outlives a model's files: its metrics, report, card and input files' digests."""
PATIENT_ROWS_MARKER = "holds_patient_rows"
"""A study leaves a file of this name with a model that keeps training rows, as an SVM does."""


def get_promoted_model(home: Home, study: str) -> ArtifactVersion:
    if study not in home.models.read_catalog():
        raise WardwatchError(
            f"The study {study} has no promoted model. Train one with `wardwatch run {study}`, "
            "or see `wardwatch models` for one that waits for approval."
        )
    return _attach_risk_threshold(home, home.models.get_current(study))


def _attach_risk_threshold(home: Home, model: ArtifactVersion) -> ArtifactVersion:
    operating_point = home.models.read_registry().get_study(model.key).get_operating_point(model.id)
    return replace(model, risk_threshold=operating_point.risk) if operating_point else model


def get_removed_model_store(home: Home) -> ArtifactStore:
    """The records of models that were pruned or retired."""
    return ArtifactStore(home.models.root / "removed")


def list_model_versions(home: Home, study: str) -> list[ArtifactVersion]:
    """Oldest first, with those of which only the record is left."""
    by_id = {
        model.id: model
        for store in (get_removed_model_store(home), home.models)
        for model in store.list_versions(study)
    }
    return sorted(by_id.values(), key=lambda model: model.created_at)


def find_model(home: Home, study: str, version_prefix: str) -> ArtifactVersion:
    """Return the one model whose version id starts with `version_prefix`."""
    matches = [model for model in list_model_versions(home, study) if model.id.startswith(version_prefix)]
    if len(matches) != 1:
        count = "several versions" if matches else "no version"
        raise WardwatchError(
            f"The study {study} has {count} starting {version_prefix!r}. See `wardwatch models`."
        )
    return _attach_risk_threshold(home, matches[0])


def read_metrics(model: ArtifactVersion) -> dict[str, Any]:
    """Return the metrics.json of the model's record."""
    return model.read_json(f"{MODEL_RECORD_DIRECTORY}/metrics")


def list_pooled_sources(model: BuildSpec) -> list[str]:
    """Return the sources of a model that was trained on several, and otherwise none."""
    source = model.settings.get("source")
    return source if isinstance(source, list) else []


def get_source_files(model: ArtifactVersion, source_name: str) -> ArtifactVersion:
    """Return the part of `model` that has the source's `queries.json` and `profile.json`.

    That is the directory `sources/<name>` in a model of several sources, and otherwise the model itself.
    """
    if not (source_names := list_pooled_sources(model.spec)):
        return model
    if source_name not in source_names:
        raise WardwatchError(f"The model was trained on {', '.join(source_names)}, but not on {source_name}.")
    return replace(model, directory=model.directory / "sources" / source_name)


def read_source_files(model: ArtifactVersion, name: str) -> dict[str, Any]:
    """Return the content of the model's `queries` or `profile`, by source name."""
    return {
        source_name: get_source_files(model, source_name).read_json(name)
        for source_name in list_pooled_sources(model.spec) or [model.spec.settings["source"]]
    }


def flatten_settings(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from flatten_settings(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def build_training_rows_spec(model: BuildSpec) -> BuildSpec:
    """A model's out-of-fold rows are patient data, so they lie in the warehouse and not with the model."""
    return BuildSpec.from_inputs(f"{model.key}/training_rows", [], model.id, "")


def find_training_rows(home: Home, model: ArtifactVersion) -> ArtifactVersion | None:
    spec = build_training_rows_spec(model.spec)
    return home.warehouse.find(spec.key, spec.id)
