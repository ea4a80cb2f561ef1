"""Which delivery a file belongs to, and how a later one supersedes rows of an earlier one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from wardwatch.core.database import connect, quote_identifier, quote_literal
from wardwatch.core.errors import InputError
from wardwatch.readers.files import get_natural_sort_key
from wardwatch.readers.writing import write_batches

DeliveryKey = tuple[tuple[int, ...], tuple[int, ...]]
# The scope within one delivery in which duplicate keys are allowed.
DuplicateScope = Literal["nowhere", "within_a_file", "anywhere"]

DELIVERY_NAMING_HINT = (
    "If one is a later delivery, put a higher number or a date such as 2024-01-31 in its path."
)
_MAX_IN_MEMORY_ROWS = 10_000
# Digits that imply no order: a part number, ".bz2", and an ambiguous day and month before a year.
_NON_ORDINAL_PATTERN = re.compile(
    r"(?<![a-z])part[ _-]?\d+|\.bz2|(?<!\d)(\d\d?[._-]){1,2}(?=(19|20)\d\d(?!\d))"
)


def parse_delivery_key(file_name: str) -> DeliveryKey:
    """Return a sort key: the integers in the file's directories and archives, then those in its base name."""
    directories, _, base_name = _NON_ORDINAL_PATTERN.sub("_", file_name.lower()).rpartition("/")
    return _extract_integers(directories), _extract_integers(base_name)


def drop_superseded_rows(
    parquet_path: Path, key: Sequence[str], duplicate_scope: DuplicateScope = "nowhere", key_label: str = ""
) -> int:
    """Drop rows whose `key` recurs in a later file, and return their count. Errors name it as `key_label`."""
    files = _list_source_files(parquet_path)
    if len(files) < 2 and duplicate_scope != "nowhere":
        return 0
    if _is_small_without_duplicates(parquet_path, key):
        return 0
    key_sql = ", ".join(map(quote_identifier, key))
    with connect(spill_directory=parquet_path.with_suffix(".spill")) as database:
        database.execute(
            f"create view stored as from read_parquet({quote_literal(parquet_path)}, file_row_number = true)"
        )
        duplicate_query = f"select 1 from stored group by {key_sql} having count(*) > 1 limit 1"
        if duplicate_scope == "nowhere" and not database.execute(duplicate_query).fetchall():
            return 0
        database.register("files", _build_file_order_table(files))
        database.execute("create view landed as from stored join files using (source_file)")
        if duplicate_scope != "anywhere":
            _raise_for_duplicate_keys(database, key, duplicate_scope, key_label or " and ".join(key))
        return _rewrite_without_superseded_rows(database, parquet_path, key)


def _is_small_without_duplicates(parquet_path: Path, key: Sequence[str]) -> bool:
    """Opening a database takes longer than counting a small file's keys in memory."""
    parquet_file = pq.ParquetFile(parquet_path)
    row_count = parquet_file.metadata.num_rows
    return row_count <= _MAX_IN_MEMORY_ROWS and (
        parquet_file.read(key).group_by(key).aggregate([]).num_rows == row_count
    )


def _extract_integers(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]+", text)))


def _list_source_files(parquet_path: Path) -> set[str]:
    parquet_file = pq.ParquetFile(parquet_path, read_dictionary=["source_file"])
    batches = parquet_file.iter_batches(2**20, columns=["source_file"])
    return {name for batch in batches for name in batch["source_file"].dictionary.to_pylist()}


def _build_file_order_table(files: set[str]) -> pa.Table:
    names = sorted(files, key=lambda name: (parse_delivery_key(name), get_natural_sort_key(name)))
    deliveries = [str(parse_delivery_key(name)) for name in names]
    return pa.table({"source_file": names, "file_number": range(len(names)), "delivery": deliveries})


def _raise_for_duplicate_keys(
    database: DuckDBPyConnection, key: Sequence[str], duplicate_scope: DuplicateScope, key_label: str
) -> None:
    key_sql = ", ".join(map(quote_identifier, [*key, "delivery"]))
    # Keys must be unique per row if duplicate_scope is "nowhere", and per file otherwise.
    first_row_sql = "source_row" if duplicate_scope == "nowhere" else "min(source_row)"
    duplicates = database.execute(
        f"""with units as (
            select {key_sql}, file_number, source_file, {first_row_sql} as first_row from landed group by all
        ),
        repeated as (select {key_sql} from units group by all having count(*) > 1 order by all limit 1)
        select file_number, source_file, first_row from units semi join repeated using ({key_sql})
        order by all limit 2"""
    ).fetchall()
    if duplicates:
        (_, first_file, first_row), (_, file, row) = duplicates
        hint = "" if file == first_file else f" {DELIVERY_NAMING_HINT}"
        raise InputError(
            f"{file}, row {row}: has the same {key_label} as {first_file}, row {first_row}.{hint}"
        )


def _rewrite_without_superseded_rows(
    database: DuckDBPyConnection, parquet_path: Path, key: Sequence[str]
) -> int:
    key_columns = list(map(quote_identifier, key))
    same_key = " and ".join(f"landed.{name} is not distinct from latest.{name}" for name in key_columns)
    superseded_indices = database.sql(
        f"""with latest as (
            select {", ".join(key_columns)}, max(file_number) as file_number from landed
            group by all having min(file_number) < max(file_number)
        )
        select file_row_number from landed
        semi join latest on {same_key} and landed.file_number < latest.file_number"""
    ).fetchnumpy()["file_row_number"]
    if len(superseded_indices):
        # Filter by row index, so that the remaining rows keep their order and types.
        parquet_file, temporary_path = pq.ParquetFile(parquet_path), parquet_path.with_suffix(".draft")
        is_kept = np.ones(parquet_file.metadata.num_rows, bool)
        is_kept[superseded_indices] = False
        sizes = [
            parquet_file.metadata.row_group(group_index).num_rows
            for group_index in range(parquet_file.num_row_groups)
        ]
        masks = np.split(is_kept, np.cumsum(sizes)[:-1])
        write_batches(
            (parquet_file.read_row_group(group_index).filter(mask) for group_index, mask in enumerate(masks)),
            temporary_path,
        )
        temporary_path.replace(parquet_path)
    return len(superseded_indices)
