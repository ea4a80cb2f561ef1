"""The SQL that a model stores, and how it is joined to the adapter of the source being scored.

A model's SQL runs from the staged tables on. The staging models always come from the installed project, and
so do the labels on a source that the model was not trained on.
"""

import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wardwatch.config.loader import Source, Study
from wardwatch.core.errors import WardwatchError
from wardwatch.sources.laboratory_delay import DELAY_TABLE
from wardwatch.storage.models import get_source_files, list_pooled_sources
from wardwatch.storage.store import ArtifactStore
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.manifest import Relation, load_manifest
from wardwatch.transform.plan import TablePlan, add_model, build_binding

QUERIES_FILE = "queries.json"
QUERY_FORMAT = 3
OLD_SHAPE_FORMAT = 1
"""The format of a model that was adapted from one of release 0.2.0 or earlier."""
_STAGING_PREFIX = re.compile(r"^stg_.+__")


class StoredQueries(BaseModel):
    """The content of queries.json."""

    format: int = 2
    """Up to format 2, a model also runs its own staging models on its own kind of source."""
    kind: str
    queries: list[Query]
    """From format 3 on, the staging models among them serve only lineage."""

    def write_file(self, directory: Path) -> None:
        (directory / QUERIES_FILE).write_text(self.model_dump_json(), encoding="utf-8")


def get_table_name(query: Query) -> str:
    """Return the name of the query's dbt model, or `staged_<table>` for a staging model."""
    return _STAGING_PREFIX.sub("staged_", query.model)


def is_staging_query(query: Query) -> bool:
    return bool(_STAGING_PREFIX.match(query.model))


def save_queries(
    warehouse: ArtifactStore, spec: BuildSpec, source: Source, keys: Container[str], directory: Path
) -> None:
    """Keep the query of each table of `keys` that led to `spec`, unless made only from other sources."""

    def is_from_source(version: ArtifactVersion) -> bool:
        # A table made only from ones missing from the source descends from no files at all.
        landings = [key for key in version.spec.ancestors if key.endswith("/landing")]
        return source.landing_key in landings or not landings

    ancestors = [warehouse.find(key, version_id) for key, version_id in spec.ancestors.items() if key in keys]
    queries = [
        version.read_json("query")
        for version in ancestors
        if version and is_from_source(version) and (version.directory / "query.json").exists()
    ]
    StoredQueries(format=QUERY_FORMAT, kind=source.kind, queries=queries).write_file(directory)


def copy_bound_queries(
    model: ArtifactVersion, source_name: str, queries: Iterable[Query], source: Source, directory: Path
) -> None:
    """Store the `queries` that `model` ran on `source`, for a model that is adapted from it."""
    query_format, stored = QUERY_FORMAT, read_stored_queries(model, source_name)
    if stored.format < QUERY_FORMAT and is_training_source(model, stored, source):
        query_format = stored.format if _has_current_staged_shape(model, stored) else OLD_SHAPE_FORMAT
    StoredQueries(format=query_format, kind=source.kind, queries=list(queries)).write_file(directory)


def get_reference_source_name(model: ArtifactVersion, source: Source) -> str:
    """Return the name for `get_source_files`: a pooled model serves a new source as it does its first."""
    pooled_names = list_pooled_sources(model.spec)
    return pooled_names[0] if pooled_names and source.name not in pooled_names else source.name


def read_stored_queries(model: ArtifactVersion, source_name: str) -> StoredQueries:
    return StoredQueries.model_validate(get_source_files(model, source_name).read_json("queries"))


def is_training_source(model: ArtifactVersion, stored: StoredQueries, source: Source) -> bool:
    """Whether the model's stored labels and source settings apply to `source`."""
    is_own_name = source.landing_key in model.spec.ancestors
    is_legacy = stored.format < QUERY_FORMAT and not list_pooled_sources(model.spec)
    return stored.kind == source.kind and (is_own_name or is_legacy)


def _has_current_staged_shape(model: ArtifactVersion, stored: StoredQueries) -> bool:
    """The staged tables of releases up to 0.2.0 had other columns. Those releases recorded no file sizes."""
    return stored.format >= QUERY_FORMAT or (
        stored.format != OLD_SHAPE_FORMAT and "file_sizes" in model.read_json("version")
    )


