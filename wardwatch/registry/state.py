"""Reads and changes a study's state in the registry.

The registry is written first and the audit log follows it, so the log never affects a decision.
"""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from wardwatch.core.errors import WardwatchError
from wardwatch.registry import audit
from wardwatch.registry.threshold_table import find_operating_point
from wardwatch.storage.audit_log import Action, AuditEntry, create_entry
from wardwatch.storage.home import Home
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY, find_training_rows, get_removed_model_store
from wardwatch.storage.registry import StudyState
from wardwatch.storage.versions import ArtifactVersion

log = logging.getLogger(__name__)


@dataclass
class RegistryState:
    home: Home
    study: str
    study_state: StudyState

    @classmethod
    def read(cls, home: Home, study: str) -> RegistryState:
        return cls(home, study, home.models.read_registry().get_study(study))

    @property
    def promoted(self) -> str | None:
        return self.study_state.promoted

    @property
    def promotions(self) -> list[str]:
        return self.study_state.promotions

    @property
    def last_judged(self) -> str | None:
        return self.study_state.last_judged

    @property
    def decisions(self) -> dict[str, AuditEntry]:
        versions = self.study_state.versions.items()
        return {version_id: version.decision for version_id, version in versions if version.decision}

    @property
    def flagged(self) -> set[str]:
        """Versions built from data that has since been purged."""
        return {
            version_id
            for version_id, version in self.study_state.versions.items()
            if version.needs_retraining
        }

    def get_status(self, version_id: str) -> str:
        if version_id == self.promoted:
            return "promoted"
        action = self.decisions[version_id].action if version_id in self.decisions else "not judged"
        return "replaced" if action == "promoted" else action.replace("_", " ")

    def record_decision(self, action: Action, version_id: str, reason: str, **details: Any) -> AuditEntry:
        entry = create_entry(action, reason, self.study, version_id, **details)
        with self.home.models.update_registry() as registry:
            self.study_state = registry.get_study(self.study)
            previous_version_id = self.promoted
            self.study_state.apply_entry(entry)
            if action in ("promoted", "rolled_back"):
                self._inherit_operating_point(previous_version_id)
        audit.log_decisions(self.home)
        return entry

    def _inherit_operating_point(self, previous_version_id: str | None) -> None:
        """The staff's capacity does not change with the model, so the target applies to its successor."""
        previous = self.study_state.get_operating_point(previous_version_id)
        if not previous or not (model := self.home.models.find(self.study, self.promoted or "")):
            return
        try:
            operating_point = find_operating_point(model, previous.target, previous.value)
        except WardwatchError as error:
            log.warning("The previous risk threshold, %.4g, stays in use. %s", previous.risk, error)
            operating_point = find_operating_point(model, "risk", previous.risk)
        if operating_point != self.study_state.get_operating_point(model.id):
            reason = f"The target of version {previous_version_id} applies to its successor."
            self.study_state.apply_entry(
                create_entry("threshold_set", reason, self.study, model.id, **operating_point.model_dump())
            )

    def promote(self, model: ArtifactVersion, reason: str) -> None:
        if not self.home.models.find(self.study, model.id) or self.get_status(model.id) == "retired":
            raise WardwatchError(
                f"Version {model.id} was {self.get_status(model.id)}, and its files are gone."
            )
        if model.id == self.promoted:
            raise WardwatchError(f"Version {model.id} is promoted already.")
        model.verify_files()
        self.record_decision("promoted", model.id, reason, replaces=self.promoted)

    def roll_back(self, reason: str) -> None:
        if len(self.promotions) < 2:
            raise WardwatchError(f"The study {self.study} has no earlier promoted model to return to.")
        self.record_decision("rolled_back", self.promotions[-1], reason, returns_to=self.promotions[-2])

    def remove_model(self, model: ArtifactVersion, action: Literal["pruned", "retired"], reason: str) -> None:
        """Delete a model's files and training rows. Its record stays, for whoever asks what made it."""
        if not get_removed_model_store(self.home).find(self.study, model.id):
            with self.home.scratch.create_directory() as scratch:
                shutil.copytree(
                    model.directory / MODEL_RECORD_DIRECTORY, scratch / "kept" / MODEL_RECORD_DIRECTORY
                )
                get_removed_model_store(self.home).commit_version(
                    scratch / "kept", model.spec, model.metadata, model.created_at
                )
        self.record_decision(action, model.id, reason)
        if rows := find_training_rows(self.home, model):
            self.home.warehouse.delete(rows)
        self.home.models.delete(model)


@contextmanager
def lock_registry_state(home: Home, study: str) -> Iterator[RegistryState]:
    """One decision at a time for each study. First logs any that a kill left out of the audit log."""
    with home.models.lock(f"{study}/history"):
        home.models.initialize_registry()
        audit.log_decisions(home)
        yield RegistryState.read(home, study)
