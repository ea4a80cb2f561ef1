"""A subprocess that executes the steps of one run, one after another.

Dagster's own executors start a process for each step, which then spends seconds on imports and definitions.
A process is never reused for another run, so each run reads the current settings and code.
"""

import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster._core.execution.api import create_execution_plan, execute_plan_iterator
from dagster._grpc.types import ExecuteStepArgs
from dagster._utils.error import serializable_error_info_from_exc_info
from dagster._utils.interrupts import capture_interrupts
from threadpoolctl import threadpool_limits

from wardwatch.cli import tune_garbage_collector
from wardwatch.cli._dagster import pool_connections
from wardwatch.core.errors import WardwatchError


class StepProcess:
    def __init__(self, process_context: Any) -> None:
        """`process_context` is a context of multiprocessing, or of Celery's equivalent, billiard."""
        self.connection, child_connection = process_context.Pipe()
        # Not a daemon, because a step may start processes of its own.
        self._process = process_context.Process(
            target=_serve_steps, args=(child_connection, self.connection), daemon=False
        )
        self._process.start()
        child_connection.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def submit_step(self, arguments: ExecuteStepArgs, job: ReconstructableJob, executor_name: str) -> None:
        """`executor_name` tells the run's log where the step is executed."""
        # A process that has died is reported by `receive_events`.
        with suppress(ConnectionError):
            self.connection.send((dg.serialize_value(arguments), job.to_dict(), executor_name))

    def receive_events(self) -> list[str]:
        """Wait for the submitted step and return its serialized events. An error ends the process."""
        try:
            events, error_message = self.connection.recv()
        except EOFError, ConnectionError:
            self.close()
            raise WardwatchError(
                f"The step's process ended with exit code {self._process.exitcode}. "
                "With -9 it was killed, usually for lack of memory."
            ) from None
        if error_message:
            self.close()
            raise WardwatchError(error_message)
        return events

    def interrupt_step(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        """Wait for the process, which exits after its current step."""
        self.connection.close()
        self._process.join()


def _serve_steps(connection: Connection, parent_connection: Connection) -> None:
    # With this copy open, the parent's exit or death would not end the pipe.
    parent_connection.close()
    tune_garbage_collector()
    # OpenBLAS's threads wait for each other by spinning, which is slow when another step has their cores.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for SciPy's copy, if that is not loaded yet
    threadpool_limits(1, "blas")
    instance = None
    with capture_interrupts(), suppress(EOFError, ConnectionError):
        while True:
            serialized_arguments, job_fields, executor_name = connection.recv()
            events, error_message = [], None
            try:
                arguments: Any = dg.deserialize_value(serialized_arguments, ExecuteStepArgs)
                instance = instance or pool_connections(dg.DagsterInstance.from_ref(arguments.instance_ref))
                job = ReconstructableJob.from_dict(job_fields)
                events = _execute_step(instance, arguments, job, executor_name)
            except Exception, dg.DagsterExecutionInterruptedError:
                error_message = serializable_error_info_from_exc_info(sys.exc_info()).to_string()
            connection.send((events, error_message))


def _execute_step(
    instance: dg.DagsterInstance, arguments: Any, job: ReconstructableJob, executor_name: str
) -> list[str]:
    run: Any = instance.get_run_by_id(arguments.run_id)
    [step_key] = arguments.step_keys_to_execute
    instance.report_engine_event(f"Executing in {executor_name}.", run, step_key=step_key)
    plan = create_execution_plan(job, run.run_config, [step_key], arguments.known_state)
    events = execute_plan_iterator(plan, job, run, instance, arguments.retry_mode, run.run_config)
    return list(map(dg.serialize_value, events))
