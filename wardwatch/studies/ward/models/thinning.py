"""Random deletion of measurements, which imitates hospitals that order other tests, and less often."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.studies.ward.cohort import Cohort

# The concepts of a group are measured together, so they are deleted together.
# Heart rate, systolic and mean pressure, respiratory rate and saturation are never deleted.
CONCEPT_GROUPS = (
    ("temperature",),
    ("dbp",),
    ("fio2", "oxygen_flow", "supplemental_oxygen"),
    ("etco2",),
    ("gcs", "alert"),
    ("ph", "paco2"),
    ("sao2",),
    ("base_excess",),
    ("bicarbonate", "chloride"),
    ("lactate",),
    ("glucose",),
    ("creatinine", "urea_nitrogen"),
    ("bilirubin", "ast", "alkaline_phosphatase", "albumin"),
    ("crp",),
    ("calcium", "magnesium", "phosphate"),
    ("ionised_calcium",),
    ("potassium",),
    ("troponin_i",),
    ("hematocrit", "hemoglobin", "wbc", "neutrophil_fraction", "platelets"),
    ("ptt", "fibrinogen"),
)
UNMEASURED_PROBABILITY = 0.2
# The fraction that a stay keeps of a group is uniform in this range. At 1 or above, it keeps every value.
KEPT_FRACTION_RANGE = (0.2, 1.4)
THINNED_ROW_FRACTION = 0.5
# Several sites already differ in their testing practice, so their trees read half as many thinned rows.
MULTISITE_THINNING_FACTOR = 0.5


def thin_measurements(hourly_values: pa.Table, seed: int) -> pa.Table:
    """Return the same rows, with some values null. The result does not depend on the order of the rows."""
    hourly_values = hourly_values.sort_by([("stay_id", "ascending"), ("hour", "ascending")])
    stay_indices, stays = pd.factorize(hourly_values["stay_id"].to_pandas())
    rng = np.random.default_rng(seed)
    columns = dict(zip(hourly_values.column_names, hourly_values.columns, strict=True))
    for group in CONCEPT_GROUPS:
        is_measured = rng.random(len(stays)) >= UNMEASURED_PROBABILITY
        kept_fractions = is_measured * rng.uniform(*KEPT_FRACTION_RANGE, len(stays))
        is_deleted = pa.array(rng.random(len(stay_indices)) >= kept_fractions[stay_indices])
        for concept in group:
            # A retraction has a time and no value. It remains, or the retracted value would apply again.
            mask = pc.and_(is_deleted, columns[concept].is_valid())
            for name in (concept, f"{concept}_taken_hours"):
                columns[name] = pc.if_else(mask, None, columns[name])
    return pa.table(columns)


def select_thinned_episodes(cohort: Cohort) -> np.ndarray:
    """Return a mask of the episodes that get a thinned copy: all with sepsis, and a sample of the others."""
    draws = np.random.default_rng(cohort.protocol.seed).random(len(cohort.episodes))
    return cohort.screens.is_septic | (draws < THINNED_ROW_FRACTION)


@dataclass(frozen=True)
class ThinnedFeatures:
    features: pd.DataFrame
    """Indexed by the positions of these hours in the cohort."""
    probabilities: np.ndarray
    """For each cohort hour, the probability that training reads its thinned copy."""

    @classmethod
    def load(cls, cohort: Cohort, path: Path, columns: list[str]) -> ThinnedFeatures:
        has_copy = select_thinned_episodes(cohort)
        features = cohort.select_episodes(has_copy).read_features(path, columns)
        # Thinned rows are equally frequent in both classes, or missing values would reveal the label.
        probabilities = np.where(cohort.screens.is_septic, THINNED_ROW_FRACTION, has_copy)
        return cls(
            features.set_axis(np.flatnonzero(cohort.expand_to_hours(has_copy))),
            cohort.expand_to_hours(probabilities),
        )

    def mix_rows(
        self, features: pd.DataFrame, rows: np.ndarray, seed: int, *, is_multisite: bool = False
    ) -> pd.DataFrame:
        """Return `rows` of `features`, which must ascend, with some replaced by their thinned copies."""
        probabilities = self.probabilities[rows] * (MULTISITE_THINNING_FACTOR if is_multisite else 1)
        is_thinned = np.random.default_rng([seed, 1]).random(len(rows)) < probabilities
        return pd.concat([features.loc[rows[~is_thinned]], self.features.loc[rows[is_thinned]]]).sort_index()
