"""Sets the risk at which a study's promoted model raises an alarm. It trains nothing."""

from wardwatch.core.errors import WardwatchError
from wardwatch.registry.state import lock_registry_state
from wardwatch.registry.threshold_table import find_operating_point
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_promoted_model
from wardwatch.storage.registry import OperatingPoint, ThresholdTarget
from wardwatch.studies.contract import load_study_plugin


def set_operating_point(
    home: Home,
    study: str,
    *,
    alarms_per_100_days: float | None = None,
    sensitivity: float | None = None,
    risk: float | None = None,
    reason: str = "",
) -> OperatingPoint:
    """Give exactly one target. A version that is promoted later inherits it."""
    targets: dict[ThresholdTarget, float | None] = {
        "alarms_per_100_days": alarms_per_100_days,
        "sensitivity": sensitivity,
        "risk": risk,
    }
    given_targets = [(target, value) for target, value in targets.items() if value is not None]
    if len(given_targets) != 1:
        raise WardwatchError("Give exactly one of --alarms-per-100-days, --sensitivity and --risk.")
    ((target, value),) = given_targets
    if target == "alarms_per_100_days" and not 0 < value < float("inf"):
        raise WardwatchError(f"alarms_per_100_days is {value:g}, but must be a positive number.")
    if target != "alarms_per_100_days" and not 0 < value <= 1:
        raise WardwatchError(f"{target} is {value:g}, but must be a fraction above 0 and at most 1.")
    if not load_study_plugin(study).has_adjustable_threshold:
        raise WardwatchError(
            f"The threshold of the study {study} is part of its model. Change its settings and retrain."
        )
    with lock_registry_state(home, study) as state:
        model = get_promoted_model(home, study)
        operating_point = find_operating_point(model, target, value)
        state.record_decision("threshold_set", model.id, reason, **operating_point.model_dump())
    return operating_point
