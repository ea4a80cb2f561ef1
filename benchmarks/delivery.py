"""Times a first build and a delivery that adds 0.3%, each from raw files to the ward's checked tables.

python -m benchmarks.delivery --admissions 82852 --baseline CHECKOUT
python -m benchmarks.delivery --physionet DIRECTORY

The `ehr` delivery has the newest admissions, and corrections and late values of as many earlier stays.
Each time is that of one Dagster process, with its start-up. The tables are then compared with a fresh build.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import CHECKOUT, Timing, add_baseline_argument, list_checkouts, measure_command
from wardwatch.core.database import connect
from wardwatch.sources.ehr.synthetic import write_synthetic_hospital
from wardwatch.storage.home import CONFIG_FILE, Home
from wardwatch.transform.manifest import load_manifest

DELIVERED_FRACTION = 0.003
CONFIG = '[sources.{kind}]\npath = "../data"\n[studies.ward]\nsource = "{kind}"\n'
SELECTION = '+kind:dbt or key:"ward/input_profile"'


def write_ehr_files(first_directory: Path, delivery_directory: Path, admission_count: int) -> None:
    write_synthetic_hospital(first_directory, admission_count)
    tables = {file: pd.read_csv(file, dtype=str) for file in first_directory.iterdir()}
    stays = tables[first_directory / "stays.csv"].sort_values("admitted_at")
    delivered_count = round(DELIVERED_FRACTION * len(stays))
    earlier_stays, new_stays = stays[:-delivered_count], stays[-delivered_count:]
    revised_ids = earlier_stays["stay_id"].sample(delivered_count, random_state=0)
    delivery_directory.mkdir()
    for file, rows in tables.items():
        is_new = (
            rows["stay_id"].isin(new_stays["stay_id"])
            if "stay_id" in rows
            else ~rows["patient_id"].isin(earlier_stays["patient_id"])
        )
        delivered_rows = [rows[is_new]]
        if file.stem == "measurements":
            pulses = rows[rows["stay_id"].isin(revised_ids) & (rows["variable"] == "heart_rate")].groupby(
                "stay_id"
            )
            is_new |= rows.index.isin(pulses.tail(1).index)
            delivered_rows = [rows[is_new], pulses.head(1).assign(value="131")]
        rows[~is_new].to_csv(file, index=False)
        pd.concat(delivered_rows).to_csv(delivery_directory / f"{file.stem}_2.csv", index=False)


def copy_physionet_files(source: Path, first_directory: Path, delivery_directory: Path) -> None:
    shutil.copytree(source, first_directory)
    delivery_directory.mkdir()
    files = sorted(first_directory.rglob("*.psv"))
    for file in files[-round(DELIVERED_FRACTION * len(files)) :]:
        file.move_into(delivery_directory)


def measure_build(checkout: Path, home_path: Path, kind: str) -> Timing:
    home_path.mkdir(exist_ok=True)
    (home_path / CONFIG_FILE).write_text(CONFIG.format(kind=kind), encoding="utf-8")
    command = [sys.executable, "-P", "-m", "dagster", "asset", "materialize", "--select", SELECTION]
    return measure_command(
        [*command, "-f", checkout / "definitions.py", "-d", checkout],
        environment={**os.environ, "PYTHONPATH": str(checkout), "WARDWATCH_HOME": str(home_path)},
    )


def measure_warehouse_megabytes(home_path: Path) -> float:
    """A file with several hard links counts once."""
    statuses = (file.stat() for file in (home_path / "warehouse").rglob("*"))
    return sum({status.st_ino: status.st_size for status in statuses}.values()) / 1e6


def count_different_rows(home: Home, fresh_home: Home) -> dict[str, int]:
    """Return, for each published table, the count of rows that only one of the homes has."""
    counts = {}
    with connect() as database:
        for key, fresh in fresh_home.warehouse.read_snapshot(fresh_home.warehouse.read_catalog()).items():
            for table in fresh.list_tables():
                actual, expected = (
                    home.warehouse.get_current(key).get_table_sql(table),
                    fresh.get_table_sql(table),
                )
                [(counts[f"{key}/{table}"],)] = database.execute(
                    f"""with digests as (
                        select hash(*columns(*)) as digest, 1 as sign from {actual}
                        union all select hash(*columns(*)), -1 from {expected}
                    )
                    select sum(abs(surplus))
                    from (select sum(sign) as surplus from digests group by digest)"""
                ).fetchall()
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--admissions", type=int, default=82_852)
    parser.add_argument("--physionet", type=Path, metavar="DIRECTORY", help="unpacked .psv files")
    add_baseline_argument(parser)
    arguments = parser.parse_args()
    kind, checkouts = "physionet2019" if arguments.physionet else "ehr", list_checkouts(arguments.baseline)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        if arguments.physionet:
            copy_physionet_files(arguments.physionet, directory / "data", directory / "delivery")
        else:
            write_ehr_files(directory / "data", directory / "delivery", arguments.admissions)
        load_manifest()  # parsed once per installation
        first_builds = {name: measure_build(path, directory / name, kind) for name, path in checkouts.items()}
        (directory / "delivery").move_into(directory / "data")
        for name, checkout in checkouts.items():
            first, first_megabytes = first_builds[name], measure_warehouse_megabytes(directory / name)
            delivery = measure_build(checkout, directory / name, kind)
            growth = measure_warehouse_megabytes(directory / name) / first_megabytes - 1
            print(f"first build, {name}: {first}, {first_megabytes:.0f} MB")
            print(
                f"delivery, {name}: {delivery}; {delivery.seconds / first.seconds:.0%} of the wall time, "
                f"{delivery.cpu_seconds / first.cpu_seconds:.0%} of the CPU time, {growth:.0%} more disk"
            )
        print(f"no change, current: {measure_build(CHECKOUT, directory / 'current', kind)}", flush=True)
        measure_build(CHECKOUT, directory / "fresh", kind)
        counts = count_different_rows(Home(directory / "current"), Home(directory / "fresh"))
    different_tables = {name: count for name, count in counts.items() if count}
    print(f"{len(counts)} tables compared with a fresh build; rows that differ: {different_tables or 0}")


if __name__ == "__main__":
    main()
