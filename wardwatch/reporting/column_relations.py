"""Infers from a table's exact values how its columns relate, as a reader could from their headings."""

import re
from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# Such a column describes a model's accuracy or settings, not a group of people.
_MODEL_TERMS = re.compile(
    r"(^|_)(accuracy|alarms?|auprc|auroc|brier|cutoff|detected|f1|flagged|limit|npv|p|ppv|precision|recall"
    r"|sensitivity|specificity|target|threshold|youden)(_|$)"
)


def is_model_metric(name: str) -> bool:
    return bool(_MODEL_TERMS.search(str(name)))


def is_proportion_of(values: ArrayLike, denominators: ArrayLike) -> bool:
    """Return whether all non-null `values` are integer fractions of `denominators`, and not all 0 or 1."""
    fractions = np.asarray(values, dtype=float)
    if np.any((fractions < 0) | (fractions > 1)):
        return False
    numerators = fractions * np.asarray(denominators, dtype=float)
    is_informative = (fractions < 1) & (numerators > 0)
    is_integer = np.isclose(numerators, numerators.round(), rtol=1e-7, atol=0, equal_nan=True)
    return bool(is_informative.any() and is_integer.all())


def infer_denominators(
    frame: pd.DataFrame, columns: Iterable[str], count_columns: Iterable[str], totals: Iterable[int]
) -> dict[str, str | int]:
    """Map each of `columns` that is a proportion to its denominator: a count column, or else a total."""
    # A fraction of a number is also one of its multiples, so the smallest match is the cautious one.
    candidates: list[str | int] = [
        *sorted(count_columns, key=lambda name: frame[name].sum()),
        *sorted(totals),
    ]
    return {
        column: matches[0]
        for column in columns
        if (
            matches := [
                candidate
                for candidate in candidates
                if is_proportion_of(frame[column], get_denominator(frame, candidate))
            ]
        )
    }


def get_denominator(frame: pd.DataFrame, denominator: str | int) -> pd.Series | int:
    return frame[denominator].astype(float) if isinstance(denominator, str) else denominator


def find_nested_columns(counts: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield each pair of columns in which the first could count a subset of the second, in every row."""
    for subset, superset in permutations(counts.columns, 2):
        if not np.any(counts[subset].to_numpy() > counts[superset].to_numpy()):
            yield subset, superset
