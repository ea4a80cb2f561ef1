"""Whether a new model replaces the promoted one."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from wardwatch.checks.results import CheckResult
from wardwatch.config.base import StudySettings
from wardwatch.config.loader import Study
from wardwatch.config.operations import PromotionDecision
from wardwatch.core.errors import WardwatchError, redact_errors
from wardwatch.core.pooled_ids import get_id_prefix
from wardwatch.monitoring.drift import build_drift
from wardwatch.monitoring.webhook import send_notification
from wardwatch.registry.baselines import Baseline
from wardwatch.registry.state import RegistryState, lock_registry_state
from wardwatch.storage.base_models import list_base_models, read_base_patient_ids
from wardwatch.storage.home import Home
from wardwatch.storage.models import (
    find_training_rows,
    get_promoted_model,
    read_metrics,
    read_source_files,
)
from wardwatch.storage.versions import ArtifactVersion

if TYPE_CHECKING:
    import pandas as pd

_MISSING_TABLES_MESSAGE = "Their tables are no longer in the warehouse."


def decide_promotion(
    home: Home, study: Study[StudySettings], model: ArtifactVersion, baseline: Baseline, trigger: str
) -> RegistryState:
    """Promote, hold or reject a registered model. `trigger` says what started the run."""

    def decide(state: RegistryState) -> tuple[PromotionDecision, str]:
        if state.promoted:
            return _decide_replacement(home, study, model)
        return baseline.decide_promotion(read_metrics(model))

    return record_promotion_decision(home, study, model, decide, trigger)


def record_promotion_decision(
    home: Home,
    study: Study[StudySettings],
    model: ArtifactVersion,
    decide: Callable[[RegistryState], tuple[PromotionDecision, str]],
    trigger: str,
) -> RegistryState:
    """Apply the result of `decide`, unless the model is decided already or needs a person's approval."""
    with lock_registry_state(home, study.name) as state:
        if _is_decided(state, model):
            return state
        replaces = state.promoted
        decision, reason = decide(state)
        if decision == "promoted" and study.retraining.needs_approval:
            decision, reason = "held", f"{reason} The settings ask for a person's approval."
        state.record_decision(decision, model.id, reason, trigger=trigger, compared_with=replaces)
    if decision != "promoted":
        send_notification(
            home, decision, f"the new {study.name} model was {decision}.", study=study.name, model=model.id
        )
    return state


def _is_decided(state: RegistryState, model: ArtifactVersion) -> bool:
    """A run with nothing new must not overrule a person, or release a model that waits for one."""
    status = state.get_status(model.id)
    if status in ("pruned", "retired"):
        return False
    if status == "replaced" and model in list_base_models(
        state.home, get_promoted_model(state.home, model.key)
    ):
        return True
    return status in ("promoted", "rolled back", "held") or state.last_judged == model.id


def _decide_replacement(
    home: Home, study: Study[StudySettings], new: ArtifactVersion
) -> tuple[PromotionDecision, str]:
    old = get_promoted_model(home, study.name)
    if _get_data_origin(old) != _get_data_origin(new):
        return (
            "held",
            "It was trained on other sources than the promoted model, whose ids may mean other patients.",
        )

    def build_error(message: str) -> WardwatchError:
        return WardwatchError(
            f"The new model could not be compared with the promoted one: {message} "
            f"To decide without that: wardwatch models promote {study.name} {new.id} --reason TEXT"
        )

    return redact_errors(lambda: _compare_with_promoted(home, study, new, old), build_error)


def _get_data_origin(model: ArtifactVersion) -> tuple[list[str], dict[str, str], bool]:
    landings = sorted(key for key in model.spec.ancestors if key.endswith("/landing"))
    kinds = {name: queries["kind"] for name, queries in read_source_files(model, "queries").items()}
    return landings, kinds, model.metadata["synthetic"]


def _compare_with_promoted(
    home: Home, study: Study[StudySettings], new: ArtifactVersion, old: ArtifactVersion
) -> tuple[PromotionDecision, str]:
    import pandas as pd

    from wardwatch.ingestion.patients import normalize_legacy_ids
    from wardwatch.monitoring.profiles import compute_label_drift
    from wardwatch.registry.comparison import compare_models

    new_table, old_table = find_training_rows(home, new), find_training_rows(home, old)
    if not (new_table and old_table):
        raise WardwatchError(_MISSING_TABLES_MESSAGE)
    new_rows, old_rows = new_table.read_frame(), normalize_legacy_ids(old_table.read_frame())

    # Drift comes first: on corrupted rows, the comparison favours the model that was fitted to them.
    # Output drift does not count, since the profile's risks are in-sample and a delivery's are not.
    unseen_by_member = []
    for member in study.list_members():
        landing = home.warehouse.find(
            member.source.landing_key, new.spec.ancestors[member.source.landing_key]
        )
        if not landing:
            raise WardwatchError(_MISSING_TABLES_MESSAGE)
        prefix = get_id_prefix(member.source.name) if study.is_pooled else ""
        own_new, own_old = (rows[rows["patient_id"].str.startswith(prefix)] for rows in (new_rows, old_rows))
        input_drift = CheckResult.model_validate(
            build_drift(home, member, old, landing).version.read_json("inputs")
        )
        if failed := [*compute_label_drift(own_old, own_new).failed, *input_drift.failed]:
            subject = f"Its data from {member.source.name}" if study.is_pooled else "Its data"
            result = CheckResult(failed=failed, succeeded=[])
            return "held", f"{subject} drifted from the promoted model's: {result}"
        unseen = set(own_new["patient_id"].unique()) - set(own_old["patient_id"].unique())
        unseen -= read_base_patient_ids(home, old)
        unseen_by_member.append((member, landing, prefix, unseen))

    scores = [frame for arguments in unseen_by_member for frame in _score_unseen(home, old, *arguments)]
    comparison = compare_models(new_rows, old_rows, pd.concat(scores) if scores else None)
    return comparison.decide_promotion(study.retraining)


def _score_unseen(
    home: Home,
    model: ArtifactVersion,
    member: Study[StudySettings],
    landing: ArtifactVersion,
    id_prefix: str,
    patient_ids: set[str],
) -> Iterator[pd.DataFrame]:
    """Yield the scores of those patients whom `landing` contains. Ids are as in the training rows."""
    from wardwatch.ingestion.patients import PatientFilter
    from wardwatch.monitoring.backtest import score_landed_patients

    own_ids = {patient_id.removeprefix(id_prefix) for patient_id in patient_ids}
    # A study may learn from a second source, whose patients the main one does not contain.
    if PatientFilter.from_directory(landing.directory, own_ids):
        with score_landed_patients(home, member, model, landing, own_ids) as (scores, _):
            yield scores.assign(id=id_prefix + scores["id"].astype(str))
