from pathlib import Path
from typing import TYPE_CHECKING

import click

from wardwatch.cli._options import home_option, input_argument, out_option

if TYPE_CHECKING:
    from wardwatch.services.label_losses import Loss

MAX_PRINTED_LOSSES = 12
_OPEN_LABEL_REMEDIES = {
    "no_antimicrobial_feed": "their site has no antimicrobials; add its medication table",
    "no_culture_feed": "their site has no cultures; add them, or use --definition sepsis3_no_culture",
    "unnamed_drugs": "a drug has no name or no order, so their onsets may be late or missing; add the "
    "export's drug vocabulary, or map the codes that `wardwatch terms` lists",
}


@click.command("label")
@input_argument
@home_option
@out_option
@click.option(
    "--source", "source_name", help="The configured source whose layout INPUT has, if there are several."
)
@click.option("--definition", help="The label definition.  [default: the study's, else sepsis3]")
def command(
    files: Path, home: Path | None, out: Path, source_name: str | None, definition: str | None
) -> None:
    """Export sepsis onsets with their evidence.

    Two more files go beside the one named: how far the definitions agree, and which stays have an open label.
    """
    from typing import get_args

    import pandas as pd

    from wardwatch.config.labels import LabelDefinition
    from wardwatch.reporting.export import write_table
    from wardwatch.services.label import LabelGateError, label_files, resolve_label_source
    from wardwatch.storage.home import Home

    if definition not in (None, *get_args(LabelDefinition)):
        raise click.BadParameter(
            f"choose from {', '.join(get_args(LabelDefinition))}", param_hint="--definition"
        )
    active_home = Home(home)
    source, label = resolve_label_source(active_home.config, source_name)
    label = label.model_copy(update={"definition": definition or label.definition})
    agreement, open_file = (out.with_stem(f"{out.stem}_{suffix}") for suffix in ("agreement", "open"))

    def write_result(table: pd.DataFrame, file: Path) -> None:
        write_table(table.assign(synthetic=True) if source.settings.synthetic else table, file)

    try:
        labels = label_files(active_home, source, files, label)
    except LabelGateError as error:
        _print_losses(error.losses)
        raise
    if labels.error_message:
        _print_losses(labels.losses)
        raise click.ClickException(labels.error_message)

    for table, file in [(labels.onsets, out), (labels.agreement, agreement), (labels.open_stays, open_file)]:
        write_result(table, file)
    selected_definition, stays = label.get_definition(source.traits), labels.stay_count
    click.echo(f"Wrote {len(labels.onsets):,} onsets ({selected_definition}) in {stays:,} stays to {out}")
    if selected_definition == "adult_sepsis_event":
        events_file = out.with_stem(f"{out.stem}_events")
        write_result(labels.events, events_file)
        click.echo(f"Every event, repeats included, is in {events_file}")
    reason_counts = labels.open_stays["reason"].value_counts()
    if child_count := reason_counts.get("child", 0):
        click.echo(f"{child_count:,} stays are children, who get no adult label; they are in {open_file}")
    if open_count := len(labels.open_stays) - child_count:
        click.echo(f"{open_count:,} stays have an open label and may yet be septic; they are in {open_file}")
        for reason, count in reason_counts.drop("child", errors="ignore").items():
            remedy = f": {_OPEN_LABEL_REMEDIES[reason]}" if reason in _OPEN_LABEL_REMEDIES else ""
            click.echo(f"{count:>11,}  {reason}{remedy}")
    compared = labels.agreement[labels.agreement["definition"] == selected_definition]
    if not compared.empty:
        columns = {
            "other_definition": "compared with",
            "other_septic_stays": "septic",
            "septic_in_both": "in both",
        }
        summary = compared[[*columns, "kappa"]].rename(columns=columns)
        click.echo(summary.to_string(index=False, na_rep="-", float_format="{:.2f}".format))
    click.echo(f"Every pair of definitions is in {agreement}")
    _print_losses(labels.losses)


def _print_losses(losses: list[Loss]) -> None:
    if losses:
        click.echo("Rows that were not used:")
    for loss in losses[:MAX_PRINTED_LOSSES]:
        examples = f", such as {', '.join(map(repr, loss.examples))}" if loss.examples else ""
        click.echo(f"{loss.row_count:>11,}  {loss.description}{examples}")
    if other_losses := losses[MAX_PRINTED_LOSSES:]:
        click.echo(
            f"{sum(loss.row_count for loss in other_losses):>11,}  for {len(other_losses)} other reasons"
        )
    click.echo("`wardwatch terms` lists every term with its meaning.")
