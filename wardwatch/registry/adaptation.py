"""Whether an adapted model replaces the promoted one."""

from typing import Any

from wardwatch.config.loader import Study
from wardwatch.config.operations import PromotionDecision
from wardwatch.registry.comparison import compare_models
from wardwatch.registry.promotion import record_promotion_decision
from wardwatch.registry.state import RegistryState
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows
from wardwatch.storage.versions import ArtifactVersion

FROZEN_RISKS = "frozen_risk"
"""The column of an adapted model's training rows that has its base's risks."""


def decide_adapted_promotion(
    home: Home, study: Study[Any], model: ArtifactVersion, base: ArtifactVersion
) -> RegistryState:
    """Compare on the local rows, by the margins of retraining. Drift is expected, so it is not tested."""

    def decide(state: RegistryState) -> tuple[PromotionDecision, str]:
        if base.id in state.flagged:
            state.record_decision("flagged", model.id, f"Patients were purged from the data of {base.id}.")
        if state.promoted != base.id:
            return "held", f"It was adapted from version {base.id}, which is not the promoted model."
        training_rows = find_training_rows(home, model)
        assert training_rows
        rows = training_rows.read_frame()
        comparison = compare_models(rows, rows.assign(risk=rows[FROZEN_RISKS]), None)
        decision, reason = comparison.decide_promotion(study.retraining)
        if decision == "promoted" and (other_names := _list_other_sources(home, study)):
            return (
                "held",
                f"{reason} It was compared on {study.source.name}, but the study reads {other_names}.",
            )
        return decision, reason

    return record_promotion_decision(home, study, model, decide, trigger="models adapt")


def _list_other_sources(home: Home, study: Study[Any]) -> str:
    members = home.config.studies.get(study.name, study).list_members()
    return ", ".join(member.source.name for member in members if member.source.name != study.source.name)
