"""The command line. Each module here is one command, and imports what is heavy only when it runs."""

import atexit
import gc
import importlib
import pkgutil
from typing import Any

import click

from wardwatch import __version__
from wardwatch.core.errors import redact_errors


class _LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(
            module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")
        )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        click_exceptions = (click.ClickException, click.Abort, click.exceptions.Exit)
        return redact_errors(
            lambda: click.Group.invoke(self, ctx), click.ClickException, passthrough=click_exceptions
        )


@click.group(cls=_LazyCommandGroup)
@click.version_option(__version__)
def main() -> None:
    """From a hospital's raw exports to evaluated sepsis and ARDS models.

    Research software, not a medical device.
    """
    tune_garbage_collector()


def tune_garbage_collector() -> None:
    """Dagster, dbt and torch load millions of objects, which the collector would walk again and again."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
