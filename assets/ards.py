"""The ARDS study. With only an openi source, it trains the imaging classifier and makes no decisions."""

from assets.answers import build_answers_asset
from assets.checks import build_check_assets
from assets.promotion import build_promotion_asset
from assets.steps import Asset, StepContext, step_asset
from wardwatch.checks.check import Check
from wardwatch.config.loader import Study
from wardwatch.core.errors import WardwatchError
from wardwatch.registry.baselines import Baseline
from wardwatch.studies.ards.cohort.checks import build_hospital_checks, build_openi_checks
from wardwatch.studies.ards.keys import (
    ANSWERS,
    CLASSIFIERS,
    DECISIONS,
    EXAMPLES,
    LABELS,
    REPORT,
    REVIEW,
    RULE_ANSWERS,
    TRANSFERS_SHARD,
    VALIDATION,
)
from wardwatch.studies.ards.settings import DECISION_TABLES, EXCLUDED_ROW_TABLES, NOTE_TABLES, Settings
from wardwatch.studies.shards import list_shard_names
from wardwatch.transform.plan import get_table_key

RULE_TABLES = ("ards_attending_notes", "ards_echo_reports")
TRAINING_TABLES = ("ards_imaging_reports", "ards_attending_notes")
REVIEW_TABLES = ("ards_gases", "ards_ventilation", *NOTE_TABLES, *EXCLUDED_ROW_TABLES)
REVIEW_LINKS = {"review": "review/index.html"}
BASELINE = Baseline("the imaging rule", "imaging_auroc", "imaging_rule_auroc", is_model_optional=True)


def build_study_assets(study: Study[Settings]) -> list[Asset]:
    settings, has_hospital = study.settings, study.source.traits.has_time_series
    if any(not source.traits.has_labeled_reports for source in study.sources[1:]):
        raise WardwatchError("[studies.ards]: imaging_source must have labeled reports, as openi has.")
    if settings.labels and not has_hospital:
        raise WardwatchError(
            "[studies.ards]: labels are about a hospital's records, but the source has only reports."
        )
    models = settings.list_dbt_models(study.source.traits) if has_hospital else []
    keys = {name: get_table_key(study, name) for name in models}
    openi_keys = {
        source.name: [get_table_key(study, name, source) for name in settings.list_dbt_models(source.traits)]
        for source in study.sources
        if source.traits.has_labeled_reports
    }
    checks = build_hospital_checks(keys) if has_hospital else []
    checks += [check for pair in openi_keys.values() for check in build_openi_checks(*pair)]
    training_checks = [check for check in checks if check.key != keys.get("ards_echo_reports")]
    out_of_fold = DECISIONS if has_hospital else VALIDATION
    return [
        *build_check_assets(checks),
        *_build_model_assets(study, keys, openi_keys, training_checks),
        *(_build_decision_assets(study, keys) if has_hospital else []),
        _build_report_asset(study, keys),
        build_promotion_asset(
            study, model=CLASSIFIERS, out_of_fold=out_of_fold, report=REPORT, baseline=BASELINE, checks=checks
        ),
    ]


def _build_model_assets(
    study: Study[Settings], keys: dict[str, str], openi_keys: dict[str, list[str]], checks: list[Check]
) -> list[Asset]:
    training, criteria, has_hospital = study.settings.training, study.settings.criteria, bool(keys)
    document_keys = [keys[name] for name in TRAINING_TABLES if has_hospital]
    hospital_inputs = [LABELS, *document_keys] if has_hospital else []

    @step_asset(
        EXAMPLES,
        inputs=[*hospital_inputs, *(key for pair in openi_keys.values() for key in pair)],
        settings=[study.source.name, criteria.extra_terms, criteria.ignored_terms],
    )
    def examples(step: StepContext) -> None:
        """Each labeled report and note as terms, for the tasks that have enough labels to train on."""
        from wardwatch.studies.ards.models.examples_step import store_examples

        store_examples(step, study.source.name, document_keys, openi_keys, criteria)

    @step_asset(
        CLASSIFIERS, inputs=[EXAMPLES], settings=[training, criteria], checks=checks, kinds=["sklearn"]
    )
    def classifiers(step: StepContext) -> None:
        """The imaging and pneumonia classifiers, trained on every label, and the criteria they serve."""
        from wardwatch.studies.ards.models.classifiers_step import store_classifiers

        store_classifiers(step, training, criteria)

    def validate_shard(step: StepContext, shard: str) -> None:
        from wardwatch.studies.ards.evaluation.validation_step import store_validation_shard

        store_validation_shard(step, shard, training)

    @step_asset(
        VALIDATION,
        inputs=[EXAMPLES],
        settings=training,
        checks=checks,
        shards=[*list_shard_names(training.folds, start=0), TRANSFERS_SHARD],
        compute_shard=validate_shard,
        kinds=["sklearn", "xgboost"],
    )
    def cross_validation(step: StepContext) -> None:
        """Every model's risks out of fold and on other cohorts, and its most important terms."""
        from wardwatch.studies.ards.evaluation.validation_step import store_cross_validation

        store_cross_validation(step, training, has_hospital)

    return [examples, classifiers, cross_validation]


