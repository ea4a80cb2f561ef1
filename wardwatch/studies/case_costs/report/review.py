"""The sections on the amount of uncoded sepsis: its bounds, the codes by rank, and the chart reviews."""

import numpy as np
import pandas as pd

from wardwatch.reporting.report import ReportTable, Section
from wardwatch.reporting.small_counts import format_count
from wardwatch.studies.case_costs.evaluation.findings import ScoredCohort
from wardwatch.studies.case_costs.review.estimation import MAX_SKIPPED_FRACTION, MIN_ANSWER_COUNT
from wardwatch.studies.case_costs.review.evidence import tabulate_evidence_by_rank
from wardwatch.studies.case_costs.review.files import DESIGN_FILE, SAMPLE_FILE


def build_bounds_section(scored_cohort: ScoredCohort) -> Section:
    cases = scored_cohort.cases
    uncoded = cases[~cases["is_explicit"]]
    upper_bounds = {
        "No assumption": len(uncoded),
        "Sepsis is coded independently of its costs (97.5% confidence)": scored_cohort.upper_bound,
        "Every septic case has an infection code": uncoded["has_infection_code"].sum(),
        "Every septic case has an infection and an organ dysfunction code": uncoded["is_implicit"].sum(),
    }
    bounds = pd.DataFrame({"assumption": list(upper_bounds), "at_least": 0, "at_most": upper_bounds.values()})
    evidence = tabulate_evidence_by_rank(cases)
    fraction_columns = list(evidence.columns[2:])
    return Section(
        "What costs and codes can show",
        [
            "Other illness can cost what sepsis costs, so these data cannot show that any case without a "
            "sepsis code was septic. They give only upper bounds, each under its own assumption. "
            "The bound from costs fails if mild sepsis is coded less often.",
            ReportTable(
                "bounds",
                "Bounds on the number of uncoded sepsis cases",
                bounds.dropna().round().astype({"at_most": int}),
                within=["assumption"],
            ),
            ReportTable(
                "codes_by_rank",
                "Uncoded cases with an infection or organ dysfunction code, by rank of risk",
                evidence,
                formats=dict.fromkeys(fraction_columns, ".0%"),
                derived=(),
                part_of=dict.fromkeys(fraction_columns, "cases"),
            ),
            "`review_list.csv` starts with the cases that have both kinds of code, then those with an "
            "infection, then those with an organ dysfunction. Within each group it follows the risk, and it "
            "names the costs that drove each score.",
        ],
    )


def build_review_section(scored_cohort: ScoredCohort) -> Section:
    reviews = scored_cohort.reviews
    uncoded_count = int((~scored_cohort.cases["is_explicit"]).sum())
    blocks: list[str | ReportTable] = []
    if not reviews.has_answers:
        blocks.append(
            f"No chart has been reviewed. `{SAMPLE_FILE}` is a stratified random sample of the uncoded "
            "cases. Copy it, answer `has_sepsis` with yes or no from the top down, name the copy in the "
            "setting `reviews`, and run again. That gives an estimate and calibrates `chance_of_sepsis`."
        )
    else:
        blocks.append(
            "Each stratum's share of septic cases is weighted by its size. Stratum 1 has the highest risks. "
            "A skipped case is one without an answer above the last answered row: the interval allows for "
            "any answer to it, so answering it narrows the interval."
        )
        if np.isnan(reviews.uncoded_count.value):
            blocks.append(
                f"A point estimate and `chance_of_sepsis` need {MIN_ANSWER_COUNT} answers, some in every "
                f"stratum, with at most {MAX_SKIPPED_FRACTION:.0%} of the cases skipped."
            )
        blocks.append(
            ReportTable(
                "review_strata",
                "The reviews by stratum",
                reviews.counts.reset_index().astype({"stratum": str}),
                part_of={"answered": "cases", "septic": "answered", "skipped": "cases"},
            )
        )
    if reviews.covered_count < uncoded_count:
        blocks.append(
            f"The cohort has gained {format_count(uncoded_count - reviews.covered_count)} uncoded cases "
            f"since the sample was drawn, and an estimate leaves them out. To draw a new sample, delete "
            f"`{DESIGN_FILE}` and unset `reviews`."
        )
    if reviews.excluded_answer_count:
        blocks.append(
            f"{format_count(reviews.excluded_answer_count)} answers are not used, because their cases have "
            "left the cohort."
        )
    return Section("What chart reviews show", blocks)
