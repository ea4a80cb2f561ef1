"""The benchmark in Dagster: its sensor under the real daemon, its checks, and the demo's own model."""

import os
import sys
from pathlib import Path
from unittest import mock

import dagster as dg
import numpy as np
import pandas as pd
import pytest

from assets.checks import build_check_assets
from assets.firmware import VERSION_TAG, build_benchmark_asset
from assets.metadata import to_asset_key
from jobs.firmware import new_tflite
from resources import build_resources
from tests.firmware.models import build_causal_model, make_device_settings
from wardwatch.checks.check import require_passed
from wardwatch.core.errors import WardwatchError
from wardwatch.core.paths import CODE_LOCATION
from wardwatch.firmware import plan
from wardwatch.firmware.benchmark import build_emulator
from wardwatch.firmware.benchmark_step import BENCHMARK, BENCHMARK_RESULT, MEASUREMENTS, build_benchmark
from wardwatch.firmware.board import Board
from wardwatch.firmware.emulator import Status
from wardwatch.firmware.model import Model
from wardwatch.services.dagster_instance import prepare_instance
from wardwatch.storage.home import Home
from wardwatch.storage.steps import build_version
from wardwatch.storage.versions import BuildSpec
from wardwatch.studies.wearable.checks import FIRMWARE_CHECKS
from wardwatch.studies.wearable.keys import INT8_MODEL
from wardwatch.studies.wearable.series import VitalSeries
from wardwatch.transform.compiled_queries import open_query_runner


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home" / "data").mkdir(parents=True)
    config = '[sources.hirid]\npath = "data"\n[studies.wearable]\nsource = "hirid"\n'
    (tmp_path / "home" / "wardwatch.toml").write_text(config)
    return Home(tmp_path / "home")


def publish_model(home, tflite, training):
    """Publishes a model, as the training that `training` names would."""

    def write_model(step):
        (step.output_directory / "model.tflite").write_bytes(tflite)
        (step.output_directory / "device.json").write_text(make_device_settings().model_dump_json())

    version = build_version(
        home, home.warehouse, BuildSpec.from_inputs(INT8_MODEL, [], training, ""), {}, write_model
    ).version
    home.warehouse.publish([version])
    return version


def materialize_benchmark(home, board, checks=FIRMWARE_CHECKS, **options):
    assets = [build_benchmark_asset(INT8_MODEL, board), *build_check_assets(checks)]
    return dg.materialize(assets, resources=build_resources(home), raise_on_error=False, **options)


def assert_stopped_by(home, result, name):
    assert [check.check_name for check in result.get_asset_check_evaluations() if not check.passed] == [name]
    promotion = BuildSpec.from_inputs(
        "wearable/promoted_model", [home.warehouse.get_current(BENCHMARK).spec], None, ""
    )
    with pytest.raises(WardwatchError, match=f"`{name}` on {BENCHMARK} failed"):
        require_passed(home, promotion, FIRMWARE_CHECKS)


def test_a_model_that_does_not_fit_is_not_promoted(home):
    publish_model(home, build_causal_model(), "first")
    assert_stopped_by(home, materialize_benchmark(home, Board(flash_bytes=1000)), "firmware_fits_board")


def test_inexact_firmware_is_not_promoted(home, monkeypatch):
    original = plan._pack_fused_filters
    monkeypatch.setattr(
        plan, "_pack_fused_filters", lambda rescale: original(rescale) + np.array([2**42, 0, 0])
    )
    publish_model(home, build_causal_model(), "first")
    assert_stopped_by(home, materialize_benchmark(home, Board()), "firmware_is_exact")


def test_a_file_is_emulated_once_and_a_replaced_model_is_only_observed(home):
    old, new = (
        publish_model(home, build_causal_model(), "first"),
        publish_model(home, build_causal_model(), "second"),
    )
    result = materialize_benchmark(home, Board(), checks=(), tags={VERSION_TAG: old.id})
    (observed,) = result.get_asset_observation_events()
    assert observed.event_specific_data.asset_observation.metadata["mismatches"].value == 0
    assert result.success and BENCHMARK not in home.warehouse.read_catalog()

    second_benchmark = build_benchmark(home, new, Board(clock_mhz=64)).version
    assert (
        not second_benchmark.metadata["emulated_anew"]
        and len(home.warehouse.list_versions(MEASUREMENTS)) == 1
    )
    assert second_benchmark.metadata["latency_ms_high"] == pytest.approx(
        second_benchmark.metadata["cycles_high"] / 64_000
    )


