"""Blocks that every study's report has."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from wardwatch.reporting import plots
from wardwatch.reporting.report import Plot, ReportTable
from wardwatch.reporting.small_counts import compute_flow_suppression_mask


def build_cohort_flow_blocks(
    start_label: str, total: int, excluded: Mapping[str, int], end_label: str, table_name: str = "cohort_flow"
) -> list[Plot | ReportTable]:
    """Return the flow chart and the table of its counts, with the same counts suppressed in both."""
    counts = {start_label: total, **excluded, end_label: total - sum(excluded.values())}
    frame = pd.DataFrame({"step": list(counts), "count": list(counts.values())})
    suppression_mask = compute_flow_suppression_mask(total, list(excluded.values()))
    figure = plots.plot_cohort_flow(start_label, total, excluded, end_label, suppression_mask)
    return [
        Plot("cohort_flow", "Who was studied. Each exclusion counts under its first reason alone.", figure),
        ReportTable(
            table_name,
            "The same counts",
            frame,
            collapsed=True,
            within=["step"],
            withheld_rows=suppression_mask,
            totals=(),
        ),
    ]


def build_subgroup_block(name: str, caption: str, frame: pd.DataFrame, **options: Any) -> ReportTable:
    """`frame` is the result of `compute_subgroup_metrics`."""
    return ReportTable(name, caption, frame, part_of={"cases": "patients"}, within=["grouping"], **options)
