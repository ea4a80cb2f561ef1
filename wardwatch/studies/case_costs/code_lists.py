"""Loads the lists of sepsis codes and chapters, from the default files or the user's."""

import re
from functools import cache
from pathlib import Path

import pyarrow as pa

from wardwatch.core.errors import InputError
from wardwatch.readers import ColumnSpec, list_files, read_table

DEFAULT_LISTS_DIRECTORY = Path(__file__).with_name("lists")
SEPSIS_LISTS = ("explicit", "infection", "organ_dysfunction")
_LEADING_ZEROS_HINT = "If a spreadsheet dropped leading zeros, format the column as text and restore them."


def load_sepsis_codes(path: Path | None) -> list[dict[str, str]]:
    path = path or DEFAULT_LISTS_DIRECTORY / "sepsis_codes.csv"
    rows = _read_rows(path, {"list_name": "list", "prefix": "prefix"})
    for row in rows:
        row["list_name"] = row["list_name"].lower().replace(" ", "_")
        if row["list_name"] not in SEPSIS_LISTS:
            raise InputError(f"{_format_location(row)}, column 'list': not one of {', '.join(SEPSIS_LISTS)}.")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.]*[-†*!+]?", row["prefix"]):
            raise InputError(
                f"{_format_location(row)}, column 'prefix': not the start of one code, such as A41."
            )
        if re.fullmatch(r"\d\d?(\.\d*)?", row["prefix"]):
            raise InputError(
                f"{_format_location(row)}, column 'prefix': has fewer than three digits. "
                f"{_LEADING_ZEROS_HINT}"
            )
    if all(row["list_name"] != "explicit" for row in rows):
        raise InputError(f"{path.name}: has no code in the list 'explicit'.")
    return _drop_source_columns(rows)


def load_chapters(path: Path | None, default_name: str) -> list[dict[str, str]]:
    columns = {"chapter": "chapter", "first_code": "first", "last_code": "last"}
    rows = _read_rows(path or DEFAULT_LISTS_DIRECTORY / f"{default_name}.csv", columns)
    for row in rows:
        first, last = (_normalize_code(row[bound]) for bound in ("first_code", "last_code"))
        if len(first) != len(last) or not "" < first <= last:
            problem = "'first' and 'last' must be equally long, and in order"
            raise InputError(f"{_format_location(row)}: {problem}. {_LEADING_ZEROS_HINT}")
        row.update(first_code=first, last_code=last)
    numeric_rows = [row for row in rows if row["first_code"].isdigit()]
    single_digit_rows = [row for row in numeric_rows if len(row["first_code"]) == 1]
    if single_digit_rows and len(single_digit_rows) < len(numeric_rows):
        raise InputError(
            f"{_format_location(single_digit_rows[0])}: has one digit where other rows have more. "
            f"{_LEADING_ZEROS_HINT}"
        )
    return _drop_source_columns(rows)


def is_same_system(first: str, second: str) -> bool:
    return _normalize_code(first) == _normalize_code(second)


def _normalize_code(code: str) -> str:
    return re.sub("[^A-Z0-9]", "", code.upper())


def _read_rows(path: Path, headers: dict[str, str]) -> list[dict[str, str]]:
    # Each plan of the tables asks for the lists, and the default ones cannot change.
    read = _read_default_list if path.parent == DEFAULT_LISTS_DIRECTORY else _read_list
    return read(path, **headers).to_pylist()


def _read_list(path: Path, **headers: str) -> pa.Table:
    header_by_column = {"coding_system": "coding_system"} | headers
    columns = [ColumnSpec(name, header=header, not_null=True) for name, header in header_by_column.items()]
    return read_table(list_files(path), columns)


_read_default_list = cache(_read_list)


def _format_location(row: dict[str, str]) -> str:
    return f"{row['source_file']}, row {row['source_row']}"


def _drop_source_columns(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    return [{name: cell for name, cell in row.items() if not name.startswith("source_")} for row in rows]
