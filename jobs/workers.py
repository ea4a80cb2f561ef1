"""The Celery application of `wardwatch worker`."""

from typing import Any

import billiard
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster._grpc.types import ExecuteStepArgs
from dagster._serdes import unpack_value
from dagster_celery.config import TASK_EXECUTE_PLAN_NAME
from dagster_celery.make_app import make_app

from jobs.step_process import StepProcess
from wardwatch.cli._forking import import_step_libraries
from wardwatch.storage.home import Home

import_step_libraries()
_operations = Home().config.operations
_processes_by_run_id: dict[str, StepProcess] = {}

app = make_app({"broker": _operations.redis_url, "backend": _operations.redis_url})
app.conf.update(
    # Redis hands an unfinished step to another worker after this time. Should the first be slow and not
    # lost, the second waits on the step's lock and then finds its work done.
    task_acks_late=True,
    broker_transport_options={"visibility_timeout": 60 * _operations.lost_worker_minutes},
    imports=["jobs.definitions"],
    worker_concurrency=1,
    worker_prefetch_multiplier=1,
)


@app.task(bind=True, name=TASK_EXECUTE_PLAN_NAME)
def execute_step(task: Any, execute_step_args_packed: Any, executable_dict: dict[str, Any]) -> list[str]:
    """Replaces dagster-celery's task, whose name, parameters and result its executor expects."""
    arguments = unpack_value(execute_step_args_packed, ExecuteStepArgs)
    process = _get_step_process(arguments.run_id)
    process.submit_step(arguments, ReconstructableJob.from_dict(executable_dict), task.request.hostname)
    return process.receive_events()


def _get_step_process(run_id: str) -> StepProcess:
    """Keep one process: that of the latest run."""
    if run_id not in _processes_by_run_id or not _processes_by_run_id[run_id].is_alive:
        if _processes_by_run_id:
            _processes_by_run_id.popitem()[1].close()
        _processes_by_run_id[run_id] = StepProcess(billiard.get_context("fork"))
    return _processes_by_run_id[run_id]
