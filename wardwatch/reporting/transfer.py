"""Opens an external report's summary with discrimination and calibration when either is poor."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate
from wardwatch.reporting.report import Report

# These bounds decide only what the summary says first.
MIN_AUROC = 0.7
MIN_SLOPE, MAX_SLOPE = 0.7, 1.4
MAX_RISK_RATIO = 2


def estimate_observed_to_expected(
    labels: ArrayLike, risks: ArrayLike, bootstrap: ClusterBootstrap
) -> Estimate:
    """Estimate the positive rows over the sum of the risks, which is 1 if they are right on average."""
    return bootstrap.estimate_ratio(np.asarray(labels, dtype=float), np.asarray(risks, dtype=float))


def prepend_transfer_findings(
    report: Report, estimates: Mapping[str, Estimate], subject: str = "The model"
) -> Report:
    """`estimates` has `auroc`, and for a risk it may have `calibration_slope` and `observed_to_expected`."""
    auroc, slope, ratio = (
        estimates.get(name, Estimate(np.nan))
        for name in ("auroc", "calibration_slope", "observed_to_expected")
    )
    discrimination = [f"its AUROC is {auroc:.2f}"] if auroc.value < MIN_AUROC else []
    calibration = []
    if slope.value < MIN_SLOPE or slope.value > MAX_SLOPE:
        calibration.append(f"its calibration slope is {slope:.2f}, where 1 is ideal")
    if ratio.value < 1 / MAX_RISK_RATIO or ratio.value > MAX_RISK_RATIO:
        calibration.append(f"the outcome is {ratio:.2f} times as frequent as it predicts")
    findings = {"is poorly calibrated": calibration, "discriminates poorly": discrimination}
    if not (faults := [fault for fault, details in findings.items() if details]):
        return report
    opening = f"{subject} {' and '.join(faults)} on these data: {'; '.join(calibration + discrimination)}."
    advice = " Do not read its risks as probabilities here." if calibration else ""
    return replace(report, summary=f"{opening}{advice} {report.summary}")
