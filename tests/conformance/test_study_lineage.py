"""The lineage guarantees of docs/guides/stewards.md, checked on each study's demo."""

import re

import dagster as dg
import pyarrow.parquet as pq
import pytest

from assets.columns import build_schema_metadata
from jobs.definitions import build_definitions
from wardwatch.core import plugins
from wardwatch.ingestion.patients import list_patient_ids
from wardwatch.lineage.graph import ColumnGraph
from wardwatch.lineage.models import SCORING_USAGE, ModelLineage
from wardwatch.lineage.patient_search import find_patient_data
from wardwatch.storage.home import Home

every_study = pytest.mark.parametrize("study", plugins.list_plugins(plugins.STUDIES))


@every_study
def test_every_column_is_traced_and_every_link_resolves(demo, study):
    home = Home(demo(study))
    graph = ColumnGraph.from_published_tables(home)
    for key in graph.queries:
        assert set(graph.list_columns(key)) == set(
            pq.read_schema(home.warehouse.get_current(key).get_table_path()).names
        )
    assert SCORING_USAGE in ModelLineage(home, home.models.get_current(study)).column_usage.values()
    page = (home.results / "lineage.html").read_text()
    assert set(re.findall('href="#([^"]+)"', page)) <= set(re.findall('id="([^"]+)"', page))


@every_study
def test_a_patient_is_found_in_raw_files_tables_and_the_model(demo, study):
    home = Home(demo(study))
    source = home.config.get_study(study).source
    locations = find_patient_data(
        home, source, [min(list_patient_ids(home.warehouse.get_current(source.landing_key).directory))]
    )
    assert locations.raw_files
    assert any(map(locations.count_rows, locations.descendants))
    assert locations.models == [home.models.get_current(study)]


@every_study
def test_every_asset_has_a_description_and_an_owner(demo, study):
    specs = build_definitions(Home(demo(study))).resolve_all_asset_specs()
    assert [spec.key for spec in specs if not (spec.description and spec.owners)] == []


@every_study
def test_dagster_shows_no_asset_as_missing_after_a_run(demo, study):
    specs = build_definitions(Home(demo(study))).resolve_all_asset_specs()
    keys = [spec.key for spec in specs if spec.group_name != "wearable_search"]  # It has its own job.
    with dg.DagsterInstance.from_config(str(demo(study) / "dagster")) as instance:
        assert [key for key in keys if not instance.get_latest_materialization_event(key)] == []


@every_study
def test_every_column_of_a_python_step_is_described(demo, study):
    warehouse = Home(demo(study)).warehouse
    versions = warehouse.read_snapshot(key for key in warehouse.read_catalog() if key.startswith(f"{study}/"))
    versions.pop(f"{study}/landing", None)  # A source may have its study's name.
    steps = [version for version in versions.values() if not (version.directory / "query.json").exists()]
    schemas = {step.key: build_schema_metadata(step).get("dagster/column_schema") for step in steps}
    columns = [(key, column) for key, schema in schemas.items() if schema for column in schema.columns]
    assert columns
    assert " ".join(f"{key}:{column.name}" for key, column in columns if not column.description) == ""
