"""The section that describes the cases."""

import pandas as pd

from wardwatch.reporting import blocks
from wardwatch.reporting.report import ReportTable, Section
from wardwatch.reporting.small_counts import format_count
from wardwatch.studies.case_costs.cohort.features import format_feature_name
from wardwatch.studies.case_costs.evaluation import description
from wardwatch.studies.case_costs.report.results import ReportInputs


def build_cohort_section(results: ReportInputs, subgroups: ReportTable) -> Section:
    cases = results.scored_cohort.cases
    coded_count = int(cases["is_explicit"].sum())
    total = len(cases) + sum(results.exclusions.values())
    is_sex_suppressed = subgroups.suppression_mask[["patients", "cases"]][
        subgroups.frame["grouping"] == "sex"
    ].any(axis=None)
    fraction_formats = {f"{name}_share": ".1%" for name in ("female", "died", "all", "coded", "uncoded")}
    lists = results.code_lists.groupby(["coding_system", "list_name"])["prefix"].agg(" ".join).reset_index()
    features = pd.DataFrame({"feature": [format_feature_name(name) for name in results.metadata.features]})
    return Section(
        "The cases",
        [
            *blocks.build_cohort_flow_blocks("Cases", total, results.exclusions, "Cohort"),
            " ".join(f"{label}: {format_count(count)}." for label, count in results.unmapped.items()),
            ReportTable(
                "people",
                "Sex and mortality",
                description.tabulate_demographics(cases),
                formats=fraction_formats,
                part_of={"female": "cases", "died": "cases"},
                withheld_rows=bool(is_sex_suppressed),
            ),
            ReportTable(
                "chapters",
                "Main diagnoses by chapter",
                description.tabulate_chapters(cases),
                formats=fraction_formats,
                collapsed=True,
            ),
            ReportTable(
                "distributions",
                "Age, costs and procedures",
                description.tabulate_distributions(results.features),
                totals=[len(cases), coded_count, len(cases) - coded_count],
                part_of={"negative": "not_zero"},
                statistics=["mean", "sd", "median", "lower_quartile", "upper_quartile"],
                within=["feature"],
                collapsed=True,
            ),
            ReportTable(
                "code_lists", "The code lists in use", lists, collapsed=True, code_columns=["list_name"]
            ),
            ReportTable("features", "The features in use", features, collapsed=True),
        ],
    )
