"""The report's sections on the cohort and its decisions."""

from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate
from wardwatch.metrics.exclusions import apply_exclusions
from wardwatch.reporting import blocks, plots
from wardwatch.reporting.report import Plot, ReportTable, Section
from wardwatch.reporting.small_counts import (
    MIN_DISPLAYED_COUNT,
    compute_suppression_mask,
    format_count,
    format_subset_count,
    is_small_count,
)
from wardwatch.studies.ards.berlin.decision import DecisionStep

OUTCOME_LABELS = {"ards": "ARDS", "not_ards": "Not ARDS", "not_assessable": "Not assessable"}
STEP_LABELS = {
    DecisionStep.NO_IMAGING: "No chest imaging report",
    DecisionStep.NO_IMAGING_IN_WINDOW: "No report within 48 hours of a qualifying gas",
    DecisionStep.NO_BILATERAL_OPACITIES: "No bilateral opacities within 48 hours of a qualifying gas",
    DecisionStep.RISK_FACTOR: "A note shows a risk factor",
    DecisionStep.CARDIOGENIC_SHOCK: "No risk factor, and a note shows cardiogenic shock",
    DecisionStep.NATRIURETIC_PEPTIDE: "No risk factor, and a raised natriuretic peptide",
    DecisionStep.LOW_EJECTION_FRACTION: "No risk factor, and an ejection fraction below 40%",
    DecisionStep.BYPASS: "No risk factor, and cardiopulmonary bypass",
    DecisionStep.TWO_ECHO_FINDINGS: "No risk factor, and two signs of heart failure in one echo",
    DecisionStep.NO_CARDIAC_EXPLANATION: "No risk factor, and no sign of heart failure",
}
EXCLUSIONS = {
    "is_adult": "Under 18, or age unknown",
    "is_ventilated": "Never invasively ventilated",
    "is_hypoxaemic": "No P/F of 300 or less while ventilated",
    "has_qualifying_gas": "PEEP under 5, or not recorded, at each such gas",
}


class DecisionCounts(NamedTuple):
    """Encounter counts by step and by outcome. `suppressed` applies to the entire report."""

    steps: dict[DecisionStep, int]
    outcomes: dict[str, int]
    suppressed: set[str]

    @classmethod
    def from_decisions(cls, decisions: pd.DataFrame) -> DecisionCounts:
        steps = {step: int((decisions["step"] == step).sum()) for step in DecisionStep}
        outcomes = {name: int((decisions["decision"] == name).sum()) for name in OUTCOME_LABELS}
        ards_count = outcomes["ards"]
        # The ARDS count is the main result, so it is suppressed only if no other count can mask it.
        non_ards_counts: dict[str, int] = {
            step: count for step, count in steps.items() if step.outcome != "ards"
        }
        suppressed = _find_suppressed(
            {**non_ards_counts, "ards": ards_count if is_small_count(ards_count) else 0}
        )
        if suppressed and sum(non_ards_counts.values()) < 2 * MIN_DISPLAYED_COUNT and ards_count:
            suppressed.add("ards")
        ards_counts: dict[str, int] = {
            step: count for step, count in steps.items() if step not in non_ards_counts
        }
        suppressed |= set(ards_counts) if "ards" in suppressed else _find_suppressed(ards_counts)
        if DecisionStep.NO_IMAGING in suppressed:
            suppressed.add("not_assessable")
        if suppressed & {"ards", "not_assessable"}:
            suppressed.add("not_ards")
        return cls(steps, outcomes, suppressed)


def _find_suppressed(counts: dict[str, int]) -> set[str]:
    return set(compress(counts, compute_suppression_mask(list(counts.values()))))


