"""The report's cohort section."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.reporting import blocks
from wardwatch.reporting.report import ReportTable, Section
from wardwatch.reporting.small_counts import is_small_count
from wardwatch.studies.nicu.cohort.windows import select_features
from wardwatch.studies.nicu.constants import MAX_MISSING_FRACTION, OUTCOMES, format_title, is_flag


def build_cohort_section(windows: pd.DataFrame, summary: Mapping[str, Any]) -> Section:
    total, excluded = summary["evaluations"], summary["excluded"]
    groups = {outcome: windows[windows["outcome"] == outcome] for outcome in OUTCOMES}
    groups = {outcome: rows for outcome, rows in groups.items() if len(rows)} | {"all": windows}
    evaluations = {
        name: rows[rows["outcome"] != "control"] for name, rows in groups.items() if name != "control"
    }
    first_evaluations = {
        name: rows.sort_values("age_days", kind="stable").drop_duplicates("patient_id")
        for name, rows in evaluations.items()
    }
    missingness = _tabulate_missingness(groups)
    note = "An infant can be in several rows."
    if summary["layout"] == "feature_files":
        note += " The files name no infant, so each distinct row counts as one."
    return Section(
        "Cohort",
        [
            *blocks.build_cohort_flow_blocks(
                "Evaluations", total, excluded, "Classified", table_name="exclusions"
            ),
            ReportTable(
                "characteristics",
                "Infants at their first evaluation of each outcome: median and quartiles",
                _tabulate_characteristics(evaluations, first_evaluations),
                formats={"gestational_age_weeks": ".0f", "age_days": ".0f"},
                note=note,
                part_of={"infants": "evaluations"},
                statistics=["gestational_age_weeks", "age_days"],
            ),
            ReportTable(
                "findings",
                "Infants with each finding at that evaluation",
                _tabulate_findings(first_evaluations),
                part_of={outcome: len(infants) for outcome, infants in first_evaluations.items()},
                within=["finding"],
                collapsed=True,
            ),
            ReportTable(
                "missingness",
                "Share of windows without each feature",
                missingness,
                part_of={name: len(groups[name]) for name in missingness.columns[1:]},
                within=["feature"],
                formats=dict.fromkeys(groups, ".0%"),
                note=f"A fit drops any feature that over {MAX_MISSING_FRACTION:.0%} of its training rows "
                "lack.",
                collapsed=True,
            ),
        ],
    )


def _tabulate_characteristics(
    evaluations: dict[str, pd.DataFrame], first_evaluations: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    rows = []
    for outcome, infants in first_evaluations.items():
        row = {
            "outcome": format_title(outcome),
            "infants": len(infants),
            "evaluations": len(evaluations[outcome]),
        }
        for name in ("gestational_age_weeks", "age_days"):
            row |= Estimate.from_quartiles(infants[name]).to_columns(name)
        rows.append(row)
    return pd.DataFrame(rows)


def _tabulate_findings(first_evaluations: dict[str, pd.DataFrame]) -> pd.DataFrame:
    counts = {}
    for outcome, infants in first_evaluations.items():
        counts[outcome] = infants[[name for name in infants if is_flag(name)]].sum()
        if "race" in infants:
            races = infants["race"].value_counts().sort_index().add_prefix("race coded ")
            counts[outcome] = pd.concat([counts[outcome], races])
    return pd.concat(counts, axis=1).fillna(0).astype(int).reset_index(names="finding")


def _tabulate_missingness(groups: dict[str, pd.DataFrame]) -> pd.DataFrame:
    missing_fractions = {
        name: select_features(rows).isna().mean()
        for name, rows in groups.items()
        if not is_small_count(len(rows))
    }
    return pd.DataFrame(missing_fractions).reset_index(names="feature")
