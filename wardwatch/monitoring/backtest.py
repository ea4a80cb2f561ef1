"""A stored model run on some of the patients already landed, as `wardwatch score` would run it."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
from duckdb import DuckDBPyConnection

from wardwatch.config.base import StudySettings
from wardwatch.config.loader import Study
from wardwatch.ingestion.patients import PatientFilter, list_parquet_files
from wardwatch.monitoring.profiles import SCORES, find_patient_column
from wardwatch.storage.home import Home
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.contract import compute_scores
from wardwatch.transform.compiled_queries import QueryRunner, open_landed_query_runner

SAMPLE_PATIENTS = 1000
SAMPLE_CELLS = 10_000_000


def sample_patients(patient_ids: Iterable[str]) -> list[str]:
    """The same patients every time, unrelated to when they were admitted."""
    return sorted(patient_ids, key=lambda patient: hashlib.sha256(patient.encode()).digest())[
        :SAMPLE_PATIENTS
    ]


@contextmanager
def score_landed_patients(
    home: Home,
    study: Study[StudySettings],
    model: ArtifactVersion,
    landing: ArtifactVersion,
    patient_ids: Collection[str],
) -> Iterator[tuple[pd.DataFrame, QueryRunner]]:
    """Yield the model's scores for these patients, and the tables that it made them from."""
    patients = PatientFilter.from_directory(landing.directory, patient_ids)
    with (
        home.scratch.create_directory() as landing_directory,
        open_landed_query_runner(model, study.source, landing_directory, home.config) as tables,
    ):
        for file in list_parquet_files(landing.directory):
            patients.copy_rows(file, landing_directory / file.name)
        tables.counts.update(landing.metadata)
        yield compute_scores(study.name, model, tables), tables


def collect_profile_tables(scores: pd.DataFrame, tables: QueryRunner) -> dict[str, pd.DataFrame]:
    """Return the scores and a sample of each input table, for a profile."""
    # The row that stands for a stay with no scoring time is not a missing score.
    frames = {SCORES: scores.dropna(subset="hours") if "hours" in scores else scores}
    return frames | {
        name: _sample_table(tables.database, table) for name, table in sorted(tables.inputs.items())
    }


def _sample_table(database: DuckDBPyConnection, table: str) -> pd.DataFrame:
    """Return the first SAMPLE_CELLS cells in the order of their patients' hashes, which replace the ids.

    It is sampled by patient, so that the fraction of patients with any value can be computed.
    """
    columns = database.sql(f"from {table}").columns
    row_limit = SAMPLE_CELLS // len(columns)
    if not (patient := find_patient_column(columns)):
        return database.sql(f"from {table} as t order by hash(t) limit {row_limit}").df()
    # Only the patient at the limit is sampled in part, so no other rows need sorting.
    [(last_hash, earlier_row_count)] = database.execute(
        f"""select coalesce(max(patient_hash), 0), coalesce(max(earlier_rows), 0)
        from (
            select hash({patient}) as patient_hash,
                sum(count(*)) over (order by patient_hash) - count(*) as earlier_rows
            from {table} group by patient_hash
        )
        where earlier_rows < {row_limit}"""
    ).fetchall()
    rows = f"select * replace (hash({patient}) as {patient}) from {table} as t where hash(t.{patient})"
    return database.sql(
        f"""{rows} < {last_hash}::ubigint
        union all ({rows} = {last_hash}::ubigint order by hash(t) limit {row_limit - earlier_row_count})"""
    ).df()
