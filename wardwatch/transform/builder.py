"""Builds one layer's outdated tables, and publishes the layer at once."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path

from duckdb import DuckDBPyConnection

from wardwatch.core.database import connect
from wardwatch.core.parallel import get_cpu_count
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.parts import SINGLE_FILE, TableParts
from wardwatch.storage.steps import BuildResult
from wardwatch.storage.store import ArtifactStore
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.incremental import TableUpdater
from wardwatch.transform.materialization import materialize_model
from wardwatch.transform.plan import TablePlan

# DuckDB plans a query, and scans a small table, on one core. A second query uses the others meanwhile.
MAX_CONCURRENT_QUERIES = 2


def build_layer(home: Home, tables: Sequence[TablePlan]) -> list[BuildResult]:
    """`tables` come each after its inputs; any other input must have been published."""
    warehouse = home.warehouse
    with warehouse.lock(tables[0].layer):
        external_keys = {key for table in tables for key in table.inputs} - {table.key for table in tables}
        versions = warehouse.read_snapshot(sorted(external_keys))
        specs = {key: version.spec for key, version in versions.items()}
        outdated = []
        for table in tables:
            spec = specs[table.key] = _build_spec(table, specs)
            if cached_version := warehouse.find_intact(table.key, spec.id):
                versions[table.key] = cached_version
            else:
                outdated.append(table)
        if outdated:
            with home.scratch.create_directory() as directory:
                _build_tables(warehouse, outdated, specs, versions, directory)
        warehouse.publish([versions[table.key] for table in tables])
    return [BuildResult(versions[table.key], was_built=table in outdated) for table in tables]


def compute_binding_digests(table: TablePlan) -> dict[str, str]:
    """Return the settings of the table's recipe."""
    # The SQL, its macros and what its names are bound to are all that the compiled query depends on.
    return {binding.sql_name: compute_fingerprint(binding) for binding in table.bindings}


def _build_spec(table: TablePlan, specs: dict[str, BuildSpec]) -> BuildSpec:
    inputs = [specs[key] for key in table.inputs]
    return BuildSpec.from_inputs(table.key, inputs, compute_binding_digests(table), table.model.code)


def _build_tables(
    warehouse: ArtifactStore,
    tables: list[TablePlan],
    specs: dict[str, BuildSpec],
    versions: dict[str, ArtifactVersion],
    directory: Path,
) -> None:
    """Store a version of each table, and add it to `versions`, which has their other inputs."""
    updater = TableUpdater(warehouse, versions)

    def build_table(database: DuckDBPyConnection, table: TablePlan) -> ArtifactVersion:
        spec, output_directory = specs[table.key], directory / f"version-{table.model.name}"
        output_directory.mkdir()
        parts = updater.update_table(database, table, spec, output_directory) or _write_table(
            database, table, output_directory
        )
        _write_query(table, output_directory)
        shared_files = {
            name: file for name, file in parts.list_files().items() if file != output_directory / name
        }
        metadata = {"rows": parts.count_rows(database)}
        return warehouse.commit_version(output_directory, spec, metadata, shared_files=shared_files)

    bound_tables: dict[str, Binding] = {}
    tables_by_key = {table.key: table for table in tables}
    sorter = TopologicalSorter(
        {table.key: [key for key in table.inputs if key in tables_by_key] for table in tables}
    )
    sorter.prepare()
    ready_keys: list[str] = []
    running: dict[Future[ArtifactVersion], str] = {}
    worker_count = min(get_cpu_count(), MAX_CONCURRENT_QUERIES)
    with (
        connect(spill_directory=directory / "spill") as database,
        ThreadPoolExecutor(worker_count) as executor,
    ):
        database.execute("attach ':memory:' as build")
        while sorter.is_active():
            ready_keys += sorter.get_ready()
            while ready_keys and len(running) < worker_count:
                table = tables_by_key[ready_keys.pop(0)]
                for binding in table.bindings:
                    if bound_tables.get(binding.sql_name) != binding:
                        if binding.sql_name in bound_tables:
                            wait(running)  # They may read the previous binding of this name.
                        _bind_input(database, binding, versions)
                        bound_tables[binding.sql_name] = binding
                running[executor.submit(build_table, database.cursor(), table)] = table.key
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                key = running.pop(future)
                versions[key] = future.result()
                sorter.done(key)


def _bind_input(database: DuckDBPyConnection, binding: Binding, versions: dict[str, ArtifactVersion]) -> None:
    if binding.key is None:
        binding.create_table(database)
    else:
        binding.create_view(database, versions[binding.key].get_table_sql(binding.table))


def _write_table(database: DuckDBPyConnection, table: TablePlan, output_directory: Path) -> TableParts:
    file = output_directory / SINGLE_FILE
    if table.pooling_sql:
        database.sql(table.pooling_sql).write_parquet(str(file))
    else:
        materialize_model(database, table.model, file)
    return TableParts(file)


def _write_query(table: TablePlan, output_directory: Path) -> None:
    sql = table.pooling_sql or table.model.sql
    query = Query(key=table.key, model=table.model.name, sql=sql, bindings=list(table.bindings))
    (output_directory / "query.json").write_text(query.model_dump_json(indent=1), encoding="utf-8")
