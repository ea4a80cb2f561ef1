"""The study's settings with all defaults resolved, grouped by the steps that depend on them."""

import math

from pydantic import Field

from wardwatch.config.base import SettingsGroup
from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.studies.wearable.architecture import Architecture

# Folds are numbered from 1. Fold 0 is the deployed network, which has no test stays.
FINAL_FOLD = 0
MIN_STEPS = 10
MAX_MONITOR_SAMPLE_MINUTES = 10


class TrainingSettings(SettingsGroup):
    steps: int = Field(1000, ge=MIN_STEPS, description="The most batches that each network learns from.")
    windows_per_case: int = Field(
        1280, ge=1, description="The most windows drawn per septic stay, so a small cohort takes fewer steps."
    )
    teacher_weight: float = Field(
        0.75, ge=0, le=1, description="The teacher trees' share of each target. 0 trains on labels alone."
    )
    batch_size: int = Field(256, ge=4, description="Windows in a batch, half of them positive.")
    learning_rate: float = Field(0.01, gt=0, description="The peak of AdamW's cosine schedule.")
    weight_decay: float = Field(0.6, ge=0, description="AdamW's weight decay.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout before the dense layer.")
    sensor_bias: float = Field(
        0.1, ge=0, description="Random shift of a sign's window, in standard deviations."
    )
    sensor_noise: float = Field(0.1, ge=0, description="Random shift of each sample, in standard deviations.")

    def count_steps(self, case_count: int) -> int:
        """Return the number of batches for a training set with `case_count` septic stays."""
        step_limit = math.ceil(self.windows_per_case * case_count / (self.batch_size // 2))
        return min(self.steps, max(step_limit, MIN_STEPS))


class SearchSettings(SettingsGroup):
    trials: int = Field(30, ge=1, description="Architectures that the search job trains.")
    flash_kb: int = Field(128, gt=0, description="The most flash that a candidate may need.")
    ram_kb: int = Field(16, gt=0, description="The most RAM that a candidate may need.")


class SamplingSettings(SettingsGroup):
    """Lengths are in samples."""

    sample_minutes: int
    window: int
    first_sample: int
    strides: tuple[int, ...]
    carry_samples: tuple[int, ...]
    freshness: bool
    min_heart_rate_percent: int

    @property
    def planes(self) -> int:
        return len(VITAL_SIGNS) * (2 if self.freshness else 1)

    @property
    def scoring_stride(self) -> int:
        return math.gcd(*self.strides)

    def count_samples(self, hours: float) -> int:
        return math.ceil(hours * 60 / self.sample_minutes)


class ResolvedSettings(SettingsGroup):
    sampling: SamplingSettings
    architecture: Architecture
    training: TrainingSettings
    horizon_hours: int
    matched_onset_hours: tuple[int, int] | None
    is_published: bool
    folds: int
    seed: int
