"""The study's report: its summary, key metrics and limitations."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.reporting.report import KeyMetric, Report, Section
from wardwatch.reporting.small_counts import format_count
from wardwatch.reporting.thresholds import build_threshold_blocks, build_threshold_details
from wardwatch.studies.nicu.cohort.data_set import NO_FOLD
from wardwatch.studies.nicu.cohort.windows import select_control_set
from wardwatch.studies.nicu.constants import (
    AGE_ONLY,
    CASE_OUTCOMES,
    MISSINGNESS_ONLY,
    PROCEDURE,
    Comparison,
    DataSetName,
    Layout,
    format_title,
    get_control_outcome,
)
from wardwatch.studies.nicu.report.cohort import build_cohort_section
from wardwatch.studies.nicu.report.comparison import ComparisonSectionBuilder, Results
from wardwatch.studies.nicu.report.stays import build_stay_key_metrics
from wardwatch.studies.nicu.settings import Settings

TITLE = "Sepsis in neonatal intensive care"
CONTROL_LABELS = {"control": "quiet periods", "negative": "negative evaluations"}
SOURCE_LABELS = {
    "records": "A unit's raw records",
    "registry_table": "A registry table of sepsis evaluations",
    "feature_files": "Case and control feature files",
}
CASE_LABELS = {"cp_only": "culture-positive sepsis", "cp_clinical": "culture-positive or clinical sepsis"}
TASK_DESCRIPTIONS = {
    "records": "Cases are windows that end four hours before a blood culture. Controls are quiet periods at "
    "the same age and hour of day, three days or more from any culture, so a model may learn a clinician's "
    "concern as well as sepsis. The figures on negative evaluations and whole stays show how much that "
    "matters.",
    "feature_files": "Cases are windows that end four hours before a blood culture. Controls are quiet "
    "periods, ten days or more from any culture, so a model may learn a clinician's concern, or how far the "
    "stay has come, as well as sepsis. The files name no infant, so folds could not be grouped by "
    "infant: only identical rows are kept together, and the figures and intervals are optimistic.",
    "registry_table": "This is not the task of Masino et al. (2019), and its figures cannot be set against "
    "theirs. They compared the hours before a blood culture with quiet periods, on 36 features. Here every "
    "row is an infant whom a clinician already suspected, so cases are compared with negative evaluations, "
    "which is harder. Values date from the evaluation, not four hours before it, and temperature is the "
    "only vital sign. The table does not date its comorbidities, so some may have been diagnosed later.",
}
PUBLISHED_PROTOCOL_NOTE = (
    "The published protocol is shown for comparison alone. It fills and scales from all rows, splits rows "
    "and not infants, selects features before the inner search and sets thresholds on the test fold. From "
    "raw records it draws controls at any age, ten days or more from any culture."
)
STAY_RISK_NOTE = (
    "Risks are calibrated to this unit's rate of cases within 24 hours of a scoring time. Where sepsis is "
    "rarer they are too high, though they rank infants as before."
)
CASE_CONTROL_RISK_NOTE = (
    "Risks are calibrated to the share of cases among cases and {control_label} in this data. Where "
    "sepsis is rarer they are too high, though they rank infants as before."
)
SINGLE_UNIT_LIMITATION = "No other unit's data and no later period was used to test the model."
# These bounds decide only the summary's wording.
NEAR_CHANCE_AUROC, USEFUL_AUROC = 0.6, 0.7


def build_report(
    windows: pd.DataFrame,
    summary: Mapping[str, Any],
    results: Mapping[Comparison, Results],
    settings: Settings,
    synthetic: bool,
) -> Report:
    layout, primary_comparison = summary["layout"], settings.comparisons[0]
    windows = select_control_set(windows, primary_comparison)
    control_label = CONTROL_LABELS[get_control_outcome(layout)]
    final_choice = (
        results[primary_comparison]["choices"].set_index(["model", "outer_fold"]).loc[PROCEDURE, NO_FOLD]
    )
    case_count = windows["outcome"].isin(CASE_OUTCOMES[primary_comparison.data_set]).sum()
    control_count = (windows["outcome"] == get_control_outcome(layout)).sum()
    grouping = "identical rows" if layout == "feature_files" else "infant"
    data_sets = " ".join(
        f"In {format_title(name)}, a case is {CASE_LABELS[name]}." for name in settings.data_sets
    )
    sections = [
        Section(
            "The task",
            [TASK_DESCRIPTIONS[layout], data_sets, *[PUBLISHED_PROTOCOL_NOTE] * settings.published_protocol],
        ),
        build_cohort_section(windows, summary),
    ]
    has_thresholds = "thresholds" in results[primary_comparison]
    if has_thresholds:
        sections.append(Section("Choosing a threshold", build_threshold_blocks(results[primary_comparison])))
    for comparison, tables in results.items():
        sections += ComparisonSectionBuilder(comparison, tables, settings.prevalence).build_sections()
    return Report(
        title=TITLE,
        summary=build_summary(results[primary_comparison], settings, layout),
        key_metrics=list(_build_key_metrics(results, settings)),
        sections=sections,
        synthetic=synthetic,
        metadata={
            "Source": SOURCE_LABELS[layout],
            "Cohort": f"{format_count(case_count)} cases and {format_count(control_count)} {control_label}",
            "Outcome": describe_outcome(primary_comparison.data_set, layout),
            "Model": format_title(final_choice["family"])
            + (f" (`{final_choice['settings']}`)" if final_choice["settings"] else ""),
            "Validation": f"{settings.folds} by {settings.folds - 1} nested folds, grouped by {grouping}",
        },
        limitations=[
            TASK_DESCRIPTIONS[layout],
            STAY_RISK_NOTE
            if layout == "records"
            else CASE_CONTROL_RISK_NOTE.format(control_label=control_label),
            SINGLE_UNIT_LIMITATION,
        ],
        details=build_threshold_details(results[primary_comparison]) if has_thresholds else {},
    )


def describe_outcome(data_set: DataSetName, layout: Layout) -> str:
    return f"{CASE_LABELS[data_set].capitalize()} against {CONTROL_LABELS[get_control_outcome(layout)]}"


def build_summary(tables: Results, settings: Settings, layout: Layout) -> str:
    """Describe the promoted model's procedure, at the threshold that scoring applies."""
    control_label, auroc = CONTROL_LABELS[get_control_outcome(layout)], _get_auroc(tables, PROCEDURE)
    sentences = [
        "Cross-validated with its choice of family, the model tells "
        f"{CASE_LABELS[settings.data_sets[0]]} from {control_label} with an AUROC of {auroc:.2f}, where age "
        f"alone has {_get_auroc(tables, AGE_ONLY).value:.2f}."
    ]
    if finding := _compare_with_chance(auroc):
        sentences.append(f"That is {finding}.")
    if "harder_tests" in tables:
        estimates = tables["harder_tests"].set_index("measure")
        if "auroc_against_negatives" in estimates.index:
            auroc = Estimate.from_columns(estimates.loc["auroc_against_negatives"], "value")
            finding = _compare_with_chance(auroc)
            sentences.append(
                "Against negative evaluations, in which a clinician also suspected sepsis, "
                + (f"it is {finding}: " if finding else "")
                + f"its AUROC is {auroc:.2f}."
            )
    return " ".join([*sentences, _describe_operating_point(tables, settings, control_label)])


