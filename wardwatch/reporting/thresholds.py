"""The report blocks from which a committee chooses a threshold for its staffing."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, PercentFormatter

from wardwatch.metrics.alarm_thresholds import REFERENCE_WARD_BEDS, SHIFT_HOURS, SUMMARY_LIMITS
from wardwatch.reporting import plots
from wardwatch.reporting.report import Plot, ReportTable

FORMATS = {
    "alarm_limit": "g",
    "threshold": ".4g",
    "alarms_per_100_days": ".1f",
    "sensitivity": ".1%",
    "ppv": ".1%",
    "median_lead_hours": ".1f",
    "alarms_per_ward_shift": ".2f",
}
COUNT_COLUMNS = ["alarms", "detected", "cases"]
_WARD_SHIFT = f"one {SHIFT_HOURS}-hour shift on a full ward of {REFERENCE_WARD_BEDS} beds"


def build_threshold_blocks(tables: Mapping[str, pd.DataFrame]) -> list[str | ReportTable | Plot]:
    """`tables` includes the result of `compute_threshold_tables`."""
    thresholds, workloads = tables["thresholds"], tables["alarms_by_ward_and_shift"]
    is_summary_row = thresholds["alarm_limit"].isin(SUMMARY_LIMITS)
    full_table = _build_table("thresholds", "Every limit", thresholds, collapsed=True)
    blocks: list[str | ReportTable | Plot] = [
        "Find the row whose limit is the number of alarms per 100 patient-days that the staff can answer, "
        "and set it with the command wardwatch models threshold. True and false alarms both count. Each fold "
        "of patients is evaluated at the threshold that meets the limit on the other folds, so the measured "
        "rate can differ from the limit.",
        _build_table(
            "threshold_summary",
            "Thresholds by limit on alarms per 100 patient-days",
            thresholds[is_summary_row],
            note=f"Alarms per ward shift are for {_WARD_SHIFT}. Quartiles are under each median.",
        ),
    ]
    is_plotted = (thresholds["alarms"] > 0) & ~full_table.suppression_mask["sensitivity"].to_numpy()
    if is_plotted.any():
        caption = "Sensitivity and positive predictive value at each alarm rate, with 95% intervals."
        blocks.append(Plot("thresholds", caption, _plot_thresholds(thresholds[is_plotted])))
    blocks.append(full_table)
    if not workloads.empty:
        blocks.append(
            ReportTable(
                "alarms_by_ward_and_shift",
                f"Alarms in {_WARD_SHIFT}, by admitting department and by time of day",
                workloads,
                formats=FORMATS,
                counts=["alarms"],
                derived=["alarms_per_ward_shift"],
                within=["alarm_limit"],
                collapsed=True,
            )
        )
    return blocks


def build_threshold_details(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """Return the entry of metrics.json that `wardwatch models threshold` reads from a model's record."""
    table = _build_table("thresholds", "", tables["thresholds"])
    rows = table.frame.drop(columns=COUNT_COLUMNS)
    # The record leaves the hospital with an exported model, so it omits what the page suppresses.
    is_suppressed = table.suppression_mask["sensitivity"].to_numpy()
    rows.loc[is_suppressed, rows.columns.drop(["alarm_limit", "threshold"])] = float("nan")
    return {"thresholds": rows.to_dict("records")}


def _build_table(name: str, caption: str, thresholds: pd.DataFrame, **options: Any) -> ReportTable:
    return ReportTable(
        name,
        caption,
        thresholds,
        formats=FORMATS,
        counts=COUNT_COLUMNS,
        derived=[column for column in FORMATS if column not in ("alarm_limit", "threshold")],
        part_of={"detected": "cases"},
        # The rows are alternatives, not parts of a total.
        within=["alarm_limit"],
        **options,
    )


def _plot_thresholds(thresholds: pd.DataFrame) -> Figure:
    figure, axes = plots.create_plot("Alarms per 100 patient-days")
    rates = thresholds["alarms_per_100_days"]
    for column, label in {"sensitivity": "Sensitivity", "ppv": "Positive predictive value"}.items():
        (line,) = axes.plot(rates, thresholds[column], label=label, marker=".")
        axes.fill_between(
            rates,
            thresholds[f"{column}_low"],
            thresholds[f"{column}_high"],
            color=line.get_color(),
            alpha=0.15,
        )
    axes.set(xscale="log", ylim=(0, 1.01))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    plots.add_legend(axes)
    return figure
