"""Sets the logged alarms against the onsets. It reads only the log, and never scores again."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardwatch.metrics.alarm_suppression import compute_alarm_mask
from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, divide_or_nan
from wardwatch.studies.prospective import AlarmRule

HOUR = pd.Timedelta(hours=1)
NEWS2_THRESHOLD = 5
# By metric: the columns of `AlarmOutcomes.events` that are its numerator and denominator, and a factor.
RATIOS: Mapping[str, tuple[str, str, int]] = {
    "sensitivity": ("detected_onsets", "onsets", 1),
    "ppv": ("true_alarms", "alarms", 1),
    "alarms_per_100_days": ("alarms", "days", 100),
    "false_alarms_per_100_days": ("false_alarms", "days", 100),
}
_COUNT_COLUMNS = [
    "days",
    "unscored_days",
    "alarms",
    "true_alarms",
    "false_alarms",
    "onsets",
    "detected_onsets",
]
_GROUP_COLUMNS = ["id", "patient_id", "time", "department"]


@dataclass(frozen=True)
class AlarmOutcomes:
    events: pd.DataFrame
    """One row per logged row and per onset, with additive counts, so that any group is a sum."""
    scores: pd.DataFrame
    """The logged risks, one per stay and scoring time, with their `label`."""

    def estimate_metrics(self) -> dict[str, Estimate]:
        """`median_lead_hours` has quartiles, and the others have intervals from resampling patients."""
        bootstrap = ClusterBootstrap(self.events["patient_id"])
        return {
            name: bootstrap.estimate_ratio(factor * self.events[numerator], self.events[denominator])
            for name, (numerator, denominator, factor) in RATIOS.items()
        } | {"median_lead_hours": Estimate.from_quartiles(self.events["lead_hours"])}


def classify_logged_alarms(
    logged: pd.DataFrame, ends: pd.Series, onsets: pd.DataFrame, rule: AlarmRule
) -> AlarmOutcomes:
    """`ends` is the end of each evaluated stay's time at risk, by id. `onsets` has `id` and `onset_at`.

    A row's time is `logged_at`, when it could first be seen. A stay is at risk from its first logged row.
    """
    rows = logged.assign(time=logged["logged_at"], end_at=ends.reindex(logged["id"]).array)
    onsets = onsets.astype({"id": rows["id"].dtype, "onset_at": rows["time"].dtype}).sort_values("onset_at")
    rows = rows[rows["time"] <= rows["end_at"]].sort_values(["time", "scored_at"], kind="stable")
    # An alarm at the time of onset is too late: the values that define the onset may have raised it.
    rows = pd.merge_asof(
        rows,
        onsets,
        left_on="time",
        right_on="onset_at",
        by="id",
        direction="forward",
        allow_exact_matches=False,
    )
    is_after_onset = rows["onset_at"].isna() & pd.MultiIndex.from_frame(rows[["id", "time"]]).isin(
        pd.MultiIndex.from_frame(onsets)
    )
    rows = rows[~is_after_onset]
    lead_hours = (rows["onset_at"] - rows["time"]) / HOUR
    is_true = rows["alarm"] & (lead_hours <= rule.horizon_hours)
    days = (rows.groupby("id")["time"].shift(-1).fillna(rows["end_at"]) - rows["time"]) / HOUR / 24
    row_events = rows[_GROUP_COLUMNS].assign(
        days=days,
        unscored_days=days.where(rows["risk"].isna(), 0),
        alarms=rows["alarm"].astype(int),
        true_alarms=is_true.astype(int),
        false_alarms=(rows["alarm"] & ~is_true).astype(int),
    )
    first_leads = lead_hours[is_true].groupby([rows["id"], rows["onset_at"]]).max().rename("lead_hours")
    # An onset belongs to the ward of the last row before it, and is not counted if no row precedes it.
    onset_events = pd.merge_asof(
        onsets, rows[[*_GROUP_COLUMNS, "end_at"]], left_on="onset_at", right_on="time", by="id"
    )
    onset_events = onset_events[onset_events["onset_at"] <= onset_events["end_at"]]
    onset_leads = first_leads.reindex(pd.MultiIndex.from_frame(onset_events[["id", "onset_at"]])).to_numpy()
    onset_events = onset_events[_GROUP_COLUMNS].assign(
        time=onset_events["onset_at"],
        onsets=1,
        detected_onsets=1 - np.isnan(onset_leads),
        lead_hours=onset_leads,
    )
    events = pd.concat([row_events, onset_events], ignore_index=True).fillna(dict.fromkeys(_COUNT_COLUMNS, 0))
    scores = rows[rows["risk"].notna()].drop_duplicates(["id", "hours"], keep="last")
    labels = (scores["onset_at"] - scores["scored_at"]) / HOUR <= rule.horizon_hours
    return AlarmOutcomes(events, scores.assign(label=labels))


def simulate_news2_alarms(logged: pd.DataFrame, rule: AlarmRule) -> pd.DataFrame:
    """Return the log with the alarms that its NEWS2 values would have raised under the same suppression."""
    rows = logged.sort_values(["id", "scored_at"], kind="stable")
    hours = (rows["scored_at"] - rows.groupby("id")["scored_at"].transform("min")) / HOUR
    return rows.assign(
        alarm=compute_alarm_mask(rows["id"], hours, rows["news2"] >= NEWS2_THRESHOLD, rule.silence_hours)
    )


def summarize_groups(events: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Return the counts and metrics of each value of `groups`, which is aligned with `events`."""
    grouped = events.groupby(groups, observed=True)
    sums = grouped[_COUNT_COLUMNS].sum()
    return pd.DataFrame(
        {
            "patients": grouped["patient_id"].nunique(),
            **{
                name: sums[name].astype(int)
                for name in ("onsets", "detected_onsets", "alarms", "true_alarms")
            },
            **{
                name: factor * divide_or_nan(sums[numerator], sums[denominator])
                for name, (numerator, denominator, factor) in RATIOS.items()
            },
            "median_lead_hours": grouped["lead_hours"].median(),
            "time_unscored": divide_or_nan(sums["unscored_days"], sums["days"]),
        }
    )


def estimate_differences(first: AlarmOutcomes, second: AlarmOutcomes) -> dict[str, Estimate]:
    """Return `first` minus `second` for each of RATIOS, over the same resamples of patients."""
    events = pd.concat([first.events, second.events], ignore_index=True)
    bootstrap, is_first = ClusterBootstrap(events["patient_id"]), events.index < len(first.events)
    differences = {}
    for name, (numerator, denominator, factor) in RATIOS.items():
        terms = [
            (factor * events[numerator] * mask, events[denominator] * mask) for mask in (is_first, ~is_first)
        ]
        values = [divide_or_nan(top.sum(), bottom.sum()) for top, bottom in terms]
        replicates = [divide_or_nan(*map(bootstrap.compute_sums, pair)) for pair in terms]
        differences[name] = Estimate.from_replicates(values[0] - values[1], replicates[0] - replicates[1])
    return differences
