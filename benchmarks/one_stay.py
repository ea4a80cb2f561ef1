"""The CPU time to score one stay from Python, after the first call.

python -m benchmarks.one_stay HOME STAY_FILE [--baseline DIRECTORY --baseline-home HOME]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import add_baseline_argument, list_checkouts

CALL_COUNT = 9
# Release 0.2.0 has no `wardwatch.api`.
IMPORTS = {
    "current": "from wardwatch.api import score_files\nscore = lambda: score_files('ward', file, home=home)",
    "baseline": "from wardwatch.scoring import score as score_files\nfrom wardwatch.home import Home\n"
    "score = lambda: score_files(Home(home), 'ward', file)",
}
SCRIPT = """
import statistics, sys, time, timeit
home, file = sys.argv[1:]
{imports}
score()
print(statistics.median(timeit.repeat(score, "gc.enable()", time.process_time, {call_count}, 1)))
"""


def measure_warm_call(name: str, checkout: Path, home: Path, stay_file: Path) -> float:
    """Return the median CPU seconds of a call."""
    script = SCRIPT.format(imports=IMPORTS[name], call_count=CALL_COUNT)
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    return float(subprocess.check_output([sys.executable, "-Pc", script, home, stay_file], env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("stay_file", type=Path)
    add_baseline_argument(parser)
    parser.add_argument("--baseline-home", type=Path, help="a home that the baseline trained")
    arguments = parser.parse_args()
    homes = {"baseline": arguments.baseline_home, "current": arguments.home}
    for name, checkout in list_checkouts(arguments.baseline).items():
        print(f"{name}: {measure_warm_call(name, checkout, homes[name], arguments.stay_file):.3f} CPU s")


if __name__ == "__main__":
    main()
