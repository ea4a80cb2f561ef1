"""The keys of the NICU study's assets."""

from collections.abc import Iterable

from wardwatch.studies.nicu.constants import Comparison

COHORT, MODEL, REPORT = "nicu/cohort", "nicu/model", "nicu/report"
HOLDOUTS = "nicu/held_out_sites"


def build_key(comparison: Comparison, suffix: str) -> str:
    return f"nicu/{comparison.name}_{suffix}"


def list_experiment_keys(comparison: Comparison, families: Iterable[str]) -> list[str]:
    """Return the key of the folds, followed by that of each family's search."""
    return [build_key(comparison, suffix) for suffix in ("folds", *families)]
