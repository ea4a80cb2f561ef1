"""A pool of forked processes, which share the modules that this process has imported."""

import gc
import importlib
import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from wardwatch.core.imports import block_import

STEP_LIBRARIES = (
    # First, because its import searches every module that is already loaded, many times.
    "skops.io",
    "xgboost",
    "wardwatch.checks.gx_validation",
    "wardwatch.lineage.page",
    "wardwatch.reporting.report",
)


def import_step_libraries() -> None:
    """Import what most studies' steps need, so that the processes forked afterwards do not each do so."""
    with block_import("torch"):  # skops would load it
        for module in STEP_LIBRARIES:
            importlib.import_module(module)


@contextmanager
def fork_processes(process_count: int) -> Iterator[ProcessPoolExecutor]:
    """The first task forks them, so no other thread may be working then. An exception kills them."""
    # A collection in a child would copy every page that contains one of the parent's objects.
    gc.freeze()
    with ProcessPoolExecutor(process_count, multiprocessing.get_context("fork"), _exit_with_parent) as pool:
        try:
            yield pool
        except BaseException:
            pool.kill_workers()
            raise


def _exit_with_parent() -> None:
    """A pool's process would otherwise wait for tasks forever once its parent is killed."""
    parent: Any = multiprocessing.parent_process()

    def wait_and_exit() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()
