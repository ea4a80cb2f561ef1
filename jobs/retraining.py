"""The schedule and the delivery sensor that start a study's job."""

import json
import time
from typing import Any

import dagster as dg

from assets.metadata import call_with_redacted_errors
from jobs.schedules import build_schedule
from wardwatch.config.loader import Study
from wardwatch.config.operations import RetrainingSettings
from wardwatch.ingestion.file_watch import DeliveryStatus, get_delivery_status


def wait_for_delivery(
    context: dg.SensorEvaluationContext, delivery: DeliveryStatus, quiet_minutes: float
) -> dg.SkipReason | None:
    """Return None once the delivery is complete and has been unchanged for `quiet_minutes`."""
    signature, changed_at = json.loads(context.cursor or "[null, null]")
    # quiet_minutes is measured on this machine's clock, which a file server's need not match.
    if signature != delivery.signature:
        context.update_cursor(json.dumps([delivery.signature, time.time()]))
        return dg.SkipReason("The raw files have changed. Waiting for them to settle.")
    if delivery.incomplete_reason or time.time() - changed_at < 60 * quiet_minutes:
        return dg.SkipReason(delivery.incomplete_reason or "Waiting for the raw files to settle.")
    return None


def build_retraining_schedule(study: Study[Any], job: Any) -> dg.ScheduleDefinition:
    return build_schedule(
        f"{study.name}_schedule",
        job,
        section=f"retraining.{study.name}",
        cron=study.retraining.cron or "",
        time_zone=study.retraining.time_zone,
        description=f"Retrains {study.name} if its data, settings or code have changed.",
        get_skip_reason=lambda: _get_study_delivery_status(study).incomplete_reason,
    )


def build_delivery_sensor(study: Study[Any], job: Any) -> dg.SensorDefinition:
    name = f"{study.name}_deliveries"

    @dg.sensor(
        name=name,
        job=job,
        minimum_interval_seconds=60,
        default_status=dg.DefaultSensorStatus["RUNNING" if study.retraining.on_delivery else "STOPPED"],
        description=f"Retrains {study.name} once new raw files have arrived in full.",
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        delivery = _get_study_delivery_status(study)
        return wait_for_delivery(context, delivery, study.retraining.quiet_minutes) or _request_next_attempt(
            context.instance, name, delivery.signature, study.retraining
        )

    return sensor


def _request_next_attempt(
    instance: dg.DagsterInstance, sensor_name: str, signature: str, settings: RetrainingSettings
) -> dg.RunRequest | dg.SkipReason:
    """Dagster starts one run for each key, even if it fails, so each attempt has a separate key."""
    failed_at = 0.0
    for attempt in range(settings.delivery_retries + 1):
        run_key = f"{signature}-retry-{attempt}" if attempt else signature
        # Studies that read one source have the same keys.
        tags = {"dagster/sensor_name": sensor_name, "dagster/run_key": run_key}
        records = instance.get_run_records(dg.RunsFilter(tags=tags), limit=1, ascending=True)
        if not records:
            if time.time() - failed_at < 60 * settings.retry_minutes:
                return dg.SkipReason(f"The run failed. Waiting {settings.retry_minutes:g} minutes to retry.")
            return dg.RunRequest(run_key=run_key)
        status = records[0].dagster_run.status
        if status != dg.DagsterRunStatus.FAILURE:
            return dg.SkipReason(f"The run of this delivery has status {status.value}.")
        failed_at = records[0].end_time or records[0].update_timestamp.timestamp()
    return dg.SkipReason(
        f"The run of this delivery failed, and delivery_retries ({settings.delivery_retries}) is used up."
    )


def _get_study_delivery_status(study: Study[Any]) -> DeliveryStatus:
    raw_paths = [path for source in study.sources for path in source.settings.raw_paths]
    return call_with_redacted_errors(lambda: get_delivery_status(raw_paths, study.retraining.marker_file))
