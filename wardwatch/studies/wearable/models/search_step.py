"""Stores the trials of the architecture search."""

from wardwatch.storage.steps import StepContext
from wardwatch.studies.wearable.models.search import search_architectures, write_results
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings
from wardwatch.studies.wearable.settings import SearchSettings
from wardwatch.studies.wearable.step_inputs import get_teacher_features_path, load_input_series


def store_trials(step: StepContext, config: ResolvedSettings, budget: SearchSettings) -> None:
    trials = search_architectures(load_input_series(step), get_teacher_features_path(step), config, budget)
    step.metadata.update(write_results(trials, step.output_directory))
