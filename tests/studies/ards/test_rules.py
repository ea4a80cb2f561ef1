import pandas as pd
import pytest

from wardwatch.studies.ards.cohort.labels import read_labels
from wardwatch.studies.ards.evaluation.rules import compute_rule_answers, count_rule_answers
from wardwatch.studies.ards.report.rules import build_rule_section
from wardwatch.studies.ards.settings import Criteria

# The task, the text, the label and the rule's expected answer.
EXAMPLES = [
    ("shock", "In septic shock.", True, True),
    ("shock", "Needs three pressors.", True, False),
    ("shock", "No sign of shock.", False, False),
    ("cardiac_arrest", "Admitted after a cardiac arrest.", True, True),
    ("cardiac_arrest", "In shock.", False, False),
    ("low_ejection_fraction", "LVEF 39%.", True, True),
    ("low_ejection_fraction", "LVEF 40%.", False, False),
    ("large_atrial_diameter", "LA diameter 4.1 cm.", True, True),
    ("large_atrial_volume_index", "LA diameter 4.1 cm.", False, False),
    ("large_atrial_volume_index", "LA volume index 41 mL/m2.", True, True),
    ("hypertrophy", "No LVH.", False, False),
    ("hypertrophy", "Mild LVH.", False, True),
    ("diastolic_dysfunction", "Grade II diastolic dysfunction.", True, True),
    ("bypass", "Imaged after cardiopulmonary bypass.", True, True),
]


@pytest.fixture(scope="module")
def answers():
    rows = pd.DataFrame(EXAMPLES, columns=["question", "text", "label", "expected"])
    rows = rows.assign(id=rows.index.astype(str), patient_id="p")
    texts = rows[["id", "patient_id", "text"]].rename(columns={"id": "note_id"})
    return compute_rule_answers(rows.drop(columns="text"), texts, Criteria())


def test_each_task_is_answered_by_its_own_rule(answers):
    assert answers["meets_rule"].tolist() == [expected for *_, expected in EXAMPLES]


def test_confusion_matrices_match_worked_counts(answers):
    counts = count_rule_answers(answers).set_index(["question", "first_rater"])
    assert counts.loc["shock"].to_numpy().tolist() == [[1, 1, 0.5], [0, 1, 1]]
    assert counts.loc["hypertrophy", False].tolist() == [1, 1, 0.5]


def test_the_page_discloses_no_small_count(answers):
    [table] = build_rule_section(pd.concat([answers, *[answers.head(1)] * 30])).blocks
    assert [cell.text for cell in table.format_rows()[0]] == ["Shock", "yes", "·", "<11", "·"]


def test_without_labels_there_are_no_answers():
    labels, _ = read_labels(None, pd.DataFrame())
    texts = pd.DataFrame(columns=["note_id", "patient_id", "text"], dtype=str)
    assert compute_rule_answers(labels, texts, Criteria()).empty
