"""Alarm-level metrics: curves, operating points, and false alarms relative to NEWS2."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, divide_or_nan, flatten_estimates
from wardwatch.studies.ward.alarms.curves import compute_alarm_curve
from wardwatch.studies.ward.alarms.screens import AlarmOutcomes, Screens, classify_alarms
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.models.postprocessing import NEWS2_THRESHOLDS, match_thresholds

Predictions = Mapping[str, pd.DataFrame]
"""Per score name, one row per cohort hour: `score`, and a boolean column for each operating point."""

MATCHED_POINTS = (*NEWS2_THRESHOLDS, "sensitivity_85")
REQUIRED_LEAD_HOURS = (0, 1, 4)


def concat_by_score(frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, names=["score", None]).reset_index("score").reset_index(drop=True)


@dataclass(frozen=True)
class AlarmEvaluation:
    """A cohort and the predictions to evaluate on it."""

    cohort: Cohort
    predictions: Predictions

    @cached_property
    def bootstrap(self) -> ClusterBootstrap:
        protocol = self.cohort.protocol
        return ClusterBootstrap(self.cohort.patient_codes, protocol.resamples, protocol.seed)

    @property
    def score_names(self) -> list[str]:
        return [name for name in self.predictions if name != "random"]

    @property
    def operating_points(self) -> list[str]:
        return list(dict.fromkeys([self.cohort.operating_point, *MATCHED_POINTS]))

    def get_scores(self, name: str, screens: Screens) -> np.ndarray:
        return self.predictions[name]["score"].to_numpy()[screens.row]

    def evaluate_alarms(self, name: str, point: str, screens: Screens | None = None) -> AlarmOutcomes:
        """Classify alarms at the stored threshold or, if `protocol.published`, one matched on `screens`."""
        screens, frame = screens or self.cohort.screens, self.predictions[name]
        is_fixed = point not in MATCHED_POINTS or (name == "news2" and point in NEWS2_THRESHOLDS)
        if is_fixed or not self.cohort.protocol.published:
            return classify_alarms(screens, frame[point].to_numpy()[screens.row])
        threshold = match_thresholds(self.cohort, screens, frame["score"].to_numpy())[point]
        return classify_alarms(screens, self.get_scores(name, screens) >= threshold)

    def estimate_rates(self, outcomes: AlarmOutcomes) -> dict[str, Estimate]:
        tp, fp, fn, tn = (counts.astype(int) for counts in outcomes.counts)
        ratios = {
            "sensitivity": (tp, tp + fn),
            "specificity": (tn, tn + fp),
            "ppv": (tp, tp + fp),
            "npv": (tn, tn + fn),
            "false_per_true_alarm": (fp, tp),
            "false_alarms_per_100_days": (100 * fp, self.cohort.days_at_risk),
        }
        return {name: self.bootstrap.estimate_ratio(*terms) for name, terms in ratios.items()}


def compute_alarm_tables(evaluation: AlarmEvaluation) -> dict[str, pd.DataFrame]:
    screens = evaluation.cohort.screens
    curves = {
        name: compute_alarm_curve(screens, evaluation.get_scores(name, screens), evaluation.bootstrap)
        for name in evaluation.score_names
    }
    areas = [{"score": name} | flatten_estimates(curve.areas) for name, curve in curves.items()]
    outcomes = {
        (name, point): evaluation.evaluate_alarms(name, point)
        for point in evaluation.operating_points
        for name in evaluation.score_names
    }
    return {
        "alarm_areas": pd.DataFrame(areas),
        "alarm_curves": concat_by_score({name: curve.points for name, curve in curves.items()}),
        "operating_points": pd.DataFrame(
            {"point": point, "score": name} | flatten_estimates(evaluation.estimate_rates(alarm_outcomes))
            for (name, point), alarm_outcomes in outcomes.items()
        ),
        "alarm_burden": pd.DataFrame(
            {"point": point, "score": name, **_summarize_alarm_burden(alarm_outcomes)}
            for (name, point), alarm_outcomes in outcomes.items()
        ),
        "against_news2": pd.DataFrame(_compare_with_news2(evaluation, "news2_5")),
        "against_news2_at_operating_point": pd.DataFrame(
            _compare_with_news2(evaluation, evaluation.cohort.operating_point)
        ),
        "required_lead": pd.DataFrame(_evaluate_required_leads(evaluation)),
    }


def _summarize_alarm_burden(outcomes: AlarmOutcomes) -> dict[str, object]:
    tp, fp, fn, tn = (counts.astype(int) for counts in outcomes.counts)
    row: dict[str, object] = {}
    for name, counts in {"screens": tp + fp + fn + tn, "alarms": tp + fp, "false_alarms": fp}.items():
        row |= {name: counts.sum(), f"mean_{name}": counts.mean()}
        row |= Estimate.from_quartiles(counts).to_columns(f"median_{name}")
    return row


def _compare_with_news2(evaluation: AlarmEvaluation, point: str) -> Iterator[dict[str, object]]:
    news2, is_septic = evaluation.evaluate_alarms("news2", point), evaluation.cohort.screens.is_septic
    for name, frame in evaluation.predictions.items():
        # Random scores have no deployed threshold.
        if name != "news2" and point in frame:
            outcomes = evaluation.evaluate_alarms(name, point)
            detection_difference = outcomes.true_positives.astype(int) - news2.true_positives
            estimates = {
                "false_alarm_ratio": evaluation.bootstrap.estimate_ratio(
                    outcomes.false_positives, news2.false_positives
                ),
                "sensitivity_difference": evaluation.bootstrap.estimate_ratio(
                    detection_difference, is_septic
                ),
            }
            yield {"score": name} | flatten_estimates(estimates)


def _evaluate_required_leads(evaluation: AlarmEvaluation) -> Iterator[dict[str, object]]:
    """Drop screens later than the required lead time, so that mere detection of sepsis is not counted."""
    for hours in REQUIRED_LEAD_HOURS:
        screens = evaluation.cohort.screens.filter_screens(~(evaluation.cohort.screens.lead_hours < hours))
        detectable_fraction = divide_or_nan(
            len(np.unique(screens.episode[screens.lead_hours >= 0])), screens.is_septic.sum()
        )
        for name in evaluation.score_names:
            rates = evaluation.estimate_rates(evaluation.evaluate_alarms(name, "news2_5", screens))
            labels = {
                "required_lead_hours": hours,
                "score": name,
                "with_a_screen_by_then": float(detectable_fraction),
            }
            yield labels | flatten_estimates(rates, "sensitivity", "ppv")
