"""Wall time, CPU time and peak memory of a block of code or a command, in this checkout or a baseline."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError

import psutil

from benchmarks.servers import HOST, find_free_port

CHECKOUT = Path(__file__).resolve().parents[1]


@dataclass
class Timing:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_gib: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, peak {self.peak_gib:.1f} GiB"


@contextmanager
def measure_block(name: str = "") -> Iterator[Timing]:
    """Populate the timing on exit, and print it if `name` is set. `peak_gib` is the process's peak RSS."""
    timing, wall_start, cpu_start = Timing(), time.perf_counter(), time.process_time()
    yield timing
    timing.seconds, timing.cpu_seconds = time.perf_counter() - wall_start, time.process_time() - cpu_start
    timing.peak_gib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    if name:
        print(f"{name}: {timing}", flush=True)


def measure_command(
    arguments: Sequence[object],
    is_ready: Callable[[], bool] = lambda: False,
    environment: Mapping[str, str] | None = None,
) -> Timing:
    """Time a command until it exits or `is_ready()`. `peak_gib` is the peak RSS of its process tree."""
    timing, start_time, usage_before = (
        Timing(),
        time.perf_counter(),
        resource.getrusage(resource.RUSAGE_CHILDREN),
    )
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(
            [str(argument) for argument in arguments], stdout=output, stderr=output, env=environment
        )
        while process.poll() is None and not is_ready():
            with suppress(psutil.NoSuchProcess):
                resident_bytes = sum(
                    member.memory_info().rss for member in [process, *process.children(recursive=True)]
                )
                timing.peak_gib = max(timing.peak_gib, resident_bytes / 2**30)
            # Poll often at first, for short commands, and then back off to keep the overhead low.
            time.sleep(min(0.005 + (time.perf_counter() - start_time) / 100, 0.2))
        timing.seconds = time.perf_counter() - start_time
        if process.poll() is None:
            process.terminate()
            process.wait()
        elif process.returncode:
            output.seek(0)
            raise SystemExit(f"{output.read()[-3000:]}\n{subprocess.list2cmdline(process.args)} failed.")
    usage_after = resource.getrusage(resource.RUSAGE_CHILDREN)
    timing.cpu_seconds = (
        usage_after.ru_utime + usage_after.ru_stime - usage_before.ru_utime - usage_before.ru_stime
    )
    return timing


def add_baseline_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="DIRECTORY",
        help="a checkout of an earlier release, which is timed in the same run",
    )


def list_checkouts(baseline: Path | None) -> dict[str, Path]:
    """Return the checkouts to time, named "baseline" and "current"."""
    return ({"baseline": baseline.resolve()} if baseline else {}) | {"current": CHECKOUT}


def measure_python(
    checkout: Path, *arguments: object, is_ready: Callable[[], bool] = lambda: False
) -> Timing:
    """Time `python ARGUMENTS` with this environment's libraries and the code in `checkout`."""
    # -P keeps the working directory, which is another checkout, off sys.path.
    return measure_command(
        [sys.executable, "-P", *arguments], is_ready, {**os.environ, "PYTHONPATH": str(checkout)}
    )


def measure_wardwatch(checkout: Path, *arguments: object) -> Timing:
    return measure_python(checkout, "-m", "wardwatch", *arguments)


def measure_ui_startup(checkout: Path, home: Path) -> Timing:
    port = find_free_port()

    def is_responding() -> bool:
        try:
            # The port accepts connections before the server responds, and memory is sampled between calls.
            return urllib.request.urlopen(f"http://{HOST}:{port}/server_info", timeout=0.2).status == 200
        except HTTPError as error:
            return error.code == 401  # the login page
        except OSError:
            return False

    return measure_python(
        checkout, "-m", "wardwatch", "ui", "--home", home, "--port", port, is_ready=is_responding
    )


def print_comparison(name: str, timings: Mapping[str, Timing]) -> None:
    """`timings` has the keys of `list_checkouts`. With a baseline, print the speedup too."""
    for checkout_name, timing in timings.items():
        print(f"{name}, {checkout_name}: {timing}", flush=True)
    if baseline := timings.get("baseline"):
        current = timings["current"]
        print(
            f"{name}, speedup: {baseline.seconds / current.seconds:.2f} in wall time, "
            f"{baseline.cpu_seconds / current.cpu_seconds:.2f} in CPU time",
            flush=True,
        )
