"""Builds a published table again from its stored SQL, with other rows in place of some of its ancestors."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from wardwatch.core.database import connect, quote_identifier
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.bindings import Query
from wardwatch.transform.plan import TablePlan

if TYPE_CHECKING:
    import pyarrow as pa


def list_recomputation_inputs(
    plan: Mapping[str, TablePlan], key: str, replaced_keys: Iterable[str]
) -> list[str]:
    """Return the tables on any path from `replaced_keys` to `key`, and their other inputs."""
    affected_keys, required_keys = set(replaced_keys), {key}
    recomputed = []
    for table in plan.values():
        if affected_keys.intersection(table.inputs):
            affected_keys.add(table.key)
            recomputed.append(table)
    for table in reversed(recomputed):
        if table.key in required_keys:
            required_keys.update(table.inputs)
    return sorted(required_keys)


def recompute_table(
    versions: Mapping[str, ArtifactVersion],
    key: str,
    replacements: Mapping[str, pa.Table],
    output_file: Path,
    spill_directory: Path,
) -> None:
    """Write the table `key` as Parquet. `versions` must contain those of `list_recomputation_inputs`."""
    sql_names = {name: f"temp.{quote_identifier(name)}" for name in replacements}

    def bind_query(key: str) -> str:
        query = Query(**versions[key].read_json("query"))
        # Every source's tables are bound to the same names, so each query binds them anew, after its inputs.
        inputs = [binding.key and get_sql_name(binding.key, binding.table) for binding in query.bindings]
        database.execute("detach database if exists build; attach ':memory:' as build")
        for binding, sql_name in zip(query.bindings, inputs, strict=True):
            if sql_name:
                binding.create_view(database, sql_name)
            else:
                binding.create_table(database)
        return query.sql

    def get_sql_name(key: str, table: str) -> str:
        if key not in sql_names:
            if replacements.keys().isdisjoint(versions[key].spec.ancestors):
                return versions[key].get_table_sql(table)
            database.execute(f"create table memory.{quote_identifier(key)} as {bind_query(key)}")
            sql_names[key] = f"memory.{quote_identifier(key)}"
        return sql_names[key]

    with connect(spill_directory=spill_directory / "spill") as database:
        for name, rows in replacements.items():
            database.register(name, rows)
        database.sql(bind_query(key)).write_parquet(str(output_file))
