import json
import os
import signal
import sys
import time
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest

from jobs.dead_runs import RUN_LOCK_TAG, hold_run_lock, is_run_dead
from jobs.definitions import build_definitions
from wardwatch.core.paths import CODE_LOCATION
from wardwatch.ingestion.file_watch import get_delivery_status
from wardwatch.registry import audit
from wardwatch.services.dagster_instance import prepare_instance

LOOPBACK = {"127.0.0.1", "::1", "localhost"}
STARTED, FAILURE = dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.FAILURE


@pytest.fixture
def instance(hospital):
    with mock.patch.dict(os.environ):
        directory = prepare_instance(hospital.home)
    with dg.DagsterInstance.from_config(str(directory)) as instance:
        yield instance


def add_started_run(instance, **tags):
    run = dg.DagsterRun("train_toy", status=STARTED, tags=tags)
    instance.add_run(run)
    instance.report_engine_event("Working", run)
    return run


def add_killed_run(instance, home):
    """Add a run in the state that SIGKILL leaves: started, with a lock file that no process holds."""
    run_id = add_started_run(instance).run_id
    with hold_run_lock(home, run_id) as tags:
        instance.add_run_tags(run_id, tags)
    (home.path / f"dagster/run_locks/{run_id}.lock").touch()
    return run_id


def test_a_schedule_retrains_flags_drift_and_stops_a_corrupted_delivery(
    hospital, webhook, start_process, wait_until, tmp_path
):
    first = hospital.promoted
    hospital.update_settings("retraining.toy", cron="* * * * *", time_zone="Europe/Zurich")
    hospital.deliver_stays(1, 120, lambda stay: stay.assign(Creatinine=stay["Creatinine"] * 88.4))
    corrupted = hospital.write_stays(2, 1, lambda stay: stay.assign(HR="SECRET value"))
    with mock.patch.dict(os.environ, TEST_HOSTS_FILE=str(tmp_path / "hosts")):
        directory = prepare_instance(hospital.home)
        daemon = Path(sys.executable).with_name("dagster-daemon")
        start_process(daemon, "run", "--workspace", CODE_LOCATION / "workspace.yaml", cwd=directory)

    wait_until(lambda: hospital.actions == ["promoted", "held"])
    tables = hospital.home.warehouse.read_catalog()
    next(corrupted.glob("*.psv")).rename(hospital.raw / "late.psv")
    assert audit.read_audit_entries(hospital.home)[-1].details["trigger"].endswith("started by toy_schedule")
    assert webhook[0]["event"] == "drift"
    assert all("creatinine" in expectation for expectation in webhook[0]["findings"])

    [failure, *_] = wait_until(lambda: [call for call in webhook if call["event"] == "run_failed"])
    assert failure["steps"] == ["physionet2019__landing"]
    assert hospital.promoted == first
    assert hospital.home.warehouse.get_current("physionet2019/landing").id == tables["physionet2019/landing"]

    # Every id holds the marker, as does the bad value. The error is there, and names the file alone.
    assert hospital.find_files_containing("late.psv", "dagster")
    assert not hospital.find_files_containing("SECRET", "dagster")
    logs = [
        (tmp_path / "process-0.log").read_text(),
        (hospital.path / audit.LOG_FILE).read_text(),
        str(webhook),
    ]
    assert not any("SECRET" in log for log in logs)
    assert {"127.0.0.1"} <= set((tmp_path / "hosts").read_text().split()) <= LOOPBACK


def test_a_failed_check_keeps_the_promoted_model_and_calls_the_webhook(hospital, webhook, cli):
    first = hospital.promoted
    hospital.raw = hospital.path / "other"
    hospital.deliver_stays(1, 10, lambda stay: stay.assign(HR=float("nan")))
    hospital.update_settings("sources.physionet2019", path="other")
    assert "heart_rate" in cli("run", "--home", hospital.path, fails=True)
    assert hospital.promoted == first
    assert webhook[-1]["checks"] == ["physionet2019/hourly_values:missingness"]


def test_the_service_fails_killed_runs_frees_the_queue_and_retries_the_delivery(
    hospital, instance, webhook, start_process, wait_until, find_free_port
):
    def start_command(*arguments):
        return start_process(sys.executable, "-m", "wardwatch", *arguments, "--home", hospital.path)

    def get_run_ids(status, **tags):
        return set(instance.get_run_ids(dg.RunsFilter(statuses=[status], tags=tags)))

    def count_locked_runs():
        return sum(RUN_LOCK_TAG in run.tags for run in instance.get_runs(dg.RunsFilter(statuses=[STARTED])))

    first_model = hospital.promoted
    hospital.update_settings(
        "retraining.toy", on_delivery=True, quiet_minutes=0, retry_minutes=0, auroc_margin=0.2
    )
    hospital.deliver_stays(1, 5)
    (hospital.path / "stall").touch()
    processes = [start_command("run"), start_command("ui", "--port", find_free_port())]

    # One run sleeps in a step, and the delivery's run waits for that step. Neither is dead.
    wait_until(lambda: list(hospital.path.glob("stalled-*")) and count_locked_runs() == 2)
    locked_at = time.time()
    [monitor] = [state for state in instance.all_instigator_state() if state.name == "dead_runs"]
    wait_until(
        lambda: any(
            tick.skip_reason
            for tick in instance.get_ticks(monitor.instigator_origin_id, monitor.selector_id, after=locked_at)
        )
    )
    killed_run_ids = get_run_ids(STARTED)
    assert len(killed_run_ids) == 2

    for process in reversed(processes):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    # Dagster's queue admits ten runs.
    killed_run_ids |= {add_killed_run(instance, hospital.home) for _ in range(8)}
    start_command("ui", "--port", find_free_port())

    wait_until(lambda: get_run_ids(dg.DagsterRunStatus.SUCCESS, **{"dagster/sensor_name": "toy_deliveries"}))
    assert get_run_ids(FAILURE) == killed_run_ids
    assert sorted(call["run"] for call in webhook if call["event"] == "run_failed") == sorted(killed_run_ids)
    assert hospital.promoted != first_model
    assert not list(hospital.path.glob("dagster/run_locks/*"))


