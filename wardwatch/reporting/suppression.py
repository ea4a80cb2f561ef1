"""Cell suppression for tables, so that no small count can be derived from the remaining cells."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wardwatch.reporting.column_relations import (
    find_nested_columns,
    get_denominator,
    infer_denominators,
    is_model_metric,
)
from wardwatch.reporting.small_counts import MIN_DISPLAYED_COUNT, compute_suppression_mask, is_small_count

# Rounded to three decimals, these metrics do not disclose a group's size.
AUC_SUFFIXES = ("auroc", "auprc")


class CountTable(NamedTuple):
    """The fields of a `ReportTable` that decide its suppression, with their defaults resolved."""

    frame: pd.DataFrame
    count_columns: list[str]
    derived_columns: list[str]
    statistics: Collection[str]
    part_of: Mapping[str, str | int]
    totals: Collection[int]
    is_cumulative: bool
    within: Sequence[str]
    withheld_rows: ArrayLike


def compute_cell_suppression_mask(table: CountTable) -> pd.DataFrame:
    """Return whether to suppress each cell, by the relations that `table` declares and those inferred."""
    count_columns = table.count_columns
    undeclared = [
        name for name in table.derived_columns if name not in table.part_of and not is_model_metric(name)
    ]
    denominators = {
        **table.part_of,
        **infer_denominators(table.frame, undeclared, count_columns, table.totals),
    }
    counts = _compute_counts(table, denominators)
    small_mask = _mask_small_counts(counts) | _mask_small_complements(counts, denominators)
    declared_mask = _complete_mask(table, counts, small_mask)
    mask = _complete_mask(table, counts, small_mask | _mask_small_differences(table, counts, denominators))

    is_withheld = np.asarray(table.withheld_rows, dtype=bool)
    cell_mask = pd.DataFrame(False, index=counts.index, columns=table.frame.columns)
    for name in table.derived_columns:
        if str(name).endswith(AUC_SUFFIXES):
            cell_mask[name] = small_mask[count_columns].any(axis="columns")
        else:
            # An inferred relation may be a coincidence, which must not remove a model's results.
            count_mask = declared_mask if is_model_metric(name) else mask
            cell_mask[name] = count_mask[count_columns].any(axis="columns") | is_withheld
    for name in table.statistics:
        cell_mask[name] = _mask_small_counts(counts[count_columns]).any(axis="columns") | is_withheld
    for name in counts:
        cell_mask[name] |= mask[name]
    return cell_mask


def _compute_counts(table: CountTable, denominators: Mapping[str, str | int]) -> pd.DataFrame:
    """Return the count columns, and the numerator of each proportion."""
    counts = table.frame[list(dict.fromkeys([*table.count_columns, *denominators]))].astype(float)
    for name in denominators.keys() - set(table.count_columns):
        counts[name] = (counts[name] * get_denominator(table.frame, denominators[name])).round()
    return counts.reset_index(drop=True)


def _mask_small_complements(counts: pd.DataFrame, denominators: Mapping[str, str | int]) -> pd.DataFrame:
    mask = pd.DataFrame(False, index=counts.index, columns=counts.columns)
    for name, denominator in denominators.items():
        mask[name] = _mask_small_counts(get_denominator(counts, denominator) - counts[name])
    return mask


def _mask_small_differences(
    table: CountTable, counts: pd.DataFrame, denominators: Mapping[str, str | int]
) -> pd.DataFrame:
    """Mask the counts that differ little from a stated total, from another column or from another row."""
    mask = pd.DataFrame(False, index=counts.index, columns=counts.columns)
    names = [name for name in counts if not is_model_metric(name)]
    for name in set(names) & set(table.count_columns):
        for total in table.totals:
            mask[name] |= _mask_small_counts(total - counts[name])
    for subset, superset in find_nested_columns(counts[names]):
        # Suppressing a proportion costs one cell, and suppressing a count costs its row's derived cells too.
        name = subset if superset in table.count_columns else superset
        mask[name] |= _mask_small_counts(counts[superset] - counts[subset]) & (counts[subset] > 0)
    if table.is_cumulative:
        for name in names:
            complements = get_denominator(counts, denominators.get(name, 0)) - counts[name]
            mask[name] |= _mask_small_increments(counts[name], complements)
    return mask


def _mask_small_increments(counts: pd.Series, complements: pd.Series) -> np.ndarray:
    """Mask each row whose count or complement is close to that of an earlier row that is displayed."""
    rows, mask = np.column_stack([counts, complements]), np.zeros(len(counts), dtype=bool)
    for index, row in enumerate(rows):
        mask[index] = any(map(is_small_count, np.abs(row - rows[:index][~mask[:index]]).flat))
    return mask


def _complete_mask(table: CountTable, counts: pd.DataFrame, primary_mask: pd.DataFrame) -> pd.DataFrame:
    """Add the withheld rows, and the cells from whose sums a masked cell could be derived."""
    flat_indices = np.arange(counts.size).reshape(counts.shape)
    groups = [
        rows for key in table.within for rows in table.frame.groupby(key, dropna=False).indices.values()
    ]
    sum_constraints = [
        column for rows in groups or [np.arange(len(counts))] for column in flat_indices[rows].T
    ]
    # The count columns of a row may also sum to a published total, unless `part_of` relates them by name.
    related = {name for pair in table.part_of.items() if isinstance(pair[1], str) for name in pair}
    sum_constraints += list(
        flat_indices[:, counts.columns.isin({*table.count_columns, *table.part_of} - related)]
    )
    is_withheld = np.broadcast_to(np.asarray(table.withheld_rows, dtype=bool), len(counts))
    mask = primary_mask.to_numpy(dtype=bool) | is_withheld[:, None]
    mask = _apply_complementary_suppression(counts.to_numpy().ravel(), mask.flatten(), sum_constraints)
    return pd.DataFrame(mask.reshape(counts.shape), columns=counts.columns)


def _mask_small_counts[Counts: (pd.DataFrame, pd.Series)](counts: Counts) -> Counts:
    return (counts > 0) & (counts < MIN_DISPLAYED_COUNT)


def _apply_complementary_suppression(
    patient_counts: np.ndarray, mask: np.ndarray, sum_constraints: list[np.ndarray]
) -> np.ndarray:
    """Extend `mask` until no sum in `sum_constraints` discloses a suppressed cell."""
    previous_count = 0
    while previous_count < (current_count := mask.sum()):
        previous_count, constraint_counts = current_count, np.zeros(len(patient_counts))
        for indices in sum_constraints:
            if mask[indices].any():
                mask[indices] = compute_suppression_mask(patient_counts[indices], mask[indices])
                constraint_counts[indices] += 1
        # Unless the suppressed cells form complete rectangles, a difference of sums can isolate one.
        mask |= (constraint_counts > 1) & (patient_counts > 0)
    return mask
