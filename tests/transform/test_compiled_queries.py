"""A stored model's queries on new files."""

import math
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tests.storage.test_released_models import extract_archive
from wardwatch import api
from wardwatch.core.database import connect
from wardwatch.transform import compiled_queries
from wardwatch.transform.bindings import Binding, Query
from wardwatch.transform.compiled_queries import QueryRunner


@pytest.fixture(scope="module")
def released_files(tmp_path_factory):
    directory = extract_archive("format_1.tar.xz", tmp_path_factory.mktemp("released"))
    return extract_archive("release_0_2_0.tar.xz", directory)


def test_each_query_reads_its_own_binding_of_a_shared_name(tmp_path):
    def bind_number(value):
        return Binding(sql_name="memory.main.number", types={"value": "integer"}, rows=[{"value": value}])

    queries = [
        Query(key="a/inner", model="inner", sql="from number", bindings=[bind_number(1)]),
        Query(
            key="a/outer",
            model="outer",
            sql="select number.value as outer_value, parent.value as inner_value from number, parent",
            bindings=[bind_number(2), Binding(sql_name="memory.main.parent", key="a/inner")],
        ),
    ]
    with connect() as database:
        tables = QueryRunner(database, {query.key: query for query in queries}, tmp_path, {}, "a")

        assert tables.read_frame("outer").to_dict("records") == [{"outer_value": 2, "inner_value": 1}]


def test_single_stays_in_threads_score_as_in_a_large_batch(tmp_path, monkeypatch):
    home = extract_archive("release_0_2_0.tar.xz", tmp_path) / "ward_home"
    files = sorted((tmp_path / "inputs/ward").rglob("*.psv"))[:3]

    with ThreadPoolExecutor(len(files)) as pool:
        scores = pd.concat(pool.map(lambda file: api.score_files("ward", file, home=home), files))
    monkeypatch.setattr(compiled_queries, "MAX_SMALL_BATCH_ROWS", 0)
    monkeypatch.setattr(compiled_queries, "MIN_LARGE_BATCH_ROWS", 0)
    batch_scores = api.score_files("ward", tmp_path / "inputs/ward", home=home)

    expected = batch_scores[batch_scores["id"].isin([file.stem for file in files])]
    assert scores["id"].nunique() == len(files)
    pd.testing.assert_frame_equal(
        scores.reset_index(drop=True), expected.reset_index(drop=True), check_dtype=False
    )
    assert not any((home / "scratch").iterdir())


@pytest.mark.parametrize("study", ["ards", "case_costs", "nicu", "wearable"])
def test_the_settings_for_small_and_large_batches_give_equal_scores(released_files, monkeypatch, study):
    def score_with_row_limit(row_limit):
        monkeypatch.setattr(compiled_queries, "MAX_SMALL_BATCH_ROWS", row_limit)
        monkeypatch.setattr(compiled_queries, "MIN_LARGE_BATCH_ROWS", row_limit)
        return api.score_files(study, released_files / "inputs" / study, home=released_files / "demo_home")

    pd.testing.assert_frame_equal(score_with_row_limit(math.inf), score_with_row_limit(0))
