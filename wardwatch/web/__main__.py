"""The webserver process of `wardwatch ui`. Its argument is the descriptor of a listening socket."""

import os
import socket
import sys

import uvicorn
from dagster import DagsterInstance, __version__
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget

from wardwatch.core.paths import CODE_LOCATION
from wardwatch.storage.home import Home
from wardwatch.web.app import build_app
from wardwatch.web.dagster_server import DagsterServer
from wardwatch.web.settings import SETTINGS_VARIABLE, ServerSettings


def run_server(listener: socket.socket) -> None:
    # Neither the token nor the socket is passed on to the code server and the runs.
    settings = ServerSettings.model_validate_json(os.environ.pop(SETTINGS_VARIABLE))
    listener.set_inheritable(False)
    home, workspace = Home(), WorkspaceFileTarget(paths=[str(CODE_LOCATION / "workspace.yaml")])
    with DagsterInstance.get() as instance:
        # The defaults of dagster-webserver, in milliseconds, seconds and connections.
        instance.optimize_for_webserver(statement_timeout=15_000, pool_recycle=3600, max_overflow=20)
        with WorkspaceProcessContext(instance, workspace, version=__version__) as context:
            app = build_app(home, settings, DagsterServer(context, home).create_asgi_app())
            # An access log would contain the token of a login link.
            config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=5)
            uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    run_server(socket.socket(fileno=int(sys.argv[1])))
