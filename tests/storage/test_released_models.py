"""What a release has stored keeps working, through the command line. The archives are never written again.

format_1.tar.xz holds the five models of the demo of 0.1.0 without their pages, a few more synthetic stays,
and that release's scores for them.

release_0_2_0.tar.xz was made by 0.2.0 from synthetic data, and has its images removed:

- ward_home: a home after two runs on 70 PhysioNet-shaped stays, with raw files, warehouse and two models, but
  without Dagster's history, which contains absolute paths.
- demo_home: the settings of the demo, and its models of the other four studies.
- inputs/ward: 40 more stays. The other studies score the inputs of format_1.tar.xz.
- scores: what 0.2.0 gave for those inputs.
- dagster_names.json: the assets, checks, jobs, schedules and sensors of both homes' settings, with a webhook.
"""

import json
import runpy
import shutil
import tarfile
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import tomli_w

from wardwatch.core.paths import CODE_LOCATION

STUDIES = ["ards", "case_costs", "nicu", "ward", "wearable"]
PREVIOUS_MODEL, PROMOTED_MODEL = "4eb8a743bb891082", "0491e6eb8a125d6c"
PATIENT_ID = "p000001"


def extract_archive(name, directory):
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / name) as archive:
        archive.extractall(directory)
    return directory


@pytest.fixture(scope="module")
def release_0_1_0(tmp_path_factory):
    return extract_archive("format_1.tar.xz", tmp_path_factory.mktemp("release_0_1_0"))


@pytest.fixture
def release_0_2_0(tmp_path):
    return extract_archive("release_0_2_0.tar.xz", tmp_path)


@pytest.fixture
def ward_home(release_0_2_0):
    return release_0_2_0 / "ward_home"


@pytest.fixture
def assert_scores_match(cli, tmp_path):
    """Compares the stored columns of the rows that have a risk. Later releases may add columns and rows."""

    def assert_match(home, study, inputs, expected_file):
        output_file, expected = tmp_path / "scores.parquet", pd.read_parquet(expected_file)
        cli("score", study, inputs, "--out", output_file, "--home", home)
        actual, expected = (
            scores.loc[scores["risk"].notna(), expected.columns].reset_index(drop=True)
            for scores in (pd.read_parquet(output_file), expected)
        )
        assert len(expected) > 0
        # A column becomes nullable when rows without a risk are added.
        pd.testing.assert_frame_equal(actual.astype(expected.dtypes), expected, atol=1e-5)
        version = expected["model_version"][0]
        assert f"{version}: promoted" in cli("lineage", "model", study, "--home", home)

    return assert_match


@pytest.mark.parametrize("study", STUDIES)
def test_a_model_of_0_1_0_scores_as_it_did(release_0_1_0, assert_scores_match, study):
    inputs, expected_file = release_0_1_0 / "inputs" / study, release_0_1_0 / f"scores/{study}.parquet"
    assert_scores_match(release_0_1_0 / "home", study, inputs, expected_file)


@pytest.mark.parametrize("study", STUDIES)
def test_a_model_of_0_2_0_scores_as_it_did(release_0_1_0, release_0_2_0, assert_scores_match, study):
    home = release_0_2_0 / ("ward_home" if study == "ward" else "demo_home")
    inputs = (release_0_2_0 if study == "ward" else release_0_1_0) / "inputs" / study
    assert_scores_match(home, study, inputs, release_0_2_0 / f"scores/{study}.parquet")


def test_a_ward_model_of_0_2_0_gives_reasons(release_0_2_0, ward_home, cli, tmp_path):
    cli("score", "ward", release_0_2_0 / "inputs/ward", "--out", tmp_path / "scores.csv", "--home", ward_home)

    reasons = pd.read_csv(tmp_path / "scores.csv").query("alarm")["reasons"]
    assert len(reasons) > 0 and reasons.str.contains(r"\d").all()


