"""The last asset of every study: the new model's registration and promotion."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from assets.identity import require_one_training_identity
from assets.metadata import build_settings_metadata, call_with_redacted_errors, log, to_asset_key
from assets.plots import build_plot_metadata
from assets.staleness import AssetVersioning
from assets.steps import StepAsset
from assets.studies import list_study_keys, load_study_assets
from wardwatch import __version__
from wardwatch.checks.check import Check, raise_for_failed_checks, require_passed
from wardwatch.config.loader import Study
from wardwatch.registry.baselines import Baseline
from wardwatch.registry.promotion import decide_promotion
from wardwatch.registry.pruning import prune_models, prune_tables, unpublish_obsolete_keys
from wardwatch.registry.registration import ModelAssetKeys, register_model
from wardwatch.registry.state import RegistryState
from wardwatch.storage.home import Home
from wardwatch.storage.models import read_metrics
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.web import promotion_events


def build_promotion_asset(
    study: Study[Any],
    *,
    model: str,
    out_of_fold: str,
    report: str,
    baseline: Baseline,
    checks: Sequence[Check],
) -> dg.AssetsDefinition:
    """`model` holds the files that scoring needs, `out_of_fold` that table, and `report` the report."""
    key = f"{study.name}/promoted_model"
    inputs = sorted({model, out_of_fold, report, *(check.key for check in checks)})
    check_spec = dg.AssetCheckSpec(
        promotion_events.CHECK_NAME, asset=to_asset_key(key), description="It was not held or rejected."
    )

    def run(home: Home, trigger: str) -> tuple[ArtifactVersion, dict[str, Any], int]:
        """Return the new model, the plots of its report, and the count of pruned tables."""
        from wardwatch.services.results_index import write_results_index

        steps = {
            step.key: step for step in load_study_assets(home.config, study) if isinstance(step, StepAsset)
        }
        report_step = steps.get(report)
        raise_for_failed_checks(home, key, [*checks, *(report_step.blocking_checks if report_step else ())])
        versions = home.warehouse.read_snapshot(inputs)
        spec = BuildSpec.from_inputs(key, [version.spec for version in versions.values()], None, "")
        require_passed(home, spec, checks)
        require_one_training_identity(home, study, spec)
        new_model = register_model(home, study, versions, ModelAssetKeys(model, out_of_fold, report)).version
        state = decide_promotion(home, study, new_model, baseline, trigger)
        decision = f"{state.get_status(new_model.id)}. {state.decisions[new_model.id].reason}"
        log.info("%s: version %s is %s", key, new_model.id, decision)
        prune_models(home, study.name)
        unpublish_obsolete_keys(home, study.name, list_study_keys(home.config, study))
        write_results_index(home)
        plots = build_plot_metadata(
            versions[report].directory, report_step.image_names if report_step else ()
        )
        return new_model, plots, prune_tables(home)

    drift_keys = [f"{member.key_prefix}drift" for member in study.list_members()]

    # Drift is measured first, against the model that is about to be replaced.
    @dg.asset(
        key=to_asset_key(key),
        deps=map(to_asset_key, [*inputs, *drift_keys]),
        group_name=study.name,
        code_version=AssetVersioning.from_settings(study.settings, __version__).code_version,
        check_specs=[check_spec],
    )
    def promoted_model(context: dg.AssetExecutionContext, home: dg.ResourceParam[Home]) -> Iterator[Any]:
        """The model that `wardwatch score` uses. A new one replaces it only if shown to be no worse."""
        tags, run_id = context.run.tags, context.run.run_id
        trigger = tags.get("dagster/schedule_name") or tags.get("dagster/sensor_name") or "a person"
        new_model, plots, pruned_count = call_with_redacted_errors(
            lambda: run(home, f"run {run_id}, started by {trigger}")
        )
        for figure_key in sorted({model, out_of_fold}):
            _add_figures(context, figure_key, new_model, plots)
        state = RegistryState.read(home, study.name)
        metadata = call_with_redacted_errors(lambda: promotion_events.build_promotion_metadata(state))
        if problem := promotion_events.describe_candidate(state):
            log.warning("%s: %s", key, problem)
        context.instance.add_run_tags(
            run_id, {f"{study.name}_model": metadata.get("candidate: status", "promoted")}
        )
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(metadata["version"]),
            metadata=metadata | {"table_versions_pruned": pruned_count},
            tags=promotion_events.build_decision_tags(state),
        )
        yield dg.AssetCheckResult(
            passed=not problem, severity=dg.AssetCheckSeverity.WARN, description=problem
        )

    return promoted_model


def _add_figures(
    context: dg.AssetExecutionContext, key: str, model: ArtifactVersion, plots: dict[str, Any]
) -> None:
    """Repeat the asset's materialization with the figures of the report, which is built after it.

    Not an observation, because an asset's overview shows only its latest materialization.
    """
    event = context.instance.get_latest_materialization_event(to_asset_key(key))
    previous = event.asset_materialization if event else None
    if not previous or previous.metadata.get("version") != dg.MetadataValue.text(model.spec.inputs[key]):
        return
    metadata = {
        **read_metrics(model)["shown"],
        **promotion_events.build_record_links(model),
        **plots,
        "model_version": model.id,
        **build_settings_metadata(model.spec.settings),
    }
    metadata |= {label: value for label, value in previous.metadata.items() if label not in metadata}
    context.log_event(dg.AssetMaterialization(previous.asset_key, metadata=metadata, tags=previous.tags))
