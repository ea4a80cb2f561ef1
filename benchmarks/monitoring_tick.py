"""Times `wardwatch monitor ward` for 1,000 open stays, with two weeks of history and with ten times that."""

import argparse
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import CHECKOUT, Timing, add_baseline_argument, measure_wardwatch
from wardwatch.core.database import connect
from wardwatch.sources.ehr.synthetic import write_synthetic_hospital

OPEN_STAY_COUNT, ADMISSION_COUNT, HISTORY_DAYS, TICK_COUNT = 1000, 4500, 14, 3
NOW = pd.Timestamp("2024-06-01 08:00")
# By table: the time that decides in which delivery a row arrives.
TIME_COLUMNS = {"stays": "admitted_at", "locations": "started_at", "measurements": "taken_at"}
FHIR_QUERIES = {
    "stays": """
        select to_json({resourceType: 'Patient', id: stay_id, birthDate: '1959-01-01'}) from rows
        union all
        select to_json({
            resourceType: 'Encounter', id: stay_id, class: {code: 'IMP'},
            subject: {reference: 'Patient/' || stay_id},
            period: {start: format_time(admitted_at), "end": format_time(discharged_at)}
        }) from rows
    """,
    "measurements": """
        select to_json({
            resourceType: 'Observation', id: uuid(), status: 'final', code: {text: variable},
            subject: {reference: 'Patient/' || stay_id}, encounter: {reference: 'Encounter/' || stay_id},
            effectiveDateTime: format_time(taken_at), issued: format_time(available_at),
            valueQuantity: {value: value, unit: unit}
        }) from rows
    """,
}

type Tables = dict[str, pd.DataFrame]


def generate_tables(directory: Path) -> Tables:
    """Return a synthetic hospital, admitted over HISTORY_DAYS, with OPEN_STAY_COUNT stays open at NOW."""
    write_synthetic_hospital(directory, ADMISSION_COUNT, seed=1)
    tables = {name: pd.read_csv(directory / f"{name}.csv", dtype=str) for name in TIME_COLUMNS}
    for table in tables.values():
        for column in table.filter(regex="_at$"):
            table[column] = pd.to_datetime(table[column])
    stays = tables["stays"].dropna(subset="discharged_at").set_index("stay_id")
    elapsed_minutes = np.random.default_rng(0).integers(0, HISTORY_DAYS * 24 * 60, len(stays))
    shifts = NOW - pd.to_timedelta(elapsed_minutes, "min") - stays["admitted_at"]
    is_open = stays[["discharged_at", "died_at"]].min(axis=1) + shifts > NOW
    shifts = shifts[~is_open | (is_open.cumsum() <= OPEN_STAY_COUNT)]
    tables["stays"] = tables["stays"].assign(patient_id=tables["stays"]["stay_id"], age_years=65)
    return {name: shift_times(table, shifts) for name, table in tables.items()}


def shift_times(table: pd.DataFrame, shifts: pd.Series) -> pd.DataFrame:
    """Keep the stays in the index of `shifts`."""
    table = table[table["stay_id"].isin(shifts.index)]
    row_shifts = table["stay_id"].map(shifts)
    return table.assign(**{column: table[column] + row_shifts for column in table.filter(regex="_at$")})


def iter_history(tables: Tables, factor: int) -> Iterator[Tables]:
    """Yield `tables`, and earlier copies of them under other ids."""
    yield tables
    for copy in range(1, factor):
        shifts = pd.Series(pd.Timedelta(days=-100 - copy * HISTORY_DAYS), tables["stays"]["stay_id"])
        yield {
            name: (rows := shift_times(table[table[TIME_COLUMNS[name]] <= NOW], shifts)).assign(
                **{column: rows[column] + f"-{copy}" for column in rows.filter(regex="_id$")}
            )
            for name, table in tables.items()
        }


