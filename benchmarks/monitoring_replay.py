"""Replays the MIMIC-IV demo tick by tick, and compares the logged risks with those of `wardwatch score`."""

import argparse
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import tomli_w

from wardwatch.core.database import connect
from wardwatch.services.monitor import run_tick
from wardwatch.services.score import score_files
from wardwatch.sources.mimic4.layout import TABLES
from wardwatch.storage.home import Home

ALIGNED_DAY = date(2150, 1, 1)


def compare_with_batch(log: pd.DataFrame, batch: pd.DataFrame, stays: pd.DataFrame) -> pd.Series:
    """Return the absolute difference of each logged risk from the batch's, which is infinite if it has none.

    A row of an hour that had not ended is left out, since the batch has that hour's later values too.
    """
    rows = log.dropna(subset="risk").merge(
        stays[["stay_id", "admitted_at"]], left_on="id", right_on="stay_id"
    )
    due_at = rows["admitted_at"].dt.tz_localize("UTC") + pd.to_timedelta((3600 * rows["hours"]).round(), "s")
    rows = rows[due_at <= rows["scored_at"]]
    rows = rows.merge(batch.astype({"hours": float}), "left", ["id", "hours"], suffixes=("", "_batch"))
    return (rows["risk"] - rows["risk_batch"]).abs().fillna(float("inf"))


def align_stays(files: Path, directory: Path) -> None:
    """Copy the demo with each stay as a patient of its own, moved by whole days to start on ALIGNED_DAY.

    Its stays lie years apart, so this lets one series of ticks cover all of them.
    """
    directory.mkdir()
    with connect() as database:
        database.read_csv(str(next(files.rglob("icustays.csv*")))).create_view("stays")
        for table in TABLES:
            if not (file := next(files.rglob(f"{table}.csv*"), None)):
                continue
            rows = database.read_csv(str(file), all_varchar=True).create_view("rows")
            changes = ["stays.stay_id as subject_id"] + [
                f"rows.{name}::timestamp + to_days(date '{ALIGNED_DAY}' - stays.intime::date) as {name}"
                for name in rows.columns
                if name.endswith(("time", "date"))
            ]
            conditions = ["rows.subject_id = stays.subject_id::varchar"]
            for name in {"hadm_id", "stay_id"}.intersection(rows.columns):
                changes.append(f"if(rows.{name} is null, null, stays.stay_id) as {name}")
                conditions.append(f"coalesce(rows.{name} = stays.{name}::varchar, true)")
            if "anchor_year" in rows.columns:
                changes.append(f"anchor_year::int + {ALIGNED_DAY.year} - year(stays.intime) as anchor_year")
            query = f"select rows.* replace ({', '.join(changes)}) from rows join stays on "
            database.sql(query + " and ".join(conditions)).write_csv(str(directory / f"{table}.csv"))


def replay_mimic4_stays(
    files: Path, trained_home: Path, directory: Path, stay_count: int | None = None, every_hours: int = 12
) -> pd.Series:
    """Replay the shortest stays of over a day, or all. Ticks are `every_hours` apart while one is open.

    A stay that is too short for any of those gets a tick just before its end.
    """
    shutil.copytree(trained_home / "models", directory / "models")
    # MIMIC-IV has hardly any CRP, which the model may have had in training.
    config = {"sources": {"mimic4": {"path": str(files)}}, "gate": {"max_missing": {"crp": 1}}}
    (directory / "wardwatch.toml").write_text(tomli_w.dumps(config))
    home = Home(directory)
    stays = pd.read_csv(
        next(files.rglob("icustays.csv*")), dtype={"stay_id": str}, parse_dates=["intime", "outtime"]
    )
    stays = stays.rename(columns={"intime": "admitted_at"}).sort_values("los")
    selected_stays = stays[stays["los"] > 1][:stay_count] if stay_count else stays
    step = timedelta(hours=every_hours)
    times = {
        time
        for start, end in zip(selected_stays["admitted_at"], selected_stays["outtime"], strict=True)
        for time in pd.date_range(start.floor(step), end, freq=step)
    }
    for start, end in zip(selected_stays["admitted_at"], selected_stays["outtime"], strict=True):
        if not any(start + timedelta(hours=1) <= time < end for time in times):
            times.add(end.floor("min") - timedelta(minutes=1))
    ticks = [run_tick(home, "ward", time.tz_localize("UTC")) for time in sorted(times)]
    log = pd.read_parquet(home.results / "ward/monitoring/predictions.parquet")
    print(f"{len(ticks)} ticks logged {len(log):,} rows of {log['id'].nunique()} stays")
    print(f"{log.dropna(subset='risk')['id'].nunique()} stays have a risk")
    print(log["status"].value_counts().to_string())
    for tick in ticks:
        if tick and tick.problem:
            print(tick.problem, tick.message)
    return compare_with_batch(log, score_files(home, "ward", files), stays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, help="the MIMIC-IV demo")
    parser.add_argument("home", type=Path, help="a home with a promoted ward model")
    parser.add_argument(
        "--keep-dates", action="store_true", help="do not align the stays, which takes longer"
    )
    parser.add_argument("--every-hours", type=int, default=12)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        files = arguments.files.resolve()
        if not arguments.keep_dates:
            align_stays(files, files := Path(name, "aligned"))
        differences = replay_mimic4_stays(
            files, arguments.home, Path(name, "home"), None, arguments.every_hours
        )
    print(f"{len(differences):,} risks differ from the batch's by at most {differences.max():.3g}")
