"""Reads, from a model's stored profile, how often each input was present in its training data."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from wardwatch.checks.gate.layouts import FEATURE_TABLES
from wardwatch.checks.gate.profile import InputProfile
from wardwatch.config.base import StudyInputs
from wardwatch.storage.models import get_source_files
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.bindings import Query
from wardwatch.transform.stored_queries import read_stored_queries

if TYPE_CHECKING:
    from wardwatch.transform.compiled_queries import QueryRunner

# The profile of these landed columns has zeros in place of blanks.
ZERO_FILLED_TABLE = "raw/cases"
# The columns of `stays` that are features, and that a source may lack.
STAY_INPUTS = ("age_years", "gestational_age_weeks", "hours_in_hospital_before")


def read_training_presence(model: ArtifactVersion, inputs: StudyInputs) -> dict[str, float]:
    """Return the fraction of training patients with a value, by column name."""
    presence: dict[str, float] = {}
    for key, column in model.read_json("profile")["columns"].items():
        table, _, name = key.partition(".")
        if table == ZERO_FILLED_TABLE:
            presence[name] = _estimate_positive_fraction(column)
            # A case with any one cost has itemized costs; the total is not one of them.
            if name.startswith("cost_") and name != "cost_total_costs":
                presence["itemized_costs"] = max(presence.get("itemized_costs", 0), presence[name])
        elif column["patients"] and name not in inputs.derived:
            fraction = column["patients_with_value"] / column["patients"]
            presence[name] = min(presence.get(name, 1), fraction)
    return presence | {
        name: presence[column] for name, column in inputs.profile_columns.items() if column in presence
    }


def list_missing_inputs(
    model: ArtifactVersion, tables: QueryRunner, inputs: StudyInputs, profile: InputProfile
) -> list[str]:
    """Return the variables and tables that the model's training data had, and no row of `profile` has."""
    presence = read_training_presence(get_source_files(model, tables.source_name), inputs)
    available = {name for name, count in profile.rejected.items() if count.matching < count.total}
    available |= {name for name, count in profile.groups[0].present.items() if count.matching}
    variables = [name for name in profile.groups[0].present if presence.get(name) and name not in available]
    if tables.has_model("stays"):
        stays = tables.database.sql(f"from {tables.build_table(tables.get_query('stays').key)}")
        columns = [name for name in STAY_INPUTS if presence.get(name) and name in stays.columns]
        variables += [name for name in columns if stays.count(name).fetchall() == [(0,)]]
    stored = read_stored_queries(model, tables.source_name).queries
    lost_tables = _list_staged_tables(stored) - _list_staged_tables(tables.queries.values())
    return [*variables, *(f"the table {name}" for name in FEATURE_TABLES if name in lost_tables)]


def _list_staged_tables(queries: Iterable[Query]) -> set[str]:
    """Return the staged tables that the queries read and their source has."""
    bindings = (binding for query in queries for binding in query.bindings if binding.key)
    return {str(binding.key).partition("/staged_")[2] for binding in bindings}


def _estimate_positive_fraction(column: dict[str, Any]) -> float:
    """Return a lower bound: the fraction in the bins that start at zero or above."""
    return sum(
        fraction for edge, fraction in zip(column["edges"], column["shares"][1:], strict=True) if edge >= 0
    )