def write_resources(name: str, rows: pd.DataFrame, path: Path) -> None:
    """Write the rows of an `ehr` table as FHIR resources."""
    with connect() as database:
        database.execute("create macro format_time(time) as strftime(time, '%Y-%m-%dT%H:%M:%SZ')")
        database.register("rows", rows)
        database.sql(FHIR_QUERIES[name]).write_csv(str(path), header=False, quotechar="", sep="\t")


def deliver_rows(tables: Tables, kind: str, directory: Path, start: pd.Timestamp, end: pd.Timestamp) -> int:
    """Write one file per table and day, and return the count of measurements."""
    for name, table in tables.items():
        rows = table[table[TIME_COLUMNS[name]].between(start, end, inclusive="right")]
        for day, day_rows in rows.groupby(rows[TIME_COLUMNS[name]].dt.floor("D")):
            stem = f"{name}_{day:%Y-%m-%d}_{len(list(directory.iterdir()))}"
            if kind == "ehr":
                day_rows.to_csv(directory / f"{stem}.csv", index=False)
            elif name in FHIR_QUERIES:
                write_resources(name, day_rows, directory / f"{stem}.ndjson")
    return len(rows)


def measure_ticks(tables: Tables, kind: str, factor: int, trained_home: Path, home: Path) -> Timing:
    shutil.copytree(
        trained_home, home, ignore=shutil.ignore_patterns("data", "warehouse", "dagster", "results")
    )
    (home / "wardwatch.toml").write_text(f'[sources.{kind}]\npath = "raw"\n')
    (raw := home / "raw").mkdir()
    times = pd.date_range(end=NOW, periods=TICK_COUNT + 1, freq="h")
    row_count = sum(
        deliver_rows(part, kind, raw, pd.Timestamp(0), times[0]) for part in iter_history(tables, factor)
    )
    timings = []
    for previous_time, time in zip([times[0], *times], times, strict=False):
        deliver_rows(tables, kind, raw, previous_time, time)
        timings.append(measure_wardwatch(CHECKOUT, "monitor", "ward", "--home", home, "--as-of", time))
    last_tick = pd.read_parquet(home / "results/ward/monitoring/ticks.parquet").iloc[-1]
    assert pd.isna(last_tick["problem"]), last_tick["message"]
    print(f"history x{factor}: {row_count:,} measurements, {len(list(raw.iterdir()))} files")
    print(f"  first tick, which reads every file: {timings[0]}")
    print(f"  later ticks, {last_tick['open_stays']:,} open stays: {summarize(timings[1:])}", flush=True)
    return summarize(timings[1:])


def measure_one_stay(tables: Tables, checkout: Path, trained_home: Path, directory: Path) -> Timing:
    directory.mkdir()
    for name, table in tables.items():
        rows = table[table["stay_id"] == tables["stays"]["stay_id"].iloc[0]]
        rows.to_csv(directory / f"{name}.csv", index=False)
    arguments = "score", "ward", directory, "--home", trained_home, "--out", directory.with_suffix(".csv")
    return summarize([measure_wardwatch(checkout, *arguments) for _ in range(TICK_COUNT)])


def summarize(timings: list[Timing]) -> Timing:
    """Return the median times and the highest peak."""
    return Timing(
        statistics.median(timing.seconds for timing in timings),
        statistics.median(timing.cpu_seconds for timing in timings),
        max(timing.peak_gib for timing in timings),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a demo home with a ward model that both checkouts can read")
    parser.add_argument("--kind", choices=["ehr", "fhir"], default="ehr")
    parser.add_argument("--history-factor", type=int, default=10)
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        tables = generate_tables(directory / "generated")
        score = measure_one_stay(tables, arguments.baseline or CHECKOUT, arguments.home, directory / "stay")
        print(f"score ward, one stay: {score}", flush=True)
        short, long = (
            measure_ticks(tables, arguments.kind, factor, arguments.home, directory / f"home-{factor}")
            for factor in (1, arguments.history_factor)
        )
    print(f"tick over score: {short.cpu_seconds / score.cpu_seconds:.2f} in CPU time")
    print(f"longer over shorter history: {long.cpu_seconds / short.cpu_seconds:.2f} in CPU time")
