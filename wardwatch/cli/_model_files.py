"""The subcommands of `models` that move a model between homes."""

from pathlib import Path

import click

from wardwatch.cli._options import home_option, open_home


@click.command("export")
@click.argument("study")
@click.argument("version", required=False)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)
@home_option
def export_command(study: str, version: str | None, out: Path, home: Path | None) -> None:
    """Write a model, by default the promoted one, to one file with its card and no patient data."""
    from wardwatch.registry.model_export import export_model

    model = export_model(open_home(home), study, out, version)
    click.echo(f"Wrote version {model.id} of {study} to {out}. It is a zip file; card.html describes it.")


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@home_option
def import_command(file: Path, home: Path | None) -> None:
    """Store the model that another home exported. It is held until you promote it."""
    from wardwatch.registry.model_import import import_model
    from wardwatch.registry.state import RegistryState
    from wardwatch.storage.models import MODEL_RECORD_DIRECTORY

    active_home = open_home(home)
    model = import_model(active_home, file)
    status = RegistryState.read(active_home, model.key).get_status(model.id)
    click.echo(f"{model.key}: version {model.id} is {status}.")
    click.echo(f"Its card: {model.directory / MODEL_RECORD_DIRECTORY / 'card.html'}")
    if status == "held":
        click.echo(f"Evaluate it: wardwatch evaluate {model.key} INPUT --source NAME --model {model.id}")
        click.echo(f"Put it into use: wardwatch models promote {model.key} {model.id} --reason TEXT")
