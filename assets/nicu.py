"""The NICU study: windows, folds, one search per data set and model family, evaluation, model and report."""

from collections.abc import Sequence

from assets.checks import build_check_assets
from assets.promotion import build_promotion_asset
from assets.steps import Asset, StepContext, step_asset
from wardwatch.checks.check import Check
from wardwatch.config.loader import Study
from wardwatch.registry.baselines import Baseline
from wardwatch.studies.laboratory_delay import describe_delay
from wardwatch.studies.nicu.cohort.checks import build_cohort_checks
from wardwatch.studies.nicu.constants import Comparison, format_title
from wardwatch.studies.nicu.keys import COHORT, HOLDOUTS, MODEL, REPORT, build_key, list_experiment_keys
from wardwatch.studies.nicu.settings import (
    EXCLUDED_ROW_TABLES,
    RECORD_TABLES,
    REGISTRY_TABLES,
    STAY_TABLES,
    Settings,
)
from wardwatch.studies.shards import list_shard_names
from wardwatch.transform.plan import get_table_key

SLOW_FAMILIES = ("svm", "gaussian_process", "random_forest", "adaboost", "gradient_boosting")
# Ten folds need 55 fits. Smaller shards would leave cores idle while the last fit of each ends.
SLOW_FAMILY_SHARD_COUNT = 4
BASELINE = Baseline("age alone", "cv_auroc", "age_auroc")


def build_study_assets(study: Study[Settings]) -> list[Asset]:
    settings, checks = study.settings, build_cohort_checks(COHORT)
    stay_keys = _list_time_series_keys(study, STAY_TABLES)
    assets = [_build_cohort_asset(study), *build_check_assets(checks)]
    for comparison in settings.comparisons:
        assets += _build_comparison_assets(settings, comparison, stay_keys, checks)
        assets += [_build_search_asset(settings, comparison, family, checks) for family in settings.models]
    if study.is_pooled:
        assets.append(_build_holdout_asset(study, checks))
    promoted = build_promotion_asset(
        study, model=MODEL, out_of_fold=MODEL, report=REPORT, baseline=BASELINE, checks=checks
    )
    return [*assets, *_build_result_assets(study, stay_keys, checks), promoted]


def _list_time_series_keys(study: Study[Settings], models: Sequence[str]) -> list[str]:
    """Return the asset keys of the dbt `models`, or none unless the source has time series."""
    return [get_table_key(study, model) for model in models if study.source.traits.has_time_series]


def _build_cohort_asset(study: Study[Settings]) -> Asset:
    has_records = study.source.traits.has_time_series
    table_keys = [
        get_table_key(study, model) for model in (RECORD_TABLES if has_records else REGISTRY_TABLES)
    ]

    @step_asset(COHORT, inputs=table_keys)
    def cohort(step: StepContext) -> None:
        """One row per window, with its outcome and features, and the count of each exclusion."""
        from wardwatch.studies.nicu.cohort.cohort_step import store_cohort

        store_cohort(step, table_keys, has_records)

    return cohort


def _build_comparison_assets(
    settings: Settings, comparison: Comparison, stay_keys: list[str], checks: Sequence[Check]
) -> list[Asset]:
    fold_settings = [settings.folds, settings.seed, settings.feature_count, settings.has_kernel_model]
    evaluation_settings = settings.model_dump(
        include={"sensitivity", "prevalence", "max_alarms_per_infant_day", "silence_hours", "models"}
    )

    @step_asset(build_key(comparison, "folds"), inputs=[COHORT], settings=fold_settings, checks=checks)
    def folds(step: StepContext) -> None:
        """Cases and controls in folds, with the imputation, scaling and features of every fit."""
        from wardwatch.studies.nicu.models.folds_step import store_folds

        store_folds(step, comparison, settings)

    @step_asset(
        build_key(comparison, "evaluation"),
        inputs=[COHORT, *list_experiment_keys(comparison, settings.models), *stay_keys],
        settings=[evaluation_settings, list(settings.feature_removal.items())],
    )
    def evaluation(step: StepContext) -> None:
        """Every table and curve of one comparison, from held-out predictions."""
        from wardwatch.studies.nicu.evaluation.evaluation_step import store_evaluation

        store_evaluation(step, comparison, settings, stay_keys)

    return [folds, evaluation]


