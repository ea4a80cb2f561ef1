"""A study's registry state as events of its asset `promoted_model`."""

import logging
import threading
from typing import Any

import dagster as dg
from dagster._core.definitions.data_version import DATA_VERSION_TAG

from wardwatch.core.errors import WardwatchError, redact_errors
from wardwatch.registry.state import RegistryState
from wardwatch.registry.summary import ModelSummary, find_candidate
from wardwatch.storage.home import Home
from wardwatch.storage.registry import REGISTRY_FILE
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.web.links import LINEAGE_PATH, get_decisions_path, get_record_path
from wardwatch.web.tags import DECISION_COUNT_TAG

log = logging.getLogger(__name__)

CHECK_NAME = "newest_model_is_in_use"
NO_MODEL = "none"


def get_promotion_key(study: str) -> dg.AssetKey:
    return dg.AssetKey([study, "promoted_model"])


def build_record_links(model: ArtifactVersion) -> dict[str, Any]:
    names = ["card"] if model.metadata.get("imported") else ["card", "report"]
    paths = {name: get_record_path(model.key, model.id, f"{name}.html") for name in names}
    paths["lineage"] = f"{LINEAGE_PATH}#{model.id}"
    return {name: dg.MetadataValue.url(path) for name, path in paths.items()}


def build_promotion_metadata(state: RegistryState) -> dict[str, Any]:
    """Describe the model in use, and a candidate under labels of its own."""
    metadata: dict[str, Any] = {
        "version": state.promoted or NO_MODEL,
        "decisions": dg.MetadataValue.url(get_decisions_path(state.study)),
    }
    if state.promoted:
        promoted = ModelSummary.from_state(state, state.promoted)
        metadata |= promoted.figures | {"decision": promoted.reason} | build_record_links(promoted.model)
        if promoted.threshold:
            metadata["threshold"] = promoted.threshold
        if promoted.needs_retraining:
            metadata["needs_retraining"] = "It was built from data that has since been purged."
    if version_id := find_candidate(state):
        candidate = ModelSummary.from_state(state, version_id)
        fields = {"version": version_id, "status": candidate.status, "decision": candidate.reason}
        fields_and_figures = fields | candidate.figures | build_record_links(candidate.model)
        metadata |= {f"candidate: {name}": value for name, value in fields_and_figures.items()}
    return metadata


def describe_candidate(state: RegistryState) -> str | None:
    """Return why the newest model is not in use, or None if it is."""
    if not (version_id := find_candidate(state)):
        return None
    in_use = f"Version {state.promoted} is in use." if state.promoted else "No model is in use."
    return f"Version {version_id} was {state.get_status(version_id)}. {in_use}"


def build_decision_tags(state: RegistryState) -> dict[str, str]:
    entries = state.study_state.entries
    # A run reports its own decision and its pruning.
    count = sum("trigger" not in entry.details and entry.action != "pruned" for entry in entries)
    return {DECISION_COUNT_TAG: str(count)}


class DecisionReporter:
    """Reports the decisions made outside runs: on our pages, in a terminal, or while no server ran."""

    def __init__(self, home: Home, instance: dg.DagsterInstance) -> None:
        self._home, self._instance = home, instance
        self._lock = threading.Lock()
        self._reported_mtime_ns: int | None = None

    def report_decisions(self) -> None:
        file = self._home.models.root / REGISTRY_FILE
        with self._lock:
            mtime_ns = file.stat().st_mtime_ns if file.exists() else 0
            if mtime_ns != self._reported_mtime_ns:
                self._reported_mtime_ns = mtime_ns
                try:
                    redact_errors(self._report_states, WardwatchError)
                except WardwatchError as error:
                    # A damaged registry must not make Dagster's pages fail.
                    log.warning("The decisions could not be reported to Dagster: %s", error)

    def _report_states(self) -> None:
        for study, study_state in self._home.models.read_registry().studies.items():
            self._report_state(RegistryState(self._home, study, study_state))

    def _report_state(self, state: RegistryState) -> None:
        key, tags = get_promotion_key(state.study), build_decision_tags(state)
        event = self._instance.get_latest_materialization_event(key)
        materialization = event.asset_materialization if event else None
        previous_tags = dict(materialization.tags or {}) if materialization else {DECISION_COUNT_TAG: "0"}
        if tags.items() <= previous_tags.items():
            return
        # The previous tags contain the provenance, so a decision leaves the asset's staleness as it is.
        tags = previous_tags | tags | {DATA_VERSION_TAG: state.promoted or NO_MODEL}
        self._instance.report_runless_asset_event(
            dg.AssetMaterialization(key, metadata=build_promotion_metadata(state), tags=tags)
        )
        description = describe_candidate(state)
        self._instance.report_runless_asset_event(
            dg.AssetCheckEvaluation(
                key, CHECK_NAME, not description, severity=dg.AssetCheckSeverity.WARN, description=description
            )
        )
