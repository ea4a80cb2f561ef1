from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wardwatch.cli._model_files import export_command, import_command
from wardwatch.cli._options import (
    get_study_name,
    home_option,
    input_argument,
    list_study_names,
    open_home,
    reason_option,
    source_option,
)

if TYPE_CHECKING:
    from wardwatch.registry.state import RegistryState
    from wardwatch.storage.home import Home


@click.group("models", invoke_without_command=True)
@home_option
@click.pass_context
def command(context: click.Context, home: Path | None) -> None:
    """List, promote and roll back models, and set their thresholds."""
    if context.invoked_subcommand is None:
        context.invoke(list_models)


command.add_command(export_command)
command.add_command(import_command)


@command.command("list")
@click.argument("study", required=False)
@home_option
def list_models(study: str | None, home: Path | None) -> None:
    """Each version, where it stands and why. This is the default."""
    from wardwatch.registry.state import RegistryState
    from wardwatch.storage.models import list_model_versions

    active_home = open_home(home)
    for name in [get_study_name(active_home, study)] if study else list_study_names(active_home):
        state, models = RegistryState.read(active_home, name), list_model_versions(active_home, name)
        click.echo(name if models else f"{name}: no model yet")
        for model in models:
            notes = [state.decisions[model.id].reason] if model.id in state.decisions else []
            if operating_point := state.study_state.get_operating_point(model.id):
                notes.append(f"Alarms at a risk of {operating_point.risk:.4g}.")
            if model.id in state.flagged:
                notes.append("NEEDS RETRAINING: built from data that was purged.")
            if model.metadata["synthetic"]:
                notes.append("Synthetic data.")
            click.echo(
                f"  {model.id}  {model.created_at[:16]}Z  {state.get_status(model.id):<11}  {' '.join(notes)}"
            )


@command.command()
@click.argument("study")
@click.argument("version")
@reason_option
@home_option
def promote(study: str, version: str, reason: str, home: Path | None) -> None:
    """Put VERSION, or the one version that starts so, into use."""
    from wardwatch.storage.models import find_model

    active_home = open_home(home)
    _update_state(
        active_home, study, lambda state: state.promote(find_model(active_home, study, version), reason)
    )


@command.command()
@click.argument("study")
@reason_option
@home_option
def rollback(study: str, reason: str, home: Path | None) -> None:
    """Return to the model that was promoted before this one."""
    _update_state(open_home(home), study, lambda state: state.roll_back(reason))


@command.command("threshold")
@click.argument("study")
@click.option("--alarms-per-100-days", type=float, help="At most this many alarms per 100 patient-days.")
@click.option("--sensitivity", type=float, help="At least this fraction of cases detected, such as 0.8.")
@click.option("--risk", type=float, help="An alarm at this risk or above, such as 0.05.")
@click.option("--reason", default="", help="Why, for the audit log. Name no patient.")
@home_option
def set_threshold(study: str, reason: str, home: Path | None, **targets: float | None) -> None:
    """Set the promoted model's threshold from the report's table. This trains nothing."""
    from wardwatch.registry.operating_point import set_operating_point
    from wardwatch.registry.threshold_table import describe_operating_point
    from wardwatch.services.results_index import write_results_index
    from wardwatch.storage.models import get_promoted_model

    active_home = open_home(home)
    set_operating_point(active_home, study, reason=reason, **targets)
    write_results_index(active_home)
    model = get_promoted_model(active_home, study)
    click.echo(f"{study}, version {model.id}: {describe_operating_point(model)}")


@command.command()
@click.argument("study", required=False)
@home_option
def log(study: str | None, home: Path | None) -> None:
    """Every promotion, scoring and purge: when, who and why."""
    from wardwatch.registry.audit import read_audit_entries

    active_home = open_home(home)
    for entry in read_audit_entries(active_home, study and get_study_name(active_home, study)):
        fields = [
            entry.timestamp,
            entry.user,
            entry.action.replace("_", " "),
            entry.study,
            entry.model,
            entry.reason,
        ]
        click.echo("  ".join(filter(None, fields)))


@command.command()
@click.argument("study")
@input_argument
@source_option
@click.option(
    "--model", "version", help="The version to adapt.  [default: the promoted one, else the newest]"
)
@home_option
def adapt(study: str, files: Path, source: str | None, version: str | None, home: Path | None) -> None:
    """Fit a model further on local raw files, as a new version.

    It is cross-validated beside the frozen model and one trained on INPUT alone. STUDY is ward or nicu.
    """
    from wardwatch.services.adapt import adapt_model

    adapted = adapt_model(open_home(home), study, files, source, version)
    click.echo(adapted.summary)
    click.echo(f"{study}: version {adapted.model.id} is {adapted.status}. {adapted.reason}")
    click.echo(adapted.report_path)


@command.command("repair")
@home_option
def repair_registry(home: Path | None) -> None:
    """Rebuild a damaged models/registry.json from the audit log."""
    if open_home(home).models.repair_registry():
        click.echo("The registry was rebuilt from the audit log. Review it with `wardwatch models`.")
    else:
        click.echo("The registry is not damaged, and was not changed.")


def _update_state(home: Home, study: str, change: Callable[[RegistryState], None]) -> None:
    from wardwatch.registry.state import lock_registry_state
    from wardwatch.services.results_index import write_results_index

    with lock_registry_state(home, get_study_name(home, study)) as state:
        change(state)
    write_results_index(home)
    click.echo(f"{study}: version {state.promoted} is promoted.")
    if state.promoted in state.flagged:
        click.echo("Warning: it was built from data that has since been purged. Retrain it.", err=True)
