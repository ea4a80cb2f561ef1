"""Applies the gate to published tables, and to a model's tables over new files."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wardwatch.checks.gate.expectations import FINDERS, GateRules
from wardwatch.checks.gate.layouts import GATED_TABLES, LABEL_TABLES, SourceTables
from wardwatch.checks.gate.profile import InputProfile, measure_inputs
from wardwatch.checks.gate.training import list_missing_inputs, read_training_presence
from wardwatch.config.base import StudyInputs
from wardwatch.config.gate import GateSettings
from wardwatch.config.labels import LabelSettings
from wardwatch.config.loader import Study
from wardwatch.core.database import connect, quote_literal
from wardwatch.core.errors import InputError
from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.storage.models import get_source_files
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.stored_queries import get_table_name

if TYPE_CHECKING:
    from wardwatch.transform.compiled_queries import QueryRunner

log = logging.getLogger(__name__)


class InputGateError(InputError):
    """The data is readable, but a result from it would mislead."""


def list_gated_keys(study: Study[Any], table_keys: Iterable[str]) -> list[str]:
    """Return the warehouse keys that `measure_published_inputs` reads."""
    gated_keys = {f"{study.source.name}/{name}" for name in GATED_TABLES}
    return [study.source.landing_key, *sorted(gated_keys.intersection(table_keys))]


def measure_published_inputs(
    versions: Mapping[str, ArtifactVersion], inputs: StudyInputs, spill_directory: Path
) -> InputProfile:
    by_name = {key.partition("/")[2]: version for key, version in versions.items()}
    with connect(spill_directory=spill_directory) as database:
        tables = SourceTables(
            database,
            by_name,
            lambda name: by_name[name].get_table_sql(),
            lambda name: by_name["landing"].get_table_sql(name),
            by_name["landing"].list_tables(),
        )
        return measure_inputs(tables, inputs)


def validate_scoring_inputs(
    settings: GateSettings,
    study: Study[Any],
    model: ArtifactVersion,
    tables: QueryRunner,
    min_stay_hours: float = 0,
) -> list[str]:
    """Raise `InputGateError` unless the features' inputs are about as complete as in training.

    On a source that the model was not trained on, return the model's inputs that the files lack.
    """
    inputs = study.settings.get_inputs(study.source.traits).without_labels()
    presence = read_training_presence(get_source_files(model, tables.source_name), inputs)
    rules = GateRules(settings, inputs, presence)
    return _validate_model_inputs(rules, model, tables, min_stay_hours, excluded_tables=LABEL_TABLES)


def validate_evaluation_inputs(
    settings: GateSettings,
    study: Study[Any],
    model: ArtifactVersion,
    tables: QueryRunner,
    min_stay_hours: float = 0,
) -> list[str]:
    """Raise `InputGateError` unless the inputs suffice for the features and for the label.

    On a source that the model was not trained on, return the model's inputs that the files lack.
    """
    study_settings = study.settings
    if tables.is_training_source and (stored_label := model.spec.settings.get("label")):
        label_settings = load_stored_settings(LabelSettings, stored_label)
        study_settings = study_settings.model_copy(update={"label": label_settings})
    inputs = study_settings.get_inputs(study.source.traits)
    return _validate_model_inputs(GateRules(settings, inputs), model, tables, min_stay_hours)


def validate_profile(profile: InputProfile, rules: GateRules) -> None:
    # Importing Great Expectations takes longer than scoring a stay, so only a rejection pays for it.
    expectations = [expectation for find in FINDERS.values() for expectation in find(profile, rules)]
    if violations := [expectation for expectation in expectations if not expectation.is_within_limits]:
        from wardwatch.checks.gx_validation import validate_expectations

        result = validate_expectations("input_gate", violations)
        if not result.passed:
            raise InputGateError(f"The input gate refused these files: {result}")


def _validate_model_inputs(
    rules: GateRules,
    model: ArtifactVersion,
    tables: QueryRunner,
    min_stay_hours: float,
    excluded_tables: Iterable[str] = (),
) -> list[str]:
    profile = _measure_model_inputs(tables, rules.inputs, excluded_tables, min_stay_hours)
    names = [] if tables.is_training_source else list_missing_inputs(model, tables, rules.inputs, profile)
    if names:
        log.warning("These files lack inputs that the model was trained with: %s.", ", ".join(names))
    validate_profile(profile, rules)
    return names


def _measure_model_inputs(
    tables: QueryRunner, inputs: StudyInputs, excluded_tables: Iterable[str], min_stay_hours: float
) -> InputProfile:
    names = set(map(get_table_name, tables.queries.values()))
    source_tables = SourceTables(
        tables.database,
        names & set(GATED_TABLES) - set(excluded_tables),
        lambda name: tables.build_table(tables.get_query(name).key),
        lambda name: _read_parquet_sql(tables.landing_directory / f"{name}.parquet"),
        {binding.table for query in tables.queries.values() for binding in query.bindings},
        min_stay_hours,
    )
    return measure_inputs(source_tables, inputs)


def _read_parquet_sql(file: Path) -> str:
    return f"read_parquet({quote_literal(file)})"
