"""How many cores a step may use, and the thread and process pools that use them."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from joblib import Parallel, cpu_count
from threadpoolctl import threadpool_limits

# Each process loads its own copy of the libraries, so memory limits their number.
MAX_PROCESSES = 6


def get_cpu_count() -> int:
    """Return the CPU count, or the thread count in OMP_NUM_THREADS if that is set."""
    # OpenMP defines a list of positive integers, one per nesting level. Its runtimes ignore other values.
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() and int(outermost) > 0 else cpu_count()


def map_in_threads[Task, Result](function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Map `function`, which must release the GIL for most of its time, over `tasks`, one core each."""
    with threadpool_limits(1), ThreadPoolExecutor(get_cpu_count()) as pool:
        return list(pool.map(function, tasks))


def fit_in_threads[Task, Result](function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Map `function` over `tasks`, one core each, with scikit-learn's input validation disabled.

    Threads suffice because the solvers release the GIL.
    """
    import sklearn

    def call_without_validation(task: Task) -> Result:
        # The fits are small and their input is already prepared, so checking it is much of their cost.
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return function(task)

    return map_in_threads(call_without_validation, tasks)


def run_in_parallel(tasks: Iterable[Any], use_processes: bool = True) -> list[Any]:
    """Run joblib `delayed` tasks that hold the GIL. Unset `use_processes` if few: startup takes seconds."""
    process_count = min(get_cpu_count(), MAX_PROCESSES) if use_processes else 1
    return Parallel(process_count, max_nbytes=None)(tasks)
