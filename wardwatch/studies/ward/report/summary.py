"""Assembles the report: its summary, key metrics, sections and limitations."""

from dataclasses import dataclass

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.reporting.display_names import format_definitions
from wardwatch.reporting.report import KeyMetric, Report, Section
from wardwatch.reporting.small_counts import format_count, format_subset_count
from wardwatch.reporting.thresholds import build_threshold_blocks, build_threshold_details
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.models.families import SCORE_TITLES
from wardwatch.studies.ward.report import alarms, hourly
from wardwatch.studies.ward.report.cohort import build_cohort_section, build_missingness_section
from wardwatch.studies.ward.report.tables import OPERATING_POINT_TITLES, Tables

LIMITATIONS = [
    "These are past records. They do not show that acting on an alarm helps a patient.",
    "NEWS2 counts an unrecorded item as normal, which handicaps it where items are rarely recorded.",
]
MODEL_LIMITATIONS = [
    "Which tests were ordered is an input, so the scores partly echo what clinicians already suspected.",
    "The trees without the clock still see how old each value is and which tests have been done, "
    "which hint at the time since admission.",
]
CHALLENGE_LIMITATION = (
    "These are intensive care stays, not ward admissions, and a record's length gives its label away: "
    "a score that knows the time since admission looks better here than it would in use."
)
THRESHOLD_PHRASES = {
    "best_utility": "With each at its threshold for the best utility",
    "deployed": "As deployed, and with NEWS2 at 5",
    "news2_5": "Set to match a NEWS2 of 5",
    "news2_7": "Set to match a NEWS2 of 7",
    "sensitivity_85": "With each set nearest 85% sensitivity",
}
LABEL_LIMITATION = "The label is derived by rule from the records, and its measurements are also inputs."


@dataclass(frozen=True)
class ReportContext:
    source: str
    label_definition: str
    validation: str
    synthetic: bool
    key_prefix: str = "cv_"
    """Prefix of the primary score's keys in metrics.json."""


def get_estimate(table: pd.DataFrame, metric: str, **labels: str) -> Estimate:
    """Return the estimate of `metric` in the single row of `table` that matches `labels`."""
    row = table[(table[list(labels)] == pd.Series(labels)).all(axis=1)].iloc[0]
    return Estimate.from_columns(row, metric)


def build_report(cohort: Cohort, tables: Tables, context: ReportContext) -> Report:
    episode_count, case_count = len(cohort.episodes), int(cohort.screens.is_septic.sum())
    primary_score = tables["hourly_scores"]["score"].iloc[0]
    outcome = "the Challenge's label, from 6 hours before onset"
    if not cohort.has_utility:
        definition = format_definitions(context.label_definition)
        outcome = f"onset within {cohort.protocol.horizon_hours} hours (definition: {definition})"
    return Report(
        title="Sepsis screening",
        summary=_build_summary(cohort, tables, primary_score),
        key_metrics=_build_key_metrics(cohort, tables, primary_score, context.key_prefix),
        sections=_build_sections(cohort, tables),
        synthetic=context.synthetic,
        metadata={
            "Source": context.source,
            "Cohort": f"{format_count(episode_count)} episodes, "
            f"{format_subset_count(case_count, episode_count)} with sepsis; "
            f"{format_count(len(cohort.hours))} scored hours",
            "Outcome": f"Sepsis: {outcome}",
            "Model": "Supplied scores"
            if primary_score == "vendor"
            else "Boosted trees (XGBoost); a causal network",
            "Validation": context.validation,
        },
        limitations=[
            CHALLENGE_LIMITATION if cohort.has_utility else LABEL_LIMITATION,
            *LIMITATIONS,
            *(() if primary_score == "vendor" else MODEL_LIMITATIONS),
        ],
        details=build_threshold_details(tables),
    )


def _build_sections(cohort: Cohort, tables: Tables) -> list[Section]:
    blocks_by_title = {
        "Who was studied": build_cohort_section(tables),
        "What was recorded": build_missingness_section(tables),
        "Hour by hour": hourly.build_hourly_section(cohort, tables),
        "Other hospitals and later admissions": hourly.build_holdout_section(tables),
        "What the trees rely on": hourly.build_importance_section(tables),
        "Alarm by alarm": alarms.build_alarm_section(cohort, tables),
        "Choosing a threshold": build_threshold_blocks(tables),
        "How early": alarms.build_lead_time_section(tables),
        "Strata": alarms.build_strata_section(cohort, tables),
    }
    return [Section(title, blocks) for title, blocks in blocks_by_title.items() if blocks]


def _build_summary(cohort: Cohort, tables: Tables, primary_score: str) -> str:
    """Like the displayed key metrics, it describes only the primary score at the cohort's operating point."""
    point = cohort.operating_point
    ratio = get_estimate(tables["against_news2_at_operating_point"], "false_alarm_ratio", score=primary_score)
    sensitivity, news2_sensitivity = (
        get_estimate(tables["operating_points"], "sensitivity", score=name, point=point).value
        for name in (primary_score, "news2")
    )
    ppv = get_estimate(tables["operating_points"], "ppv", score=primary_score, point=point).value
    subject = "The vendor's score" if primary_score == "vendor" else "The model"
    summary = (
        f"{subject} {_describe_comparison(tables, primary_score, point)} NEWS2. "
        f"{THRESHOLD_PHRASES[point]}, it warns of {sensitivity:.0%} of sepsis "
        f"against {news2_sensitivity:.0%}, with {Estimate(ratio.value):.2f} times the false alarms. "
        f"Of its alarms, {Estimate(ppv):.0%} are true."
    )
    if cohort.has_utility and "clock" in tables["hourly_scores"]["score"].array:
        utility, clock_utility = (
            get_estimate(tables["hourly_scores"], "utility", score=name).value
            for name in (primary_score, "clock")
        )
        summary += (
            f" Its Challenge utility is {utility:.3f}, where the clock alone earns {clock_utility:.3f}."
        )
    return summary


