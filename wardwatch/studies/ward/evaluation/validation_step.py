"""Stores the out-of-fold metrics of every family of scores."""

from wardwatch.storage.steps import StepContext
from wardwatch.studies.ward.cohort_step import load_cohort
from wardwatch.studies.ward.evaluation.holdouts import load_holdout_tables
from wardwatch.studies.ward.evaluation.results import build_out_of_fold_table, evaluate_scores
from wardwatch.studies.ward.keys import select_score_keys
from wardwatch.studies.ward.settings import EvaluationSettings


def store_cross_validation(step: StepContext, protocol: EvaluationSettings) -> None:
    cohort, score_keys = load_cohort(step, protocol), select_score_keys(step.inputs)
    predictions = {family: step.read_frame(key) for family, key in score_keys.items()}
    step.save_frames(evaluate_scores(cohort, predictions))
    step.save_frames(load_holdout_tables(step.inputs[key] for key in score_keys.values()))
    step.save_frame(build_out_of_fold_table(cohort, predictions["trees"]), "out_of_fold")
