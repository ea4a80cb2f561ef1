"""A monitored study's prediction log and prospective report."""

from collections.abc import Iterator

import dagster as dg

from assets.metadata import call_with_redacted_errors, to_asset_key
from wardwatch.config.loader import Config
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.storage.home import Home

GROUP = "monitoring"


def list_monitoring_keys(study: str) -> list[dg.AssetKey]:
    return [to_asset_key(f"{study}/predictions"), to_asset_key(f"{study}/prospective_report")]


def build_monitoring_assets(config: Config, target: MonitoredStudy) -> list[dg.AssetsDefinition]:
    log_key, report_key = list_monitoring_keys(target.name)
    check = dg.AssetCheckSpec(
        "feed_is_healthy",
        asset=log_key,
        blocking=True,
        description="The raw files are readable and recent, and pass the input gate.",
    )
    model_keys = [to_asset_key(f"{target.name}/promoted_model")] if target.name in config.studies else []

    @dg.asset(key=log_key, deps=model_keys, group_name=GROUP, check_specs=[check], kinds={"duckdb"})
    def predictions(home: dg.ResourceParam[Home]) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
        """The append-only log of the open stays' risks and alarms, and the worklist. A run is one tick."""
        from wardwatch.services.monitor import run_tick

        tick = call_with_redacted_errors(lambda: run_tick(home, target.name))
        assert tick, "Only a replay is skipped."
        counts = {name: getattr(tick, name) for name in ("open_stays", "new_rows", "new_alarms")}
        yield dg.MaterializeResult(metadata={"model_version": tick.model_version, **counts})
        yield dg.AssetCheckResult(passed=not tick.problem, description=tick.message or None)

    @dg.asset(key=report_key, deps=[log_key], group_name=GROUP)
    def prospective_report(home: dg.ResourceParam[Home]) -> dg.MaterializeResult:
        """The logged alarms against the onsets, once labels close. It is rewritten once a day."""
        from wardwatch.services.monitoring_results import update_report

        was_written = call_with_redacted_errors(lambda: update_report(home, target.name))
        return dg.MaterializeResult(metadata={"was_written": was_written})

    return [predictions, prospective_report]
