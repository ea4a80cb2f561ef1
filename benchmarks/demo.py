"""`wardwatch demo`, and then in its home `run` with nothing to do and `ui` until it responds.

python -m benchmarks.demo [--study NAME] [--baseline DIRECTORY]

Each release starts as after an install: with compiled bytecode, and with an empty user cache directory.
"""

import argparse
import compileall
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import (
    Timing,
    add_baseline_argument,
    list_checkouts,
    measure_ui_startup,
    measure_wardwatch,
    print_comparison,
)


def measure_release(checkout: Path, directory: Path, studies: list[str]) -> Iterator[tuple[str, Timing]]:
    for package in ("wardwatch", "assets", "jobs", "resources"):
        compileall.compile_dir(checkout / package, quiet=1)
    # dbt's compiled project, code digests, matplotlib's fonts and the C compiler's objects are cached there.
    os.environ["XDG_CACHE_HOME"] = str(directory / "cache")
    home = directory / "home"
    yield "demo", measure_wardwatch(checkout, "demo", home, *(f"--study={study}" for study in studies))
    measure_wardwatch(checkout, "run", "--home", home)  # Measures drift, now that there are models.
    yield "run, nothing to do", measure_wardwatch(checkout, "run", "--home", home)
    yield "ui, until it responds", measure_ui_startup(checkout, home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", action="append", default=[], help="by default, all")
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    timings: defaultdict[str, dict[str, Timing]] = defaultdict(dict)
    for name, checkout in list_checkouts(arguments.baseline).items():
        with tempfile.TemporaryDirectory() as directory:
            for command, timing in measure_release(checkout, Path(directory), arguments.study):
                timings[command][name] = timing
    for command, command_timings in timings.items():
        print_comparison(command, command_timings)


if __name__ == "__main__":
    main()
