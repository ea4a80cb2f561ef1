"""Trains the learners, selects one, and fits its calibration and thresholds, all on training cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from wardwatch.metrics.calibration import Calibration, to_log_odds
from wardwatch.metrics.folds import TooFewCasesError, assign_folds, iter_splits
from wardwatch.metrics.ranking import Ranking
from wardwatch.sources.case_costs.layout import AMOUNT_PREFIXES
from wardwatch.storage.estimators import load_estimator, save_estimator
from wardwatch.storage.models import PATIENT_ROWS_MARKER
from wardwatch.studies.case_costs.cohort.features import format_feature_name
from wardwatch.studies.case_costs.models.hidden_labels import run_hidden_label_test, select_best_learner
from wardwatch.studies.case_costs.models.learners import INSTANCE_BASED_LEARNERS, build_learner
from wardwatch.studies.case_costs.settings import LearnerName, ModelSettings

MIN_CODED_PATIENTS = 30
TUNING_CODED_PATIENTS = 2000
DRIVER_COUNT = 3


class ModelMetadata(BaseModel):
    learner: LearnerName
    features: list[str]
    medians: list[float]
    calibration: Calibration
    threshold: float
    typical_threshold: float
    """Above this risk the coded fraction is highest, which bounds the fraction of sepsis that is coded."""
    coding_rate: float | None = None
    """The fraction of sepsis assumed to be coded. Only models up to release 0.2.0 have one."""


@dataclass(frozen=True)
class Model:
    """Predicts the probability that a case with these costs has a sepsis code."""

    metadata: ModelMetadata
    members: list[Any]

    def predict_risk(self, features: np.ndarray) -> np.ndarray:
        scores = [member.predict_proba(features)[:, 1] for member in self.members]
        return self.metadata.calibration(np.mean(scores, axis=0))

    def compute_drivers(self, features: np.ndarray) -> pd.DataFrame:
        """Return each case's amounts whose replacement by the median lowers its log-odds most."""
        names, medians = self.metadata.features, np.array(self.metadata.medians, np.float32)
        is_cost = np.array([name.startswith(AMOUNT_PREFIXES) for name in names])
        log_odds_drops = np.zeros(features.shape)
        for start in range(0, len(features), 1000):
            batch = features[start : start + 1000]
            case_indices, cost_indices = np.nonzero((batch != medians) & is_cost)
            counterfactuals = batch[case_indices]
            counterfactuals[np.arange(len(case_indices)), cost_indices] = medians[cost_indices]
            logits = to_log_odds(self.predict_risk(np.vstack([batch, counterfactuals])))
            log_odds_drops[start + case_indices, cost_indices] = logits[case_indices] - logits[len(batch) :]
        columns = {}
        row_indices = np.arange(len(features))
        for rank, top_cost_indices in enumerate(
            np.argsort(-log_odds_drops, axis=1, kind="stable").T[:DRIVER_COUNT], 1
        ):
            is_driver = log_odds_drops[row_indices, top_cost_indices] > 1e-6
            name = pd.Series(np.array([*map(format_feature_name, names)])[top_cost_indices], dtype="str")
            columns[f"driver_{rank}"] = name.where(is_driver)
            amounts = features[row_indices, top_cost_indices].astype(float).round(2)
            columns[f"driver_{rank}_amount"] = pd.Series(amounts).where(is_driver)
        return pd.DataFrame(columns)

    def save(self, directory: Path, settings: ModelSettings) -> None:
        (directory / "choices.json").write_text(self.metadata.model_dump_json(indent=1), encoding="utf-8")
        save_estimator(self.members, directory / "members.skops")
        if self.metadata.learner == "adasampling" and settings.base_learner in INSTANCE_BASED_LEARNERS:
            (directory / PATIENT_ROWS_MARKER).touch()

    @classmethod
    def load(cls, directory: Path) -> Model:
        metadata = ModelMetadata.model_validate_json((directory / "choices.json").read_bytes())
        return cls(metadata, load_estimator(directory / "members.skops"))