def test_evaluate_gives_the_same_metrics(release_0_2_0, ward_home, cli):
    cli("evaluate", "ward", release_0_2_0 / "inputs/ward", "--home", ward_home)

    expected = json.loads((release_0_2_0 / "scores/ward_evaluation.json").read_text())["headline"]
    actual = json.loads((ward_home / "results/ward/evaluation/metrics.json").read_text())["headline"]
    assert {name: actual[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_evaluate_refuses_ten_cases_and_suppresses_small_counts(release_0_2_0, ward_home, cli):
    inputs = release_0_2_0 / "inputs/ward"
    files = sorted(inputs.rglob("*.psv"))
    for file in [file for file in files if pd.read_csv(file, sep="|")["SepsisLabel"].any()][10:]:
        file.unlink()
    shutil.copy(next(ward_home.glob(f"stays/*/{PATIENT_ID}.psv")), files[0].parent)

    output = cli("evaluate", "ward", inputs, "--home", ward_home, fails=True)

    assert "has <11 patients with the outcome" in output
    assert "<11 were left out as trained on" in output


def test_rollback_returns_to_the_previous_model(release_0_2_0, ward_home, cli, assert_scores_match):
    cli("models", "rollback", "ward", "--reason", "Too many alarms", "--home", ward_home)

    expected_file = release_0_2_0 / "scores/ward_previous.parquet"
    assert_scores_match(ward_home, "ward", release_0_2_0 / "inputs/ward", expected_file)
    assert "rolled back" in get_model_line(cli, ward_home, PROMOTED_MODEL)
    log = cli("models", "log", "--home", ward_home)
    assert log.index("No model was promoted before.") < log.index("Too many alarms")


def test_lineage_traces_a_model_a_column_and_a_patient(ward_home, cli):
    def run_lineage(*arguments):
        return cli("lineage", *arguments, "--home", ward_home)

    model = run_lineage("model", "ward", PREVIOUS_MODEL, "--files")
    assert all(
        text in model for text in ["replaced", "Wardwatch 0.2.0", f"{PATIENT_ID}.psv", "ward/features"]
    )
    column = run_lineage("column", "ward/features.shock_index")
    assert all(f"physionet2019/raw/hours.{name}" in column for name in ["hr", "sbp"])
    patient = run_lineage("patient", PATIENT_ID)
    assert all(
        text in patient for text in [f"{PATIENT_ID}.psv", "ward/features", PREVIOUS_MODEL, PROMOTED_MODEL]
    )
    assert "shock_index" in Path(run_lineage().strip()).read_text()


def test_purge_removes_a_patient_and_flags_the_models(release_0_2_0, ward_home, cli, assert_scores_match):
    def find_tables_with(patient_id):
        return [
            file
            for file in ward_home.rglob("*.parquet")
            if pd.read_parquet(file).select_dtypes(["object", "string"]).eq(patient_id).any(axis=None)
        ]

    assert find_tables_with(PATIENT_ID)
    (ward_home / "withdrawn.csv").write_text(f"patient_id\n{PATIENT_ID}\n")
    settings_file = ward_home / "wardwatch.toml"
    settings_file.write_text(
        settings_file.read_text().replace("path =", 'withdrawn = "withdrawn.csv"\npath =')
    )

    assert "1 of 1 listed patients" in cli("purge", "--yes", "--reason", "Withdrawn", "--home", ward_home)

    assert not find_tables_with(PATIENT_ID)
    assert find_tables_with("p000002")
    for version in (PREVIOUS_MODEL, PROMOTED_MODEL):
        assert "NEEDS RETRAINING" in get_model_line(cli, ward_home, version)
    assert_scores_match(
        ward_home, "ward", release_0_2_0 / "inputs/ward", release_0_2_0 / "scores/ward.parquet"
    )


def test_a_run_compares_its_model_with_the_promoted_one(release_0_2_0, ward_home, cli):
    shutil.copytree(release_0_2_0 / "inputs/ward", ward_home / "stays", dirs_exist_ok=True)
    stays = [pd.read_csv(file, sep="|") for file in ward_home.glob("stays/*/*.psv")]
    case_count = sum(stay["SepsisLabel"].any() for stay in stays)

    cli("run", "--home", ward_home)

    # The stored out-of-fold risks cover 70 of the stays, and the stored model scores the other 40.
    assert f"on {case_count} cases and {110 - case_count} controls" in cli("models", "--home", ward_home)


def test_dagster_keeps_the_names_under_which_it_stores_history(release_0_2_0, monkeypatch):
    names = set()
    for home in release_0_2_0.glob("*_home"):
        settings = tomllib.loads((home / "wardwatch.toml").read_text())
        settings["operations"] = {"webhook_url": "http://127.0.0.1/never-called"}
        settings["retraining"] = {study: {"cron": "0 2 * * 0"} for study in settings["studies"]}
        (home / "wardwatch.toml").write_text(tomli_w.dumps(settings))
        monkeypatch.setenv("WARDWATCH_HOME", str(home))
        repository = runpy.run_path(str(CODE_LOCATION / "definitions.py"))["defs"].get_repository_def()
        names.update(
            (f"asset {key.to_user_string()}" for key in repository.asset_graph.get_all_asset_keys()),
            (f"check {key.to_user_string()}" for key in repository.asset_graph.asset_check_keys),
            (f"job {name}" for name in repository.job_names),
            (f"schedule {schedule.name}" for schedule in repository.schedule_defs),
            (f"sensor {sensor.name}" for sensor in repository.sensor_defs),
        )

    assert set(json.loads((release_0_2_0 / "dagster_names.json").read_text())) - names == set()


def get_model_line(cli, home, version):
    [line] = [line for line in cli("models", "--home", home).splitlines() if line.split()[0] == version]
    return line
