"""A model's copy of the SQL that made its tables, run on new files without dbt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from wardwatch.config.loader import Config, Source
from wardwatch.config.study_sources import build_study
from wardwatch.core.database import connect, quote_identifier, quote_literal, write_parquet
from wardwatch.ingestion.landing import land_files
from wardwatch.storage.home import Home
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.stored_queries import (
    bind_queries,
    get_reference_source_name,
    get_table_name,
    is_training_source,
    read_stored_queries,
)

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# Up to this count of landed rows, DuckDB's threads and most of its optimizers cost more than they save.
MAX_SMALL_BATCH_ROWS = 2_000
_SMALL_BATCH_OPTIMIZERS = {"filter_pushdown", "unused_columns"}
# From this count on, the longest tables are faster to scan as Parquet, and would take most of the memory.
MIN_LARGE_BATCH_ROWS = 500_000
_LONG_TABLES = ("staged_measurements", "measurements")


@dataclass
class QueryRunner:
    """Builds each table when it is first asked for, so scoring never runs the labels' SQL."""

    database: duckdb.DuckDBPyConnection
    queries: dict[str, Query]
    landing_directory: Path
    counts: dict[str, int]
    """What landing counted in the new files."""
    source_name: str
    """The source of the model whose queries and profile apply. See `get_source_files`."""
    is_training_source: bool = True
    """If false, the labels follow the scored source's definition instead of the model's."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The SQL name of each table that has been read, which after scoring are the model's inputs."""
    is_large_batch: bool = False
    _built: set[str] = field(default_factory=set)
    _bindings: dict[str, Binding] = field(default_factory=dict)

    def read_frame(self, model: str) -> pd.DataFrame:
        return self.database.sql(f"select * from {self.get_sql_name(model)}").to_arrow_table().to_pandas()

    def get_sql_name(self, model: str) -> str:
        """The SQL name, in `database`, of a dbt model's result. `staged_<table>` names a staging model."""
        query = self.get_query(model)
        self.inputs[query.model] = self._run_query(query)
        return self.inputs[query.model]

    def get_query(self, model: str) -> Query:
        """Return the first match, since the model's own queries precede those behind a local label."""
        return next(query for query in self.queries.values() if model in (query.model, get_table_name(query)))

    def build_table(self, key: str) -> str:
        """Return the SQL name of the table `key`, without recording it as an input of the model."""
        return self._run_query(self.queries[key])

    def add_input(self, name: str, rows: pd.DataFrame | pa.Table) -> None:
        """Register Python-built features for drift detection. `raw/<table>` names landed columns."""
        self.database.register(name, rows)
        self.inputs[name] = quote_identifier(name)

    def has_model(self, model: str) -> bool:
        return any(query.model == model for query in self.queries.values())

    def _run_query(self, query: Query) -> str:
        if query.key not in self._built:
            # Two queries may bind one name to different tables, so every input is built before any is bound.
            input_names = list(map(self._build_input, query.bindings))
            for binding, input_name in zip(query.bindings, input_names, strict=True):
                self._bind_input(binding, input_name)
            self._store_result(query)
            self._built.add(query.key)
        return f"memory.{quote_identifier(query.key)}"

    def _store_result(self, query: Query) -> None:
        sql_name = f"memory.{quote_identifier(query.key)}"
        if self.is_large_batch and self._is_landed_monitor_table(query):
            self.database.execute(f"create view {sql_name} as {query.sql}")
            return
        if not (self.is_large_batch and get_table_name(query) in _LONG_TABLES):
            self.database.execute(f"create table {sql_name} as {query.sql}")
            return
        file = self.landing_directory / "built" / f"{len(self._built)}.parquet"
        file.parent.mkdir(exist_ok=True)
        # A stored query has been validated as a whole statement, so it is not pasted into parentheses.
        self.database.execute(f"create view {sql_name} as {query.sql}")
        write_parquet(self.database, f"from {sql_name}", file)
        self.database.execute(
            f"create or replace view {sql_name} as from read_parquet({quote_literal(file)})"
        )

    def _is_landed_monitor_table(self, query: Query) -> bool:
        """Such a query only renames landed columns, and copying them costs more than all scans of them."""
        is_landed = all(binding.key and binding.key not in self.queries for binding in query.bindings)
        return is_landed and get_table_name(query) == "staged_monitor_samples"

    def _build_input(self, binding: Binding) -> str | None:
        """Return the SQL name of the table that `binding` refers to, or None if it has inline rows."""
        if binding.key is None:
            return None
        if binding.key in self.queries:
            return self._run_query(self.queries[binding.key])
        return f"read_parquet({quote_literal(self.landing_directory / f'{binding.table}.parquet')})"

    def _bind_input(self, binding: Binding, input_name: str | None) -> None:
        if self._bindings.get(binding.sql_name) == binding:
            return
        if input_name:
            binding.create_view(self.database, input_name)
        else:
            binding.create_table(self.database)
        self._bindings[binding.sql_name] = binding


