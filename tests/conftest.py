import gc
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import absl.logging
import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings

from benchmarks import servers
from wardwatch.cli import main

pytest_plugins = ["tests.fixtures.hospital", "tests.fixtures.homes", "tests.fixtures.feed"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# When Dagster resets logging, Keras's log handler closes its stream, which would be pytest's capture file.
absl.logging.get_absl_handler().python_handler.setStream(sys.__stderr__)

# As in the command line. Collection alone imports millions of objects that are never freed.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """Run the files that start services first, so that no worker is left with one at the end."""
    slow_files = {item.path for item in items if {"start_process", "service"} & {*item.fixturenames}}
    items.sort(key=lambda item: item.path not in slow_files)
    gc.freeze()


@pytest.fixture(scope="session")
def real_data():
    directory = os.environ.get("WARDWATCH_TEST_DATA")
    if not directory:
        pytest.skip(
            "needs real data: set WARDWATCH_TEST_DATA to the directory described in docs/reference/testing.md"
        )
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process, which saves importing Dagster and dbt each time."""

    def invoke(*arguments, fails=False):
        with mock.patch.dict(os.environ):
            result = CliRunner().invoke(
                main, [str(argument) for argument in arguments], catch_exceptions=False
            )
        assert (result.exit_code != 0) == fails, result.output
        return result.output

    return invoke


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    """Calls `build(directory)` once for all of xdist's workers, and returns that directory."""
    shared_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared_directory = shared_directory.parent

    def get_directory(name, build):
        directory = shared_directory / name
        with FileLock(directory.with_suffix(".lock")):
            if not directory.with_suffix(".done").exists():
                if directory.exists():
                    pytest.fail(f"An earlier test failed to build {directory}.")
                directory.mkdir()
                build(directory)
                directory.with_suffix(".done").touch()
        return directory

    return get_directory


@pytest.fixture
def start_process(tmp_path):
    """Starts a program in a process group of its own, which ends with the test."""
    processes = []

    def spawn_process(*arguments, **options):
        with (tmp_path / f"process-{len(processes)}.log").open("w") as log:
            arguments = [str(argument) for argument in arguments]
            processes.append(
                subprocess.Popen(arguments, stdout=log, stderr=log, start_new_session=True, **options)
            )
        return processes[-1]

    yield spawn_process
    for process in reversed(processes):
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="session")
def wait_until():
    """Polls `condition` until it is true. The timeout only keeps a broken test from hanging."""

    def wait(condition, timeout_seconds=600):
        deadline = time.monotonic() + timeout_seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, (
                f"The condition was still false after {timeout_seconds} seconds."
            )
            time.sleep(0.5)
        return result

    return wait


@pytest.fixture
def find_free_port():
    return servers.find_free_port


@pytest.fixture
def page():
    """A page in a real browser, which may reach only loopback and local files."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        offline_arguments = ["--disable-background-networking", "--disable-component-update"]
        browser_page = playwright.chromium.launch(executable_path=chromium, args=offline_arguments).new_page(
            viewport={"width": 1800, "height": 1000}
        )
        browser_page.set_default_timeout(180_000)
        browser_page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        yield browser_page
