"""Finds and lands the tables of a directory in which each table has files of its own name."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import pyarrow as pa

from wardwatch.core.errors import InputError
from wardwatch.readers import (
    ColumnSpec,
    FileFormat,
    InputFile,
    drop_superseded_rows,
    list_files,
    read_batches,
    write_batches,
)
from wardwatch.readers.columns import build_landed_schema
from wardwatch.readers.deliveries import DELIVERY_NAMING_HINT, parse_delivery_key


@dataclass(frozen=True)
class NamedTable:
    columns: Sequence[ColumnSpec]
    key: Sequence[str]
    """The landed columns by which a row of a later delivery supersedes an earlier one."""
    is_key_unique: bool = False
    """Two rows of one delivery with the same key are refused."""
    transform: Callable[[pa.Table], pa.Table] = lambda batch: batch


def find_table_files(
    path: Path, tables: Collection[str], required_tables: Collection[str]
) -> dict[str, list[InputFile]]:
    """Match names in either case, at any depth below `path`. Errors spell a table as `tables` does."""
    files = list_files(path)
    files_by_table = {
        table: [file for file in files if re.fullmatch(rf"{table}[\W\d_]*", file.stem, re.IGNORECASE)]
        for table in tables
    }
    for table, table_files in files_by_table.items():
        for first, second in pairwise(sorted(table_files, key=lambda file: parse_delivery_key(file.name))):
            if parse_delivery_key(first.name) == parse_delivery_key(second.name):
                raise InputError(
                    f"{first.name} and {second.name} are both the table {table}. Keep one. "
                    f"{DELIVERY_NAMING_HINT}"
                )
    if missing_tables := [table for table in required_tables if not files_by_table[table]]:
        names = ", and no ".join(f"{table}.csv or {table}.csv.gz" for table in missing_tables)
        raise InputError(f"{path}: found no {names}.")
    return {table.lower(): table_files for table, table_files in files_by_table.items()}


def land_named_tables(
    tables: Mapping[str, NamedTable],
    files_by_table: Mapping[str, Sequence[InputFile]],
    format: FileFormat,
    output_directory: Path,
) -> dict[str, int]:
    """Write one Parquet file per table, empty if the table has no file, and return the row counts."""
    counts = {}
    for name, table in tables.items():
        path = output_directory / f"{name}.parquet"
        batches = chain(
            [build_landed_schema(table.columns).empty_table()],
            read_batches(files_by_table[name], table.columns, format),
        )
        row_count = write_batches(map(table.transform, batches), path)
        superseded_count = drop_superseded_rows(
            path, table.key, "nowhere" if table.is_key_unique else "anywhere"
        )
        counts[name] = row_count - superseded_count
        if superseded_count:
            counts[f"{name}_superseded"] = superseded_count
    return counts


def append_time_zone(format: FileFormat, stays: pa.Table) -> pa.Table:
    """Add the column `time_zone`, which defines the hospital's calendar days."""
    return stays.append_column("time_zone", pa.repeat(format.time_zone, len(stays)))
