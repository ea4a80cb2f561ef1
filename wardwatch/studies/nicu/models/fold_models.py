"""Models for a unit's whole stays: calibrated to its own rate of sepsis, with a limit on alarms."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from wardwatch.core.parallel import fit_in_threads
from wardwatch.metrics.alarm_suppression import AlarmSuppression
from wardwatch.metrics.calibration import Calibration
from wardwatch.metrics.thresholds import find_threshold_for_sensitivity
from wardwatch.studies.nicu.cohort.stays import LabeledStays
from wardwatch.studies.nicu.cohort.windows import select_features
from wardwatch.studies.nicu.models.experiment import Experiment
from wardwatch.studies.nicu.models.model import Model


@dataclass(frozen=True)
class StayFit:
    """A model that is calibrated on its training infants' whole `stays`, with its `scores` of them."""

    model: Model
    stays: LabeledStays
    scores: np.ndarray

    @classmethod
    def fit(cls, experiment: Experiment, stays: LabeledStays, fold: int, sensitivity: float) -> StayFit:
        """Fit on the infants outside `fold`, which may be NO_FOLD."""
        model = experiment.fit_model(fold, sensitivity)
        row_folds = stays.rows["patient_id"].map(assign_patient_folds(experiment, stays)).to_numpy()
        stays, row_folds = stays.select_rows(row_folds != fold), row_folds[row_folds != fold]
        features = select_features(stays.rows)

        def score_inner_fold(inner_fold: int) -> pd.DataFrame:
            preprocessor = experiment.preprocessors[fold, inner_fold]
            estimator = experiment.refit_estimator(experiment.best_search, fold, preprocessor, inner_fold)
            inner_model = Model(estimator, model.metadata).replace_metadata(preparation=preprocessor)
            rows = features[row_folds == inner_fold]
            scores = model.compute_scores(rows)
            # An inner fit has fewer rows and features, and so another scale: only its ranks carry over.
            held_out_scores = match_quantiles(inner_model.compute_scores(rows), scores)
            return pd.DataFrame({"score": scores, "held_out": held_out_scores}, rows.index)

        scored = stays.rows.join(pd.concat(fit_in_threads(score_inner_fold, np.unique(row_folds).tolist())))
        case_scores = scored[scored["label"]].groupby(["stay_id", "drawn_at"])["held_out"].max()
        calibration = model.metadata.calibration
        calibrated_model = model.replace_metadata(
            calibration=Calibration.fit(scored["label"], scored["held_out"], calibration.method),
            threshold=find_threshold_for_sensitivity(np.ones(len(case_scores)), case_scores, sensitivity),
            case_control_calibration=calibration,
        )
        return cls(calibrated_model, stays, scored["score"].to_numpy())

    @property
    def risks(self) -> np.ndarray:
        return self.model.metadata.calibration(self.scores)

    def limit_alarms(self, max_alarms_per_infant_day: float) -> Model:
        """Return the model with its threshold raised, if the training stays would have too many alarms."""
        threshold = find_threshold_for_alarm_rate(self.stays, self.scores, max_alarms_per_infant_day)
        return self.model.replace_metadata(threshold=max(self.model.metadata.threshold, threshold))


class FoldModels:
    """Scores each infant with a model whose fit, calibration and threshold never saw that infant."""

    def __init__(self, experiment: Experiment, stays: LabeledStays, sensitivity: float) -> None:
        self.fold_by_patient = assign_patient_folds(experiment, stays)
        self.fits = [
            StayFit.fit(experiment, stays, fold, sensitivity) for fold in experiment.data.fold_numbers
        ]

    def predict(self, windows: pd.DataFrame, max_alarms_per_infant_day: float) -> pd.DataFrame:
        """Return `windows` with `risk` and `positive`."""
        # An infant without a fold is new to every model.
        folds = windows["patient_id"].map(self.fold_by_patient).fillna(0)
        scores = [
            self.fits[int(fold)].limit_alarms(max_alarms_per_infant_day).predict(select_features(rows))
            for fold, rows in windows.groupby(folds)
        ]
        return windows.join(pd.concat(scores))

    def rescale_risks(self, scored: pd.DataFrame, target: StayFit) -> np.ndarray:
        """Return the risks that `target` gives at the same quantiles of its training stays.

        The folds may choose different families, whose risks one threshold cannot compare.
        """
        risks, folds = scored["risk"].to_numpy(copy=True), scored["patient_id"].map(self.fold_by_patient)
        for fold, fit in enumerate(self.fits):
            quantiles = np.searchsorted(np.sort(fit.risks), risks[folds == fold]) / len(fit.risks)
            risks[folds == fold] = np.quantile(target.risks, quantiles)
        return risks


def assign_patient_folds(experiment: Experiment, stays: LabeledStays) -> dict[str, int]:
    """Return each infant's fold. Those without a case or control window are assigned round-robin."""
    data = experiment.data
    fold_count = len(data.fold_numbers)
    other_patient_ids = sorted(set(stays.rows["patient_id"].unique()) - set(data.patient_ids))
    other_folds = {patient_id: index % fold_count for index, patient_id in enumerate(other_patient_ids)}
    return dict(zip(data.patient_ids, data.folds, strict=True)) | other_folds


def match_quantiles(scores: np.ndarray, reference_scores: np.ndarray) -> np.ndarray:
    """Return the values of `reference_scores`, arranged in the rank order of `scores`."""
    return np.sort(reference_scores)[rankdata(scores, method="ordinal").astype(int) - 1]


def find_threshold_for_alarm_rate(
    stays: LabeledStays, scores: np.ndarray, max_alarms_per_infant_day: float
) -> float:
    """Return the lowest threshold that raises at most `max_alarms_per_infant_day`, after suppression."""
    suppression = AlarmSuppression(
        pd.factorize(stays.rows["stay_id"])[0], stays.rows["hours"].to_numpy(), stays.silence_hours
    )
    max_alarm_count = max_alarms_per_infant_day * len(scores) * stays.days_per_row
    thresholds = np.append(np.unique(scores), np.nextafter(scores.max(), np.inf))

    def is_within_limit(threshold: float) -> bool:
        return len(suppression.get_alarm_indices(scores >= threshold)) <= max_alarm_count

    # Raising the threshold never adds an alarm, so the predicate is monotonic.
    return float(thresholds[bisect_left(thresholds, True, key=is_within_limit)])
