"""Reads files as one typed table: in batches, in memory, or directly into Parquet."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.core.errors import InputError
from wardwatch.readers.columns import ARROW_TYPES, DEFAULT_FORMAT, ColumnSpec, FileFormat, build_landed_schema
from wardwatch.readers.convert import BatchConverter
from wardwatch.readers.delimited import scan_delimited
from wardwatch.readers.files import EXCEL_SUFFIXES, InputFile
from wardwatch.readers.header import Header, Scan
from wardwatch.readers.interception import InterceptedFile, ReadRequest
from wardwatch.readers.parquet import scan_parquet
from wardwatch.readers.workbook import scan_workbook
from wardwatch.readers.writing import write_batches

_SCANNERS = {".parquet": scan_parquet} | dict.fromkeys(EXCEL_SUFFIXES, scan_workbook)
TOTAL_ROW_LABELS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtergebnis", "totale")

RowFilter = Mapping[str, Collection[object]] | None


def read_header(
    file: InputFile, columns: Sequence[ColumnSpec], format: FileFormat = DEFAULT_FORMAT
) -> Header:
    """Return the header row, which is identified by matching `columns`."""

    def read_raw() -> Header:
        with _scan_file(file, columns, format) as (header, _):
            return header

    if isinstance(file, InterceptedFile):
        return file.interceptor.read_header(ReadRequest(file, columns, format, {}), read_raw)
    return read_raw()


def read_batches(
    files: Sequence[InputFile],
    columns: Sequence[ColumnSpec],
    format: FileFormat = DEFAULT_FORMAT,
    row_filter: RowFilter = None,
) -> Iterator[pa.Table]:
    """Yield typed batches in file order. `row_filter` maps column names to the values of the rows to keep."""
    for file in files:
        batches = _read_file_batches(file, columns, format, row_filter or {})
        if isinstance(file, InterceptedFile):
            batches = file.interceptor.read_batches(
                ReadRequest(file, columns, format, row_filter or {}), batches
            )
        yield from batches


def read_table(
    files: Sequence[InputFile],
    columns: Sequence[ColumnSpec],
    format: FileFormat = DEFAULT_FORMAT,
    row_filter: RowFilter = None,
) -> pa.Table:
    return pa.concat_tables(
        [build_landed_schema(columns).empty_table(), *read_batches(files, columns, format, row_filter)]
    )


def read_reference_rows(
    file: InputFile,
    columns: Sequence[ColumnSpec],
    format: FileFormat,
    row_filter: Mapping[str, Collection[object]],
) -> pa.Table:
    """Like `read_table`, for a table without patient data, such as a vocabulary. A cache may keep it."""
    if isinstance(file, InterceptedFile):
        request = ReadRequest(file, columns, format, row_filter)
        return file.interceptor.read_reference_rows(request, _read_file_batches(file, columns, format, {}))
    return read_table([file], columns, format, row_filter)


def land_table(
    files: Sequence[InputFile],
    columns: Sequence[ColumnSpec],
    output_path: Path,
    format: FileFormat = DEFAULT_FORMAT,
    row_filter: RowFilter = None,
) -> int:
    """Write the files as one Parquet file, and return its row count."""
    empty_table = build_landed_schema(columns).empty_table()
    return write_batches(chain([empty_table], read_batches(files, columns, format, row_filter)), output_path)


def _scan_file(
    file: InputFile, columns: Sequence[ColumnSpec], format: FileFormat
) -> AbstractContextManager[Scan]:
    """Return the file's header, and batches of unconverted cells with their `source_row`."""
    return _SCANNERS.get(file.suffix, scan_delimited)(file, columns, format)


def _read_file_batches(
    file: InputFile,
    columns: Sequence[ColumnSpec],
    format: FileFormat,
    row_filter: Mapping[str, Collection[object]],
) -> Iterator[pa.Table]:
    def rescan_columns(requested_columns: Sequence[ColumnSpec]) -> Iterator[pa.Table]:
        with _scan_file(file, [replace(column, required=False) for column in requested_columns], format) as (
            _,
            batches,
        ):
            yield from batches

    filters = [
        (c, pa.array(row_filter[c.name], ARROW_TYPES[c.type])) for c in columns if c.name in row_filter
    ]
    last_row = build_landed_schema(columns).empty_table()
    with _scan_file(file, columns, format) as (header, batches):
        converter = BatchConverter(file.name, header, columns, format, rescan_columns)
        for batch in batches:
            for column, values in filters:
                batch = batch.filter(pc.is_in(converter.convert_column(batch, column), values))
            converted = converter.convert_batch(batch)
            last_row = converted[-1:] or last_row
            yield converted
    for row in last_row.to_pylist():
        if any(
            str(row[column.name]).lower().rstrip(":") in TOTAL_ROW_LABELS
            for column in columns
            if column.not_null
        ):
            raise InputError(f"{file.name}, row {row['source_row']}: is a row of totals. Remove it.")
