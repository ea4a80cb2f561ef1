"""Runs several processes as one service, and stops them together."""

import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from wardwatch.core.errors import WardwatchError

POLL_SECONDS = 0.5
# It applies up to four times, and the sum stays below systemd's default stop timeout of 90 seconds.
STOP_TIMEOUT_SECONDS = 20


class Command(NamedTuple):
    arguments: Sequence[str]
    environment: Mapping[str, str]
    inherited_descriptors: Sequence[int] = ()


def supervise_processes(commands: Mapping[str, Command], working_directory: Path) -> None:
    """Run the named `commands` until a stop signal arrives, or raise as soon as one of them exits.

    In both cases, stop the commands and all their descendants first.
    """
    received_signals: list[int] = []
    # This also undoes the ignored SIGINT of a shell's background job, which Dagster would copy to SIGTERM.
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda number, _frame: received_signals.append(number))

    children: dict[str, subprocess.Popen[bytes]] = {}
    descendants: set[psutil.Process] = set()
    try:
        for name, command in commands.items():
            children[name] = subprocess.Popen(
                command.arguments,
                cwd=working_directory,
                env=command.environment,
                pass_fds=command.inherited_descriptors,
            )
        while not received_signals:
            # Recorded on every poll, because a killed child's own children leave this process's tree.
            descendants = _find_running({*descendants, *psutil.Process().children(recursive=True)})
            time.sleep(POLL_SECONDS)
            for name, child in children.items():
                # A terminal or systemd sends its stop signal to the children too.
                if child.poll() is not None and not received_signals:
                    raise WardwatchError(
                        f"{name} {_describe_exit(child.returncode)}. The service has stopped."
                    )
    finally:
        descendants.update(psutil.Process().children(recursive=True))
        # The children go first, so that they start no replacement for a descendant.
        _stop_processes(set(psutil.Process().children()))
        _stop_processes(descendants)
        for child in children.values():
            child.wait()


def _describe_exit(return_code: int) -> str:
    return f"was killed by signal {-return_code}" if return_code < 0 else f"exited with status {return_code}"


def _stop_processes(processes: set[psutil.Process]) -> None:
    """Send SIGTERM, and SIGKILL to those that still run after STOP_TIMEOUT_SECONDS."""
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal_number)
        deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
        while _find_running(processes) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def _find_running(processes: set[psutil.Process]) -> set[psutil.Process]:
    running = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.add(process)
    return running
