from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wardwatch.cli._options import home_option

if TYPE_CHECKING:
    from wardwatch.storage.home import Home


@click.command("run")
@click.argument("studies", metavar="[STUDY]...", nargs=-1)
@home_option
def command(studies: tuple[str, ...], home: Path | None) -> None:
    """Take studies from raw files to reports; by default all that are configured."""
    from wardwatch.storage.home import Home

    active_home = Home(home)
    print_results(active_home, run_studies(active_home, studies))


def run_studies(home: Home, studies: Sequence[str]) -> list[str]:
    """Materialize `studies`, or all configured studies if it is empty, and return their names."""
    names = [home.config.get_study(name).name for name in studies or home.config.studies]
    if not names:
        raise click.ClickException(f"{home.path / 'wardwatch.toml'} configures no study.")

    from wardwatch.core.extras import describe_missing_extra

    if description := next(filter(None, map(describe_missing_extra, names)), None):
        raise click.ClickException(description)

    from wardwatch.cli._dagster import materialize_studies

    if failures := materialize_studies(home, names):
        raise click.ClickException("\n".join(failures))
    return names


def print_results(home: Home, studies: Sequence[str]) -> None:
    from wardwatch.registry.state import RegistryState

    for name in studies:
        click.echo(f"{name}: {home.results / name / 'report.html'}")
        state = RegistryState.read(home, name)
        if (newest := state.last_judged) and newest != state.promoted:
            click.echo(
                f"  Its model is not in use: it was {state.get_status(newest)}. See `wardwatch models`."
            )
