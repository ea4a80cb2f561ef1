"""Lands a hospital's files as typed tables, with the mapping tables for its terms."""

import re
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from wardwatch.core.database import connect, quote_literal
from wardwatch.core.errors import InputError
from wardwatch.readers import (
    ColumnSpec,
    InputFile,
    drop_superseded_rows,
    land_table,
    list_files,
    read_header,
    write_rows,
)
from wardwatch.readers.previous_landing import NO_PREVIOUS_LANDING, PreviousLanding
from wardwatch.sources.category_terms import (
    build_category_table,
    build_department_table,
    build_stay_department_table,
)
from wardwatch.sources.drug_terms import build_drug_tables
from wardwatch.sources.ehr.events import EventReader
from wardwatch.sources.ehr.format_1_drugs import land_format_1_drug_tables, list_drug_rows
from wardwatch.sources.ehr.format_1_tables import land_format_1_tables
from wardwatch.sources.ehr.layout import EVENT_TIME_COLUMNS, TABLES, list_file_columns
from wardwatch.sources.ehr.settings import Settings
from wardwatch.sources.ehr.validation import (
    validate_decimal_marks,
    validate_foreign_keys,
    validate_identities,
    validate_stay_durations,
)
from wardwatch.sources.measurement_terms import build_measurement_tables
from wardwatch.sources.stay_assignment import MAX_STAY_DAYS
from wardwatch.sources.term_settings import build_terminology
from wardwatch.sources.term_tables import TermTable, land_term_tables
from wardwatch.terminology import Terminology

# By key of the setting `terms`: the table and column that it maps.
_CATEGORY_COLUMNS = {
    "sex": ("patients", "sex"),
    "result_status": ("measurements", "status"),
    "specimen": ("cultures", "specimen"),
    "result": ("cultures", "result"),
    "kind": ("devices", "kind"),
    "condition": ("diagnoses", "condition"),
    "category": ("notes", "category"),
}


def land_tables(
    settings: Settings, output_directory: Path, previous: PreviousLanding = NO_PREVIOUS_LANDING
) -> dict[str, int]:
    terminology = build_terminology(settings)
    files = list_files(settings.path)
    files_by_table = {table: _find_table_files(table, files, settings) for table in TABLES}
    counts = {"files_of_no_table": len(set(files).difference(*files_by_table.values()))}

    def get_raw_header(table: str, name: str, file_name: str) -> str | None:
        file = next(file for file in files if file.name == file_name)
        columns = _resolve_columns(table, settings)
        header = (
            event_reader.detect_layout(table, file, columns).header
            if table in EVENT_TIME_COLUMNS
            else read_header(file, columns, settings.format)
        )
        return header.names[header.column_indices[name]] if name in header.column_indices else None

    with (
        TemporaryDirectory(dir=output_directory) as spill_directory,
        connect(spill_directory=Path(spill_directory)) as database,
    ):
        event_reader = EventReader(database, settings.format, terminology)
        for table, table_files in files_by_table.items():
            path = output_directory / f"{table}.parquet"
            columns = _resolve_columns(table, settings)
            reused = previous if _can_reuse_table(previous, table) else NO_PREVIOUS_LANDING
            old_files, new_files = reused.split_files(table_files)
            if table in EVENT_TIME_COLUMNS:
                event_reader.land_table(table, new_files, columns, path)
            else:
                land_table(new_files, columns, path, format=settings.format)
            key = TABLES[table].key
            with reused.add_rows(path, old_files, key[0]):
                database.execute(f"create view {table} as from read_parquet({quote_literal(path)})")
                database.execute(
                    f"create table {table}_files as select source_file, count(*) as row_count "
                    f"from {table} group by all"
                )
                validate_identities(database, table, get_raw_header)
                superseded_count = drop_superseded_rows(path, key, TABLES[table].duplicate_scope)
            superseded_count += reused.counts.get(f"{table}_superseded", 0)
            counts |= {table: pq.read_metadata(path).num_rows} | (
                {f"{table}_superseded": superseded_count} if superseded_count else {}
            )
        validate_stay_durations(database, get_raw_header)
        validate_foreign_keys(database, get_raw_header)
        if not settings.format.decimal:
            validate_decimal_marks(database, get_raw_header)
        counts |= land_term_tables(_build_term_tables(terminology, settings), output_directory)
        land_format_1_drug_tables(settings, output_directory)
        land_format_1_tables(settings, list_drug_rows(output_directory), output_directory)
    unassigned_counts = +event_reader.unassigned_counts
    counts |= {f"{table}_of_no_stay": row_count for table, row_count in unassigned_counts.items()}
    counts |= {
        f"{table}_by_patient": row_count for table, row_count in event_reader.by_patient_counts.items()
    }
    write_rows(
        output_directory / "unassigned_rows.parquet",
        unassigned_counts.items(),
        raw_table="string",
        row_count="int64",
    )
    write_rows(
        output_directory / "conventions.parquet",
        [(settings.format.time_zone, settings.format.decimal, MAX_STAY_DAYS)],
        time_zone="string",
        decimal_mark="string",
        longest_stay_days="int64",
    )
    return counts


def _can_reuse_table(previous: PreviousLanding, table: str) -> bool:
    """False if the result can depend on raw rows that `previous` lacks.

    A new stay can change where a row by patient belongs, or whether a row is withdrawn. A new version of a
    stay or patient is validated against the superseded ones too.
    """
    missing_rows = f"{table}_by_patient" if table in EVENT_TIME_COLUMNS else f"{table}_superseded"
    return not (previous.counts.get("withdrawn_rows") or previous.counts.get(missing_rows))


def _find_table_files(table: str, files: list[InputFile], settings: Settings) -> list[InputFile]:
    if configured_patterns := settings.files.get(table):
        patterns = [
            f"*/{pattern}".lower()
            for pattern in (
                [configured_patterns] if isinstance(configured_patterns, str) else configured_patterns
            )
        ]
        table_files = [
            file for file in files if any(fnmatch(f"/{file.name}".lower(), pattern) for pattern in patterns)
        ]
    else:
        names = "measurements|flowsheets?" if table == "measurements" else table
        table_files = [file for file in files if re.match(rf"({names})($|[\W\d_])", file.stem, re.IGNORECASE)]
    if not table_files and TABLES[table].required:
        raise InputError(
            f"{settings.path}: found no file for the table {table}. "
            f"Name one {table}.csv, .parquet or .xlsx, or give its name in files.{table}."
        )
    if not table_files and configured_patterns:
        raise InputError(f"{settings.path}: no file matches the setting files.{table}.")
    return table_files


def _resolve_columns(table: str, settings: Settings) -> list[ColumnSpec]:
    """Return the table's column specs with the hospital's headers. A mapped column becomes required."""
    header_mapping = settings.columns.get(table, {})
    return [
        replace(column, header=header_mapping[column.headers[0]], required=True)
        if column.headers[0] in header_mapping
        else column
        for column in list_file_columns(table)
    ]


def _build_term_tables(terminology: Terminology, settings: Settings) -> list[TermTable]:
    return [
        *build_drug_tables(terminology, "drugs", "from drugs", settings.concentrations_mg_ml),
        *build_measurement_tables(
            terminology, settings, "measurements", "measurements", settings.format.decimal
        ),
        build_department_table(terminology, settings, "locations", "department", "is_intensive_care"),
        build_stay_department_table(terminology, "stays", "department"),
        *(
            build_category_table(terminology, key, table, column)
            for key, (table, column) in _CATEGORY_COLUMNS.items()
        ),
    ]
