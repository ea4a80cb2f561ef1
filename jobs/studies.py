"""The job that takes studies from their raw files to their promoted models."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from assets.metadata import to_asset_key
from jobs.dead_runs import add_run_lock
from jobs.process_pool import build_process_pool_executor
from wardwatch.config.loader import Config
from wardwatch.storage.home import Home
from wardwatch.transform.plan import plan_tables

CELERY_POLL_SECONDS = 0.1


def build_study_job(name: str, config: Config, studies: Sequence[str]) -> Any:
    tables = dg.AssetSelection.assets(*map(to_asset_key, plan_tables(map(config.get_study, studies))))
    return dg.define_asset_job(
        name,
        selection=(tables | dg.AssetSelection.groups(*studies)).upstream(),
        description=f"From raw files to the report and promoted model of {', '.join(studies)}.",
    )


def build_executor(home: Home) -> dg.ExecutorDefinition:
    operations = home.config.operations
    if operations.redis_url:
        from dagster_celery import celery_executor, core_execution_loop

        # Its loop sleeps for a second between a step's end and the next one's start, and has no setting.
        core_execution_loop.TICK_SECONDS = CELERY_POLL_SECONDS  # type: ignore[assignment]
        urls = {"broker": operations.redis_url, "backend": operations.redis_url}
        return add_run_lock(home, celery_executor).configured(urls)
    if operations.parallel_steps > 1:
        return add_run_lock(home, build_process_pool_executor(operations.parallel_steps))
    return add_run_lock(home, dg.in_process_executor)
