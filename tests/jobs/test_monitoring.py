import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import dagster as dg
from playwright.sync_api import expect

from jobs.definitions import build_definitions
from tests.fixtures.feed import NORMAL, SEPTIC
from wardwatch.core.paths import CODE_LOCATION
from wardwatch.services.dagster_instance import prepare_instance


def test_a_tick_without_files_fails_its_check_and_its_run(feed):
    feed.config["monitoring"]["ward"] = {"cron": "*/15 * * * *", "time_zone": "Europe/Zurich"}
    feed.write_config()
    definitions = build_definitions(feed.home)
    schedule = definitions.resolve_schedule_def("ward_monitoring_schedule")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("*/15 * * * *", "Europe/Zurich")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING

    result = definitions.resolve_job_def(schedule.job_name).execute_in_process(raise_on_error=False)

    [check] = result.get_asset_check_evaluations()
    assert (check.check_name, check.passed, result.success) == ("feed_is_healthy", False, False)
    assert "found no file" in check.description
    assert "The feed is broken." in feed.files.worklist.read_text()


def test_a_delivery_to_the_daemon_puts_one_alarm_on_the_worklist_until_the_page_expires(
    feed, start_process, wait_until, page
):
    feed.config["monitoring"]["ward"] = {"on_delivery": True, "quiet_minutes": 0}
    feed.write_config()
    feed.start = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=10)
    with mock.patch.dict(os.environ):
        directory = prepare_instance(feed.home)
        daemon = Path(sys.executable).with_name("dagster-daemon")
        process = start_process(daemon, "run", "--workspace", CODE_LOCATION / "workspace.yaml", cwd=directory)
    feed.deliver_stays("ill", "well", department="Internal medicine <script>")
    feed.deliver_values(("ill", 1, NORMAL), ("well", 1, NORMAL), ("ill", 8.5, SEPTIC), ("well", 9, NORMAL))

    wait_until(feed.files.report.exists)
    process.terminate()
    page.set_viewport_size({"width": 390, "height": 800})
    page.clock.install()
    page.goto(feed.files.worklist.as_uri())

    expect(page.get_by_role("heading", name="Internal medicine <script>")).to_be_visible()
    expect(page.locator("tr.alarm")).to_have_count(1)
    expect(page.locator("tr.alarm")).to_contain_text("patient-ill")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert feed.read_log()["alarm"].sum() == 1

    page.clock.fast_forward("02:00:00")
    expect(page.get_by_role("alert")).to_contain_text("Out of date.")
    expect(page.get_by_text("patient-well")).to_be_hidden()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Out of date.")