def _compare_with_chance(auroc: Estimate) -> str:
    """Return an empty string if `auroc` is clearly above chance."""
    if auroc.value < NEAR_CHANCE_AUROC or (auroc.low <= 0.5 and auroc.value < USEFUL_AUROC):
        return "below chance" if auroc.high < 0.5 else "near chance"
    return "not distinguishable from chance" if auroc.low <= 0.5 else ""


def _describe_operating_point(tables: Results, settings: Settings, control_label: str) -> str:
    if "harder_tests" in tables:
        values = tables["harder_tests"].set_index("measure")["value"]
        return (
            f"At its alarm threshold, over whole stays, it raises {values['alarms_per_infant_day']:.2f} "
            f"alarms per infant-day, and {values['cases_detected']:.0%} of cases have one in the 24 hours "
            "before their culture."
        )
    operating_point = _get_operating_point(tables, settings)
    return (
        f"Aiming at {settings.sensitivity:.0%} sensitivity, it finds {operating_point['sensitivity']:.0%} of "
        f"cases and flags {1 - operating_point['specificity']:.0%} of {control_label}."
    )


def _build_key_metrics(results: Mapping[Comparison, Results], settings: Settings) -> Iterator[KeyMetric]:
    primary_comparison, *other_comparisons = settings.comparisons
    tables, operating_point = (
        results[primary_comparison],
        _get_operating_point(results[primary_comparison], settings),
    )
    yield KeyMetric("cv_auroc", f"AUROC, {primary_comparison.title}", _get_auroc(tables, PROCEDURE))
    for comparison in other_comparisons:
        estimate = _get_auroc(results[comparison], PROCEDURE)
        label = f"AUROC of another model: {comparison.title}"
        yield KeyMetric(f"{comparison.name}_auroc", label, estimate, is_displayed=False)
    yield KeyMetric("missingness_auroc", "AUROC of missingness alone", _get_auroc(tables, MISSINGNESS_ONLY))
    yield KeyMetric("age_auroc", "AUROC of age alone", _get_auroc(tables, AGE_ONLY))
    note = f"at {operating_point['sensitivity']:.0%} sensitivity"
    # With whole stays, the promoted threshold is usually not that of this operating point.
    has_stays = "harder_tests" in tables
    suffix = ", at the case-control threshold, which scoring does not use" if has_stays else ""
    sensitivity = Estimate.from_columns(operating_point, "sensitivity")
    yield KeyMetric("sensitivity", f"Sensitivity{suffix}", sensitivity, ".0%", is_displayed=False)
    specificity = Estimate.from_columns(operating_point, "specificity")
    yield KeyMetric(
        "specificity", f"Specificity{suffix}", specificity, ".0%", note, is_displayed=not has_stays
    )
    label, ppv = f"PPV at {settings.prevalence:.1%} prevalence{suffix}", operating_point["ppv_at_prevalence"]
    yield KeyMetric("ppv_at_prevalence", label, ppv, ".1%", note, is_displayed=not has_stays)
    if has_stays:
        yield from build_stay_key_metrics(tables["harder_tests"])


def _get_operating_point(tables: Results, settings: Settings) -> pd.Series:
    return tables["procedure_at_sensitivity"].set_index("target").loc[settings.sensitivity]


def _get_auroc(tables: Results, model: str) -> Estimate:
    return Estimate.from_columns(tables["pooled"].set_index("model").loc[model], "auroc")
