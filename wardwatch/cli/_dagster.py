"""Runs studies through Dagster, so that the UI shows the run afterwards."""

import sys
import uuid
import warnings
from collections.abc import Sequence
from typing import Any

import dagster as dg
from dagster._core.execution.api import execute_run

from wardwatch.cli._progress import print_local_progress, print_remote_progress
from wardwatch.core.errors import WardwatchError
from wardwatch.core.paths import CODE_LOCATION
from wardwatch.services.dagster_instance import prepare_instance
from wardwatch.storage.home import Home


def materialize_studies(home: Home, studies: Sequence[str]) -> list[str]:
    """Run `studies` and return the failure messages, which are empty on success."""
    sys.path.insert(0, str(CODE_LOCATION))
    from jobs.dead_runs import hold_run_lock
    from jobs.definitions import build_run_job
    from jobs.failures import get_failure_messages, notify_of_failure

    instance = open_instance(home)
    run_config = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    arguments: Any = (str(home.path), list(studies))
    with instance, print_local_progress():
        result: Any
        if home.config.operations.is_parallel:
            # dagster-celery registers its one task again for every step.
            warnings.filterwarnings("ignore", "Task name 'execute_plan' is already registered")
            job = dg.build_reconstructable_job(
                "jobs.definitions", "build_run_job", arguments, {}, str(CODE_LOCATION)
            )
            run = instance.create_run_for_job(
                job.get_definition(), run_config=run_config, job_code_origin=job.get_python_origin()
            )
            with print_remote_progress(instance, run.run_id):
                result = execute_run(job, run, instance)
        else:
            # execute_in_process replaces the job's executor, which would have held the lock.
            run_id = str(uuid.uuid4())
            with hold_run_lock(home, run_id) as tags:
                result = build_run_job(*arguments).execute_in_process(
                    run_config, instance, raise_on_error=False, run_id=run_id, tags=tags
                )
        if result.success:
            return []
        notify_of_failure(home, instance, result.run_id)
        return get_failure_messages(instance, result.run_id)


def open_instance(home: Home) -> dg.DagsterInstance:
    try:
        # Two first runs would both create the instance's tables.
        with home.warehouse.lock("dagster"):
            return pool_connections(dg.DagsterInstance.from_config(str(prepare_instance(home))))
    except Exception as error:
        # Named, not imported: most runs never load PostgreSQL's libraries.
        if type(error).__name__ == "DagsterPostgresException":
            raise WardwatchError(f"PostgreSQL cannot be reached at postgres_url: {error.__cause__}") from None
        raise


def pool_connections(instance: dg.DagsterInstance) -> dg.DagsterInstance:
    """Reuse PostgreSQL connections, of which Dagster would open several for each event."""
    # A connection is replaced after seconds, so that none has timed out at the end of a long step.
    instance.optimize_for_webserver(statement_timeout=0, pool_recycle=5, max_overflow=-1)
    return instance
