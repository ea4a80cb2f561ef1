"""The clinical variable behind each feature column, and its title."""

from functools import cache

from wardwatch.core.concepts import load_concepts

CLOCK = "clock"
# By the prefix of their columns' names.
DERIVED_TITLES = {
    "news2": "NEWS2",
    "sirs_criteria": "SIRS criteria",
    "shock_index": "Shock index",
    "urea_creatinine_ratio": "Urea over creatinine",
    "spo2_fio2_ratio": "SpO2/FiO2",
    "tests": "How much is tested",
    "signs": "How often vital signs are taken",
    "age_years": "Age",
    "is_male": "Sex",
    "department_group": "Department",
    "hours_since_surgery": "Time since surgery",
}
# The dictionary's descriptions of these are too long for a list.
SHORT_TITLES = {
    CLOCK: "Time since admission",
    "sbp": "Systolic pressure",
    "dbp": "Diastolic pressure",
    "map": "Mean arterial pressure",
    "temperature": "Temperature",
    "spo2": "SpO2",
    "fio2": "FiO2",
    "paco2": "PaCO2",
    "gcs": "Glasgow Coma Scale",
    "alert": "Alert",
    "neutrophil_fraction": "Neutrophils",
}


def is_time_feature(column: str) -> bool:
    return column in ("hour", "hours_recorded") or column.startswith("hours_in_") or column.endswith("_count")


@cache
def get_variable(column: str) -> str:
    """Return the concept or derived variable of a feature. Any other column is a variable of its own."""
    if is_time_feature(column) and not column.endswith("_count"):
        return CLOCK
    if column == "kinds_of_test":
        return "tests"
    prefixes = (name for name in (*load_concepts(), *DERIVED_TITLES) if f"{column}_".startswith(f"{name}_"))
    return max(prefixes, key=len, default=column)


@cache
def get_variable_title(variable: str) -> str:
    descriptions = {name: concept.description for name, concept in load_concepts().items()}
    titles = descriptions | SHORT_TITLES | DERIVED_TITLES
    return titles.get(variable, variable.replace("_", " ").capitalize())