def test_the_sensor_requests_every_file_that_it_missed(home):
    def evaluate_sensor(cursor):
        with dg.build_sensor_context(cursor=cursor, resources={"home": home}) as context:
            return new_tflite(context)

    assert not evaluate_sensor(None).run_requests
    _, same_file, newest = (
        publish_model(home, build_causal_model(seed=seed), number) for number, seed in enumerate([0, 0, 1])
    )
    result = evaluate_sensor(None)
    requested = [(request.tags[VERSION_TAG], request.asset_check_keys) for request in result.run_requests]
    assert requested == [(same_file.id, []), (newest.id, None)]
    assert not evaluate_sensor(result.cursor).run_requests


def test_the_daemon_benchmarks_a_new_file(home, start_process, wait_until):
    model = publish_model(home, build_causal_model(), "first")
    with (
        mock.patch.dict(os.environ),
        dg.DagsterInstance.from_config(str(directory := prepare_instance(home))) as instance,
    ):
        daemon = Path(sys.executable).with_name("dagster-daemon")
        start_process(daemon, "run", "-w", CODE_LOCATION / "workspace.yaml", cwd=directory)
        [run] = wait_until(lambda: [run for run in instance.get_runs() if run.is_finished])

        assert (run.is_success, run.job_name, run.tags[VERSION_TAG]) == (True, "mcu_benchmark", model.id)
        [record] = instance.fetch_materializations(to_asset_key(BENCHMARK), limit=9).records
        assert record.asset_materialization.metadata["mismatches"].value == 0
        # A restarted daemon passes this stored cursor to the sensor.
        [state] = [state for state in instance.all_instigator_state() if state.name == new_tflite.name]
        # Left to the garbage collector, a context would make the closed instance Dagster's current one.
        with dg.build_sensor_context(
            cursor=state.instigator_data.cursor, resources={"home": home}
        ) as context:
            assert not new_tflite(context).run_requests
    require_passed(
        home,
        BuildSpec.from_inputs("next", [home.warehouse.get_current(BENCHMARK).spec], None, ""),
        FIRMWARE_CHECKS,
    )


def test_the_demo_is_benchmarked_and_its_firmware_alarms_as_score_does(cli, demo_copy, tmp_path):
    home = Home(demo_copy("wearable"))
    (version,) = home.models.list_versions("wearable")
    metrics = home.warehouse.find(BENCHMARK, version.spec.ancestors[BENCHMARK]).read_json(BENCHMARK_RESULT)
    assert (metrics["inputs_compared"], metrics["mismatches"], metrics["has_alarm_loop"]) == (1000, 0, True)

    source = home.config.studies["wearable"].source
    cli("score", "wearable", source.settings.path, "--home", home.path, "--out", tmp_path / "scores.parquet")
    with open_query_runner(home, version, source, source.settings.path) as tables:
        series = VitalSeries.from_batches(
            tables.read_frame("wearable_stays"), [tables.read_frame("wearable_vitals")]
        )
    series = series.select_stays(np.arange(len(series.stays)) % 8 == 0)
    model = Model.load(version.directory / "model.tflite")
    status, _ = build_emulator(model).replay_stays(np.split(series.readings, series.starts[1:]))

    pushes = pd.DataFrame(
        {
            "id": series.stays["stay_id"].array.take(series.stay_indices),
            "hours": series.compute_hours(np.arange(len(status)), model.device.sample_minutes),
            "firmware": status == Status.ALARM,
        }
    )
    scores = pd.read_parquet(tmp_path / "scores.parquet").dropna(subset="hours")
    merged = scores[scores["id"].isin(pushes["id"])].merge(pushes, how="left", on=["id", "hours"])
    assert merged["alarm"].tolist() == merged["firmware"].tolist()
    assert 0 < merged["alarm"].sum() < len(merged)
