"""The section on coding by hospital and year, and on relabeling."""

from dataclasses import replace

from matplotlib.figure import Figure

from wardwatch.reporting import plots
from wardwatch.reporting.report import Plot, ReportTable, Section
from wardwatch.studies.case_costs.evaluation.findings import ScoredCohort
from wardwatch.studies.case_costs.evaluation.relabeling import tabulate_relabeling
from wardwatch.studies.case_costs.evaluation.uncoded import compare_coding_by_group

INTEGER_FORMAT = ",.0f"
MAX_HOSPITALS = 20


def build_group_section(scored_cohort: ScoredCohort) -> Section:
    hospitals = _build_group_table(scored_cohort, "hospital")
    years = _build_group_table(scored_cohort, "year")
    hospital_years = _build_group_table(scored_cohort, "hospital", "year")
    # Sums of these rows would reveal the counts that the other two tables suppress.
    suppression_masks = [
        hospital_years.frame[key].isin(
            table.frame[key][table.suppression_mask["coded"] | table.suppression_mask["cases"]]
        )
        for key, table in (("hospital", hospitals), ("year", years))
    ]
    return Section(
        "Where sepsis is coded less than expected",
        [
            "Each group's number of sepsis codes is divided by the sum of its cases' risks. A ratio under 1 "
            "means fewer codes than such costs have elsewhere, which prices or case mix can also cause.",
            Plot("hospitals", "The largest hospitals, with 95% intervals.", _plot_hospital_bars(hospitals)),
            hospitals,
            years,
            replace(
                hospital_years,
                withheld_rows=suppression_masks[0] | suppression_masks[1],
                within=["hospital", "year"],
                collapsed=True,
            ),
            "`relabelled.parquet` holds every case, with the new label beside those from its codes. Rerun "
            "your own analysis on it to see whether its conclusions move.",
            ReportTable(
                "relabelling",
                "Sepsis before and after relabelling",
                tabulate_relabeling(scored_cohort.cases),
                formats={"sepsis_rate": ".1%", "mortality": ".1%", "mean_total_costs": INTEGER_FORMAT},
                part_of={"mortality": "septic"},
                within=["relabelled"],
                is_cumulative=True,
            ),
        ],
    )


def _build_group_table(scored_cohort: ScoredCohort, *keys: str) -> ReportTable:
    frame = compare_coding_by_group(scored_cohort.cases, list(keys), scored_cohort.bootstrap)
    rate_formats = dict.fromkeys(["coded_rate", "rate_after_relabelling"], ".1%")
    return ReportTable(
        "by_" + "_and_".join(keys),
        "By " + " and ".join(keys),
        frame,
        formats=rate_formats | {"coded_to_expected": ".2f"},
        collapsed=len(frame) > MAX_HOSPITALS,
        part_of={"coded": "cases"},
    )


def _plot_hospital_bars(hospitals: ReportTable) -> Figure:
    unsuppressed = hospitals.frame[~hospitals.suppression_mask["coded_to_expected"]]
    largest = unsuppressed.nlargest(MAX_HOSPITALS, "cases").set_index("hospital")
    ratios = largest.filter(like="coded_to_expected").sort_values("coded_to_expected")
    return plots.plot_bars(
        ratios["coded_to_expected"],
        "Sepsis codes, as a ratio of those expected from costs",
        wide=True,
        intervals=ratios.iloc[:, 1:].to_numpy().tolist() or None,
    )
