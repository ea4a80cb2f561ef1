import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, recall_score

from wardwatch.core.errors import InputError
from wardwatch.studies.ards.cohort.labels import list_label_subjects, read_labels
from wardwatch.studies.ards.evaluation.agreement import (
    estimate_weighted_metrics,
    select_labeled_encounters,
    sweep_cutoffs,
)


def make_subjects(ids=("1", "2", "007", "8", "9"), open_ids=()):
    """Each encounter has one note, whose id is that of the encounter after it."""
    id_columns = {"encounter_id": ids, "patient_id": [f"p{encounter_id}" for encounter_id in ids]}
    encounters = pd.DataFrame(
        id_columns | {"is_open": [encounter_id in open_ids for encounter_id in ids], "is_in_cohort": True}
    )
    notes = pd.DataFrame(id_columns | {"note_id": [*ids[1:], ids[0]]})
    return list_label_subjects(
        encounters, notes.head(0), notes, notes.assign(note_id="echo" + notes["note_id"])
    )


def read_label_text(tmp_path, text, label_subjects):
    (tmp_path / "labels.csv").write_text(text)
    return read_labels(tmp_path / "labels.csv", label_subjects)


def parse_labels(tmp_path, text):
    return read_label_text(tmp_path, text, make_subjects())[0]


def test_the_first_rater_is_the_reference_and_may_correct_an_answer(tmp_path):
    rows = ["007,ards,yes,A", "8,ards,no,B", "007,ards,1,B", "8,ards,yes,A", "007,ARDS,no,a", "9,ards,,A"]
    labels = parse_labels(tmp_path, "\n".join(["id,question,label,rater", *rows]))
    assert labels[["id", "label", "second_label"]].to_numpy().tolist() == [["007", False, 1], ["8", True, 0]]


@pytest.mark.parametrize(
    ("votes", "label", "second_label"),
    [("011", True, 0), ("110", True, 0), ("000", False, 0), ("0011", False, 1), ("10001", False, 1)],
)
def test_every_rater_counts_towards_the_majority(tmp_path, votes, label, second_label):
    rows = [f"1,ards,{vote},rater {index}" for index, vote in enumerate(votes)]
    labels = parse_labels(tmp_path, "\n".join(["id,question,label,rater", *rows]))
    assert labels[["label", "second_label"]].to_numpy().tolist() == [[label, second_label]]


@pytest.mark.parametrize(
    ("fraction", "expected", "unused_count"),
    [("", {"1": False, "2": True, "8": True}, 1), ("0.5", {"1": False, "2": True}, 2)],
)
def test_answers_from_the_pages_follow_the_file(tmp_path, fraction, expected, unused_count):
    rows = [f"{encounter_id},ards,yes,A,{fraction}" for encounter_id in "12"]
    (tmp_path / "labels.csv").write_text("\n".join(["id,question,label,rater,sampling_fraction", *rows]))
    answers = pd.DataFrame(
        [
            ("1", "ards", False, "a", "1", "p1"),
            ("8", "ards", True, "B", "8", "p8"),
            ("9", "ards", None, "B", "9", "p9"),
            ("2", "shock", True, "B", "8", "p8"),  # Note 2 now belongs to encounter 1.
        ],
        columns=["id", "question", "label", "rater", "encounter_id", "patient_id"],
    ).astype({"label": "boolean"})
    labels, count = read_labels(tmp_path / "labels.csv", make_subjects(), answers=answers)
    assert (labels.set_index("id")["label"].to_dict(), count) == (expected, unused_count)
    assert read_labels(None, make_subjects(), answers=answers)[0]["id"].tolist() == ["1", "8"]


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ("2,secret,yes,1", "question"),
        ("2,ards,secret,1", "label"),
        ("2,ards,yes,25", "sampling_fraction"),
        ("1.23457E+11,ards,yes,1", "id"),
        ("2,ards,yes,", "sampling_fraction"),
    ],
)
def test_a_bad_cell_is_named_and_not_quoted(tmp_path, row, column):
    with pytest.raises(InputError) as error:
        parse_labels(tmp_path, f"id,question,label,sampling_fraction\n1,ards,no,0.5\n{row}\n")
    message = str(error.value)
    assert all(text in message for text in ("labels.csv", "row 3", column))
    assert "secret" not in message


def test_a_label_needs_a_closed_subject_of_the_right_kind(tmp_path):
    rows = ["1,ards", "2,ards", "3,ards", "1,pneumonia", "2,pneumonia", "1,bilateral_opacities"]
    text = "id,question,label\n" + "".join(f"{row},yes\n" for row in rows)
    matched, unmatched_count = read_label_text(tmp_path, text, make_subjects(["1", "2"], open_ids=["2"]))
    assert unmatched_count == 4
    assert matched[["id", "question", "patient_id"]].to_numpy().tolist() == [
        ["1", "ards", "p1"],
        ["2", "pneumonia", "p1"],
    ]


