"""Finds, keeps and removes patients' rows in a directory of Parquet tables.

A row belongs to a patient by its `patient_id`, or by a `stay_id` that some table ties to one.
"""

import re
import shutil
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from wardwatch.config.base import SourceSettings
from wardwatch.core.database import connect, quote_identifier, quote_literal
from wardwatch.core.files import replace_atomically
from wardwatch.core.pooled_ids import qualify_ids
from wardwatch.readers import ColumnSpec, list_files, read_table
from wardwatch.readers.strings import NUMERIC_COERCION_SUBSTITUTIONS


def read_patient_ids(file: Path) -> set[str]:
    listed_ids = read_table(list_files(file), [ColumnSpec("patient_id", "id", not_null=True)])
    return set(listed_ids["patient_id"].to_pylist())


def read_withdrawn_ids(source: SourceSettings) -> set[str]:
    return read_patient_ids(source.withdrawn) if source.withdrawn else set()


def expand_legacy_ids(patient_ids: Collection[str]) -> frozenset[str]:
    """Tables and models stored by 0.1.0 contain the id 12 as 12.0 or 12,0, if the raw file did."""
    numbers = [patient_id for patient_id in patient_ids if patient_id.isdecimal()]
    return frozenset([*patient_ids, *(number + suffix for number in numbers for suffix in (".0", ",0"))])


def normalize_legacy_ids(training_rows: pd.DataFrame) -> pd.DataFrame:
    """The reverse of `expand_legacy_ids`."""
    ids = training_rows.filter(["patient_id", "id"]).astype(str)
    return training_rows.assign(
        **ids.apply(lambda column: column.str.replace(*NUMERIC_COERCION_SUBSTITUTIONS["id"], regex=True))
    )


def remove_withdrawn(source: SourceSettings, landing_directory: Path) -> dict[str, int]:
    listed_ids = read_withdrawn_ids(source)
    patient_filter = PatientFilter.from_directory(landing_directory, expand_legacy_ids(listed_ids))
    rows = sum(patient_filter.remove_rows(file) for file in list_parquet_files(landing_directory))
    return {
        "withdrawn_patients": len(patient_filter.patient_ids),
        "withdrawn_rows": rows,
        "withdrawn_patients_not_in_files": len(listed_ids) - len(patient_filter.patient_ids),
    }


def redact_file_names(digests: Mapping[str, str], patient_ids: Collection[str]) -> dict[str, str]:
    """Replace each file name that is a patient's id. Every digest is kept."""
    return {
        f"withdrawn-{index}" if is_named_after_patient(name, patient_ids) else name: digest
        for index, (name, digest) in enumerate(digests.items())
    }


def is_named_after_patient(file_name: str, patient_ids: Collection[str]) -> bool:
    """True for a file whose stem is one of `patient_ids`, as in PhysioNet's layout."""
    return PurePosixPath(re.sub(r"(?i)\.gz$", "", file_name)).stem in patient_ids


def list_parquet_files(directory: Path) -> list[Path]:
    return sorted(directory.rglob("*.parquet"))


