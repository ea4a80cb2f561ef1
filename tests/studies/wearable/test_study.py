import json
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import tflite
from pydantic import ValidationError
from sklearn.metrics import roc_auc_score

from wardwatch.checks.gx_validation import validate_expectations
from wardwatch.core.database import quote_literal
from wardwatch.firmware.device_settings import DeviceSettings
from wardwatch.firmware.interpreter import run_tflite_micro
from wardwatch.metrics.exclusions import apply_exclusions
from wardwatch.sources.hirid import synthetic
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_promoted_model
from wardwatch.studies.wearable.checks import (
    build_graph_checks,
    build_quantization_check,
    build_signal_checks,
)
from wardwatch.studies.wearable.cohort import EXCLUSIONS, load_series
from wardwatch.studies.wearable.device import simulate_device
from wardwatch.studies.wearable.external import evaluate_model
from wardwatch.studies.wearable.models.inputs import compute_coverage
from wardwatch.studies.wearable.scoring import score_inputs
from wardwatch.transform.compiled_queries import open_query_runner


@pytest.fixture(scope="module")
def home(demo):
    return Home(demo("wearable"))


@pytest.fixture(scope="module")
def results(home):
    return home.results / "wearable"


@pytest.fixture
def series(home):
    cohort, vitals = (home.warehouse.get_current(f"wearable/{name}") for name in ("cohort", "vitals"))
    return load_series(cohort.read_frame(), vitals.get_table_path())


def format_failures(checks, version):
    results = [validate_expectations(check.name, check.measure(version)) for check in checks]
    return " ".join(str(result) for result in results if not result.passed)


def test_the_report_covers_both_tasks_and_every_rule(results):
    headline = json.loads((results / "metrics.json").read_text())["headline"]
    sweep = pd.read_csv(results / "alarm_sweep.csv")

    assert headline["int8_auroc"] == pytest.approx(headline["float_auroc"], abs=0.005)
    assert headline["always_youden"] == 0
    assert abs(headline["clock_youden"]) < 0.05
    assert sweep.groupby("stride_minutes")["in_a_row"].max().to_dict() == {10: 12, 30: 12, 60: 12}
    assert pd.read_csv(results / "retrospective.csv")["hours_ahead"].to_list() == [1, 2, 3, 4]


def test_the_header_names_the_rules_that_the_figures_measured(results):
    rules = pd.read_csv(results / "alarm_rules.csv").query("method == 'Network, 8-bit'")
    header = (results / "report.html").read_text().partition("Alarms in real time</h2>")[0]

    named_rules = re.findall(r"(\d+) positive in a row, judged every (\d+) minutes", header)

    assert set(named_rules) == {(str(rule.in_a_row), str(rule.stride_minutes)) for rule in rules.itertuples()}


def test_scoring_needs_no_drug_records_and_gives_tflite_micros_alarms(home, results, series, cli, tmp_path):
    pytest.importorskip("tflite_micro")
    ignored = shutil.ignore_patterns("pharma_records", "part-[1-9].*")
    files = shutil.copytree(home.path / "data" / "hirid", tmp_path / "new", ignore=ignored)

    cli("score", "wearable", files, "--home", home.path, "--out", tmp_path / "scores.parquet")

    scores = pd.read_parquet(tmp_path / "scores.parquet")
    subset = series.select_stays(series.stays["stay_id"].isin(scores["id"].unique()[:12]).to_numpy())
    device = DeviceSettings.model_validate_json((results / "device.json").read_text())
    expected = simulate_device(
        subset, device, lambda windows: run_tflite_micro((results / "model.tflite").read_bytes(), windows)
    )
    actual = expected[["id", "hours"]].merge(scores)
    is_scored = actual["status"] == "scored"
    actual = actual.loc[is_scored, expected.columns].astype(expected.dtypes)
    pd.testing.assert_frame_equal(actual, expected[is_scored])
    assert expected.loc[~is_scored, "signal_lost"].all()
    assert expected["risk"].nunique() > 20
    assert scores["hours"].min() == 4
    is_start = scores["alarm"] & ~scores.groupby("id")["alarm"].shift(fill_value=False)
    assert scores["reasons"][is_start].notna().mean() > 0.8
    assert scores["reasons"][~is_start].isna().all()


