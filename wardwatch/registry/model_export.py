"""Writes a model to one file that may leave the hospital."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wardwatch.core.errors import WardwatchError
from wardwatch.monitoring.profiles import ColumnProfile, Profile
from wardwatch.registry import audit
from wardwatch.registry.archive import (
    CARD_FILE,
    METRICS_FILE,
    Manifest,
    SharedMetrics,
    is_model_file,
    write_archive,
)
from wardwatch.registry.model_card import write_model_card
from wardwatch.registry.patient_data import contains_patient_data
from wardwatch.registry.state import RegistryState
from wardwatch.reporting.small_counts import MIN_DISPLAYED_COUNT, is_small_count
from wardwatch.storage.home import Home
from wardwatch.storage.integrity import measure_file_sizes
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY, find_model, get_promoted_model, read_metrics
from wardwatch.storage.versions import VERSION_FILE, ArtifactVersion
from wardwatch.transform.stored_queries import (
    QUERIES_FILE,
    QUERY_FORMAT,
    StoredQueries,
    is_staging_query,
    require_current_staged_shape,
)

PROFILE_FILE = "profile.json"
# A decile is one row's value. With this many patients, a displayable number lies between two deciles.
MIN_PATIENTS_FOR_DECILES = 10 * MIN_DISPLAYED_COUNT


def export_model(home: Home, study: str, file: Path, version: str | None = None) -> ArtifactVersion:
    """Export the model whose id starts with `version`, or else the promoted one, and return it."""
    model = find_model(home, study, version) if version else get_promoted_model(home, study)
    state = RegistryState.read(home, study)
    if not home.models.find(study, model.id):
        raise WardwatchError(f"Version {model.id} was {state.get_status(model.id)}, and its files are gone.")
    model.verify_files()
    if contains_patient_data(model):
        raise WardwatchError(
            f"Model {model.id} contains patient data, such as the training rows of an SVM, so it cannot be "
            "exported. Train a family that keeps none, such as trees or logistic regression."
        )
    if model.id in state.flagged:
        raise WardwatchError(f"Model {model.id} was built from data that has since been purged. Retrain it.")
    manifest = Manifest(
        study=study,
        version=model.id,
        release=model.spec.code,
        settings=model.spec.settings,
        operating_point=state.study_state.get_operating_point(model.id),
    )
    with home.scratch.create_directory() as directory:
        for name in _list_scoring_files(model):
            _copy_without_patient_data(model, name, directory)
        (directory / MODEL_RECORD_DIRECTORY).mkdir()
        metrics = select_shared_metrics(read_metrics(model))
        (directory / METRICS_FILE).write_text(metrics.model_dump_json(indent=1), encoding="utf-8")
        # Rendered from the exported files, so that it shows nothing that they omit.
        write_model_card(replace(model, directory=directory), None, directory / CARD_FILE)
        write_archive(manifest, directory, file)
    audit.record_action(home, "exported", "", study=study, model=model.id)
    return model


def select_shared_metrics(metrics: dict[str, Any]) -> SharedMetrics:
    """Omit the figures that the report suppresses, and small counts."""
    headline = {
        key: value
        for key, value in metrics["headline"].items()
        if key not in metrics.get("withheld", ()) and not (isinstance(value, int) and is_small_count(value))
    }
    intervals = {key: interval for key, interval in metrics["intervals"].items() if key in headline}
    return SharedMetrics.model_validate(metrics | {"headline": headline, "intervals": intervals})


def suppress_small_counts(column: ColumnProfile) -> ColumnProfile:
    """Return the column's profile without any count or value that describes only a few patients."""
    changes: dict[str, Any] = {}
    if is_small_count(column.patients_with_value):
        changes |= {"patients_with_value": 0, "missing": 1.0}
    elif is_small_count(column.patients - column.patients_with_value):
        changes |= {"patients_with_value": column.patients, "missing": round(column.missing, 1)}
    fractions = np.array(column.shares)
    fractions[fractions * column.patients_with_value < MIN_DISPLAYED_COUNT] = 0
    if column.patients_with_value < MIN_PATIENTS_FOR_DECILES or not fractions.any():
        changes |= {"edges": [], "shares": [0.0]}
    else:
        changes["shares"] = (fractions / fractions.sum()).tolist()
    return column.model_copy(update=changes)


def _list_scoring_files(model: ArtifactVersion) -> list[str]:
    """The record names input files, and a model's Parquet tables serve only its report."""
    names = [
        name
        for name in measure_file_sizes(model.directory)
        if name != VERSION_FILE
        and not name.startswith(f"{MODEL_RECORD_DIRECTORY}/")
        and not name.endswith(".parquet")
    ]
    for name in names:
        if not is_model_file(name):
            raise WardwatchError(f"Model {model.id} has the file {name}, whose format cannot be exported.")
    return names


def _copy_without_patient_data(model: ArtifactVersion, name: str, output_directory: Path) -> None:
    file, output_file = model.directory / name, output_directory / name
    output_file.parent.mkdir(parents=True, exist_ok=True)
    if file.name == QUERIES_FILE:
        stored = StoredQueries.model_validate_json(file.read_bytes())
        require_current_staged_shape(model, stored)
        queries = [query for query in stored.queries if not is_staging_query(query)]
        StoredQueries(format=QUERY_FORMAT, kind=stored.kind, queries=queries).write_file(output_file.parent)
    elif file.name == PROFILE_FILE:
        profile = Profile.model_validate_json(file.read_bytes())
        profile.columns = {name: suppress_small_counts(column) for name, column in profile.columns.items()}
        output_file.write_text(profile.model_dump_json(), encoding="utf-8")
    else:
        shutil.copyfile(file, output_file)
