"""Lands the tables of events, from long or wide files that name the stay or the patient."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from wardwatch.core.errors import InputError
from wardwatch.readers import (
    ColumnSpec,
    FileFormat,
    InputFile,
    raise_for_invalid_rows,
    read_batches,
    read_header,
    write_batches,
)
from wardwatch.readers.columns import build_landed_schema
from wardwatch.readers.header import Header
from wardwatch.sources.ehr.layout import EVENT_TIME_COLUMNS, TABLES
from wardwatch.sources.ehr.validation import UNMATCHED_IDS_REASON
from wardwatch.sources.ehr.wide_tables import (
    LONG_COLUMNS,
    VariableColumn,
    list_variable_columns,
    unpivot_batch,
)
from wardwatch.sources.stay_assignment import StayAssigner, build_periods_query
from wardwatch.terminology import Terminology

# A bare date means the end of that day.
_STAYS_QUERY = """
    select stay_id, patient_id, admitted_at, least(
        discharged_at + to_days(1 - discharged_at_has_time::int), died_at + to_days(1 - died_at_has_time::int)
    ) as ended_at
    from stays
"""


class _Layout(NamedTuple):
    header: Header
    columns: list[ColumnSpec]
    variable_columns: Sequence[VariableColumn] = ()


@dataclass
class EventReader:
    database: DuckDBPyConnection
    """It has the view `stays` before the first file is read."""
    format: FileFormat
    terminology: Terminology
    unassigned_counts: Counter[str] = field(default_factory=Counter)
    """By table: rows that belong to no stay. They are not landed, since a withdrawal finds rows by stay."""
    by_patient_counts: Counter[str] = field(default_factory=Counter)
    """By table: raw rows that name a patient and no stay."""

    def land_table(
        self, table: str, files: Sequence[InputFile], columns: list[ColumnSpec], path: Path
    ) -> int:
        """Write the files to `path`, and return its row count. `columns` include `patient_id`."""
        schema = build_landed_schema(TABLES[table].columns)
        batches = (
            batch.select(schema.names) for file in files for batch in self._read_file(table, file, columns)
        )
        return write_batches(chain([schema.empty_table()], batches), path)

    def _read_file(self, table: str, file: InputFile, columns: list[ColumnSpec]) -> Iterator[pa.Table]:
        header, columns, variable_columns = self.detect_layout(table, file, columns)
        specs = {column.name: column for column in columns}
        has_patients = "patient_id" in header.column_indices
        if has_patients and "stay_id" in header.column_indices:
            specs["stay_id"] = replace(specs["stay_id"], not_null=False)
        has_rows = has_match = False
        cell_specs = [column.spec for column in variable_columns]
        for batch in read_batches([file], [*specs.values(), *cell_specs], self.format):
            if batch["stay_id"].null_count:
                self.by_patient_counts[table] += batch["stay_id"].null_count
                has_no_id = pc.and_(batch["stay_id"].is_null(), batch["patient_id"].is_null())
                raise_for_invalid_rows(
                    batch, has_no_id, header.get_raw_name(specs["stay_id"]), "the cell is empty"
                )
                batch = self._assigner.assign_stays(
                    batch, EVENT_TIME_COLUMNS[table], include_earlier=table == "measurements"
                )
            has_rows |= len(batch) > 0
            has_match = (
                has_match or batch["stay_id"].null_count < len(batch) or self._has_known_patient(batch)
            )
            for rows in unpivot_batch(batch, variable_columns) if variable_columns else [batch]:
                self.unassigned_counts[table] += rows["stay_id"].null_count
                yield rows.filter(rows["stay_id"].is_valid()) if rows["stay_id"].null_count else rows
        if has_rows and not has_match:
            raw_name = header.get_raw_name(specs["patient_id"])
            raise InputError(f"{file.name}, column {raw_name!r}: {UNMATCHED_IDS_REASON}")

    @cached_property
    def _assigner(self) -> StayAssigner:
        return StayAssigner(self.database, build_periods_query(_STAYS_QUERY))

    def _has_known_patient(self, batch: pa.Table) -> bool:
        patient_ids = self.database.sql("select distinct patient_id from stays").to_arrow_table()[
            "patient_id"
        ]
        return bool(pc.any(pc.is_in(batch["patient_id"], patient_ids)).as_py())

    def detect_layout(self, table: str, file: InputFile, columns: list[ColumnSpec]) -> _Layout:
        """Return the first layout that the file's header matches, or raise the error of the usual one."""
        by_stay = [
            _set_required(column, False) if column.name == "patient_id" else column for column in columns
        ]
        by_patient = [
            _set_required(column, column.name == "patient_id")
            if column.name in ("stay_id", "patient_id")
            else column
            for column in columns
        ]
        try:
            return _Layout(read_header(file, by_stay, self.format), by_stay)
        except InputError:
            with suppress(InputError):
                return _Layout(read_header(file, by_patient, self.format), by_patient)
            for long_columns in (by_stay, by_patient) if table == "measurements" else ():
                with suppress(InputError):
                    if layout := self._match_wide_layout(file, long_columns):
                        return layout
            raise

    def _match_wide_layout(self, file: InputFile, long_columns: list[ColumnSpec]) -> _Layout | None:
        """A wide file has a known variable among its headers, and neither `variable` nor `value`."""
        columns = [
            replace(column, required=column.not_null)
            for column in long_columns
            if column.name not in LONG_COLUMNS
        ]
        probes = [
            _set_required(column, False) for column in long_columns if column.name in ("variable", "value")
        ]
        header = read_header(file, [*columns, *probes], self.format)
        variable_columns = list_variable_columns(header, self.terminology)
        is_long = any(probe.name in header.column_indices for probe in probes)
        is_wide = not is_long and any(column.is_known for column in variable_columns)
        return _Layout(header, columns, variable_columns) if is_wide else None


def _set_required(column: ColumnSpec, is_required: bool) -> ColumnSpec:
    return replace(column, required=is_required, not_null=is_required)