def require_current_staged_shape(model: ArtifactVersion, stored: StoredQueries) -> None:
    if not _has_current_staged_shape(model, stored):
        raise WardwatchError(
            f"Model {model.id} was stored by release 0.2.0 or earlier, and reads only {stored.kind} files "
            f"through its own staging SQL. Retrain it with `wardwatch run {model.key}`."
        )


def bind_queries(
    model: ArtifactVersion, stored: StoredQueries, study: Study[Any], staged_tables: Iterable[str] = ()
) -> list[Query]:
    """Return the model's queries, followed by those of the installed project that they read on `study`.

    Each of `staged_tables` that the source has is added, whether the model reads it or not.
    """
    is_trained_on = is_training_source(model, stored, study.source)
    if is_trained_on and stored.format < QUERY_FORMAT:
        return stored.queries
    require_current_staged_shape(model, stored)
    _require_same_layout(model, stored, study.source)
    relations = {relation.sql_name: relation for relation in load_manifest().relations.values()}
    local_settings = (DELAY_TABLE, *study.settings.source_sql_settings)
    local_tables: dict[str, TablePlan] = {}

    def is_local(relation: Relation | None) -> bool:
        if relation is None or relation.kind == "seed":
            return False
        if relation.group == "settings":
            return not is_trained_on and relation.name in local_settings
        return relation.group in ("staged", "staging") or (relation.group == "labels" and not is_trained_on)

    def rebind(binding: Binding) -> Binding:
        if not is_local(relation := relations.get(binding.sql_name)):
            return binding
        assert relation
        local = build_binding(relation, study, study.source, local_tables)
        # The stored types stay, so that a column which the source lacks is null.
        return binding.model_copy(update={"key": _get_local_key(local.key, local_tables), "rows": local.rows})

    queries = [
        query.model_copy(update={"bindings": list(map(rebind, query.bindings))})
        for query in stored.queries
        if not (is_staging_query(query) or is_local(load_manifest().find_model(query.model)))
    ]
    for name in study.settings.list_dbt_models(study.source.traits):
        if name.startswith("staged_"):
            add_model(name, study, local_tables)
    for table in staged_tables:
        if staging_model := load_manifest().find_model(f"stg_{study.source.kind}__{table}"):
            add_model(staging_model.name, study, local_tables)
    return _append_local_queries(queries, local_tables)


def _require_same_layout(model: ArtifactVersion, stored: StoredQueries, source: Source) -> None:
    """The nicu and ards studies each read two layouts, and a model has the SQL of only one."""
    has_time_series = any(query.model == "stays" for query in stored.queries)
    if has_time_series != source.traits.has_time_series:
        raise WardwatchError(
            f"Model {model.id} was trained on {stored.kind} files and needs a source "
            f"{'with' if has_time_series else 'without'} time series, which {source.name} is not."
        )


def _get_local_key(key: str | None, local_tables: dict[str, TablePlan]) -> str | None:
    """A table of the installed project may have the same key as the model's copy of it."""
    is_shared = key in local_tables and local_tables[key].model.group != "staging"
    return f"{key}__local" if is_shared else key


def _append_local_queries(queries: list[Query], local_tables: dict[str, TablePlan]) -> list[Query]:
    """A local table is left out if the model has an identical query, so that it is built only once."""
    stored_by_model = {query.model: query for query in queries}
    stored_keys: dict[str | None, str] = {}

    def replace_keys(bindings: Iterable[Binding], *, is_local: bool = False) -> list[Binding]:
        keys = [
            _get_local_key(binding.key, local_tables) if is_local else binding.key for binding in bindings
        ]
        return [
            binding.model_copy(update={"key": stored_keys.get(key, key)})
            for binding, key in zip(bindings, keys, strict=True)
        ]

    local_queries = []
    for table in local_tables.values():
        query = Query(
            key=_get_local_key(table.key, local_tables),
            model=table.model.name,
            sql=table.model.sql,
            bindings=replace_keys(table.bindings, is_local=True),
        )
        stored = stored_by_model.get(query.model)
        if stored and (stored.sql, stored.bindings) == (query.sql, query.bindings):
            stored_keys[query.key] = stored.key
        else:
            local_queries.append(query)
    model_queries = [query.model_copy(update={"bindings": replace_keys(query.bindings)}) for query in queries]
    return [*model_queries, *local_queries]
