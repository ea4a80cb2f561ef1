"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wardwatch.storage.home import Home

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="The directory with wardwatch.toml.  [default: WARDWATCH_HOME, else the current directory]",
)
input_argument = click.argument("files", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
source_option = click.option(
    "--source", help="The configured source whose layout INPUT has.  [default: the study's source]"
)
reason_option = click.option("--reason", required=True, help="Why, for the audit log. Name no patient.")


def open_home(home: Path | None) -> Home:
    """For a subcommand, whose --home may come before or after its name."""
    from wardwatch.storage.home import Home

    group = click.get_current_context().parent
    return Home(home or (group.params.get("home") if group else None))


def _validate_table_suffix(_context: click.Context, _option: click.Parameter, file: Path) -> Path:
    if file.suffix.lower() not in (".csv", ".parquet"):
        raise click.BadParameter("must end in .csv or .parquet")
    return file


out_option = click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_validate_table_suffix,
    help="The .csv or .parquet file to write.",
)


def list_study_names(home: Home) -> list[str]:
    """Return the configured studies, and those that have only imported models."""
    return list(
        dict.fromkeys([*home.config.studies, *(model.key for model in home.models.list_versions("*"))])
    )


def get_study_name(home: Home, study: str) -> str:
    """Return `study`, or raise an error that suggests a name if `list_study_names` lacks it."""
    return study if study in list_study_names(home) else home.config.get_study(study).name
