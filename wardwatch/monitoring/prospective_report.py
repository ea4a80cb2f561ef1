"""The prospective report: how the logged alarms turned out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wardwatch.metrics.bootstrap import ClusterBootstrap, Estimate, flatten_estimates
from wardwatch.metrics.curves import compute_calibration_curve
from wardwatch.metrics.scores import estimate_metrics
from wardwatch.metrics.subgroups import assign_age_bands
from wardwatch.monitoring.outcomes import (
    NEWS2_THRESHOLD,
    RATIOS,
    AlarmOutcomes,
    classify_logged_alarms,
    estimate_differences,
    simulate_news2_alarms,
    summarize_groups,
)
from wardwatch.monitoring.profiles import Profile, compute_risk_shift
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.reporting.report import KeyMetric, Plot, Report, ReportTable, Section
from wardwatch.reporting.small_counts import (
    MIN_DISPLAYED_COUNT,
    format_count,
    has_small_subset_or_complement,
)
from wardwatch.studies.prospective import AlarmRule

MODEL, NEWS2, EXPECTED = "Model", f"NEWS2 of {NEWS2_THRESHOLD} or more", "Model, as cross-validated"
NO_CLOSED_LABEL = "No logged stay has a closed label yet, so no alarm can be judged."
METRICS = {
    "sensitivity": ("Sensitivity", ".0%"),
    "ppv": ("PPV of an alarm", ".0%"),
    "median_lead_hours": ("Median lead (hours)", ".1f"),
    "alarms_per_100_days": ("Alarms per 100 patient-days", ".1f"),
    "false_alarms_per_100_days": ("False alarms per 100 patient-days", ".1f"),
    "auroc": ("AUROC", ".3f"),
}
_FORMATS = {name: format for name, (_, format) in METRICS.items()} | {
    "time_unscored": ".0%",
    "mean_risk": ".1%",
    "observed_rate": ".1%",
    "risk_shift": ".2f",
}
_PART_OF = {"detected_onsets": "onsets", "true_alarms": "alarms"}
_ALARM_COLUMNS = ["patients", "onsets", "detected_onsets", "alarms", "true_alarms", "sensitivity", "ppv"]


@dataclass(frozen=True, kw_only=True)
class ProspectiveData:
    """A log and the outcomes of its stays."""

    target: MonitoredStudy
    rule: AlarmRule
    logged: pd.DataFrame
    shadow_logged: pd.DataFrame
    ticks: pd.DataFrame
    stays: pd.DataFrame
    """By id, for each stay with a closed label: `end_at`, `sex` and `age_years`."""
    onsets: pd.DataFrame
    """`id` and `onset_at`."""
    expected: Mapping[str, float]
    """By key of METRICS: the promoted model's cross-validated figure."""
    profiles: Mapping[str, Profile]
    """By model version: its training profile."""

    def classify_alarms(self, logged: pd.DataFrame) -> AlarmOutcomes:
        return classify_logged_alarms(logged, self.stays["end_at"], self.onsets, self.rule)

    @cached_property
    def outcomes(self) -> dict[str, AlarmOutcomes]:
        outcomes = {MODEL: self.classify_alarms(self.logged)}
        if self.logged["news2"].notna().any():
            outcomes[NEWS2] = self.classify_alarms(simulate_news2_alarms(self.logged, self.rule))
        return outcomes


def build_waiting_report(
    target: MonitoredStudy, ticks: pd.DataFrame, summary: str = NO_CLOSED_LABEL
) -> Report:
    return Report(
        _format_title(target), summary, [], [], target.study.synthetic, _describe_ticks(target, ticks)
    )


