"""Parses text, ids and codes, reverting numeric coercion by a spreadsheet or pandas."""

from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.readers.cells import map_distinct_values, match_pattern, raise_for_invalid_cells
from wardwatch.readers.columns import InvalidCellError

# "Na" is sodium and "None" an oxygen device, so text has fewer missing-value markers than numbers.
MISSING_TEXT_MARKERS = ("", "NULL", "null", "\\N")
# Fixed-width exports pad with NUL.
_PADDING = "\0\t\n\v\f\r \u2009\u202f\u3000"
NUMERIC_COERCION_SUBSTITUTIONS = {"id": (r"^(\d+)[.,]0$", r"\1"), "code": (r"^(\d+),(\d\d?)$", r"\1.\2")}


def parse_strings(cells: pa.Array, type: str, missing_markers: Sequence[str]) -> pa.Array:
    if type != "note":
        # A column repeats a few values, which seldom need cleaning.
        distinct = cells.unique()
        with suppress(InvalidCellError):  # raised again below, with the index in `cells`
            if _clean_strings(distinct, type, missing_markers).equals(distinct):
                return cells
    return _clean_strings(cells, type, missing_markers)


def _clean_strings(cells: pa.Array, type: str, missing_markers: Sequence[str]) -> pa.Array:
    if not pc.all(pc.ascii_is_alnum(cells)).as_py():
        if not pc.all(pc.string_is_ascii(cells)).as_py():
            cells = pc.replace_substring(cells, "\u00a0", " ")
        cells = cells if type == "note" else pc.utf8_trim(cells, _PADDING)
        if type in NUMERIC_COERCION_SUBSTITUTIONS:
            cells = map_distinct_values(lambda distinct: _revert_numeric_coercion(distinct, type), cells)
    is_missing = pc.is_in(cells, pa.array([*MISSING_TEXT_MARKERS, *missing_markers]))
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells


def _revert_numeric_coercion(cells: pa.Array, type: str) -> pa.Array:
    raise_for_invalid_cells(
        match_pattern(cells, r"^\d([.,]\d+)?[eE]\+\d+$"),
        f"a spreadsheet took this {type} for a number, and may have rounded it. Export the column as text",
    )
    if type == "code":  # full-width digits would otherwise be stripped as punctuation
        cells = pc.utf8_normalize(cells, "NFKC")
    return pc.replace_substring_regex(cells, *NUMERIC_COERCION_SUBSTITUTIONS[type])
