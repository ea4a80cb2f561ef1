from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wardwatch.cli._options import get_study_name, home_option, open_home

if TYPE_CHECKING:
    from wardwatch.lineage.models import ModelLineage


@click.group("lineage", invoke_without_command=True)
@home_option
@click.pass_context
def command(context: click.Context, home: Path | None) -> None:
    """Where a model, column or patient's data came from and went.

    Alone, it writes the lineage page and prints its path.
    """
    if context.invoked_subcommand is None:
        from wardwatch.lineage.page import write_lineage_page

        click.echo(write_lineage_page(open_home(home)))


@command.command()
@click.argument("study")
@click.argument("version", required=False)
@click.option("--files", "with_files", is_flag=True, help="List every input file with its SHA-256.")
@home_option
def model(study: str, version: str | None, with_files: bool, home: Path | None) -> None:
    """The files, tables, label and code behind a model, by default the promoted one."""
    from wardwatch.lineage.models import ModelLineage
    from wardwatch.storage.models import find_model, flatten_settings, get_promoted_model

    active_home = open_home(home)
    name = get_study_name(active_home, study)
    model_version = (
        find_model(active_home, name, version) if version else get_promoted_model(active_home, name)
    )
    lineage = ModelLineage(active_home, model_version)
    click.echo(
        f"{name} {model_version.id}: {lineage.status}, "
        f"made {model_version.created_at[:16]}Z by Wardwatch {model_version.spec.code}"
    )
    if lineage.base_version:
        _print_section("Adapted from", [lineage.base_version])
    _print_section("Label", [lineage.label_definition])
    for path, files in lineage.input_files.items():
        lines = [f"{digest}  {file}" for file, digest in files.items()]
        _print_section(
            f"Files of {path}",
            lines if with_files or len(lines) <= 20 else [f"{len(lines):,}; --files lists them"],
        )
    _print_section(
        "Tables and steps (version, code digest)",
        [f"{ancestor.version}  {ancestor.code:<16}  {ancestor.key}" for ancestor in lineage.ancestors],
    )
    _print_section(
        "Settings", [" = ".join(setting) for setting in flatten_settings(model_version.spec.settings)]
    )


@command.command()
@click.argument("name")
@home_option
def column(name: str, home: Path | None) -> None:
    """What feeds a column, or what a raw column feeds.

    NAME is as in ward/features.shock_index or physionet2019/raw/hours.hr, or its end, such as shock_index.
    For a concept, such as lactate, it lists the models that use it, and its raw and built columns.
    """
    from wardwatch.lineage.concepts import ConceptLineage
    from wardwatch.lineage.graph import ColumnGraph, merge_raw_columns
    from wardwatch.lineage.models import ModelLineage

    active_home = open_home(home)
    graph = ColumnGraph.from_published_tables(active_home)
    models = [ModelLineage(active_home, item) for item in active_home.models.list_versions("*")]
    raw_columns = {
        f"{key}.{item}": graph.trace_raw_columns(key, item)
        for key in graph.queries
        for item in graph.list_columns(key)
    }
    concept = ConceptLineage("_".join(name.lower().split()), graph, models)
    if concept.columns:
        _print_models(f"Models that use the concept {concept.concept}", concept.usages)
        _print_section("Its raw columns", map(str, concept.raw_columns))
        _print_section("Columns computed from it", concept.columns)
    for match in graph.find_columns(name, is_required=not concept.columns):
        if match in raw_columns:
            _print_section(f"{match} is fed by", map(str, merge_raw_columns(raw_columns[match])))
        else:
            downstream_columns = [
                other for other, raw in raw_columns.items() if any(item.name == match for item in raw)
            ]
            _print_section(f"{match} is a raw column, which feeds", downstream_columns)
            usages = [(item, item.column_usage[match]) for item in models if match in item.column_usage]
            _print_models("Models that use it", usages)


@command.command()
@click.argument("patient_id")
@home_option
def patient(patient_id: str, home: Path | None) -> None:
    """The raw files, table versions, models and prediction logs that contain a patient."""
    from wardwatch.lineage.patient_search import find_patient_data
    from wardwatch.monitoring.prediction_log import count_logged_rows

    active_home = open_home(home)
    current = set(active_home.warehouse.read_catalog().values())
    for source in active_home.config.sources.values():
        locations = find_patient_data(active_home, source, [patient_id])
        if logs := count_logged_rows(active_home, source.name, [patient_id]):
            lines = [f"{rows:>9,}  {path.relative_to(active_home.path)}" for path, rows in logs.items()]
            _print_section(f"{source.name}: prediction logs (rows)", lines)
        if not (locations.landings or locations.models):
            click.echo(f"{source.name}: no table or model contains this patient.")
            continue
        _print_section(f"{source.name}: raw files", locations.raw_files)
        tables = [
            f"{version.id}  {'current' if version.id in current else 'earlier'}  {rows:>9,}  {version.key}"
            for version in [*locations.landings, *locations.descendants]
            if (rows := locations.count_rows(version))
        ]
        _print_section("Tables (version, rows)", tables)
        _print_section(
            "Models built from their data", [f"{version.key} {version.id}" for version in locations.models]
        )


def _print_models(heading: str, usages: Iterable[tuple[ModelLineage, str]]) -> None:
    _print_section(
        heading, [f"{item.model.key} {item.model.id} ({item.status}), {usage}" for item, usage in usages]
    )


def _print_section(heading: str, lines: Iterable[str]) -> None:
    click.echo("\n  ".join([f"{heading}:", *(list(lines) or ["none"])]))
