import os
import re
import shutil
import signal
import sys

import psutil
import psycopg2
import pytest

from benchmarks.servers import HAS_SERVERS, run_servers


@pytest.fixture
def servers():
    if not HAS_SERVERS:
        pytest.skip("needs Debian's postgresql and redis-server")
    with run_servers() as settings:
        yield settings


def parse_progress(output):
    return re.findall(r"^\d\d:\d\d:\d\d  (.*)$", output, re.MULTILINE)


def test_two_workers_give_one_machines_metrics_though_one_is_lost(
    hospital, servers, start_process, wait_until, tmp_path
):
    headline, model = hospital.headline, hospital.promoted
    for created in ("warehouse", "models", "results", "dagster"):
        shutil.rmtree(hospital.path / created)
    (hospital.path / "audit.jsonl").unlink()
    hospital.update_settings(
        "operations", **servers, scratch=str(tmp_path / "local"), lost_worker_minutes=0.02
    )
    (hospital.path / "stall").touch()

    def start_wardwatch(command):
        return start_process(sys.executable, "-m", "wardwatch", command, "--home", hospital.path)

    workers, run = [start_wardwatch("worker"), start_wardwatch("worker")], start_wardwatch("run")
    run_log = tmp_path / "process-2.log"
    [stalled] = wait_until(lambda: run.poll() or list(hospital.path.glob("stalled-*")))
    assert "physionet2019/landing: built" in " ".join(parse_progress(run_log.read_text()))
    [lost] = [worker for worker in workers if stalled.name == f"stalled-{worker.pid}"]
    os.killpg(lost.pid, signal.SIGKILL)
    start_wardwatch("worker")
    wait_until(lambda: run.poll() is not None)

    assert run.returncode == 0
    assert parse_progress(run_log.read_text()).count("toy/risks: built") == 1
    assert (hospital.headline, hospital.promoted) == (headline, model)
    assert not list((hospital.path / "dagster").rglob("*.db"))
    assert list((tmp_path / "local").iterdir())
    with psycopg2.connect(servers["postgres_url"]) as connection, connection.cursor() as cursor:
        cursor.execute(r"select distinct substring(event from 'wardwatch-(\d+)@') from event_logs")
        assert {str(worker.pid) for worker in workers} <= {pid for (pid,) in cursor}
        cursor.execute("select step_key from event_logs where dagster_event_type = 'STEP_SUCCESS'")
        assert {"toy__risks.toy__risks__0", "toy__risks.toy__risks__1"} <= {step for (step,) in cursor}


def test_parallel_steps_print_progress_and_report_a_killed_process(
    hospital, start_process, wait_until, tmp_path
):
    hospital.update_settings("operations", parallel_steps=2)
    hospital.update_settings("studies.toy", keeps_rows=True)
    (hospital.path / "stall").touch()
    run = start_process(sys.executable, "-m", "wardwatch", "run", "--home", hospital.path)
    run_log = tmp_path / "process-0.log"

    # One process is blocked in toy/model, so these lines appear while the run is in progress.
    expected_lines = {"toy/model: building", "toy/risks: building shard 1", "toy/report: built"}
    wait_until(lambda: run.poll() is not None or expected_lines <= {*parse_progress(run_log.read_text())})
    step_processes = [process for child in psutil.Process(run.pid).children() for process in child.children()]
    assert len(step_processes) == 2
    for process in step_processes:
        process.kill()

    assert run.wait() == 1
    assert "toy__model: The step's process ended with exit code -9." in run_log.read_text()
    progress = parse_progress(run_log.read_text())
    assert len(progress) == len(set(progress))
