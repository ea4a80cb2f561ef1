import pandas as pd
import pytest

from wardwatch.registry.checklist import load_study_answers
from wardwatch.registry.model_card import describe_sample
from wardwatch.studies.nicu.report.summary import SOURCE_LABELS


@pytest.mark.parametrize(
    ("case_count", "control_count", "expected"),
    [
        (0, 0, "No patient has a reference label"),
        (3, 200, "Of the evaluated patients, <11 had the outcome."),
        (200, 3, "Of the evaluated patients, all but <11 had the outcome."),
        (118, 200, "See the summary"),
        (119, 200, "319 patients: 119 with the outcome and 200 without."),
    ],
)
def test_the_sample_discloses_no_small_count(case_count, control_count, expected):
    labels = [True] * case_count + [False] * control_count
    rows = pd.DataFrame({"patient_id": range(len(labels)), "label": labels})
    metrics = {"facts": {"Cohort": "400 cases"}, "headline": {"coded_cases": 119}}
    assert expected in describe_sample(rows, metrics)


def test_the_output_is_described_for_the_kind_of_model():
    assert "yes-or-no" in load_study_answers("ards", {})["15"]
    imaging_facts = {"Outcome": "Bilateral infiltrates, from MeSH codes"}
    assert "calibrated probability" in load_study_answers("ards", imaging_facts)["15"]
    facts = {"Source": SOURCE_LABELS["records"]}
    assert "whole stays" in load_study_answers("nicu", facts)["16"]
    assert "fraction of cases" in load_study_answers("nicu", facts)["15"]
    assert "within 24 hours" in load_study_answers("nicu", facts, ["stay_mean_risk"])["15"]
