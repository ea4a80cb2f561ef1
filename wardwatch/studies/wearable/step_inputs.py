"""Loads the cohort's vital signs from a step's inputs."""

from pathlib import Path

from wardwatch.storage.steps import StepContext
from wardwatch.studies.wearable.cohort import Split, load_series
from wardwatch.studies.wearable.keys import COHORT, TEACHER_FEATURES, VITALS
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.series import VitalSeries


def load_input_series(step: StepContext) -> VitalSeries:
    vitals_path = step.inputs[VITALS].get_table_path()
    return step.get_cached("series", lambda: load_series(step.read_frame(COHORT), vitals_path))


def get_teacher_features_path(step: StepContext) -> Path:
    return step.inputs[TEACHER_FEATURES].get_table_path()


def load_split(step: StepContext, config: ResolvedSettings, fold: int) -> Split:
    return Split.from_series(load_input_series(step), config, fold)
