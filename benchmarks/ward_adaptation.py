"""Adaptation between PhysioNet's two hospitals, tested on the target's stays that it was not adapted on.

python -m benchmarks.ward_adaptation HOME, after `wardwatch run ward` in that home
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap
from wardwatch.storage.home import Home
from wardwatch.studies.ward import keys
from wardwatch.studies.ward.alarms.utility import compute_utility_terms
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.evaluation.holdouts import Holdout, build_holdouts
from wardwatch.studies.ward.models.continuation import continue_boosting
from wardwatch.studies.ward.models.training import Trainer
from wardwatch.studies.ward.models.trees import BoosterEnsemble
from wardwatch.studies.ward.settings import Settings

LOCAL_STAYS = 2000


def compare_models(trainer: Trainer, holdout: Holdout, settings: Settings) -> None:
    def select_stays(mask: np.ndarray) -> tuple[Cohort, pd.DataFrame]:
        features = trainer.features[trainer.cohort.expand_to_hours(mask)]
        return trainer.cohort.select_episodes(mask), features.reset_index(drop=True)

    local_indices = np.random.default_rng(0).choice(
        np.flatnonzero(holdout.test_mask), LOCAL_STAYS, replace=False
    )
    is_local = np.isin(np.arange(len(holdout.test_mask)), local_indices)
    cohort, features = select_stays(is_local)
    frozen = trainer.fit_holdout(holdout.train_mask)
    base = frozen.predictor
    assert isinstance(base, BoosterEnsemble)
    adapted, _ = continue_boosting(
        base, base.predict_log_odds(features), cohort, features, settings.adaptation.trees
    )
    local, _ = Trainer("trees", cohort, features, settings.trees).train()
    print(f"{holdout.name}: {LOCAL_STAYS:,} local stays, {cohort.count_patients()[0]} with sepsis")

    cohort, features = select_stays(holdout.test_mask & ~is_local)
    bootstrap = ClusterBootstrap(cohort.expand_to_hours(cohort.patient_codes))
    utilities = {}
    for name, model in {"frozen": frozen, "adapted": adapted, "local": local}.items():
        utilities[name], optimum = compute_utility_terms(
            cohort.hours["gain"], model.predict(features)["best_utility"]
        )
        change = bootstrap.estimate_ratio(utilities[name] - utilities["frozen"], optimum)
        print(
            f"  {name:8} {bootstrap.estimate_ratio(utilities[name], optimum)}; less frozen {change:+.3f}",
            flush=True,
        )


def main(home: Home) -> None:
    settings = home.config.get_study("ward").settings
    cohort = Cohort.load(home.warehouse.get_current(keys.COHORT).directory, settings.protocol)
    features_path, thinned_path = (
        home.warehouse.get_current(key).get_table_path() for key in (keys.FEATURES, keys.THINNED_FEATURES)
    )
    trainer = Trainer.load("trees", cohort, features_path, settings.trees, thinned_path)
    for holdout in build_holdouts(cohort):
        compare_models(trainer, holdout, settings)


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])))
