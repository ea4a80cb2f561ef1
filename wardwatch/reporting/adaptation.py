"""The comparison of an adapted model with the frozen one, and with one trained on the local data alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, flatten_estimates
from wardwatch.metrics.confusion import estimate_confusion_metrics
from wardwatch.metrics.curves import compute_calibration_curve, compute_operating_points
from wardwatch.metrics.scores import estimate_metrics, estimate_paired_difference
from wardwatch.reporting import plots
from wardwatch.reporting.report import KeyMetric, Plot, ReportTable, Section

MODEL_TITLES = {
    "frozen": "Frozen",
    "recalibrated": "Recalibrated only",
    "adapted": "Adapted",
    "local": "Local data alone",
}
METRIC_TITLES = {"utility": "Challenge utility", "auroc": "AUROC", "brier": "Brier score"}
FORMATS = {"brier": ".4f", "calibration_slope": ".2f", "expected_over_observed": ".2f"} | dict.fromkeys(
    ("sensitivity", "specificity", "ppv"), ".1%"
)


@dataclass(frozen=True)
class AdaptationComparison:
    labels: np.ndarray
    bootstrap: ClusterBootstrap
    predictions: Mapping[str, pd.DataFrame]
    """By key of `MODEL_TITLES`: each row's out-of-sample `risk` and `positive`."""
    primary_metric: str
    """The key of `METRIC_TITLES` on which the summary compares the models."""
    gains: np.ndarray | None = None
    """Each row's utility of an alarm, where the labels define one."""

    @cached_property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        return {name: self._estimate_metrics(frame) for name, frame in self.predictions.items()}

    @cached_property
    def differences(self) -> dict[str, dict[str, Estimate]]:
        """The adapted model's metrics less each other model's, on the same resamples."""
        return {name: self._estimate_differences(name) for name in self.predictions if name != "adapted"}

    def build_summary(self) -> str:
        metric, spec = self.primary_metric, FORMATS.get(self.primary_metric, ".3f")
        values = {name: format(estimates[metric].value, spec) for name, estimates in self.estimates.items()}
        return (
            f"On these records the adapted model is {self._describe_difference('frozen')} the frozen one: "
            f"its {METRIC_TITLES[metric]} is {values['adapted']} against {values['frozen']}, a change of "
            f"{self.differences['frozen'][metric]:+{spec}}. It is {self._describe_difference('local')} "
            f"a model trained on these records alone, which has {values['local']}."
        )

    def build_key_metrics(self) -> list[KeyMetric]:
        key_metrics = []
        for metric, title in METRIC_TITLES.items():
            if metric not in self.estimates["adapted"]:
                continue
            spec, is_displayed = FORMATS.get(metric, ".3f"), metric == self.primary_metric
            key_metrics += [
                KeyMetric(
                    f"{name}_{metric}",
                    f"{title}: {MODEL_TITLES[name].lower()}",
                    estimates[metric],
                    spec,
                    is_displayed=is_displayed and name != "recalibrated",
                )
                for name, estimates in self.estimates.items()
            ]
            change = self.differences["frozen"][metric]
            label = f"{title}: adapted less frozen"
            key_metrics.append(
                KeyMetric(f"{metric}_change", label, change, f"+{spec}", is_displayed=is_displayed)
            )
        return key_metrics

    def build_section(self) -> Section:
        risks = {MODEL_TITLES[name]: frame["risk"] for name, frame in self.predictions.items()}
        curves = {title: compute_operating_points(self.labels, values) for title, values in risks.items()}
        calibration = {
            title: compute_calibration_curve(self.labels, values) for title, values in risks.items()
        }
        return Section(
            "Frozen, adapted and local",
            [
                "The frozen model keeps its own calibration and threshold. The others are cross-validated by "
                "patient, with calibration and thresholds from the training folds. "
                "Under each figure is its 95% interval, from resampling patients.",
                ReportTable(
                    "adaptation",
                    "Each model on the local records",
                    _tabulate(self.estimates, "model"),
                    formats=FORMATS,
                ),
                ReportTable(
                    "adaptation_differences",
                    "The adapted model less each other one",
                    _tabulate(self.differences, "compared_with"),
                    formats={"utility": "+.3f", "auroc": "+.3f", "brier": "+.4f"},
                    note="A lower Brier score is better.",
                ),
                Plot("adaptation_roc", "ROC curves.", plots.plot_roc_curve(curves)),
                Plot(
                    "adaptation_calibration",
                    "A trustworthy risk lies on the diagonal.",
                    plots.plot_calibration_curve(calibration),
                ),
            ],
        )

    def _estimate_utility(self, decisions: np.ndarray) -> dict[str, Estimate]:
        if self.gains is None:
            return {}
        return {"utility": self.bootstrap.estimate_ratio(self.gains * decisions, self.gains.clip(0))}

    def _estimate_metrics(self, frame: pd.DataFrame) -> dict[str, Estimate]:
        confusion = estimate_confusion_metrics(self.labels, frame["positive"], self.bootstrap)
        return (
            self._estimate_utility(frame["positive"].to_numpy(float))
            | estimate_metrics(self.labels, frame["risk"], self.bootstrap, is_risk=True)
            | {"expected_over_observed": self.bootstrap.estimate_ratio(frame["risk"], self.labels)}
            | {name: confusion[name] for name in ("sensitivity", "specificity", "ppv")}
        )

    def _estimate_differences(self, name: str) -> dict[str, Estimate]:
        adapted, other = (
            self.predictions[key][["risk", "positive"]].to_numpy(float).T for key in ("adapted", name)
        )
        error_changes = (adapted[0] - self.labels) ** 2 - (other[0] - self.labels) ** 2
        return self._estimate_utility(adapted[1] - other[1]) | {
            "auroc": estimate_paired_difference(self.labels, adapted[0], other[0], self.bootstrap),
            "brier": self.bootstrap.estimate_ratio(error_changes, np.ones_like(error_changes)),
        }

    def _describe_difference(self, name: str) -> str:
        difference = self.differences[name][self.primary_metric]
        if not (difference.low > 0 or difference.high < 0):
            return "not shown to differ from"
        return "better than" if (difference.low > 0) != (self.primary_metric == "brier") else "worse than"


def _tabulate(estimates_by_model: Mapping[str, Mapping[str, Estimate]], name_column: str) -> pd.DataFrame:
    return pd.DataFrame(
        {name_column: MODEL_TITLES[name]} | flatten_estimates(estimates)
        for name, estimates in estimates_by_model.items()
    )