def _build_decision_assets(study: Study[Settings], keys: dict[str, str]) -> list[Asset]:
    settings, criteria = study.settings, study.settings.criteria
    encounters_key, document_keys = keys["ards_encounters"], [keys[name] for name in NOTE_TABLES]
    rule_keys = [keys[name] for name in RULE_TABLES]
    decision_keys = {name: keys[name] for name in DECISION_TABLES}
    review_keys = {name: keys[name] for name in REVIEW_TABLES}

    @step_asset(
        LABELS, inputs=[ANSWERS, encounters_key, *document_keys], settings=[settings.labels, settings.format]
    )
    def labels(step: StepContext) -> None:
        """Reviewers' labels of encounters, reports and notes, matched to their patients."""
        from wardwatch.studies.ards.cohort.labels_step import store_labels

        store_labels(step, encounters_key, document_keys, settings)

    @step_asset(
        RULE_ANSWERS, inputs=[LABELS, *rule_keys], settings=[criteria.extra_terms, criteria.ignored_terms]
    )
    def rule_answers(step: StepContext) -> None:
        """The text rules' answer beside each label of a note or an echo report."""
        from wardwatch.studies.ards.evaluation.rules_step import store_rule_answers

        store_rule_answers(step, rule_keys, criteria)

    @step_asset(
        DECISIONS,
        inputs=[*decision_keys.values(), LABELS, CLASSIFIERS, VALIDATION],
        settings=criteria,
        checks=build_hospital_checks(keys),
    )
    def decisions(step: StepContext) -> None:
        """One decision for each encounter of the cohort, with its onset, severity and evidence."""
        from wardwatch.studies.ards.berlin.decisions_step import store_decisions

        store_decisions(step, study.source.name, decision_keys, criteria)

    @step_asset(
        REVIEW,
        inputs=[DECISIONS, *review_keys.values()],
        settings=[criteria.imaging_cutoff, study.synthetic],
        exported=True,
        links=REVIEW_LINKS,
    )
    def review(step: StepContext) -> None:
        """The decisions and evidence as CSV, a page for each flagged encounter, and a sheet for labels."""
        from wardwatch.studies.ards.report.review_step import store_review

        store_review(step, review_keys, criteria.imaging_cutoff, study.synthetic)

    return [build_answers_asset(ANSWERS, encounters_key), labels, rule_answers, decisions, review]


def _build_report_asset(study: Study[Settings], keys: dict[str, str]) -> Asset:
    cohort_keys = [keys[name] for name in ("ards_encounters", "ards_gases", "ards_note_counts") if keys]

    @step_asset(
        REPORT,
        inputs=[VALIDATION, *([LABELS, DECISIONS, RULE_ANSWERS, *cohort_keys] if keys else [])],
        settings=[study.settings.training, study.synthetic, [source.name for source in study.sources]],
        exported=True,
        image_names=["decision_flow", "imaging_roc"],
        links=REVIEW_LINKS if keys else {},
    )
    def report(step: StepContext) -> None:
        """The cohort, the decisions, their agreement with physicians, and each classifier's accuracy."""
        from wardwatch.studies.ards.report.report_step import store_report

        store_report(step, study, cohort_keys)

    return report
