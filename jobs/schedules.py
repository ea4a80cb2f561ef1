"""A schedule from a `cron` setting, which never starts a job that is still running."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from jobs.dead_runs import is_run_dead
from wardwatch.core.errors import WardwatchError
from wardwatch.storage.home import Home

ACTIVE_STATUSES = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


def has_active_run(home: Home, instance: dg.DagsterInstance, job_name: str) -> bool:
    active_runs = instance.get_runs(dg.RunsFilter(job_name=job_name, statuses=ACTIVE_STATUSES))
    return not all(is_run_dead(home, instance, run) for run in active_runs)


def build_schedule(
    name: str,
    job: Any,
    *,
    section: str,
    cron: str,
    time_zone: str,
    description: str,
    get_skip_reason: Callable[[], str | None] = lambda: None,
) -> dg.ScheduleDefinition:
    """`section` is the one in wardwatch.toml that has `cron`."""

    def request_run(
        context: dg.ScheduleEvaluationContext, home: dg.ResourceParam[Home]
    ) -> dg.RunRequest | dg.SkipReason:
        if has_active_run(home, context.instance, job.name):
            return dg.SkipReason("An earlier run has not finished.")
        return dg.SkipReason(reason) if (reason := get_skip_reason()) else dg.RunRequest()

    try:
        return dg.schedule(
            name=name,
            job=job,
            cron_schedule=cron,
            execution_timezone=time_zone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description=description,
        )(request_run)
    except dg.DagsterInvalidDefinitionError:
        raise WardwatchError(f"wardwatch.toml: {section}.cron is not a valid schedule.") from None
