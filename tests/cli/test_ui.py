"""The command's options and its supervisor. tests/web/test_browser.py runs the whole service."""

import signal
import socket
import sys

import psutil
import pytest

# Each child starts a process of its own, as Dagster starts a code server.
SUPERVISOR = """
import os
from wardwatch.cli._supervisor import Command, supervise_processes

commands = {name: Command(["sh", "-c", "sleep 600 & wait", name], os.environ) for name in ("first", "second")}
supervise_processes(commands, ".")
"""


@pytest.fixture
def supervisor(start_process, wait_until):
    """Started with SIGINT ignored, as a shell's background job is. Returns it and its descendants."""
    process = start_process(
        sys.executable, "-c", SUPERVISOR, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)
    )
    wait_until(lambda: len(psutil.Process(process.pid).children(recursive=True)) == 4)
    return process, psutil.Process(process.pid).children(recursive=True)


def is_running(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_signal_stops_every_process(supervisor, stop_signal):
    process, descendants = supervisor
    process.send_signal(stop_signal)
    assert process.wait(120) == 0
    assert not any(map(is_running, descendants))


def test_the_service_fails_when_a_process_dies(supervisor, tmp_path):
    process, descendants = supervisor
    [child] = [child for child in descendants if child.cmdline()[-1] == "second"]
    # Its own child goes too, since the supervisor may not have polled since that one started.
    for killed_process in [child, *child.children()]:
        killed_process.kill()
    assert process.wait(120) == 1
    assert "second was killed by signal 9" in (tmp_path / "process-0.log").read_text()
    assert not any(map(is_running, descendants))


def test_a_busy_port_is_reported_instead_of_serving(home, cli):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        output = cli("ui", "--home", home.path, "--port", port, fails=True)
    assert f"Cannot listen on 127.0.0.1:{port}: Address already in use" in output
    assert "Serving" not in output


@pytest.mark.parametrize(
    ("token", "mode", "options", "message"),
    [
        ("x" * 32, 0o644, [], "Every local account can open"),
        ("x" * 31, 0o600, [], "at least 32"),
        ("x" * 32, 0o600, ["--user-header", "X-User"], "needs --public-url"),
        ("x" * 32, 0o600, ["--public-url", "https://hospital.example/wardwatch"], "without a path"),
    ],
)
def test_unsafe_options_are_refused(home, cli, tmp_path, token, mode, options, message):
    file = tmp_path / "token"
    file.write_text(token)
    file.chmod(mode)
    assert message in cli("ui", "--home", home.path, "--token-file", file, *options, fails=True)
