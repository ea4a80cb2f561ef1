"""Times `wardwatch label` on copies of the MIMIC-IV demo, against a bare DuckDB count of eleven of its files.

python -m benchmarks.mimic4_speed DEMO_DIRECTORY WORK_DIRECTORY --copies 100

The copies stay in WORK_DIRECTORY for the next run. Each takes 13 MB.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from isal import igzip

from benchmarks.timing import measure_command
from wardwatch.core.files import replace_atomically
from wardwatch.sources.mimic4.layout import TABLES
from wardwatch.transform.manifest import load_manifest

# `label` also reads emar and four small tables.
COUNTED_TABLES = (
    *("patients", "admissions", "icustays", "chartevents", "labevents", "inputevents", "outputevents"),
    *("procedureevents", "prescriptions", "microbiologyevents", "d_items"),
)
ID_COLUMNS = ("subject_id", "hadm_id", "stay_id", "specimen_id", "pharmacy_id", "linkorderid")
SUFFIX_PLACEHOLDER = "\x1f"
COUNT_PROGRAM = """
import sys, duckdb
for file in sys.argv[1:]:
    duckdb.execute("select count(*) from read_csv(?, all_varchar = true, quote = '\\"')", [file]).fetchall()
"""


def write_copies(file: Path, output_file: Path, copy_count: int) -> None:
    """Each copy is one gzip member, with the copy's index appended to every id."""
    rows = pd.read_csv(file, dtype=str, keep_default_na=False, na_values=[""])
    id_columns = rows.columns.intersection(ID_COLUMNS)
    rows[id_columns] += SUFFIX_PLACEHOLDER
    header, _, template = rows.to_csv(index=False).encode().partition(b"\n")

    def compress_copy(index: int) -> bytes:
        return igzip.compress(template.replace(SUFFIX_PLACEHOLDER.encode(), b"%04d" % index))

    output_file.parent.mkdir(parents=True, exist_ok=True)
    with (
        replace_atomically(output_file) as path,
        path.open("wb") as stream,
        ThreadPoolExecutor(2) as executor,
    ):
        stream.write(igzip.compress(header + b"\n"))
        stream.writelines(executor.map(compress_copy, range(copy_count if len(id_columns) else 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo_directory", type=Path)
    parser.add_argument("work_directory", type=Path)
    parser.add_argument("--copies", type=int, default=100)
    arguments = parser.parse_args()
    data_directory = arguments.work_directory.resolve() / f"copies_{arguments.copies}"
    files = {}
    for table in {*TABLES, *COUNTED_TABLES}:
        for file in arguments.demo_directory.glob(f"*/{table}.csv.gz"):
            files[table] = data_directory / file.relative_to(arguments.demo_directory)
            if not files[table].exists():
                write_copies(file, files[table], arguments.copies)
    home = arguments.work_directory / "home"
    home.mkdir(exist_ok=True)
    (home / "wardwatch.toml").write_text(f"[sources.mimic4]\npath = '{data_directory}'\n")
    load_manifest()  # An installation parses the dbt project only once.

    count = measure_command([sys.executable, "-c", COUNT_PROGRAM, *map(files.get, COUNTED_TABLES)])
    label = measure_command(
        ["wardwatch", "label", data_directory, "--home", home, "--out", home / "onsets.csv"]
    )
    print(f"count(*): {count}")
    print(f"label: {label}, {len(pd.read_csv(home / 'onsets.csv')):,} onsets")
    print(
        f"label / count(*): wall time {label.seconds / count.seconds:.2f}, "
        f"CPU time {label.cpu_seconds / count.cpu_seconds:.2f}, "
        f"peak memory {label.peak_gib / count.peak_gib:.1f}"
    )


if __name__ == "__main__":
    main()
