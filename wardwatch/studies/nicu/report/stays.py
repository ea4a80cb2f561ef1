"""The report's blocks on whole stays, for cross-validation and for new data."""

from collections.abc import Iterator

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.reporting import plots
from wardwatch.reporting.report import KeyMetric, Plot, ReportTable

STRESS_TEST_LABELS = {
    "auroc_against_negatives": "AUROC, cases against negative evaluations",
    "negatives_flagged": "Share of negative evaluations that score positive",
    "stay_auroc": "AUROC over all scoring times",
    "stay_label_rate": "Share of scoring times that a case's culture follows within 24 hours",
    "stay_mean_risk": "Mean risk over all scoring times",
    "stay_calibration_slope": "Calibration slope over all scoring times",
    "share_of_stay_positive": "Share of all scoring times that are positive",
    "alarms_per_infant_day": "Alarms per infant-day",
    "cases_detected": "Cases with an alarm in the day before",
    "alarm_ppv": "Alarms that a case's culture follows within a day",
}
DISPLAYED_FORMATS = {"alarms_per_infant_day": ".2f", "cases_detected": ".0%"}


def build_stay_blocks(
    prefix: str, estimates: pd.DataFrame, calibration: pd.DataFrame, note: str
) -> list[ReportTable | Plot]:
    return [
        ReportTable(
            f"{prefix}harder_tests",
            "Beyond quiet controls, with 95% intervals",
            estimates.replace({"measure": STRESS_TEST_LABELS}),
            counts=[],
            note=note,
        ),
        Plot(
            f"{prefix}stay_calibration",
            "The risk of a case's culture within 24 hours, in tenths of all scoring times.",
            plots.plot_calibration_curve({"Whole stays": calibration}),
        ),
    ]


def build_stay_key_metrics(estimates: pd.DataFrame) -> Iterator[KeyMetric]:
    for row in estimates.to_dict("records"):
        name = row["measure"]
        yield KeyMetric(
            name,
            STRESS_TEST_LABELS[name],
            Estimate.from_columns(row, "value"),
            DISPLAYED_FORMATS.get(name, ".3f"),
            is_displayed=name in {"auroc_against_negatives", *DISPLAYED_FORMATS},
        )
