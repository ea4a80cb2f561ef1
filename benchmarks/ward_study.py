"""The ward study on PhysioNet files, with the default settings and in a fresh home.

python -m benchmarks.ward_study DIRECTORY [--baseline CHECKOUT]
"""

import argparse
import json
import tempfile
from pathlib import Path

import tomli_w

from benchmarks.timing import (
    Timing,
    add_baseline_argument,
    list_checkouts,
    measure_wardwatch,
    print_comparison,
)
from wardwatch.storage.home import CONFIG_FILE


def measure_study(checkout: Path, data_directory: Path) -> Timing:
    """Also print the utilities, since a faster study must not be a less accurate one."""
    config = {
        "sources": {"physionet2019": {"path": str(data_directory)}},
        "studies": {"ward": {"source": "physionet2019"}},
    }
    with tempfile.TemporaryDirectory() as home:
        Path(home, CONFIG_FILE).write_text(tomli_w.dumps(config), encoding="utf-8")
        timing = measure_wardwatch(checkout, "run", "ward", "--home", home)
        metrics = json.loads(Path(home, "results", "ward", "metrics.json").read_bytes())["headline"]
    utilities = (f"{name} {value:.3f}" for name, value in metrics.items() if "utility" in name)
    print(f"{checkout}: {', '.join(utilities)}", flush=True)
    return timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="the Challenge's zips or .psv files")
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    timings = {
        name: measure_study(checkout, arguments.data_directory.resolve())
        for name, checkout in list_checkouts(arguments.baseline).items()
    }
    print_comparison("run ward", timings)


if __name__ == "__main__":
    main()
