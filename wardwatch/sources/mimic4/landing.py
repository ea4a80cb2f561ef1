"""Lands the rows of MIMIC-IV whose items are mapped, streaming several tables at a time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.core.errors import InputError
from wardwatch.core.parallel import get_cpu_count
from wardwatch.readers import FileFormat, InputFile, read_batches, read_header, write_batches
from wardwatch.readers.columns import build_landed_schema
from wardwatch.sources.category_terms import build_category_table
from wardwatch.sources.drug_terms import build_drug_tables
from wardwatch.sources.measurement_terms import build_measurement_tables
from wardwatch.sources.mimic.columns import PATIENT
from wardwatch.sources.mimic.items import MEASUREMENT_ROWS, build_item_filter, read_items
from wardwatch.sources.mimic.settings import Settings
from wardwatch.sources.mimic.tables import (
    CHEST_IMAGING_PATTERN,
    STAYS_QUERY,
    apply_deliveries,
)
from wardwatch.sources.mimic4.layout import EVENT_KEYS, RADIOLOGY_DETAIL, REQUIRED_TABLES, TABLES
from wardwatch.sources.named_tables import find_table_files
from wardwatch.sources.stay_assignment import land_stay_periods
from wardwatch.sources.term_settings import build_terminology
from wardwatch.sources.term_tables import TermTable, land_term_tables

# Each thread buffers several blocks of its file, and chartevents sets the total time anyway.
_MAX_THREADS = 4

# An eMAR row has no route, and sometimes no name. Both are those of its order.
_DRUG_ROWS = """
    select drug, route, null::varchar as status, null::varchar as rate_unit from prescriptions
    union all
    select coalesce(medication, drug), route, event_txt, null from emar left join (
        select pharmacy_id, min(drug) as drug, min(route) as route from prescriptions
        where drug_type = 'MAIN' group by pharmacy_id
    ) using (pharmacy_id)
    union all
    select label, ordercategoryname, null, rateuom from inputevents join items using (itemid)
"""


def land_tables(settings: Settings, output_directory: Path) -> dict[str, int]:
    files_by_table = find_table_files(settings.path, [*TABLES, "radiology_detail"], REQUIRED_TABLES)
    if files_by_table["radiology"] and not files_by_table["radiology_detail"]:
        raise InputError(
            f"{settings.path}: found no radiology_detail.csv or radiology_detail.csv.gz, "
            "which identifies the chest reports in radiology."
        )
    items = _read_all_items()
    pq.write_table(items, output_directory / "items.parquet")
    chest_note_ids = _read_chest_note_ids(files_by_table["radiology_detail"], settings.format)
    transforms: dict[str, Callable[[pa.Table], pa.Table]] = {
        "labevents": _move_censored_results,
        "radiology": partial(_mark_chest_reports, chest_note_ids),
    }

    def land_named_table(table: str) -> int:
        columns = TABLES[table]
        batches = chain(
            [build_landed_schema(columns).empty_table()],
            read_batches(files_by_table[table], columns, settings.format, build_item_filter(items, table)),
        )
        return write_batches(
            map(transforms[table], batches) if table in transforms else batches,
            output_directory / f"{table}.parquet",
        )

    with ThreadPoolExecutor(min(get_cpu_count(), _MAX_THREADS)) as executor:
        counts = dict(zip(TABLES, executor.map(land_named_table, TABLES), strict=True))
    counts = apply_deliveries(output_directory, counts, EVENT_KEYS)
    land_stay_periods(output_directory, STAYS_QUERY)
    return counts | land_term_tables(_build_term_tables(settings), output_directory)


def _read_all_items() -> pa.Table:
    """MetaVision's tables have no suffix in MIMIC-IV, and CareVue's are gone."""
    items = read_items().filter(pc.field("raw_table") != "inputevents_cv")
    items = items.set_column(0, "raw_table", pc.replace_substring(items["raw_table"], "_mv", ""))
    return pa.concat_tables([items, read_items(Path(__file__).with_name("items.csv"))])


def _move_censored_results(results: pa.Table) -> pa.Table:
    """A result beyond the assay's range, such as <5 platelets, is only in `comments`, which is not landed."""
    comments = pc.if_else(results["valuenum"].is_null(), results["comments"], None)
    for words, comparator in (("less than", "<"), ("greater than", ">")):
        comments = pc.replace_substring_regex(comments, rf"(?i)^{words}", comparator)
    bounds = pc.struct_field(pc.extract_regex(comments, r"^(?P<bound>[<>] *\d*\.?\d+)\*?(?:\.\s|\.?$)"), 0)
    values = pc.coalesce(bounds, results["value"])
    return results.set_column(results.column_names.index("value"), "value", values).drop_columns("comments")


def _read_chest_note_ids(files: list[InputFile], format: FileFormat) -> set[str]:
    note_ids: set[str] = set()
    for file in files:
        # The row cache keeps a table only if it names the patient, which an extract need not do.
        header = read_header(file, [replace(PATIENT, required=False), *RADIOLOGY_DETAIL], format)
        columns = (PATIENT, *RADIOLOGY_DETAIL) if PATIENT.name in header.column_indices else RADIOLOGY_DETAIL
        for exams in read_batches([file], columns, format, {"field_name": ["exam_name"]}):
            is_chest = pc.match_substring_regex(exams["field_value"], CHEST_IMAGING_PATTERN, ignore_case=True)
            note_ids.update(exams["note_id"].filter(is_chest).to_pylist())
    return note_ids


def _mark_chest_reports(chest_note_ids: set[str], reports: pa.Table) -> pa.Table:
    """Add `is_chest`, and drop the text of the other reports, which no study reads."""
    is_chest = pa.array([note_id in chest_note_ids for note_id in reports["note_id"].to_pylist()], pa.bool_())
    text = pc.if_else(is_chest, reports["text"], None)
    return reports.set_column(reports.column_names.index("text"), "text", text).append_column(
        "is_chest", is_chest
    )


def _build_term_tables(settings: Settings) -> list[TermTable]:
    terminology = build_terminology(settings)
    tests = build_category_table(terminology, "specimen", "microbiologyevents", "test_name")
    return [
        *build_measurement_tables(terminology, settings, "chartevents, labevents", MEASUREMENT_ROWS),
        build_category_table(terminology, "specimen", "microbiologyevents", "spec_type_desc"),
        replace(tests, spec=tests.spec.model_copy(update={"name": "culture_test"})),
        *build_drug_tables(terminology, "prescriptions, emar, inputevents", _DRUG_ROWS),
    ]
