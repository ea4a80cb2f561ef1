"""The row cache on FHIR resources, which refer to one another across files and patients."""

import random
import sqlite3

import pyarrow as pa
import pytest

from tests.ingestion.test_row_cache import (
    assert_same_patient_rows,
    create_home,
    land_all_files,
    land_patients,
    opened_files,  # noqa: F401
)
from tests.sources import test_fhir as sample
from tests.sources.fhir_sample import build_resource, write_ndjson
from tests.sources.test_fhir import (
    build_attachment,
    build_bundle,
    build_creatinine,
    build_document,
    build_dose,
    build_encounter,
    format_time,
)
from wardwatch.ingestion.patients import list_patient_ids
from wardwatch.ingestion.row_cache import open_row_cache


def build_patient(name, start="2024-01-01T10:00:00+01:00"):
    """Return a patient whose admission refers to them by an identifier, and one result."""
    subject = {"reference": f"Patient?identifier=mrn|{name}-number"}
    return [
        build_resource("Patient", name, identifier=[{"system": "mrn", "value": f"{name}-number"}]),
        build_encounter(f"{name}-stay", "IMP", start, "2024-01-05", subject=subject),
        build_creatinine(f"{name}-result", 1, 3, subject=subject),
    ]


# Each of these changes the rows of p1, though it names another patient or none.
LINKED_RESOURCES = [
    build_creatinine("moved", 4, 4, issued=format_time(4), meta={"versionId": "1"}),
    build_creatinine("moved", 4, 4, meta={"versionId": "2"}, subject={"reference": "Patient/p2"}),
    build_bundle({"request": {"method": "DELETE", "url": "Observation/deleted"}}),
    build_encounter(
        "newborn",
        "IMP",
        format_time(5),
        format_time(6),
        subject={"reference": "Patient/p3"},
        partOf={"reference": "Encounter/e1"},
        location=[{"location": {"display": "Nursery"}}],
    ),
    build_resource("Specimen", "unnamed", collection={"collectedDateTime": format_time(2)}),
    build_creatinine(
        "timed_by_specimen", 2, 0, effectiveDateTime=None, specimen={"reference": "Specimen/unnamed"}
    ),
]
# Their offset is the most frequent one, so it decides when the date 2024-01-05 ends for p1.
UNRELATED_RESOURCES = [
    resource for index in range(8) for resource in build_patient(f"other{index}", "2024-01-01T10:00:00+03:00")
]


@pytest.mark.parametrize("seed", [0])
def test_a_patient_lands_as_from_the_files_after_each_shuffled_delivery(seed, tmp_path, opened_files):  # noqa: F811
    home = create_home(tmp_path, "fhir")
    first_resources = [sample.PATIENT, sample.ADMISSION, sample.HEART_RATE, *build_patient("p2")]
    write_ndjson(tmp_path / "raw/0.ndjson", first_resources + build_patient("p3"))
    land_patients(home, "first")
    resources = [
        *(*sample.ENCOUNTERS, *sample.OBSERVATIONS, *sample.MICROBIOLOGY, *sample.MEDICATIONS),
        *(*sample.NOTES, *sample.OTHER_EVENTS, *LINKED_RESOURCES, *UNRELATED_RESOURCES),
    ]
    random.Random(seed).shuffle(resources)

    for delivery in range(2):
        names = [f"{delivery + 1}-{part}.ndjson" for part in range(3)]
        for part, name in enumerate(names):
            write_ndjson(tmp_path / "raw" / name, resources[3 * delivery + part :: 6])
        opened_files.clear()
        actual = land_patients(home, f"actual-{delivery}", ["p1"])
        assert opened_files == names
        assert_same_patient_rows(actual, land_all_files(home, f"expected-{delivery}"), "p1")
    assert list_patient_ids(actual) == {"p1", "p2", "p3"}


def test_a_deletion_or_an_alias_marks_its_patient_as_changed(tmp_path):
    home = create_home(tmp_path, "fhir")
    write_ndjson(tmp_path / "raw/0.ndjson", [*build_patient("a"), *build_patient("b"), *build_patient("c")])
    land_patients(home, "first")
    deletion = build_bundle({"request": {"method": "DELETE", "url": "Encounter/a-stay"}})
    write_ndjson(tmp_path / "raw/1.ndjson", [deletion, build_patient("b")[1]])

    with open_row_cache(home, home.config.sources["feed"]) as cache:
        cache.store.clear_changes()
        cache.land_patients(tmp_path / "first", ["c"])
        assert cache.store.list_changed_patients() & {"a", "b", "c"} == {"a", "b"}


def test_a_withdrawal_reaches_aliases_attachments_and_contained_resources(tmp_path):
    (tmp_path / "withdrawn.csv").write_text("patient_id\ngone\n")
    home = create_home(tmp_path, "fhir", withdrawn="withdrawn.csv")

    def build_later_resources(name):
        subject = {"reference": f"Patient?identifier=mrn|{name}-number"}
        medication = build_resource("Medication", "m", code={"text": f"{name}-drug"})
        return [
            build_document(f"{name}-note", {"url": f"Binary/{name}-text"}) | {"subject": subject},
            build_resource("Binary", f"{name}-text", **build_attachment("Text")),
            build_dose(f"{name}-dose", 8, subject=subject, contained=[medication]),
        ]

    write_ndjson(tmp_path / "raw/gone.ndjson", build_patient("gone"))
    write_ndjson(tmp_path / "raw/kept.ndjson", build_patient("kept"))
    land_patients(home, "first")
    write_ndjson(tmp_path / "raw/later.ndjson", build_later_resources("gone") + build_later_resources("kept"))
    assert_same_patient_rows(
        land_patients(home, "second", ["kept"]), land_all_files(home, "expected"), "kept"
    )

    [file] = (tmp_path / "cache/rows/feed").iterdir()
    blobs = sqlite3.connect(file).execute("select rows from chunks").fetchall()
    content = str([pa.ipc.open_stream(blob).read_all().to_pylist() for (blob,) in blobs]).encode()
    assert b"kept-drug" in content
    assert b"gone" not in content + file.read_bytes()
