"""The wearable study: vital signs, a network for each fold, their evaluation, and the deployed model."""

from assets.checks import build_check_assets
from assets.firmware import build_benchmark_asset
from assets.promotion import build_promotion_asset
from assets.steps import Asset, StepContext, step_asset
from wardwatch.checks.check import Check
from wardwatch.checks.tables import build_row_count_check
from wardwatch.config.loader import Study
from wardwatch.firmware.benchmark_step import BENCHMARK
from wardwatch.registry.baselines import Baseline
from wardwatch.studies.shards import concat_shard_frames, get_fold_shards, list_shard_names
from wardwatch.studies.wearable.checks import (
    FIRMWARE_CHECKS,
    build_graph_checks,
    build_quantization_check,
    build_signal_checks,
)
from wardwatch.studies.wearable.keys import (
    COHORT,
    COVERAGE,
    EVALUATION,
    HOLDOUTS,
    INT8_MODEL,
    NETWORKS,
    REPORT,
    RETROSPECTIVE,
    SEARCH,
    SEARCH_JOB,
    TEACHER_FEATURES,
    VITALS,
)
from wardwatch.studies.wearable.resolved_settings import FINAL_FOLD, ResolvedSettings
from wardwatch.studies.wearable.settings import SearchSettings, Settings
from wardwatch.transform.plan import get_table_key

SERIES_INPUTS = [COHORT, VITALS, COVERAGE]
TRAINING_INPUTS = [*SERIES_INPUTS, TEACHER_FEATURES]
BASELINE = Baseline("NEWS2", "int8_auroc", "news2_auroc")


def build_study_assets(study: Study[Settings]) -> list[Asset]:
    config = study.settings.resolve_common_settings(source.traits for source in study.sources)
    data_checks = [build_row_count_check(COHORT), *build_signal_checks(COVERAGE)]
    model_checks = [*build_graph_checks(INT8_MODEL), build_quantization_check(EVALUATION), *FIRMWARE_CHECKS]
    checks = [*data_checks, *model_checks]
    return [
        *_build_model_assets(config, study.settings.search, data_checks),
        build_benchmark_asset(INT8_MODEL, study.settings.board),
        *_build_result_assets(study, config, data_checks),
        *build_check_assets(checks),
        build_promotion_asset(
            study, model=INT8_MODEL, out_of_fold=EVALUATION, report=REPORT, baseline=BASELINE, checks=checks
        ),
    ]


def _build_model_assets(config: ResolvedSettings, budget: SearchSettings, checks: list[Check]) -> list[Asset]:
    @step_asset(COVERAGE, inputs=[COHORT, VITALS], settings=config.sampling.carry_samples)
    def coverage(step: StepContext) -> None:
        """For each stay of the cohort, how complete each sign is before and after forward filling."""
        from wardwatch.studies.wearable.coverage_step import store_coverage

        store_coverage(step, config.sampling.carry_samples)

    def train_fold(step: StepContext, fold: str) -> None:
        from wardwatch.studies.wearable.models.fitting import fit_and_store
        from wardwatch.studies.wearable.step_inputs import get_teacher_features_path, load_split

        split = load_split(step, config, int(fold))
        fit_and_store(split, get_teacher_features_path(step), config, step.output_directory)

    @step_asset(
        NETWORKS,
        inputs=TRAINING_INPUTS,
        settings=config,
        checks=checks,
        shards=[*list_shard_names(config.folds), str(FINAL_FOLD)],
        compute_shard=train_fold,
        kinds=["pytorch", "tensorflow", "xgboost"],
    )
    def networks(step: StepContext) -> None:
        """One network per fold and one to deploy, distilled from boosted trees and converted to INT8."""
        from wardwatch.studies.wearable.models.serialization import store_networks

        store_networks(get_fold_shards(step), step.output_directory)

    @step_asset(INT8_MODEL, inputs=[*SERIES_INPUTS, NETWORKS], settings=config, exported=True)
    def int8_model(step: StepContext) -> None:
        """The deployed `model.tflite`, and `device.json` with its scaling, threshold and alarm settings."""
        from wardwatch.studies.wearable.models.model_step import store_int8_model

        store_int8_model(step, config)

    @step_asset(
        SEARCH,
        inputs=TRAINING_INPUTS,
        settings=[config, budget],
        checks=checks,
        exported=True,
        kinds=["pytorch"],
        job_name=SEARCH_JOB,
    )
    def trials(step: StepContext) -> None:
        """Architectures tried within the flash and RAM budget. Only the job `search_wearable` builds it."""
        from wardwatch.studies.wearable.models.search_step import store_trials

        store_trials(step, config, budget)

    return [coverage, networks, int8_model, trials]


def _build_result_assets(
    study: Study[Settings], config: ResolvedSettings, checks: list[Check]
) -> list[Asset]:
    news2_key = get_table_key(study, "news2")
    definition = study.format_by_source(
        lambda source: study.settings.get_label_settings(source.traits).get_definition(source.traits)
    )
    source_names = ", ".join(source.name for source in study.sources)

    def evaluate_fold(step: StepContext, fold: str) -> None:
        from wardwatch.studies.wearable.evaluation.fold_step import store_fold_evaluation

        store_fold_evaluation(step, config, int(fold), news2_key)

    @step_asset(
        EVALUATION,
        inputs=[*SERIES_INPUTS, NETWORKS, news2_key],
        settings=config,
        checks=checks,
        shards=list_shard_names(config.folds),
        compute_shard=evaluate_fold,
        kinds=["python", "xgboost"],
    )
    def evaluation(step: StepContext) -> None:
        """Out-of-fold risks and alarms of the network and its baselines, by rules from validation stays."""
        from wardwatch.studies.wearable.evaluation.aggregation_step import store_evaluation

        store_evaluation(step)

    def train_horizons(step: StepContext, fold: str) -> None:
        from wardwatch.studies.wearable.evaluation.retrospective_step import store_fold_horizons

        store_fold_horizons(step, config, int(fold))

    @step_asset(
        RETROSPECTIVE,
        inputs=SERIES_INPUTS,
        settings=config,
        checks=checks,
        shards=list_shard_names(config.folds),
        compute_shard=train_horizons,
        kinds=["pytorch"],
    )
    def retrospective(step: StepContext) -> None:
        """Each fold's results from one window a stay, 1 to 4 hours before onset."""
        step.save_frame(concat_shard_frames(step))

    @step_asset(
        HOLDOUTS, inputs=[*TRAINING_INPUTS, news2_key], settings=config, checks=checks, kinds=["pytorch"]
    )
    def held_out_sites(step: StepContext) -> None:
        """The network and its baselines on each source and large site, trained without it."""
        from wardwatch.studies.wearable.evaluation.holdouts import store_holdouts

        store_holdouts(step, config, news2_key)

    pooled_assets = [held_out_sites] if study.is_pooled else []

    @step_asset(
        REPORT,
        inputs=[
            COHORT,
            COVERAGE,
            EVALUATION,
            RETROSPECTIVE,
            INT8_MODEL,
            BENCHMARK,
            *(asset.key for asset in pooled_assets),
        ],
        settings=[config, source_names, definition, study.synthetic],
        exported=True,
        image_names=["matched_roc", "alarm_sweep"],
    )
    def report(step: StepContext) -> None:
        """The summary, every table and figure, and `metrics.json`."""
        from wardwatch.studies.wearable.report.report_step import store_report

        store_report(step, config, source_names, definition, study.synthetic)

    return [evaluation, retrospective, *pooled_assets, report]
