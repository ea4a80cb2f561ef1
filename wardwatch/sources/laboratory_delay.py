"""The delay assumed for a laboratory result whose time of availability is not recorded."""

from pydantic import Field

from wardwatch.config.base import SourceSettings

DELAY_TABLE = "laboratory_delay"
"""The name of the dbt settings table, which has one row and the column `minutes`."""


class LaboratorySourceSettings(SourceSettings):
    """The settings of a source in which a laboratory result can have no `available_at`."""

    # docs/reference/data.md gives the measurement behind the default.
    laboratory_delay_minutes: int = Field(
        120,
        ge=0,
        le=7 * 24 * 60,
        description="A laboratory result with no time of availability is known this long after its draw.",
    )


def get_delay_minutes(settings: SourceSettings) -> int | None:
    """Return None for a source whose results always have a time of availability."""
    return settings.laboratory_delay_minutes if isinstance(settings, LaboratorySourceSettings) else None
