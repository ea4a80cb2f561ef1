"""The log's rules, on plain frames."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wardwatch.config.loader import read_config
from wardwatch.config.monitoring import MonitoringSettings
from wardwatch.core.errors import WardwatchError
from wardwatch.metrics.alarm_suppression import compute_alarm_mask
from wardwatch.monitoring.new_rows import select_new_rows
from wardwatch.monitoring.prediction_log import PREDICTION_SCHEMA
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.monitoring.tick_scores import compute_max_feed_age_hours
from wardwatch.monitoring.ticks import find_catch_up_start, is_covered

START = datetime(2024, 5, 6, tzinfo=UTC)
SILENCE_HOURS = 6


def to_time(hours):
    return START + timedelta(hours=hours)


def apply_tick(log, risks, now, model_version="a"):
    """`risks` are one stay's by hour, as known at `now`. A risk of 0.5 or more is a trigger."""
    hours = [*sorted(risks), max(risks)]
    rows = pd.DataFrame({"hours": hours, "risk": [risks[hour] for hour in hours]}, dtype=float).assign(
        id="stay",
        scored_at=[*map(to_time, hours[:-1]), to_time(now)],
        is_current=[False] * len(risks) + [True],
        positive=lambda rows: rows["risk"] >= 0.5,
        is_triggered=lambda rows: rows["positive"],
        status="scored",
        department=None,
        model_version=model_version,
        logged_at=to_time(now),
    )
    log = PREDICTION_SCHEMA.empty_table().to_pandas() if log is None else log
    new_rows = select_new_rows(rows, log, SILENCE_HOURS)
    return pd.concat([log, new_rows], ignore_index=True) if len(log) else new_rows


def list_alarm_hours(log):
    return log.loc[log["alarm"], "hours"].tolist()


def test_a_correction_neither_removes_nor_repeats_an_alarm():
    log = apply_tick(None, {1: 0.9}, now=1)
    log = apply_tick(log, {1: 0.1}, now=1.5)
    log = apply_tick(log, {1: 0.1, 2: 0.9}, now=2)

    assert log["risk"].tolist() == [0.9, 0.1, 0.9]
    assert list_alarm_hours(log) == [1]


@pytest.mark.parametrize(("hour", "expected"), [(4, [10, 4]), (5, [10]), (15, [10]), (16, [10, 16])])
def test_a_logged_alarm_suppresses_both_earlier_and_later_times(hour, expected):
    log = apply_tick(apply_tick(None, {10: 0.9}, now=10), {10: 0.9, hour: 0.9}, now=max(hour, 11))
    assert list_alarm_hours(log) == expected


def test_another_model_adds_a_row_but_no_second_alarm():
    log = apply_tick(apply_tick(None, {1: 0.9}, now=1), {1: 0.9}, now=2, model_version="b")
    assert log[["model_version", "alarm"]].to_numpy().tolist() == [["a", True], ["b", False]]


def test_a_clock_that_is_set_back_repeats_no_alarm():
    log = apply_tick(apply_tick(None, {3: 0.9}, now=3), {2: 0.9}, now=2.5)
    assert list_alarm_hours(log) == [3]


@settings(max_examples=25)
@given(
    st.dictionaries(st.integers(0, 20), st.tuples(st.floats(0, 1), st.integers(0, 4)), min_size=1, max_size=6)
)
def test_delayed_and_repeated_scores_are_each_logged_once(scores):
    log = None
    for now in sorted({hour + delay for hour, (_, delay) in scores.items()}):
        known = {hour: risk for hour, (risk, delay) in scores.items() if hour + delay <= now}
        log = apply_tick(log, known, now + 0.5)
        assert len(apply_tick(log, known, now + 0.75)) == len(log)

    log = log.sort_values("scored_at")
    assert log["risk"].tolist() == [scores[hour][0] for hour in sorted(scores)]
    alarm_hours = pd.Series(list_alarm_hours(log))
    assert (alarm_hours.diff().dropna() >= SILENCE_HOURS).all()
    assert all((alarm_hours - hour).abs().min() < SILENCE_HOURS for hour in log.loc[log["positive"], "hours"])
    if log["logged_at"].is_monotonic_increasing:
        assert log["alarm"].tolist() == list(compute_alarm_mask(log["id"], log["hours"], log["positive"], 6))


def test_catching_up_reaches_the_last_healthy_tick_but_not_before_monitoring_started():
    ticks = pd.DataFrame({"tick_at": map(to_time, [0, 20, 40]), "problem": [None, None, "broken_feed"]})
    lookback = timedelta(hours=12)

    assert find_catch_up_start(ticks[:0], to_time(5), lookback) == to_time(5)
    assert find_catch_up_start(ticks[:1], to_time(5), lookback) == to_time(0)
    assert find_catch_up_start(ticks[:2], to_time(21), lookback) == to_time(9)
    assert find_catch_up_start(ticks, to_time(41), lookback) == to_time(20)
    assert find_catch_up_start(ticks, to_time(400), lookback) == to_time(400)
    assert [is_covered(ticks, to_time(hours)) for hours in (-1, 0, 39, 40)] == [False, True, True, False]


@pytest.mark.parametrize(("open_stay_count", "expected"), [(0, 12), (1, 12), (10, 5.986), (1000, 4)])
def test_a_feed_of_few_stays_may_be_silent_for_longer(open_stay_count, expected):
    assert compute_max_feed_age_hours(MonitoringSettings(), open_stay_count) == pytest.approx(
        expected, abs=1e-3
    )


def test_times_are_in_the_zone_of_the_files_and_a_repeated_hour_needs_an_offset(tmp_path):
    file = tmp_path / "wardwatch.toml"
    file.write_text('[sources.ehr]\npath = "raw"\nformat.time_zone = "Europe/Zurich"')
    target = MonitoredStudy.from_config(read_config(file), "ward")

    assert target.convert_to_utc(datetime(2024, 10, 27, 1, 30)) == datetime(2024, 10, 26, 23, 30, tzinfo=UTC)
    assert target.convert_to_utc(datetime(2024, 10, 27, 3, 30)) == datetime(2024, 10, 27, 2, 30, tzinfo=UTC)
    with pytest.raises(WardwatchError, match="skipped or repeated"):
        target.convert_to_utc(datetime(2024, 10, 27, 2, 30))