@contextmanager
def open_query_runner(
    home: Home, model: ArtifactVersion, source: Source, files: Path
) -> Iterator[QueryRunner]:
    """Land `files` as `source` would be, and offer the model's tables over them."""
    model.verify_files()
    with (
        home.scratch.create_directory() as landing_directory,
        open_landed_query_runner(model, source, landing_directory, home.config) as tables,
    ):
        tables.counts.update(
            land_files(source.kind, source.settings.with_input_path(files), landing_directory)
        )
        row_count = _count_landed_rows(landing_directory)
        tables.is_large_batch = row_count >= MIN_LARGE_BATCH_ROWS
        if row_count <= MAX_SMALL_BATCH_ROWS:
            _configure_for_small_batch(tables.database)
        yield tables


@contextmanager
def open_landed_query_runner(
    model: ArtifactVersion,
    source: Source,
    landing_directory: Path,
    config: Config | None = None,
    staged_tables: Sequence[str] = (),
) -> Iterator[QueryRunner]:
    """Yield a runner of the model's queries over the tables in `landing_directory`.

    `config` has the label and department settings for a source that the model was not trained on.
    """
    source_name = get_reference_source_name(model, source)
    stored = read_stored_queries(model, source_name)
    study = build_study(config, model.key, source)
    # A model has its own copy of the home's dbt models, so an error in today's files cannot stop scoring.
    study = replace(study, settings=study.settings.model_copy(update={"dbt_directory": None}))
    queries = bind_queries(model, stored, study, staged_tables)
    with connect(spill_directory=landing_directory / "spill") as database:
        database.execute("attach ':memory:' as build")
        confine_database(database, landing_directory)
        yield QueryRunner(
            database,
            {query.key: query for query in queries},
            landing_directory,
            counts={},
            source_name=source_name,
            is_training_source=is_training_source(model, stored, source),
        )


def _count_landed_rows(landing_directory: Path) -> int:
    import pyarrow.parquet as pq

    return sum(pq.read_metadata(file).num_rows for file in landing_directory.glob("*.parquet"))


def _configure_for_small_batch(database: duckdb.DuckDBPyConnection) -> None:
    names = {name for (name,) in database.execute("select name from duckdb_optimizers()").fetchall()}
    database.execute("set disabled_optimizers = ?", [",".join(names - _SMALL_BATCH_OPTIMIZERS)])
    database.execute("set threads = 1")


def confine_database(database: duckdb.DuckDBPyConnection, directory: Path) -> None:
    """Deny access to the network and to files outside `directory`: a model's SQL may have been imported."""
    database.execute(
        f"""set allowed_directories = [{quote_literal(directory)}];
        set autoload_known_extensions = false;
        set python_enable_replacements = false;
        set enable_external_access = false;
        set allowed_configs = ['disabled_optimizers', 'threads'];
        set lock_configuration = true"""
    )
