"""The schema of models/registry.json: each study's promoted model and the decisions about its versions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from wardwatch.core.files import fsync_path, write_atomically
from wardwatch.storage.audit_log import AuditEntry, create_entry
from wardwatch.storage.store import ArtifactStore

REGISTRY_FILE = "registry.json"


ThresholdTarget = Literal["alarms_per_100_days", "sensitivity", "risk"]


class OperatingPoint(BaseModel, frozen=True, allow_inf_nan=False):
    """A person's `target` and its `value`, and the `risk` at which one version meets it."""

    target: ThresholdTarget
    value: float
    risk: float


class VersionState(BaseModel, extra="forbid"):
    """The mutable state of an immutable model version."""

    decision: AuditEntry | None = None
    needs_retraining: bool = False
    """It was built from data that has since been purged."""
    operating_point: OperatingPoint | None = None


class StudyState(BaseModel, extra="forbid"):
    promotions: list[str] = []
    """The promoted version is last, and a rollback returns to the one before it."""
    last_judged: str | None = None
    """The version that a run last decided on."""
    versions: dict[str, VersionState] = {}
    entries: list[AuditEntry] = []
    """Every change, oldest first. Those missing from the audit log are copied to it from here."""

    @property
    def promoted(self) -> str | None:
        return self.promotions[-1] if self.promotions else None

    def get_operating_point(self, version_id: str | None) -> OperatingPoint | None:
        version = self.versions.get(version_id or "")
        return version.operating_point if version else None

    def apply_entry(self, entry: AuditEntry) -> None:
        assert entry.model is not None
        self.entries.append(entry)
        version = self.versions.setdefault(entry.model, VersionState())
        if entry.action == "flagged":
            version.needs_retraining = True
            return
        if entry.action == "threshold_set":
            version.operating_point = OperatingPoint.model_validate(entry.details)
            return
        version.decision = entry
        if entry.action == "retired" and entry.model == self.promoted:
            # An older model does not come back into use unless a person says so.
            self.promotions = []
        if entry.action not in ("held", "rejected"):
            self.promotions = [earlier for earlier in self.promotions if earlier != entry.model]
        if entry.action == "promoted":
            self.promotions.append(entry.model)
        if "trigger" in entry.details:
            self.last_judged = entry.model


class Registry(BaseModel, extra="forbid"):
    studies: dict[str, StudyState]

    @classmethod
    def from_entries(cls, entries: Iterable[AuditEntry]) -> Registry:
        """Replay audit log entries, ignoring those that change no model's state."""
        registry = cls(studies={})
        for entry in entries:
            if entry.study and entry.model and entry.action not in ("scored", "evaluated", "exported"):
                registry.get_study(entry.study).apply_entry(entry)
        return registry

    def get_study(self, study: str) -> StudyState:
        return self.studies.setdefault(study, StudyState())

    def hold_undecided_versions(self, store: ArtifactStore) -> None:
        """Hold each stored version without a decision: the lost entry may have been a rejection."""
        for model in store.list_versions("*"):
            state = self.get_study(model.key)
            if state.versions.get(model.id, VersionState()).decision is None:
                reason = "The audit log had no decision about it when the registry was built."
                state.apply_entry(create_entry("held", reason, model.key, model.id))

    def write_file(self, models_directory: Path) -> None:
        write_atomically(models_directory / REGISTRY_FILE, self.model_dump_json(indent=1))
        # The rename must reach the disk before the audit log or the format version refers to it.
        fsync_path(models_directory)
