"""Labels raw files without a trained model, and lays out each onset's evidence."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from wardwatch.checks.gate.expectations import GateRules
from wardwatch.checks.gate.validation import (
    InputGateError,
    list_gated_keys,
    measure_published_inputs,
    validate_profile,
)
from wardwatch.config.base import Rows, StudyInputs, StudySettings
from wardwatch.config.labels import DEFINITIONS_WITHOUT_CULTURES, LabelSettings
from wardwatch.config.loader import Config, Source, Study
from wardwatch.config.traits import SourceTraits
from wardwatch.core.errors import WardwatchError
from wardwatch.ingestion.landing import land_source
from wardwatch.services.label_losses import Loss, list_losses
from wardwatch.storage.home import CONFIG_FILE, Home
from wardwatch.storage.store import ArtifactStore
from wardwatch.transform.builder import build_layer
from wardwatch.transform.plan import get_table_key, plan_tables

ORGANS = ("lung", "coagulation", "liver", "circulation", "brain", "kidney")
_LAYERS = ("staging", "clinical")


class LabelExportSettings(StudySettings):
    """Study settings that request only the tables that a label export needs."""

    label: LabelSettings = LabelSettings()

    def get_inputs(self, traits: SourceTraits) -> StudyInputs:
        return self.label.add_inputs(StudyInputs(), traits)

    def list_dbt_models(self, traits: SourceTraits) -> list[str]:
        return ["onset_evidence", "label_agreement", "rejected_measurements", "unused_entries"]

    def get_sql_settings(self, traits: SourceTraits) -> Mapping[str, Rows]:
        return self.label.get_sql_settings(traits)


@dataclass(frozen=True)
class LabelExport:
    onsets: pd.DataFrame
    agreement: pd.DataFrame
    open_stays: pd.DataFrame
    """The stays whose label is open, so that having no onset does not mean not septic."""
    events: pd.DataFrame
    """Every Adult Sepsis Event, with one row per criterion of organ dysfunction."""
    stay_count: int
    losses: list[Loss]
    error_message: str | None
    """Why these files could show no onset, whatever happened to the patients."""


class LabelGateError(InputGateError):
    """Carries the losses, which usually explain the rejection."""

    def __init__(self, message: str, losses: list[Loss]) -> None:
        super().__init__(message)
        self.losses = losses


def resolve_label_source(config: Config, name: str | None) -> tuple[Source, LabelSettings]:
    """The named or only source that can be labelled, with the label settings of the first study on it."""
    sources = {source.name: source for source in config.sources.values() if source.traits.has_time_series}
    if not sources:
        raise WardwatchError(
            "wardwatch.toml has no source of a kind that can be labelled: one with time series."
        )
    if name is None and len(sources) == 1:
        (name,) = sources
    if name not in sources:
        raise WardwatchError(
            f"Say whose layout the files have, with --source and one of {', '.join(sources)}."
        )
    labels = (
        value
        for study in config.studies.values()
        if any(member.source.name == name for member in study.list_members())
        for _, value in study.settings
        if isinstance(value, LabelSettings)
    )
    return sources[name], next(labels, LabelSettings())


def label_files(home: Home, source: Source, files: Path, label: LabelSettings) -> LabelExport:
    # Not `with_input_path`, which makes the inputs that only a label needs optional.
    input_source = Source(source.name, source.kind, source.settings.model_copy(update={"path": files}))
    study = Study("label", LabelExportSettings(source=source.name, label=label), (input_source,))
    with _create_temporary_warehouse(home, study) as warehouse:
        read_frame = partial(_read_table, warehouse, study)
        losses = list_losses(
            warehouse.get_current(source.landing_key).directory,
            read_frame("rejected_measurements"),
            read_frame("unused_entries"),
            study.settings.get_inputs(source.traits).label_concepts,
        )
        error_message = _find_missing_label_input(label.get_definition(source.traits), warehouse, study)
        if not error_message:
            try:
                _validate_inputs(home, study, warehouse)
            except InputGateError as error:
                raise LabelGateError(str(error), losses) from None
        stays = read_frame("stays")
        open_stays = stays[["stay_id", "patient_id"]].merge(read_frame("open_labels"), on="stay_id")
        return LabelExport(
            onsets=_join_evidence(read_frame("onsets"), read_frame("onset_evidence"), stays),
            agreement=read_frame("label_agreement").sort_values(["definition", "other_definition"]),
            open_stays=open_stays.sort_values("stay_id", ignore_index=True),
            events=read_frame("adult_sepsis_events").sort_values(["stay_id", "event_number", "criterion"]),
            stay_count=len(stays),
            losses=losses,
            error_message=error_message,
        )


@contextmanager
def build_in_temporary_warehouse(
    home: Home, study: Study[Any], *, is_gated: bool = False
) -> Iterator[Callable[[str], pd.DataFrame]]:
    """Build a study's tables in a temporary warehouse, and yield a reader that takes a dbt model name."""
    with _create_temporary_warehouse(home, study) as warehouse:
        if is_gated:
            _validate_inputs(home, study, warehouse)
        yield partial(_read_table, warehouse, study)


