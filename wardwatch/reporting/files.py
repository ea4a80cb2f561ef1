"""Atomic writers for CSV and JSON result files."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic_core import to_json

from wardwatch.core.files import replace_atomically

# A spreadsheet runs a cell that starts like this as a formula.
FORMULA_START = re.compile(r"^(\s*[=+\-@]|[\t\r])")


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a CSV file that is safe to open in a spreadsheet: text that looks like a formula stays text."""
    escaped = frame.rename(columns=_escape_formula)
    for name in escaped.select_dtypes(include=["object", "string", "category"]):
        if escaped[name].dtype != "str" or any(map(FORMULA_START.match, escaped[name].dropna().unique())):
            escaped[name] = escaped[name].astype(object).map(_escape_formula)
    with replace_atomically(path) as temporary_path:
        # With this line ending, a carriage return inside a cell is quoted and cannot start a new row.
        escaped.to_csv(temporary_path, index=False, lineterminator="\r\n")


def write_json(content: Any, path: Path) -> None:
    """Write strict JSON: NumPy values and dataclasses become built-in types, and NaN and infinity null."""
    text = to_json(content, indent=2, inf_nan_mode="null", fallback=lambda array: array.tolist())
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(text + b"\n")
