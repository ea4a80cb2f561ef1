"""Cross-validates a home's own classifier on the trees' folds.

A classifier may fit its training rows closely, so each calibration and threshold comes from inner folds.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from wardwatch.storage.steps import StepContext
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.cohort_step import load_cohort
from wardwatch.studies.ward.evaluation.holdouts import build_holdouts, evaluate_holdout
from wardwatch.studies.ward.keys import ESTIMATOR, FEATURES
from wardwatch.studies.ward.models.estimator import EstimatorEnsemble, build_input_matrix, build_pipeline
from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.postprocessing import fit_postprocessor
from wardwatch.studies.ward.models.training import assign_episode_folds, subsample_rows
from wardwatch.studies.ward.models.trees import select_input_columns
from wardwatch.studies.ward.settings import EstimatorSettings, EvaluationSettings

INNER_FOLD_COUNT = 3
NEGATIVES_PER_POSITIVE = 3


@dataclass(frozen=True)
class EstimatorTrainer:
    cohort: Cohort
    features: pd.DataFrame
    settings: EstimatorSettings
    family: str = ESTIMATOR

    def fit_model(self, episode_mask: np.ndarray) -> Model:
        """Fit one member per inner fold of the episodes in `episode_mask`."""
        cohort, columns = self.cohort.select_episodes(episode_mask), list(self.features)
        feature_rows = np.flatnonzero(self.cohort.expand_to_hours(episode_mask))
        folds = cohort.expand_to_hours(assign_episode_folds(cohort, INNER_FOLD_COUNT))
        members, out_of_fold, seed = [], np.empty(len(folds)), cohort.protocol.seed
        for fold in range(INNER_FOLD_COUNT):
            rows, weights = subsample_rows(cohort, folds != fold, cohort.labels, NEGATIVES_PER_POSITIVE, seed)
            member = build_pipeline(self.settings, seed).fit(
                build_input_matrix(self.features, columns, feature_rows[rows]),
                cohort.labels[rows],
                classifier__sample_weight=weights,
            )
            held_out = self.features.iloc[feature_rows[folds == fold]]
            out_of_fold[folds == fold] = EstimatorEnsemble([member], columns).predict(held_out)
            members.append(member)
        return Model(
            EstimatorEnsemble(members, columns), fit_postprocessor(cohort, out_of_fold, is_risk=True)
        )

    def predict_holdout(self, train_mask: np.ndarray, test_mask: np.ndarray) -> pd.DataFrame:
        return self.fit_model(train_mask).predict(self.features[self.cohort.expand_to_hours(test_mask)])

    def predict_out_of_fold(self) -> pd.DataFrame:
        folds = assign_episode_folds(self.cohort, self.cohort.protocol.folds)
        predictions = [
            self.predict_holdout(folds != fold, folds == fold).set_index(
                np.flatnonzero(self.cohort.expand_to_hours(folds == fold))
            )
            for fold in range(self.cohort.protocol.folds)
        ]
        return pd.concat(predictions).sort_index()


def store_estimator_scores(
    step: StepContext, settings: EstimatorSettings, protocol: EvaluationSettings
) -> None:
    """Store the same outputs as `store_scores` does for the other families."""
    cohort, features_path = load_cohort(step, protocol), step.inputs[FEATURES].get_table_path()
    columns = select_input_columns(pq.read_schema(features_path).names, with_clock=True)
    trainer = EstimatorTrainer(cohort, cohort.read_features(features_path, columns), settings)
    step.save_frame(trainer.predict_out_of_fold())
    trainer.fit_model(np.ones(len(cohort.episodes), bool)).save(step.output_directory / ESTIMATOR)
    step.metadata["may_keep_rows"] = settings.may_keep_rows
    if holdouts := build_holdouts(cohort):
        step.save_frame(pd.DataFrame(evaluate_holdout(trainer, holdout) for holdout in holdouts), "holdouts")
