"""Column lineage across tables, back to the columns of the raw files."""

import difflib
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby, starmap
from typing import NamedTuple

import pyarrow.parquet as pq

from wardwatch.core.errors import WardwatchError
from wardwatch.lineage.queries import UNCONSTRAINED, ColumnRead, Constraints, QueryLineage
from wardwatch.storage.home import Home
from wardwatch.storage.models import read_source_files
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.stored_queries import bind_queries, get_reference_source_name, read_stored_queries

_ROW_KEY_COLUMNS = ("stay_id", "hour")
_PROVENANCE_COLUMNS = ("source_file", "source_row")


def format_raw_table_name(source: str, table: str) -> str:
    """Add a `raw/` namespace, since a raw table may have the same name as a clinical one."""
    return f"{source}/raw/{table}"


class RawColumn(NamedTuple):
    source: str
    table: str
    column: str
    concepts: tuple[str, ...] = ()
    """The concepts that are read from a column of measurements. Empty means all."""

    @property
    def name(self) -> str:
        return f"{format_raw_table_name(self.source, self.table)}.{self.column}"

    def __str__(self) -> str:
        concept_text = (
            ", ".join(self.concepts) if len(self.concepts) <= 12 else f"{len(self.concepts)} variables"
        )
        return f"{self.name} (for {concept_text})" if concept_text else self.name


def merge_raw_columns(columns: Iterable[RawColumn]) -> list[RawColumn]:
    """Deduplicate raw columns by name, taking the union of their concepts."""
    merged_columns = []
    for _, group in groupby(sorted(columns), key=lambda column: column.name):
        first, *others = group
        concepts = {concept for column in (first, *others) for concept in column.concepts}
        merged_columns.append(first._replace(concepts=tuple(sorted(concepts))) if first.concepts else first)
    return merged_columns


