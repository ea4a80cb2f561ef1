"""Streams a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.core.errors import InputError
from wardwatch.readers import limits
from wardwatch.readers.columns import ColumnSpec, FileFormat
from wardwatch.readers.files import InputFile
from wardwatch.readers.header import Header, Scan, select_header
from wardwatch.readers.limits import MIB

BATCH_ROWS = 2**18
BATCH_BYTES = 64 * MIB


@contextmanager
def scan_parquet(file: InputFile, columns: Sequence[ColumnSpec], _format: FileFormat) -> Iterator[Scan]:
    with file.open_seekable() as stream:
        try:
            metadata = pq.read_metadata(stream)
            names = metadata.schema.to_arrow_schema().names
            header = select_header([(names, 0, "", 0)], columns, file.name)
            names_by_index = {index: names[index] for index in header.column_indices.values()}
            # Keep strings dictionary-encoded, so that their decoded size can be checked before decoding.
            parquet_file = pq.ParquetFile(
                stream,
                metadata=metadata,
                read_dictionary=set(names_by_index.values()) - _list_delta_encoded_columns(metadata),
                pre_buffer=False,
                buffer_size=MIB,
            )
        except pa.ArrowInvalid, OSError:
            raise InputError(f"{file.name}: the file is truncated or is not Parquet.") from None
        yield header, _iter_batches(parquet_file, names_by_index, header, file)


def _list_delta_encoded_columns(metadata: pq.FileMetaData) -> set[str]:
    """Arrow cannot read strings with a delta encoding of Parquet 2 as a dictionary."""
    return {
        column.path_in_schema
        for group in map(metadata.row_group, range(metadata.num_row_groups))
        for column in map(group.column, range(group.num_columns))
        if {"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"}.intersection(column.encodings)
    }


def _iter_batches(
    parquet_file: pq.ParquetFile, names_by_index: dict[int, str], header: Header, file: InputFile
) -> Iterator[pa.Table]:
    requested_names, metadata = list(names_by_index.values()), parquet_file.metadata
    column_indices = [
        index
        for index in range(metadata.num_columns)
        if metadata.schema.column(index).path in requested_names
    ]
    row_groups = map(metadata.row_group, range(metadata.num_row_groups))
    uncompressed_size = sum(
        group.column(index).total_uncompressed_size for group in row_groups for index in column_indices
    )
    limits.check_compression_ratio(file.name, file.size, uncompressed_size)
    batch_rows = int(np.clip(metadata.num_rows * BATCH_BYTES // max(uncompressed_size, 1), 1, BATCH_ROWS))
    last_row = 0
    for batch in parquet_file.iter_batches(batch_rows, columns=requested_names):
        _check_text_size(batch, file.name)
        cells = {index: batch[name] for index, name in names_by_index.items()}
        yield header.build_batch(cells, np.arange(last_row + 1, last_row + 1 + len(batch)))
        last_row += len(batch)


def _check_text_size(batch: pa.RecordBatch, file_name: str) -> None:
    lengths = [
        pc.binary_length(column.dictionary).take(column.indices)
        for column in batch.columns
        if pa.types.is_dictionary(column.type)
    ] + [pc.binary_length(column) for column in batch.columns if pa.types.is_string(column.type)]
    if any((pc.max(column_lengths).as_py() or 0) > limits.MAX_ROW_BYTES for column_lengths in lengths):
        raise InputError(f"{file_name}: has a cell over the limit of {limits.MAX_ROW_BYTES // MIB} MiB.")
    if (
        sum(pc.sum(column_lengths).as_py() or 0 for column_lengths in lengths)
        > limits.MAX_PARQUET_BATCH_BYTES
    ):
        raise InputError(
            f"{file_name}: {len(batch):,} of its rows unpack to more than the limit of "
            f"{limits.MAX_PARQUET_BATCH_BYTES // MIB:,} MiB. Save it as CSV."
        )
