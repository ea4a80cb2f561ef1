"""Builds a home's tables without Dagster, and compares them with a fresh build."""

import shutil
import tempfile
from pathlib import Path

import pandas as pd

from wardwatch.core.database import connect
from wardwatch.ingestion.landing import land_source
from wardwatch.storage.home import Home
from wardwatch.transform.builder import build_layer
from wardwatch.transform.plan import add_model

CONFIG = '[sources.feed]\nkind = "{kind}"\npath = "../raw"\n{settings}\n[studies.ward]\nsource = "feed"\n'


def create_home(directory, kind="ehr", settings=""):
    """The raw files are in `raw`, beside `directory`."""
    directory.mkdir(exist_ok=True)
    (directory / "wardwatch.toml").write_text(CONFIG.format(kind=kind, settings=settings))
    return Home(directory)


def plan_models(home, *names):
    tables = {}
    for name in names:
        add_model(name, home.config.get_study("ward"), tables)
    return tables


def build_tables(home, plan):
    land_source(home, home.config.sources["feed"])
    build_layer(home, list(plan.values()))


def read_versions(home):
    return home.warehouse.read_snapshot(home.warehouse.read_catalog())


def list_patched_keys(home):
    return {key for key, version in read_versions(home).items() if version.get_parts().patch}


def count_different_rows(database, left_sql, right_sql):
    [(row_count,)] = database.execute(
        f"select count(*) from ((from {left_sql} except all from {right_sql}) "
        f"union all (from {right_sql} except all from {left_sql}))"
    ).fetchall()
    return row_count


def assert_equals_fresh_build(home, plan):
    with tempfile.TemporaryDirectory(dir=home.path.parent) as directory, connect() as database:
        for file in [home.path / "wardwatch.toml", *home.path.glob("withdrawn.csv")]:
            shutil.copy(file, directory)
        build_tables(fresh_home := Home(Path(directory)), plan)
        versions = read_versions(home)
        for key, expected in read_versions(fresh_home).items():
            actual = versions[key]
            assert (actual.id, actual.metadata) == (expected.id, expected.metadata), key
            assert actual.list_tables() == expected.list_tables(), key
            for table in expected.list_tables():
                sql_pair = actual.get_table_sql(table), expected.get_table_sql(table)
                assert count_different_rows(database, *sql_pair) == 0, (key, table)


def write_delivery(directory, number, **tables):
    directory.mkdir(exist_ok=True)
    for table, rows in tables.items():
        if len(rows):
            pd.DataFrame(rows).to_csv(directory / f"{table}_{number}.csv", index=False)
