"""What pages and Dagster show of a study's model versions."""

from dataclasses import dataclass

from wardwatch.registry.state import RegistryState
from wardwatch.registry.threshold_table import describe_operating_point
from wardwatch.storage.audit_log import AuditEntry
from wardwatch.storage.models import find_model, read_metrics
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.contract import load_study_plugin


@dataclass(frozen=True)
class ModelSummary:
    model: ArtifactVersion
    status: str
    decision: AuditEntry | None
    figures: dict[str, str]
    """The report's key metrics by label, rounded and with their intervals."""
    threshold: str | None
    """None if the study's threshold cannot be set."""
    needs_retraining: bool

    @classmethod
    def from_state(cls, state: RegistryState, version_id: str) -> ModelSummary:
        model = find_model(state.home, state.study, version_id)
        is_adjustable = load_study_plugin(state.study).has_adjustable_threshold
        return cls(
            model,
            state.get_status(version_id),
            state.decisions.get(version_id),
            read_metrics(model)["shown"],
            describe_operating_point(model) if is_adjustable else None,
            version_id in state.flagged,
        )

    @property
    def reason(self) -> str:
        return self.decision.reason if self.decision else ""


def find_candidate(state: RegistryState) -> str | None:
    """Return the version that a run last decided on, unless it is the promoted one."""
    return state.last_judged if state.last_judged != state.promoted else None
