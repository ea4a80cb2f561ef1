import os
import re
import secrets
import socket
import sys
import tempfile
from pathlib import Path

import click

from wardwatch.cli._options import home_option
from wardwatch.core.paths import CODE_LOCATION

HOST = "127.0.0.1"
MIN_TOKEN_LENGTH = 32


@click.command("ui")
@home_option
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--token-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A private file with a fixed token.  [default: a new token, printed at each start]",
)
@click.option("--public-url", help="The address of a reverse proxy, such as https://wardwatch.example.")
@click.option(
    "--user-header", help="The header in which the proxy names its user. The proxy must send the token."
)
def command(
    home: Path | None, port: int, token_file: Path | None, public_url: str | None, user_header: str | None
) -> None:
    """Serve Dagster, the results and the decision pages on 127.0.0.1, behind a login.

    Exits with status 0 on SIGTERM or SIGINT, and with status 1 if the webserver or the daemon dies.
    """
    from wardwatch.storage.home import Home
    from wardwatch.web.links import RESULTS_PATH
    from wardwatch.web.settings import SETTINGS_VARIABLE, ServerSettings

    if user_header and not (token_file and public_url):
        raise click.UsageError("--user-header needs --public-url, and --token-file to identify the proxy.")
    if public_url and not re.fullmatch(r"https?://[A-Za-z0-9.-]+(:\d+)?/?", public_url):
        raise click.UsageError("--public-url must be a scheme and a host without a path: https://HOST[:PORT]")
    token = _read_token(token_file) if token_file else secrets.token_hex(24)
    settings = ServerSettings(token=token, public_url=public_url, user_header=user_header)
    active_home = Home(home)
    studies = ", ".join(active_home.config.studies) or "no studies"

    # Dagster's code servers take no login. Their sockets go to TMPDIR, so that must be a private directory.
    with _open_listener(port) as listener, tempfile.TemporaryDirectory(prefix="wardwatch-") as directory:
        from wardwatch.cli._dagster import open_instance
        from wardwatch.cli._supervisor import Command, supervise_processes

        # The webserver and the daemon would otherwise race to create the instance's tables.
        with open_instance(active_home) as instance:
            instance_directory = Path(instance.root_directory)
        python, environment = [sys.executable, "-m"], os.environ | {"TMPDIR": directory}
        commands = {
            "The webserver": Command(
                [*python, "wardwatch.web", str(listener.fileno())],
                environment | {SETTINGS_VARIABLE: settings.model_dump_json()},
                [listener.fileno()],
            ),
            "dagster-daemon": Command(
                [*python, "dagster._daemon", "run", "--workspace", str(CODE_LOCATION / "workspace.yaml")],
                environment,
            ),
        }
        url = f"{settings.public_origin or f'http://{HOST}:{port}'}{RESULTS_PATH}"
        click.echo(f"Serving {studies} at {url}" + ("" if token_file else f"?token={token}"))
        supervise_processes(commands, instance_directory)


def _read_token(file: Path) -> str:
    if file.stat().st_mode & 0o007:
        raise click.ClickException(f"Every local account can open {file}. Run chmod 600 on a new token.")
    token = file.read_bytes().strip()
    if len(token) < MIN_TOKEN_LENGTH or not re.fullmatch(rb"[!-~]+", token):
        raise click.ClickException(
            f"{file} must contain one token of at least {MIN_TOKEN_LENGTH} printable ASCII characters, "
            "such as the output of `openssl rand -hex 24`."
        )
    return token.decode()


def _open_listener(port: int) -> socket.socket:
    """The webserver inherits it, so no other process can take the port after the link is printed."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {HOST}:{port}: {os.strerror(error.errno or 0)}. Choose another --port."
        ) from None
