"""The report's summary and key metrics."""

import numpy as np

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.metrics.scores import compute_auroc
from wardwatch.reporting.report import KeyMetric, Report
from wardwatch.reporting.small_counts import format_count, format_subset_count, is_small_count
from wardwatch.studies.case_costs.evaluation import scenarios
from wardwatch.studies.case_costs.evaluation.findings import ScoredCohort
from wardwatch.studies.case_costs.models.learners import LEARNER_TITLES
from wardwatch.studies.case_costs.report.cohort import build_cohort_section
from wardwatch.studies.case_costs.report.evidence import (
    SELECTED_LEARNER_TITLE,
    build_hidden_label_section,
    build_ranking_section,
    build_scenario_section,
    build_subgroup_table,
)
from wardwatch.studies.case_costs.report.groups import INTEGER_FORMAT, build_group_section
from wardwatch.studies.case_costs.report.results import ReportInputs
from wardwatch.studies.case_costs.report.review import build_bounds_section, build_review_section
from wardwatch.studies.case_costs.settings import ModelSettings

LIMITATIONS = [
    "A flag is a reason to review a record. It does not diagnose a patient or justify changing a bill.",
    "The risk is the chance of a sepsis code, not of sepsis. The ranking is measured against codes.",
    "A bound holds only under its assumption, which codes and costs cannot test.",
    "An estimate from reviews takes every answer and every sepsis code for true. Its interval covers "
    "sampling error and skipped cases, but not reviewers' errors.",
    "A hospital with higher prices, other accounting or sicker patients can seem to code too little.",
]


def build_report(results: ReportInputs, settings: ModelSettings, source: str, synthetic: bool) -> Report:
    scored_cohort, best = results.scored_cohort, results.metadata.learner
    cases = scored_cohort.cases
    coded_count = int(cases["is_explicit"].sum())
    suffixes = {SELECTED_LEARNER_TITLE: ""} | {LEARNER_TITLES[name]: f"_{name}" for name in settings.learners}
    learners = scenarios.evaluate_learners(cases, suffixes, scored_cohort.bootstrap)
    hidden_label_results = results.hidden_test.set_index(["learner", "hidden"]).loc[best]
    selected_metrics = learners.iloc[0]
    summary = f"Of {len(cases):,} cases, {format_subset_count(coded_count, len(cases))} have a sepsis code. "
    summary += _summarize_uncoded_sepsis(scored_cohort)
    if not selected_metrics["auroc_low"] > 0.6:
        summary += " Costs barely tell coded sepsis from other cases here, so do not rely on the ranking."
    if settings.use_diagnosis_chapter:
        summary += (
            " The model sees the main diagnosis's chapter, which gives the sepsis code away. "
            "For a ranking of uncoded cases, turn `model.use_diagnosis_chapter` off."
        )
    key_metrics = [
        *_build_uncoded_metrics(scored_cohort),
        KeyMetric(
            "cv_auroc",
            "AUROC for coded sepsis",
            Estimate.from_columns(selected_metrics, "auroc"),
            note="out of fold",
        ),
        KeyMetric(
            "hidden_average_precision",
            "Average precision for hidden codes",
            Estimate.from_columns(hidden_label_results.loc["at random"], "average_precision"),
            note=f"by chance {hidden_label_results.loc['at random', 'by_chance']:.3f}",
        ),
    ]
    secondary_metrics = {
        "cv_average_precision": Estimate.from_columns(selected_metrics, "average_precision"),
        "total_cost_auroc": compute_auroc(cases["is_explicit"], cases["total_costs"].astype(float).fillna(0)),
        "recall": Estimate.from_columns(selected_metrics, "recall"),
        "flagged_share": selected_metrics["flagged_share"],
        "hidden_by_severity_average_precision": Estimate.from_columns(
            hidden_label_results.loc["by severity"], "average_precision"
        ),
        "coded_cases": coded_count,
    }
    groups = build_subgroup_table(cases)
    base_learner_suffix = f" (`{settings.base_learner}`)" if best == "adasampling" else ""
    return Report(
        title="Uncoded sepsis in case costs",
        summary=summary,
        key_metrics=key_metrics
        + [KeyMetric(key, key, value, is_displayed=False) for key, value in secondary_metrics.items()],
        sections=[
            build_bounds_section(scored_cohort),
            build_review_section(scored_cohort),
            build_group_section(scored_cohort),
            build_hidden_label_section(results),
            build_ranking_section(results, learners, suffixes, groups),
            build_scenario_section(results),
            build_cohort_section(results, groups),
        ],
        synthetic=synthetic,
        metadata={
            "Source": f"`{source}`",
            "Cohort": _describe_cohort(len(cases), cases["patient"].nunique()),
            "Outcome": "An explicit sepsis code, as main or secondary diagnosis",
            "Model": f"{LEARNER_TITLES[best]}{base_learner_suffix} on {len(results.metadata.features)} "
            "features",
            "Validation": f"{settings.folds} folds by patient, with every choice made on training cases",
        },
        limitations=LIMITATIONS,
        details={
            "learner": best,
            "base_learner": settings.base_learner,
            "threshold": results.metadata.threshold,
        },
    )


