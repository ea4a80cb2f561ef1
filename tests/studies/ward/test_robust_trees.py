import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit

from wardwatch.metrics.scores import compute_auroc
from wardwatch.studies.ward.models.continuation import continue_boosting
from wardwatch.studies.ward.models.offsets import Offset
from wardwatch.studies.ward.models.thinning import (
    CONCEPT_GROUPS,
    ThinnedFeatures,
    select_thinned_episodes,
    thin_measurements,
)
from wardwatch.studies.ward.models.trees import BoosterEnsemble, fit_member
from wardwatch.studies.ward.settings import TreeSettings

TREES = TreeSettings(rounds=40, depth=3, learning_rate=0.5)


def draw_gains(log_odds):
    return np.where(np.random.default_rng(1).random(len(log_odds)) < expit(log_odds), 1.0, -1.0)


def test_the_clock_has_the_odds_of_each_bins_gains():
    hours, gains = np.array([1, 1, 100, 100]), 1e6 * np.array([1.0, -4, 3, -1])

    log_odds = Offset.fit_clock(hours, gains)(pd.DataFrame({"hour": [0, 1, 500]}), np.arange(3))

    assert np.exp(log_odds) == pytest.approx([1 / 4, 1 / 4, 3], rel=1e-3)


def test_the_hour_is_additive_and_severity_is_monotone_whatever_the_data_says(tmp_path):
    rng = np.random.default_rng(0)
    features = pd.DataFrame({"hour": rng.integers(1, 100, 5000), "lactate": rng.normal(size=5000)})
    gains = draw_gains(features["hour"] / 50 * (1 + features["lactate"] ** 2) - 3)
    BoosterEnsemble([fit_member(features, gains, TREES, 0)]).save(tmp_path)
    grid = pd.DataFrame({"hour": np.repeat([5, 90], 50), "lactate": np.tile(np.linspace(-3, 3, 50), 2)})

    early, late = BoosterEnsemble.load(tmp_path).predict_log_odds(grid).reshape(2, 50)

    assert np.ptp(late - early) < 1e-4 < 1 < late[0] - early[0]
    assert np.diff(early).min() >= 0 and early[-1] > early[0] + 0.5


def test_trees_that_are_not_robust_follow_the_data():
    rng = np.random.default_rng(0)
    features = pd.DataFrame({"hour": rng.integers(1, 100, 5000), "lactate": rng.normal(size=5000)})
    settings = TREES.model_copy(update={"robust": False})

    model = BoosterEnsemble([fit_member(features, draw_gains(-2 * features["lactate"]), settings, 0)])

    assert np.diff(model.predict_log_odds(pd.DataFrame({"hour": 5, "lactate": [-1, 1]})))[0] < -1


def test_thinning_deletes_groups_together_and_keeps_vital_signs_and_retractions():
    concepts = ["heart_rate", *(concept for group in CONCEPT_GROUPS for concept in group)]
    frame = pd.DataFrame(
        {"stay_id": np.repeat(np.arange(1000), 30).astype(str), "hour": np.tile(range(30), 1000)}
    )
    frame = frame.assign(**{name + suffix: 1.0 for name in concepts for suffix in ("", "_taken_hours")})
    frame = frame.assign(crp=np.nan, crp_taken_hours=-np.inf)

    thinned, reordered = (thin_measurements(pa.table(rows), 0).to_pandas() for rows in (frame, frame[::-1]))

    pd.testing.assert_frame_equal(thinned, reordered)
    assert thinned[["heart_rate", "crp_taken_hours"]].notna().all(axis=None)
    assert thinned["wbc"].isna().equals(thinned["platelets_taken_hours"].isna())
    # 0.8 of the stays keep a fraction of min(1, uniform(0.2, 1.4)), whose mean is 11/15.
    assert thinned["lactate"].notna().mean() == pytest.approx(0.8 * 11 / 15, abs=0.03)
    assert (thinned.groupby("stay_id")["lactate"].count() == 0).mean() == pytest.approx(0.2, abs=0.04)


def test_thinned_rows_are_equally_frequent_with_and_without_sepsis(make_cohort, tmp_path):
    cohort = make_cohort(np.where(np.arange(2000) % 4, np.nan, 11), list(range(1, 11)))[0]
    features = pd.DataFrame({"row": np.arange(len(cohort.hours)), "is_thinned": False})
    copies = features.assign(
        stay_id=cohort.expand_to_hours(cohort.episodes["stay_id"]), hour=cohort.hours["hour"], is_thinned=True
    )
    copies[cohort.expand_to_hours(select_thinned_episodes(cohort))][::-1].to_parquet(tmp_path / "copies")
    rows = np.arange(0, len(features), 3)

    sample = ThinnedFeatures.load(cohort, tmp_path / "copies", list(features)).mix_rows(features, rows, 0)

    assert sample["row"].tolist() == rows.tolist()
    assert sample.groupby(cohort.labels[rows])["is_thinned"].mean().tolist() == pytest.approx(
        [0.5, 0.5], abs=0.04
    )


def test_continued_boosting_adds_a_local_signal_to_the_frozen_one(make_cohort, tmp_path):
    rng = np.random.default_rng(0)
    source = pd.DataFrame({"lactate": rng.normal(size=4000)})
    base = BoosterEnsemble([fit_member(source, draw_gains(2 * source["lactate"]), TREES, 0)])
    cohort = make_cohort(np.where(np.arange(900) % 3, np.nan, 6), list(range(1, 6)))[0]
    features = pd.DataFrame(
        rng.normal(size=(len(cohort.hours), 2)) + cohort.labels[:, None], columns=["lactate", "crp"]
    )

    model, scores = continue_boosting(base, base.predict_log_odds(features), cohort, features[["crp"]], TREES)
    model.predictor.save(tmp_path)
    stored = BoosterEnsemble.load(tmp_path)

    # A shift of one standard deviation has an AUROC of 0.76, and two independent ones have 0.84.
    assert compute_auroc(cohort.labels, base.predict(features)) == pytest.approx(0.76, abs=0.02)
    for risks in (scores["score"], stored.predict(features)):
        assert compute_auroc(cohort.labels, risks) == pytest.approx(0.84, abs=0.02)
    assert (
        np.ptp(stored.predict_log_odds(features) - stored.compute_contributions(features).sum(axis=1)) < 0.01
    )
