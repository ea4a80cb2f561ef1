"""The ward study: cohort, one asset for each family of scores, evaluation, report and model."""

from assets.checks import build_check_assets
from assets.promotion import build_promotion_asset
from assets.steps import Asset, StepContext, step_asset
from wardwatch.checks.check import Check
from wardwatch.checks.tables import build_concept_checks
from wardwatch.config.loader import Study
from wardwatch.core.concepts import load_concepts
from wardwatch.registry.baselines import Baseline
from wardwatch.studies.laboratory_delay import describe_delay
from wardwatch.studies.shards import list_shard_names
from wardwatch.studies.ward import keys
from wardwatch.studies.ward.settings import Settings, TreeSettings
from wardwatch.transform.manifest import load_manifest
from wardwatch.transform.plan import get_table_key, list_study_models, plan_tables
from wardwatch.transform.recomputation import list_recomputation_inputs

DESCRIPTIONS = {
    "trees": "Boosted trees on every feature",
    "trees_without_clock": "The same trees without anything that counts time from admission",
    "network": "The causal probabilistic network",
    "clock": "Trees that see only the hours since admission",
    "news2": "NEWS2",
    "random": "Random scores, as a control",
}
SHARDED_FAMILIES = ("trees", "trees_without_clock", "network")
BASELINE = Baseline("NEWS2", "cv_auroc", "news2_auroc")


def build_study_assets(study: Study[Settings]) -> list[Asset]:
    features = load_manifest().find_model("ward_features")
    assert features
    concept_columns = {name: name for name in features.columns if name in load_concepts()}
    checks = build_concept_checks(keys.FEATURES, concept_columns, group_column="site", stay_column="stay_id")
    models = list_study_models(study)
    quality_keys = {name: get_table_key(study, name) for name in models if not name.startswith("ward_")}
    return [
        *build_check_assets(checks),
        *_build_cohort_assets(study, quality_keys),
        *([_build_thinning_asset(study)] if study.settings.trees.robust else []),
        *(_build_scores_asset(family, study.settings, checks) for family in keys.SCORES),
        *([_build_estimator_asset(study.settings, checks)] if study.settings.estimator else []),
        *_build_result_assets(study, quality_keys, checks),
        build_promotion_asset(
            study,
            model=keys.MODEL,
            out_of_fold=keys.VALIDATION,
            report=keys.REPORT,
            baseline=BASELINE,
            checks=checks,
        ),
    ]


def _build_cohort_assets(study: Study[Settings], quality_keys: dict[str, str]) -> list[Asset]:
    protocol, minimum_cases = study.settings.protocol, study.settings.minimum_cases
    has_challenge_labels = all(study.settings.has_challenge_labels(source.traits) for source in study.sources)

    @step_asset(keys.COHORT, inputs=[keys.FEATURES, keys.EPISODES], settings=[protocol, has_challenge_labels])
    def cohort(step: StepContext) -> None:
        """The episodes that are studied and their labelled hours."""
        from wardwatch.studies.ward.cohort_step import store_cohort

        store_cohort(step, protocol, has_challenge_labels)

    @step_asset(keys.FLOW, inputs=[keys.COHORT, *quality_keys.values()], exported=True, image_names=["flow"])
    def cohort_flow(step: StepContext) -> None:
        """Who was left out and why, how the labels agree, and what was rejected. It needs no model."""
        from wardwatch.studies.ward.report.flow_step import store_cohort_flow

        store_cohort_flow(step, quality_keys)

    @step_asset(keys.ENOUGH_CASES, inputs=[keys.COHORT, keys.FLOW], settings=minimum_cases)
    def enough_cases(step: StepContext) -> None:
        """Stops training on too small a cohort, once its flow and labels are published."""
        from wardwatch.studies.ward.cohort_step import load_cohort

        load_cohort(step, protocol).require_cases(minimum_cases)

    return [cohort, cohort_flow, enough_cases]


