"""The prospective report against worked values."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from wardwatch.config.loader import read_config
from wardwatch.monitoring.outcomes import classify_logged_alarms, simulate_news2_alarms
from wardwatch.monitoring.profiles import Profile
from wardwatch.monitoring.prospective_report import ProspectiveData, build_report
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.studies.prospective import AlarmRule

RULE = AlarmRule(silence_hours=48, horizon_hours=48)
# By stay: the hours of its alarm, its onset and the end of its time at risk. Each is logged every 12 hours.
STAYS = {
    "timely": (24, 36, 36),
    "at_horizon": (12, 60, 60),
    "too_early": (0, 60, 60),
    "at_onset": (24, 24, 24),
    "false": (12, None, 48),
    "quiet": (None, None, 12),
}


def to_times(hours):
    return (datetime(2024, 5, 6, tzinfo=UTC) + pd.to_timedelta(hours, "h")).dt.as_unit("us")


def build_inputs(copies=1):
    stays = pd.DataFrame(
        [(f"{name}-{copy}", *hours) for name, hours in STAYS.items() for copy in range(copies)],
        columns=["id", "alarm_hours", "onset_hours", "end_hours"],
    )
    logged = stays.merge(pd.DataFrame({"hours": range(0, 96, 12)}), how="cross")
    alarms, times = logged["hours"] == logged["alarm_hours"], to_times(logged["hours"])
    logged = logged.assign(
        patient_id=logged["id"],
        scored_at=times,
        logged_at=times,
        alarm=alarms,
        risk=0.1 + 0.4 * alarms,
        news2=5.0,
        department="<b>East</b>",
        model_version="a",
    )
    onsets = stays[["id"]].assign(onset_at=to_times(stays["onset_hours"])).dropna()
    return logged, to_times(stays["end_hours"]).set_axis(stays["id"]), onsets


def compute_metrics(logged, ends, onsets):
    estimates = classify_logged_alarms(logged, ends, onsets, RULE).estimate_metrics()
    return {name: estimate.value for name, estimate in estimates.items()}


def test_alarms_are_true_only_within_the_horizon_and_before_the_onset():
    # 240 hours at risk have four alarms, two of them true, and four onsets.
    assert compute_metrics(*build_inputs()) == pytest.approx(
        {
            "sensitivity": 0.5,
            "ppv": 0.5,
            "alarms_per_100_days": 40,
            "false_alarms_per_100_days": 20,
            "median_lead_hours": 30,
        }
    )


def test_an_alarm_counts_from_when_it_was_logged():
    logged, ends, onsets = build_inputs()
    logged.loc[logged["alarm"] & (logged["id"] == "timely-0"), "logged_at"] += pd.Timedelta(hours=13)
    assert compute_metrics(logged, ends, onsets)["sensitivity"] == 0.25


def test_news2_is_suppressed_as_the_model_is():
    logged, ends, onsets = build_inputs()
    # Every stay alarms at hour 0, and the two that last 60 hours and the one of 48 again at hour 48.
    metrics = compute_metrics(simulate_news2_alarms(logged, RULE), ends, onsets)
    assert (metrics["sensitivity"], metrics["ppv"]) == pytest.approx((1, 4 / 9))


@pytest.mark.parametrize("copies", [1, 12])
def test_the_report_compares_the_shadow_and_hides_small_counts(copies, tmp_path):
    (tmp_path / "wardwatch.toml").write_text('[sources.ehr]\npath = "raw"')
    logged, ends, onsets = build_inputs(copies)
    training_scores = logged[["id"]].assign(risk=logged["risk"] / 100)
    data = ProspectiveData(
        target=MonitoredStudy.from_config(read_config(tmp_path / "wardwatch.toml"), "ward"),
        rule=RULE,
        logged=logged,
        shadow_logged=simulate_news2_alarms(logged, RULE).assign(model_version="b"),
        ticks=pd.DataFrame({"tick_at": logged["logged_at"].unique(), "is_replay": False, "problem": None}),
        stays=ends.to_frame("end_at").assign(sex="female", age_years=70),
        onsets=onsets,
        expected={"sensitivity": 0.61},
        profiles={"a": Profile.from_tables({"scores": training_scores})},
    )
    build_report(data).write_files(tmp_path)

    page = (tmp_path / "report.html").read_text()
    assert json.loads((tmp_path / "metrics.json").read_text())["headline"]["sensitivity"] == 0.5
    assert pd.read_csv(tmp_path / "shadow_difference.csv")["sensitivity"].tolist() == [0.5]
    assert pd.read_csv(tmp_path / "alarms_by_ward.csv")["onsets"].tolist() == [4 * copies]
    assert ("An alarm preceded 50%" in page, "&lt;11" in page) == (copies > 1, copies == 1)
    assert pd.read_csv(tmp_path / "risks_by_week.csv")["drift"].eq(True).all() == (copies > 1)
    assert "61%" in page
    assert "<b>East" not in page
