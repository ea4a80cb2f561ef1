"""Size limits on input files. docs/reference/data.md states each limit."""

from wardwatch.core.errors import InputError

MIB = 2**20

MAX_FILE_COUNT = 1_000_000
MAX_COLUMN_COUNT = 20_000  # Excel has 16,384
MAX_ROW_BYTES = 8 * MIB
# Arrow allocates a cell in every column for an empty line, so empty lines can exhaust memory.
MAX_CELLS_PER_BYTE = 8
MAX_COMPRESSION_RATIO = 200
RATIO_EXEMPT_BYTES = 64 * MIB  # up to this uncompressed size, any ratio is accepted
MAX_PARQUET_BATCH_BYTES = 1024 * MIB
MAX_WORKBOOK_BYTES = 256 * MIB
MAX_UNCOMPRESSED_WORKBOOK_BYTES = 1536 * MIB
MAX_SHEET_CELLS = 30_000_000
MAX_STAY_FILE_BYTES = 16 * MIB
MAX_XML_BYTES = MIB


def check_compression_ratio(file_name: str, compressed_size: int, uncompressed_size: int) -> None:
    if uncompressed_size > max(RATIO_EXEMPT_BYTES, MAX_COMPRESSION_RATIO * compressed_size):
        raise InputError(
            f"{file_name}: unpacks to more than the limit of {MAX_COMPRESSION_RATIO} times its size. "
            "If you trust it, unpack it yourself or save it without compression."
        )


def check_column_count(file_name: str, column_count: int) -> None:
    if column_count > MAX_COLUMN_COUNT:
        raise InputError(f"{file_name}: has more than the limit of {MAX_COLUMN_COUNT:,} columns.")
