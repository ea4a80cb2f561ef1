"""Raw HiRID-shaped Parquet to checked, labelled tables, against DuckDB merely copying the observations.

python -m benchmarks.hirid_tables [MILLIONS_OF_ROWS] [--baseline CHECKOUT]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from itertools import groupby
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.timing import Timing, add_baseline_argument, measure_block, print_comparison
from wardwatch.core.database import connect, quote_literal
from wardwatch.ingestion.landing import land_source
from wardwatch.sources.contract import load_source_plugin
from wardwatch.sources.hirid import synthetic
from wardwatch.storage.home import CONFIG_FILE, Home
from wardwatch.storage.steps import StepContext, build_version
from wardwatch.storage.versions import BuildSpec
from wardwatch.studies.wearable.checks import build_signal_checks
from wardwatch.studies.wearable.cohort import load_series
from wardwatch.studies.wearable.models.inputs import compute_coverage
from wardwatch.transform.builder import build_layer
from wardwatch.transform.plan import plan_tables

CONFIG = '[sources.hirid]\npath = "raw"\n[studies.wearable]\nsource = "hirid"\n'
# This gives parts of a little over 3 million rows, as HiRID's are.
STAYS_PER_PART, MILLION_ROWS_PER_PART = 200, 3.0
LAYERS = ("hirid_staging", "hirid_clinical", "wearable_tables")


def build_and_check_coverage(home: Home) -> None:
    def save_coverage(step: StepContext) -> None:
        series = load_series(
            step.read_frame("wearable/cohort"), step.inputs["wearable/vitals"].get_table_path()
        )
        step.save_frame(
            compute_coverage(
                series,
                home.config.get_study("wearable")
                .settings.resolve_settings(load_source_plugin("hirid").traits)
                .sampling.carry_samples,
            )
        )

    inputs = home.warehouse.read_snapshot(["wearable/cohort", "wearable/vitals"])
    version = build_version(
        home, home.warehouse, BuildSpec.from_inputs("wearable/coverage", [], None, ""), inputs, save_coverage
    ).version
    assert all(check.run(home, version).passed for check in build_signal_checks(version.key))


def copy_parts(parts: list[Path], output_path: Path) -> None:
    with connect() as database:
        for part in parts:
            database.execute(
                f"copy (from read_parquet({quote_literal(part)})) to {quote_literal(output_path)}"
            )


def measure_baseline(checkout: Path, millions: float) -> Timing:
    """Run the checkout's own version of this benchmark, since the stages have no command of their own."""
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.hirid_tables", str(millions)],
        cwd=checkout,
        env={**os.environ, "PYTHONPATH": str(checkout)},
        text=True,
    )
    [figures] = re.findall(r"^all: (\S+) s, (\S+) CPU s, peak (\S+) GiB", output, re.MULTILINE)
    return Timing(*map(float, figures))


def measure_stages(directory: Path, millions: float) -> Timing:
    part_count = int(millions / MILLION_ROWS_PER_PART) + 1
    true_onsets = synthetic.write_synthetic_stays(
        directory / "raw", STAYS_PER_PART * part_count, part_count, seed=0
    )
    parts = sorted(directory.glob("raw/observation_tables/parquet/*"))
    row_count = sum(pq.read_metadata(part).num_rows for part in parts)
    (directory / CONFIG_FILE).write_text(CONFIG, encoding="utf-8")
    home = Home(directory)
    study = home.config.get_study("wearable")
    tables = sorted(plan_tables([study]).values(), key=lambda table: LAYERS.index(table.layer))
    stages = {
        "landing": partial(land_source, home, study.source),
        **{
            name: partial(build_layer, home, list(layer_tables))
            for name, layer_tables in groupby(tables, lambda t: t.layer)
        },
        "filling and checks": partial(build_and_check_coverage, home),
    }
    with measure_block("all") as total_timing:
        for name, run_stage in stages.items():
            with measure_block(name):
                run_stage()
    wall_seconds, cpu_seconds = total_timing.seconds, total_timing.cpu_seconds
    cohort = home.warehouse.get_current("wearable/cohort").read_frame()
    assert cohort.set_index("stay_id")["onset_hours"].dropna().to_dict() == true_onsets
    used_row_count = home.warehouse.get_current(study.source.landing_key).metadata["observations_read"]
    print(
        f"{row_count:,} rows, {used_row_count / row_count:.0%} of them used; "
        f"all {len(true_onsets):,} planted onsets found"
    )
    print(
        f"{row_count / wall_seconds / 1e6:.2f} million rows a second, "
        f"{row_count / cpu_seconds / 1e6:.2f} million a CPU second"
    )
    with measure_block("copy") as copy_timing:
        copy_parts(parts, directory / "copy.parquet")
    print(f"all of it takes {cpu_seconds / copy_timing.cpu_seconds:.1f} times the CPU time of the copy")
    return total_timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millions", type=float, nargs="?", default=100)
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        timings = {"current": measure_stages(Path(directory), arguments.millions)}
    if arguments.baseline:
        timings["baseline"] = measure_baseline(arguments.baseline.resolve(), arguments.millions)
        print_comparison("raw files to checked tables", timings)


if __name__ == "__main__":
    main()
