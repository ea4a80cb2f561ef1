"""Looks a target up in the threshold table of a model's record."""

from typing import Any

from wardwatch.core.errors import WardwatchError
from wardwatch.storage.models import read_metrics
from wardwatch.storage.registry import OperatingPoint, ThresholdTarget
from wardwatch.storage.versions import ArtifactVersion

ThresholdRow = dict[str, Any]


def read_threshold_table(model: ArtifactVersion) -> list[ThresholdRow]:
    """Return the rows by rising `alarm_limit`. Figures that would disclose a small count are None."""
    return read_metrics(model).get("thresholds", [])


def find_operating_point(model: ArtifactVersion, target: ThresholdTarget, value: float) -> OperatingPoint:
    """Raise WardwatchError if the model's table has no row that meets the target."""
    if target == "risk":
        return OperatingPoint(target=target, value=value, risk=value)
    if not (rows := read_threshold_table(model)):
        raise WardwatchError(
            f"Version {model.id} has no threshold table. Train it again on timed records, or give --risk."
        )
    if target == "alarms_per_100_days":
        matches = [row for row in reversed(rows) if row["alarm_limit"] <= value]
        bound = f"the lowest limit is {rows[0]['alarm_limit']:g}"
    else:
        matches = [row for row in rows if (row["sensitivity"] or 0) >= value]
        bound = f"the highest sensitivity is {max(row['sensitivity'] or 0 for row in rows):.3f}"
    if not matches:
        raise WardwatchError(f"No threshold of version {model.id} meets {target} {value:g}: {bound}.")
    return OperatingPoint(target=target, value=value, risk=matches[0]["threshold"])


def describe_operating_point(model: ArtifactVersion) -> str:
    """Return a sentence on the threshold that a person set, with its out-of-fold figures if it has a row."""
    if (threshold := model.risk_threshold) is None:
        return "Alarms use the threshold from training."
    description = f"An alarm needs a risk of {threshold:.4g} or more."
    row = next((row for row in read_threshold_table(model) if row["threshold"] == threshold), None)
    if not row or row["sensitivity"] is None:
        return description
    return (
        f"{description} Out of fold, on its training data: "
        f"{row['alarms_per_100_days']:.1f} alarms per 100 patient-days, "
        f"sensitivity {row['sensitivity']:.1%}, PPV {row['ppv'] or 0:.1%}."
    )
