"""The external validation report: a stored model's risks compared with the labels of new data."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from wardwatch.core.errors import WardwatchError
from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, flatten_estimates
from wardwatch.metrics.confusion import estimate_confusion_metrics
from wardwatch.metrics.curves import compute_calibration_curve, compute_operating_points
from wardwatch.metrics.scores import estimate_metrics
from wardwatch.reporting import plots
from wardwatch.reporting.report import KeyMetric, Plot, Report, ReportTable, Section
from wardwatch.reporting.small_counts import MIN_DISPLAYED_COUNT, format_count
from wardwatch.reporting.transfer import estimate_observed_to_expected, prepend_transfer_findings
from wardwatch.storage.versions import ArtifactVersion

# Each metric's label, its format specification, and whether it is displayed at the top of the page.
METRIC_DISPLAY = {
    "auroc": ("AUROC", ".3f", True),
    "auprc": ("AUPRC", ".3f", False),
    "brier": ("Brier score", ".4f", False),
    "calibration_slope": ("Calibration slope", ".2f", True),
    "sensitivity": ("Sensitivity", ".0%", True),
    "specificity": ("Specificity", ".0%", True),
    "ppv": ("PPV", ".0%", False),
}


@dataclass(frozen=True)
class ExternalValidationSet:
    """`rows` has the `patient_id`, `label`, `risk` and `positive` of each window."""

    rows: pd.DataFrame
    excluded_patient_count: int
    """Patients excluded because they were in the training data or in the exclusion list."""
    outcome: str
    cv_auroc: float
    is_case_control: bool = False
    """The fraction of cases was chosen, so it is not compared with the mean risk."""

    def __post_init__(self) -> None:
        require_both_outcomes(self.rows["patient_id"], self.rows["label"], self.excluded_patient_count)


def require_both_outcomes(patient_ids: pd.Series, labels: pd.Series, excluded_patient_count: int) -> None:
    require_patient_counts(
        patient_ids[labels].nunique(), patient_ids[~labels].nunique(), excluded_patient_count
    )


def require_patient_counts(case_count: int, control_count: int, excluded_patient_count: int) -> None:
    """Raise unless both counts are large enough to be displayed. The message suppresses small counts."""
    if min(case_count, control_count) < MIN_DISPLAYED_COUNT:
        raise WardwatchError(
            f"Nothing can be judged: the new data has {format_count(case_count)} patients with the outcome "
            f"and {format_count(control_count)} without, where {MIN_DISPLAYED_COUNT} of each are needed. "
            f"{format_count(excluded_patient_count)} were left out as trained on or listed."
        )


def build_external_validation_report(
    validation_set: ExternalValidationSet,
    model: ArtifactVersion,
    *,
    title: str,
    synthetic: bool,
    limitations: Sequence[str],
    key_metrics: Sequence[KeyMetric] = (),
    sections: Sequence[Section] = (),
) -> Report:
    """`key_metrics` and `sections` are appended to the common ones."""
    rows, bootstrap = validation_set.rows, ClusterBootstrap(validation_set.rows["patient_id"])
    patient_count = rows["patient_id"].nunique()
    estimates = estimate_metrics(rows["label"], rows["risk"], bootstrap, is_risk=True)
    estimates |= estimate_confusion_metrics(rows["label"], rows["positive"], bootstrap)
    common_metrics = [
        KeyMetric(f"external_{name}", label, estimates[name], spec, is_displayed=is_displayed)
        for name, (label, spec, is_displayed) in METRIC_DISPLAY.items()
    ]
    if not validation_set.is_case_control:
        estimates["observed_to_expected"] = estimate_observed_to_expected(
            rows["label"], rows["risk"], bootstrap
        )
    report = Report(
        title=title,
        summary=_format_summary(estimates, validation_set.cv_auroc),
        key_metrics=[*common_metrics, *key_metrics],
        sections=[_build_windows_section(rows, estimates), *sections],
        synthetic=synthetic or model.metadata["synthetic"],
        metadata={
            "Cohort": f"{format_count(len(rows))} windows of {format_count(patient_count)} patients",
            "Left out": f"{format_count(validation_set.excluded_patient_count)} patients, "
            "as trained on or listed",
            "Outcome": validation_set.outcome,
            "Validation": f"Frozen model {model.id} on new data",
        },
        limitations=limitations,
    )
    return prepend_transfer_findings(report, estimates)


def _format_summary(estimates: dict[str, Estimate], cv_auroc: float) -> str:
    auroc, sensitivity, specificity = (estimates[name] for name in ("auroc", "sensitivity", "specificity"))
    comparison = "below" if auroc.high < cv_auroc else "above" if auroc.low > cv_auroc else "in line with"
    return (
        f"On the new data the model has an AUROC of {auroc:.2f}, {comparison} the {cv_auroc:.2f} of its "
        f"cross-validation. At its frozen threshold it flags {sensitivity.value:.0%} of the windows with the "
        f"outcome, and {1 - specificity.value:.0%} of the others."
    )


def _build_windows_section(rows: pd.DataFrame, estimates: dict[str, Estimate]) -> Section:
    points = {"Frozen model": compute_operating_points(rows["label"], rows["risk"])}
    calibration = {"Frozen model": compute_calibration_curve(rows["label"], rows["risk"])}
    return Section(
        "Window by window",
        [
            ReportTable(
                "windows",
                "Risks and decisions, with 95% intervals over patients",
                pd.DataFrame([flatten_estimates(estimates, *METRIC_DISPLAY)]),
            ),
            Plot("roc", "ROC curve.", plots.plot_roc_curve(points)),
            Plot("precision_recall", "Precision against recall.", plots.plot_precision_recall_curve(points)),
            Plot(
                "calibration",
                "A trustworthy risk lies on the diagonal.",
                plots.plot_calibration_curve(calibration),
            ),
        ],
    )
