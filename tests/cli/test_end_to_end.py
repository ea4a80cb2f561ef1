import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from jobs.definitions import build_definitions
from wardwatch.core.errors import DamagedFileError
from wardwatch.published import published_tables
from wardwatch.registry.state import RegistryState
from wardwatch.sources.physionet2019 import synthetic
from wardwatch.storage.home import Home

WARDWATCH = [sys.executable, "-m", "wardwatch"]


@pytest.fixture(scope="module")
def trained_home(cli, create_ward_home, tmp_path_factory):
    home = create_ward_home(tmp_path_factory.mktemp("finished"))
    cli("run", "ward", "--home", home.path)
    return home


@pytest.fixture
def home(trained_home, tmp_path):
    return Home(shutil.copytree(trained_home.path, tmp_path / "home"))


def read_published_catalog(home):
    return (
        home.warehouse.read_catalog(),
        home.models.read_catalog(),
        (home.results / "ward/report.html").read_bytes(),
    )


def change_stays(home, change):
    for file in (home.path / "stays").rglob("*.psv"):
        change(pd.read_csv(file, sep="|")).to_csv(file, sep="|", index=False, na_rep="NaN")


def test_a_second_run_builds_nothing_even_in_a_moved_home(cli, home, trained_home):
    output = cli("run", "--home", home.path)

    assert "ward/features: unchanged" in output
    # The first run had no promoted model to measure drift from.
    assert re.findall(r"(\S+): built", output) == ["ward/drift"]
    assert read_published_catalog(home)[1:] == read_published_catalog(trained_home)[1:]


def test_bad_input_gets_one_message_and_changes_nothing(cli, home, trained_home):
    file = home.path / "stays/training_setA/p000007.psv"
    file.write_bytes(file.read_bytes()[:-40])

    output = cli("run", "--home", home.path, fails=True)

    assert output.count("p000007.psv") == 1
    assert "truncated" in output
    assert "Traceback" not in output
    assert read_published_catalog(home) == read_published_catalog(trained_home)


def test_a_failed_check_stops_the_run_and_then_training_launched_alone(cli, home, trained_home):
    change_stays(home, lambda stay: stay.assign(HR=None))

    output = cli("run", "--home", home.path, fails=True)

    assert "The check `missingness` on ward/features failed: the share of rows without heart_rate" in output
    job = build_definitions(home).resolve_job_def("train_ward")
    assets = {key.to_user_string(): key for key in job.asset_layer.selected_asset_keys}
    unchecked = ("ward/cohort", "ward/cohort_flow", "ward/enough_cases")
    job.execute_in_process(asset_selection=[assets[key] for key in unchecked])
    training_only = job.execute_in_process(
        asset_selection=[assets["ward/trees_scores"]], raise_on_error=False
    )
    (failure,) = training_only.get_step_failure_events()
    assert "`missingness` on ward/features failed" in failure.step_failure_data.user_failure_data.description
    assert read_published_catalog(home)[1:] == read_published_catalog(trained_home)[1:]


def test_damaged_files_are_rejected_by_readers_and_rebuilt_by_a_run(cli, home, trained_home, tmp_path):
    features, model = home.warehouse.get_current("ward/features"), home.models.get_current("ward")
    features.get_table_path().write_bytes(features.get_table_path().read_bytes()[:1000])
    home.warehouse.get_current("physionet2019/landing").get_table_path("hours").unlink()
    model_file = next(model.directory.rglob("members.json"))
    model_file.write_text("[")
    score = ["score", "ward", home.path / "stays", "--home", home.path, "--out", tmp_path / "scores.csv"]

    assert f"{model_file} is damaged" in cli(*score, fails=True)
    with pytest.raises(DamagedFileError, match=r"\.parquet"):
        published_tables(home.path)
    output = cli("run", "--home", home.path)

    assert set(re.findall(r"(\S+): built", output)) - {"ward/drift"} == {
        "physionet2019/landing",
        "ward/features",
    }
    assert len(features.read_frame()) == trained_home.warehouse.get_current("ward/features").metadata["rows"]
    assert read_published_catalog(home)[1:] == read_published_catalog(trained_home)[1:]
    cli(*score)


def test_scoring_needs_no_labels_and_imports_neither_dbt_nor_dagster(home, tmp_path):
    change_stays(home, lambda stay: stay.drop(columns="SepsisLabel"))
    stay = home.path / "stays/training_setB/p100003.psv"
    command = ["score", "ward", stay, "--home", home.path, "--out", tmp_path / "scores.csv"]

    run = subprocess.run([sys.executable, "-X", "importtime", *WARDWATCH[1:], *command], capture_output=True)

    assert run.returncode == 0
    imported = {line.split("|")[-1].strip() for line in run.stderr.decode().splitlines()}
    assert "duckdb" in imported
    assert not imported & {"dbt", "dagster", "great_expectations"}
    scores = pd.read_csv(tmp_path / "scores.csv", dtype={"model_version": str})
    assert list(scores["hours"]) == list(pd.read_csv(stay, sep="|")["ICULOS"])
    assert set(scores["id"]) == {"p100003"}
    assert set(scores["model_version"]) == {home.models.read_catalog()["ward"]}
    assert scores["risk"].between(0, 1).all()
    assert {"positive", "alarm"} <= set(scores)


def test_a_frozen_model_can_label_files_whose_source_lacks_some_tables(cli, home, tmp_path):
    synthetic.write_synthetic_stays(tmp_path / "new", 220, septic_fraction=0.4)

    output = cli("evaluate", "ward", tmp_path / "new", "--home", home.path)

    assert "Its Challenge utility is" in output
    assert "60 episodes" in (home.results / "ward/evaluation/report.html").read_text()
    assert RegistryState.read(home, "ward").promoted == home.models.read_catalog()["ward"]