def _describe_comparison(tables: Tables, score: str, point: str) -> str:
    ratio, sensitivity_difference = (
        get_estimate(tables["against_news2_at_operating_point"], metric, score=score)
        for metric in ("false_alarm_ratio", "sensitivity_difference")
    )
    if ratio.high < 1 and sensitivity_difference.high >= 0:
        return "raises fewer false alarms than"
    if ratio.low > 1 and sensitivity_difference.low <= 0:
        return "raises more false alarms than"
    # These thresholds do not match sensitivities, so a score can be better although it alarms more often.
    # A transferred model keeps this threshold under labels that have no utility.
    if point == "best_utility" and "utility" in tables["hourly_scores"]:
        utility, news2_utility = (
            get_estimate(tables["hourly_scores"], "utility", score=name) for name in (score, "news2")
        )
        if utility.low > news2_utility.high:
            return "earns a higher Challenge utility than"
    return "is not shown to be better than"


def _build_key_metrics(cohort: Cohort, tables: Tables, primary_score: str, prefix: str) -> list[KeyMetric]:
    hourly_metrics, point = tables["hourly_scores"], cohort.operating_point
    metric_labels = {"utility": "Challenge utility"} if cohort.has_utility else {}
    metric_labels |= {"auroc": "Hourly AUROC", "auprc": "Hourly AUPRC"}
    key_prefixes = {"clock": "clock_only_", "trees_without_clock": "no_clock_", primary_score: prefix}
    key_metrics = [
        KeyMetric(
            key_prefixes.get(name, f"{name}_") + metric,
            label if name == primary_score else f"{label}: {SCORE_TITLES[name]}",
            get_estimate(hourly_metrics, metric, score=name),
            note=f"NEWS2: {get_estimate(hourly_metrics, metric, score='news2').value:.3f}"
            if name == primary_score
            else "",
            is_displayed=name == primary_score and metric != "auprc",
        )
        for name in hourly_metrics["score"]
        for metric, label in metric_labels.items()
    ]
    if primary_score != "vendor":
        key_metrics.append(
            KeyMetric(
                f"{prefix}brier",
                "Brier score",
                get_estimate(hourly_metrics, "brier", score=primary_score),
                is_displayed=False,
            )
        )

    # Time since admission is not clinical evidence, so the `_vs_news2` keys describe the trees that omit it.
    compared_score = "trees_without_clock" if primary_score == "trees" else primary_score
    news2_comparison = tables["against_news2"]
    lead = get_estimate(
        tables["timeliness"], "median_lead_hours", score=primary_score, point=point, onset="all"
    ).value
    key_metrics += [
        KeyMetric(
            "false_alarm_ratio",
            "False alarms, as a share of NEWS2's",
            get_estimate(
                tables["against_news2_at_operating_point"], "false_alarm_ratio", score=primary_score
            ),
            format=".2f",
            note=OPERATING_POINT_TITLES[point],
        ),
        KeyMetric(
            "false_alarms_per_100_patient_days",
            "False alarms per 100 patient-days",
            get_estimate(
                tables["operating_points"], "false_alarms_per_100_days", score=primary_score, point=point
            ),
            format=".1f",
            note=OPERATING_POINT_TITLES[point],
        ),
        KeyMetric(
            "median_lead_hours",
            "Median warning, in hours",
            lead,
            format=".0f",
            note=OPERATING_POINT_TITLES[point],
        ),
    ]
    undisplayed_metrics = {
        "false_alarm_ratio_vs_news2": get_estimate(
            news2_comparison, "false_alarm_ratio", score=compared_score
        ),
        "sensitivity_difference_vs_news2": get_estimate(
            news2_comparison, "sensitivity_difference", score=compared_score
        ),
        "random_false_alarm_ratio_vs_news2": get_estimate(
            news2_comparison, "false_alarm_ratio", score="random"
        ),
        "alarm_sensitivity": get_estimate(
            tables["operating_points"], "sensitivity", score=primary_score, point=point
        ),
    }
    undisplayed_metrics |= {
        f"{name}_alarm_auroc": get_estimate(tables["alarm_areas"], "auroc", score=name)
        for name in hourly_metrics["score"]
    }
    for holdout_name in tables["holdouts"]["test"].unique() if "holdouts" in tables else ():
        for metric in metric_labels:
            undisplayed_metrics[f"{holdout_name}_{metric}"] = get_estimate(
                tables["holdouts"], metric, score=primary_score, test=holdout_name
            )
    return key_metrics + [
        KeyMetric(key, key.replace("_", " "), value, is_displayed=False)
        for key, value in undisplayed_metrics.items()
    ]