def _describe_cohort(case_count: int, patient_count: int) -> str:
    if is_small_count(case_count - patient_count):
        return f"{case_count:,} cases, nearly all of different patients"
    return f"{case_count:,} cases of {patient_count:,} patients"


def _summarize_uncoded_sepsis(scored_cohort: ScoredCohort) -> str:
    reviews, estimate = scored_cohort.reviews, scored_cohort.reviews.uncoded_count
    if not reviews.has_answers:
        summary = "How many others had sepsis cannot be estimated without chart reviews."
        if not np.isnan(scored_cohort.upper_bound):
            summary += (
                f" It lies between 0 and {scored_cohort.upper_bound:,.0f}, if sepsis is coded independently "
                "of its costs."
            )
        return summary
    interval = f"{estimate.low:,.0f} to {estimate.high:,.0f}"
    if np.isnan(estimate.value):
        return (
            f"The chart reviews are too incomplete for an estimate. With 95% confidence, {interval} of "
            f"{reviews.covered_count:,} cases without a code had sepsis."
        )
    return (
        f"By {format_count(reviews.counts['answered'].sum())} chart reviews, an estimated "
        f"{estimate.value:,.0f} of {reviews.covered_count:,} cases without one had sepsis "
        f"(95% interval {interval})."
    )


def _build_uncoded_metrics(scored_cohort: ScoredCohort) -> list[KeyMetric]:
    reviews, is_coded = scored_cohort.reviews, scored_cohort.cases["is_explicit"]
    estimate, coded_count = reviews.uncoded_count, is_coded.sum()
    has_estimate = not np.isnan(estimate.value)
    coding_rate = Estimate(np.nan)
    if reviews.covered_count == (~is_coded).sum():
        counts = (estimate.value, estimate.high, estimate.low)
        coding_rate = Estimate(*(float(coded_count / (coded_count + count)) for count in counts))
    return [
        KeyMetric(
            "uncoded_cases",
            "Uncoded sepsis, by chart reviews",
            estimate,
            INTEGER_FORMAT,
            f"beside {format_subset_count(coded_count, len(is_coded))} coded",
            is_displayed=reviews.has_answers,
        ),
        KeyMetric(
            "coding_rate",
            "Share of sepsis that is coded",
            coding_rate,
            ".0%",
            is_displayed=not np.isnan(coding_rate.value),
        ),
        KeyMetric(
            "uncoded_upper_bound",
            "Uncoded sepsis, at most",
            scored_cohort.upper_bound,
            INTEGER_FORMAT,
            "if sepsis is coded independently of its costs",
            is_displayed=not has_estimate and not np.isnan(scored_cohort.upper_bound),
        ),
    ]
