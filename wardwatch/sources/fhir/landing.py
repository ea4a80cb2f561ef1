"""Lands FHIR resources as flat tables, whose rows have a patient and, where one is found, a stay."""

from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from wardwatch.core.database import connect, quote_literal
from wardwatch.core.errors import InputError
from wardwatch.readers import Parser, list_files, write_rows
from wardwatch.sources.category_terms import build_category_table, build_department_table
from wardwatch.sources.drug_terms import build_drug_tables
from wardwatch.sources.fhir import medications, notes, observations, stays
from wardwatch.sources.fhir.files import SUFFIXES
from wardwatch.sources.fhir.layout import LAYOUTS
from wardwatch.sources.fhir.links import describe_links
from wardwatch.sources.fhir.parsing import create_parsing_macros, create_version_views, parse_resources
from wardwatch.sources.fhir.references import create_resource_views
from wardwatch.sources.fhir.settings import Settings
from wardwatch.sources.fhir.terms import register_term_functions
from wardwatch.sources.fhir.times import create_time_macros, infer_time_zone
from wardwatch.sources.measurement_terms import build_measurement_tables
from wardwatch.sources.stay_assignment import MAX_STAY_DAYS, PERIODS_FILE, land_stay_periods
from wardwatch.sources.term_settings import build_terminology
from wardwatch.sources.term_tables import TermTable, land_term_tables
from wardwatch.terminology import Terminology

_REQUIRED_TYPES = ("Patient", "Encounter", "Observation")
# Bulk data clients write their log beside the resources.
_LOG_FILE_STEM = "log"

_CONDITIONS = """
    select
        patient_id, encounter_id, parse_end(recorded_at) as recorded_at, parse_end(abated_at) as ended_at,
        get_icd_code(code) as code, get_first_code(verification) as status, source_file, source_row
    from conditions
"""
_PROCEDURES = """
    select
        patient_id, encounter_id, parse_start(performed_at) as started_at,
        parse_end(performed_end_at) as ended_at, has_time(performed_at) as has_time,
        select_procedure(code) as name, find_surgical_category(category) is not null as is_surgery,
        status, source_file, source_row
    from procedures
"""
# By landed table: its query, and the column whose time assigns a row that names no stay.
_EVENT_TABLES = {
    "measurements": (observations.MEASUREMENTS, "taken_at"),
    "cultures": (observations.CULTURES, "taken_at"),
    "drugs": (medications.DRUGS, "started_at"),
    "conditions": (_CONDITIONS, "recorded_at"),
    "procedures": (_PROCEDURES, "started_at"),
    "notes": (notes.NOTES, "written_at"),
}
_UNUSED_RESOURCES = f"""
    select *, count(*) as row_count from ({stays.UNUSED_QUERY} union all {observations.UNUSED_QUERY})
    group by all order by all
"""


def land_tables(settings: Settings, output_directory: Path) -> dict[str, int]:
    terminology = build_terminology(settings)
    files = [file for file in list_files(settings.path, SUFFIXES) if file.stem != _LOG_FILE_STEM]
    with (
        TemporaryDirectory(dir=output_directory) as temporary_directory,
        connect(spill_directory=Path(temporary_directory, "spill")) as database,
    ):
        create_parsing_macros(database, settings.time_zone)
        parser = Parser(
            partial(parse_resources, database, settings.time_zone),
            settings.time_zone,
            partial(describe_links, database),
        )
        create_version_views(database, parser.read_batches(files), Path(temporary_directory))
        query = "select resource_type, sum(count_all) from type_counts group by resource_type"
        resource_counts = Counter(dict(database.execute(query).fetchall()))
        _require_resource_types(resource_counts, settings.path)
        create_resource_views(database)
        time_zone = settings.time_zone or infer_time_zone(database)
        create_time_macros(database, time_zone)
        register_term_functions(database, terminology)
        notes.register_attachment_function(database)
        stays.create_stay_tables(database, str(settings.path))
        counts = _write_tables(database, output_directory)
    write_rows(
        output_directory / "conventions.parquet",
        [(time_zone, MAX_STAY_DAYS)],
        time_zone="string",
        longest_stay_days="int64",
    )
    counts["resources_of_other_types"] = sum(
        count for name, count in resource_counts.items() if name not in {*LAYOUTS, "Bundle"}
    )
    return counts | land_term_tables(_build_term_tables(terminology, settings), output_directory)


def _require_resource_types(resource_counts: Counter[str], path: Path) -> None:
    if missing_types := [name for name in _REQUIRED_TYPES if not resource_counts[name]]:
        raise InputError(
            f"{path}: found no resource of type {' or '.join(missing_types)}. "
            "Add them to the export, or set path to the directory that has all of its files."
        )


def _write_tables(database: DuckDBPyConnection, directory: Path) -> dict[str, int]:
    def write_table(name: str, query: str) -> int:
        path = directory / f"{name}.parquet"
        database.sql(query).write_parquet(str(path))
        row_count: int = pq.read_metadata(path).num_rows
        return row_count

    counts = {name: write_table(name, query) for name, query in stays.QUERIES.items()}
    write_table("unused_resources", _UNUSED_RESOURCES)
    land_stay_periods(
        directory, "select stay_id, patient_id, admitted_at, discharged_at as ended_at from stays"
    )
    for name, (query, time_column) in _EVENT_TABLES.items():
        assigned_query = f"""
            select coalesce(encounter_stays.stay_id, periods.stay_id) as stay_id,
                entries.* exclude (encounter_id)
            from ({query}) as entries
            left join encounter_stays using (encounter_id, patient_id)
            left join (
                from read_parquet({quote_literal(directory / PERIODS_FILE)})
                where {name == "measurements"} or not is_earlier
            ) as periods
                on entries.patient_id = periods.patient_id
                and {time_column} >= from_at and {time_column} < until_at
        """
        counts[name] = write_table(name, assigned_query)
    (directory / PERIODS_FILE).unlink()
    return counts


def _build_term_tables(terminology: Terminology, settings: Settings) -> list[TermTable]:
    return [
        *build_measurement_tables(terminology, settings, "measurements", "measurements"),
        *build_drug_tables(terminology, "drugs", "from drugs"),
        build_department_table(terminology, settings, "locations", "department"),
        build_category_table(terminology, "sex", "patients", "sex"),
        build_category_table(terminology, "result_status", "measurements", "status"),
        build_category_table(terminology, "specimen", "cultures", "specimen"),
        build_category_table(terminology, "kind", "procedures", "name"),
        build_category_table(terminology, "category", "notes", "category"),
    ]
