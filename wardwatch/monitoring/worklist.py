"""worklist.html: the open stays by ward, with their current risks and logged alarms."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from wardwatch.monitoring.expiry import EXPIRY_SCRIPT, EXPIRY_SCRIPT_SOURCE
from wardwatch.monitoring.prediction_log import MonitoringFiles
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.monitoring.ticks import Tick
from wardwatch.reporting.pages import PageTemplate
from wardwatch.storage.home import Home

TEMPLATE = Path(__file__).parent / "templates" / "worklist.html"
TREND_HOURS = 24
UNKNOWN_WARD = "Ward not recorded"
STATUS_TEXTS = {
    "no_usable_value": "No usable value has been recorded.",
    "too_short": "The stay is still too short for a first score.",
    "not_in_cohort": "The model is not for this patient.",
    "signal_lost": "Too few heart rates in the model's window.",
    "stale_data": "No recent vital sign.",
    "stale_feed": "The feed is stale.",
    "broken_feed": "The feed is broken.",
}


@dataclass(frozen=True)
class Trend:
    points: str
    """An SVG polyline in a box of 100 by 24, whose height is at least 10 percentage points of risk."""
    first_risk: float
    hours: float


def write_worklist(home: Home, target: MonitoredStudy, tick: Tick) -> None:
    files = MonitoringFiles(home, target.name)
    stays = files.open_stays.read_rows()
    logged = files.predictions.read_stays(stays["id"])
    logged = logged[logged["logged_at"] <= tick.tick_at].sort_values("scored_at", kind="stable")
    # An alarm stays listed until discharge, whatever the risk does afterwards.
    alarms = logged[logged["alarm"]].drop_duplicates("id", keep="last").set_index("id")
    stays = stays.assign(
        **{
            f"alarm_{name}": alarms[name].reindex(stays["id"]).array
            for name in ("logged_at", "risk", "reasons")
        },
        department=stays["department"].fillna(UNKNOWN_WARD),
        age_hours=(tick.tick_at - stays["last_value_at"]) / timedelta(hours=1),
        has_alarm=stays["id"].isin(alarms.index),
    )
    stays = stays.sort_values(["has_alarm", "risk", "id"], ascending=[False, False, True])
    wards: dict[str, list[dict[Any, Any]]] = {}
    for stay in stays.astype(object).where(stays.notna(), None).to_dict("records"):
        wards.setdefault(stay["department"], []).append(stay)
    PageTemplate(TEMPLATE).write_page(
        files.worklist,
        title=f"Worklist: {target.name}",
        synthetic=target.study.synthetic,
        tick=tick,
        wards=dict(sorted(wards.items())),
        alarm_count=len(alarms),
        unscored_count=int(stays["risk"].isna().sum()),
        has_news2=bool(stays["news2"].notna().any()),
        trends=_build_trends(logged, tick),
        status_texts=STATUS_TEXTS,
        format_time=lambda time: f"{time.astimezone(target.time_zone):%Y-%m-%d %H:%M %Z}",
        max_age_minutes=target.settings.max_page_age_minutes,
        script=EXPIRY_SCRIPT,
        script_source=EXPIRY_SCRIPT_SOURCE,
    )


def _build_trends(logged: pd.DataFrame, tick: Tick) -> dict[str, Trend]:
    """Only the current model's risks are compared, since another's have another scale."""
    rows = logged.assign(age_hours=(tick.tick_at - logged["scored_at"]) / timedelta(hours=1))
    rows = rows[rows["risk"].notna() & (rows["age_hours"] <= TREND_HOURS)]
    rows = rows[rows["model_version"] == tick.model_version]
    all_ages, all_risks, trends = rows["age_hours"].to_numpy(), rows["risk"].to_numpy(), {}
    for stay_id, indices in rows.groupby("id").indices.items():
        if len(indices) > 1:
            ages, risks = all_ages[indices], all_risks[indices]
            xs, ys = 100 * (1 - ages / TREND_HOURS), 23 - 22 * risks / max(risks.max(), 0.1)
            points = " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
            trends[str(stay_id)] = Trend(points, float(risks[0]), float(ages[0]))
    return trends
