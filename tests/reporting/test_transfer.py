import numpy as np
import pytest

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate
from wardwatch.reporting.report import Report
from wardwatch.reporting.transfer import estimate_observed_to_expected, prepend_transfer_findings

SUMMARY = "The model raises fewer false alarms than NEWS2."


def get_summary(**values):
    estimates = {name: Estimate(value) for name, value in values.items()}
    return prepend_transfer_findings(Report("Ward", SUMMARY, [], [], False), estimates).summary


def test_poor_calibration_and_discrimination_come_before_the_alarms():
    assert get_summary(auroc=0.62, calibration_slope=0.29) == (
        "The model is poorly calibrated and discriminates poorly on these data: its calibration slope is "
        f"0.29, where 1 is ideal; its AUROC is 0.62. Do not read its risks as probabilities here. {SUMMARY}"
    )


@pytest.mark.parametrize(
    ("name", "value", "opening"),
    [
        ("auroc", 0.69, "The model discriminates poorly on"),
        ("auroc", 0.7, SUMMARY),
        ("calibration_slope", 0.69, "The model is poorly calibrated on"),
        ("calibration_slope", 0.7, SUMMARY),
        ("calibration_slope", 1.4, SUMMARY),
        ("calibration_slope", 1.41, "The model is poorly calibrated on"),
        ("calibration_slope", np.nan, SUMMARY),
        ("observed_to_expected", 0.49, "The model is poorly calibrated on"),
        ("observed_to_expected", 0.5, SUMMARY),
        ("observed_to_expected", 2, SUMMARY),
        ("observed_to_expected", 2.01, "The model is poorly calibrated on"),
    ],
)
def test_each_bound_changes_the_opening(name, value, opening):
    assert get_summary(**{"auroc": 0.85, name: value}).startswith(opening)


def test_risks_that_are_a_quarter_of_the_outcome_rate_give_a_ratio_of_four():
    labels = np.arange(1000) % 5 == 0
    ratio = estimate_observed_to_expected(labels, np.full(1000, 0.05), ClusterBootstrap(np.arange(1000), 100))
    assert ratio.value == pytest.approx(4)
    assert ratio.low < 4 < ratio.high
