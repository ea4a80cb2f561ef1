"""Primary and complementary suppression of small counts, which could identify a patient."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

MIN_DISPLAYED_COUNT = 11
SUPPRESSED_MARKER = "·"


def is_small_count(count: float) -> bool:
    return bool(0 < count < MIN_DISPLAYED_COUNT)


def has_small_subset_or_complement(subset_count: float, total_count: float) -> bool:
    """Return whether `subset_count` or `total_count - subset_count` is small."""
    return is_small_count(subset_count) or is_small_count(total_count - subset_count)


def find_close_total(count: float, totals: Iterable[int]) -> int | None:
    """Return one of `totals` that exceeds `count` by a small count, or None."""
    return next((total for total in totals if is_small_count(total - count)), None)


def parse_counts(text: str) -> set[int]:
    """Return the exact counts that `format_count` could have written into `text`."""
    numbers = re.findall(r"(?<![\w<≤≥.,])\d{1,3}(?:,\d{3})*(?![\w%]|[.,]\d)", text)
    return {count for number in numbers if (count := int(number.replace(",", ""))) >= MIN_DISPLAYED_COUNT}


def format_count(count: float, is_suppressed: bool = False) -> str:
    """Format a count with small-count suppression. Use it for counts inside sentences and figures."""
    return (
        f"<{MIN_DISPLAYED_COUNT}"
        if is_small_count(count)
        else SUPPRESSED_MARKER
        if is_suppressed
        else f"{count:,.0f}"
    )


def format_subset_count(subset_count: float, total_count: float) -> str:
    """Format a count that is displayed with its total, so that its complement can be derived."""
    if is_small_count(total_count - subset_count) and subset_count >= MIN_DISPLAYED_COUNT:
        return f"all but <{MIN_DISPLAYED_COUNT}"
    return format_count(subset_count)


def compute_suppression_mask(counts: ArrayLike, initial_mask: ArrayLike = False) -> np.ndarray:
    """Return which of `counts`, whose sum is published, to suppress: the small ones and enough others.

    The smallest other counts are suppressed until a small count could be any value from 1 to 10.
    """
    sizes = np.nan_to_num(np.asarray(counts, dtype=float))
    mask = ((sizes > 0) & (sizes < MIN_DISPLAYED_COUNT)) | np.asarray(initial_mask, dtype=bool)
    for index in np.argsort(sizes, kind="stable"):
        suppressed_sizes = sizes[mask & (sizes > 0)]
        is_protected = (
            len(suppressed_sizes) > 1
            and suppressed_sizes.max() >= MIN_DISPLAYED_COUNT
            and suppressed_sizes.sum() >= 2 * MIN_DISPLAYED_COUNT
        )
        if is_protected or not len(suppressed_sizes):
            break
        mask[index] |= sizes[index] > 0
    return mask


def compute_flow_suppression_mask(total: int, excluded: Sequence[int]) -> np.ndarray:
    """Return the suppression mask of the total, each exclusion and the remainder, which a report states."""
    remaining = total - sum(excluded)
    return compute_suppression_mask([total, *excluded, remaining if is_small_count(remaining) else 0])
