"""Finds the versions and models in a home that contain given patients' data."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pyarrow.dataset as ds

from wardwatch.config.loader import Source
from wardwatch.core.errors import DamagedFileError
from wardwatch.ingestion.patients import PatientFilter, expand_legacy_ids, list_parquet_files
from wardwatch.storage.base_models import list_base_models
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows
from wardwatch.storage.versions import ArtifactVersion

SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class PatientDataLocations:
    source_name: str
    patients: PatientFilter
    landings: list[ArtifactVersion]
    """Every version of the source's landing that has their rows, current or not."""
    descendants: list[ArtifactVersion]
    """All that was built from those."""
    models: list[ArtifactVersion]
    """Built from those landings, or from purged ones while their training rows still list the patients.

    Models that were adapted from those are included.
    """

    @property
    def raw_files(self) -> list[str]:
        tables = [file for landing in self.landings for file in list_parquet_files(landing.directory)]
        return sorted(
            {name for file in tables for name in self.patients.read_distinct_values(file, "source_file")}
        )

    def count_rows(self, version: ArtifactVersion) -> int:
        patients = self.patients.with_qualified_ids(self.source_name)
        parts = version.get_parts()
        if parts.patch is None:
            return sum(map(patients.count_rows, list_parquet_files(version.directory)))
        unpatched_ids = patients.stay_ids - patients.read_distinct_values(parts.patch, "stay_id")
        return patients.count_rows(parts.patch) + replace(patients, stay_ids=unpatched_ids).count_rows(
            parts.base
        )

    def find_record_ids(self, column: str) -> frozenset[str]:
        """Return the values of `column` in the patients' rows."""
        versions = filter(is_intact, [*self.landings, *self.descendants])
        tables = [file for version in versions for file in list_parquet_files(version.directory)]
        return frozenset().union(*(self.patients.read_distinct_values(file, column) for file in tables))


def is_intact(version: ArtifactVersion) -> bool:
    try:
        version.verify_files()
    except DamagedFileError:
        return False
    return True


def uses_patient_ids(home: Home, source: Source, column: str) -> bool:
    """Whether `column` equals `patient_id` in the source, inferred from a sample of one stored table."""
    for version in filter(is_intact, home.warehouse.list_versions(f"{source.name}/*")):
        for table in map(ds.dataset, list_parquet_files(version.directory)):
            if {"patient_id", column} <= set(table.schema.names) and table.count_rows():
                rows = table.head(SAMPLE_ROWS, columns=list({"patient_id", column}))
                return rows[column].to_pylist() == rows["patient_id"].to_pylist()
    return False


def find_patient_data(home: Home, source: Source, patient_ids: Collection[str]) -> PatientDataLocations:
    patient_ids = expand_legacy_ids(patient_ids)
    patients, landings = PatientFilter(frozenset()), []
    for landing in filter(is_intact, home.warehouse.list_versions(source.landing_key)):
        if matches := PatientFilter.from_directory(landing.directory, patient_ids):
            patients |= matches
            landings.append(landing)
    landing_ids = {landing.id for landing in landings}

    def is_descendant(version: ArtifactVersion) -> bool:
        return version.spec.ancestors.get(source.landing_key) in landing_ids

    def was_trained_on_patients(model: ArtifactVersion) -> bool:
        rows = find_training_rows(home, model) if source.landing_key in model.spec.ancestors else None
        if rows is None:
            return False
        rows.verify_files()
        listed = PatientFilter(frozenset(patient_ids)).with_qualified_ids(source.name)
        return listed.count_rows(rows.get_table_path()) > 0

    models = [
        model
        for model in home.models.list_versions("*")
        if any(
            is_descendant(version) or was_trained_on_patients(version)
            for version in (model, *list_base_models(home, model))
        )
    ]
    return PatientDataLocations(
        source.name, patients, landings, list(filter(is_descendant, home.warehouse.list_versions())), models
    )
