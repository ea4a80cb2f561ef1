"""The study through its commands, on the synthetic hospital."""

import json

import numpy as np
import pandas as pd
import pytest

from wardwatch.sources.ehr import synthetic


@pytest.fixture(scope="module")
def home(demo):
    return demo("ward")


@pytest.fixture(scope="module")
def new_files(tmp_path_factory):
    """Other stays, of which the first 50 keep patient ids that the training data has too."""
    directory = tmp_path_factory.mktemp("new")
    true_onsets = synthetic.write_synthetic_hospital(directory, 400, seed=1)
    stays = pd.read_csv(directory / "stays.csv", dtype=str)
    stays.loc[50:, "patient_id"] = "new-" + stays["stay_id"]
    stays.to_csv(directory / "stays.csv", index=False)
    return directory, stays, true_onsets


def test_the_report_has_every_output(home):
    metrics = json.loads((home / "results/ward/metrics.json").read_text())
    tables = ["sparsity", "operating_points", "alarm_burden", "timeliness", "strata", "holdouts", "subgroups"]
    plots = ["cohort_flow", "missingness", "roc", "precision_recall", "calibration", "decision_curve"]
    plots += ["contributions", "alarm_roc", "alarm_precision_recall", "alarm_histograms", "detection_curves"]

    assert {*(f"{name}.csv" for name in tables), *(f"figures/{name}.png" for name in plots)} <= set(
        metrics["files"]
    )
    assert pd.read_csv(home / "results/ward/strata.csv")["grouping"].nunique() == 7
    assert metrics["synthetic"]


def test_the_verdict_and_the_displayed_figures_describe_the_trees_at_one_threshold(home):
    metrics = json.loads((home / "results/ward/metrics.json").read_text())
    ratio = pd.read_csv(home / "results/ward/against_news2.csv", index_col="score")["false_alarm_ratio"][
        "Trees"
    ]

    assert f"with {ratio:.2f} times the false alarms" in metrics["verdict"]
    assert metrics["shown"]["False alarms, as a share of NEWS2's"].startswith(f"{ratio:.2f}")
    assert {"specificity", "npv_low"} <= set(pd.read_csv(home / "results/ward/strata.csv"))


def test_the_report_states_the_laboratory_delay(home):
    metrics = json.loads((home / "results/ward/metrics.json").read_text())

    assert metrics["facts"]["Laboratory results"].startswith("Known 120 minutes after the draw")


def test_every_model_detects_simulated_sepsis_and_random_scores_do_not(home):
    headline = json.loads((home / "results/ward/metrics.json").read_text())["headline"]

    assert min(headline[key] for key in ("cv_auroc", "network_auroc", "latest_period_auroc")) > 0.7
    assert headline["random_false_alarm_ratio_vs_news2"] > 1


def test_later_rows_and_other_patients_change_no_score(cli, home, new_files, tmp_path):
    directory, stays, _ = new_files
    selected_stays = stays[::3].assign(discharged_at=None, died_at=None)
    cutoff_times = pd.to_datetime(selected_stays.set_index("stay_id")["admitted_at"]) + pd.Timedelta(hours=30)
    (tmp_path / "cut").mkdir()
    selected_stays.to_csv(tmp_path / "cut/stays.csv", index=False)
    (tmp_path / "cut/patients.csv").write_bytes((directory / "patients.csv").read_bytes())
    for table, column in {
        "measurements": "available_at",
        "locations": "started_at",
        "surgeries": "ended_at",
    }.items():
        rows = pd.read_csv(directory / f"{table}.csv", dtype=str)
        available_at = pd.to_datetime(rows[column].fillna(rows.get("taken_at", rows[column])))
        rows[available_at <= rows["stay_id"].map(cutoff_times)][::-1].to_csv(
            tmp_path / f"cut/{table}.csv", index=False
        )

    for name, files in {"whole": directory, "cut": tmp_path / "cut"}.items():
        cli("score", "ward", files, "--home", home, "--out", tmp_path / f"{name}.parquet")

    full_scores, truncated_scores = (
        pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("whole", "cut")
    )
    early = full_scores[
        full_scores["id"].isin(selected_stays["stay_id"]) & (full_scores["hours"] <= 30)
    ].reset_index(drop=True)
    pd.testing.assert_frame_equal(truncated_scores.merge(early[["id", "hours"]]), early)
    assert len(early) > 300
    alarms = full_scores[full_scores["alarm"]]
    assert alarms["positive"].all() and alarms[["reasons", "network_reasons"]].notna().all(axis=None)
    assert alarms.groupby("id")["hours"].diff().fillna(48).min() >= 48
    assert 0 < len(alarms) < full_scores["positive"].sum()