def test_a_flat_lined_or_absent_sign_fails_its_check(series, tmp_path):
    series.readings[:, 0], series.readings[:, 5] = 8_000, np.iinfo(np.int32).min
    compute_coverage(series, (15,) * 6).to_parquet(tmp_path / "coverage.parquet")

    failed = format_failures(
        build_signal_checks("any"),
        SimpleNamespace(get_table_sql=lambda _: quote_literal(tmp_path / "coverage.parquet")),
    )

    assert "flat-lined heart_rate (one value throughout) is 1," in failed
    assert "without temperature after filling is 1," in failed


def test_an_unsupported_operator_or_a_larger_batch_fails_its_check(results, tmp_path):
    file = bytearray((results / "model.tflite").read_bytes())
    model = tflite.Model.GetRootAs(file)
    graph = model.Subgraphs(0)
    graph.Tensors(graph.Inputs(0)).ShapeAsNumpy()[0] = 2
    code = model.OperatorCodes(0)._tab
    for field in (4, 10):  # the vtable offsets of the deprecated and the current operator code
        file[code.Pos + code.Offset(field)] = tflite.BuiltinOperator.SPACE_TO_BATCH_ND
    (tmp_path / "model.tflite").write_bytes(file)

    failed = format_failures(build_graph_checks("any"), SimpleNamespace(directory=tmp_path))

    assert "SPACE_TO_BATCH_ND" in failed
    assert "the batch size is 2" in failed


@pytest.mark.parametrize(
    ("int8", "mismatches", "passes"), [(0.696, 0, True), (0.694, 0, False), (0.7, 1, False)]
)
def test_int8_must_stay_near_float_and_equal_tflite_micro(int8, mismatches, passes):
    metadata = {"int8_auroc": int8, "float_auroc": 0.7, "micro_windows": 9, "micro_mismatches": mismatches}

    assert (
        format_failures([build_quantization_check("any")], SimpleNamespace(metadata=metadata)) == ""
    ) == passes


def test_evaluate_agrees_with_the_scores_of_new_stays(home, tmp_path):
    synthetic.write_synthetic_stays(tmp_path / "new", stay_count=120, part_count=1, seed=1)
    model, study = get_promoted_model(home, "wearable"), home.config.get_study("wearable")
    with open_query_runner(home, model, study.source, tmp_path / "new") as tables:
        stays, _ = apply_exclusions(tables.read_frame("wearable_cohort"), EXCLUSIONS)
        excluded = set(stays["patient_id"][:3])
        report = evaluate_model(study, model, tables, excluded)
        scores = score_inputs(model, tables).merge(stays[3:], left_on="id", right_on="stay_id")

    assert report.metadata["Cohort"].endswith(f"of {len(stays) - 3} patients")
    to_onset = (scores["onset_hours"] - scores["hours"]).fillna(np.inf)
    expected = roc_auc_score(to_onset[to_onset > 0] <= 12, scores["risk"][to_onset > 0])
    assert report.key_metric_values["external_auroc"] == pytest.approx(expected, abs=0.01)
    assert report.key_metric_values["external_youden"] > 0


def test_only_the_ward_study_evaluates_vendor_scores(home, results, cli):
    scores = ["--scores", results / "windows.csv"]

    output = cli("evaluate", "wearable", home.path / "data", "--home", home.path, *scores, fails=True)

    assert "by the ward study only" in output


def test_device_settings_must_be_finite(results):
    settings = json.loads((results / "device.json").read_text()) | {"risk_slope": np.nan}

    with pytest.raises(ValidationError, match="finite"):
        DeviceSettings.model_validate_json(json.dumps(settings))
