"""Hourly vital signs and SOFA inputs of the MIMIC-IV demo's patients in other formats, against `mimic4`.

python -m benchmarks.format_agreement DATA_DIRECTORY [FORMAT ...]

`DATA_DIRECTORY` is the one of docs/reference/testing.md. The sources' stays start at different times, so
hours are a patient's clock hours. An hour's value is the last one taken, or the mean of several taken at that
time.
"""

import json
import sys
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from wardwatch.config.loader import Study
from wardwatch.services.label import LabelExportSettings, build_in_temporary_warehouse
from wardwatch.storage.home import Home

# It allows for a Fahrenheit temperature that was rounded to 0.1 °C.
RELATIVE_TOLERANCE = 0.002
MODELS = ("stays", "measurements", "coma_scores", "pf_ratios", "vasopressor_rates", "ventilation_periods")
CONCEPTS = (
    *("heart_rate", "sbp", "dbp", "map", "respiratory_rate", "temperature", "spo2"),
    *("pao2", "fio2", "platelets", "bilirubin", "creatinine", "urine_output"),
)
HOURLY_VALUES_QUERY = f"""
    with chart_hours as (
        select distinct stay_id, date_trunc('hour', taken_at) as taken_at
        from measurements where concept = 'heart_rate'
    ),
    readings as (
        select stay_id, taken_at, concept as variable, value from measurements where concept in {CONCEPTS}
        union all
        select stay_id, taken_at, 'gcs', gcs from coma_scores
        union all
        select stay_id, taken_at, 'pf_ratio', pf_ratio from pf_ratios where pf_ratio is not null
        union all
        select stay_id, taken_at, 'vasopressor_rate', sum(rate_mcg_kg_min)
        from chart_hours join vasopressor_rates using (stay_id)
        where started_at <= taken_at and taken_at < ended_at
        group by all
        union all
        select stay_id, taken_at, 'ventilated', count_if(taken_at between started_at and ended_at).least(1)
        from chart_hours left join ventilation_periods using (stay_id)
        group by all
    ),
    instants as (
        select patient_id, variable, taken_at, avg(value) as value
        from readings join stays using (stay_id) group by all
    )
    select patient_id, variable, date_trunc('hour', taken_at) as hour, arg_max(value, taken_at) as value
    from instants group by all
"""


@dataclass(frozen=True)
class Format:
    kind: str
    path: str
    """Relative to the data directory."""
    clock_offset_hours: int = 0
    """How far its times are ahead of MIMIC-IV's."""
    read_subject_ids: Callable[[Path], dict[str, str]] | None = None
    """`(path)`: MIMIC-IV's `subject_id` of each `patient_id`, where they differ."""


def read_omop_subject_ids(path: Path) -> dict[str, str]:
    with zipfile.ZipFile(path) as archive, archive.open("person.csv") as file:
        persons = pd.read_csv(file, dtype=str)
    return dict(zip(persons["person_id"], persons["person_source_value"], strict=True))


REFERENCE = Format("mimic4", "mimic4-demo")
FORMATS = {
    # The CLIF copy converted Boston's standard time to UTC.
    "clif": Format("clif", "mimic4-formats/clif/3.0", clock_offset_hours=5),
    "omop": Format("omop", "mimic4-formats/omop/MIMIC_5.3.zip", read_subject_ids=read_omop_subject_ids),
}


class ComparedModels(LabelExportSettings):
    def list_dbt_models(self, traits: Any) -> list[str]:
        return list(MODELS)


def build_hourly_values(format: Format, data_directory: Path) -> pd.DataFrame:
    path = data_directory / format.path
    with tempfile.TemporaryDirectory() as directory, duckdb.connect() as database:
        Path(directory, "wardwatch.toml").write_text(
            f"[sources.{format.kind}]\npath = {json.dumps(str(path))}\n"
        )
        home = Home(Path(directory))
        study = Study("agreement", ComparedModels(source=format.kind), (home.config.sources[format.kind],))
        with build_in_temporary_warehouse(home, study) as read_frame:
            for model in MODELS:
                database.register(model, read_frame(model))
        values = database.sql(HOURLY_VALUES_QUERY).df()
    values["hour"] -= pd.Timedelta(hours=format.clock_offset_hours)
    if format.read_subject_ids:
        values["patient_id"] = values["patient_id"].map(format.read_subject_ids(path))
    return values


def compare_hourly_values(reference: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Return, by variable, the reference's hours, the shared hours, and the fraction of those that agree."""
    pairs = reference.merge(values, on=["patient_id", "variable", "hour"], suffixes=("_reference", ""))
    pairs["is_equal"] = np.isclose(pairs["value"], pairs["value_reference"], rtol=RELATIVE_TOLERANCE)
    agreement = pairs.groupby("variable")["is_equal"].agg(shared_hours="size", agreement="mean")
    return reference.groupby("variable").size().to_frame("reference_hours").join(agreement)


def main() -> None:
    data_directory, names = Path(sys.argv[1]).resolve(), sys.argv[2:] or list(FORMATS)
    reference = build_hourly_values(REFERENCE, data_directory)
    for name in names:
        comparison = compare_hourly_values(reference, build_hourly_values(FORMATS[name], data_directory))
        print(f"{name}\n{comparison.round(4).to_string()}\n")


if __name__ == "__main__":
    main()
