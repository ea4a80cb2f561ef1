"""Assembles the report from the results that the study has."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from wardwatch.config.loader import Study
from wardwatch.reporting.report import KeyMetric, Report, Section
from wardwatch.reporting.small_counts import format_count, has_small_subset_or_complement, is_small_count
from wardwatch.studies.ards.cohort.labels import DECISION_TASKS, IMAGING_TASK, TASKS
from wardwatch.studies.ards.evaluation.agreement import estimate_weighted_metrics
from wardwatch.studies.ards.evaluation.validation import ValidationResult
from wardwatch.studies.ards.models.examples import MIN_PATIENTS_PER_CLASS
from wardwatch.studies.ards.report import encounters, physicians
from wardwatch.studies.ards.report.classifiers import (
    MODEL_TITLES,
    build_classifier_key_metrics,
    build_classifier_section,
)
from wardwatch.studies.ards.report.rules import build_rule_section
from wardwatch.studies.ards.settings import Settings


class DecisionTables(NamedTuple):
    encounters: pd.DataFrame
    gases: pd.DataFrame
    note_counts: pd.DataFrame
    decisions: pd.DataFrame
    labeled_encounters: pd.DataFrame
    cutoff_flags: pd.DataFrame
    rule_answers: pd.DataFrame
    unmatched_label_count: int


def build_report(
    study: Study[Settings],
    validations: Mapping[str, ValidationResult],
    decision_tables: DecisionTables | None,
) -> Report:
    training_settings = study.settings.training
    key_metrics, sections = (
        _summarize_decisions(decision_tables, training_settings.folds) if decision_tables else ([], [])
    )
    displayed_metrics = ["auroc"] if decision_tables else ["auroc", "auprc", "brier", "calibration_slope"]
    for task in filter(validations.__contains__, TASKS):
        key_metrics += build_classifier_key_metrics(
            task, validations[task].risks, training_settings, displayed_metrics
        )
        sections.append(build_classifier_section(task, *validations[task], training_settings))
    classifier_names = {
        task: training_settings.model if task in validations else "rule" for task in DECISION_TASKS
    }
    reported_tasks = DECISION_TASKS if decision_tables else [IMAGING_TASK]
    metadata = {
        "Source": " and ".join(source.name for source in study.sources),
        "Cohort": "Ventilated adults with a P/F ≤300 at a PEEP ≥5" if decision_tables else "Coded reports",
        "Outcome": "ARDS by the Berlin definition"
        if decision_tables
        else "Bilateral infiltrates, from MeSH codes",
        "Model": "; ".join(
            f"{MODEL_TITLES[classifier_names[item]]} for {item.replace('_', ' ')}" for item in reported_tasks
        ),
        "Validation": f"Nested, {training_settings.folds} folds by patient or repeated text"
        if validations
        else "No labelled text",
    }
    return Report(
        "ARDS" if decision_tables else "ARDS: the imaging classifier",
        _build_summary(decision_tables, {item.key: item for item in key_metrics}),
        key_metrics,
        sections,
        study.synthetic,
        metadata,
        _list_limitations(study, {task: classifier_names[task] for task in reported_tasks}, decision_tables),
        links={"Review the encounters": "review/index.html"} if decision_tables else {},
        details={"classifiers": {task: classifier_names[task] for task in reported_tasks}},
    )


def _summarize_decisions(
    decision_tables: DecisionTables, fold_count: int
) -> tuple[list[KeyMetric], list[Section]]:
    decisions, labeled_encounters = decision_tables.decisions, decision_tables.labeled_encounters
    flagged = decisions[decisions["decision"] == "ards"]
    decision_counts = encounters.DecisionCounts.from_decisions(decisions)
    counts = {
        "cohort": ("In the cohort", len(decisions)),
        "ards": ("Meet the definition", len(flagged)),
        "not_assessable": ("Not assessable", decision_counts.outcomes["not_assessable"]),
    }
    key_metrics = [
        KeyMetric(
            f"{name}_encounters",
            label,
            count,
            ",.0f",
            is_displayed=labeled_encounters.empty or name == "ards",
            is_suppressed=is_small_count(count) or name in decision_counts.suppressed,
        )
        for name, (label, count) in counts.items()
    ]
    if len(flagged):
        rate = encounters.estimate_documentation_rate(flagged)
        note = "Of those flagged, in an attending note"
        is_suppressed = "ards" in decision_counts.suppressed or has_small_subset_or_complement(
            flagged["is_documented"].sum(), len(flagged)
        )
        key_metrics.append(
            KeyMetric("documentation_rate", "ARDS is named", rate, ".0%", note, is_suppressed=is_suppressed)
        )
    sections = [
        encounters.build_cohort_section(
            decision_tables.encounters, decision_tables.gases, decision_tables.note_counts
        ),
        encounters.build_decision_section(decisions, decision_tables.encounters, decision_counts),
    ]
    if len(labeled_encounters):
        estimates = estimate_weighted_metrics(labeled_encounters)
        if labeled_encounters["label"].any():
            estimates["true_cases_documented"] = encounters.estimate_documentation_rate(
                labeled_encounters[labeled_encounters["label"]]
            )
        is_suppressed = physicians.has_small_class(labeled_encounters)
        key_metrics += [
            KeyMetric(
                name,
                physicians.METRIC_LABELS[name],
                estimates[name],
                ".0%",
                "Against physicians",
                is_suppressed=is_suppressed,
            )
            for name in ("sensitivity", "false_positive_rate")
        ]
        sections.append(
            physicians.build_agreement_section(
                labeled_encounters, estimates, decision_tables.cutoff_flags, fold_count
            )
        )
    if len(decision_tables.rule_answers):
        sections.append(build_rule_section(decision_tables.rule_answers))
    return key_metrics, sections


def _build_summary(decision_tables: DecisionTables | None, key_metrics: Mapping[str, KeyMetric]) -> str:
    if decision_tables is None:
        return (
            "On reports that it never saw, the classifier finds bilateral infiltrates with an AUROC of "
            f"{key_metrics['imaging_auroc'].estimate} and an AUPRC of "
            f"{key_metrics['imaging_auprc'].estimate}."
        )
    cohort, flagged, not_assessable = (
        key_metrics[f"{name}_encounters"] for name in ("cohort", "ards", "not_assessable")
    )

    def summary_text(key_metric: KeyMetric) -> str:
        count = key_metric.estimate.value
        return "some" if key_metric.is_suppressed and not is_small_count(count) else format_count(count)

    opening = f"Of {summary_text(cohort)} ventilated, hypoxaemic encounters,"
    if not_assessable.value == cohort.value:
        return f"{opening} none can be assessed for ARDS, since none has a chest imaging report."
    return (
        f"{opening} {summary_text(flagged)} meet the Berlin definition of ARDS and "
        f"{summary_text(not_assessable)} cannot be assessed for want of imaging."
    )


def _list_limitations(
    study: Study[Settings], classifier_names: Mapping[str, str], decision_tables: DecisionTables | None
) -> list[str]:
    limitations = [
        f"A rule, not a classifier, judged {task.replace('_', ' ')}: training needs "
        f"labelled texts of {MIN_PATIENTS_PER_CLASS} patients with it and {MIN_PATIENTS_PER_CLASS} without."
        for task, name in classifier_names.items()
        if name == "rule"
    ]
    if any(source.traits.has_labeled_reports for source in study.sources):
        limitations.append(
            "Open-i's label is derived from MeSH codes and is no ARDS adjudication. Its reports are mostly "
            "normal, so a risk learned on it may run low in intensive care."
        )
    if decision_tables:
        limitations.append(
            "Notes written up to a week after onset affect a decision, so it cannot serve as a live alert."
        )
        if decision_tables.labeled_encounters.empty:
            limitations.append(
                "No encounter has a physician's label, so the accuracy of these decisions is unknown."
            )
        if decision_tables.unmatched_label_count:
            excluded_count = format_count(decision_tables.unmatched_label_count)
            limitations.append(
                "Labels left out, for an open encounter, an unknown id or one outside the stated sample: "
                f"{excluded_count}."
            )
    return [*limitations, "The rules read English only."]
