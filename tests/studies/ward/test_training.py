import numpy as np
import pandas as pd
import pytest

from wardwatch.metrics.folds import assign_folds
from wardwatch.metrics.scores import compute_auroc
from wardwatch.sources.contract import load_source_plugin
from wardwatch.studies.ward.models.training import Trainer, select_family_columns
from wardwatch.studies.ward.settings import Settings, TreeSettings
from wardwatch.transform.manifest import load_manifest

TREES = TreeSettings(rounds=15, depth=6, learning_rate=0.8)
STAYS = 600


@pytest.fixture(scope="module")
def cohort(make_cohort):
    return make_cohort(np.where(np.arange(STAYS) % 3, np.nan, 21), list(range(1, 21)))[0]


def make_features(cohort, signal):
    """Each stay has a constant, unique lactate, by which a tree could identify it."""
    noise = np.random.default_rng(0).normal(size=STAYS)
    return pd.DataFrame({"lactate": cohort.expand_to_hours(noise + signal * cohort.screens.is_septic)})


def predict_out_of_fold(cohort, features):
    return Trainer("trees", cohort, features, TREES).train()[1]


@pytest.mark.parametrize(("signal", "expected"), [(0, 0.5), (1.5, 0.85)])
def test_out_of_fold_scores_find_only_the_signal_that_is_there(cohort, signal, expected):
    predictions = predict_out_of_fold(cohort, make_features(cohort, signal))

    assert compute_auroc(cohort.labels, predictions["score"]) == pytest.approx(expected, abs=0.06)


def test_a_fold_leaks_into_neither_its_model_nor_its_thresholds(cohort):
    features = make_features(cohort, 1.5)
    in_fold = cohort.expand_to_hours(assign_folds(cohort.patient_codes, cohort.screens.is_septic, 3) == 0)
    is_perturbed = in_fold & (cohort.hours["episode"] < STAYS / 2).to_numpy()
    perturbed = features.assign(lactate=np.where(is_perturbed, -features["lactate"], features["lactate"]))

    before, after = (predict_out_of_fold(cohort, inputs) for inputs in (features, perturbed))

    pd.testing.assert_frame_equal(before[in_fold & ~is_perturbed], after[in_fold & ~is_perturbed])
    assert not before[~in_fold].equals(after[~in_fold])


def test_a_held_out_site_does_not_leak_into_training(cohort):
    features, train_mask = make_features(cohort, 1.5), np.arange(STAYS) < 400
    perturbed = features.assign(lactate=features["lactate"].mask(cohort.hours["episode"] >= 500, 9))

    before, after = (
        Trainer("trees", cohort, inputs, TREES).predict_holdout(train_mask, ~train_mask)
        for inputs in (features, perturbed)
    )

    pd.testing.assert_frame_equal(before[: 100 * 20], after[: 100 * 20])
    assert not before.equals(after)


def test_only_the_main_trees_count_time_from_admission():
    table = load_manifest().find_model("ward_features").columns
    time_features = {
        name for name, column in table.items() if "admission" in column.description and name != "age_years"
    }
    time_features |= {"hours_recorded", "hours_in_hospital_before"}

    assert time_features & set(select_family_columns("trees", list(table))) == {
        "hour",
        "hours_in_hospital_before",
    }
    assert time_features <= set(select_family_columns("trees", list(table), is_clock_additive=False))
    assert time_features.isdisjoint(select_family_columns("trees_without_clock", list(table)))
    assert time_features.isdisjoint(select_family_columns("network", list(table)))


def test_the_challenges_children_are_kept_and_a_hospitals_are_not():
    settings = Settings(source="any")

    ages = [
        settings.get_sql_settings(load_source_plugin(kind).traits)["ward_cohort"][0]["minimum_age_years"]
        for kind in ("physionet2019", "ehr")
    ]

    assert ages == [0, 18]
