"""The settings of the wearable study."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt

from wardwatch.config.base import Rows, SettingsGroup, StudyInputs, StudySettings
from wardwatch.config.labels import LabelSettings
from wardwatch.config.traits import SourceTraits
from wardwatch.core.errors import WardwatchError
from wardwatch.firmware.board import Board
from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.studies.wearable.architecture import (
    HOURLY_ARCHITECTURE,
    PUBLISHED_ARCHITECTURE,
    Architecture,
)
from wardwatch.studies.wearable.resolved_settings import (
    MAX_MONITOR_SAMPLE_MINUTES,
    ResolvedSettings,
    SamplingSettings,
    SearchSettings,
    TrainingSettings,
)

_MONITOR_DEFAULTS = {
    "window_hours": 4,
    "stride_minutes": (10, 30, 60),
    "carry_minutes": (30, 60, 60, 30, 30, 240),
    "freshness": False,
    "pad_early_windows": False,
    "min_heart_rate_percent": 50,
    "architecture": PUBLISHED_ARCHITECTURE,
}
_ICU_CHART_DEFAULTS = {
    "window_hours": 24,
    "stride_minutes": (60, 120, 180),
    "carry_minutes": (120, 120, 120, 120, 120, 360),
    "freshness": True,
    "pad_early_windows": True,
    "min_heart_rate_percent": 50,
    "architecture": HOURLY_ARCHITECTURE,
}
# Wards take vital signs a few times a day.
_WARD_CHART_DEFAULTS = _ICU_CHART_DEFAULTS | {
    "carry_minutes": (720,) * len(VITAL_SIGNS),
    "min_heart_rate_percent": 4,
}


class CohortRules(SettingsGroup):
    """Inclusion criteria. The defaults are the paper's."""

    min_age_years: NonNegativeInt = Field(18, description="Younger patients are excluded.")
    min_stay_hours: NonNegativeInt = Field(24, description="Shorter stays are excluded.")
    antibiotic_free_hours: NonNegativeInt = Field(
        7, description="Stays with an earlier antibiotic are excluded."
    )
    earliest_onset_hours: NonNegativeInt = Field(4, description="Stays with an earlier onset are excluded.")


_NO_EXCLUSIONS = CohortRules(
    min_age_years=0, min_stay_hours=0, antibiotic_free_hours=0, earliest_onset_hours=0
)


