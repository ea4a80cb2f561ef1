"""A tick's outcome, and the periods that the ticks so far have covered."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

# After a longer pause, monitoring starts anew: nothing is caught up, and the report omits the pause.
MAX_PAUSE = timedelta(days=7)


@dataclass(frozen=True)
class Tick:
    """A row of ticks.parquet, up to `problem`."""

    tick_at: datetime
    is_replay: bool
    model_version: str | None = None
    open_stays: int = 0
    new_rows: int = 0
    new_alarms: int = 0
    problem: str | None = None
    """`stale_feed` or `broken_feed`."""
    message: str = ""
    """Not stored, since it may name an input file."""
    has_synthetic_model: bool = False


def find_periods(ticks: pd.DataFrame) -> pd.DataFrame:
    """Return `started_at` and `ended_at` of each run of ticks without a pause over MAX_PAUSE."""
    times = ticks["tick_at"].sort_values()
    periods = times.groupby((times.diff() > MAX_PAUSE).cumsum())
    return pd.DataFrame({"started_at": periods.min(), "ended_at": periods.max()})


def find_catch_up_start(ticks: pd.DataFrame, as_of: datetime, lookback: timedelta) -> datetime:
    """Return the time after which a tick logs the scoring times that the log lacks.

    That reaches back to the last healthy tick, and by `lookback` for late values, but never to a time before
    monitoring started, which would be scored in hindsight.
    """
    earlier = ticks[ticks["tick_at"] < as_of]
    if earlier.empty or as_of - earlier["tick_at"].max() > MAX_PAUSE:
        return as_of
    started_at = find_periods(earlier)["started_at"].max()
    healthy_at = max(earlier.loc[earlier["problem"].isna(), "tick_at"], default=started_at)
    return max(started_at, as_of - MAX_PAUSE, min(healthy_at, as_of - lookback))


def is_covered(ticks: pd.DataFrame, as_of: datetime) -> bool:
    """Whether the log is past `as_of`, so that a replay would put hindsight among its rows."""
    periods = find_periods(ticks)
    return bool(((periods["started_at"] <= as_of) & (as_of < periods["ended_at"])).any())
