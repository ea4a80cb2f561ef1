"""Gaussian noise on the trees' training rows.

A stay's hours repeat the same laboratory values and extremes, by which a tree can identify that stay.
With noise, it learns a smooth dependence on them instead.
"""

import re

import numpy as np

from wardwatch.core.concepts import load_concepts
from wardwatch.studies.ward.variables import DERIVED_TITLES, get_variable

# The noise's standard deviation. It is 0.7 times that of a normally distributed column.
NOISE_PER_INTERQUARTILE_RANGE = 0.52
MAX_QUARTILE_ROWS = 5_000


def is_measured_value(column: str) -> bool:
    """Times, frequencies and categories are exact, and nothing is known about a user's own features."""
    variable = get_variable(column)
    is_known = variable in load_concepts() or variable in DERIVED_TITLES
    return is_known and not re.search(r"hours|_rate_\d+h$|_count$|^is_|_group$", column)


def add_noise(matrix: np.ndarray, columns: list[str], seed: int) -> None:
    """Perturb `matrix` in place. Each of `columns` must have a value, and missing values stay missing."""
    rng = np.random.default_rng([seed, 2])
    for name, values in zip(columns, matrix.T, strict=True):
        if is_measured_value(name):
            known_values = values[~np.isnan(values)]
            low, high = np.quantile(known_values[:: 1 + len(known_values) // MAX_QUARTILE_ROWS], [0.25, 0.75])
            deviation = NOISE_PER_INTERQUARTILE_RANGE * (high - low)
            values += deviation * rng.standard_normal(len(values), np.float32)
