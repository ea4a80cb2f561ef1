"""Lands all stays as one table, `hours`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain, combinations
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.core.database import connect
from wardwatch.core.errors import InputError
from wardwatch.readers import (
    ColumnSpec,
    FileFormat,
    InputFile,
    Parser,
    drop_superseded_rows,
    list_files,
    raise_for_invalid_rows,
    require_rows,
    write_batches,
)
from wardwatch.readers.columns import build_landed_schema
from wardwatch.readers.deliveries import DELIVERY_NAMING_HINT, parse_delivery_key
from wardwatch.readers.interception import NamedBatches
from wardwatch.readers.previous_landing import NO_PREVIOUS_LANDING, PreviousLanding
from wardwatch.readers.small_files import read_small_files
from wardwatch.sources.physionet2019.layout import CONCEPTS, DEMOGRAPHICS, HOUR_HEADER, LABEL_HEADER
from wardwatch.sources.physionet2019.settings import Settings

MAX_STAY_HOURS = 2 * 365 * 24

COLUMNS = [
    *(ColumnSpec(header.lower(), "number", header) for header in [*CONCEPTS, *DEMOGRAPHICS]),
    ColumnSpec("iculos", "integer", HOUR_HEADER, not_null=True),
    ColumnSpec("sepsislabel", "boolean", LABEL_HEADER, required=False),
]


def land_tables(
    settings: Settings, output_directory: Path, previous: PreviousLanding = NO_PREVIOUS_LANDING
) -> dict[str, int]:
    files = list_files(settings.path, [".psv"])
    stay_count = _count_stays(files)
    hours_path = output_directory / "hours.parquet"
    # A stay with several files is read again, since its superseded rows are validated and counted.
    file_counts = Counter(file.stem for file in files)
    old_files, _ = previous.split_files(file for file in files if file_counts[file.stem] == 1)
    old_names = {file.name for file in old_files}
    unread_files = [file for file in files if file.name not in old_names]
    batches = Parser(partial(_parse_stays, settings.format), settings.format).read_batches(unread_files)
    empty_table = _append_ids(build_landed_schema(COLUMNS).empty_table(), pa.array([], pa.string()))
    write_batches(chain([empty_table], (rows for _, rows in batches)), hours_path)
    with previous.add_rows(hours_path, old_files, "stay_id"):
        if stay_count < len(files):
            _reject_reused_stay_names(hours_path)
        superseded_count = drop_superseded_rows(hours_path, ["stay_id", "iculos"], key_label=HOUR_HEADER)

    rows = pq.read_table(hours_path, columns=["iculos", "sepsislabel", "source_file", "source_row"])
    is_out_of_range = pc.or_(pc.less(rows["iculos"], 0), pc.greater(rows["iculos"], MAX_STAY_HOURS))
    raise_for_invalid_rows(rows, is_out_of_range, HOUR_HEADER, f"outside 0 to {MAX_STAY_HOURS:,} hours")
    if labeled_row_count := pc.count(rows["sepsislabel"]).as_py():
        raise_for_invalid_rows(
            rows, rows["sepsislabel"].is_null(), LABEL_HEADER, "missing, though other rows are labelled"
        )
    return {
        "stays": stay_count,
        "rows": len(rows),
        "rows_superseded": superseded_count,
        "labelled_rows": labeled_row_count,
    }


def _count_stays(files: list[InputFile]) -> int:
    file_names_by_stay = defaultdict(list)
    for file in files:
        file_names_by_stay[file.stem].append(file.name)
    for names in file_names_by_stay.values():
        for first, second in combinations(names, 2):
            if parse_delivery_key(first) == parse_delivery_key(second):
                raise InputError(
                    f"{second}: this stay is given twice; it is also in {first}. {DELIVERY_NAMING_HINT}"
                )
    return len(file_names_by_stay)


def _parse_stays(format: FileFormat, files: Sequence[InputFile]) -> NamedBatches:
    unread_files = {file.name: file for file in files}
    for batch in read_small_files(files, COLUMNS, format):
        file_names = batch["source_file"].combine_chunks().dictionary_encode()
        stay_ids = pa.array(
            [unread_files.pop(name).stem for name in file_names.dictionary.to_pylist()], "string"
        )
        yield "hours", _append_ids(batch, stay_ids.take(file_names.indices))
    require_rows(list(unread_files.values()), row_count=0)


def _append_ids(rows: pa.Table, stay_ids: pa.Array) -> pa.Table:
    """The Challenge has no patient ids, so each stay counts as one patient."""
    return rows.append_column("stay_id", stay_ids).append_column("patient_id", stay_ids)


def _reject_reused_stay_names(hours_path: Path) -> None:
    """Reject a delivery that restarts its stay numbering, which would be mistaken for a correction."""
    with connect(spill_directory=hours_path.with_suffix(".spill")) as database:
        conflict = database.execute(
            """select min(source_file), max(source_file) from read_parquet(?) group by stay_id
            having min(source_file) < max(source_file)
                and min(age) < max(age) and min(hospadmtime) < max(hospadmtime)
            order by all limit 1""",
            [str(hours_path)],
        ).fetchone()
    if conflict:
        raise InputError(
            f"{conflict[1]}: has another Age and HospAdmTime than {conflict[0]}, so it seems to be another "
            "stay. Give it a unique name, or remove the earlier file."
        )
