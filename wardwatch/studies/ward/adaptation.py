"""Adapts a stored model to local stays: its trees are recalibrated and boosted further.

The other scores keep their parameters, and get a local calibration and local thresholds.
"""

import logging
from dataclasses import replace

import pandas as pd
from scipy.special import expit

from wardwatch.metrics.bootstrap import ClusterBootstrap
from wardwatch.reporting.adaptation import AdaptationComparison
from wardwatch.reporting.report import Report
from wardwatch.storage.migrations.settings import load_stored_settings
from wardwatch.studies.adaptation import AdaptationRequest, AdaptationResult
from wardwatch.studies.laboratory_delay import add_delay_fact, get_stored_delay_minutes
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.evaluation.feature_importance import compute_feature_importance
from wardwatch.studies.ward.evaluation.results import build_out_of_fold_table, evaluate_scores
from wardwatch.studies.ward.external import build_external_cohort, resolve_label
from wardwatch.studies.ward.keys import SCORES
from wardwatch.studies.ward.models.continuation import continue_boosting
from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.model_step import save_protocol
from wardwatch.studies.ward.models.training import Trainer, select_family_columns
from wardwatch.studies.ward.models.trees import BoosterEnsemble
from wardwatch.studies.ward.report.summary import ReportContext, build_report
from wardwatch.studies.ward.settings import EvaluationSettings, Settings

log = logging.getLogger(__name__)

LIMITATIONS = [
    "Only the trees were boosted further. The other scores were recalibrated and are otherwise frozen.",
    "The model on local data alone has the base model's tree settings, without thinning, and was not tuned.",
]


def adapt_model(request: AdaptationRequest) -> AdaptationResult:
    base, runner = request.base, request.tables
    definition, is_challenge = resolve_label(request.study, base, runner)
    base_settings = load_stored_settings(Settings, base.spec.settings)
    protocol = base_settings.protocol
    if protocol.operating_point == "best_utility" and not is_challenge:
        protocol = protocol.model_copy(update={"operating_point": None})
    stays, excluded_ids = runner.read_frame("ward_episodes"), request.excluded_patient_ids
    cohort, features, tables = build_external_cohort(
        runner.read_frame, stays, protocol, is_challenge, excluded_ids, request.require_cases
    )

    log.info("Adapting the trees")
    frozen = Model.load(base.directory / "trees")
    assert isinstance(frozen.predictor, BoosterEnsemble)
    log_odds = frozen.predictor.predict_log_odds(features)
    tree_features = features[select_family_columns("trees", list(features))]
    fits = {
        "trees": continue_boosting(
            frozen.predictor, log_odds, cohort, tree_features, request.study.settings.adaptation.trees
        )
    }
    for family in list(SCORES)[1:]:
        predictor = Model.load(base.directory / family).predictor
        postprocessor, scores = Trainer(family, cohort, features, None).recalibrate(
            predictor.predict(features)
        )
        fits[family] = Model(predictor, postprocessor), scores
    for family, (model, _) in fits.items():
        model.save(request.output_directory / family)
    save_protocol(request.output_directory, cohort, definition)

    log.info("Training on the local data alone")
    local_trainer = Trainer("trees", cohort, tree_features, base_settings.trees)
    frozen_scores = frozen.postprocessor(expit(log_odds))
    frozen_point = load_stored_settings(EvaluationSettings, base.read_json("protocol")).operating_point
    frozen_threshold = base.risk_threshold or frozen.postprocessor.thresholds[str(frozen_point)]
    comparison = _build_comparison(
        cohort,
        frozen=frozen_scores.assign(**{cohort.operating_point: frozen_scores["score"] >= frozen_threshold}),
        recalibrated=local_trainer.recalibrate(expit(log_odds))[1],
        adapted=fits["trees"][1],
        local=local_trainer.train()[1],
    )

    tables |= evaluate_scores(cohort, {family: scores for family, (_, scores) in fits.items()})
    tables["contributions"] = compute_feature_importance(fits["trees"][0], features)
    validation = (
        f"Adapted by {protocol.folds}-fold cross-validation by patient, with thresholds set on training folds"
    )
    context = ReportContext(request.study.source.name, definition, validation, request.is_synthetic)
    report = _prepend_comparison(build_report(cohort, tables, context), comparison)
    return AdaptationResult(
        add_delay_fact(report, get_stored_delay_minutes(request.study.source.settings, runner)),
        build_out_of_fold_table(cohort, fits["trees"][1]).assign(frozen_risk=frozen_scores["score"]),
    )


def _build_comparison(cohort: Cohort, **scores: pd.DataFrame) -> AdaptationComparison:
    protocol, columns = cohort.protocol, {"score": "risk", cohort.operating_point: "positive"}
    return AdaptationComparison(
        cohort.labels,
        ClusterBootstrap(cohort.expand_to_hours(cohort.patient_codes), protocol.resamples, protocol.seed),
        {name: frame.rename(columns=columns) for name, frame in scores.items()},
        primary_metric="utility" if cohort.has_utility else "auroc",
        gains=cohort.hours["gain"].to_numpy() if cohort.has_utility else None,
    )


def _prepend_comparison(report: Report, comparison: AdaptationComparison) -> Report:
    """The usual report describes the adapted model, and its key metrics remain in metrics.json."""
    return replace(
        report,
        summary=comparison.build_summary(),
        key_metrics=[
            *comparison.build_key_metrics(),
            *(replace(metric, is_displayed=False) for metric in report.key_metrics),
        ],
        sections=[comparison.build_section(), *report.sections],
        limitations=[*report.limitations, *LIMITATIONS],
    )