def test_a_run_with_parallel_steps_is_dead_once_killed(hospital, instance, start_process, wait_until):
    hospital.update_settings("operations", parallel_steps=2)
    hospital.update_settings("studies.toy", keeps_rows=True)
    (hospital.path / "stall").touch()
    process = start_process(sys.executable, "-m", "wardwatch", "run", "--home", hospital.path)
    wait_until(lambda: list(hospital.path.glob("stalled-*")) or process.poll() is not None)
    [run] = instance.get_runs(dg.RunsFilter(statuses=[STARTED]))
    assert not is_run_dead(hospital.home, instance, run)

    # The step's process survives, and must not keep the run's lock.
    process.kill()
    process.wait()
    assert is_run_dead(hospital.home, instance, run)


def test_a_run_that_took_a_lock_is_dead_only_if_that_lock_is_abandoned(hospital, instance, monkeypatch):
    monkeypatch.setattr("jobs.dead_runs.UNLOCKED_RUN_TIMEOUT_SECONDS", 0)
    home, run_id = hospital.home, add_started_run(instance).run_id
    with hold_run_lock(home, run_id) as tags:
        instance.add_run_tags(run_id, tags)
        run = instance.get_run_by_id(run_id)
        assert not is_run_dead(home, instance, run)
    # No lock file: the run is about to record its result, or belongs to another home on the same database.
    assert not is_run_dead(home, instance, run)
    assert is_run_dead(home, instance, instance.get_run_by_id(add_killed_run(instance, home)))


def test_the_schedule_waits_for_a_run_without_a_lock_until_it_is_inactive(hospital, instance, monkeypatch):
    hospital.update_settings("retraining.toy", cron="0 2 * * 0")
    definitions = build_definitions(hospital.home)
    add_started_run(instance)

    def is_run_requested():
        with dg.build_schedule_context(instance, resources={"home": hospital.home}) as context:
            return isinstance(definitions.resolve_schedule_def("toy_schedule")(context), dg.RunRequest)

    assert not is_run_requested()
    monkeypatch.setattr("jobs.dead_runs.UNLOCKED_RUN_TIMEOUT_SECONDS", 0)
    with hospital.home.warehouse.lock("toy/model"):
        assert not is_run_requested()
    assert is_run_requested()


def test_the_sensor_retries_a_failed_delivery_a_bounded_number_of_times(hospital, instance):
    # The cursor and the first attempt's run key are those of release 0.2.0.
    signature = get_delivery_status([hospital.raw]).signature
    cursor = json.dumps([signature, 0.0])

    def get_run_key(**settings):
        hospital.update_settings("retraining.toy", **settings)
        sensor = build_definitions(hospital.home).resolve_sensor_def("toy_deliveries")
        with dg.build_sensor_context(instance, cursor) as context:
            return getattr(sensor(context), "run_key", None)

    def add_attempt(run_key, sensor_name="toy_deliveries"):
        return add_started_run(instance, **{"dagster/run_key": run_key, "dagster/sensor_name": sensor_name})

    add_attempt(signature, "other_deliveries")
    assert get_run_key(delivery_retries=2, retry_minutes=0) == signature
    first_attempt = add_attempt(signature)
    assert get_run_key() is None
    instance.report_run_failed(first_attempt)
    assert get_run_key(retry_minutes=60) is None

    run_keys = [signature, get_run_key(retry_minutes=0)]
    instance.report_run_failed(add_attempt(run_keys[-1]))
    run_keys.append(get_run_key())
    instance.report_run_failed(add_attempt(run_keys[-1]))
    assert len(set(run_keys) - {None}) == 3
    assert get_run_key() is None

    # A run that a person canceled is not retried.
    instance.report_run_canceled(add_attempt(get_run_key(delivery_retries=9)))
    assert get_run_key() is None


def test_the_sensor_waits_until_a_delivery_is_complete(hospital, instance):
    cursor = None

    def run_key(**rules):
        nonlocal cursor
        hospital.update_settings("retraining.toy", **rules)
        with dg.build_sensor_context(instance, cursor) as context:
            result = build_definitions(hospital.home).resolve_sensor_def("toy_deliveries")(context)
        cursor = context.cursor
        return getattr(result, "run_key", None)

    assert [run_key(quiet_minutes=60), run_key()] == [None, None]
    settled_result = run_key(quiet_minutes=0)
    assert settled_result == run_key() is not None

    (hospital.raw / "next.psv.part").write_text("half")
    assert [run_key(), run_key()] == [None, None]
    (hospital.raw / "next.psv.part").rename(hospital.raw / "next.psv")
    assert [run_key(marker_file="DONE"), run_key()] == [None, None]
    (hospital.raw / "DONE").touch()
    assert run_key() is None
    assert run_key() not in (None, settled_result)
