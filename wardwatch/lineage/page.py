"""results/lineage.html: models, column lineage and the data dictionary. It names no patient and no file."""

from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from wardwatch.core.concepts import load_concepts
from wardwatch.ingestion.patients import list_parquet_files
from wardwatch.lineage.concepts import ConceptLineage
from wardwatch.lineage.graph import ColumnGraph, format_raw_table_name, merge_raw_columns
from wardwatch.lineage.models import ModelLineage
from wardwatch.reporting.pages import PageTemplate
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.manifest import load_manifest
from wardwatch.transform.plan import TablePlan, plan_tables

TEMPLATE_PATH = Path(__file__).parent / "templates" / "lineage.html"


def write_lineage_page(home: Home) -> Path:
    page_path = home.results / "lineage.html"
    with home.models.lock("lineage"):
        versions = home.warehouse.read_snapshot(home.warehouse.read_catalog())
        models = [ModelLineage(home, model) for model in home.models.list_versions("*")]
        state_fingerprint = compute_fingerprint(
            [home.warehouse.read_catalog(), [(lineage.model.id, lineage.status) for lineage in models]]
        )
        if page_path.exists() and state_fingerprint in page_path.read_text(encoding="utf-8"):
            return page_path
        graph, plan = ColumnGraph.from_published_tables(home), plan_tables(home.config.studies.values())
        PageTemplate(TEMPLATE_PATH).write_page(
            page_path,
            title="Lineage and data dictionary",
            synthetic=any(study.synthetic for study in home.config.studies.values()),
            state=state_fingerprint,
            models=models[::-1],
            raw_tables=_describe_raw_tables(home, versions),
            tables=[_describe_table(graph, versions[key], plan) for key in graph.queries],
            concepts=[
                (concept, ConceptLineage(name, graph, models[::-1]))
                for name, concept in sorted(load_concepts().items())
            ],
        )
    return page_path


def _describe_raw_tables(home: Home, versions: dict[str, ArtifactVersion]) -> list[dict[str, Any]]:
    source_relations = {
        (entry.group, entry.name): entry
        for entry in load_manifest().relations.values()
        if entry.kind == "source"
    }
    tables = []
    for source in home.config.sources.values():
        for file in (
            list_parquet_files(versions[source.landing_key].directory)
            if source.landing_key in versions
            else ()
        ):
            relation = source_relations.get((source.kind, file.stem))
            column_docs = relation.columns if relation else {}
            columns = [
                (
                    entry.name,
                    entry.type,
                    column_docs[entry.name].description if entry.name in column_docs else "",
                )
                for entry in pq.read_schema(file)
            ]
            description = relation.description if relation else ""
            tables.append(
                {
                    "key": format_raw_table_name(source.name, file.stem),
                    "description": description,
                    "columns": columns,
                }
            )
    return tables


def _describe_table(
    graph: ColumnGraph, version: ArtifactVersion, plan: dict[str, TablePlan]
) -> dict[str, Any]:
    table = plan.get(version.key)
    relation = table.model if table else load_manifest().find_model(graph.queries[version.key].model)
    column_docs = relation.columns if relation else {}
    columns = [
        {
            "name": name,
            "type": column_docs[name].type if name in column_docs else "",
            "description": column_docs[name].description if name in column_docs else "",
            "parents": sorted(graph.find_parent_columns(version.key, name)),
            "raw": merge_raw_columns(graph.trace_raw_columns(version.key, name)),
        }
        for name in graph.list_columns(version.key)
    ]
    return {
        "key": version.key,
        "version": version.id,
        "rows": version.metadata["rows"],
        "description": relation.description if relation else "",
        "has_patient_rows": any(column["name"] in ("patient_id", "stay_id") for column in columns),
        "columns": columns,
    }