def _build_thinning_asset(study: Study[Settings]) -> Asset:
    protocol = study.settings.protocol
    hourly_keys = {
        member.source.name: get_table_key(member, "hourly_values") for member in study.list_members()
    }
    table_keys = list_recomputation_inputs(plan_tables([study]), keys.FEATURES, hourly_keys.values())

    @step_asset(
        keys.THINNED_FEATURES, inputs=[keys.COHORT, keys.ENOUGH_CASES, *table_keys], settings=protocol
    )
    def thinned_features(step: StepContext) -> None:
        """The features again, after deleting measurements at random, for up to half of the trees' rows."""
        from wardwatch.studies.ward.models.thinning_step import store_thinned_features

        store_thinned_features(step, protocol, hourly_keys)

    return thinned_features


def _build_scores_asset(family: str, settings: Settings, checks: list[Check]) -> Asset:
    family_settings, protocol = settings.get_family_settings(family), settings.protocol
    shard_count = protocol.folds if family in SHARDED_FAMILIES else 1
    is_thinned = isinstance(family_settings, TreeSettings) and family_settings.robust

    def fit_shard(step: StepContext, shard: str) -> None:
        from wardwatch.studies.ward.evaluation.scores_step import load_trainer, store_shard_fits

        store_shard_fits(step, load_trainer(step, family, family_settings, protocol), shard, shard_count)

    @step_asset(
        keys.SCORES[family],
        inputs=[
            keys.COHORT,
            keys.FEATURES,
            keys.ENOUGH_CASES,
            *([keys.THINNED_FEATURES] if is_thinned else []),
        ],
        settings=[family_settings, protocol, shard_count],
        checks=checks,
        shards=list_shard_names(shard_count),
        compute_shard=fit_shard,
        description=f"{DESCRIPTIONS[family]}: scored out of fold, and on other sites and later stays.",
    )
    def scores(step: StepContext) -> None:
        from wardwatch.studies.ward.evaluation.scores_step import load_trainer, store_scores

        store_scores(step, load_trainer(step, family, family_settings, protocol))

    return scores


def _build_estimator_asset(settings: Settings, checks: list[Check]) -> Asset:
    estimator, protocol = settings.estimator, settings.protocol
    assert estimator

    @step_asset(
        keys.ESTIMATOR_SCORES,
        inputs=[keys.COHORT, keys.FEATURES, keys.ENOUGH_CASES],
        settings=[estimator, protocol],
        checks=checks,
        description=f"{estimator.class_path}: scored out of fold, and on other sites and later stays.",
    )
    def estimator_scores(step: StepContext) -> None:
        from wardwatch.studies.ward.evaluation.estimator_step import store_estimator_scores

        store_estimator_scores(step, estimator, protocol)

    return estimator_scores


def _build_result_assets(
    study: Study[Settings], quality_keys: dict[str, str], checks: list[Check]
) -> list[Asset]:
    protocol, score_inputs = study.settings.protocol, [keys.COHORT, *keys.SCORES.values()]
    score_inputs += [keys.ESTIMATOR_SCORES] if study.settings.estimator else []
    definition = study.format_by_source(lambda source: study.settings.label.get_definition(source.traits))
    source_names, delay_minutes = ", ".join(source.name for source in study.sources), describe_delay(study)
    cohort_inputs = [keys.COHORT, keys.FEATURES, keys.COUNTS, *quality_keys.values()]

    @step_asset(keys.VALIDATION, inputs=score_inputs, settings=protocol)
    def cross_validation(step: StepContext) -> None:
        """Out-of-fold metrics of every score, per hour and per alarm."""
        from wardwatch.studies.ward.evaluation.validation_step import store_cross_validation

        store_cross_validation(step, protocol)

    @step_asset(keys.MODEL, inputs=score_inputs, settings=[protocol, definition], checks=checks)
    def model(step: StepContext) -> None:
        """The trained scores with their calibration and thresholds."""
        from wardwatch.studies.ward.models.model_step import store_model

        store_model(step, protocol, definition)

    @step_asset(
        keys.REPORT,
        inputs=[*cohort_inputs, keys.SCORES["trees"], keys.VALIDATION],
        settings=[protocol, source_names, definition, study.synthetic, delay_minutes],
        exported=True,
        image_names=["roc", "precision_recall", "calibration", "alarm_precision_recall", "contributions"],
    )
    def report(step: StepContext) -> None:
        """report.html, its tables as CSV, and metrics.json."""
        from wardwatch.studies.ward.report.report_step import store_report

        store_report(step, quality_keys, protocol, source_names, definition, study.synthetic, delay_minutes)

    return [cross_validation, model, report]
