"""Streams a delimited text file."""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import batched, chain

import numpy as np
import pyarrow as pa
import pyarrow.csv

from wardwatch.core.errors import InputError
from wardwatch.readers import limits
from wardwatch.readers.columns import ColumnSpec, FileFormat
from wardwatch.readers.files import InputFile
from wardwatch.readers.header import Header, Scan, find_header
from wardwatch.readers.limits import MIB
from wardwatch.readers.prefetch import iter_with_prefetch

BLOCK_BYTES = MIB
BLOCKS_PER_BATCH = 8
ENCODING_HINT = 'Save it as UTF-8, or set format.encoding, for example to "cp1252" or "utf-16".'


@contextmanager
def scan_delimited(file: InputFile, columns: Sequence[ColumnSpec], format: FileFormat) -> Iterator[Scan]:
    with file.open() as stream:
        chunks = filter(
            None, _transcode_to_utf8(iter(partial(stream.read, BLOCK_BYTES), b""), format.encoding)
        )
        try:
            first_chunk = next(chunks, b"").decode().removeprefix("\ufeff")
            header = find_header(first_chunk, columns, file.name)
            blocks = _limit_line_counts(
                chain([first_chunk[header.offset :].encode()], chunks), len(header.names), file.name
            )
            # Inflating, parsing and the caller's conversion each have a thread.
            with (
                closing(iter_with_prefetch(blocks)) as prefetched_blocks,
                closing(iter_with_prefetch(_iter_batches(prefetched_blocks, header, file.name))) as batches,
            ):
                yield header, batches
        except UnicodeError:
            raise InputError(f"{file.name}: is not in {format.encoding}. {ENCODING_HINT}") from None


def _transcode_to_utf8(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Yield blocks of whole characters. A block that is already valid UTF-8 needs no copy."""
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    for block in blocks:
        has_partial_character = bool(decoder.getstate()[0])
        is_valid = is_utf8 and not has_partial_character and _is_valid_utf8(block)
        yield block if is_valid else decoder.decode(block).encode()
    yield decoder.decode(b"", final=True).encode()


def _is_valid_utf8(block: bytes) -> bool:
    """Arrow validates in place and without the GIL, which `bytes.decode` does not."""
    offsets = pa.py_buffer(np.array([0, len(block)], np.int32))
    try:
        pa.StringArray.from_buffers(1, offsets, pa.py_buffer(block)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _limit_line_counts(blocks: Iterator[bytes], column_count: int, file_name: str) -> Iterator[bytes]:
    for block in blocks:
        if column_count > limits.MAX_CELLS_PER_BYTE:
            characters = np.frombuffer(block, np.uint8)
            line_count = max(
                (np.count_nonzero(characters == terminator) for terminator in b"\r\n" if terminator in block),
                default=0,
            )
            if line_count * column_count > limits.MAX_CELLS_PER_BYTE * MIB:
                max_line_count = limits.MAX_CELLS_PER_BYTE * MIB // column_count
                raise InputError(
                    f"{file_name}: has more than the limit of {max_line_count:,} empty or short lines "
                    "together."
                )
        yield block


def _iter_batches(blocks: Iterator[bytes], header: Header, file_name: str) -> Iterator[pa.Table]:
    """Parse each block while it is in the CPU's cache, and yield several at once to amortize conversion."""
    parser = _BlockParser(header, file_name)
    tables = filter(len, map(parser.parse_block, chain(blocks, [b"\n"])))
    yield from map(pa.concat_tables, batched(tables, BLOCKS_PER_BATCH, strict=False))
    if parser.partial_row:
        raise parser.build_unterminated_row_error()


class _BlockParser:
    """Parses consecutive blocks, which may end anywhere in a row, even inside a quoted cell.

    Arrow's streaming reader does the same at half the speed, and accepts an unclosed quote.
    """

    def __init__(self, header: Header, file_name: str) -> None:
        self._header = header
        self._file_name = file_name
        self._last_row = header.row
        self.partial_row = b""
        # This suffix closes any open quote and gives a block's last row too many cells, so Arrow returns
        # that row's text instead of parsing it.
        self._suffix = f'\x1f"{header.separator * len(header.names)}'.encode()
        self._column_indices = sorted(set(header.column_indices.values()))
        # Arrow passes row numbers to invalid_row_handler only when use_threads is False.
        self._read_options = pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(len(header.names)))), use_threads=False
        )
        self._convert_options = pyarrow.csv.ConvertOptions(
            include_columns=list(map(str, self._column_indices)),
            column_types={str(index): pa.string() for index in self._column_indices},
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        )

    def parse_block(self, block: bytes) -> pa.Table:
        """Return the rows that end in `block`, and keep the rest in `partial_row`."""
        if len(self.partial_row) > limits.MAX_ROW_BYTES:
            raise self.build_unterminated_row_error()
        # A final carriage return may be half of a line terminator.
        deferred = b"\r" if block.endswith(b"\r") else b""
        cells, (*ragged_rows, last_row) = self._read_rows(memoryview(block)[: len(block) - len(deferred)])
        for row in ragged_rows:
            if row.text.strip(f' \t\x1a"{self._header.separator}'):
                raise InputError(
                    f"{self._file_name}, row {self._last_row + row.number}: has {row.actual_columns} cells "
                    f"where the header has {row.expected_columns}. The file is truncated, "
                    f"or a cell has an unquoted {self._header.separator!r}."
                )
        row_numbers = np.arange(self._last_row + 1, self._last_row + last_row.number)
        if ragged_rows:
            row_numbers = np.delete(row_numbers, [row.number - 1 for row in ragged_rows])
        self._last_row += last_row.number - 1
        self.partial_row = last_row.text.encode().removesuffix(self._suffix) + deferred
        return self._header.build_batch(
            dict(zip(self._column_indices, cells.columns, strict=True)), row_numbers
        )

    def build_unterminated_row_error(self) -> InputError:
        return InputError(
            f"{self._file_name}, row {self._last_row + 1}: unterminated row. The file is truncated, a "
            f"quotation mark is not closed, "
            f"or the row is over the limit of {limits.MAX_ROW_BYTES // MIB} MiB."
        )

    def _read_rows(self, block: memoryview) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
        """Return the rows that have as many cells as the header, and the others."""
        ragged_rows = []

        def skip_row(row: pyarrow.csv.InvalidRow) -> str:
            ragged_rows.append(row)
            return "skip"

        # Arrow removes one leading byte order mark, which must not be a cell's.
        parts = (codecs.BOM_UTF8, self.partial_row, block, self._suffix, b"\n")
        # Arrow's pool reuses its pages, whereas each `bytes` of this size is mapped afresh.
        buffer = pa.allocate_buffer(sum(map(len, parts)))
        pa.FixedSizeBufferWriter(buffer).writelines(parts)
        self._read_options.block_size = len(buffer)
        parse_options = pyarrow.csv.ParseOptions(
            delimiter=self._header.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=skip_row,
        )
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(buffer), self._read_options, parse_options, self._convert_options
        )
        return cells, ragged_rows
