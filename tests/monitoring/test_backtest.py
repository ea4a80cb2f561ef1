"""The sample of a model's inputs from which its profile is computed."""

from types import SimpleNamespace

import pandas as pd
import pytest

from wardwatch.core.database import connect
from wardwatch.monitoring import backtest


@pytest.mark.parametrize(("row_count", "row_limit"), [(0, 5), (60, 3), (60, 20), (60, 25), (60, 100)])
def test_the_sample_is_the_first_rows_by_the_hashes_of_patient_and_row(monkeypatch, row_count, row_limit):
    monkeypatch.setattr(backtest, "SAMPLE_CELLS", 2 * row_limit)
    with connect() as database:
        database.execute(
            f"create table inputs as select (i % 6)::text as stay_id, i as value from range({row_count}) t(i)"
        )
        tables = SimpleNamespace(database=database, inputs={"features": "inputs"})
        expected = database.sql(f"from inputs as t order by hash(stay_id), hash(t) limit {row_limit}").df()

        sample = backtest.collect_profile_tables(pd.DataFrame(), tables)["features"]

    assert sorted(sample["value"]) == sorted(expected["value"])
    assert sorted(sample["stay_id"].value_counts()) == sorted(expected["stay_id"].value_counts())