@dataclass(frozen=True)
class TrainingResult:
    hidden_test: pd.DataFrame
    best_learner: LearnerName
    models: dict[LearnerName, Model]


def train_models(
    features: np.ndarray,
    names: Sequence[str],
    is_coded: np.ndarray,
    patients: np.ndarray,
    settings: ModelSettings,
    only_best: bool = False,
) -> TrainingResult:
    if (coded_patient_count := len(np.unique(patients[is_coded]))) < MIN_CODED_PATIENTS:
        raise TooFewCasesError(
            f"Too few patients with a sepsis code: {coded_patient_count} to train on, where each fold needs "
            f"{MIN_CODED_PATIENTS}. Supply more years or hospitals, and check the diagnosis columns."
        )
    hidden_test = run_hidden_label_test(features, is_coded, patients, settings)
    best = select_best_learner(hidden_test, settings.learners)
    medians = np.median(features[:: len(features) // 20_000 + 1], axis=0).tolist()
    models = {}
    for name, fits in _fit_members(
        [best] if only_best else settings.learners, features, is_coded, patients, settings
    ).items():
        members, labels, scores = zip(*fits, strict=True)
        decision_parameters = _fit_decision_parameters(
            np.concatenate(labels), np.concatenate(scores), settings.max_flagged_fraction
        )
        models[name] = Model(
            ModelMetadata(learner=name, features=list(names), medians=medians, **decision_parameters),
            list(members),
        )
    return TrainingResult(hidden_test, best, models)


def _fit_members(
    learners: Sequence[LearnerName],
    features: np.ndarray,
    is_coded: np.ndarray,
    patients: np.ndarray,
    settings: ModelSettings,
) -> dict[LearnerName, list[tuple[Any, np.ndarray, np.ndarray]]]:
    """Return, by learner, each fitted member with the labels and scores of its held-out cases.

    Folds are held out in turn until they contain TUNING_CODED_PATIENTS coded patients. So a small cohort
    gets three fits, and a national one a single fit on 96% of its cases.
    """
    coded_patients = len(np.unique(patients[is_coded]))
    fold_count = int(np.clip(coded_patients // TUNING_CODED_PATIENTS, 3, 25))
    fit_count = -(-TUNING_CODED_PATIENTS * fold_count // coded_patients)
    fits: dict[LearnerName, list[tuple[Any, np.ndarray, np.ndarray]]] = {name: [] for name in learners}
    for train_indices, held_out_indices in islice(
        iter_splits(assign_folds(patients, is_coded, fold_count, settings.seed)), fit_count
    ):
        train_features = features[train_indices]
        for name, learner_fits in fits.items():
            member = build_learner(name, settings).fit(train_features, is_coded[train_indices])
            learner_fits.append(
                (member, is_coded[held_out_indices], member.predict_proba(features[held_out_indices])[:, 1])
            )
    return fits


def _fit_decision_parameters(
    is_coded: np.ndarray, scores: np.ndarray, max_flagged_fraction: float
) -> dict[str, Any]:
    calibration = Calibration.fit(is_coded, scores)
    risk = calibration(scores)
    ranking = Ranking(is_coded, risk)
    true_positives, predicted_positives = (
        np.cumsum(ranking.positives),
        np.cumsum(ranking.positives + ranking.negatives),
    )
    # Maximize the lower bound of Wilson's interval (z = 3) for the coded fraction.
    typical_index = np.argmax(
        (
            true_positives
            + 4.5
            - 3 * np.sqrt(true_positives * (1 - true_positives / predicted_positives) + 2.25)
        )
        / (predicted_positives + 9)
    )
    # Recall squared over the positive rate is proportional to recall times true precision (Lee and Liu).
    # It is nearly flat for a weak ranking, where its unconstrained maximum can flag most cases.
    is_allowed = predicted_positives <= max_flagged_fraction * len(risk)
    criterion = np.where(is_allowed, true_positives**2 / predicted_positives, 0)
    return {
        "calibration": calibration,
        "threshold": ranking.levels[np.argmax(criterion)],
        "typical_threshold": ranking.levels[typical_index],
    }
