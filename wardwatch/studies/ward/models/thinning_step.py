"""Runs the features' SQL again on thinned measurements."""

from collections.abc import Mapping

import pyarrow.parquet as pq

from wardwatch.core.pooled_ids import SOURCE_COLUMN, select_own_ids
from wardwatch.storage.steps import StepContext
from wardwatch.storage.versions import MAIN_TABLE
from wardwatch.studies.ward.cohort_step import load_cohort
from wardwatch.studies.ward.keys import FEATURES
from wardwatch.studies.ward.models.thinning import select_thinned_episodes, thin_measurements
from wardwatch.studies.ward.settings import EvaluationSettings
from wardwatch.transform.recomputation import recompute_table


def store_thinned_features(
    step: StepContext, protocol: EvaluationSettings, hourly_keys: Mapping[str, str]
) -> None:
    """`hourly_keys` has the key of each source's `hourly_values`, by source name."""
    cohort = load_cohort(step, protocol)
    stay_ids = set(cohort.episodes.loc[select_thinned_episodes(cohort), "stay_id"])
    replacements = {}
    for source_name, key in hourly_keys.items():
        own_ids = select_own_ids(source_name, stay_ids) if SOURCE_COLUMN in cohort.episodes else stay_ids
        hourly_values = pq.read_table(step.inputs[key].get_table_path())
        is_selected = hourly_values["stay_id"].to_pandas().isin(own_ids)
        replacements[key] = thin_measurements(hourly_values.filter(is_selected.to_numpy()), protocol.seed)
    output_file = step.output_directory / f"{MAIN_TABLE}.parquet"
    recompute_table(step.inputs, FEATURES, replacements, output_file, step.scratch_directory)
