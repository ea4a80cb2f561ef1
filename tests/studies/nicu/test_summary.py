import numpy as np
import pandas as pd
import pytest

from wardwatch.reporting.report import Report
from wardwatch.studies.nicu.report.holdouts import add_holdout_section
from wardwatch.studies.nicu.report.summary import SINGLE_UNIT_LIMITATION, build_summary
from wardwatch.studies.nicu.settings import Settings


@pytest.mark.parametrize(
    ("against_negatives", "expected"),
    [
        ((0.61, 0.497, 0.72), "sepsis, it is near chance: its AUROC is 0.61 (0.50 to 0.72)."),
        ((0.56, 0.54, 0.58), "it is near chance"),
        ((0.40, 0.35, 0.45), "it is below chance"),
        ((0.75, 0.45, 0.95), "it is not distinguishable from chance"),
        ((0.75, 0.70, 0.80), "suspected sepsis, its AUROC is 0.75"),
    ],
)
def test_the_summary_compares_negative_evaluations_with_chance(against_negatives, expected):
    pooled = [("whole_procedure", 0.8, 0.7, 0.9), ("age_only", 0.5, 0.4, 0.6)]
    stays = [
        ("auroc_against_negatives", *against_negatives),
        ("alarms_per_infant_day", 0.09, np.nan, np.nan),
        ("cases_detected", 0.12, np.nan, np.nan),
    ]
    tables = {
        "pooled": pd.DataFrame(pooled, columns=["model", "auroc", "auroc_low", "auroc_high"]),
        "harder_tests": pd.DataFrame(stays, columns=["measure", "value", "value_low", "value_high"]),
    }
    assert expected in build_summary(tables, Settings(source="ehr"), "records")


def test_a_study_on_several_sources_does_not_claim_a_single_unit():
    sources = pd.DataFrame({"source": [*"ab"], "sites": 1, "stays": 50, "with_sepsis": 15})
    report = Report("", "", [], [], False, limitations=[SINGLE_UNIT_LIMITATION])
    [limitation] = add_holdout_section(report, {"sources": sources}).limitations
    assert limitation.startswith("The sources were pooled")
