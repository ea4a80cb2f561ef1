"""`wardwatch score wearable` on a multiple of the demo's synthetic HiRID stays, with the demo's model.

python -m benchmarks.wearable_scoring HOME [--scale 10] [--baseline CHECKOUT --baseline-home HOME]

Each HOME is from its release's `wardwatch demo HOME --study wearable`.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.timing import add_baseline_argument, list_checkouts, measure_wardwatch, print_comparison
from wardwatch.studies.wearable.demo import write_demo_data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--scale", type=int, default=10)
    add_baseline_argument(parser)
    parser.add_argument("--baseline-home", type=Path, help="a home that the baseline trained")
    arguments = parser.parse_args()
    homes = {"baseline": arguments.baseline_home, "current": arguments.home}
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        with ProcessPoolExecutor(1) as executor:  # a subprocess releases its memory on exit
            executor.submit(write_demo_data, directory, arguments.scale).result()
        command = ["score", "wearable", directory / "data/hirid", "--out", directory / "scores.csv"]
        timings = {
            name: measure_wardwatch(checkout, *command, "--home", homes[name])
            for name, checkout in list_checkouts(arguments.baseline).items()
        }
    print_comparison("score wearable", timings)


if __name__ == "__main__":
    main()