def _build_search_asset(
    settings: Settings, comparison: Comparison, family: str, checks: Sequence[Check]
) -> Asset:
    folds_key, svm_base = build_key(comparison, "folds"), settings.adaboost_svm_base and family == "adaboost"
    shard_count = SLOW_FAMILY_SHARD_COUNT if family in SLOW_FAMILIES else 1
    title = f"{format_title(family)} on {comparison.title}"

    def fit_shard(step: StepContext, shard: str) -> None:
        from wardwatch.studies.nicu.models.search_step import load_search, store_shard_fits

        store_shard_fits(step, load_search(step, folds_key, family, svm_base), shard, shard_count)

    @step_asset(
        build_key(comparison, family),
        inputs=[folds_key],
        settings=[svm_base, shard_count],
        checks=checks,
        shards=list_shard_names(shard_count),
        compute_shard=fit_shard,
        description=f"{title}: each fold's best settings and their scores.",
    )
    def search(step: StepContext) -> None:
        from wardwatch.studies.nicu.models.search_step import load_search, store_best_candidates

        store_best_candidates(step, load_search(step, folds_key, family, svm_base))

    return search


def _build_holdout_asset(study: Study[Settings], checks: Sequence[Check]) -> Asset:
    settings = study.settings
    folds_key, stays_key = build_key(settings.comparisons[0], "folds"), get_table_key(study, "stays")
    search_settings = settings.model_dump(
        include={"folds", "seed", "feature_count", "models", "adaboost_svm_base"}
    )

    @step_asset(HOLDOUTS, inputs=[folds_key, stays_key], settings=search_settings, checks=checks)
    def held_out_sites(step: StepContext) -> None:
        """The whole procedure and age alone on each source and large site, fitted without it."""
        from wardwatch.studies.nicu.evaluation.holdouts import store_holdouts

        store_holdouts(step, folds_key, stays_key, settings)

    return held_out_sites


def _build_result_assets(
    study: Study[Settings], stay_keys: list[str], checks: Sequence[Check]
) -> list[Asset]:
    settings = study.settings
    experiment_keys = list_experiment_keys(settings.comparisons[0], settings.models)
    evaluation_keys = [build_key(comparison, "evaluation") for comparison in settings.comparisons]
    excluded_row_keys = _list_time_series_keys(study, EXCLUDED_ROW_TABLES)
    delay_minutes = describe_delay(study)

    @step_asset(
        MODEL,
        inputs=[*experiment_keys, *stay_keys],
        settings=[
            settings.sensitivity,
            settings.max_alarms_per_infant_day,
            settings.silence_hours,
            experiment_keys,
        ],
        checks=checks,
    )
    def model(step: StepContext) -> None:
        """The best family and settings on the first data set, refitted on all its rows and calibrated."""
        from wardwatch.studies.nicu.models.model_step import store_model

        store_model(step, settings.comparisons[0], settings, stay_keys)

    @step_asset(
        REPORT,
        inputs=[COHORT, *evaluation_keys, *excluded_row_keys, *([HOLDOUTS] if study.is_pooled else [])],
        settings=[settings, study.synthetic, delay_minutes],
        exported=True,
        image_names=[f"{settings.data_sets[0]}_roc"],
    )
    def report(step: StepContext) -> None:
        """The report, its tables as CSV and metrics.json."""
        from wardwatch.studies.nicu.report.report_step import store_report

        store_report(step, excluded_row_keys, settings, study.synthetic, delay_minutes)

    return [model, report]
