import pandas as pd
import pytest

from wardwatch.config.base import StudySettings
from wardwatch.config.loader import Study
from wardwatch.core.database import connect
from wardwatch.core.errors import WardwatchError
from wardwatch.ingestion.landing import land_source
from wardwatch.sources.ehr.templates import write_tables
from wardwatch.sources.physionet2019 import synthetic
from wardwatch.storage.home import Home
from wardwatch.transform.builder import build_layer
from wardwatch.transform.manifest import DbtColumn, Relation, load_manifest
from wardwatch.transform.materialization import materialize_model
from wardwatch.transform.plan import plan_tables


class MeasurementSettings(StudySettings):
    def list_dbt_models(self, traits):
        return ["measurements"]


def test_two_sources_pass_through_one_clinical_model(tmp_path):
    synthetic.write_synthetic_stays(tmp_path / "icu", 1)
    stay = {"stay_id": "s", "patient_id": "p", "admitted_at": "2024-01-01", "discharged_at": "2024-01-02"}
    fever = {
        "stay_id": "s",
        "taken_at": "2024-01-01 10:00",
        "variable": "temperature",
        "value": 104,
        "unit": "°F",
    }
    write_tables(tmp_path / "ward", {"stays": pd.DataFrame([stay]), "measurements": pd.DataFrame([fever])})
    (tmp_path / "wardwatch.toml").write_text(
        '[sources.physionet2019]\npath="icu"\n[sources.ehr]\npath="ward"'
    )
    home = Home(tmp_path)

    for name, source in home.config.sources.items():
        land_source(home, source)
        tables = plan_tables([Study("test", MeasurementSettings(source=name), (source,))]).values()
        for layer in ("staging", "clinical"):
            build_layer(home, [table for table in tables if table.model.group == layer])

    icu, ward = home.warehouse.read_snapshot(["physionet2019/measurements", "ehr/measurements"]).values()
    assert icu.read_json("query")["sql"] == ward.read_json("query")["sql"]
    assert list(ward.read_frame()["value"]) == [40]
    recorded = pd.read_csv(next((tmp_path / "icu").rglob("*.psv")), sep="|")["Temp"].dropna()
    assert sorted(icu.read_frame().query("concept == 'temperature'")["value"]) == sorted(recorded)


def materialize_query(sql, output_file):
    """Run `sql` as a model with the columns `stay_id` and `age`."""
    columns = {
        "stay_id": DbtColumn(type="varchar", description="", constraints=["not_null", "unique"]),
        "age": DbtColumn(type="double", description=""),
    }
    model = Relation(
        kind="model", name="ages", group="", sql_name="", description="", columns=columns, sql=sql
    )
    with connect() as database:
        materialize_model(database, model, output_file)


def test_constraints_are_read_from_the_dbt_project():
    assert load_manifest().find_model("stays").columns["patient_id"].constraints == ["not_null"]


def test_columns_are_written_in_the_order_of_the_contract(tmp_path):
    materialize_query("select 60::double as age, 'a' as stay_id -- comment", tmp_path / "ages.parquet")
    assert pd.read_parquet(tmp_path / "ages.parquet").to_csv(index=False) == "stay_id,age\na,60.0\n"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("null::varchar as stay_id, 1::double as age", "1 rows fail not_null on stay_id"),
        ("unnest(['a', 'a', 'a']) as stay_id, 1::double as age", "2 rows fail unique on stay_id"),
        ("'a' as stay_id, 1 as age", "age is INTEGER in the query, and DOUBLE in the contract"),
        ("'a' as stay_id", "age is missing in the query"),
        ("'a' as stay_id, 1::double as age, 'x' as sex", "sex is VARCHAR in the query, and missing"),
        ("'a' as stay_id, unnest(['SECRET'])::double as age", "Its message is withheld"),
    ],
)
def test_a_broken_contract_or_query_fails_without_quoting_a_cell(tmp_path, monkeypatch, columns, message):
    monkeypatch.delenv("WARDWATCH_DEBUG", raising=False)
    with pytest.raises(WardwatchError, match=f"the dbt model ages.*{message}") as error:
        materialize_query(f"select {columns}", tmp_path / "ages.parquet")
    assert "SECRET" not in str(error.value)
    assert error.value.__context__ is None
