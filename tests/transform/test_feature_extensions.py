import duckdb
import pytest

from wardwatch.core.database import connect
from wardwatch.core.errors import WardwatchError
from wardwatch.transform.feature_extensions import REPEATED_KEY_MESSAGE, extend_model
from wardwatch.transform.manifest import DbtColumn, Relation

KEYS = {"stay_id": "varchar", "hour": "integer"}


def build_model(name, types, **fields):
    columns = {column: DbtColumn(type=sql_type, description="") for column, sql_type in types.items()}
    return Relation(
        kind="model", name=name, group="features", sql_name=name, description="", columns=columns, **fields
    )


BASE = build_model(
    "features",
    KEYS | {"pulse": "integer"},
    sql="from (values ('a', 1, 60), ('a', 2, 70)) t(stay_id, hour, pulse) -- a comment",
)


def run_extended_model(rows_sql):
    with connect() as database:
        database.execute(f"create table extra as from (values {rows_sql}) t(stay_id, hour, is_pale)")
        model = extend_model(BASE, build_model("extra", KEYS | {"is_pale": "boolean"}))
        return database.sql(model.sql).order("hour").fetchall()


def test_an_extension_adds_columns_and_no_rows():
    assert run_extended_model("('a', 2, true), ('b', 1, false)") == [("a", 1, 60, None), ("a", 2, 70, 1.0)]


def test_a_repeated_hour_is_an_error():
    with pytest.raises(duckdb.Error, match=REPEATED_KEY_MESSAGE):
        run_extended_model("('a', 2, true), ('a', 2, false)")


@pytest.mark.parametrize(
    ("types", "parents", "message"),
    [
        ({"stay_id": "varchar", "ratio": "float"}, [], "must declare stay_id, hour"),
        (KEYS, [], "at least one more column"),
        (KEYS | {"pulse": "float"}, [], "pulse, which features has too"),
        (KEYS | {"note": "varchar"}, [], "the data_type of note"),
        (KEYS | {"ratio": "float"}, ["model.wardwatch.features"], "cannot read it"),
    ],
)
def test_an_invalid_extension_is_rejected(types, parents, message):
    with pytest.raises(WardwatchError, match=message):
        extend_model(BASE, build_model("extra", types, parents=parents))
