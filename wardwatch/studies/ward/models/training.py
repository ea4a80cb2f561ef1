"""Fits each model family so that no test row affects its model, its calibration or its thresholds.

For trees, one member is fitted per pair of folds, on the remaining folds. The members that hold out fold k
score it together. Each also holds out one other fold, which gives out-of-fold scores for the training rows
on which fold k's calibration and thresholds are fitted. The ensemble of all members is the final model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy.special import expit

from wardwatch.core.parallel import map_in_threads
from wardwatch.core.pooled_ids import SOURCE_COLUMN
from wardwatch.metrics.folds import assign_folds
from wardwatch.studies.ward.alarms.utility import EARLIEST_REWARDED_LEAD_HOURS
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.models import network_fitting, trees
from wardwatch.studies.ward.models.families import CALIBRATED_FAMILIES, FIXED_PREDICTORS, Model, Predictor
from wardwatch.studies.ward.models.offsets import BASE_COLUMN
from wardwatch.studies.ward.models.postprocessing import Postprocessor, fit_postprocessor
from wardwatch.studies.ward.models.thinning import ThinnedFeatures
from wardwatch.studies.ward.settings import FamilySettings, NetworkSettings, TreeSettings

TREE_NEGATIVES_PER_POSITIVE = 1.5
NETWORK_NEGATIVES_PER_POSITIVE = 3
LONG_STAY_HOURS = 48
HOLDOUT_MEMBERS = 3
# With more of the positive rows than this from one site, the others add too little variety to rely on.
MAX_SITE_FRACTION = 0.8
# Of a larger sample, the trees without the clock use every second row. Adjacent hours differ little.
MAX_COMPARATOR_ROWS = 20_000
# The utility penalizes an early alarm as much as a false one, though that patient resembles a case.
EARLY_GAIN, EARLY_GAIN_DECAY_HOURS = 0.15, 48


def select_family_columns(
    family: str, table_columns: list[str], *, is_clock_additive: bool = True
) -> list[str]:
    match family:
        case "trees" | "trees_without_clock":
            return trees.select_input_columns(
                table_columns, with_clock=family == "trees", is_clock_additive=is_clock_additive
            )
        case "network":
            return network_fitting.COLUMNS
        case "clock":
            return ["hour"]
        case _:
            return ["news2"]


@dataclass(frozen=True)
class Trainer:
    """Trains one family on one cohort. `features` has one row per cohort hour."""

    family: str
    cohort: Cohort
    features: pd.DataFrame
    settings: FamilySettings
    thinned: ThinnedFeatures | None = None

    @classmethod
    def load(
        cls,
        family: str,
        cohort: Cohort,
        features_path: Path,
        settings: FamilySettings,
        thinned_path: Path | None,
    ) -> Trainer:
        columns = select_family_columns(family, pq.read_schema(features_path).names, is_clock_additive=False)
        thinned = ThinnedFeatures.load(cohort, thinned_path, columns) if thinned_path else None
        return cls(family, cohort, cohort.read_features(features_path, columns), settings, thinned)

    @property
    def held_out_folds(self) -> list[tuple[int, ...]]:
        """The folds that each fit excludes from training."""
        folds = range(self.cohort.protocol.folds)
        if isinstance(self.settings, TreeSettings):
            return list(combinations(folds, 2))
        return [*combinations(folds, 1), ()]

    def fit(self, fit_index: int) -> Predictor:
        """Fit without `held_out_folds[fit_index]`. Fits are independent, so they can run in any process."""
        return self._fit_predictor(~np.isin(self._row_folds, self.held_out_folds[fit_index]), fit_index)

    def train(self) -> tuple[Model, pd.DataFrame]:
        """Run every fit in this process, and return the result of `cross_validate`."""
        return self.cross_validate([self.fit(index) for index in range(len(self.held_out_folds))])

    def cross_validate(self, predictors: Sequence[Predictor]) -> tuple[Model, pd.DataFrame]:
        """Return the final model, and every hour's out-of-fold score and decisions."""
        predictor = predictors[-1]
        if isinstance(self.settings, TreeSettings):
            predictor = _merge_ensembles(predictors)
            raw_scores_by_fold = self._predict_fold_pairs(predictor)
        else:
            # These families have so few parameters that in-sample scores can be used to fit thresholds.
            raw_scores_by_fold = np.array(
                map_in_threads(lambda fold_predictor: fold_predictor.predict(self.features), predictors[:-1])
            )
        postprocessor, predictions = self._postprocess_folds(raw_scores_by_fold)
        return Model(predictor, postprocessor), predictions

    def recalibrate(self, raw_scores: np.ndarray) -> tuple[Postprocessor, pd.DataFrame]:
        """Cross-validate only the calibration and thresholds, for a predictor that was trained elsewhere."""
        return self._postprocess_folds(np.tile(raw_scores, (self.cohort.protocol.folds, 1)))

    def predict_holdout(self, train_mask: np.ndarray, test_mask: np.ndarray) -> pd.DataFrame:
        """Train on the episodes in `train_mask`; return scores and decisions for those in `test_mask`."""
        model = self.fit_holdout(train_mask)
        return model.predict(self.features[self.cohort.expand_to_hours(test_mask)])

    def fit_holdout(self, train_mask: np.ndarray) -> Model:
        """Return a smaller model of the episodes in `train_mask`, with its calibration and thresholds."""
        cohort, is_training_row = (
            self.cohort.select_episodes(train_mask),
            self.cohort.expand_to_hours(train_mask),
        )
        if not isinstance(self.settings, TreeSettings):
            predictor = self._fit_predictor(is_training_row)
            raw_scores = predictor.predict(self.features[is_training_row])
            return Model(predictor, self._fit_postprocessor(cohort, raw_scores))

        folds = np.full(len(self.features), -1)
        folds[is_training_row] = cohort.expand_to_hours(assign_episode_folds(cohort, HOLDOUT_MEMBERS))
        ensemble = _merge_ensembles(
            [self._fit_predictor(is_training_row & (folds != k), k) for k in range(HOLDOUT_MEMBERS)]
        )
        out_of_fold = np.zeros(len(folds))
        for fold, member in enumerate(ensemble.members):
            rows = np.flatnonzero(folds == fold)
            out_of_fold[rows] = expit(trees.predict_margins([member], self.features, rows)[0])
        return Model(ensemble, self._fit_postprocessor(cohort, out_of_fold[is_training_row]))

    @cached_property
    def _episode_folds(self) -> np.ndarray:
        return assign_episode_folds(self.cohort, self.cohort.protocol.folds)

    @cached_property
    def _row_folds(self) -> np.ndarray:
        return self.cohort.expand_to_hours(self._episode_folds)

    def _fit_postprocessor(self, cohort: Cohort, raw_scores: np.ndarray) -> Postprocessor:
        return fit_postprocessor(
            cohort, raw_scores, is_risk=self.family in CALIBRATED_FAMILIES, is_news2=self.family == "news2"
        )

    def _postprocess_folds(self, raw_scores_by_fold: np.ndarray) -> tuple[Postprocessor, pd.DataFrame]:
        """Return the final postprocessor, and each fold's result under one fitted on the other folds."""
        folds = self._row_folds

        def postprocess_fold(fold: int) -> pd.DataFrame:
            raw_scores = raw_scores_by_fold[fold]
            postprocessor = self._fit_postprocessor(
                self.cohort.select_episodes(self._episode_folds != fold), raw_scores[folds != fold]
            )
            return postprocessor(raw_scores[folds == fold]).set_index(np.flatnonzero(folds == fold))

        fold_predictions = map_in_threads(postprocess_fold, range(len(raw_scores_by_fold)))
        out_of_fold = raw_scores_by_fold[folds, np.arange(len(folds))]
        return self._fit_postprocessor(self.cohort, out_of_fold), pd.concat(fold_predictions).sort_index()

    def _predict_fold_pairs(self, ensemble: trees.BoosterEnsemble) -> np.ndarray:
        """Return shape (fold_count, row_count): scores from members trained on neither that fold nor row."""
        fold_count = self.cohort.protocol.folds
        members = dict(zip(map(frozenset, self.held_out_folds), ensemble.members, strict=True))
        margins = np.empty((fold_count, len(self._row_folds)), np.float32)
        for fold in range(fold_count):
            rows, other_folds = (
                np.flatnonzero(self._row_folds == fold),
                np.delete(np.arange(fold_count), fold),
            )
            member_margins = trees.predict_margins(
                [members[frozenset((fold, int(k)))] for k in other_folds], self.features, rows
            )
            margins[np.ix_(other_folds, rows)] = member_margins
            margins[fold, rows] = member_margins.mean(axis=0)
        return expit(margins)

    def _fit_predictor(self, is_training_row: np.ndarray, fit_index: int = 0) -> Predictor:
        if isinstance(self.settings, TreeSettings):
            return self._fit_trees(
                is_training_row, self.settings, 100 * self.cohort.protocol.seed + fit_index
            )
        if isinstance(self.settings, NetworkSettings):
            return self._fit_network(is_training_row, self.settings)
        return FIXED_PREDICTORS[self.family]

    def _fit_trees(
        self, is_training_row: np.ndarray, settings: TreeSettings, seed: int
    ) -> trees.BoosterEnsemble:
        cohort = self.cohort
        if cohort.has_utility:
            gains = cohort.hours["gain"].to_numpy()
        else:
            prevalence = cohort.labels[is_training_row].mean()
            gains = np.where(cohort.labels, 1, -prevalence / (1 - prevalence))
        rows, weights = subsample_rows(cohort, is_training_row, gains > 0, TREE_NEGATIVES_PER_POSITIVE, seed)
        if self.family == "trees_without_clock" and len(rows) > MAX_COMPARATOR_ROWS:
            rows, weights = rows[seed % 2 :: 2], 2 * weights[seed % 2 :: 2]
        is_multisite = (
            self.family == "trees"
            and settings.robust
            and BASE_COLUMN not in self.features
            and has_several_sites(cohort, rows[gains[rows] > 0])
        )
        gains = gains[rows] + (
            compute_early_gains(cohort, rows) if is_multisite and cohort.has_utility else 0
        )
        sample = (
            self.thinned.mix_rows(self.features, rows, seed, is_multisite=is_multisite)
            if self.thinned
            else self.features.iloc[rows]
        )
        member = trees.fit_member(sample, gains * weights, settings, seed, is_multisite=is_multisite)
        return trees.BoosterEnsemble([member])

    def _fit_network(self, is_training_row: np.ndarray, settings: NetworkSettings) -> Predictor:
        cohort = self.cohort
        rows, weights = subsample_rows(
            cohort, is_training_row, cohort.labels, NETWORK_NEGATIVES_PER_POSITIVE, cohort.protocol.seed
        )
        is_suspected = cohort.expand_to_hours(cohort.episodes["is_suspected"] | cohort.screens.is_septic)
        return network_fitting.fit_network(
            self.features.iloc[rows], cohort.labels[rows], is_suspected[rows], weights, settings
        )


