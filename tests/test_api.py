"""The Python API, in a home that has an imported model and the extensions of docs/guides/extending.md."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.storage.test_released_models import PREVIOUS_MODEL, PROMOTED_MODEL, extract_archive
from wardwatch import api
from wardwatch.registry.model_export import export_model
from wardwatch.registry.model_import import import_model
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_model, find_training_rows
from wardwatch.studies.ward.models.estimator import build_pipeline
from wardwatch.studies.ward.settings import EstimatorSettings

MANUAL = Path(__file__).parents[1] / "docs/guides/extending.md"
EXTENSION_SETTINGS = """
dbt_directory = "dbt"
feature_models = ["pulse_pressures"]
estimator = { class_path = "sklearn.linear_model.LogisticRegression", parameters = { max_iter = 500 } }
"""


@pytest.fixture(scope="module")
def extended_home(create_ward_home, demo, cli, tmp_path_factory):
    directory = create_ward_home(tmp_path_factory.mktemp("extended")).path
    for name, content in re.findall(r"`(dbt/\S+)`:\n\n```\w+\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content)
    with (directory / "wardwatch.toml").open("a") as settings:
        settings.write(EXTENSION_SETTINGS)
    exporting_home = Home(shutil.copytree(demo("ward"), tmp_path_factory.mktemp("exporting") / "home"))
    export_model(exporting_home, "ward", directory / "ward.zip")
    imported = import_model(Home(directory), directory / "ward.zip")
    cli("models", "promote", "ward", imported.id, "--reason", "Evaluated.", "--home", directory)
    api.train_study("ward", home=directory)
    return Home(directory)


@pytest.fixture(scope="module")
def trained_version(extended_home):
    return api.list_versions("ward", home=extended_home.path).index[-1]


def test_a_local_model_does_not_replace_the_imported_one(extended_home):
    assert api.list_versions("ward", home=extended_home.path)["status"].tolist() == ["promoted", "held"]


def test_the_feature_is_joined_to_every_hour(extended_home):
    features, hours = (
        extended_home.warehouse.get_current(key).read_frame().set_index(["stay_id", "hour"]).sort_index()
        for key in ("ward/features", "physionet2019/hourly_values")
    )
    pd.testing.assert_series_equal(features["pulse_pressure"], hours["sbp"] - hours["dbp"], check_names=False)


def test_the_estimator_is_reported_out_of_fold(extended_home):
    results, warehouse = api.load_results("ward", home=extended_home.path), extended_home.warehouse
    labels = warehouse.get_current("ward/cohort").read_frame()["label"]
    risks = warehouse.get_current("ward/estimator_scores").read_frame()["score"]

    value, low, high = results.key_metrics.loc["estimator_auroc"]

    assert value == pytest.approx(roc_auc_score(labels, risks), abs=1e-3)
    assert 0.5 < low < value < high
    assert "Your estimator" in results.read_table("hourly_scores")["score"].tolist()
    with pytest.raises(api.WardwatchError, match="has no table other"):
        results.read_table("other")


def test_both_extensions_appear_in_lineage(extended_home, trained_version, cli):
    column_lineage = cli("lineage", "column", "ward/features.pulse_pressure", "--home", extended_home.path)
    model_lineage = cli("lineage", "model", "ward", trained_version, "--home", extended_home.path)

    assert "physionet2019/raw/hours.dbp" in column_lineage
    for name in ("ward/pulse_pressures", "ward/estimator_scores", "sklearn.linear_model.LogisticRegression"):
        assert name in model_lineage
    assert "Systolic minus diastolic" in (extended_home.results / "lineage.html").read_text()


def test_the_extended_model_scores_in_a_home_without_the_extensions(
    extended_home, trained_version, cli, home
):
    (home.path / "wardwatch.toml").write_text('[sources.physionet2019]\npath = "stays"')
    export_model(extended_home, "ward", home.path / "ward.zip", trained_version)
    model = import_model(home, home.path / "ward.zip")
    cli("models", "promote", "ward", model.id, "--reason", "Evaluated.", "--home", home.path)
    stay_file = min((extended_home.path / "stays").rglob("*.psv"))

    scores = api.score_files("ward", stay_file, home=home.path)

    assert len(scores) == len(pd.read_csv(stay_file, sep="|"))
    assert scores["estimator_risk"].nunique() > 1
    assert "pulse_pressure" in model.read_json("estimator/estimator")["columns"]


def test_two_versions_are_compared_on_their_common_rows(tmp_path):
    home = Home(extract_archive("release_0_2_0.tar.xz", tmp_path) / "ward_home")
    new_rows, old_rows = (
        find_training_rows(home, find_model(home, "ward", version)).read_frame()
        for version in (PROMOTED_MODEL, PREVIOUS_MODEL)
    )
    rows = new_rows.merge(old_rows, on=["id", "hours"], suffixes=("", "_old"))
    expected = roc_auc_score(rows["label"], rows["risk"]) - roc_auc_score(rows["label"], rows["risk_old"])

    comparison = api.compare_versions("ward", PROMOTED_MODEL, PREVIOUS_MODEL, home=home.path)

    assert comparison.loc["auroc", "value"] == pytest.approx(expected, abs=1e-6)
    assert sum(comparison.attrs.values()) == rows["patient_id"].nunique()


def test_an_imported_version_cannot_be_compared(extended_home):
    with pytest.raises(api.WardwatchError, match="no out-of-fold scores"):
        api.compare_versions(
            "ward", *api.list_versions("ward", home=extended_home.path).index, home=extended_home.path
        )


@pytest.mark.parametrize(
    ("class_path", "parameters", "message"),
    [
        ("sklearn.linear_model.Other", {}, "cannot be created"),
        ("sklearn.linear_model.LogisticRegression", {"depth": 1}, "cannot be created"),
        ("sklearn.linear_model.Ridge", {}, "must be a classifier"),
        ("sklearn.neighbors.KNeighborsClassifier", {}, "sample_weight"),
    ],
)
def test_an_unsuitable_estimator_is_rejected(class_path, parameters, message):
    with pytest.raises(api.WardwatchError, match=message):
        build_pipeline(EstimatorSettings(class_path=class_path, parameters=parameters), seed=0)


@pytest.mark.parametrize(
    ("class_path", "expected"),
    [
        ("sklearn.svm.SVC", True),
        ("other.Classifier", True),
        ("sklearn.ensemble.RandomForestClassifier", False),
    ],
)
def test_an_unknown_estimator_may_keep_patient_rows(class_path, expected):
    assert EstimatorSettings(class_path=class_path).may_keep_rows == expected