class ColumnGraph:
    def __init__(
        self, home: Home, queries: Iterable[Query], ancestors: Iterable[ArtifactVersion] = ()
    ) -> None:
        """A landing among `ancestors` replaces the published one, which an adapted model may lack."""
        self.queries = {query.key: query for query in queries}
        landings = home.warehouse.read_snapshot(
            key for key in home.warehouse.read_catalog() if key.endswith("/landing")
        )
        landings |= {version.key: version for version in ancestors if version.key.endswith("/landing")}
        self._landed_columns = {
            (key, file.stem): tuple(pq.read_schema(file).names)
            for key, landing in landings.items()
            for file in landing.directory.glob("*.parquet")
        }
        self.trace_raw_columns = cache(self._trace_raw_columns)
        self.get_columns_by_concept = cache(self._group_columns_by_concept)
        self._get_query_lineage = cache(self._load_query_lineage)
        self._get_concepts_by_header = cache(self._map_headers_to_concepts)

    @classmethod
    def from_published_tables(cls, home: Home) -> ColumnGraph:
        return cls(home, _load_queries(home.warehouse.read_snapshot(home.warehouse.read_catalog()).values()))

    @classmethod
    def from_model(cls, home: Home, model: ArtifactVersion) -> ColumnGraph:
        """Build the graph from the SQL that the model was trained with, or that an imported one runs here."""
        if model.metadata.get("imported"):
            return cls(home, _bind_imported_queries(home, model))
        ancestors = list(filter(None, starmap(home.warehouse.find, model.spec.ancestors.items())))
        if not (ancestors or home.warehouse.read_catalog().keys() & model.spec.ancestors.keys()):
            # The only landing that named the raw columns was purged, or the model was copied without it.
            return cls(home, [])
        stored_queries = (
            Query(**query)
            for stored in read_source_files(model, "queries").values()
            for query in stored["queries"]
        )
        return cls(home, [*_load_queries(ancestors), *stored_queries], ancestors)

    def list_columns(self, key: str) -> list[str]:
        return self._get_query_lineage(key).columns

    def has_patient_rows(self, raw_column: RawColumn) -> bool:
        """Whether the column's table is about patients, as opposed to a lookup table."""
        columns = self._landed_columns.get((f"{raw_column.source}/landing", raw_column.table), ())
        return "stay_id" in columns or "patient_id" in columns

    def find_columns(self, name_suffix: str, *, is_required: bool = True) -> list[str]:
        """Return the raw and built columns whose full name equals or ends in `name_suffix`."""
        names = [
            RawColumn(key.partition("/")[0], table, column_name).name
            for (key, table), columns in self._landed_columns.items()
            for column_name in columns
        ]
        names += [f"{key}.{column}" for key in self.queries for column in self.list_columns(key)]
        matches = [
            name
            for name in names
            if f"/{name.lower()}".endswith((f"/{name_suffix.lower()}", f".{name_suffix.lower()}"))
        ]
        if matches or not is_required:
            return matches
        candidates = {*names, *(name.partition(".")[2] for name in names)}
        hint = "".join(
            f" Did you mean {suggestion}?"
            for suggestion in difflib.get_close_matches(name_suffix, candidates, n=1)
        )
        raise WardwatchError(f"No published table has the column {name_suffix}.{hint}")

    def find_upstream_raw_columns(self, keys: Iterable[str]) -> set[str]:
        """Return the raw columns that determine the values or the row sets of the tables in `keys`."""
        pending, visited = list(keys), set()
        raw_columns = {
            raw_column
            for key in pending
            for column in self.list_columns(key)
            for raw_column in self.trace_raw_columns(key, column)
        }
        while pending:
            if (key := pending.pop()) in self.queries and key not in visited:
                visited.add(key)
                raw_columns |= self.trace_row_selection(key)
                pending += [binding.key for binding in self.queries[key].bindings if binding.key]
        return {raw_column.name for raw_column in raw_columns}

    def find_parent_columns(self, key: str, column: str) -> set[str]:
        """Return the columns of other tables that `column` is computed from directly."""
        bindings = self._get_bindings(key)
        return {
            _to_raw_column(binding, read).name if self._is_landed(binding) else f"{binding.key}.{read.column}"
            for read in self._get_query_lineage(key).trace_column(column)
            if (binding := bindings[read.table]).key
            # A staging model may omit a column of the staged shape.
            and (self._is_landed(binding) or read.column in self.list_columns(binding.key))
        }

    def trace_row_selection(self, key: str) -> set[RawColumn]:
        """Return the raw columns by which this table's SQL filters, joins and groups its rows."""
        return self._resolve_reads(key, self._get_query_lineage(key).row_selection, ())

    def _trace_raw_columns(
        self, key: str, column: str, constraints: Constraints = UNCONSTRAINED
    ) -> set[RawColumn]:
        concepts = tuple(sorted(dict(constraints).get("concept", ())))
        reads = self._get_query_lineage(key).trace_column(column, constraints)
        # A row's file and position decide how it is parsed and which duplicate wins, but give it no value.
        value_reads = [
            read for read in reads if read.column == column or read.column not in _PROVENANCE_COLUMNS
        ]
        return self._resolve_reads(key, value_reads, concepts)

    def _group_columns_by_concept(self, key: str) -> dict[str, list[str]]:
        columns_by_concept = defaultdict(list)
        for column in self.list_columns(key):
            if column not in (*_ROW_KEY_COLUMNS, *_PROVENANCE_COLUMNS):
                for concept in {name for raw in self.trace_raw_columns(key, column) for name in raw.concepts}:
                    columns_by_concept[concept].append(column)
        return dict(columns_by_concept)

    def _resolve_reads(
        self, key: str, reads: Iterable[ColumnRead], concepts: tuple[str, ...]
    ) -> set[RawColumn]:
        bindings, concept_by_header = self._get_bindings(key), self._get_concepts_by_header(key)
        raw_columns = set()
        for read in reads:
            binding = bindings[read.table]
            if binding.key in self.queries:
                if read.column in self.list_columns(binding.key):
                    constraints = frozenset(
                        constraint for constraint in read.constraints if constraint[0] == "concept"
                    )
                    # A row's key does not depend on which concept created the row: that is row selection.
                    is_shared_key = read.column in _ROW_KEY_COLUMNS and not constraints
                    raw_columns |= {
                        raw_column._replace(concepts=()) if is_shared_key else raw_column
                        for raw_column in self.trace_raw_columns(binding.key, read.column, constraints)
                        if not (is_shared_key and raw_column.concepts and raw_column.column != read.column)
                    }
            elif binding.key and not concept_by_header:
                raw_columns.add(_to_raw_column(binding, read)._replace(concepts=concepts))
            elif binding.key and (not concepts or read.column not in concept_by_header):
                raw_columns.add(_to_raw_column(binding, read))
            elif binding.key and (concept := concept_by_header[read.column]) in concepts:
                raw_columns.add(_to_raw_column(binding, read)._replace(concepts=(concept,)))
        return raw_columns

    def _map_headers_to_concepts(self, key: str) -> dict[str, str]:
        """A wide source, with one column per variable, maps them in a seed with `header` and `concept`."""
        seeds = [
            binding for binding in self.queries[key].bindings if {"header", "concept"} <= binding.types.keys()
        ]
        return {row["header"].lower(): row["concept"] for seed in seeds for row in seed.rows}

    def _get_bindings(self, key: str) -> dict[str, Binding]:
        return {binding.sql_name: binding for binding in self.queries[key].bindings}

    def _is_landed(self, binding: Binding) -> bool:
        return binding.key not in self.queries

    def _load_query_lineage(self, key: str) -> QueryLineage:
        inputs = tuple(
            (name, tuple(binding.types) or self._landed_columns.get((str(binding.key), binding.table), ()))
            for name, binding in self._get_bindings(key).items()
        )
        return _build_query_lineage(self.queries[key].sql, inputs)


@cache
def _build_query_lineage(sql: str, inputs: tuple[tuple[str, tuple[str, ...]], ...]) -> QueryLineage:
    return QueryLineage(sql, dict(inputs))


def _bind_imported_queries(home: Home, model: ArtifactVersion) -> list[Query]:
    """Return the model's queries on its study's first source, or none if it reads no landed source."""
    study = home.config.studies[model.key].list_members()[0] if model.key in home.config.studies else None
    if study and study.source.landing_key in home.warehouse.read_catalog():
        stored = read_stored_queries(model, get_reference_source_name(model, study.source))
        # The source may have the study's other layout.
        with suppress(WardwatchError):
            return bind_queries(model, stored, study)
    return []


def _load_queries(versions: Iterable[ArtifactVersion]) -> list[Query]:
    return [
        Query(**version.read_json("query"))
        for version in versions
        if (version.directory / "query.json").exists()
    ]


def _to_raw_column(binding: Binding, read: ColumnRead) -> RawColumn:
    return RawColumn(str(binding.key).partition("/")[0], binding.table, read.column)