def _validate_inputs(home: Home, study: Study[Any], warehouse: ArtifactStore) -> None:
    inputs = study.settings.get_inputs(study.source.traits)
    versions = warehouse.read_snapshot(list_gated_keys(study, warehouse.read_catalog()))
    with home.scratch.create_directory() as spill_directory:
        profile = measure_published_inputs(versions, inputs, spill_directory / "spill")
    validate_profile(profile, GateRules(home.config.gate, inputs))


@contextmanager
def _create_temporary_warehouse(home: Home, study: Study[Any]) -> Iterator[ArtifactStore]:
    tables = plan_tables([study]).values()
    sorted_tables = sorted(
        tables, key=lambda t: _LAYERS.index(t.model.group) if t.is_source_table else len(_LAYERS)
    )
    with home.scratch.create_directory() as directory:
        (directory / CONFIG_FILE).touch()
        temporary_home = Home(directory)
        temporary_home.config = home.config  # Its empty settings would reset the memory budget.
        temporary_home.digests = replace(temporary_home.digests, reads_content=False)
        land_source(temporary_home, study.source)
        for _, layer in groupby(sorted_tables, key=lambda table: table.layer):
            build_layer(temporary_home, list(layer))
        yield temporary_home.warehouse


def _read_table(warehouse: ArtifactStore, study: Study[Any], model: str) -> pd.DataFrame:
    return pd.read_parquet(warehouse.get_current(get_table_key(study, model)).get_table_path())


def _find_missing_label_input(definition: str, warehouse: ArtifactStore, study: Study[Any]) -> str | None:
    if definition == "supplied":
        has_labels = warehouse.get_current(study.source.landing_key).metadata["labelled_rows"]
        return None if has_labels else "These files bring no labels of their own."
    coverage = _read_table(warehouse, study, "event_coverage")
    if not coverage["has_antimicrobial_feed"].any():
        return f"These files have no dose of a known antimicrobial, which {definition} needs."
    if definition == "adult_sepsis_event" and not coverage["has_blood_culture_feed"].any():
        return f"These files have no blood cultures, which {definition} needs. Choose another definition."
    if not coverage["has_culture_feed"].any() and definition not in DEFINITIONS_WITHOUT_CULTURES:
        return f"These files have no cultures, which {definition} needs. Try --definition sepsis3_no_culture."
    return None


def _join_evidence(onsets: pd.DataFrame, evidence: pd.DataFrame, stays: pd.DataFrame) -> pd.DataFrame:
    """One row per onset, with columns for the reading behind each organ's points."""
    table = stays[["stay_id", "patient_id", "admitted_at"]].merge(onsets, on="stay_id")
    hours = (table["onset_at"] - table["admitted_at"]) / pd.Timedelta(hours=1)
    table.insert(table.columns.get_loc("onset_at") + 1, "onset_hours", hours.round(2))
    integer_types = {"points": "Int64", "source_row": "Int64"}
    for organ in ORGANS:
        readings = evidence[evidence["organ"] == organ].drop(columns="organ").set_index("stay_id")
        table = table.join(
            readings.astype(integer_types).round({"value": 3}).add_prefix(f"{organ}_"), on="stay_id"
        )
    return table.sort_values("stay_id", ignore_index=True)
