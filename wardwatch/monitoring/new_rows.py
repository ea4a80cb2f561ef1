"""Decides which of a tick's rows the log lacks, and which of those raise an alarm."""

from collections import defaultdict

import pandas as pd

from wardwatch.monitoring.prediction_log import MonitoringStatus

_STATE_COLUMNS = ["id", "status", "department", "model_version", "hours", "risk", "positive"]


def select_new_rows(rows: pd.DataFrame, logged: pd.DataFrame, silence_hours: float) -> pd.DataFrame:
    """Return the rows to append, with `alarm`. `rows` are one tick's, and `logged` the log of their stays.

    A scoring time is logged once, whatever arrives for it later. A stay's current row is logged only if it
    differs from the last one, so a tick that learns nothing adds nothing.
    """
    rows = rows.drop_duplicates(["id", "scored_at"], keep="last")
    rows = rows[~_build_keys(rows).isin(_build_keys(logged))]
    logged_alarms = logged[logged["alarm"]]
    # The log is ahead of the tick in a replay of an earlier period, or if the clock was set back.
    logged = logged[logged["logged_at"] <= rows["logged_at"].max()] if len(rows) else logged
    earlier_rows = pd.concat([logged[["scored_at", *_STATE_COLUMNS]], rows[~rows["is_current"]]])
    last_rows = earlier_rows.sort_values("scored_at", kind="stable").drop_duplicates("id", keep="last")
    is_unchanged = rows["is_current"] & _build_states(rows).isin(_build_states(last_rows))
    rows = rows[~is_unchanged].sort_values(["scored_at", "id"], ignore_index=True)
    return rows.assign(alarm=_suppress_triggers(rows, logged_alarms, silence_hours))


def _build_keys(rows: pd.DataFrame) -> pd.MultiIndex:
    """A tick that failed leaves its time free, so that it can be repeated with mended files."""
    is_broken = rows["status"] == MonitoringStatus.BROKEN_FEED
    return pd.MultiIndex.from_arrays([rows["id"], rows["scored_at"], is_broken])


def _build_states(rows: pd.DataFrame) -> pd.Series:
    # The hour of a row without a risk says nothing new. Rounding absorbs the order of floating-point sums.
    states = rows[_STATE_COLUMNS].assign(
        hours=rows["hours"].where(rows["risk"].notna()),
        risk=rows["risk"].astype(float).round(9),
        positive=rows["positive"].astype("boolean"),
    )
    values = states.astype(object).where(states.notna(), None)
    return pd.Series(list(values.itertuples(index=False, name=None)), rows.index, dtype=object)


def _suppress_triggers(rows: pd.DataFrame, logged_alarms: pd.DataFrame, silence_hours: float) -> pd.Series:
    """A logged alarm also suppresses earlier times, or a late value would repeat it."""
    silence, alarm_times = pd.Timedelta(hours=silence_hours), defaultdict(list)
    for stay_id, time in zip(logged_alarms["id"], logged_alarms["scored_at"], strict=True):
        alarm_times[stay_id].append(time)
    alarm_indices = []
    for index, stay_id, time in rows.loc[rows["is_triggered"], ["id", "scored_at"]].itertuples():
        if all(abs(time - alarm_time) >= silence for alarm_time in alarm_times[stay_id]):
            alarm_times[stay_id].append(time)
            alarm_indices.append(index)
    return pd.Series(rows.index.isin(alarm_indices), rows.index)
