"""Stays, antimicrobials, cultures and suspicion of infection in MIMIC-IV on FHIR, against `mimic4`.

python -m benchmarks.fhir_agreement DATA_DIRECTORY

`DATA_DIRECTORY` is the one of docs/reference/testing.md. A `mimic4` stay is an ICU stay and a `fhir` stay an
admission, so events are matched by patient and clock time, within the periods of the ICU stays.
"""

import gzip
import json
import sys
import tempfile
from datetime import timedelta
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from wardwatch.config.loader import Study
from wardwatch.services.label import LabelExportSettings, build_in_temporary_warehouse
from wardwatch.storage.home import Home

PATHS = {"mimic4": "mimic4-demo", "fhir": "mimic4-formats/fhir"}
SHARED_MODELS = ("stays", "staged_drugs", "staged_cultures", "suspected_infections")
MODELS = {"mimic4": SHARED_MODELS, "fhir": (*SHARED_MODELS, "staged_locations")}
ANTIBACTERIALS = "staged_drugs where drug_class = 'antimicrobial' and is_systemic"
EVENT_QUERIES = {
    "antibacterial doses": f"select stay_id, started_at, ingredient from {ANTIBACTERIALS} and not is_order",
    "antibacterial orders": f"select stay_id, started_at, ingredient from {ANTIBACTERIALS} and is_order",
    "vasopressor rates": """select stay_id, started_at, agent || round(rate_mcg_kg_min, 2) from staged_drugs
        where rate_mcg_kg_min > 0 and agent != 'other'""",
    "cultures": "select stay_id, taken_at, is_blood from staged_cultures",
    "suspicion times": """select stay_id, suspected_at, suspicion_rule from suspected_infections
        where suspicion_rule = 'culture_and_antimicrobial'""",
}
ICU_ADMISSION_QUERIES = {
    "mimic4": "select stay_id, admitted_at, true from stays",
    "fhir": "select stay_id, started_at, true from staged_locations where is_intensive_care",
}
# The FHIR copy gives MIMIC-IV's clock times Boston's offset.
CLOCK_TIMES = {"mimic4": "event_at", "fhir": "timezone('America/New_York', timezone('UTC', event_at))"}


class ComparedModels(LabelExportSettings):
    def list_dbt_models(self, traits: Any) -> list[str]:
        return list(MODELS[self.source])


def build_frames(kind: str, path: Path) -> dict[str, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "wardwatch.toml").write_text(f"[sources.{kind}]\npath = {json.dumps(str(path))}\n")
        home = Home(Path(directory))
        study = Study("agreement", ComparedModels(source=kind), (home.config.sources[kind],))
        with build_in_temporary_warehouse(home, study) as read_frame:
            return {model: read_frame(model) for model in MODELS[kind]}


def read_subject_ids(path: Path) -> dict[str, str]:
    with gzip.open(next(path.rglob("MimicPatient.ndjson.gz"))) as file:
        return {patient["id"]: patient["identifier"][0]["value"] for patient in map(json.loads, file)}


def list_events(kind: str, frames: dict[str, pd.DataFrame], icu_stays: pd.DataFrame) -> dict[str, set[Any]]:
    with duckdb.connect() as database:
        for name, frame in (frames | {"icu_stays": icu_stays}).items():
            database.register(name, frame)
        return {
            name: set(
                database.sql(f"""
                    select stays.patient_id, {CLOCK_TIMES[kind]} as clock_time, detail
                    from ({query}) as events(stay_id, event_at, detail) join stays using (stay_id)
                    join icu_stays on stays.patient_id = icu_stays.patient_id
                    where clock_time between icu_stays.admitted_at and icu_stays.ended_at
                """).fetchall()
            )
            for name, query in ({"ICU admissions": ICU_ADMISSION_QUERIES[kind]} | EVENT_QUERIES).items()
        }


def count_matches(expected: set[Any], actual: set[Any]) -> int:
    """The FHIR copy dates an ICU dose a minute after its start, so a match may be a minute away."""
    return sum(
        any((patient_id, time + timedelta(minutes=minutes), detail) in actual for minutes in (-1, 0, 1))
        for patient_id, time, detail in expected
    )


def main() -> None:
    paths = {kind: Path(sys.argv[1], path).resolve() for kind, path in PATHS.items()}
    frames = {kind: build_frames(kind, path) for kind, path in paths.items()}
    stays = frames["fhir"]["stays"]
    stays["patient_id"] = stays["patient_id"].map(read_subject_ids(paths["fhir"]))
    expected, actual = (list_events(kind, frames[kind], frames["mimic4"]["stays"]) for kind in PATHS)
    print(f"{len(stays)} admissions\nevents: mimic4, fhir, matched")
    for name in expected:
        match_count = count_matches(expected[name], actual[name])
        print(f"{name}: {len(expected[name])}, {len(actual[name])}, {match_count}")


if __name__ == "__main__":
    main()
