import numpy as np
import pandas as pd
import pytest

from wardwatch.studies.ward.models.noise import add_noise
from wardwatch.studies.ward.models.training import Trainer, compute_early_gains, has_several_sites
from wardwatch.studies.ward.settings import TreeSettings


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"site": None}, False),
        ({"site": [*"AAAAAAAAAB"]}, False),
        ({"site": [*"AAAAAAAABB"]}, True),
        ({"site": [*"AAAAA", *[None] * 5]}, True),
        ({"site": None, "source": ["north", "south"] * 5}, True),
    ],
)
def test_sites_are_several_unless_one_has_more_than_four_fifths_of_the_cases(make_cohort, columns, expected):
    cohort = make_cohort([2] * 10, [1], **columns)[0]

    assert has_several_sites(cohort, np.arange(10)) is expected


def test_the_hour_interacts_with_measurements_only_if_the_training_rows_have_several_sites(make_cohort):
    is_site_a = np.arange(600) < 300
    onsets = np.where(np.arange(600) % 3, np.nan, 61)
    cohort = make_cohort(onsets, list(range(1, 61, 3)), site=np.where(is_site_a, "A", "B"))[0]
    lactate = np.random.default_rng(0).normal(size=len(cohort.hours))
    # Lactate identifies the cases only late in the stay.
    lactate += 3 * cohort.labels * (cohort.hours["hour"] > 36).to_numpy()
    # A tree reads a tenth of the columns, and an interaction needs two.
    copies = [f"copy_{index}" for index in range(29)]
    features = pd.DataFrame({"hour": cohort.hours["hour"]} | dict.fromkeys(copies, lactate))
    trainer = Trainer("trees", cohort, features, TreeSettings(rounds=30, learning_rate=1))
    grid = pd.DataFrame({"hour": [20, 20, 55, 55]} | dict.fromkeys(copies, np.array([0, 2, 0, 2])))

    def compute_interaction(train_mask):
        log_odds = trainer.fit_holdout(train_mask).predictor.predict_log_odds(grid)
        return log_odds @ [1, -1, -1, 1]

    assert compute_interaction(is_site_a) == pytest.approx(0, abs=1e-4)
    assert compute_interaction(np.ones(600, bool)) > 0.1


def test_noise_scales_with_a_measured_value_and_spares_every_other_column():
    measured = ["heart_rate", "respiratory_rate_max_6h", "shock_index"]
    exact = ["hour", "lactate_age_hours", "fio2_rate_6h", "wbc_count", "is_male", "department_group", "own"]
    deviations = np.arange(1, 11)
    original = (np.random.default_rng(0).normal(size=(20_000, 10)) * deviations).astype(np.float32)
    original[::4] = np.nan
    matrix = original.copy()

    add_noise(matrix, measured + exact, 0)

    assert np.nanstd(matrix - original, axis=0) / deviations == pytest.approx([0.7] * 3 + [0] * 7, rel=0.06)
    assert np.array_equal(np.isnan(matrix), np.isnan(original))


def test_only_a_case_gets_a_bonus_and_only_before_the_rewarded_hours(make_cohort):
    cohort = make_cohort([61, np.nan], [1, 49, 50, 61], has_challenge_labels=True)[0]

    bonuses = compute_early_gains(cohort, np.arange(8))

    assert bonuses == pytest.approx([0.15 / np.e, 0.15, 0, 0, 0, 0, 0, 0])