def _merge_ensembles(predictors: Sequence[Predictor]) -> trees.BoosterEnsemble:
    return trees.BoosterEnsemble(
        [
            member
            for ensemble in cast(Sequence[trees.BoosterEnsemble], predictors)
            for member in ensemble.members
        ]
    )


def assign_episode_folds(cohort: Cohort, fold_count: int) -> np.ndarray:
    is_case = np.bincount(cohort.hours["episode"], cohort.labels, len(cohort.episodes)) > 0
    return assign_folds(cohort.patient_codes, is_case, fold_count, cohort.protocol.seed)


def has_several_sites(cohort: Cohort, positive_rows: np.ndarray) -> bool:
    """A source's stays without a site count as one site."""
    sites = cohort.episodes.filter([SOURCE_COLUMN, "site"]).iloc[cohort.hours["episode"].iloc[positive_rows]]
    return bool(sites.value_counts(normalize=True, dropna=False).max() <= MAX_SITE_FRACTION)


def compute_early_gains(cohort: Cohort, rows: np.ndarray) -> np.ndarray:
    """Return a training bonus for each of `rows` that precedes an onset by too long to be rewarded."""
    hours = cohort.hours.iloc[rows]
    lead_hours = cohort.screens.onset_hours[hours["episode"]] - hours["hour"].to_numpy()
    bonuses = EARLY_GAIN * np.exp((EARLIEST_REWARDED_LEAD_HOURS - lead_hours) / EARLY_GAIN_DECAY_HOURS)
    return np.where(lead_hours >= EARLIEST_REWARDED_LEAD_HOURS, bonuses, 0)


def subsample_rows(
    cohort: Cohort,
    is_training_row: np.ndarray,
    is_positive: np.ndarray,
    negatives_per_positive: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return every positive row and a sample of the negative ones, with inverse-probability weights.

    Negative hours of septic stays and of long stays are rare and hard to classify, so they are oversampled.
    """
    rows = np.flatnonzero(is_training_row)
    is_positive = is_positive[rows]
    is_hard = (
        cohort.expand_to_hours(cohort.screens.is_septic) | (cohort.hours["hour"].to_numpy() > LONG_STAY_HOURS)
    )[rows]
    sampling_rate = negatives_per_positive * is_positive.sum() / (~is_positive).sum()
    probabilities = np.where(is_positive, 1, np.minimum(sampling_rate * np.where(is_hard, 3, 1), 1))
    is_sampled = np.random.default_rng(seed).random(len(rows)) < probabilities
    return rows[is_sampled], 1 / probabilities[is_sampled]