def test_evaluate_excludes_training_patients(cli, home, new_files, tmp_path):
    directory, stays, _ = new_files
    training_patients = pd.read_csv(home / "data/hospital/stays.csv", dtype=str)["patient_id"]
    unseen_count = (~stays["patient_id"].isin(training_patients)).sum()

    cli("evaluate", "ward", directory, "--home", home, "--out", tmp_path)

    metrics = json.loads((tmp_path / "metrics.json").read_text())
    flow = pd.read_csv(tmp_path / "cohort_flow.csv", index_col=0).iloc[:, 0]
    assert flow["Trained on, or listed to be left out"] == len(stays) - unseen_count > 0
    assert metrics["headline"]["external_auroc"] > 0.75
    assert "figures/detection_curves.png" in metrics["files"]


def test_evaluate_rejects_the_training_data(cli, home, tmp_path):
    output = cli("evaluate", "ward", home / "data/hospital", "--home", home, "--out", tmp_path, fails=True)

    assert "Nothing can be judged" in output and "left out as trained on" in output


def test_oracle_vendor_scores_evaluate_as_perfect_without_a_model(cli, new_files, tmp_path):
    directory, stays, true_onsets = new_files
    settings = '[studies.ward]\nsource = "ehr"\nprotocol = {resamples = 20}\n'
    (tmp_path / "wardwatch.toml").write_text(f'[sources.ehr]\npath = "none"\n{settings}')
    low_scores = pd.DataFrame(
        {"id": stays["stay_id"], "scored_at": pd.to_datetime(stays["admitted_at"]), "score": 0}
    )
    warned_at = true_onsets["onset_at"] - pd.Timedelta(hours=40)
    warned_at = np.maximum(warned_at, true_onsets["stay_id"].map(low_scores.set_index("id")["scored_at"]))
    high_scores = pd.DataFrame({"id": true_onsets["stay_id"], "scored_at": warned_at, "score": 80})
    pd.concat([low_scores, high_scores]).to_csv(tmp_path / "vendor.csv", index=False)

    output = cli(
        "evaluate",
        "ward",
        directory,
        "--home",
        tmp_path,
        "--scores",
        tmp_path / "vendor.csv",
        "--threshold",
        50,
    )

    points = pd.read_csv(tmp_path / "results/ward/evaluation/operating_points.csv").iloc[0]
    assert output.startswith("The vendor's score raises fewer false alarms than NEWS2")
    assert points["point"].startswith("As deployed")
    assert min(points["sensitivity"], points["ppv"]) > 0.9


def test_a_vendor_file_without_times_is_rejected(cli, home, new_files, tmp_path):
    (tmp_path / "vendor.csv").write_text("id,score\nsecret,0.5\n")

    output = cli(
        "evaluate", "ward", new_files[0], "--home", home, "--scores", tmp_path / "vendor.csv", fails=True
    )

    assert "vendor.csv, row 2: a score needs its time" in output
    assert "secret" not in output


def test_too_small_a_cohort_stops_training_but_publishes_its_tables(cli, demo_copy):
    home = demo_copy("ward")
    config, flow = home / "wardwatch.toml", home / "results/ward/cohort/cohort_flow.csv"
    config.write_text(config.read_text().replace("minimum_cases = 50", "minimum_cases = 5000"))
    flow.unlink()

    output = cli("run", "ward", "--home", home, fails=True)

    assert "too small to train on" in output and "5000 of each are needed" in output
    assert pd.read_csv(flow)["stays"][0] == 2500
