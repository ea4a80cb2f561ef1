"""The plots that only this study draws."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from wardwatch.reporting import plots
from wardwatch.reporting.display_names import format_display_name
from wardwatch.studies.nicu.constants import format_title, is_flag


def plot_densities(curves: pd.DataFrame, features: list[str]) -> Figure:
    figure, panels = plots.create_panels(len(features), column_count=4, row_height=2.2)
    for axes, feature in zip(panels, features, strict=True):
        for label, name in enumerate(("Controls", "Cases")):
            curve = curves[(curves["feature"] == feature) & (curves["label"] == label)]
            if is_flag(feature):
                axes.bar(curve["at"] + 0.36 * (label - 0.5), curve["density"], width=0.36, label=name)
                axes.set_xticks([0, 1], ["No", "Yes"])
                axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            else:
                axes.plot(curve["at"], curve["density"], label=name)
                axes.set_xlabel("Standard deviations", fontsize=9)
        axes.set_title(
            plots.escape_mathtext(textwrap.fill(format_display_name(feature), 28)),
            fontsize=10,
            color=plots.TEXT_COLOR,
        )
    plots.add_legend(panels[0])
    return figure


def plot_learning_curves(curves: pd.DataFrame) -> Figure:
    by_model = curves.groupby("model")
    figure, panels = plots.create_panels(by_model.ngroups, column_count=2, row_height=3.2)
    for axes, (model, model_curves) in zip(panels, by_model, strict=True):
        for split_name, curve in model_curves.groupby("part"):
            axes.plot(curve["share"], curve["f1"], marker="o", markersize=4, label=format_title(split_name))
            low, high = curve["f1"] - curve["f1_sd"], curve["f1"] + curve["f1_sd"]
            axes.fill_between(curve["share"], low, high, alpha=0.15)
        axes.set(xlabel="Share of the training rows", ylabel="F1", ylim=(0, 1.02))
        axes.set_title(format_title(model), fontsize=10, color=plots.TEXT_COLOR)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        plots.add_legend(axes)
    return figure
