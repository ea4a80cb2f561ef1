"""Adapts a stored model to a unit: only its calibration and threshold are fitted again."""

import shutil
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from wardwatch.metrics.bootstrap import ClusterBootstrap
from wardwatch.metrics.calibration import Calibration
from wardwatch.metrics.folds import assign_folds
from wardwatch.metrics.thresholds import find_threshold_for_sensitivity
from wardwatch.reporting.adaptation import AdaptationComparison
from wardwatch.reporting.report import KeyMetric, Report
from wardwatch.reporting.small_counts import format_count
from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.studies.adaptation import AdaptationRequest, AdaptationResult
from wardwatch.studies.nicu.cohort.stays import LabeledStays
from wardwatch.studies.nicu.cohort.windows import Cohort, select_cases_and_controls, select_features
from wardwatch.studies.nicu.constants import Comparison, Layout
from wardwatch.studies.nicu.models.fold_models import find_threshold_for_alarm_rate
from wardwatch.studies.nicu.models.model import Model, ModelMetadata
from wardwatch.studies.nicu.models.preprocessing import Preprocessor
from wardwatch.studies.nicu.report.summary import TITLE, describe_outcome
from wardwatch.studies.nicu.settings import REGISTRY_TABLES, STAY_TABLES, Settings

FOLD_COUNT = 5
LIMITATIONS = [
    "Recalibration changes the risks and the threshold, but not the order of the infants.",
    "The model on local data alone is an untuned logistic regression. `wardwatch run nicu` searches further.",
]


@dataclass(frozen=True)
class LocalData:
    """A registry's cases and controls, or every scoring time of a unit's whole stays."""

    layout: Layout
    rows: pd.DataFrame
    features: pd.DataFrame
    settings: Settings

    def calibrate_model(self, model: Model, scores: np.ndarray, mask: np.ndarray) -> Model:
        """Fit the calibration and the threshold on the rows in `mask`, by the rules of training."""
        rows, settings = self.rows[mask].assign(score=scores[mask]), self.settings
        calibration = Calibration.fit(rows["label"], rows["score"], model.metadata.calibration.method)
        if self.layout != "records":
            threshold = find_threshold_for_sensitivity(rows["label"], rows["score"], settings.sensitivity)
            return model.replace_metadata(calibration=calibration, threshold=threshold)
        case_scores = rows[rows["label"]].groupby(["stay_id", "drawn_at"])["score"].max()
        stays = LabeledStays(rows, settings.score_every_hours, settings.silence_hours)
        threshold = max(
            find_threshold_for_sensitivity(np.ones(len(case_scores)), case_scores, settings.sensitivity),
            find_threshold_for_alarm_rate(stays, scores[mask], settings.max_alarms_per_infant_day),
        )
        return model.replace_metadata(calibration=calibration, threshold=threshold)

    def fit_local_model(self, mask: np.ndarray) -> Model:
        preprocessor = Preprocessor.fit(self.features[mask])
        estimator = LogisticRegression(class_weight="balanced", max_iter=1000)
        estimator.fit(preprocessor.transform(self.features[mask]), self.rows.loc[mask, "label"])
        calibration = Calibration(method="margin")
        return Model(estimator, ModelMetadata(preparation=preprocessor, calibration=calibration, threshold=0))

    def cross_validate(self, frozen: Model, frozen_scores: np.ndarray) -> dict[str, pd.DataFrame]:
        """Return the out-of-fold `risk` and `positive` of the adapted and of the local model."""
        folds = assign_folds(self.rows["patient_id"], self.rows["label"], FOLD_COUNT)
        frames: dict[str, list[pd.DataFrame]] = {"adapted": [], "local": []}
        for is_training in (folds != fold for fold in range(FOLD_COUNT)):
            local = self.fit_local_model(is_training)
            candidates = {
                "adapted": (frozen, frozen_scores),
                "local": (local, local.compute_scores(self.features)),
            }
            for name, (model, scores) in candidates.items():
                calibrated = self.calibrate_model(model, scores, is_training)
                frames[name].append(calibrated.predict(self.features[~is_training]))
        return {name: pd.concat(fold_frames).sort_index() for name, fold_frames in frames.items()}


def adapt_model(request: AdaptationRequest) -> AdaptationResult:
    base, data = request.base, _read_local_data(request)
    rows, frozen = data.rows, Model.load(base.directory)
    scores = frozen.compute_scores(data.features)
    data.calibrate_model(frozen, scores, np.ones(len(rows), bool)).save(request.output_directory)
    shutil.copy(base.directory / "alarm_rule.json", request.output_directory)
    predictions = {"frozen": Model.load(base.directory, base.risk_threshold).predict(data.features)}
    predictions |= data.cross_validate(frozen, scores)
    comparison = AdaptationComparison(
        rows["label"].to_numpy(), ClusterBootstrap(rows["patient_id"]), predictions, primary_metric="brier"
    )
    out_of_fold = rows.filter(["patient_id", "hours", "label"]).assign(
        id=rows["stay_id" if data.layout == "records" else "window_id"],
        risk=predictions["adapted"]["risk"],
        frozen_risk=predictions["frozen"]["risk"],
    )
    return AdaptationResult(_build_report(request, data, comparison), out_of_fold)


def _read_local_data(request: AdaptationRequest) -> LocalData:
    settings, read_frame = (
        load_stored_settings(Settings, request.base.spec.settings),
        request.tables.read_frame,
    )
    if request.study.source.traits.has_time_series:
        layout: Layout = "records"
        rows = LabeledStays.from_tables(
            *map(read_frame, STAY_TABLES),
            data_set=settings.data_sets[0],
            every_hours=settings.score_every_hours,
            silence_hours=settings.silence_hours,
        ).rows
    else:
        layout, windows, _ = Cohort.from_registry(*map(read_frame, REGISTRY_TABLES))
        rows = select_cases_and_controls(windows, layout, Comparison(settings.data_sets[0]))
    is_excluded = rows["patient_id"].isin(request.excluded_patient_ids)
    excluded_count = rows.loc[is_excluded, "patient_id"].nunique()
    rows = rows[~is_excluded].astype({"label": bool}).reset_index(drop=True)
    is_case = rows.groupby("patient_id")["label"].any()
    request.require_cases(int(is_case.sum()), int((~is_case).sum()), excluded_count)
    return LocalData(layout, rows, select_features(rows), settings)


def _build_report(request: AdaptationRequest, data: LocalData, comparison: AdaptationComparison) -> Report:
    auroc = KeyMetric("cv_auroc", "AUROC", comparison.estimates["adapted"]["auroc"])
    infant_count = data.rows["patient_id"].nunique()
    return Report(
        title=TITLE,
        summary=comparison.build_summary(),
        key_metrics=[*comparison.build_key_metrics(), auroc],
        sections=[comparison.build_section()],
        synthetic=request.is_synthetic,
        metadata={
            "Source": request.study.source.name,
            "Cohort": f"{format_count(len(data.rows))} windows of {format_count(infant_count)} infants",
            "Outcome": describe_outcome(data.settings.data_sets[0], data.layout),
            "Model": "The base model's estimator, with a local calibration and threshold",
            "Validation": f"{FOLD_COUNT}-fold cross-validation by infant, thresholds included",
        },
        limitations=LIMITATIONS,
    )
