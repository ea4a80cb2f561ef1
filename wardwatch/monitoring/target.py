"""A monitored study, with its settings resolved."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from wardwatch.config.loader import Config, Study
from wardwatch.config.monitoring import MonitoringSettings
from wardwatch.config.study_sources import resolve_study
from wardwatch.core.errors import WardwatchError
from wardwatch.studies.contract import load_study_plugin
from wardwatch.studies.prospective import ProspectiveScoring


@dataclass(frozen=True)
class MonitoredStudy:
    study: Study[Any]
    """On the monitored source alone."""
    settings: MonitoringSettings
    hooks: ProspectiveScoring

    @classmethod
    def from_config(cls, config: Config, name: str) -> MonitoredStudy:
        """Without a [monitoring.<study>] section, the defaults apply."""
        settings = config.monitoring.get(name, MonitoringSettings())
        if settings.source is None and name in config.studies and config.studies[name].is_pooled:
            raise WardwatchError(f"The study {name} reads several sources. Set monitoring.{name}.source.")
        study = resolve_study(config, name, settings.source)
        if not (hooks := load_study_plugin(name).prospective_scoring):
            raise WardwatchError(f"The study {name} raises no alarms over time, so it cannot be monitored.")
        if not study.source.traits.has_time_series:
            raise WardwatchError(
                f"The source {study.source.name} has no timed records. Set monitoring.{name}.source."
            )
        return cls(study, settings, hooks)

    @property
    def name(self) -> str:
        return self.study.name

    @property
    def time_zone(self) -> ZoneInfo:
        source_settings = self.study.source.settings
        file_zone = getattr(getattr(source_settings, "format", source_settings), "time_zone", None)
        return ZoneInfo(self.settings.time_zone or file_zone or "UTC")

    def convert_to_utc(self, time: datetime) -> datetime:
        """A time without an offset is in `time_zone`."""
        if time.tzinfo is None:
            time = time.replace(tzinfo=self.time_zone)
            if time.utcoffset() != time.replace(fold=1).utcoffset():
                raise WardwatchError(
                    f"{time:%Y-%m-%d %H:%M} is skipped or repeated when clocks change in {self.time_zone}. "
                    "Add its offset from UTC, such as +01:00."
                )
        return time.astimezone(UTC)
