"""The results of a check, as they are stored and shown."""

from pydantic import BaseModel, ConfigDict, Field


class ExpectationResult(BaseModel):
    """A count or fraction with its limits. It is shown in Dagster, so it is never one patient's value."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    subject: str
    observed: float
    minimum: float | None = None
    maximum: float | None = None
    group: str = "all"
    setting: str | None = None
    """The key in wardwatch.toml that changes the limit."""
    remedy: str | None = None
    """How to mend the data, where changing the limit would not."""

    @property
    def is_within_limits(self) -> bool:
        is_above = self.minimum is None or self.observed >= self.minimum
        return is_above and (self.maximum is None or self.observed <= self.maximum)

    @property
    def observed_text(self) -> str:
        return f"{round(self.observed, 4):,.10g}"

    @property
    def limits_text(self) -> str:
        bounds = {"at least": self.minimum, "at most": self.maximum}
        return " and ".join(
            f"{label} {round(limit, 4):,.10g}" for label, limit in bounds.items() if limit is not None
        )

    def __str__(self) -> str:
        location = "" if self.group == "all" else f" at {self.group}"
        setting = f" (setting {self.setting})" if self.setting else ""
        text = f"{self.subject}{location} is {self.observed_text}, and should be {self.limits_text}{setting}"
        return f"{text}: {self.remedy}" if self.remedy else text


class CheckResult(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants", validate_by_name=True, serialize_by_alias=True)

    failed: list[ExpectationResult]
    succeeded: list[ExpectationResult] = Field(validation_alias="met", serialization_alias="met")

    @property
    def passed(self) -> bool:
        return not self.failed

    def __str__(self) -> str:
        if self.passed:
            return f"All {len(self.succeeded)} expectations are met."
        suffix = f"; and {len(self.failed) - 3} more" if len(self.failed) > 3 else ""
        return f"{'; '.join(map(str, self.failed[:3]))}{suffix}."
