"""Every kind of estimator that a release could store keeps giving the same scores.

format_1_estimators.tar.xz holds one of each, fitted on random numbers by 0.1.0 with scikit-learn 1.9.1 and
XGBoost 3.2, and their scores then. It is never written again.
"""

import pkgutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from wardwatch.storage.estimators import TRUSTED_TYPES, load_estimator, save_estimator
from wardwatch.storage.migrations.estimator_archive import MOVED_PATHS, migrate_archive
from wardwatch.studies.nicu.models.estimators import predict_raw_scores

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

# Every import path of this project that a model has ever stored. Append to it, and never edit an entry:
# when a name moves, add its former path to MOVED_PATHS.
STORED_PATHS = [
    "wardwatch.studies.case_costs.adasampling.AdaSampling",
    "wardwatch.studies.case_costs.learners.log_of_total",
    "wardwatch.studies.case_costs.learners.signed_log",
    "wardwatch.studies.case_costs.trees.CostTrees",
    "wardwatch.studies.nicu.estimators.BalancedLogistic",
    "wardwatch.studies.case_costs.models.learners.compute_log_total_cost",
    "wardwatch.studies.case_costs.models.learners.compute_signed_log",
    "wardwatch.studies.case_costs.models.trees.CostTrees",
    "wardwatch.studies.nicu.models.estimators.BalancedLogistic",
]


@pytest.fixture(scope="module")
def released_estimators(tmp_path_factory):
    directory = tmp_path_factory.mktemp("estimators")
    with tarfile.open(Path(__file__).parents[1] / "fixtures/format_1_estimators.tar.xz") as archive:
        archive.extractall(directory)
    return directory


@pytest.mark.parametrize(
    "family",
    [
        "adaboost_logistic",
        "adaboost_svm",
        "adaboost_trees",
        "constant",
        "gaussian_process",
        "logistic_regression",
        "naive_bayes",
        "nearest_neighbours",
        "random_forest",
        "svm",
    ],
)
def test_a_released_nicu_estimator_scores_as_it_did(released_estimators, family):
    file = released_estimators / "nicu" / f"{family}.skops"

    scores = predict_raw_scores(load_estimator(file), np.load(released_estimators / "values.npy"))

    assert scores == pytest.approx(np.load(file.with_suffix(".npy")))


@pytest.mark.parametrize(
    "learner", ["discriminant", "logistic", "neighbours", "plain_trees", "svm", "total_cost", "trees"]
)
def test_a_released_case_cost_learner_scores_as_it_did(released_estimators, learner):
    file = released_estimators / "case_costs" / f"{learner}.skops"

    [member] = load_estimator(file)

    risks = member.predict_proba(np.load(released_estimators / "values.npy").astype(np.float32))[:, 1]
    assert risks == pytest.approx(np.load(file.with_suffix(".npy")))


def test_a_forest_stored_today_needs_no_migration(tmp_path):
    file, forest = tmp_path / "forest.skops", RandomForestClassifier(3, bootstrap=False)
    save_estimator(forest.fit([[0], [1]], [0, 1]), file)

    assert migrate_archive(file) == file.read_bytes()
    assert load_estimator(file).predict([[1], [0]]).tolist() == [1, 0]


@pytest.mark.parametrize("stored_path", STORED_PATHS)
def test_a_stored_path_maps_to_the_definition_of_a_trusted_name(stored_path):
    path = MOVED_PATHS.get(stored_path, stored_path)

    definition = pkgutil.resolve_name(path)

    assert f"{definition.__module__}.{definition.__name__}" == path
    assert path in TRUSTED_TYPES


def test_every_path_that_a_model_can_store_is_pinned():
    assert {path for path in TRUSTED_TYPES if path.startswith("wardwatch.")} <= set(STORED_PATHS)
