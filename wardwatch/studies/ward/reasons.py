"""Explains the trees' risks in clinical words."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from wardwatch.core.concepts import load_concepts
from wardwatch.studies.reasons import format_change, format_number, format_quantity, format_reasons
from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.trees import BoosterEnsemble
from wardwatch.studies.ward.variables import CLOCK, get_variable, get_variable_title

CHUNK_ROWS = 20_000
STATISTICS = {"mean": "mean", "min": "lowest", "max": "highest", "sd": "standard deviation"}
COMPONENTS = {
    "shock_index": ("heart_rate", "sbp"),
    "spo2_fio2_ratio": ("spo2", "fio2"),
    "urea_creatinine_ratio": ("urea_nitrogen", "creatinine"),
    "sirs_criteria": ("temperature", "heart_rate", "respiratory_rate", "wbc"),
}


def compute_reasons(model: Model, features: pd.DataFrame) -> pd.Series:
    """Return the reasons for each row of `features`, with its index."""
    chunks = (features.iloc[start : start + CHUNK_ROWS] for start in range(0, len(features), CHUNK_ROWS))
    return pd.concat([pd.Series(dtype="str"), *(_explain_chunk(model, chunk) for chunk in chunks)])


def _explain_chunk(model: Model, features: pd.DataFrame) -> pd.Series:
    assert isinstance(model.predictor, BoosterEnsemble) and model.postprocessor.calibration
    contributions = model.postprocessor.calibration.slope * model.predictor.compute_contributions(features)
    columns, values = contributions.columns.to_numpy(), contributions.to_numpy()
    variables = np.array(list(map(get_variable, columns)))
    totals, leading_columns = {}, {}
    for variable in sorted(set(variables.tolist())):
        is_member = variables == variable
        member_values = values[:, is_member]
        totals[variable] = member_values.sum(axis=1)
        leading_columns[variable] = columns[is_member][member_values.argmax(axis=1)]
    get_column = cache(lambda name: features[name].to_numpy())
    return format_reasons(
        pd.DataFrame(totals, index=features.index),
        lambda variable, row: describe_feature(leading_columns[variable][row], _Row(get_column, row)),
    )


@dataclass(frozen=True, slots=True)
class _Row:
    """One row of the features, which is read many times faster than through pandas."""

    get_column: Callable[[str], np.ndarray]
    index: int

    def __getitem__(self, column: str) -> Any:
        return self.get_column(column).item(self.index)


def describe_feature(column: str, row: _Row | dict[str, Any]) -> str:
    """Return the latest value of the column's variable, and the column's own value if it is another."""
    variable = get_variable(column)
    title, value = get_variable_title(variable), row[column]
    if variable in load_concepts() or variable == "news2":
        if math.isnan(row[variable]):
            return f"{title} not measured"
        latest = f"{title} {_format_value(variable, row[variable])}"
        # A mean or an extreme that equals the latest value would only repeat it.
        is_repetition = value == row[variable] and re.search("_(mean|min|max)_", column)
        if column == variable or is_repetition:
            return latest
        return f"{latest} ({_describe_history(variable, column, row)})"
    if variable == CLOCK:
        return _describe_clock(column, row)
    if variable == "department_group":
        return f"Department group: {value}"
    if math.isnan(value):
        return "No surgery recorded" if variable == "hours_since_surgery" else f"{title} unknown"
    return _describe_derived_value(column, row)


def _format_value(variable: str, value: float) -> str:
    return format_number(round(value, 1)) if variable == "news2" else format_quantity(variable, value)


def _describe_history(variable: str, column: str, row: _Row | dict[str, Any]) -> str:
    suffix, value = column.removeprefix(f"{variable}_"), row[column]
    if suffix == "age_hours" or math.isnan(value):
        age = row[f"{variable}_age_hours"]
        return "measured in the last hour" if age < 1 else f"measured {age:.0f} h ago"
    match re.split(r"_(\d+)h$", suffix):
        case [statistic, hours, _] if statistic in STATISTICS:
            return f"{hours} h {STATISTICS[statistic]} {_format_value(variable, value)}"
        case ["change", hours, _]:
            return f"{format_change(variable, value) if value else 'unchanged'} in {hours} h"
        case ["rate", hours, _]:
            return f"measured in {value:.0%} of the last {hours} h"
        case ["trend"]:
            return f"{format_change(variable, value) if value else 'unchanged'} from its 24 h mean"
        case ["count"]:
            return f"measured in {value:.0f} h of the stay"
    return f"{suffix.replace('_', ' ')} {format_number(value)}"


def _describe_clock(column: str, row: _Row | dict[str, Any]) -> str:
    if column.startswith("hours_in_hospital"):
        return f"Hour {row['hour']} of the stay, {row['hours_in_hospital']:.0f} h in hospital"
    return f"Hour {row['hour']} of the stay"


def _describe_derived_value(column: str, row: _Row | dict[str, Any]) -> str:
    title, value = get_variable_title(get_variable(column)), row[column]
    if column in COMPONENTS:
        components = (describe_feature(name, row) for name in COMPONENTS[column] if not math.isnan(row[name]))
        return f"{title} {format_number(value)} ({', '.join(components)})"
    match re.split(r"_rate_(\d+)h$", column):
        case ["tests" | "signs" as kind, hours, _]:
            noun = "test results" if kind == "tests" else "vital signs"
            return f"{value:.1f} {noun} an hour in the last {hours} h"
        case ["kinds_of_test"]:
            return f"{value:.0f} kinds of test done"
        case ["age_years"]:
            return f"Age {math.floor(value)} years"
        case ["is_male"]:
            return "Male sex" if value else "Female sex"
        case ["hours_since_surgery"]:
            return f"Surgery {value:.0f} h ago"
    return f"{column.replace('_', ' ').capitalize()} {format_number(value)}"
