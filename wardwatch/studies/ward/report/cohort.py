"""Report sections on the cohort and its missing data."""

from pathlib import Path

import pandas as pd

from wardwatch.reporting import blocks, plots
from wardwatch.reporting.files import write_csv
from wardwatch.reporting.pages import render_png
from wardwatch.reporting.report import Plot, ReportTable
from wardwatch.studies.ward.report.tables import Blocks, Tables, build_table


def write_cohort_files(tables: Tables, directory: Path) -> None:
    """Write the descriptive tables and the flow diagram, which need no trained model."""
    for name, frame in tables.items():
        write_csv(frame, directory / f"{name}.csv")
    [flow] = (block for block in _build_flow_blocks(tables["cohort_flow"]) if isinstance(block, Plot))
    (directory / "flow.png").write_bytes(render_png(flow.figure))


def _build_flow_blocks(flow: pd.DataFrame) -> list[Plot | ReportTable]:
    (start, total), *excluded = flow.itertuples(index=False)
    return blocks.build_cohort_flow_blocks(start, total, dict(excluded), "Episodes")


def build_cohort_section(tables: Tables) -> Blocks:
    section_blocks: Blocks = [
        "An episode ends at sepsis onset, intensive care, discharge or death. "
        "A screen is an hour that brings a new value.",
        *_build_flow_blocks(tables["cohort_flow"]),
    ]
    if "label_agreement" in tables:
        counts = list(tables["label_agreement"].select_dtypes("integer"))
        caption = "How far the definitions of sepsis agree on these stays"
        part_of = dict.fromkeys(["septic_stays", "other_septic_stays", "septic_in_both"], "stays")
        section_blocks.append(
            build_table(
                tables,
                "label_agreement",
                caption,
                counts=counts,
                part_of=part_of,
                within=["definition"],
                totals=(),
                collapsed=True,
            )
        )
    return section_blocks


def build_missingness_section(tables: Tables) -> Blocks:
    missing = tables["missingness"].set_index("variable")
    completeness = tables["news2_completeness"].set_index("item")["known"]
    return [
        Plot(
            "missingness",
            "Scored hours at which a variable had never been measured.",
            plots.plot_bars(missing["overall"], "Scored hours with no value yet", percent=True, wide=True),
        ),
        build_table(
            tables, "missingness", "The same, by site", formats=dict.fromkeys(missing, ".1%"), collapsed=True
        ),
        build_table(
            tables,
            "sparsity",
            "How often each variable is measured",
            counts=["episodes_with_any"],
            statistics=tables["sparsity"].columns.drop(["variable", "episodes_with_any"]),
            within=["variable"],
            collapsed=True,
        ),
        Plot(
            "news2_completeness",
            "NEWS2's items that were measured in the last 24 hours. The others count as normal.",
            plots.plot_bars(completeness, "Share of scored hours", percent=True, wide=True),
        ),
    ]
