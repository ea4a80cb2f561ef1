"""Writes PhysioNet stays both as .psv files and as an `ehr` export, and compares their risks."""

import io
import zipfile
from pathlib import Path

import pandas as pd

from wardwatch.core.concepts import load_concepts
from wardwatch.core.paths import DBT_PROJECT

ADMITTED_AT = pd.Timestamp("2024-03-01 08:00")
VARIABLES_FILE = DBT_PROJECT / "staging/physionet2019/physionet2019_variables.csv"
# Hospital B's column has ionised calcium in mmol/L below this value, and total calcium in mg/dL above.
MIN_TOTAL_CALCIUM = 3


def write_both_layouts(data_directory: Path, stays_per_hospital: int, output_directory: Path) -> None:
    """Write the first stays of each zip file to the subdirectories `psv` and `ehr`."""
    for name in ("psv", "ehr"):
        (output_directory / name).mkdir()
    frames = {}
    for archive_file in sorted(data_directory.glob("*.zip")):
        with zipfile.ZipFile(archive_file) as archive:
            names = sorted(name for name in archive.namelist() if name.endswith(".psv"))
            for name in names[:stays_per_hospital]:
                content = archive.read(name)
                (output_directory / "psv" / Path(name).name).write_bytes(content)
                frames[Path(name).stem] = pd.read_csv(io.BytesIO(content), sep="|")
    hours = pd.concat(frames, names=["stay_id", None]).reset_index("stay_id")
    hours["taken_at"] = ADMITTED_AT + pd.to_timedelta(hours["ICULOS"], "h")
    for name, table in _convert_to_ehr(hours).items():
        table.to_csv(output_directory / "ehr" / f"{name}.csv", index=False)


def compare_risks(psv_scores: pd.DataFrame, ehr_scores: pd.DataFrame) -> dict[str, float]:
    """An `ehr` stay is scored only in hours with a new value, so those hours are compared."""
    rows = ehr_scores.dropna(subset="risk").merge(psv_scores, on=["id", "hours"], suffixes=("", "_psv"))
    differences = (rows["risk"] - rows["risk_psv"]).abs()
    return {
        "row_count": len(rows),
        "correlation": rows["risk"].corr(rows["risk_psv"]),
        "mean_difference": differences.mean(),
        "max_difference": differences.max(),
        "same_decision": (rows["positive"] == rows["positive_psv"]).mean(),
    }


def _convert_to_ehr(hours: pd.DataFrame) -> dict[str, pd.DataFrame]:
    stays = hours.groupby("stay_id", as_index=False).last()
    stays = stays.assign(
        patient_id=stays["stay_id"],
        admitted_at=ADMITTED_AT,
        discharged_at=stays["taken_at"],
        age_years=stays["Age"],
        sex=stays["Gender"].map({0: "female", 1: "male"}),
        department=stays["Unit1"].map({1: "MICU", 0: "SICU"}),
    )
    concepts = pd.read_csv(VARIABLES_FILE, index_col="header")["concept"]
    values = hours.melt(["stay_id", "taken_at"], list(concepts.index), "header").dropna()
    variables = values["header"].map(concepts)
    variables = variables.mask(
        (variables == "calcium") & (values["value"] < MIN_TOTAL_CALCIUM), "ionised_calcium"
    )
    units = variables.map({name: concept.unit for name, concept in load_concepts().items()})
    return {
        "patients": stays[["patient_id", "sex"]],
        "stays": stays[["stay_id", "patient_id", "admitted_at", "discharged_at", "age_years", "department"]],
        "measurements": values.drop(columns="header").assign(
            variable=variables, unit=units, available_at=values["taken_at"]
        ),
    }
