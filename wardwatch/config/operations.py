"""The [operations] and [retraining.<study>] sections. None of them changes a table or a model."""

from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, model_validator

from wardwatch.config.base import HomePath, SettingsGroup

# The two forms that Dagster accepts.
Owner = Annotated[str, Field(pattern=r"^(team:\w+|[^@\s]+@[^@\s]+\.[^@\s]+)$")]
PromotionDecision = Literal["promoted", "held", "rejected"]


def _validate_cron(cron: str) -> str:
    if len(cron.split()) != 5:
        raise ValueError("give five fields: minute, hour, day of month, month and day of week")
    return cron


def _validate_time_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("not a time zone. Give a name such as Europe/Zurich")
    return name


Cron = Annotated[str, AfterValidator(_validate_cron)]
TimeZone = Annotated[str, AfterValidator(_validate_time_zone)]


class OperationsSettings(SettingsGroup):
    """How this installation runs."""

    owner: Owner = Field(
        "team:data", description="Who answers for the assets: an e-mail address or team:NAME."
    )
    webhook_url: str | None = Field(
        None,
        pattern=r"^https?://",
        description="Told of failed runs and checks, stale feeds, drift and models not promoted.",
    )
    keep_models: int = Field(
        5, ge=1, description="Each study's newest models that are kept, with their tables."
    )
    keep_days: float = Field(
        7, ge=0, description="How long a replaced table stays for those still reading it."
    )
    parallel_steps: int = Field(
        1, ge=1, description="Steps run at once on one machine. Each may use every core."
    )
    sql_memory_gb: float | None = Field(
        None,
        ge=0.25,
        description="DuckDB's memory, shared among parallel_steps. By default, half of the machine's.",
    )
    postgres_url: str | None = Field(
        None,
        pattern=r"^postgresql://",
        description="Keeps Dagster's history in PostgreSQL instead of SQLite.",
    )
    redis_url: str | None = Field(
        None, pattern=r"^rediss?://", description="Runs steps on Celery workers, through this Redis."
    )
    lost_worker_minutes: float = Field(
        60, gt=0, description="A step unfinished after this long goes to another worker. Exceed your longest."
    )
    scratch: HomePath | None = Field(None, description="A directory on local disk for temporary files.")

    @property
    def is_parallel(self) -> bool:
        return bool(self.redis_url) or self.parallel_steps > 1

    @model_validator(mode="after")
    def _require_postgres_with_redis(self) -> Self:
        if self.redis_url and not self.postgres_url:
            raise ValueError("redis_url needs postgres_url too, since workers cannot share SQLite")
        return self


class RetrainingSettings(SettingsGroup):
    """When a study is retrained, and when the new model replaces the promoted one."""

    owner: Owner | None = Field(
        None, description="Who answers for this study's assets, if not the general owner."
    )
    cron: Cron | None = Field(None, description='When to retrain, such as "0 2 * * 0" for Sundays at 02:00.')
    time_zone: TimeZone = Field("UTC", description="The time zone of cron, such as Europe/Zurich.")
    on_delivery: bool = Field(False, description="Retrain when new raw files have arrived in full.")
    quiet_minutes: float = Field(10, ge=0, description="A delivery is complete once unchanged for this long.")
    marker_file: str | None = Field(
        None, description="If set, it also needs a file of this name, written last."
    )
    delivery_retries: int = Field(
        3, ge=0, description="How many times a delivery is run again after its run has failed."
    )
    retry_minutes: float = Field(15, ge=0, description="The delay between a failed run and its retry.")
    needs_approval: bool = Field(False, description="Hold every model until a person promotes it.")
    auroc_margin: float = Field(
        0.02, ge=0, lt=0.5, description="How much AUROC a new model may, at worst, lose."
    )
    calibration_margin: float = Field(
        0.1, ge=0, description="How much calibration error a new model may gain, relative to the label rate."
    )
    fewest_cases: int = Field(
        30, ge=2, description="With fewer cases or controls to compare on, a person decides."
    )
