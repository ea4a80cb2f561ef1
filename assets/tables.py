"""Each dbt model that a configured study needs, as an asset."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from assets.column_lineage import build_query_metadata
from assets.metadata import build_materialize_result, call_with_redacted_errors, to_asset_key
from assets.sources import get_source_group
from wardwatch.config.loader import Study
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.transform.builder import build_layer, compute_binding_digests
from wardwatch.transform.plan import TablePlan, plan_tables


def build_table_assets(studies: Iterable[Study[Any]]) -> list[dg.AssetsDefinition]:
    layers: dict[str, list[TablePlan]] = {}
    for table in plan_tables(studies).values():
        layers.setdefault(table.layer, []).append(table)
    return [_build_layer_asset(name, tables) for name, tables in layers.items()]


def _build_layer_asset(name: str, tables: list[TablePlan]) -> dg.AssetsDefinition:
    @dg.multi_asset(name=name, specs=[_build_asset_spec(table) for table in tables], can_subset=True)
    def layer(
        context: dg.AssetExecutionContext, home: dg.ResourceParam[Home]
    ) -> Iterator[dg.MaterializeResult]:
        selected = [table for table in tables if to_asset_key(table.key) in context.selected_asset_keys]
        results = call_with_redacted_errors(lambda: build_layer(home, selected))
        versions = [result.version for result in results]
        metadata = call_with_redacted_errors(lambda: build_query_metadata(home, versions))
        yield from map(build_materialize_result, results, metadata, strict=True)

    return layer


def _build_asset_spec(table: TablePlan) -> dg.AssetSpec:
    columns = [
        dg.TableColumn(name, column.type or "unknown", column.description)
        for name, column in table.model.columns.items()
    ]
    return dg.AssetSpec(
        to_asset_key(table.key),
        deps=map(to_asset_key, table.inputs),
        description=table.model.description,
        group_name=get_source_group(table.owner) if table.is_source_table else table.owner,
        metadata={"dagster/column_schema": dg.TableSchema(columns), "dbt_model": table.model.name},
        code_version=compute_fingerprint([table.model.code, compute_binding_digests(table)]),
        kinds={"dbt", "duckdb"},
        skippable=True,
    )
