"""A demo study in one process, with `parallel_steps = 2`, and on two Celery workers.

python -m benchmarks.executors [--study ward] [--executor NAME] [--baseline DIRECTORY]

Each executor builds the study in a new home, and then runs it again with nothing to build. The second run's
duration, from its first event to its last, divided by its step count, is the overhead per step.
The CPU time is that of `wardwatch run` alone: compare wall times.
"""

import argparse
import os
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import tomli_w
from celery import Celery

from benchmarks.servers import run_in_background, run_servers
from benchmarks.timing import (
    Timing,
    add_baseline_argument,
    list_checkouts,
    measure_python,
    measure_wardwatch,
    print_comparison,
)
from wardwatch.services.demo import create_demo_home
from wardwatch.storage.home import CONFIG_FILE

EXECUTORS = ("one_process", "parallel_steps", "workers")
LOAD_DEFINITIONS = "import os, sys; os.environ['WARDWATCH_HOME'] = sys.argv[1]; import definitions"


def create_home(template: Path, home: Path, operations: dict[str, Any]) -> None:
    """Copy only the raw files and settings, which every release reads."""
    shutil.copytree(template / "data", home / "data")
    config = tomllib.loads((template / CONFIG_FILE).read_text())
    (home / CONFIG_FILE).write_text(tomli_w.dumps(config | {"operations": operations}))


@contextmanager
def run_worker(checkout: Path, home: Path) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", "wardwatch", "worker", "--home", home]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with run_in_background(*command, env=environment):
        yield


def wait_for_workers(redis_url: str, worker_count: int) -> None:
    with Celery(broker=redis_url) as app:
        while len(app.control.ping(timeout=2)) < worker_count:
            pass


def measure_step_overhead(home: Path) -> tuple[float, int]:
    """Return the seconds per step of the home's latest run, and its step count."""
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        [run] = instance.get_runs(limit=1)
        statistics: Any = instance.get_run_stats(run.run_id)
    step_count = statistics.steps_succeeded
    return (statistics.end_time - statistics.start_time) / step_count, step_count


def measure_executor(checkout: Path, executor: str, template: Path, home: Path) -> tuple[Timing, float, int]:
    """Return the timing of the first run, and the second run's seconds per step and step count."""
    with ExitStack() as stack:
        if executor == "workers":
            servers = stack.enter_context(run_servers())
            # The instance's settings name this variable.
            os.environ["WARDWATCH_POSTGRES_URL"] = servers["postgres_url"].replace(":", "+psycopg2:", 1)
            create_home(template, home, servers)
            for _ in range(2):
                stack.enter_context(run_worker(checkout, home))
            wait_for_workers(servers["redis_url"], 2)
        else:
            create_home(template, home, {"parallel_steps": 2 if executor == "parallel_steps" else 1})
        # Fills the release's caches, as its first command after an install does.
        measure_python(checkout, "-c", LOAD_DEFINITIONS, home)
        timing = measure_wardwatch(checkout, "run", "--home", home)
        measure_wardwatch(checkout, "run", "--home", home)
        return timing, *measure_step_overhead(home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", default="ward")
    parser.add_argument("--executor", action="append", choices=EXECUTORS, help="by default, all")
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        template = create_demo_home(Path(directory, "template"), [arguments.study]).path
        for executor in arguments.executor or EXECUTORS:
            timings = {}
            for name, checkout in list_checkouts(arguments.baseline).items():
                home = Path(directory, f"{executor}-{name}")
                timings[name], step_seconds, step_count = measure_executor(checkout, executor, template, home)
                print(f"{executor}, {name}: {step_seconds:.2f} s for each of {step_count} unchanged steps")
            print_comparison(f"{executor}, first run", timings)


if __name__ == "__main__":
    main()
