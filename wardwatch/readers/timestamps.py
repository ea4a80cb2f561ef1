"""Parses common date and time formats by rewriting them as ISO 8601, and converts times to UTC."""

from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.readers.cells import (
    apply_to_cells,
    cast_cells,
    has_match,
    match_pattern,
    raise_for_invalid_cells,
)
from wardwatch.readers.columns import FileFormat

NAIVE_TIMESTAMP = pa.timestamp("us")
UTC_TIMESTAMP = pa.timestamp("us", "UTC")
NOT_A_DATE = "not a date. Write it as 2024-01-31 or 2024-01-31 14:30"
TIME_OF_DAY_PATTERN = r"\d:\d\d|^\d{8}T?\d{4}|^\d{4,5}[.,]0*[1-9]\d*$"

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_AMBIGUOUS_DATE_PATTERN = r"^(\d\d?)[/-](\d\d?)[/-](\d{4})"
_AMBIGUOUS_SHORT_DATE_PATTERN = r"^(\d\d?)[/-](\d\d?)[/-](\d\d?)($|[ ,T])"
_MONTH_NAME_PATTERN = rf"(?:{'|'.join(_MONTHS).upper()})[A-Z]*\.?"
# The groups are the text before a final two-digit year, the year, and the separator after it.
_SHORT_YEAR_PATTERN = (
    rf"^(\d\d?[/-]\d\d?[/-]|\d\d?\. ?\d\d?\. ?|\d\d?[. /-]*{_MONTH_NAME_PATTERN}[, /-]*"
    rf"|{_MONTH_NAME_PATTERN} \d\d?,? +)(\d\d)($|[ ,T]|:\d\d:)"
)
# POSIX strptime reads %y as 1969 to 2068.
_DEFAULT_LATEST_YEAR = 2068
# Serials start at 3000 (March 1908), so that a bare year is not taken for one.
_SERIAL_DATE_PATTERN = r"^([3-9]\d{3}|[1-9]\d{4})([.,]\d+)?$"
# The 1900 system counts 29 February 1900, which did not exist, so its later dates count from 30 December.
_EXCEL_EPOCHS = {1900: datetime(1899, 12, 30), 1904: datetime(1904, 1, 1)}
_UTC_OFFSET_PATTERN = r"(Z|[+-]\d\d(:?\d\d)?)$"
_ISO_SUBSTITUTIONS = [
    (r"^(\d\d?)\. ?(\d\d?)\. ?(\d{4})", r"\3-\2-\1"),
    (r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3"),
    (r"^(\d{4})(\d\d)(\d\d)T?(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d{4})(\d\d)(\d\d)T?(\d\d)(\d\d)", r"\1-\2-\3 \4:\5"),
    (r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3"),
    (r"^(\d{4})-(\d)-", r"\1-0\2-"),
    (r"^(\d{4}-\d\d)-(\d)(\D|$)", r"\1-0\2\3"),
    (r"^(.{10})(?:T|,? +|:)(\d)", r"\1 \2"),
    (r" (\d):", r" 0\1:"),
    (r"(:\d\d)[.,](\d{1,6})\d*", r"\1.\2"),
    (r" ?(UTC|GMT)$", "Z"),
    (r"(:[\d.]+) (?:UTC|GMT)?([+-]\d\d)", r"\1\2"),
]


def detect_date_order(cells: pa.Array) -> str | None:
    """Return "dmy" or "mdy" if some cell has a day above 12, and None otherwise.

    24/01/31 may start with its year, so a two-digit year can prove only "mdy".
    """
    day_pattern = r"(1[3-9]|[23]\d)"
    if has_match(cells, rf"^{day_pattern}[/-]\d\d?[/-]\d{{4}}"):
        return "dmy"
    return "mdy" if has_match(cells, rf"^\d\d?[/-]{day_pattern}[/-]\d\d") else None


def has_ambiguous_date_order(cells: pa.Array) -> bool:
    return has_match(cells, f"{_AMBIGUOUS_DATE_PATTERN}|{_AMBIGUOUS_SHORT_DATE_PATTERN}")


def require_century(cells: pa.Array, format: FileFormat) -> None:
    """Reject two-digit years unless `format.latest_year` is set. Birth years span more than any default."""
    if format.latest_year is None:
        raise_for_invalid_cells(
            match_pattern(pc.utf8_upper(cells), _SHORT_YEAR_PATTERN),
            "a two-digit year of birth has no century. Set format.latest_year to the year of the export",
        )


def parse_dates(cells: pa.Array, date_order: str | None, format: FileFormat) -> pa.Array:
    """Return the calendar date as written, ignoring any time or UTC offset."""
    days = pc.replace_substring_regex(_to_iso_8601(cells, date_order, format), r" \d\d:\d\d.*", "")
    return cast_cells(days, pa.date32(), NOT_A_DATE)


def parse_timestamps(cells: pa.Array, date_order: str | None, format: FileFormat) -> pa.Array:
    cells = _to_iso_8601(cells, date_order, format)
    is_morning, is_afternoon = (
        match_pattern(cells, " (0[1-9]|1[0-2]):.*AM"),
        match_pattern(cells, " (0[1-9]|1[0-2]):.*PM"),
    )
    is_12_hour = pc.or_(is_morning, is_afternoon)
    without_meridiem = pc.replace_substring_regex(
        pc.replace_substring(cells, " 12:", " 00:"), " ?[AP]M ?", ""
    )
    cells = pc.if_else(is_12_hour, without_meridiem, cells)
    has_offset = match_pattern(cells, r":\d\d[\d.]*" + _UTC_OFFSET_PATTERN)
    afternoon_shift = pc.if_else(is_afternoon, 12 * 3600, 0).cast(pa.duration("s"))
    aware_times = pc.add(
        cast_cells(pc.if_else(has_offset, cells, None), UTC_TIMESTAMP, NOT_A_DATE), afternoon_shift
    )
    local_times = pc.add(
        cast_cells(pc.if_else(has_offset, None, cells), NAIVE_TIMESTAMP, NOT_A_DATE), afternoon_shift
    )
    return pc.coalesce(aware_times.cast(NAIVE_TIMESTAMP), to_utc(local_times, format))


def to_utc(local_times: pa.Array, format: FileFormat) -> pa.Array:
    if format.time_zone == "UTC":
        return local_times
    ambiguous_policy = {"first": "earliest", "second": "latest", None: "raise"}[format.repeated_hour]
    return apply_to_cells(
        lambda chunk: pc.assume_timezone(
            chunk, format.time_zone, ambiguous=ambiguous_policy, nonexistent="latest"
        ),
        local_times,
        'ambiguous local time at the end of daylight saving. Set format.repeated_hour to "first" or "second"',
    ).cast(NAIVE_TIMESTAMP)


def _expand_serial_dates(cells: pa.Array, excel_epoch: int | None) -> pa.Array:
    is_serial = match_pattern(cells, _SERIAL_DATE_PATTERN)
    if excel_epoch is None:
        raise_for_invalid_cells(
            is_serial,
            "a number, not a date. If it is a spreadsheet's serial date, set format.excel_epoch to 1900, "
            "or to 1904 if the workbook uses that date system",
        )
        return cells
    days = pc.replace_substring(pc.if_else(is_serial, cells, None), ",", ".").cast(pa.float64())
    elapsed = pc.round(pc.multiply(days, 86_400)).cast(pa.int64()).cast(pa.duration("s"))
    times = pc.add(pa.scalar(_EXCEL_EPOCHS[excel_epoch], pa.timestamp("s")), elapsed)
    return pc.coalesce(times.cast(pa.string()), cells)


def _expand_short_years(cells: pa.Array, date_order: str | None, latest_year: int) -> pa.Array:
    if date_order is None:
        raise_for_invalid_cells(
            match_pattern(cells, _AMBIGUOUS_SHORT_DATE_PATTERN),
            'ambiguous order of day, month and year. Set format.date_order to "dmy", "mdy" or "ymd"',
        )
    if date_order == "ymd":
        cells = pc.replace_substring_regex(cells, r"^(\d\d)[./-](\d\d?)[./-](\d\d?)($|[ ,T])", r"\3.\2.\1\4")
    if not has_match(cells, _SHORT_YEAR_PATTERN):
        return cells
    century, last_short_year = divmod(latest_year, 100)
    short_years = pc.replace_substring_regex(cells, _SHORT_YEAR_PATTERN + ".*", r"\2")
    current, previous = (
        pc.replace_substring_regex(cells, _SHORT_YEAR_PATTERN, rf"\1{prefix:02}\2\3")
        for prefix in (century, century - 1)
    )
    return pc.if_else(pc.less_equal(short_years, f"{last_short_year:02}"), current, previous)


def _to_iso_8601(cells: pa.Array, date_order: str | None, format: FileFormat) -> pa.Array:
    cells = _expand_serial_dates(pc.utf8_upper(cells), format.excel_epoch)
    cells = _expand_short_years(cells, date_order, format.latest_year or _DEFAULT_LATEST_YEAR)
    if date_order not in ("dmy", "mdy"):
        raise_for_invalid_cells(
            match_pattern(cells, _AMBIGUOUS_DATE_PATTERN),
            'ambiguous order of day and month. Set format.date_order to "dmy" or "mdy"',
        )
    substitutions = [
        (_AMBIGUOUS_DATE_PATTERN, r"\3-\2-\1" if date_order == "dmy" else r"\3-\1-\2"),
        *_ISO_SUBSTITUTIONS,
    ]
    if has_match(cells, r"^[\d. /-]{0,4}[A-Z]{3}"):
        for month_number, month in enumerate(_MONTHS, 1):
            month_pattern = rf"{month.upper()}[A-Z]*\.?"
            substitutions.insert(
                0, (rf"^(\d\d?)[. /-]*{month_pattern}[, /-]*(\d{{4}})", rf"\2-{month_number}-\1")
            )
            substitutions.insert(0, (rf"^{month_pattern} (\d\d?),? +(\d{{4}})", rf"\2-{month_number}-\1"))
    for pattern, replacement in substitutions:
        cells = pc.replace_substring_regex(cells, pattern, replacement, max_replacements=1)
    return cells
