from dbt.cli.main import dbtRunner

from wardwatch.core.database import connect
from wardwatch.core.paths import DBT_PROJECT
from wardwatch.transform import dbt
from wardwatch.transform.bindings import Binding
from wardwatch.transform.manifest import get_cache_directory, load_manifest
from wardwatch.transform.materialization import materialize_model


def create_empty_tables(database):
    for relation in load_manifest().relations.values():
        if relation.types:
            Binding(sql_name=relation.sql_name, types=relation.types).create_table(database)


def test_every_model_meets_its_contract_on_empty_inputs(tmp_path, subtests):
    with connect(tmp_path / dbt.DATABASE_FILE) as database:
        create_empty_tables(database)
        for model in load_manifest().relations.values():
            if model.kind == "model":
                with subtests.test(model.name):
                    materialize_model(database, model, tmp_path / "model.parquet")


def test_unit_tests_pass(tmp_path):
    # dbt takes the types of a unit test's inputs from tables that exist.
    with connect(tmp_path / dbt.DATABASE_FILE) as database:
        create_empty_tables(database)
    manifest = dbt.parse_project(get_cache_directory() / "project", get_cache_directory())

    result = dbtRunner(manifest).invoke(
        ["test", "--select", "test_type:unit", *dbt.build_arguments(DBT_PROJECT, tmp_path)]
    )

    assert result.exception is None
    assert [f"{item.node.name}: {item.message}" for item in result.result if item.status != "pass"] == []
    assert len(result.result) > 0


def test_every_model_and_column_is_described_and_typed():
    models = [relation for relation in load_manifest().relations.values() if relation.kind == "model"]

    assert [model.name for model in models if not model.description or not model.columns] == []
    assert [
        f"{model.name}.{name}"
        for model in models
        for name, column in model.columns.items()
        if not column.description or not column.type
    ] == []
