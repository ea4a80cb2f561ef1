"""The report's section on how the decisions agree with physicians."""

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.metrics.folds import TooFewCasesError
from wardwatch.reporting import plots
from wardwatch.reporting.report import Plot, ReportTable, Section
from wardwatch.reporting.small_counts import format_count, has_small_subset_or_complement
from wardwatch.studies.ards.evaluation.agreement import SWEEP_METRICS, sweep_cutoffs

METRIC_LABELS = {
    "sensitivity": "Sensitivity",
    "false_positive_rate": "False-positive rate",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
    "f1": "F1",
    "true_cases_documented": "True cases in which a note names ARDS",
}


def has_small_class(labeled_encounters: pd.DataFrame) -> bool:
    """Return whether the agreement metrics would disclose a small count with, or without, ARDS."""
    return has_small_subset_or_complement(labeled_encounters["label"].sum(), len(labeled_encounters))


def build_agreement_section(
    labeled_encounters: pd.DataFrame, estimates: dict[str, Estimate], flags: pd.DataFrame, fold_count: int
) -> Section:
    metric_rows = [
        {"measure": METRIC_LABELS[name], **estimate.to_columns("value")}
        for name, estimate in estimates.items()
    ]
    blocks: list[str | ReportTable | Plot] = [
        f"{format_count(len(labeled_encounters))} closed encounters are labelled. Not assessable counts as "
        "negative. Measures are weighted by sampling fraction, and no text is scored by a classifier that "
        "trained on its patient. Where three or more raters answered, the first rater's label is replaced "
        "by the majority's, and the second is one who disagrees, if any does.",
        _build_confusion_table(
            "confusion",
            "The decision against the first rater",
            labeled_encounters["label"],
            labeled_encounters["is_flagged"],
        ),
        ReportTable(
            "agreement",
            "Agreement with the first rater",
            pd.DataFrame(metric_rows),
            formats={"value": ".1%"},
            withheld_rows=has_small_class(labeled_encounters),
        ),
    ]
    if len(double_rated := labeled_encounters.dropna(subset="second_label")):
        blocks.append(
            _build_confusion_table(
                "raters",
                "The second rater against the first",
                double_rated["label"],
                double_rated["second_label"],
            )
        )
    return Section("Against physicians", blocks + _build_sweep_blocks(labeled_encounters, flags, fold_count))


def _build_confusion_table(name: str, caption: str, label: pd.Series, prediction: pd.Series) -> ReportTable:
    rows = [
        (class_name, int((in_class & (prediction == 1)).sum()), int((in_class & (prediction == 0)).sum()))
        for class_name, in_class in (("ARDS", label), ("Not ARDS", ~label))
    ]
    return ReportTable(name, caption, pd.DataFrame(rows, columns=["first_rater", "positive", "negative"]))


def _build_sweep_blocks(
    labeled_encounters: pd.DataFrame, flags: pd.DataFrame, fold_count: int
) -> list[str | ReportTable | Plot]:
    if labeled_encounters["is_flagged"].nunique() < 2:
        return ["The cut-offs are not swept, since that needs labels on flagged encounters and on others."]
    if has_small_class(labeled_encounters):
        return [
            "The cut-offs are not swept, since that needs 11 labelled encounters with ARDS and 11 without."
        ]
    try:
        sweep, choices = sweep_cutoffs(labeled_encounters, flags, fold_count)
    except TooFewCasesError:
        return [
            f"The cut-offs are not swept, since that needs {fold_count} patients with ARDS and {fold_count} "
            "without."
        ]
    if len(sweep) == 1:
        return ["The cut-offs are not swept, since the rules that decided here answer only yes or no."]
    sweep_plots = []
    for varied, fixed in (("imaging", "pneumonia"), ("pneumonia", "imaging")):
        line = sweep[sweep[f"{fixed}_cutoff"] == 0.5]
        if len(line) > 1:
            series = {
                metric.capitalize(): (line[f"{varied}_cutoff"], line[metric]) for metric in SWEEP_METRICS
            }
            figure = plots.plot_lines(series, f"{varied.capitalize()} cut-off", "Agreement", marker="o")
            sweep_plots.append(
                Plot(f"{varied}_cutoffs", f"The {varied} cut-off, with the other at 0.5.", figure)
            )
    formats = dict.fromkeys(["imaging_cutoff", "pneumonia_cutoff"], ".1f")
    note = "The labels that chose a pair flatter it. Out of fold, the pair is chosen on other patients."
    return [
        *sweep_plots,
        ReportTable("cutoff_choices", "The best cut-offs", choices, formats=formats, note=note),
        ReportTable("cutoff_sweep", "Every pair of cut-offs", sweep, formats=formats, collapsed=True),
    ]
