"""Converts cells to typed columns, and reports the file, row and column of an invalid cell."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.readers import ages, numbers, strings, timestamps
from wardwatch.readers.cells import (
    cast_cells,
    map_distinct_values,
    match_pattern,
    raise_for_invalid_cells,
    try_cast,
)
from wardwatch.readers.columns import (
    ARROW_TYPES,
    ColumnSpec,
    FileFormat,
    InvalidCellError,
    build_landed_schema,
)
from wardwatch.readers.errors import build_cell_error, raise_for_invalid_rows
from wardwatch.readers.header import Header

MISSING_VALUE_MARKERS = (
    "",
    "null",
    "\\n",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "nat",
    "none",
    "-",
    "–",
    "—",
    ".",
)
TRUE_VALUES = ("1", "1.0", "true", "t", "yes", "y", "ja", "wahr", "oui", "vrai")
FALSE_VALUES = ("0", "0.0", "false", "f", "no", "n", "nein", "falsch", "non", "faux")
_NUMBER_TYPES = ("number", "integer", "age")
_TIME_TYPES = ("date", "timestamp", "birth")

Lookahead = Callable[[Sequence[ColumnSpec]], Iterable[pa.Table]]


class BatchConverter:
    """Converts the batches of one file, which must all use one decimal mark and one date order.

    `lookahead` rescans the given columns of the entire file when a batch leaves either one ambiguous.
    """

    def __init__(
        self,
        file_name: str,
        header: Header,
        columns: Sequence[ColumnSpec],
        format: FileFormat,
        lookahead: Lookahead,
    ) -> None:
        self._file_name = file_name
        self._header = header
        self._columns = columns
        self._format = format
        self._lookahead = lookahead
        self._decimal_mark: str | None = format.decimal
        self._date_order: str | None = format.date_order
        self._has_searched_decimal_mark = False
        self._file_names = pa.array([], pa.string())
        self._iso_cells = pa.array([], pa.string())
        """The last cells that were cast as timestamps, so that their `has_time` needs no second cast."""
        # These delimiters are usual in locales that use "." as the thousands separator.
        self._allows_point_grouping = header.separator in (";", "\t")

    def convert_batch(self, table: pa.Table) -> pa.Table:
        converted_columns = {column.name: self.convert_column(table, column) for column in self._columns}
        provenance_columns = {
            "source_file": self._repeat_file_name(len(table)),
            "source_row": table["source_row"],
        }
        result = pa.table(converted_columns | provenance_columns).cast(build_landed_schema(self._columns))
        if all(cells.null_count for cells in converted_columns.values()):
            result = result.filter(reduce(pc.or_, map(pc.is_valid, converted_columns.values())))
        for column in self._columns:
            if column.not_null and column.name in table.column_names and result[column.name].null_count:
                raise_for_invalid_rows(
                    result,
                    result[column.name].is_null(),
                    self._header.get_raw_name(column),
                    "the cell is empty",
                )
        return result

    def convert_column(self, table: pa.Table, column: ColumnSpec) -> pa.Array:
        if column.name not in table.column_names or table[column.name].null_count == len(table):
            return pa.nulls(len(table), ARROW_TYPES[column.type])
        try:
            return self._parse_cells(_to_decoded_array(table[column.name]), column)
        except InvalidCellError as error:
            index, reason = error.index, error.reason
        except pa.ArrowNotImplementedError:
            index, reason = 0, f"its stored type cannot be read as {column.type}"
        raise build_cell_error(
            self._file_name, table["source_row"][index], self._header.get_raw_name(column), reason
        )

    def _repeat_file_name(self, row_count: int) -> pa.Array:
        """Batches share one array, which is often their largest column."""
        if len(self._file_names) < row_count:
            self._file_names = pa.repeat(self._file_name, row_count)
        return self._file_names[:row_count]

    def _parse_cells(self, cells: pa.Array, column: ColumnSpec) -> pa.Array:
        if column.type in ("number", "integer"):
            return self._parse_numbers(cells, column)
        if column.type == "age":
            return self._parse_numbers(ages.unmask_ages(cells), column)
        if column.type in ("timestamp", "birth") and pa.types.is_timestamp(cells.type):
            timestamp_cells = cells.cast(pa.timestamp("us", cells.type.tz), safe=False)
            return (
                timestamp_cells.cast(timestamps.NAIVE_TIMESTAMP)
                if cells.type.tz
                else timestamps.to_utc(timestamp_cells, self._format)
            )
        if pa.types.is_floating(cells.type):  # ids and dates, after a pass through pandas
            cells = pc.if_else(pc.is_nan(cells), None, cells)
            cells = try_cast(cells, pa.int64()) or cells
        cells = cast_cells(cells, pa.string(), "not text in UTF-8")
        match column.type:
            case "note" | "text" | "id" | "code":
                return strings.parse_strings(cells, column.type, self._format.missing)
            case "boolean":
                return map_distinct_values(
                    lambda distinct: _parse_booleans(self._mask_missing_values(distinct)), cells
                )
            case "is_masked_age":
                return ages.is_masked_age(self._mask_missing_values(cells))
            case "has_time" if not self._format.missing and self._are_iso_timestamps(cells):
                return pc.if_else(cells.is_valid(), True, None)
            case "has_time":
                return map_distinct_values(
                    lambda distinct: match_pattern(
                        self._mask_missing_values(distinct), timestamps.TIME_OF_DAY_PATTERN
                    ),
                    cells,
                )
        return self._parse_times(cells, column)

    def _parse_numbers(self, cells: pa.Array, column: ColumnSpec) -> pa.Array:
        target_type = ARROW_TYPES[column.type]
        if pa.types.is_string(cells.type):
            cells = self._mask_missing_values(cells) if self._format.missing else cells
            parsed = try_cast(cells, target_type)
            if parsed is None or (column.type != "integer" and not self._can_use_decimal_point(cells)):
                parsed = map_distinct_values(
                    lambda distinct: self._parse_formatted_numbers(distinct, column), cells
                )
            cells = parsed
        elif self._format.missing:
            cells = pc.if_else(self._mask_missing_values(cells.cast(pa.string())).is_valid(), cells, None)
        if pa.types.is_floating(cells.type) and not pc.all(pc.is_finite(cells)).as_py():
            raise_for_invalid_cells(pc.is_inf(cells), "not a finite number")
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        return cast_cells(
            cells, target_type, "not an integer" if column.type == "integer" else "too large a number"
        )

    def _can_use_decimal_point(self, cells: pa.Array) -> bool:
        if self._decimal_mark is None and pc.any(pc.match_substring(cells, ".")).as_py():
            self._detect_decimal_mark(cells)
            return self._decimal_mark == "." or (
                self._decimal_mark is None and not self._allows_point_grouping
            )
        return self._decimal_mark != ","

    def _parse_formatted_numbers(self, cells: pa.Array, column: ColumnSpec) -> pa.Array:
        cells = numbers.normalize_negative_signs(self._mask_missing_values(cells))
        if column.type == "integer" and (integers := try_cast(cells, pa.int64())) is not None:
            return integers
        if self._decimal_mark is None and pc.any(match_pattern(cells, "[.,]")).as_py():
            self._detect_decimal_mark(cells)
        return numbers.parse_numbers(cells, self._decimal_mark, self._allows_point_grouping)

    def _detect_decimal_mark(self, cells: pa.Array) -> None:
        if not self._has_searched_decimal_mark:
            self._has_searched_decimal_mark = True
            detect = numbers.detect_decimal_mark
            self._decimal_mark = detect(cells.unique()) or self._detect_in_file(detect, _NUMBER_TYPES)

    def _parse_times(self, cells: pa.Array, column: ColumnSpec) -> pa.Array:
        cells = self._mask_missing_values(cells) if self._format.missing else cells
        if (parsed := try_cast(cells, ARROW_TYPES[column.type])) is not None:
            if column.type == "date":
                return parsed
            self._iso_cells = cells
            return timestamps.to_utc(parsed, self._format)

        def parse_distinct(distinct: pa.Array) -> pa.Array:
            distinct = self._mask_missing_values(distinct)
            if self._date_order is None and timestamps.has_ambiguous_date_order(distinct):
                detect = timestamps.detect_date_order
                self._date_order = detect(distinct) or self._detect_in_file(detect, _TIME_TYPES)
            if column.type == "date":
                return timestamps.parse_dates(distinct, self._date_order, self._format)
            if column.type == "birth":
                timestamps.require_century(distinct, self._format)
            return timestamps.parse_timestamps(distinct, self._date_order, self._format)

        return map_distinct_values(parse_distinct, cells)

    def _are_iso_timestamps(self, cells: pa.Array) -> bool:
        """Whether every non-null cell is in ISO 8601 with a time of day. This is faster than any pattern."""
        has_minutes = pc.all(pc.greater_equal(pc.binary_length(cells), len("2024-01-31 14:30"))).as_py()
        return bool(has_minutes) and (
            cells.equals(self._iso_cells) or try_cast(cells, timestamps.NAIVE_TIMESTAMP) is not None
        )

    def _detect_in_file(self, detect: Callable[[pa.Array], str | None], types: Sequence[str]) -> str | None:
        columns = [column for column in self._columns if column.type in types]
        for table in self._lookahead(columns):
            for column in columns:
                if column.name in table.column_names:
                    cells = _to_decoded_array(table[column.name])
                    if pa.types.is_string(cells.type) and (
                        detected := detect(self._mask_missing_values(cells.unique()))
                    ):
                        return detected
        return None

    def _mask_missing_values(self, cells: pa.Array) -> pa.Array:
        """Trim whitespace, and replace every missing-value marker with null."""
        cells = pc.utf8_trim_whitespace(cells)
        missing = pa.array([*MISSING_VALUE_MARKERS, *map(str.lower, self._format.missing)])
        return pc.if_else(pc.is_in(pc.utf8_lower(cells), missing), None, cells)


def _to_decoded_array(column: pa.ChunkedArray) -> pa.Array:
    cells = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    is_text = pa.types.is_large_string(cells.type) or pa.types.is_string_view(cells.type)
    return cells.cast(pa.string()) if is_text else cells


def _parse_booleans(cells: pa.Array) -> pa.Array:
    indices = pc.index_in(pc.utf8_lower(cells), pa.array(TRUE_VALUES + FALSE_VALUES))
    raise_for_invalid_cells(pc.and_(cells.is_valid(), indices.is_null()), "not a boolean. Write 1 or 0")
    return pc.less(indices, len(TRUE_VALUES))