def build_cohort_section(encounters: pd.DataFrame, gases: pd.DataFrame, note_counts: pd.DataFrame) -> Section:
    _, excluded = apply_exclusions(~encounters[list(EXCLUSIONS)], EXCLUSIONS)
    ventilated, hypoxemic = gases[gases["is_ventilated"]], gases[gases["is_hypoxaemic"]]
    no_fio2 = format_subset_count(ventilated["pf_ratio"].isna().sum(), len(ventilated))
    no_peep = format_subset_count(hypoxemic["peep_cmh2o"].isna().sum(), len(hypoxemic))
    return Section(
        "Cohort",
        [
            *blocks.build_cohort_flow_blocks(
                "Encounters", len(encounters), excluded, "Cohort", table_name="cohort"
            ),
            f"Of {format_count(len(ventilated))} gases drawn during ventilation, {no_fio2} had "
            f"no FiO2 in the previous 4 hours. Of {format_count(len(hypoxemic))} with a P/F of 300 or less, "
            f"{no_peep} had no PEEP in that time. Neither kind can qualify.",
            ReportTable(
                "notes",
                "Notes in the source",
                note_counts.sort_values("category"),
                part_of={"excluded_as_errors": "notes", "dated_only": "notes"},
                within=["category"],
            ),
        ],
    )


def build_decision_section(
    decisions: pd.DataFrame, encounters: pd.DataFrame, decision_counts: DecisionCounts
) -> Section:
    non_ards_steps = [step for step in DecisionStep if step.outcome != "ards"]
    flow = plots.plot_cohort_flow(
        "Cohort",
        len(decisions),
        {STEP_LABELS[step]: decision_counts.steps[step] for step in non_ards_steps},
        "ARDS",
        np.array([name in decision_counts.suppressed for name in ("cohort", *non_ards_steps, "ards")]),
    )
    steps = [
        (STEP_LABELS[step], OUTCOME_LABELS[step.outcome], count)
        for step, count in decision_counts.steps.items()
    ]
    severity_counts = (
        decisions["severity"].value_counts().reindex(["mild", "moderate", "severe"], fill_value=0)
    )
    return Section(
        "Decisions",
        [
            Plot("decision_flow", "From the cohort to ARDS. The first step that applies settles it.", flow),
            ReportTable(
                "steps",
                "The step that settled it",
                pd.DataFrame(steps, columns=["step", "decision", "encounters"]),
                within=["step"],
                withheld_rows=[step in decision_counts.suppressed for step in decision_counts.steps],
                totals=(),
            ),
            ReportTable(
                "severity",
                "Severity at onset",
                severity_counts.rename("encounters").reset_index(),
                withheld_rows="ards" in decision_counts.suppressed,
            ),
            _build_characteristics_table(decisions.merge(encounters, on="encounter_id"), decision_counts),
        ],
    )


def _build_characteristics_table(cohort: pd.DataFrame, decision_counts: DecisionCounts) -> ReportTable:
    plateau, volume = cohort["highest_plateau_cmh2o"], cohort["tidal_volume_ml_kg"]
    table = (
        cohort.assign(
            high_plateau=(plateau > 30).astype(float).where(plateau.notna()),
            low_volume=(volume <= 6.5).astype(float).where(volume.notna()),
        )
        .groupby("decision")
        .agg(
            encounters=("encounter_id", "size"),
            age_years=("age_years", "median"),
            stay_days=("stay_days", "median"),
            lowest_ratio=("lowest_pf_ratio", "median"),
            mortality=("has_died", "mean"),
            high_plateau=("high_plateau", "mean"),
            low_tidal_volume=("low_volume", "mean"),
        )
    )
    fraction_columns = ["mortality", "high_plateau", "low_tidal_volume"]
    return ReportTable(
        "characteristics",
        "The patients, by decision",
        table.rename(index=OUTCOME_LABELS).reset_index(),
        formats=dict.fromkeys(fraction_columns, ".0%"),
        part_of=dict.fromkeys(fraction_columns, "encounters"),
        within=["decision"],
        withheld_rows=table.index.isin(decision_counts.suppressed),
        note="Age, stay and the lowest P/F ratio are medians. A high plateau is above 30 cmH2O, and a low "
        "tidal volume at most 6.5 mL/kg of predicted weight, each among those with a record of it.",
    )


def estimate_documentation_rate(cases: pd.DataFrame) -> Estimate:
    """The fraction of these encounters in which an attending note names ARDS."""
    weight = cases.get("weight", pd.Series(1.0, cases.index)).to_numpy()
    return ClusterBootstrap(cases["patient_id"]).estimate_ratio(
        weight * cases["is_documented"].to_numpy(), weight
    )
