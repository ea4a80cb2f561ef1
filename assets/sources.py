"""Each source's raw files, and the asset that lands them."""

from datetime import UTC, datetime
from typing import Any

import dagster as dg

from assets.metadata import (
    build_materialize_result,
    build_settings_metadata,
    call_with_redacted_errors,
    to_asset_key,
)
from assets.staleness import AssetVersioning
from wardwatch.config.loader import Source
from wardwatch.ingestion.landing import compute_landing_digest, land_source
from wardwatch.sources.contract import load_source_plugin
from wardwatch.storage.fingerprints import compute_fingerprint, read_file_statuses
from wardwatch.storage.home import Home
from wardwatch.transform.manifest import load_manifest
from wardwatch.web.links import LINEAGE_PATH


def get_source_group(name: str) -> str:
    return f"{name}_source"


def build_source_assets(source: Source) -> list[dg.AssetsDefinition]:
    file_versioning = AssetVersioning.from_settings(source.settings.raw_paths)
    landing_versioning = AssetVersioning.from_settings(source.settings, compute_landing_digest(source.kind))

    # A step, though it writes nothing: Dagster shows an asset that no run reports on as missing.
    @dg.asset(
        key=to_asset_key(f"{source.name}/raw_files"),
        description=load_source_plugin(source.kind).description,
        group_name=get_source_group(source.name),
        metadata={"synthetic": source.settings.synthetic, **file_versioning.metadata},
        kinds={"file"},
    )
    def files(home: dg.ResourceParam[Home]) -> dg.MaterializeResult:
        tags = file_versioning.build_tags(home)
        metadata = call_with_redacted_errors(lambda: _describe_delivery(home, source))
        return dg.MaterializeResult(
            data_version=dg.DataVersion(metadata["delivery"]), metadata=metadata, tags=tags
        )

    columns = [
        dg.TableColumn(f"{table.name}.{name}", column.type or "unknown", column.description)
        for table in load_manifest().relations.values()
        if (table.kind, table.group) == ("source", source.kind)
        for name, column in table.columns.items()
    ]

    @dg.asset(
        key=to_asset_key(source.landing_key),
        deps=[files],
        group_name=get_source_group(source.name),
        kinds={"parquet"},
        metadata={"dagster/column_schema": dg.TableSchema(columns), **landing_versioning.metadata},
        code_version=landing_versioning.code_version,
    )
    def landing(home: dg.ResourceParam[Home]) -> dg.MaterializeResult:
        """The raw files as typed tables, each row with its file and row number. Bad input stops here."""
        tags = landing_versioning.build_tags(home)
        result = call_with_redacted_errors(lambda: land_source(home, source))
        return build_materialize_result(result, build_settings_metadata(result.version.spec.settings), tags)

    return [files, landing]


def _describe_delivery(home: Home, source: Source) -> dict[str, Any]:
    """No file is named, since a name can be a patient's id."""
    paths = source.settings.raw_paths
    digests = [home.digests.compute_file_digests(path) for path in paths]
    statuses = [status for path in paths for status in read_file_statuses(path).values()]
    metadata = {
        "delivery": compute_fingerprint(digests),
        # A model's card lists the same digest for each path.
        "paths": "; ".join(
            f"{path} (digest {compute_fingerprint(files)})"
            for path, files in zip(paths, digests, strict=True)
        ),
        "files": len(statuses),
        "megabytes": round(sum(status.st_size for status in statuses) / 1e6, 2),
        "lineage": dg.MetadataValue.url(f"{LINEAGE_PATH}#raw"),
    }
    if statuses:
        modified_at = datetime.fromtimestamp(max(status.st_mtime for status in statuses), UTC)
        metadata["last_modified"] = dg.MetadataValue.timestamp(modified_at)
    return metadata