def build_report(data: ProspectiveData) -> Report:
    outcomes = data.outcomes[MODEL]
    if outcomes.events.empty:
        return build_waiting_report(data.target, data.ticks)
    comparison = _build_comparison_table("alarms", "The logged alarms", data.outcomes)
    model_row, is_suppressed = comparison.frame.iloc[0], comparison.suppression_mask.iloc[0]
    key_metrics = [
        KeyMetric(
            name,
            label,
            # The lead's bounds are quartiles, which a card would call an interval.
            model_row[name] if name == "median_lead_hours" else Estimate.from_columns(model_row, name),
            format,
            note=f"cross-validated: {data.expected[name]:{format}}" if name in data.expected else "",
            is_displayed=name != "false_alarms_per_100_days",
            is_suppressed=bool(is_suppressed[name]),
        )
        for name, (label, format) in METRICS.items()
    ]
    expected = pd.DataFrame([{"score": EXPECTED, **data.expected}])
    definitions = (
        f"An alarm is true if it was logged in the {data.rule.horizon_hours:g} hours before an onset, and "
        f"suppresses its stay's others for {data.rule.silence_hours:g} hours. NEWS2 is from the log, "
        "suppressed alike. Intervals resample patients; the lead has its quartiles."
    )
    sections = [
        Section(
            "Alarms against onsets",
            [
                definitions,
                comparison,
                ReportTable("expected", "What to expect", expected, [], formats=_FORMATS),
            ],
        ),
        Section("By week, ward and subgroup", list(_iter_group_tables(data))),
        Section("Calibration and drift", list(_iter_calibration_blocks(data))),
        *_build_shadow_sections(data),
    ]
    stay_count, closed_count = data.logged["id"].nunique(), outcomes.events["id"].nunique()
    metadata = _describe_ticks(data.target, data.ticks) | {
        "Models": ", ".join(data.logged["model_version"].dropna().unique()),
        "Stays logged": format_count(stay_count, has_small_subset_or_complement(closed_count, stay_count)),
    }
    limitations = [
        "Only stays in the study's cohort whose label has closed are counted, so long stays enter late.",
        "Time without a score, such as an outage of the feed, counts as time at risk without an alarm.",
        "The cross-validated figures are those of the promoted model, under its study's own protocol.",
        f"Counts under {MIN_DISPLAYED_COUNT}, and figures that disclose one, are only in the CSV files.",
    ]
    summary = _summarize_alarms(model_row, is_suppressed, data.expected)
    synthetic = data.target.study.synthetic
    return Report(
        _format_title(data.target), summary, key_metrics, sections, synthetic, metadata, limitations
    )


def _format_title(target: MonitoredStudy) -> str:
    return f"Prospective report: {target.name}"


def _describe_ticks(target: MonitoredStudy, ticks: pd.DataFrame) -> dict[str, str]:
    times = ticks["tick_at"].dt.tz_convert(target.time_zone)
    return {
        "Log": "a replay of history" if ticks["is_replay"].all() else "live",
        "Period": f"{times.min():%Y-%m-%d %H:%M} to {times.max():%Y-%m-%d %H:%M %Z}",
        "Ticks": f"{len(ticks):,}, of which {ticks['problem'].notna().sum():,} with a stale or broken feed",
    }


def _summarize_alarms(row: pd.Series, is_suppressed: pd.Series, expected: Mapping[str, float]) -> str:
    if is_suppressed["sensitivity"] or not row["onsets"] or not row["alarms"]:
        return (
            f"So far {format_count(row['patients'], is_suppressed['patients'])} patients have a closed "
            "label. They have too few onsets or alarms for this page to show how well the alarms predict."
        )
    sensitivity = Estimate.from_columns(row, "sensitivity")
    text = f"An alarm preceded {sensitivity:.0%} of onsets"
    if "sensitivity" in expected:
        text += f", where cross-validation gave {expected['sensitivity']:.0%}"
    return (
        f"{text}. There were {row['alarms_per_100_days']:.1f} alarms per 100 patient-days, "
        f"and {row['ppv']:.0%} of them were true."
    )


def _build_comparison_table(name: str, caption: str, outcomes: Mapping[str, AlarmOutcomes]) -> ReportTable:
    def build_row(score: str, result: AlarmOutcomes) -> dict[str, Any]:
        [counts] = summarize_groups(result.events, pd.Series(0, result.events.index)).to_dict("records")
        scores = result.scores
        values = scores["news2" if score == NEWS2 else "risk"].fillna(0)
        estimates = result.estimate_metrics() | {"auroc": Estimate(np.nan)}
        if scores["label"].nunique() == 2:
            bootstrap = ClusterBootstrap(scores["patient_id"])
            estimates["auroc"] = estimate_metrics(scores["label"], values, bootstrap)["auroc"]
        return (
            {"score": score} | {key: counts[key] for key in _ALARM_COLUMNS[:5]} | flatten_estimates(estimates)
        )

    frame = pd.DataFrame([build_row(score, result) for score, result in outcomes.items()])
    # The rows are alternatives and have no sum, so each is its own group.
    return ReportTable(name, caption, frame, formats=_FORMATS, part_of=_PART_OF, within=["score"])


def _assign_groups(data: ProspectiveData, rows: pd.DataFrame, time_column: str) -> dict[str, pd.Series]:
    stays = data.stays.reindex(rows["id"]).set_axis(rows.index)
    days = rows[time_column].dt.tz_convert(data.target.time_zone).dt.tz_localize(None).dt.normalize()
    groups = {
        "week": (days - pd.to_timedelta(days.dt.day_of_week, "D")).dt.strftime("%Y-%m-%d"),
        "ward": rows["department"],
        "sex": stays["sex"],
        "age": pd.Series(assign_age_bands(stays["age_years"]), rows.index),
    }
    return {name: values.astype(object).fillna("unknown").rename(name) for name, values in groups.items()}


