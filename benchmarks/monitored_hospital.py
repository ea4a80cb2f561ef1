"""Times `label` and `score ward` on a hospital whose monitors export a value every four minutes.

python -m benchmarks.monitored_hospital WORK_DIRECTORY --million-rows 20 --baseline CHECKOUT

The files and each checkout's small ward model stay in WORK_DIRECTORY for the next run.
Raise --stay-days at the same row count to see whether the time grows with the length of a stay.
"""

import argparse
from pathlib import Path

from benchmarks.timing import add_baseline_argument, list_checkouts, measure_wardwatch, print_comparison
from wardwatch.core.database import connect, quote_literal
from wardwatch.sources.ehr.synthetic import write_synthetic_hospital
from wardwatch.storage.home import CONFIG_FILE

# By variable: its unit, mean, range and decimal places.
SIGNALS = {
    "heart_rate": ("/min", 80, 30, 0),
    "sbp": ("mmHg", 125, 30, 0),
    "dbp": ("mmHg", 72, 20, 0),
    "respiratory_rate": ("/min", 17, 8, 0),
    "spo2": ("%", 97, 5, 0),
    "temperature": ("C", 37, 1, 1),
}
SAMPLE_MINUTES = 4
TRAINING_ADMISSION_COUNT = 2500
CONFIG = """
[sources.ehr]
path = "../training"
[studies.ward]
source = "ehr"
minimum_cases = 50
protocol = {folds = 3, resamples = 100}
trees = {rounds = 40}
"""


def write_monitored_hospital(directory: Path, row_count: float, stay_days: int) -> None:
    """Extend each stay to at least `stay_days`, and add that many days of samples, up to 2 minutes late."""
    sample_count = stay_days * 24 * 60 // SAMPLE_MINUTES
    write_synthetic_hospital(directory, round(row_count / sample_count / len(SIGNALS)), seed=1)
    stays_file, measurements_file = (quote_literal(directory / f"{t}.csv") for t in ("stays", "measurements"))
    signals = ", ".join(str((name, *spec)) for name, spec in SIGNALS.items())
    with connect(spill_directory=directory / "spill") as database:
        database.execute(f"""
            create table stays as
            select * replace (
                greatest(discharged_at, admitted_at + to_days({stay_days})) as discharged_at, null as died_at
            )
            from read_csv({stays_file});
            create table charted as from read_csv({measurements_file}, all_varchar = true);
            create table samples as
            from range({sample_count}) as samples (index),
                (values {signals}) as signals (variable, unit, mean, width, digits)
            order by index, variable;
            create view monitored as
            select stay_id, admitted_at + to_minutes({SAMPLE_MINUTES} * index) as taken_at, variable, unit,
                round(mean + width * (hash(stay_id, index, variable) % 1000 / 1000 - 0.5), digits) as value,
                taken_at + to_seconds(hash(index, variable) % 120) as available_at
            from stays, samples order by stay_id, index, variable;
        """)
        database.execute(f"copy (from charted union all by name from monitored) to {measurements_file}")
        database.execute(f"copy stays to {stays_file}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_directory", type=Path)
    parser.add_argument("--million-rows", type=float, default=20)
    parser.add_argument("--stay-days", type=int, default=5)
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    directory = arguments.work_directory.resolve()
    files = directory / f"monitored_{arguments.million_rows:g}m_{arguments.stay_days}d"
    if not files.exists():
        write_monitored_hospital(files, arguments.million_rows * 1e6, arguments.stay_days)
    if not (directory / "training").exists():
        write_synthetic_hospital(directory / "training", TRAINING_ADMISSION_COUNT)
    checkouts = list_checkouts(arguments.baseline)
    for name, checkout in checkouts.items():
        (directory / name).mkdir(exist_ok=True)
        (directory / name / CONFIG_FILE).write_text(CONFIG)
        measure_wardwatch(checkout, "run", "ward", "--home", directory / name)
    for command in (["label"], ["score", "ward"]):
        timings = {
            name: measure_wardwatch(
                checkout, *command, files, "--home", directory / name, "--out", directory / f"{name}.csv"
            )
            for name, checkout in checkouts.items()
        }
        print_comparison(" ".join(command), timings)


if __name__ == "__main__":
    main()
