"""The report's sections on one comparison, from the tables of its evaluation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from wardwatch.reporting import plots
from wardwatch.reporting.report import Plot, ReportTable, Section
from wardwatch.studies.nicu.cohort.data_set import NO_FOLD
from wardwatch.studies.nicu.constants import PROCEDURE, Comparison, format_title
from wardwatch.studies.nicu.report import figures
from wardwatch.studies.nicu.report.stays import DISPLAYED_FORMATS, build_stay_blocks

Results = Mapping[str, pd.DataFrame]
Block = str | ReportTable | Plot

PUBLISHED_CURVE_FAMILIES = {"cp_only": "logistic_regression", "cp_clinical": "gradient_boosting"}
MAX_DENSITY_PLOTS = 12


def _label_with_auprc(roc_label: object, curve: pd.DataFrame) -> str:
    average_precision = np.diff(curve["sensitivity"], prepend=0) @ curve["ppv"].to_numpy()
    return f"{str(roc_label).partition(',')[0]}, AUPRC {average_precision:.2f}"


class ComparisonSectionBuilder:
    def __init__(self, comparison: Comparison, results: Results, prevalence: float) -> None:
        self.comparison, self.results, self.prevalence = comparison, results, prevalence

    def build_sections(self) -> list[Section]:
        name, has_stays = self.comparison.title, "harder_tests" in self.results
        return [
            Section(
                f"{name}: performance",
                [*self._build_auroc_blocks(), *self._build_curve_blocks(), *self._build_threshold_blocks()],
            ),
            *([Section(f"{name}: whole stays", list(self._build_stay_blocks()))] if has_stays else []),
            Section(
                f"{name}: what was learned",
                [*self._build_feature_blocks(), *self._build_hyperparameter_blocks()],
            ),
        ]

    def _build_auroc_blocks(self) -> Iterator[Block]:
        by_fold = self.results["fold_aurocs"].drop(columns="fold").agg(["mean", "min", "max"]).T
        by_fold.columns = ["fold_auroc", "fold_auroc_low", "fold_auroc_high"]
        pooled = self.results["pooled"].rename(columns=lambda name: name.replace("auroc", "pooled_auroc"))
        yield self._build_table(
            "auroc",
            "Discrimination and calibration on held-out folds",
            by_fold.reset_index(names="model").merge(pooled),
            note="Fold AUROC is the mean and range over folds. The others pool the calibrated risks, with "
            "95% intervals over infants; pooling puts a useless score a little under 0.5. The whole "
            "procedure picks a family in each fold by its inner search.",
        )
        tests = self.results["rank_tests"]
        if len(tests):
            pairs = tests.loc[tests["nemenyi_p"] < 0.05].groupby("higher", sort=False)["lower"]
            significant_pairs = "; ".join(
                f"{format_title(name)} over {', '.join(map(format_title, lower))}" for name, lower in pairs
            )
            yield (
                f"Friedman's test of the families gives p = {tests['friedman_p'].iloc[0]:.2g}. Pairs that "
                f"differ by Nemenyi's test at 0.05: {significant_pairs or 'none'}. Folds share training "
                "rows, so both are optimistic."
            )
            titled_tests = tests.assign(
                higher=tests["higher"].map(format_title), lower=tests["lower"].map(format_title)
            )
            yield self._build_table("rank_tests", "Rank tests of every pair", titled_tests, collapsed=True)

    def _build_curve_blocks(self) -> Iterator[Block]:
        curves = dict(list(self.results["fold_curves"].groupby("model")))
        model_by_suffix = {"": PROCEDURE, "_single": PUBLISHED_CURVE_FAMILIES[self.comparison.data_set]}
        for suffix, model in model_by_suffix.items():
            if model in curves:
                points = dict(list(curves[model].groupby("curve", sort=False)))
                yield self._build_plot(
                    f"roc{suffix}", f"{format_title(model)}: ROC curves.", plots.plot_roc_curve(points)
                )
                caption = f"{format_title(model)}: precision and recall in the same folds, ranked by AUROC."
                points = {_label_with_auprc(name, curve): curve for name, curve in points.items()}
                yield self._build_plot(
                    f"precision_recall{suffix}", caption, plots.plot_precision_recall_curve(points)
                )
        calibration = plots.plot_calibration_curve({format_title(PROCEDURE): self.results["calibration"]})
        yield self._build_plot(
            "calibration", "Held-out risks in tenths, at this data set's share of cases.", calibration
        )

    def _build_threshold_blocks(self) -> Iterator[Block]:
        threshold_source = "each test fold itself" if self.comparison.is_published else "training rows"
        formats = {"target": ".0%"}
        yield self._build_table(
            "procedure_at_sensitivity",
            "The whole procedure at each target sensitivity, with 95% intervals",
            self.results["procedure_at_sensitivity"],
            formats=formats,
            note=f"Thresholds come from {threshold_source}. The last column is PPV if {self.prevalence:.1%} "
            "were cases.",
        )
        caption = "Every model at each target sensitivity: mean and range over folds"
        yield self._build_table(
            "at_sensitivity", caption, self.results["at_sensitivity"], formats=formats, collapsed=True
        )

    def _build_stay_blocks(self) -> Iterator[Block]:
        yield from build_stay_blocks(
            f"{self.comparison.name}_",
            self.results["harder_tests"],
            self.results["stay_calibration"],
            note="Each infant is scored by a model whose fit, calibration and threshold never saw it.",
        )
        yield self._build_table(
            "alarm_limits",
            "Held-out alarms at each value of `max_alarms_per_infant_day`, with 95% intervals",
            self.results["alarm_limits"],
            formats={"alarm_limit": ".2f", "alarm_ppv": ".1%", **DISPLAYED_FORMATS},
            note="The threshold never falls below that of the target sensitivity.",
        )

    def _build_feature_blocks(self) -> Iterator[Block]:
        if "coefficients" in self.results:
            table = self.results["coefficients"]
            leading = table[table["is_leading"]].drop(columns="is_leading")
            if len(leading):
                caption = "Logistic coefficients above 0.095 in size, of features selected in most folds"
                note = "Per standard deviation, or for the presence of a flag."
                yield self._build_table("leading_features", caption, leading, note=note)
                figure = figures.plot_densities(
                    self.results["densities"], list(leading["feature"][:MAX_DENSITY_PLOTS])
                )
                caption = (
                    "Recorded values of the leading features. Bars that imply a small count are omitted."
                )
                yield self._build_plot("densities", caption, figure)
            yield self._build_table("coefficients", "All logistic coefficients", table, collapsed=True)
        if "feature_removal" in self.results:
            caption = "The SVM as groups of features are removed, cumulatively: means over folds"
            yield self._build_table("feature_removal", caption, self.results["feature_removal"])
        if "learning_curves" in self.results:
            curves = self.results["learning_curves"]
            caption = "Learning curves: mean and one standard deviation over folds."
            yield self._build_plot("learning_curves", caption, figures.plot_learning_curves(curves))
            yield self._build_table(
                "learning_curves", "Points of the learning curves", curves, collapsed=True
            )

    def _build_hyperparameter_blocks(self) -> Iterator[Block]:
        choices = self.results["choices"]
        folds = choices["outer_fold"].map(lambda fold: "all rows" if fold == NO_FOLD else str(fold + 1))
        titled_choices = choices.assign(fold=folds, family=choices["family"].map(format_title))
        columns = ["model", "fold", "family", "settings", "inner_auroc"]
        yield self._build_table(
            "choices",
            "Settings chosen in each fold",
            titled_choices[columns],
            collapsed=True,
            code_columns=["settings"],
        )
        yield self._build_table(
            "selected", "Features selected in each fold", self.results["selected"], collapsed=True
        )

    def _build_table(self, name: str, caption: str, frame: pd.DataFrame, **options: Any) -> ReportTable:
        if "model" in frame:
            frame = frame.assign(model=frame["model"].map(format_title))
        return ReportTable(f"{self.comparison.name}_{name}", caption, frame, counts=(), derived=(), **options)

    def _build_plot(self, name: str, caption: str, figure: plots.Figure) -> Plot:
        return Plot(f"{self.comparison.name}_{name}", caption, figure)