def test_echo_questions_are_about_echo_reports_and_keyword_questions_about_notes(tmp_path):
    rows = ["echo2,bypass", "2,bypass", "echo2,shock", "2,Cardiac arrest"]
    labels = parse_labels(tmp_path, "id,question,label\n" + "".join(f"{row},yes\n" for row in rows))
    assert labels[["id", "question"]].to_numpy().tolist() == [["echo2", "bypass"], ["2", "cardiac_arrest"]]


def test_an_id_that_a_spreadsheet_took_for_a_number_is_matched_if_one_fits(tmp_path):
    rows = ["12,no", "12.0,yes", "7,yes", '"100,0",yes', "5,yes", "'=a,yes", "1.000,yes"]
    text = "id,label,question\n" + "".join(f"{row},ards\n" for row in rows)
    matched, unmatched_count = read_label_text(
        tmp_path, text, make_subjects(["12", "007", "100", "005", "05", "=a", "1"])
    )
    assert matched["id"].tolist() == ["007", "100", "12", "=a"]
    assert matched["label"].all()
    assert unmatched_count == 2


def test_label_is_rejected_if_its_note_belongs_to_another_encounter(tmp_path):
    header = "encounter_id,id,question,label\n"
    assert len(parse_labels(tmp_path, f"{header}1.0,2,pneumonia,yes\n")) == 1
    with pytest.raises(InputError, match="row 2, column id: now belongs to another encounter"):
        parse_labels(tmp_path, f"{header}8,2,pneumonia,yes\n")


def test_a_sheet_that_nobody_filled_in_gives_no_labels(tmp_path):
    assert parse_labels(tmp_path, "id,question,label\n1,ards,\n").empty


def make_labeled_encounters(labels, fraction=np.nan):
    """Encounters 0 to 9 are flagged and 10 to 109 are not; 110 is flagged and still open."""
    ids = [str(number) for number in range(111)]
    encounters = pd.DataFrame({"encounter_id": ids, "patient_id": ids, "is_open": [False] * 110 + [True]})
    decisions = encounters.assign(decision=["ards"] * 10 + ["not_ards"] * 100 + ["ards"])
    label_rows = pd.DataFrame(
        {"id": map(str, labels), "label": labels.values(), "sampling_fraction": fraction}
    )
    return select_labeled_encounters(decisions, encounters, label_rows.assign(patient_id=label_rows["id"]))


BALANCED_LABELS = {number: number < 8 or number == 10 for number in [*range(20), 110]}


def test_a_sample_balanced_on_the_decision_is_weighted_back():
    # 8 found, and the 1 missed among 10 of the 100 unflagged stands for 10.
    estimates = estimate_weighted_metrics(make_labeled_encounters(BALANCED_LABELS))
    assert estimates["sensitivity"].value == pytest.approx(8 / 18)
    assert estimates["false_positive_rate"].value == pytest.approx(2 / 92)
    assert estimates["ppv"].value == pytest.approx(0.8)


def test_stated_sampling_fractions_are_used_instead():
    assert estimate_weighted_metrics(make_labeled_encounters(BALANCED_LABELS, fraction=0.2))[
        "sensitivity"
    ].value == pytest.approx(8 / 9)


def test_labels_on_flagged_encounters_alone_give_no_sensitivity():
    estimates = estimate_weighted_metrics(
        make_labeled_encounters({number: number < 8 for number in range(10)})
    )
    assert np.isnan(estimates["sensitivity"].value)
    assert estimates["ppv"].value == pytest.approx(0.8)


def test_sweep_matches_sklearn_and_has_no_out_of_fold_gain_on_noise():
    rng = np.random.default_rng(0)
    rows = make_labeled_encounters(
        {number: rng.random() < 0.5 for number in range(110)}, fraction=rng.uniform(0.5, 1, 110)
    )
    grid = [
        (encounter, first / 10, second / 10) for encounter in rows["id"] for first, second in np.ndindex(9, 9)
    ]
    flags = pd.DataFrame(grid, columns=["encounter_id", "imaging_cutoff", "pneumonia_cutoff"])
    flags["is_flagged"] = rng.random(len(flags)) < 0.5
    sweep, choices = sweep_cutoffs(rows, flags, fold_count=5)

    answers = rows["label"], flags.query("imaging_cutoff == 0 and pneumonia_cutoff == 0")["is_flagged"]
    recalls = recall_score(*answers, sample_weight=rows["weight"], average=None)
    assert sweep["f1"][0] == pytest.approx(f1_score(*answers, sample_weight=rows["weight"]))
    assert sweep["youden"][0] == pytest.approx(recalls.sum() - 1)
    youden = choices.set_index("measure").loc["youden"]
    assert youden["on_the_same_labels"] > 0.15 > youden["out_of_fold"]
