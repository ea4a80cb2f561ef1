"""Parses and compiles the dbt project in this process. dbt never reads a patient's data."""

import json
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest

from wardwatch.core.errors import WardwatchError
from wardwatch.core.paths import DBT_PROJECT

# dbt names the database after this file, and compiled SQL carries that name.
DATABASE_FILE = "build.duckdb"


def parse_project(project: Path, cache: Path) -> Manifest:
    return _invoke_dbt(["parse"], project, cache)


def compile_models(manifest: Manifest, project: Path, cache: Path) -> dict[str, str]:
    """Return the SQL of every model, by unique id."""
    selection = ["--select", "resource_type:model", "--indirect-selection", "empty"]
    command = ["compile", "--no-introspect", "--no-populate-cache", *selection]
    results = _invoke_dbt(command, project, cache, manifest)
    return {result.node.unique_id: result.node.compiled_code for result in results}


def build_arguments(project: Path, output_directory: Path) -> list[str]:
    """Return the options with which a dbt command writes only to `output_directory`."""
    options = {
        "--project-dir": project,
        "--profiles-dir": DBT_PROJECT,
        "--target-path": output_directory,
        "--log-path": output_directory,
        "--log-level": "none",
        "--log-level-file": "none",
        "--vars": json.dumps({"database": str(output_directory / DATABASE_FILE)}),
    }
    return ["--no-write-json", *(str(argument) for option in options.items() for argument in option)]


def _invoke_dbt(command: list[str], project: Path, cache: Path, manifest: Manifest | None = None) -> Any:
    invocation = dbtRunner(manifest=manifest).invoke([*command, *build_arguments(project, cache)])
    if invocation.exception:
        raise WardwatchError(f"dbt cannot {command[0]} the project: {invocation.exception}")
    return invocation.result
