"""Alarm-level results in the paper's strata."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import flatten_estimates
from wardwatch.studies.ward.alarms.curves import compute_alarm_curve
from wardwatch.studies.ward.alarms.screens import Screens
from wardwatch.studies.ward.cohort import COMMUNITY_ONSET_HOURS, Cohort
from wardwatch.studies.ward.evaluation.alarm_metrics import AlarmEvaluation
from wardwatch.studies.ward.models.network import DEPARTMENTS

LENGTH_BIN_EDGES_DAYS = (0, 2, 5, 10, np.inf)
SCREENING_LIMITS_DAYS = (1, 2, 3, 4, 5)
RATES = ("sensitivity", "specificity", "ppv", "npv")
STRATIFIED_SCORES = ("vendor", "trees", "network", "news2")


class Stratum(NamedTuple):
    grouping: str
    name: str
    screens: Screens
    is_descriptive: bool = False
    """Membership depends on later events, so it is unknown at screening time."""


def evaluate_strata(evaluation: AlarmEvaluation) -> pd.DataFrame:
    """Evaluate each stratum at the thresholds for 85% sensitivity. Skip strata without both outcomes."""
    rows = []
    for grouping, stratum, screens, is_descriptive in iter_strata(evaluation.cohort):
        if not screens.is_septic.any() or screens.is_septic[screens.episode].all():
            continue
        for name in (name for name in evaluation.score_names if name in STRATIFIED_SCORES):
            curve = compute_alarm_curve(screens, evaluation.get_scores(name, screens), evaluation.bootstrap)
            rates = evaluation.estimate_rates(evaluation.evaluate_alarms(name, "sensitivity_85", screens))
            labels = {"score": name, "grouping": grouping, "stratum": stratum, "descriptive": is_descriptive}
            counts = {"episodes": screens.is_evaluated.sum(), "with_sepsis": screens.is_septic.sum()}
            estimates = flatten_estimates(curve.areas) | flatten_estimates(rates, *RATES)
            rows.append(labels | counts | estimates)
    return pd.DataFrame(rows)


def iter_strata(cohort: Cohort) -> Iterator[Stratum]:
    episodes, screens = cohort.episodes, cohort.screens
    onset = screens.onset_hours

    days = np.fmin(episodes["end_hours"], onset).clip(lower=0).to_numpy() / 24
    for low, high in pairwise(LENGTH_BIN_EDGES_DAYS):
        name = f"{low} to {high} days" if high < np.inf else f"over {low} days"
        yield Stratum("length", name, screens.mask_episodes((days >= low) & (days < high)), True)
    for day in SCREENING_LIMITS_DAYS:
        yield Stratum(
            "screening only", f"to day {day}", _censor_episodes(screens, np.full(len(episodes), 24 * day))
        )
    for group in (*DEPARTMENTS[1:], DEPARTMENTS[0]):
        yield Stratum(
            "department", group, screens.mask_episodes((episodes["department_group"] == group).to_numpy())
        )

    if episodes["surgery_hours"].notna().any():
        surgery_hours = episodes["surgery_hours"].fillna(np.inf).to_numpy()
        yield Stratum("surgery", "before, or without", _censor_episodes(screens, surgery_hours))
        postoperative_screens = screens.filter_screens(screens.hour > surgery_hours[screens.episode])
        yield Stratum("surgery", "after", postoperative_screens.mask_episodes(~(onset <= surgery_hours)))

    outcomes = {
        "has_bloodstream_infection": ("bloodstream infection", "with", "without"),
        "has_died": ("survival", "died", "survived"),
    }
    for column, (grouping, positive_name, negative_name) in outcomes.items():
        if (has_outcome := episodes[column].to_numpy()).any():
            yield Stratum(grouping, positive_name, screens.mask_episodes(has_outcome), True)
            yield Stratum(grouping, negative_name, screens.mask_episodes(~has_outcome), True)
    yield Stratum("onset", "community", screens.mask_episodes(~(onset > COMMUNITY_ONSET_HOURS)), True)
    yield Stratum("onset", "hospital", screens.mask_episodes(~(onset <= COMMUNITY_ONSET_HOURS)), True)


def _censor_episodes(screens: Screens, end_hours: np.ndarray) -> Screens:
    """Censor episodes at `end_hours`, so that a later onset is not their outcome."""
    onsets = np.where(screens.onset_hours <= end_hours, screens.onset_hours, np.nan)
    return replace(screens.filter_screens(screens.hour <= end_hours[screens.episode]), onset_hours=onsets)
