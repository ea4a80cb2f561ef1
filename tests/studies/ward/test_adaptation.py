"""`wardwatch models adapt`, on the synthetic hospital."""

import json
import shutil

import pandas as pd
import pytest

from wardwatch.lineage.graph import ColumnGraph
from wardwatch.lineage.patient_search import find_patient_data
from wardwatch.registry.pruning import prune_models, prune_tables
from wardwatch.services.evaluate import read_training_patient_ids
from wardwatch.sources.ehr import synthetic
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows, get_promoted_model


def write_local_stays(directory, stay_count):
    """The first 20 stays keep patient ids that the training data has too."""
    synthetic.write_synthetic_hospital(directory, stay_count, seed=2)
    stays = pd.read_csv(directory / "stays.csv", dtype=str)
    stays.loc[20:, "patient_id"] = "local-" + stays["stay_id"]
    stays.to_csv(directory / "stays.csv", index=False)
    return directory


@pytest.fixture(scope="module")
def adapted(cli, demo, tmp_path_factory):
    """The home, the base model, the adapted one, the local files and the command's output."""
    directory = tmp_path_factory.mktemp("adapted")
    path, files = (
        shutil.copytree(demo("ward"), directory / "home"),
        write_local_stays(directory / "local", 600),
    )
    with (path / "wardwatch.toml").open("a") as config:
        config.write(
            "\n[operations]\nkeep_models = 1\nkeep_days = 0\n[retraining.ward]\nneeds_approval = true\n"
        )
    home = Home(path)
    base = get_promoted_model(home, "ward")
    output = cli("models", "adapt", "ward", files, "--home", path)
    return home, base, home.models.list_versions("ward")[-1], files, output


def test_the_adapted_version_is_compared_with_the_frozen_and_the_local_model(adapted):
    home, base, model, _, output = adapted
    results = home.results / "ward/adaptation"
    table = pd.read_csv(results / "adaptation.csv", index_col="model")
    metrics = json.loads((results / "metrics.json").read_text())

    assert list(table.index) == ["Frozen", "Recalibrated only", "Adapted", "Local data alone"]
    assert (table["auroc_low"] < table["auroc"]).all() and table["auroc"].min() > 0.65
    assert metrics["headline"]["auroc_change"] == pytest.approx(
        table["auroc"]["Adapted"] - table["auroc"]["Frozen"], abs=1e-4
    )
    assert f"{metrics['headline']['auroc_change']:+.3f}" in output.partition(f"version {model.id} is")[2]
    assert get_promoted_model(home, "ward").id == base.id
    assert base.id in (model.directory / "record/card.html").read_text()


def test_the_base_models_patients_are_neither_adapted_on_nor_evaluated(adapted):
    home, base, model, _, _ = adapted
    base_ids, local_ids = (
        set(find_training_rows(home, version).read_frame()["patient_id"]) for version in (base, model)
    )

    assert base_ids.isdisjoint(local_ids)
    assert read_training_patient_ids(home, model, home.config.sources["hospital"]) == base_ids | local_ids


def test_a_purge_finds_it_through_local_and_base_patients_even_after_pruning(adapted):
    home, base, model, _, _ = adapted
    prune_models(home, "ward")
    prune_tables(home)

    for version, expected in ((model, [model.id]), (base, [base.id, model.id])):
        patient_id = find_training_rows(home, version).read_frame()["patient_id"].iloc[-1]
        locations = find_patient_data(home, home.config.sources["hospital"], [patient_id])
        assert [found.id for found in locations.models] == expected


def test_its_lineage_names_its_base_and_needs_no_published_landing(cli, adapted, tmp_path):
    home, base, model, _, _ = adapted
    copy = Home(shutil.copytree(home.path, tmp_path / "home"))
    copy.warehouse.unpublish("hospital/landing")

    assert "value" in ColumnGraph.from_model(copy, model).list_columns("hospital/staged_measurements")
    assert f"Adapted from:\n  {base.id}" in cli("lineage", "model", "ward", model.id, "--home", copy.path)


def test_once_promoted_it_scores_with_reasons(cli, adapted, tmp_path):
    home, _, model, files, _ = adapted
    path = shutil.copytree(home.path, tmp_path / "home")
    cli("models", "promote", "ward", model.id, "--reason", "test", "--home", path)

    cli("score", "ward", files, "--home", path, "--out", tmp_path / "scores.parquet")

    scores = pd.read_parquet(tmp_path / "scores.parquet")
    assert set(scores["model_version"]) == {model.id}
    assert scores.loc[scores["alarm"], "reasons"].notna().all() and scores["alarm"].any()


def test_too_few_cases_are_refused_and_leave_no_version(cli, adapted, tmp_path):
    home = adapted[0]

    output = cli("models", "adapt", "ward", write_local_stays(tmp_path, 60), "--home", home.path, fails=True)

    assert "Too few cases" in output and "studies.ward.adaptation.minimum_cases" in output
    assert len(home.models.list_versions("ward")) == 2


def test_a_study_without_adaptation_is_refused(cli, adapted):
    home, _, _, files, _ = adapted

    output = cli("models", "adapt", "wearable", files, "--home", home.path, fails=True)

    assert "serves the studies nicu, ward, but not wearable" in output
