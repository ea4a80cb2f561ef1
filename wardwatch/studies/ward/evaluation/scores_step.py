"""A family's fits and holdout evaluations, in shards that can run on any machine."""

from pathlib import Path

import pandas as pd

from wardwatch.storage.steps import StepContext
from wardwatch.studies.shards import get_shard_index, get_task_shard, select_shard_tasks
from wardwatch.studies.ward.cohort_step import load_cohort
from wardwatch.studies.ward.evaluation.feature_importance import compute_feature_importance
from wardwatch.studies.ward.evaluation.holdouts import build_holdouts, evaluate_holdout, load_holdout_tables
from wardwatch.studies.ward.keys import FEATURES, THINNED_FEATURES
from wardwatch.studies.ward.models.families import load_predictor
from wardwatch.studies.ward.models.training import Trainer
from wardwatch.studies.ward.settings import EvaluationSettings, FamilySettings


def load_trainer(
    step: StepContext, family: str, settings: FamilySettings, protocol: EvaluationSettings
) -> Trainer:
    features_path = step.inputs[FEATURES].get_table_path()
    thinned_path = step.inputs[THINNED_FEATURES].get_table_path() if THINNED_FEATURES in step.inputs else None
    return step.get_cached(
        "trainer",
        lambda: Trainer.load(family, load_cohort(step, protocol), features_path, settings, thinned_path),
    )


def store_shard_fits(step: StepContext, trainer: Trainer, shard: str, shard_count: int) -> None:
    """Store the fits and holdout evaluations of one shard."""
    shard_index = get_shard_index(shard)
    for fit_index in select_shard_tasks(range(len(trainer.held_out_folds)), shard_index, shard_count):
        fit_directory = _get_fit_directory(step.output_directory, fit_index)
        fit_directory.mkdir()
        trainer.fit(fit_index).save(fit_directory)
    if trainer.family == "random":
        return
    holdouts = step.get_cached("holdouts", lambda: build_holdouts(trainer.cohort))
    if shard_holdouts := select_shard_tasks(holdouts, shard_index, shard_count):
        step.save_frame(
            pd.DataFrame(evaluate_holdout(trainer, holdout) for holdout in shard_holdouts), "holdouts"
        )


def store_scores(step: StepContext, trainer: Trainer) -> None:
    """Store the final model, every hour's out-of-fold score, and the report's tables."""
    predictors = [
        load_predictor(trainer.family, _get_fit_directory(get_task_shard(step, index).directory, index))
        for index in range(len(trainer.held_out_folds))
    ]
    model, predictions = trainer.cross_validate(predictors)
    model.save(step.output_directory / trainer.family)
    step.save_frame(predictions)
    if trainer.family == "trees":
        step.save_frame(compute_feature_importance(model, trainer.features), "contributions")
    step.save_frames(load_holdout_tables(step.shards.values()))


def _get_fit_directory(shard_directory: Path, fit_index: int) -> Path:
    return shard_directory / f"fit_{fit_index}"
