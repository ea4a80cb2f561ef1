"""Geographic and temporal validation: holding out a site, or the latest admissions."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from wardwatch.core.pooled_ids import SOURCE_COLUMN
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.held_out_sites import MIN_CASES, list_held_out_sites
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.evaluation.hourly_metrics import compute_hourly_metrics

TEMPORAL_TEST_FRACTION = 0.2


class Holdout(NamedTuple):
    name: str
    trained_on: str
    tested_on: str
    train_mask: np.ndarray
    test_mask: np.ndarray
    patients_on_both_sides: int
    """These patients are in the test set and are removed from the training set."""


class HoldoutTrainer(Protocol):
    @property
    def family(self) -> str: ...

    @property
    def cohort(self) -> Cohort: ...

    def predict_holdout(self, train_mask: np.ndarray, test_mask: np.ndarray) -> pd.DataFrame: ...


def build_holdouts(cohort: Cohort) -> list[Holdout]:
    """Split by site and by date, and skip splits with too few cases.

    One source is split between its two largest sites, both ways. Of several, each is held out in turn.
    """
    episodes, splits = cohort.episodes, []
    sites = sorted(episodes["site"].value_counts().sort_index().nlargest(2).index)
    if SOURCE_COLUMN in episodes:
        for site in list_held_out_sites(episodes, cohort.screens.is_septic):
            splits.append((site.name, "All others", site.title, ~site.is_member, site.is_member))
    elif len(sites) == 2:
        for name, (source, target) in {"a_to_b": sites, "b_to_a": sites[::-1]}.items():
            is_source, is_target = episodes["site"] == source, episodes["site"] == target
            splits.append((name, f"Site {source}", f"Site {target}", is_source, is_target))
    if episodes["admitted_at"].notna().any():
        start = episodes["admitted_at"].quantile(1 - TEMPORAL_TEST_FRACTION)
        is_earlier, is_later = episodes["admitted_at"] < start, episodes["admitted_at"] >= start
        splits.append(("latest_period", "Earlier admissions", "The latest fifth", is_earlier, is_later))

    eligible_holdouts = []
    for name, trained_on, tested_on, is_source, is_target in splits:
        source_mask, test_mask = is_source.to_numpy(), is_target.to_numpy()
        shared_patients = np.intersect1d(cohort.patient_codes[source_mask], cohort.patient_codes[test_mask])
        train_mask = source_mask & ~np.isin(cohort.patient_codes, shared_patients)
        if all(
            min(cohort.select_episodes(mask).count_patients()) >= MIN_CASES
            for mask in (train_mask, test_mask)
        ):
            eligible_holdouts.append(
                Holdout(name, trained_on, tested_on, train_mask, test_mask, len(shared_patients))
            )
    return eligible_holdouts


def evaluate_holdout(trainer: HoldoutTrainer, holdout: Holdout) -> dict[str, object]:
    predictions = trainer.predict_holdout(holdout.train_mask, holdout.test_mask)
    scores = compute_hourly_metrics(
        trainer.cohort.select_episodes(holdout.test_mask), {trainer.family: predictions}
    )
    return {
        "test": holdout.name,
        "trained_on": holdout.trained_on,
        "tested_on": holdout.tested_on,
        "patients_on_both_sides": holdout.patients_on_both_sides,
        **scores.iloc[0].to_dict(),
    }


def load_holdout_tables(versions: Iterable[ArtifactVersion]) -> dict[str, pd.DataFrame]:
    """Concatenate the `holdouts` tables of `versions`. Return {} if none has one."""
    tables = [
        version.read_frame("holdouts") for version in versions if version.get_table_path("holdouts").exists()
    ]
    return {"holdouts": pd.concat(tables).sort_values("test", kind="stable")} if tables else {}