@dataclass(frozen=True)
class PatientFilter:
    patient_ids: frozenset[str]
    stay_ids: frozenset[str] = frozenset()

    @classmethod
    def from_directory(cls, landing_directory: Path, patient_ids: Collection[str]) -> PatientFilter:
        """Those of the patients who have rows in a landed directory, with their stays."""
        patient_filter = cls(frozenset(patient_ids))
        ids_by_column: dict[str, set[str]] = {"patient_id": set(), "stay_id": set()}
        for file in list_parquet_files(landing_directory) if patient_ids else ():
            for name in ids_by_column:
                ids_by_column[name] |= patient_filter.read_distinct_values(file, name)
        return cls(frozenset(ids_by_column["patient_id"]), frozenset(ids_by_column["stay_id"]))

    def __bool__(self) -> bool:
        return bool(self.patient_ids)

    def __or__(self, other: PatientFilter) -> PatientFilter:
        return PatientFilter(self.patient_ids | other.patient_ids, self.stay_ids | other.stay_ids)

    def with_qualified_ids(self, source_name: str) -> PatientFilter:
        """Return a filter that also matches the source's patients in tables of several sources."""
        return self | PatientFilter(
            qualify_ids(source_name, self.patient_ids), qualify_ids(source_name, self.stay_ids)
        )

    @property
    def ids_by_column(self) -> dict[str, frozenset[str]]:
        return {"patient_id": self.patient_ids, "stay_id": self.stay_ids}

    def count_rows(self, file: Path) -> int:
        condition = self._build_condition(file)
        return 0 if condition is None else ds.dataset(file).count_rows(filter=condition)

    def read_distinct_values(self, file: Path, column: str) -> set[str]:
        """Return the distinct values of `column` in the matching rows."""
        condition = self._build_condition(file)
        if condition is None or column not in pq.read_schema(file).names:
            return set()
        batches = ds.dataset(file).to_batches(columns=[column], filter=condition)
        return {str(value) for batch in batches for value in batch[column].unique().drop_null().to_pylist()}

    def copy_rows(self, file: Path, destination: Path) -> None:
        """Copy the matching rows, or the entire table if it has no id column."""
        condition = self._build_condition(file)
        if condition is None:
            shutil.copyfile(file, destination)
        else:
            _write_filtered(file, condition, destination)

    def remove_rows(self, file: Path) -> int:
        """Rewrite a table without the matching rows, and return their count."""
        if rows := self.count_rows(file):
            with replace_atomically(file) as temporary_path:
                _write_filtered(file, pc.invert(self._build_condition(file)), temporary_path)
        return rows

    def _build_condition(self, file: Path) -> ds.Expression | None:
        columns = pq.read_schema(file).names
        condition = None
        for name, ids in self.ids_by_column.items():
            if name in columns:
                matches = pc.field(name).cast(pa.string()).isin(pa.array(sorted(ids), pa.string()))
                condition = matches if condition is None else condition | matches
        return condition


def _write_filtered(file: Path, condition: ds.Expression, destination: Path) -> None:
    table = ds.dataset(file)
    with pq.ParquetWriter(destination, table.schema) as writer:
        for batch in table.to_batches(filter=condition, batch_readahead=2):
            if batch.num_rows:
                writer.write_batch(batch)


def list_patient_ids(landing_directory: Path) -> set[str]:
    with connect() as database:
        return {
            patient
            for file in list_parquet_files(landing_directory)
            if "patient_id" in pq.read_schema(file).names
            for (patient,) in database.execute(
                "select distinct patient_id::varchar from read_parquet(?) where patient_id is not null",
                [str(file)],
            ).fetchall()
        }


def compute_patient_digests(landing_directory: Path) -> Counter[str]:
    """A number for each patient that changes with their values, but not with the file that those came in."""
    digests: Counter[str] = Counter()
    stay_digests: list[tuple[str, int]] = []
    patient_by_stay: dict[str, str] = {}
    with connect() as database:
        for file in list_parquet_files(landing_directory):
            names = [name for name in pq.read_schema(file).names if name not in ("source_file", "source_row")]
            rows, digest = (
                f"read_parquet({quote_literal(file)})",
                f"sum(hash({', '.join(map(quote_identifier, names))}))",
            )
            if "patient_id" in names:
                sums = f"select patient_id::varchar, {digest} from {rows} group by all"
                digests.update(dict(database.execute(sums).fetchall()))
            elif "stay_id" in names:
                stay_digests += database.execute(
                    f"select stay_id::varchar, {digest} from {rows} group by all"
                ).fetchall()
            if {"patient_id", "stay_id"} <= set(names):
                pairs = f"select distinct stay_id::varchar, patient_id::varchar from {rows}"
                patient_by_stay.update(database.execute(pairs).fetchall())
    for stay, stay_digest in stay_digests:
        if stay in patient_by_stay:
            digests[patient_by_stay[stay]] += stay_digest
    return Counter({patient: digest for patient, digest in digests.items() if patient is not None})
