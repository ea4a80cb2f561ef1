"""A report table, and the formatting of its cells for the page."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from wardwatch.reporting.display_names import format_display_name, format_words
from wardwatch.reporting.small_counts import SUPPRESSED_MARKER, format_count
from wardwatch.reporting.suppression import CountTable, compute_cell_suppression_mask

IDENTIFIER_COLUMNS = {"patient_id", "stay_id"}
# Cells of these columns are code names, which the page replaces with display names. Other text is the user's.
NAME_COLUMNS = {"category", "definition", "feature", "finding", "other_definition", "question", "sign"}
MISSING_MARKER = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""


@dataclass(frozen=True)
class ReportTable:
    """Aggregate rows, exact in `<name>.csv`. The page suppresses small counts and cells that disclose them.

    Columns `x`, `x_low` and `x_high` are shown as one. `formats` maps columns to format specifications.

    counts: the columns that count people, by default all integer columns.
    derived: the columns from which their row's counts could be derived, by default all other numeric ones.
    statistics: columns such as a median, which disclose no count and are suppressed only with a small one.
    part_of: maps a count or proportion column to its denominator, a column or a number. It is needed only
        where the values do not show it: exact proportions, and columns that bound others, are inferred.
    totals: the counts stated outside the table. By default, a report supplies those in its header.
    is_cumulative: whether the rows count nested groups, so that their differences are counts too.
    within: grouping columns whose groups each sum to a published total. By default, all rows form one group.
    withheld_rows: rows to suppress, because they sum to a count that another table suppresses.
    code_columns: columns of identifiers that a user types, such as settings, which are displayed as code.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    counts: Collection[str] | None = None
    derived: Collection[str] | None = None
    formats: Mapping[str, str] = field(default_factory=dict)
    note: str = ""
    collapsed: bool = False
    part_of: Mapping[str, str | int] = field(default_factory=dict)
    within: Sequence[str] = ()
    withheld_rows: Sequence[bool] | np.ndarray | pd.Series | bool = False
    statistics: Collection[str] = ()
    totals: Collection[int] | None = None
    is_cumulative: bool = False
    code_columns: Collection[str] = ()

    def __post_init__(self) -> None:
        if IDENTIFIER_COLUMNS & set(self.frame.columns):
            raise ValueError(f"Table {self.name} has patient rows, which a report must not contain.")

    @property
    def columns(self) -> list[str]:
        names = list(self.frame.columns)
        bounds = {f"{name}_{end}" for name in names if self._has_interval(name) for end in ("low", "high")}
        return [name for name in names if name not in bounds]

    def is_numeric(self, column: str) -> bool:
        return self.frame[column].dtype.kind in "iuf"

    def format_heading(self, column: str) -> str:
        return format_words(str(column))

    @cached_property
    def suppression_mask(self) -> pd.DataFrame:
        """Whether each cell is suppressed on the page."""
        table = CountTable(
            frame=self.frame,
            count_columns=self._count_columns,
            derived_columns=self._derived_columns,
            statistics=self.statistics,
            part_of=self.part_of,
            totals=self.totals or (),
            is_cumulative=self.is_cumulative,
            within=self.within,
            withheld_rows=self.withheld_rows,
        )
        return compute_cell_suppression_mask(table)

    def format_rows(self) -> list[list[Cell]]:
        columns = self.columns
        return [
            [self._format_cell(row, name, row_mask[name]) for name in columns]
            for row, row_mask in zip(
                self.frame.to_dict("records"), self.suppression_mask.to_dict("records"), strict=True
            )
        ]

    @cached_property
    def _count_columns(self) -> list[str]:
        integer_columns = [name for name in self.columns if self.frame[name].dtype.kind in "iu"]
        return integer_columns if self.counts is None else list(self.counts)

    @cached_property
    def _derived_columns(self) -> list[str]:
        if self.derived is not None:
            return list(self.derived)
        other_columns = {*self._count_columns, *self.statistics}
        return [name for name in self.columns if self.is_numeric(name) and name not in other_columns]

    def _format_cell(self, row: Mapping[Any, Any], name: str, is_suppressed: bool) -> Cell:
        if name in self._count_columns and pd.notna(row[name]):
            return Cell(format_count(row[name], is_suppressed))
        if is_suppressed:
            return Cell(SUPPRESSED_MARKER)
        text = self._format_value(name, row[name])
        if self._has_interval(name) and pd.notna(row[f"{name}_low"]):
            return Cell(
                text, " to ".join(self._format_value(name, row[f"{name}_{end}"]) for end in ("low", "high"))
            )
        return Cell(text)

    def _has_interval(self, column: str) -> bool:
        return {f"{column}_low", f"{column}_high"} <= set(self.frame.columns)

    def _format_value(self, column: str, value: Any) -> str:
        if pd.isna(value):
            return MISSING_MARKER
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if column in NAME_COLUMNS and isinstance(value, str):
            return format_display_name(value)
        if column in self.formats:
            return format(value, self.formats[column])
        if isinstance(value, Integral) or not isinstance(value, Real):
            return str(value)
        magnitude = abs(float(value))
        return format(
            value,
            ",.0f"
            if magnitude >= 1000
            else ".1f"
            if magnitude >= 10
            else ".2g"
            if 0 < magnitude < 0.01
            else ".3f",
        )
