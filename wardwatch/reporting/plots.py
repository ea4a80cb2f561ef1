"""Plots shared by several studies. The first series of a plot is the one being evaluated."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from wardwatch.reporting.small_counts import compute_flow_suppression_mask, format_count, is_small_count

# Okabe and Ito's colorblind-safe palette.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#333333")
TEXT_COLOR, MUTED_COLOR, GRID_COLOR, FILL_COLOR = "#1c2733", "#66727f", "#e3e8ed", "#eaf3f9"
HALF_WIDTH, FULL_WIDTH = 5.2, 10.4
FLOW_LABEL_WIDTH = 52


def escape_mathtext(text: object) -> str:
    """Escape `$`, so that matplotlib does not parse user text as mathtext."""
    return str(text).replace("$", r"\$")


def style_axes(axes: Axes, xlabel: str = "", ylabel: str = "") -> Axes:
    axes.set_prop_cycle(cycler(color=PALETTE))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED_COLOR)
    axes.tick_params(colors=MUTED_COLOR, labelcolor=TEXT_COLOR, labelsize=9)
    axes.grid(color=GRID_COLOR, linewidth=0.8)
    axes.set_axisbelow(True)
    axes.set_xlabel(xlabel, color=TEXT_COLOR, wrap=True)
    axes.set_ylabel(ylabel, color=TEXT_COLOR)
    return axes


def create_plot(
    xlabel: str = "", ylabel: str = "", *, wide: bool = False, height: float = 3.9
) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(FULL_WIDTH if wide else HALF_WIDTH, height), layout="constrained")
    return figure, style_axes(figure.subplots(), xlabel, ylabel)


def create_panels(
    panel_count: int, column_count: int = 3, row_height: float = 2.8
) -> tuple[Figure, list[Axes]]:
    row_count = -(-panel_count // column_count)
    figure = Figure(figsize=(FULL_WIDTH, row_count * row_height), layout="constrained")
    return figure, [
        style_axes(figure.add_subplot(row_count, column_count, index + 1)) for index in range(panel_count)
    ]


@contextmanager
def stack_panels(figure: Figure) -> Iterator[Figure]:
    """Temporarily lay `figure` out in one column of `HALF_WIDTH`, whose labels are legible on a phone."""
    width, height = figure.get_size_inches()
    specs = {axes: spec for axes in figure.axes if (spec := axes.get_subplotspec())}
    row_count = max((spec.get_gridspec().nrows for spec in specs.values()), default=1)
    panel_count = max(len(specs), 1)
    grid = figure.add_gridspec(panel_count)
    for index, axes in enumerate(specs):
        axes.set_subplotspec(grid[index])
    figure.set_size_inches(HALF_WIDTH, height / row_count * panel_count)
    try:
        yield figure
    finally:
        for axes, spec in specs.items():
            axes.set_subplotspec(spec)
        figure.set_size_inches(width, height)


def add_legend(axes: Axes) -> None:
    axes.legend(fontsize=9, labelcolor=TEXT_COLOR, framealpha=0.85, edgecolor="none")


def plot_lines(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    xlabel: str,
    ylabel: str,
    marker: str = "",
    drawstyle: str = "default",
) -> Figure:
    figure, axes = create_plot(xlabel, ylabel)
    for index, (name, (x, y)) in enumerate(series.items()):
        line_width = 2.2 if index == 0 else 1.4
        axes.plot(
            x,
            y,
            label=escape_mathtext(name),
            linewidth=line_width,
            marker=marker,
            markersize=4,
            drawstyle=drawstyle,
        )
    add_legend(axes)
    return figure


def _add_reference_line(axes: Axes, x: ArrayLike, y: ArrayLike, name: str, linestyle: str = "--") -> None:
    axes.plot(x, y, color=MUTED_COLOR, linestyle=linestyle, linewidth=1, label=name, zorder=1)
    add_legend(axes)


def plot_roc_curve(points: Mapping[str, pd.DataFrame]) -> Figure:
    """`points` maps each score's name to its `compute_operating_points` table."""
    series = {
        name: (np.r_[0, 1 - curve["specificity"]], np.r_[0, curve["sensitivity"]])
        for name, curve in points.items()
    }
    figure = plot_lines(series, "False positive rate (1 − specificity)", "Sensitivity")
    _add_reference_line(figure.axes[0], [0, 1], [0, 1], "Chance")
    figure.axes[0].set(xlim=(0, 1), ylim=(0, 1.01))
    return figure


