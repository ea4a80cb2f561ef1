"""PostgreSQL and Redis on loopback, for benchmarks and tests of Celery workers."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

POSTGRES_PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
HAS_SERVERS = bool(POSTGRES_PROGRAMS and shutil.which("redis-server"))
HOST = "127.0.0.1"


def find_free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


@contextmanager
def run_in_background(*arguments: object, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Terminate the program when the block ends. `options` are those of `subprocess.Popen`."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | options
    with subprocess.Popen(list(map(str, arguments)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def run_servers() -> Iterator[dict[str, str]]:
    """Start Debian's postgresql and redis-server, and yield their settings for [operations]."""
    if not (POSTGRES_PROGRAMS and HAS_SERVERS):
        raise SystemExit("Install Debian's postgresql and redis-server.")
    # PostgreSQL does not run as root, and its user cannot enter pytest's directories.
    user = {"user": "postgres"} if os.getuid() == 0 else {}
    postgres_port, redis_port = find_free_port(), find_free_port()
    with tempfile.TemporaryDirectory() as directory:
        shutil.chown(directory, user.get("user", getpass.getuser()))
        options: dict[str, Any] = {"cwd": directory, **user}
        initdb = [POSTGRES_PROGRAMS / "initdb", "-D", "data", "-U", "wardwatch", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*initdb, "--no-sync"], check=True, capture_output=True, **options)
        address = ["-h", HOST, "-p", str(postgres_port)]
        postgres = [POSTGRES_PROGRAMS / "postgres", "-D", "data", "-F", *address, "-k", ""]
        redis = ["redis-server", "--bind", HOST, "--port", redis_port, "--save", ""]
        with run_in_background(*postgres, **options) as server, run_in_background(*redis, cwd=directory):
            try:
                while subprocess.run([POSTGRES_PROGRAMS / "pg_isready", "-q", *address]).returncode:
                    if server.poll() is not None:
                        raise SystemExit(f"PostgreSQL exited with status {server.returncode}.")
                    time.sleep(0.1)
                yield {
                    "postgres_url": f"postgresql://wardwatch@{HOST}:{postgres_port}/postgres",
                    "redis_url": f"redis://{HOST}:{redis_port}/0",
                }
            finally:
                # On SIGTERM alone, PostgreSQL waits for its clients.
                server.send_signal(signal.SIGINT)
