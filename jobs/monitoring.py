"""The job that is one tick of a monitored study, with its schedule and delivery sensor."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from assets.metadata import call_with_redacted_errors
from assets.monitoring import build_monitoring_assets, list_monitoring_keys
from jobs.dead_runs import add_run_lock
from jobs.retraining import wait_for_delivery
from jobs.schedules import build_schedule
from wardwatch.ingestion.file_watch import get_delivery_status
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.storage.home import Home

# A tick goes ahead of queued training runs.
_RUN_TAGS = {"dagster/priority": "10"}


def build_monitoring_definitions(
    home: Home, study: str, add_owner: Callable[[dg.AssetSpec], dg.AssetSpec]
) -> dg.Definitions:
    target = MonitoredStudy.from_config(home.config, study)
    job = dg.define_asset_job(
        f"monitor_{study}",
        selection=list_monitoring_keys(study),
        description=f"Scores the open stays with the promoted {study} model, and updates its worklist.",
        tags=_RUN_TAGS,
        # Not on the workers, where a tick would wait behind training steps.
        executor_def=add_run_lock(home, dg.in_process_executor),
    )
    return dg.Definitions(
        assets=dg.map_asset_specs(add_owner, build_monitoring_assets(home.config, target)),
        jobs=[job],
        schedules=[_build_schedule(target, job, target.settings.cron)] if target.settings.cron else [],
        sensors=[_build_delivery_sensor(target, job)],
    )


def _build_schedule(target: MonitoredStudy, job: Any, cron: str) -> dg.ScheduleDefinition:
    """It does not wait for a complete delivery, since only a tick can report a feed that has stopped."""
    return build_schedule(
        f"{target.name}_monitoring_schedule",
        job,
        section=f"monitoring.{target.name}",
        cron=cron,
        time_zone=target.time_zone.key,
        description=f"Scores the open stays with the {target.name} model.",
    )


def _build_delivery_sensor(target: MonitoredStudy, job: Any) -> dg.SensorDefinition:
    settings, raw_paths = target.settings, target.study.source.settings.raw_paths

    @dg.sensor(
        name=f"{target.name}_monitoring_deliveries",
        job=job,
        minimum_interval_seconds=15,
        default_status=dg.DefaultSensorStatus["RUNNING" if settings.on_delivery else "STOPPED"],
        description=f"Scores the open stays with the {target.name} model once new raw files have arrived.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        delivery = call_with_redacted_errors(lambda: get_delivery_status(raw_paths, settings.marker_file))
        return wait_for_delivery(context, delivery, settings.quiet_minutes) or dg.RunRequest(
            run_key=delivery.signature
        )

    return sensor
