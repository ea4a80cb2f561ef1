"""The promises about privacy, on the study that has notes, review pages and two sources."""

import pandas as pd

from tests.fixtures.markers import NOTE_MARKER
from tests.services.home_search import find_marker
from wardwatch.published import published_tables
from wardwatch.storage.home import Home


def test_notes_are_never_logged_and_are_purged_with_their_patient(
    cli, demo, demo_copy, find_files_containing
):
    home, log = demo_copy("ards"), demo("ards").with_suffix(".log").read_text()

    assert "ards/decisions" in log
    assert NOTE_MARKER not in log
    assert not find_files_containing(NOTE_MARKER, home / "dagster", home / "models")
    assert not {"report.html", "lineage.html"} & {
        file.name for file in find_files_containing(NOTE_MARKER, home / "results")
    }

    flagged = "select min(patient_id) from ards.decisions where onset_at is not null"
    [(patient,)] = published_tables(home).execute(flagged).fetchall()
    assert find_files_containing(f"{NOTE_MARKER}{patient}x", home / "results")
    scores_file = home / "results/scores.csv"
    cli("score", "ards", home / "data/mimic3", "--home", home, "--out", scores_file)
    encounters = published_tables(home).sql("from ards.encounters").df()
    expected_ids = set(encounters["encounter_id"][encounters["patient_id"] != patient])
    (home / "withdrawn.csv").write_text(f"patient_id\n{patient}\n")
    settings = home / "wardwatch.toml"
    settings.write_text(
        settings.read_text().replace("[sources.mimic3]", '[sources.mimic3]\nwithdrawn = "withdrawn.csv"')
    )
    assert "NOTEEVENTS" in cli("purge", "--reason", "Consent withdrawn", "--yes", "--home", home)
    assert find_marker(home, f"{NOTE_MARKER}{patient}x") == []
    assert set(pd.read_csv(scores_file, dtype=str)["id"]) == expected_ids
    assert Home(home).models.list_versions("ards")
    assert find_files_containing(NOTE_MARKER, home / "warehouse")
