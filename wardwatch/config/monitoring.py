"""The [monitoring.<study>] section."""

from pydantic import Field

from wardwatch.config.base import SettingsGroup
from wardwatch.config.operations import Cron, TimeZone


class MonitoringSettings(SettingsGroup):
    """When a study's promoted model scores the open stays, and when their data is too old to score."""

    source: str | None = Field(None, description="The source to score, if not the study's own.")
    cron: Cron | None = Field(None, description='When to score, such as "*/15 * * * *" for every 15 minutes.')
    time_zone: TimeZone | None = Field(
        None, description="The time zone of cron, --as-of and the pages, if not that of the source's files."
    )
    on_delivery: bool = Field(False, description="Score when new raw files have arrived in full.")
    quiet_minutes: float = Field(1, ge=0, description="A delivery is complete once unchanged for this long.")
    marker_file: str | None = Field(
        None, description="If set, it also needs a file of this name, written last."
    )
    shadow: str | None = Field(
        None, description='A second model to score with: its version, or "held" for the newest held one.'
    )
    max_value_age_hours: float = Field(
        12, gt=0, description="A stay whose newest vital sign is older has no risk, and is listed as such."
    )
    max_feed_age_hours: float | None = Field(
        None,
        gt=0,
        description="The feed is stale once no open stay has a newer vital sign. Unset: 4, "
        "or up to max_value_age_hours while few stays are open.",
    )
    max_page_age_minutes: float = Field(
        90, gt=0, description="The worklist hides its risks this long after its tick. Exceed cron's interval."
    )