def plot_precision_recall_curve(points: Mapping[str, pd.DataFrame]) -> Figure:
    """`points` maps each score's name to its `compute_operating_points` table."""
    series = {
        name: (np.r_[0, curve["sensitivity"]], np.r_[curve["ppv"].iloc[0], curve["ppv"]])
        for name, curve in points.items()
    }
    figure = plot_lines(
        series, "Sensitivity (recall)", "Positive predictive value (precision)", drawstyle="steps-pre"
    )
    prevalence = next(iter(points.values()))["ppv"].iloc[-1]
    _add_reference_line(figure.axes[0], [0, 1], [prevalence, prevalence], "Chance")
    figure.axes[0].set(xlim=(0, 1), ylim=(0, None))
    return figure


def plot_calibration_curve(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """`curves` maps each score's name to its `compute_calibration_curve` table."""
    series = {name: (curve["predicted"], curve["observed"]) for name, curve in curves.items()}
    figure = plot_lines(series, "Predicted risk", "Observed rate", marker="o")
    upper_limit = 1.05 * max(curve[["predicted", "observed"]].to_numpy().max() for curve in curves.values())
    _add_reference_line(figure.axes[0], [0, upper_limit], [0, upper_limit], "Perfect calibration")
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


def plot_decision_curve(curves: Mapping[str, pd.DataFrame]) -> Figure:
    """`curves` maps each score's name to its `compute_decision_curve` table."""
    series = {name: (curve["threshold"], curve["net_benefit"]) for name, curve in curves.items()}
    figure = plot_lines(series, "Risk at which one would act", "Net benefit")
    axes, first_curve = figure.axes[0], next(iter(curves.values()))
    _add_reference_line(axes, first_curve["threshold"], first_curve["net_benefit_of_all"], "Act on everyone")
    _add_reference_line(axes, first_curve["threshold"], np.zeros(len(first_curve)), "Act on no one", ":")
    upper_limit = max(
        1e-6, *(curve[["net_benefit", "net_benefit_of_all"]].to_numpy().max() for curve in curves.values())
    )
    axes.set_ylim(-0.15 * upper_limit, 1.1 * upper_limit)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def plot_bars(
    values: Mapping[str, float] | pd.Series,
    xlabel: str,
    *,
    intervals: Sequence[tuple[float, float]] | None = None,
    percent: bool = False,
    wide: bool = False,
) -> Figure:
    """Plot horizontal bars, top to bottom in the order of `values`."""
    lengths = pd.Series(values, dtype=float)
    figure, axes = create_plot(xlabel, wide=wide, height=max(2.2, 0.9 + 0.24 * len(lengths)))
    positions = np.arange(len(lengths))
    axes.barh(positions, lengths, color=np.where(lengths < 0, PALETTE[1], PALETTE[0]), height=0.68)
    if intervals is not None:
        axes.hlines(positions, *np.transpose(intervals), color=TEXT_COLOR, linewidth=1.2)
    axes.set_yticks(positions, [escape_mathtext(name) for name in lengths.index])
    axes.set_ylim(max(len(lengths), 1) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)
    if percent:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def plot_cohort_flow(
    start_label: str,
    total: int,
    excluded: Mapping[str, int],
    end_label: str,
    suppression_mask: np.ndarray | None = None,
) -> Figure:
    """Plot the cohort flow chart. `suppression_mask` covers the total, each exclusion and the remainder."""
    counts = [total, *excluded.values(), total - sum(excluded.values())]
    suppression_mask = (
        compute_flow_suppression_mask(total, counts[1:-1]) if suppression_mask is None else suppression_mask
    )
    start_text, *reasons, end_text = (
        f"{escape_mathtext(name)}: "
        f"{'withheld' if is_suppressed and not is_small_count(count) else format_count(count)}"
        for name, count, is_suppressed in zip(
            [start_label, *excluded, end_label], counts, suppression_mask, strict=True
        )
    )
    labels = [textwrap.fill(text, FLOW_LABEL_WIDTH) for text in reasons]
    # The vertical unit is a line of text.
    label_ends = 1.5 + np.cumsum([0, *(label.count("\n") + 2 for label in labels)])
    bottom = label_ends[-1] + 2
    figure = Figure(figsize=(HALF_WIDTH, 0.19 * (bottom + 3)), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(bottom + 1.5, -1.5))
    axes.axis("off")
    box = {"boxstyle": "round,pad=0.5", "facecolor": FILL_COLOR, "edgecolor": PALETTE[0]}
    for height, text in ((0, start_text), (bottom, end_text)):
        axes.text(0.02, height, text, va="center", color=TEXT_COLOR, bbox=box)
    arrow = {"arrowstyle": "-|>", "color": MUTED_COLOR, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (0.07, bottom - 0.9), (0.07, 0), arrowprops=arrow, zorder=1)
    for label, height in zip(labels, (label_ends[:-1] + label_ends[1:]) / 2, strict=True):
        axes.annotate("", (0.14, height), (0.07, height), arrowprops=arrow)
        axes.text(0.16, height, label, va="center", color=TEXT_COLOR)
    return figure
