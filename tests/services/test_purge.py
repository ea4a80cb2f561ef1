import shutil

import pandas as pd
import pytest

from tests.services.home_search import find_marker
from wardwatch.published import published_tables
from wardwatch.storage.answers import Answer, AnswerLog

WITHDRAWN = "SECRET0xp000001"


def withdraw_patients(hospital, *patients):
    (hospital.path / "withdrawn.csv").write_text("\n".join(["patient_id", *patients, ""]))
    hospital.update_settings("sources.physionet2019", withdrawn="withdrawn.csv")


def test_purge_leaves_no_trace_and_the_next_model_is_without_them(hospital, cli, tmp_path):
    first, home = hospital.promoted, ["--home", hospital.path]
    hospital.update_settings("studies.toy", keeps_rows=True)
    cli("run", *home)
    second = hospital.promoted
    septic = (
        published_tables(hospital.path).sql("from physionet2019.staged_supplied_onsets").df()["stay_id"].min()
    )
    matches = cli("lineage", "patient", septic, *home)
    assert all(word in matches for word in [f"0/{septic}.psv", "physionet2019/measurements", first, second])
    assert any(file.suffix == ".html" for file in hospital.find_files_containing(septic, "results"))

    scores_file = hospital.path / "results/scores.csv"
    cli("score", "toy", hospital.raw, *home, "--out", scores_file)

    answer_log = AnswerLog(hospital.home, "toy")
    for patient in (septic, "other"):
        answer = Answer(
            id=patient, question="sepsis", label=True, rater="A", encounter_id=patient, patient_id=patient
        )
        answer_log.append_answers("A", [answer])

    withdraw_patients(hospital, septic, "never here")
    moved_path = shutil.move(hospital.raw, tmp_path / "away")
    output = cli("purge", "--reason", "Consent withdrawn", "--yes", *home)
    shutil.move(moved_path, hospital.raw)

    assert "1 of 2 listed patients" in output
    assert f"0/{septic}.psv" in output
    # In this source the ids are also the names of the raw files.
    assert find_marker(hospital.path, septic) == []
    assert [answer.patient_id for answer in answer_log.read_answers()] == ["other"]
    assert len(pd.read_csv(scores_file)["id"].unique()) == 119
    assert "no table or model contains" in cli("lineage", "patient", septic, *home)
    assert len(published_tables(hospital.path).sql("from physionet2019.stays").df()) == 119
    assert len(pd.read_csv(hospital.path / "results/toy/review_list.csv")) == 119
    assert (hospital.path / "results/toy/report.html").exists()
    assert hospital.actions[-3:] == ["flagged", "retired", "purged"]
    assert hospital.promoted is None
    assert "purged" in cli("models", "promote", "toy", first, "--reason", "Stopgap", *home)

    output = cli("run", *home)
    assert "physionet2019/landing: unchanged" in output
    assert "physionet2019/hourly_values: unchanged" in output
    assert hospital.promoted not in (first, second)
    assert find_marker(hospital.path, septic) == []


def test_withdrawn_patients_are_not_scored(hospital, cli, tmp_path):
    withdraw_patients(hospital, WITHDRAWN)
    cli("score", "toy", hospital.raw, "--home", hospital.path, "--out", tmp_path / "scores.csv")
    scored = set(pd.read_csv(tmp_path / "scores.csv")["id"])
    assert WITHDRAWN not in scored
    assert len(scored) == 119


@pytest.mark.parametrize(("content", "message"), [("name\nx\n", "patient_id"), (None, "Set `withdrawn`")])
def test_purge_without_a_usable_list_changes_nothing(hospital, cli, content, message):
    if content:
        withdraw_patients(hospital)
        (hospital.path / "withdrawn.csv").write_text(content)
    assert message in cli("purge", "--reason", "x", "--yes", "--home", hospital.path, fails=True)
    assert hospital.actions == ["promoted"]


def test_purge_is_rejected_during_a_run(hospital, cli):
    withdraw_patients(hospital, WITHDRAWN)
    with hospital.home.warehouse.lock("toy/model"):
        assert "in progress" in cli("purge", "--reason", "x", "--yes", "--home", hospital.path, fails=True)