class Settings(StudySettings):
    can_pool_sources = True

    source: str | tuple[str, ...] = Field(description="The name of a configured source, or a list of them.")
    sample_minutes: int | None = Field(
        None,
        ge=1,
        le=60,
        description="The step: up to 10 is monitor data, more a chart. Unset: the monitor's step, or 60.",
    )
    window_hours: int | None = Field(
        None, ge=1, le=168, description="What the network sees. Unset: 4 for monitor data, 24 for a chart."
    )
    stride_minutes: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] | None = Field(
        None,
        description="Times between inferences to choose among. Unset: 10, 30, 60; for a chart 60, 120, 180.",
    )
    carry_minutes: Annotated[tuple[NonNegativeInt, ...], Field(min_length=6, max_length=6)] | None = Field(
        None, description=f"How long a reading stands in for missing ones, for {', '.join(VITAL_SIGNS)}."
    )
    freshness: bool | None = Field(
        None, description="Tell the network which readings are new. Unset: only for a chart."
    )
    pad_early_windows: bool | None = Field(
        None, description="Score before the first window is full. Unset: only for a chart."
    )
    min_heart_rate_percent: int | None = Field(
        None,
        ge=0,
        le=100,
        description="With fewer heart rates in a window, the signal is lost. Unset: 50; on wards 4.",
    )
    horizon_hours: PositiveInt = Field(12, description="Windows this close to onset are positive.")
    published_protocol: bool = Field(
        False,
        description="Label, train and test as the paper did: its label, every window of a case as positive, "
        "its fixed alarm rule, and retrospective controls from admission.",
    )
    folds: int = Field(5, ge=2, le=20, description="Cross-validation folds.")
    seed: NonNegativeInt = Field(0, description="Seeds the folds, the matching and the training.")
    architecture: Architecture | None = Field(
        None,
        description="Unset: the published shape for monitor data, one branch of three blocks for a chart.",
    )
    cohort: CohortRules | None = Field(
        None, description="Unset: the published rules, except that a preselected cohort keeps every stay."
    )
    label: LabelSettings = Field(LabelSettings(), description="The definition of sepsis.")
    training: TrainingSettings = Field(TrainingSettings(), description="How each network is trained.")
    search: SearchSettings = Field(SearchSettings(), description="The architecture search, a separate job.")
    board: Board = Field(Board(), description="The microcontroller that the model must fit.")

    def get_label_settings(self, traits: SourceTraits) -> LabelSettings:
        """Return `label`; the published protocol defaults to hourly_rise unless labels are supplied."""
        if (
            self.published_protocol
            and not self.label.definition
            and self.label.get_definition(traits) != "supplied"
        ):
            return self.label.model_copy(update={"definition": "hourly_rise"})
        return self.label

    def get_inputs(self, traits: SourceTraits) -> StudyInputs:
        return self.get_label_settings(traits).add_inputs(
            StudyInputs(concepts=VITAL_SIGNS, required=VITAL_SIGNS), traits
        )

    def list_dbt_models(self, traits: SourceTraits) -> list[str]:
        return ["wearable_vitals", "wearable_cohort", "wearable_teacher_features", "news2"]

    def get_model_substitutions(self, traits: SourceTraits) -> Mapping[str, str]:
        return self.get_label_settings(traits).get_model_substitutions(traits)

    def get_sql_settings(self, traits: SourceTraits) -> Mapping[str, Rows]:
        sampling = self.resolve_settings(traits).sampling
        cohort = self.cohort or (_NO_EXCLUSIONS if traits.is_preselected else CohortRules())
        rules = {**dict(cohort), "horizon_hours": self.horizon_hours, "first_sample": sampling.first_sample}
        return {
            "wearable_sampling": [{"sample_minutes": sampling.sample_minutes}],
            "wearable_rules": [rules],
            **self.get_label_settings(traits).get_sql_settings(traits),
        }

    def resolve_common_settings(self, source_traits: Iterable[SourceTraits]) -> ResolvedSettings:
        """Return the settings of one network for all sources, whose defaults must agree."""
        first, *others = configs = [self.resolve_settings(traits) for traits in source_traits]
        if any(
            (first.sampling, first.architecture) != (other.sampling, other.architecture) for other in others
        ):
            raise WardwatchError(
                "studies.wearable: its sources have different defaults, but one network reads them all. "
                "Set sample_minutes; for wards together with intensive care, also set carry_minutes and "
                "min_heart_rate_percent."
            )
        # Controls must exist at the matched times in the source whose records are truncated first.
        truncated = [config for config in configs if config.matched_onset_hours]
        return min(truncated, key=lambda config: config.matched_onset_hours or (), default=first)

    def resolve_settings(self, traits: SourceTraits) -> ResolvedSettings:
        """Return these settings with each unset value replaced by its default for a source's `traits`."""
        bin_minutes, record_hours = traits.monitor_sample_minutes, traits.control_record_hours
        step_minutes = self.sample_minutes or bin_minutes or 60
        if bin_minutes and step_minutes % bin_minutes:
            raise WardwatchError(
                f"studies.wearable: the source has {bin_minutes}-minute bins, "
                f"so sample_minutes must be a multiple of {bin_minutes}."
            )
        chart_defaults = _WARD_CHART_DEFAULTS if traits.care_setting == "hospital" else _ICU_CHART_DEFAULTS
        defaults = _MONITOR_DEFAULTS if step_minutes <= MAX_MONITOR_SAMPLE_MINUTES else chart_defaults
        values: dict[str, Any] = defaults | {name: value for name, value in self if value is not None}
        window = _convert_to_samples("window_hours", values["window_hours"] * 60, step_minutes)
        if window < values["architecture"].min_window:
            raise WardwatchError(
                f"studies.wearable: the architecture pools {values['architecture'].min_window} samples "
                f"into one, but the window has {window}. Lengthen window_hours or use fewer blocks."
            )
        strides = {
            _convert_to_samples("stride_minutes", minutes, step_minutes)
            for minutes in values["stride_minutes"]
        }
        return ResolvedSettings(
            sampling=SamplingSettings(
                sample_minutes=step_minutes,
                window=window,
                first_sample=1 if values["pad_early_windows"] else window,
                strides=tuple(sorted(strides)),
                carry_samples=tuple(minutes // step_minutes for minutes in values["carry_minutes"]),
                freshness=values["freshness"],
                min_heart_rate_percent=values["min_heart_rate_percent"],
            ),
            architecture=values["architecture"],
            training=self.training,
            horizon_hours=self.horizon_hours,
            # A case whose onset is later than the truncated records' end has no comparable controls.
            matched_onset_hours=(8, record_hours - 2) if record_hours else None,
            is_published=self.published_protocol,
            folds=self.folds,
            seed=self.seed,
        )


def _convert_to_samples(setting: str, minutes: int, step_minutes: int) -> int:
    if minutes % step_minutes:
        raise WardwatchError(
            f"studies.wearable: {setting} must be a whole number of {step_minutes}-minute samples."
        )
    return minutes // step_minutes
