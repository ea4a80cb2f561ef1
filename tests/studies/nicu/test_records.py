"""The study on raw records, through the demo's model and its compiled queries."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wardwatch.services.score import score_files
from wardwatch.sources.ehr.templates import write_tables
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows, get_promoted_model
from wardwatch.studies.nicu import synthetic
from wardwatch.studies.nicu.cohort.data_set import DataSet, build_labeled_rows
from wardwatch.studies.nicu.cohort.windows import select_features
from wardwatch.studies.nicu.constants import Comparison
from wardwatch.studies.nicu.models.experiment import Experiment
from wardwatch.studies.nicu.models.families import build_families
from wardwatch.studies.nicu.models.fold_preprocessing import fit_fold_preprocessors
from wardwatch.studies.nicu.models.search import NestedSearch
from wardwatch.transform.compiled_queries import open_query_runner

ADMITTED_AT, DRAWN_AT = pd.Timestamp("2024-03-01 10:30"), pd.Timestamp("2024-03-05 10:30")


@pytest.fixture(scope="module")
def home(demo):
    return Home(demo("nicu"))


def build_tables(home, directory, *models):
    source = home.config.get_study("nicu").source
    with open_query_runner(home, get_promoted_model(home, "nicu"), source, directory) as tables:
        return [tables.read_frame(model) for model in models]


def get_time_before_draw(hours):
    return DRAWN_AT - pd.Timedelta(hours=hours)


def make_measurement(hours, variable, value, available_hours=None):
    available_at = get_time_before_draw(hours if available_hours is None else available_hours)
    return {
        "taken_at": get_time_before_draw(hours),
        "available_at": available_at,
        "variable": variable,
        "value": value,
        "unit": "kg" if variable == "weight" else None,
    }


CHART = {
    "measurements": [
        *(
            make_measurement(hours, "heart_rate", value)
            for hours, value in [(29, 90), (28, 140), (10, 150), (4, 175)]
        ),
        make_measurement(48.1, "map", 30),
        make_measurement(40, "map", 50),
        make_measurement(48, "platelets", 90),
        make_measurement(48.1, "wbc", 30),
        make_measurement(5, "temperature", 38),
        make_measurement(5, "fio2", 40),
        make_measurement(30, "lethargy", 1),
        make_measurement(6, "lethargy", 0),
        make_measurement(6, "weight", 0.9),
    ],
    "devices": [
        {
            "kind": "central_venous_line",
            "started_at": get_time_before_draw(90),
            "ended_at": get_time_before_draw(48),
        },
        {
            "kind": "umbilical_artery_catheter",
            "started_at": get_time_before_draw(90),
            "ended_at": get_time_before_draw(48.1),
        },
    ],
    "diagnoses": [
        {"condition": "chronic_lung_disease", "recorded_at": get_time_before_draw(90)},
        {"condition": "surgical_condition", "recorded_at": None},
    ],
}
LAST_FOUR_HOURS = {
    "measurements": [
        *(
            make_measurement(3.98, name, 1)
            for name in ("weight", "wbc", "fio2", "it_ratio", "poor_perfusion", "ventilated")
        ),
        make_measurement(1, "heart_rate", 220),
        make_measurement(8, "heart_rate", 220, available_hours=3),
        make_measurement(8, "platelets", 20, available_hours=3),
    ],
    "devices": [
        {"kind": kind, "started_at": get_time_before_draw(3.98)} for kind in ("ecmo", "invasive_ventilation")
    ],
    "diagnoses": [{"condition": "necrotizing_enterocolitis", "recorded_at": get_time_before_draw(3.98)}],
}
TEMPERATURES = {"35.9": True, "36": False, "38": False, "38.1": True}


@pytest.fixture(scope="module")
def chart_features(home, tmp_path_factory):
    """The case window and the monitoring windows of a few stays, each with one positive culture."""
    charts = {"plain": [CHART], "eventful": [CHART, LAST_FOUR_HOURS], "empty": []}
    charts |= {
        value: [{"measurements": [make_measurement(5, "temperature", float(value))]}]
        for value in TEMPERATURES
    }
    ids = list(charts)
    tables = {
        table: pd.DataFrame(
            [
                {"stay_id": stay, **row}
                for stay in ids
                for chart in charts[stay]
                for row in chart.get(table, [])
            ]
        )
        for table in CHART
    }
    tables["patients"] = pd.DataFrame(
        {"patient_id": ids, "born_at": ADMITTED_AT, "gestational_age_weeks": 27}
    )
    tables["stays"] = pd.DataFrame(
        {
            "stay_id": ids,
            "patient_id": ids,
            "admitted_at": ADMITTED_AT,
            "discharged_at": get_time_before_draw(-9),
        }
    )
    tables["cultures"] = pd.DataFrame(
        {"stay_id": ids, "taken_at": DRAWN_AT, "specimen": "blood", "result": "pathogen"}
    )
    directory = tmp_path_factory.mktemp("charts")
    write_tables(directory, tables)
    windows, monitoring = build_tables(home, directory, "nicu_windows", "nicu_monitoring_windows")
    return select_features(windows.set_index("stay_id")), select_features(
        monitoring.set_index(["stay_id", "hours"])
    )


def test_features_of_a_worked_chart(chart_features):
    features = chart_features[0].loc["plain"]
    assert len(features) == 36
    assert features[features.fillna(0) != 0].to_dict() == pytest.approx(
        {
            "gestational_age_weeks": 27,
            "age_days": 92 / 24,
            "weight_kg": 0.9,
            "platelets": 90,
            "heart_rate": 175,
            "heart_rate_change": 175 - 145,
            "mean_pressure": 50,
            "temperature": 38,
            "fio2": 0.4,
            "has_high_fio2": 1,
            "has_lethargy": 1,
            "has_central_line": 1,
            "has_lung_disease": 1,
        }
    )
    assert np.isnan(features["mean_pressure_change"])


def test_nothing_in_the_last_four_hours_changes_a_feature(chart_features):
    windows, monitoring = chart_features
    pd.testing.assert_series_equal(windows.loc["eventful"], windows.loc["plain"], check_names=False)
    pd.testing.assert_series_equal(monitoring.loc["eventful", 92], windows.loc["plain"], check_names=False)
    assert monitoring.loc[("eventful", 104), ["heart_rate", "platelets", "has_ecmo"]].tolist() == [220, 20, 1]


def test_threshold_flags_are_missing_with_their_source(chart_features):
    windows = chart_features[0]
    assert windows.loc[list(TEMPERATURES), "has_abnormal_temperature"].to_dict() == TEMPERATURES
    assert windows.loc["empty", ["has_abnormal_temperature", "has_high_fio2"]].isna().all()


def test_synthetic_episodes_are_detected(home, tmp_path):
    ground_truth = synthetic.write_synthetic_unit(tmp_path, infant_count=25, seed=3)
    [evaluations] = build_tables(home, tmp_path, "nicu_evaluations")
    matched = ground_truth.merge(
        evaluations, left_on=["stay_id", "taken_at"], right_on=["stay_id", "drawn_at"]
    )
    assert len(matched) == len(ground_truth)
    expected = matched["episode"].where(
        matched["episode"].isin(["culture_positive", "clinical", "negative"]), ""
    )
    assert matched["outcome"].fillna("").tolist() == expected.tolist()


def test_every_demo_window_matches_a_reference_calculation(home):
    raw = pd.read_csv(home.config.get_study("nicu").source.settings.path / "measurements.csv")
    rates = raw[raw["variable"] == "heart_rate"].astype({"taken_at": "datetime64[us]"}).set_index("taken_at")
    by_stay = {stay: values.sort_index() for stay, values in rates.groupby("stay_id")["value"]}
    anchors, windows = (
        home.warehouse.get_current(f"nicu/{name}").read_frame() for name in ("anchors", "windows")
    )
    hour = pd.Timedelta(hours=1)
    for window in windows.merge(anchors[["window_id", "anchor_at"]]).itertuples():
        window_rates = by_stay[window.stay_id][window.anchor_at - 48 * hour : window.anchor_at - 4 * hour]
        earlier = window_rates[window_rates.index[-1] - 24 * hour :].iloc[:-1]
        assert window.heart_rate == window_rates.iloc[-1]
        assert window.heart_rate_change == pytest.approx(window_rates.iloc[-1] - earlier.mean(), abs=1e-5)


def test_controls_match_case_age_and_time_of_day_and_are_reproducible(home, tmp_path):
    directory = shutil.copytree(home.config.get_study("nicu").source.settings.path, tmp_path / "unit")
    [rebuilt_anchors] = build_tables(home, directory, "nicu_anchors")
    anchors, windows = (
        home.warehouse.get_current(f"nicu/{name}").read_frame() for name in ("anchors", "windows")
    )
    pd.testing.assert_frame_equal(
        *(frame.sort_values("window_id", ignore_index=True) for frame in (anchors, rebuilt_anchors))
    )

    rows = windows.merge(anchors[["window_id", "anchor_at"]]).assign(
        hour=lambda rows: rows["anchor_at"].dt.hour
    )
    controls, cases = rows[rows["outcome"] == "control"], rows[rows["outcome"] == "culture_positive"]
    pairs = controls.merge(cases, on="hour", suffixes=("", "_case"))
    is_matched = (pairs["age_days"] - pairs["age_days_case"]).abs() <= np.maximum(
        1, pairs["age_days_case"] / 10
    ) + 0.02
    assert len(controls) == 250
    assert pairs.loc[is_matched, "window_id"].nunique() == 250
    assert pairs.loc[is_matched, "window_id_case"].nunique() == len(cases)


def test_report_detects_synthetic_illness_where_age_alone_does_not(home):
    metrics = json.loads((home.results / "nicu" / "metrics.json").read_text())
    headline = metrics["headline"]
    assert metrics["synthetic"]
    assert metrics["facts"]["Laboratory results"].startswith("Known 120 minutes after the draw")
    assert max(headline["age_auroc"], headline["missingness_auroc"]) < 0.6 < headline["cv_auroc"]


def test_the_model_is_at_chance_without_illness(home, tmp_path):
    synthetic.write_synthetic_unit(tmp_path, infant_count=300, seed=1, has_illness=False)
    [windows] = build_tables(home, tmp_path, "nicu_windows")
    data = DataSet.from_rows(build_labeled_rows(windows, "records", Comparison("cp_only"), 3, seed=0))
    preprocessors, families = fit_fold_preprocessors(data, data.features.shape[1]), build_families()
    search = NestedSearch(families["logistic_regression"], data, preprocessors).run()

    scores = Experiment(data, preprocessors, families, {}).get_held_out_scores(search)

    assert roc_auc_score(data.labels, scores) == pytest.approx(0.5, abs=0.1)


def test_risks_and_alarms_of_whole_stays_follow_the_unit_and_the_alarm_limit(home):
    headline = json.loads((home.results / "nicu" / "metrics.json").read_text())["headline"]
    evaluations = home.warehouse.get_current("nicu/evaluations").read_frame()

    scores = score_files(home, "nicu", home.config.get_study("nicu").source.settings.path)

    # The demo scores every 12 hours, so each case labels two scoring times.
    label_rate = 2 * (evaluations["outcome"] == "culture_positive").sum() / len(scores)
    assert scores["risk"].mean() == pytest.approx(label_rate, rel=0.05)
    assert 0.09 < 2 * scores["alarm"].mean() <= 0.1
    assert headline["stay_label_rate"] == pytest.approx(label_rate)
    assert headline["stay_mean_risk"] == pytest.approx(label_rate, rel=0.25)
    assert headline["alarms_per_infant_day"] == pytest.approx(0.1, abs=0.04)


def test_stays_are_scored_without_cultures_or_drugs(home, tmp_path):
    synthetic.write_synthetic_unit(tmp_path, infant_count=3, seed=1)
    for name in ("cultures.csv", "drugs.csv"):
        (tmp_path / name).unlink()
    scores = score_files(home, "nicu", tmp_path)
    assert scores.groupby("id")["hours"].apply(lambda hours: list(hours[:2])).tolist() == [[44, 56]] * 3
    assert scores["risk"].between(0, 1).all()
    assert scores["reasons"].notna().equals(scores["positive"])
    assert scores.loc[scores["positive"], "risk"].min() > scores.loc[~scores["positive"], "risk"].max()


def test_evaluate_excludes_training_infants(home, cli, tmp_path):
    synthetic.write_synthetic_unit(tmp_path, infant_count=70, seed=2)
    for name in ("patients.csv", "stays.csv"):
        rows = pd.read_csv(tmp_path / name)
        rows.loc[10:, "patient_id"] = "new " + rows["patient_id"]
        rows.to_csv(tmp_path / name, index=False)
    seen = find_training_rows(home, get_promoted_model(home, "nicu")).read_frame()["patient_id"]
    [windows] = build_tables(home, tmp_path, "nicu_windows")
    unseen = windows["outcome"].isin(["culture_positive", "control"]) & ~windows["patient_id"].isin(seen)

    cli("evaluate", "nicu", tmp_path, "--home", home.path, "--out", tmp_path / "judged")

    metrics = json.loads((tmp_path / "judged" / "metrics.json").read_text())
    assert metrics["facts"]["Cohort"].startswith(f"{unseen.sum()} windows")
    assert metrics["facts"]["Laboratory results"].startswith("Known 120 minutes after the draw")
    assert windows["patient_id"].isin(seen).any()
    assert metrics["headline"]["external_auroc"] > 0.7
    assert metrics["headline"]["stay_mean_risk"] == pytest.approx(
        metrics["headline"]["stay_label_rate"], rel=0.5
    )


def test_adapt_recalibrates_to_the_local_rate_and_keeps_the_order_of_risks(cli, demo_copy, tmp_path):
    path, files = demo_copy("nicu"), tmp_path / "local"
    synthetic.write_synthetic_unit(files, infant_count=70, seed=3)
    for name in ("patients.csv", "stays.csv"):
        rows = pd.read_csv(files / name)
        rows.assign(patient_id="local " + rows["patient_id"]).to_csv(files / name, index=False)
    with (path / "wardwatch.toml").open("a") as config:
        config.write("\n[studies.nicu.adaptation]\nminimum_cases = 11\n")

    output = cli("models", "adapt", "nicu", files, "--home", path)

    table = pd.read_csv(path / "results/nicu/adaptation/adaptation.csv", index_col="model")
    assert table["expected_over_observed"]["Adapted"] == pytest.approx(1, abs=0.1)
    assert table["auroc"]["Adapted"] == pytest.approx(table["auroc"]["Frozen"], abs=0.03)
    assert "nicu: version" in output
