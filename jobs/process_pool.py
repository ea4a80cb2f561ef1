"""The executor of `parallel_steps`: a pool of processes that lasts as long as the run."""

import multiprocessing
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import Any

import dagster as dg
from dagster._core.execution.plan.objects import StepFailureData, UserFailureData
from dagster._core.execution.retries import RetryMode
from dagster._grpc.types import ExecuteStepArgs

from jobs.step_process import StepProcess
from wardwatch.core.errors import WardwatchError

INTERRUPT_POLL_SECONDS = 0.2


def build_process_pool_executor(process_count: int) -> dg.ExecutorDefinition:
    @dg.executor(name="process_pool", requirements=dg.multiple_process_executor_requirements())
    def create_executor(_context: dg.InitExecutorContext) -> dg.Executor:
        return _ProcessPoolExecutor(process_count)

    return create_executor


class _ProcessPoolExecutor(dg.Executor):
    def __init__(self, process_count: int) -> None:
        self._process_count = process_count
        self._process_context = multiprocessing.get_context("forkserver")
        self._process_context.set_forkserver_preload(["jobs.definitions"])
        self._idle_processes: list[StepProcess] = []
        self._busy_processes: dict[str, StepProcess] = {}

    @property
    def retries(self) -> RetryMode:
        return RetryMode.DISABLED

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        try:
            with execution_plan.start(self.retries) as execution:
                while not execution.is_complete:
                    yield from self._advance_execution(plan_context, execution)
        finally:
            for process in self._busy_processes.values():
                process.interrupt_step()
            for process in [*self._busy_processes.values(), *self._idle_processes]:
                process.close()

    def _advance_execution(self, context: Any, execution: Any) -> Iterator[dg.DagsterEvent]:
        for step in execution.get_steps_to_execute(self._process_count - len(self._busy_processes)):
            self._submit_step(context, step.key, execution.get_known_state())
        connections = [process.connection for process in self._busy_processes.values()]
        ready_connections = wait(connections, INTERRUPT_POLL_SECONDS) if connections else []
        if execution.check_for_interrupts():
            raise dg.DagsterExecutionInterruptedError
        for step_key, process in list(self._busy_processes.items()):
            if process.connection in ready_connections:
                for event in self._receive_events(context.for_step(execution.get_step_by_key(step_key))):
                    yield event
                    execution.handle_event(event)
                execution.verify_complete(context, step_key)
        # Steps that are skipped, or whose inputs have failed.
        yield from execution.plan_events_iterator(context)

    def _submit_step(self, context: Any, step_key: str, known_state: Any) -> None:
        self._idle_processes = [process for process in self._idle_processes if process.is_alive]
        # The process used last is the likeliest to have imported what the next step needs.
        process = self._idle_processes.pop() if self._idle_processes else StepProcess(self._process_context)
        self._busy_processes[step_key] = process
        arguments = ExecuteStepArgs(
            job_origin=context.reconstructable_job.get_python_origin(),
            run_id=context.run_id,
            step_keys_to_execute=[step_key],
            instance_ref=context.instance.get_ref(),
            retry_mode=self.retries,
            known_state=known_state,
        )
        process.submit_step(arguments, context.reconstructable_job, "a subprocess")

    def _receive_events(self, step_context: Any) -> list[dg.DagsterEvent]:
        process = self._busy_processes.pop(step_context.step.key)
        try:
            serialized_events = process.receive_events()
        except WardwatchError as error:
            description = UserFailureData("process_failure", f"{step_context.step.key}: {error}")
            return [dg.DagsterEvent.step_failure_event(step_context, StepFailureData(None, description))]
        self._idle_processes.append(process)
        return [dg.deserialize_value(event, dg.DagsterEvent) for event in serialized_events]
