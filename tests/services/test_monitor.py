"""Whole ticks with real models. Each costs seconds, so a test follows one story and asserts along it."""

import json
import multiprocessing
import os
import shutil
import signal
import sys
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from fhirclient.models.riskassessment import RiskAssessment

from benchmarks.monitoring_replay import compare_with_batch, replay_mimic4_stays
from tests.fixtures.feed import NORMAL, SEPTIC, UNITS
from tests.services.home_search import find_marker
from tests.sources.fhir_sample import build_resource, write_ndjson
from wardwatch.registry.state import lock_registry_state
from wardwatch.services.monitor import run_tick
from wardwatch.services.monitoring_results import update_report
from wardwatch.services.score import score_files
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_promoted_model


def add_held_copy(home):
    model = get_promoted_model(home, "ward")
    with home.scratch.create_directory() as scratch:
        shutil.copytree(model.directory, scratch / "copy", ignore=shutil.ignore_patterns("version.json"))
        spec = type(model.spec)(**vars(model.spec) | {"code": "candidate"})
        home.models.commit_version(scratch / "copy", spec, model.metadata, model.created_at)
    with lock_registry_state(home, "ward") as state:
        state.record_decision("held", spec.id, "A test.")
    return spec.id


def test_an_alarm_outlives_normal_values_an_outage_and_another_patients_purge(feed, cli, webhook_server):
    url, webhook = webhook_server
    feed.config["operations"] = {"webhook_url": url}
    feed.config["monitoring"]["ward"]["shadow"] = "held"
    feed.write_config()
    shadow_id = add_held_copy(feed.home)
    feed.deliver_stays("ill", "withdrawn", "unmeasured", "silent")
    feed.deliver_stays("left", discharged=9)
    history = [(name, hours, NORMAL) for name in ("ill", "withdrawn", "left") for hours in (1, 8)]
    later_values = [("ill", 14.2, SEPTIC), ("ill", 14.6, NORMAL), ("withdrawn", 14.6, NORMAL)]
    feed.deliver_values(*history, ("silent", 1, NORMAL), *later_values)

    assert feed.run_tick(14.3).new_alarms == 1
    first_log = feed.read_log()
    rows = first_log.set_index("id")
    assert rows["status"].to_dict() == {
        "stay-ill": "scored",
        "stay-silent": "stale_data",
        "stay-unmeasured": "no_usable_value",
        "stay-withdrawn": "scored",
    }
    assert rows["risk"].notna().tolist() == [True, False, False, True]
    assert rows.loc["stay-ill", ["patient_id", "department"]].tolist() == ["patient-ill", "Internal medicine"]
    assert rows.loc["stay-ill", "news2"] >= 12
    shadow = pd.read_parquet(feed.files.shadow_predictions.path)
    assert set(shadow["model_version"]) == {shadow_id}
    pd.testing.assert_series_equal(shadow["risk"], first_log["risk"])

    del feed.config["monitoring"]["ward"]["shadow"]
    feed.write_config()
    assert feed.run_tick(15).new_alarms == 0
    assert feed.run_tick(14.5) is None
    page = feed.files.worklist.read_text()
    assert page.count('class="badge"') == 1
    assert "No recent vital sign." in page
    assert "silent trial, not for care" in page

    broken_file = feed.deliver_rows("measurements", [{"stay_id": "stay-ill", "taken_at": "SECRET"}])
    output = cli("monitor", "ward", "--home", feed.path, "--as-of", feed.get_time(16), fails=True)
    assert broken_file.name in output
    assert "The feed is broken." in feed.files.worklist.read_text()
    broken_file.unlink()
    assert feed.run_tick(30).problem == "stale_feed"
    log = feed.read_log()
    assert log.loc[log["scored_at"] == feed.get_time(30), "status"].tolist() == ["stale_feed"] * 4
    assert log.loc[log["status"] != "scored", "risk"].isna().all()
    assert 'class="number risk"' not in feed.files.worklist.read_text()

    (feed.path / "withdrawn.csv").write_text("patient_id\npatient-withdrawn\n")
    feed.config["sources"]["feed"]["withdrawn"] = "withdrawn.csv"
    feed.write_config()
    cli("monitor", "ward", "--home", feed.path, "--fhir", export := feed.files.directory / "log.ndjson")
    resources = [RiskAssessment(json.loads(line), strict=True) for line in export.read_text().splitlines()]
    kept_log = log[log["patient_id"] != "patient-withdrawn"].reset_index(drop=True)
    assert [resource.subject.identifier.value for resource in resources] == kept_log["patient_id"].tolist()
    assert resources[0].prediction[0].probabilityDecimal == kept_log["risk"][0]
    assert len({resource.id for resource in resources}) == len(resources)

    feed.deliver_values(("ill", 30.5, SEPTIC), ("withdrawn", 30.5, SEPTIC))
    assert feed.run_tick(31).new_alarms == 0
    assert [call["event"] for call in webhook] == ["broken_feed", "stale_feed", "feed_recovered"]
    assert "patient-withdrawn" not in feed.files.worklist.read_text()
    pd.testing.assert_frame_equal(feed.read_log()[: len(log)], log)
    pd.testing.assert_frame_equal(log[: len(first_log)], first_log)

    assert "predictions.parquet" in cli("lineage", "patient", "patient-withdrawn", "--home", feed.path)
    cli("purge", "--home", feed.path, "--reason", "A test.", "--yes")
    assert find_marker(feed.path, "patient-withdrawn") == find_marker(feed.path, "stay-withdrawn") == []
    pd.testing.assert_frame_equal(feed.read_log()[: len(kept_log)], kept_log)
    assert not find_marker(feed.path, "SECRET")


