"""The one reader through which every source lands its files as typed tables."""

from wardwatch.readers.columns import ColumnSpec, FileFormat
from wardwatch.readers.deliveries import drop_superseded_rows
from wardwatch.readers.errors import raise_for_invalid_rows, require_rows
from wardwatch.readers.files import InputFile
from wardwatch.readers.interception import Parser, list_files
from wardwatch.readers.tables import land_table, read_batches, read_header, read_reference_rows, read_table
from wardwatch.readers.writing import write_batches, write_rows

__all__ = [
    "ColumnSpec",
    "FileFormat",
    "InputFile",
    "Parser",
    "drop_superseded_rows",
    "land_table",
    "list_files",
    "raise_for_invalid_rows",
    "read_batches",
    "read_header",
    "read_reference_rows",
    "read_table",
    "require_rows",
    "write_batches",
    "write_rows",
]