def _iter_group_tables(data: ProspectiveData) -> Iterator[ReportTable]:
    for score, outcomes in data.outcomes.items():
        for grouping, groups in _assign_groups(data, outcomes.events, "time").items():
            frame = summarize_groups(outcomes.events, groups).drop(columns="false_alarms_per_100_days")
            yield ReportTable(
                f"{'news2' if score == NEWS2 else 'alarms'}_by_{grouping}",
                f"{score}, by {grouping}",
                frame.reset_index(),
                formats=_FORMATS,
                part_of=_PART_OF,
                collapsed=score == NEWS2,
                note="A week is named by its Monday." if grouping == "week" else "",
            )


def _iter_calibration_blocks(data: ProspectiveData) -> Iterator[str | ReportTable | Plot]:
    scores = data.outcomes[MODEL].scores
    yield (
        f"The observed rate is the share of logged risks with an onset within {data.rule.horizon_hours:g} "
        "hours. The shift is the population stability index of the risks against the model's training data; "
        "it needs 30 patients, and is drift when over 0.25 and beyond sampling error."
    )
    # A bin has MIN_DISPLAYED_COUNT cases on average, so that no point describes one patient.
    if (bin_count := min(scores.loc[scores["label"], "patient_id"].nunique() // MIN_DISPLAYED_COUNT, 10)) > 1:
        from wardwatch.reporting.plots import plot_calibration_curve

        curve = compute_calibration_curve(scores["label"], scores["risk"], bin_count)
        yield Plot("calibration", "Logged risks against outcomes.", plot_calibration_curve({MODEL: curve}))
    for grouping, groups in _assign_groups(data, scores, "logged_at").items() if len(scores) else ():
        rows = [{grouping: group} | _summarize_risks(data, part) for group, part in scores.groupby(groups)]
        yield ReportTable(
            f"risks_by_{grouping}",
            f"Risks by {grouping}",
            pd.DataFrame(rows),
            derived=["observed_rate", "mean_risk", "risk_shift"],
            formats=_FORMATS,
            part_of={"patients_before_onset": "patients"},
        )


def _summarize_risks(data: ProspectiveData, scores: pd.DataFrame) -> dict[str, Any]:
    version = scores["model_version"].mode().iloc[0]
    profile = data.profiles.get(version)
    shift = compute_risk_shift(profile, scores[scores["model_version"] == version]) if profile else None
    return {
        "patients": scores["patient_id"].nunique(),
        "patients_before_onset": scores.loc[scores["label"], "patient_id"].nunique(),
        "mean_risk": scores["risk"].mean(),
        "observed_rate": scores["label"].mean(),
        "risk_shift": shift.observed if shift else np.nan,
        "drift": not shift.is_within_limits if shift else None,
    }


def _build_shadow_sections(data: ProspectiveData) -> list[Section]:
    """The newest shadow model is compared with the promoted ones over the time in which both were logged."""
    if data.shadow_logged.empty:
        return []
    version = data.shadow_logged["model_version"].iloc[-1]
    shadow_rows = data.shadow_logged[data.shadow_logged["model_version"] == version]
    # A stay that was open before the shadow started could have an alarm suppressed in one log alone.
    first_times = data.logged.groupby("id")["logged_at"].min()
    stay_ids = first_times.index[first_times >= shadow_rows["logged_at"].min()].intersection(
        shadow_rows["id"]
    )
    promoted_rows = data.logged[data.logged["logged_at"] <= shadow_rows["logged_at"].max()]
    ends = data.stays["end_at"].clip(upper=shadow_rows["logged_at"].max())
    shadow, promoted = (
        classify_logged_alarms(rows[rows["id"].isin(stay_ids)], ends, data.onsets, data.rule)
        for rows in (shadow_rows, promoted_rows)
    )
    if shadow.events.empty or promoted.events.empty:
        return [Section("Shadow model", [f"No stay that version {version} scored has a closed label yet."])]
    table = _build_comparison_table("shadow", "On the same stays", {"Shadow": shadow, "Promoted": promoted})
    differences = flatten_estimates(estimate_differences(shadow, promoted))
    is_withheld = table.suppression_mask[list(RATIOS)].any(axis=None)
    difference_table = ReportTable(
        "shadow_difference",
        "Shadow minus promoted",
        pd.DataFrame([differences]),
        formats=_FORMATS,
        withheld_rows=bool(is_withheld),
    )
    text = f"Version {version} scored beside the promoted model. Its alarms never reached the worklist."
    return [Section("Shadow model", [text, table, difference_table])]