@pytest.mark.parametrize("seed", [0])
def test_shuffled_delayed_and_repeated_deliveries_give_the_risks_of_a_batch(feed, seed):
    """Each observation is delivered up to 8 hours late, in any order, and some twice."""
    rng = np.random.default_rng(seed)
    names, tick_hours = [f"{index:02}" for index in range(20)], [6, 12, 18, 24]
    observations = [
        (name, hours, {key: round(value * rng.uniform(0.97, 1.02), 1) for key, value in values.items()})
        for name in names
        for hours in (rng.choice(np.arange(1, 96), 7, replace=False) / 4).tolist()
        for values in [SEPTIC if rng.random() < 0.15 else NORMAL]
    ]
    delays = rng.uniform(0, 8, len(observations)) * (rng.random(len(observations)) < 0.3)
    arrivals = np.minimum([hours for _, hours, _ in observations] + delays, 24)
    feed.deliver_stays(*names)
    # Admissions that have no value yet must not fail the gate.
    feed.deliver_stays(*(f"new-{index}" for index in range(40)), admitted=17)
    logs = []
    for now in tick_hours:
        is_due = (arrivals <= now) & ((arrivals > now - 6) | (rng.random(len(arrivals)) < 0.2))
        for indices in np.array_split(rng.permutation(np.flatnonzero(is_due)), 2):
            feed.deliver_values(*(observations[index] for index in indices))
        assert feed.run_tick(now).problem is None
        logs.append(feed.read_log())

    log = logs[-1]
    for earlier_log in logs:
        pd.testing.assert_frame_equal(log[: len(earlier_log)], earlier_log)
    assert not log.duplicated(["id", "scored_at"]).any()
    assert log["alarm"].any()
    assert log.groupby("id")["alarm"].sum().max() == 1
    feed.deliver_stays(*names, discharged=25)
    (feed.raw / "stays_0001.csv").unlink()
    rows = log.merge(score_files(feed.home, "ward", feed.raw), on=["id", "hours"], suffixes=("", "_batch"))
    timings = pd.DataFrame(observations, columns=["name", "taken", "values"]).assign(arrived=arrivals)
    has_all_values = [
        (timings.query("name == @row.id[5:] and taken <= @row.hours")["arrived"] <= hours).all()
        for row, hours in zip(
            rows.itertuples(), (rows["logged_at"] - feed.start) / pd.Timedelta(hours=1), strict=True
        )
    ]
    rows = rows[has_all_values].dropna(subset="risk")
    assert len(rows) > 60
    np.testing.assert_allclose(rows["risk"], rows["risk_batch"], rtol=0, atol=1e-6)


def test_a_fhir_feed_whose_old_files_are_removed_gives_the_risks_of_a_batch(feed, caplog):
    feed.config["sources"]["feed"]["kind"] = "fhir"
    feed.write_config()

    def deliver_resources(name, hours, values):
        subject = {"reference": f"Patient/{name}"}
        period = {"start": feed.get_time(0).isoformat()}
        resources = [
            build_resource("Patient", name, birthDate="1950-01-01"),
            build_resource("Encounter", name, class_={"code": "IMP"}, subject=subject, period=period),
        ]
        for variable, value in values.items():
            result = {"code": {"text": variable}, "valueQuantity": {"value": value, "unit": UNITS[variable]}}
            result |= {"status": "final", "effectiveDateTime": feed.get_time(hours).isoformat()}
            resources.append(
                build_resource("Observation", f"{name}-{hours}-{variable}", subject=subject, **result)
            )
        write_ndjson(feed.raw / f"{name}-{hours}.ndjson", resources)

    deliver_resources("first", 1, NORMAL)
    assert feed.run_tick(1).problem is None
    (feed.raw / "first-1.ndjson").unlink()
    deliver_resources("second", 1, NORMAL)
    assert feed.run_tick(2).problem is None
    deliver_resources("second", 3, SEPTIC)
    assert feed.run_tick(3).problem is None

    rows = feed.read_log().merge(score_files(feed.home, "ward", feed.raw), on=["id", "hours"])
    assert rows["hours"].tolist() == [1, 3]
    assert "could not be updated" not in caplog.text  # The lineage page, of a model without its warehouse.
    np.testing.assert_allclose(rows["risk_x"], rows["risk_y"], rtol=0, atol=1e-6)


