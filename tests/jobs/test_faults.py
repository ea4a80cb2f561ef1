"""Nothing published is lost or mixed, whatever happens to a run, and the next run succeeds."""

import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from wardwatch.published import published_tables
from wardwatch.registry.state import RegistryState
from wardwatch.storage.home import Home

KILL_COUNT = int(os.environ.get("WARDWATCH_TEST_KILLS", "3"))
# Forked after these imports, a run is cheap, and a kill lands in its work.
SLOW_IMPORTS = [
    "jobs.definitions",
    "wardwatch.checks.gx_validation",
    "wardwatch.reporting.report",
]


@pytest.fixture
def start_run(toy):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    started = []

    def start(hospital):
        started.append(context.Process(target=toy.run, args=[hospital.path]))
        started[-1].start()
        return started[-1]

    yield start
    for process in started:
        process.kill()


def assert_consistent(home, keys_before):
    """Everything is still there and readable, and each table agrees with the very landing that it names."""
    published = home.warehouse.read_snapshot(home.warehouse.read_catalog())
    assert published.keys() >= keys_before
    for version in published.values():
        ancestors = {key: home.warehouse.find(key, item) for key, item in version.spec.ancestors.items()}
        assert all(ancestors.values())
        for file in version.directory.glob("*.parquet"):
            pq.read_table(file)
        if version.key.rpartition("/")[2].removeprefix("staged_") in (
            "stays",
            "measurements",
            "hourly_values",
        ):
            landing = ancestors["physionet2019/landing"].read_frame("hours", ["stay_id"])
            assert set(version.read_frame(columns=["stay_id"])["stay_id"]) == set(landing["stay_id"])
    model = home.models.get_current("toy")
    assert model.read_json("weights")
    assert model.id in RegistryState.read(home, "toy").promotions


def test_kills_at_random_points(hospital, start_run):
    hospital.update_settings("operations", keep_models=1, keep_days=0)
    hospital.update_settings("retraining.toy", auroc_margin=0.2)
    keys, rng = hospital.home.warehouse.read_catalog().keys(), random.Random(0)
    hospital.deliver_stays(1, 2)
    run, start_time = start_run(hospital), time.monotonic()
    run.join()
    duration, kill_count, number = time.monotonic() - start_time, 0, 2

    while kill_count < KILL_COUNT:
        hospital.deliver_stays(number, 1)
        number += 1
        run = start_run(hospital)
        run.join(rng.uniform(0, duration))
        run.kill()
        run.join()
        assert run.exitcode in (0, -9)
        kill_count += run.exitcode == -9
        assert_consistent(hospital.home, keys)

    run = start_run(hospital)
    run.join()
    assert run.exitcode == 0
    ancestors = hospital.home.models.get_current("toy").spec.ancestors
    complete_result = {
        key: version for key, version in ancestors.items() if "__" not in key
    }  # Parts are not published.
    assert complete_result.items() <= hospital.home.warehouse.read_catalog().items()
    assert not [path for path in (hospital.path / "scratch").iterdir() if path.is_dir()]


def test_a_run_that_is_killed_in_training_resumes_at_that_step(hospital, start_run, wait_until, cli):
    keys, first_model = hospital.home.warehouse.read_catalog().keys(), hospital.promoted
    report = (hospital.path / "results/toy/report.html").read_bytes()
    hospital.deliver_stays(1, 5)
    (hospital.path / "stall").touch()
    run = start_run(hospital)
    wait_until(lambda: list(hospital.path.glob("stalled-*")) or not run.is_alive())
    run.kill()
    run.join()

    assert run.exitcode == -9
    assert_consistent(hospital.home, keys)
    assert hospital.promoted == first_model
    assert (hospital.path / "results/toy/report.html").read_bytes() == report
    output = cli("run", "--home", hospital.path)
    assert "physionet2019/hourly_values: unchanged" in output
    assert "toy/model: built" in output
    assert len(hospital.home.models.list_versions("toy")) == 2
    assert not any(map(Path.is_dir, hospital.home.scratch.root.iterdir()))


def test_three_runs_at_once_beside_a_reader(hospital, start_run):
    keys = hospital.home.warehouse.read_catalog().keys()
    hospital.deliver_stays(1, 30)
    runs, seen = [start_run(hospital) for _ in range(3)], set()
    query = """
        select count(distinct stay_id), (select count(*) from physionet2019.stays)
        from physionet2019.measurements
    """
    while any(run.is_alive() for run in runs):
        with published_tables(hospital.path) as tables:
            seen.update(tables.execute(query).fetchall())
        time.sleep(0.3)
    assert [run.exitcode for run in runs] == [0, 0, 0]
    assert seen == {(120, 120), (150, 150)}
    assert len(hospital.actions) == 2
    assert_consistent(hospital.home, keys)


def test_a_full_disk(hospital, tmp_path):
    in_namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*in_namespace, "true"]).returncode:
        pytest.skip("needs Linux user namespaces, to mount a small disk")
    keys = hospital.home.warehouse.read_catalog().keys()
    hospital.deliver_stays(1, 30)
    subprocess.run([*in_namespace, sys.executable, "-m", "full_disk", hospital.path, tmp_path], check=True)

    *full, freed = json.loads(hospital.path.with_name("outcomes.json").read_text())
    for result in full:
        assert result["exit"] == 1
        assert "disk is full" in result["output"] or "No space left" in result["output"], result["output"]
        assert_consistent(Home(result["home"]), keys)
    assert freed["exit"] == 0, freed["output"]
    assert len(Home(Path(freed["home"])).models.list_versions("toy")) == 2
