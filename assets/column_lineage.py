"""Dagster metadata for a table's SQL and column lineage."""

import json
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import dagster as dg

from assets.metadata import log, render_table, to_asset_key
from wardwatch import __version__
from wardwatch.core.errors import CACHE_REMEDY, WardwatchError, redact_errors
from wardwatch.core.files import read_json, write_atomically
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.bindings import Query
from wardwatch.web.links import LINEAGE_PATH

if TYPE_CHECKING:
    from wardwatch.lineage.graph import ColumnGraph


def build_query_metadata(home: Home, versions: list[ArtifactVersion]) -> list[dict[str, Any]]:
    """Return the metadata of each of these published tables."""

    @cache
    def load_graph() -> ColumnGraph:
        from wardwatch.lineage.graph import ColumnGraph

        return ColumnGraph.from_published_tables(home)

    return [_build_table_metadata(home, version, load_graph) for version in versions]


def _build_table_metadata(
    home: Home, version: ArtifactVersion, load_graph: Callable[[], ColumnGraph]
) -> dict[str, Any]:
    metadata = {"sql": dg.MetadataValue.md(f"```sql\n{version.read_json('query')['sql'].strip()}\n```")}
    try:
        parents = redact_errors(lambda: _find_parent_columns(home, version, load_graph), WardwatchError)
    except WardwatchError as error:
        # SQL that sqlglot cannot read must not fail a table that DuckDB has built.
        log.warning("%s: its column lineage could not be traced: %s", version.key, error)
        return metadata
    rows = [(column, ", ".join(names)) for column, names in parents.items()]
    dependencies = {column: list(map(_to_dependency, names)) for column, names in parents.items()}
    return metadata | {
        # The open-source UI does not show dagster/column_lineage.
        "column_lineage": render_table(["Column", "Computed from"], rows),
        "dagster/column_lineage": dg.TableColumnLineage(dependencies),
        "lineage": dg.MetadataValue.url(f"{LINEAGE_PATH}#{version.key}.{next(iter(parents))}"),
    }


def _find_parent_columns(
    home: Home, version: ArtifactVersion, load_graph: Callable[[], ColumnGraph]
) -> dict[str, list[str]]:
    """Cached by the query and its inputs' columns, so that a run on new rows parses no SQL."""
    file = home.digests.cache / "column_lineage" / f"{compute_fingerprint(version.key)}.json"
    cached = read_json(file, CACHE_REMEDY) if file.exists() else {}
    digest = _compute_query_digest(home, version)
    if digest not in cached:
        graph, key = load_graph(), version.key
        parents = {name: sorted(graph.find_parent_columns(key, name)) for name in graph.list_columns(key)}
        cached = {digest: parents}
        write_atomically(file, json.dumps(cached))
    return cached[digest]


def _compute_query_digest(home: Home, version: ArtifactVersion) -> str:
    query = Query(**version.read_json("query"))
    inputs = home.warehouse.read_snapshot(version.spec.inputs)
    columns = [
        inputs[binding.key].get_parts(binding.table).list_columns()
        for binding in query.bindings
        if binding.key
    ]
    return compute_fingerprint([__version__, query, columns])


def _to_dependency(column_name: str) -> dg.TableColumnDep:
    source, separator, raw_column = column_name.partition("/raw/")
    key, column = (f"{source}/landing", raw_column) if separator else column_name.split(".", 1)
    return dg.TableColumnDep(to_asset_key(key), column)