def run_tick_until_killed(home_path, as_of, operation_index):
    """Die at that file operation or database connection of the tick, counted from 0."""
    operations = iter(range(sys.maxsize))

    def count_operation(event, arguments):
        is_counted = event in ("os.rename", "sqlite3.connect/handle") or (
            event == "open" and "/monitoring/." in str(arguments[0])
        )
        if is_counted and next(operations) == operation_index:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count_operation)
    run_tick(Home(home_path), "ward", as_of)


def test_twenty_kills_and_concurrent_ticks_leave_the_log_whole(feed, tmp_path):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["wardwatch.studies.ward.scoring", __name__])

    def start_tick(hours, operation_index=None):
        arguments = feed.path, feed.get_time(hours), operation_index
        (process := context.Process(target=run_tick_until_killed, args=arguments)).start()
        return process

    feed.deliver_stays("ill", "well")
    feed.deliver_values(("ill", 1, NORMAL), ("well", 1, NORMAL))
    feed.run_tick(1)
    log = feed.read_log()
    for index in range(20):
        feed.deliver_values(("ill", index + 2, SEPTIC), ("well", index + 2, NORMAL))
        (process := start_tick(index + 2, index % 10)).join()
        assert process.exitcode == -signal.SIGKILL
        pd.testing.assert_frame_equal(feed.read_log()[: len(log)], log)
        log = feed.read_log()
    for process in [start_tick(21), start_tick(21)]:
        process.join()
        assert process.exitcode == 0

    log = feed.read_log()
    assert sorted(zip(log["id"], log["hours"], strict=True)) == [
        (stay_id, hours) for stay_id in ("stay-ill", "stay-well") for hours in range(1, 22)
    ]
    assert log.loc[log["alarm"], "id"].tolist() == ["stay-ill"]
    assert not list(feed.files.directory.glob(".*"))


@pytest.mark.parametrize("study", ["nicu", "wearable"])
def test_a_replay_of_another_study_equals_its_batch_and_is_reported(study, demo_copy, cli):
    home = Home(demo_copy(study))
    source = home.config.get_study(study).source
    stays = pd.read_parquet(home.warehouse.get_current(f"{source.name}/stays").get_table_path())
    admitted_at = stays.loc[(stays["ended_at"] - stays["admitted_at"]).idxmax(), "admitted_at"].tz_localize(
        UTC
    )
    if study == "nicu":  # Its model reads no locations.
        transfers = stays[["stay_id"]].assign(started_at=stays["admitted_at"], department="Neonatal unit 2")
        transfers.to_csv(source.settings.path / "locations.csv", index=False)
    for hours in (13, 61):
        run_tick(home, study, admitted_at + pd.Timedelta(hours=hours))
    update_report(home, study, labels_as_of=datetime(2300, 1, 1, tzinfo=UTC))

    directory = home.results / study / "monitoring"
    log = pd.read_parquet(directory / "predictions.parquet")
    differences = compare_with_batch(log, score_files(home, study, source.settings.path), stays)
    assert len(differences) > 1
    assert differences.max() < 1e-6
    assert (directory / "report.html").exists()
    if study == "nicu":
        assert set(log["department"]) == {"Neonatal unit 2"}
    else:
        assert "Replay it with --as-of" in cli("monitor", study, "--home", home.path, fails=True)


def test_the_demo_has_a_replay_with_its_pages(demo):
    results = demo("ward") / "results"
    assert "ward/monitoring/worklist.html" in (results / "index.html").read_text()
    assert "<strong>Replay.</strong>" in (results / "ward/monitoring/worklist.html").read_text()
    assert pd.read_csv(results / "ward/monitoring/alarms.csv")["patients"][0] > 10


def test_replaying_stays_of_the_mimic4_demo_gives_the_risks_of_a_batch(real_data, demo, tmp_path):
    differences = replay_mimic4_stays(real_data / "mimic4-demo", demo("ward"), tmp_path, stay_count=2)
    assert len(differences) > 20
    assert differences.max() < 1e-6
