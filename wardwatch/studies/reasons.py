"""The `reasons` column: what raises a row's risk most, with the measured values."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from wardwatch.core.concepts import load_concepts

REASON_COUNT = 3
SEPARATOR = "; "
# In log-odds. A smaller contribution changes the odds by less than 1%.
MIN_CONTRIBUTION = 0.01
_UNIT_SUFFIXES = {"/min": "/min", "%": "%", "pH": "", "points": "", "ratio": "", "10^9/L": " x 10^9/L"}


def format_reasons(contributions: pd.DataFrame, describe: Callable[[str, int], str]) -> pd.Series:
    """List each row's largest risk-raising variables, largest first. A row without any is null.

    `contributions` has one column of log-odds per variable. `describe` takes a variable and a row's position.
    """
    variables, values = list(contributions), contributions.to_numpy()
    top_indices = np.argsort(-values, axis=1, kind="stable")[:, :REASON_COUNT]
    texts = [
        SEPARATOR.join(
            describe(variables[index], row) for index in indices if values[row, index] >= MIN_CONTRIBUTION
        )
        for row, indices in enumerate(top_indices.tolist())
    ]
    return pd.Series([text or None for text in texts], index=contributions.index, dtype="str")


def select_scored_features(features: pd.DataFrame, rows: pd.DataFrame, time_column: str) -> pd.DataFrame:
    """Return the features of each `id` and `hours` in `rows`, with the index of `rows`."""
    keys = pd.MultiIndex.from_frame(features[["stay_id", time_column]])
    return features.iloc[keys.get_indexer(pd.MultiIndex.from_frame(rows[["id", "hours"]]))].set_axis(
        rows.index
    )


def format_number(value: float) -> str:
    """Round to three significant digits, but never within the integer part."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{round(float(value), 3) + 0:.3g}"


def format_quantity(concept: str, value: float) -> str:
    """Return a value in the unit of the concept dictionary, such as "138/min"."""
    match unit := load_concepts()[concept].unit:
        case "fraction":
            return f"{100 * value:.0f}%"
        case "flag":
            return "yes" if value else "no"
        case "/min" | "mmHg":
            value = round(value)
        case "°C":
            value = round(value, 1)
    return format_number(value) + _UNIT_SUFFIXES.get(unit, f" {unit}")


def format_change(concept: str, change: float) -> str:
    return f"{'down' if change < 0 else 'up'} {format_quantity(concept, abs(change))}"
