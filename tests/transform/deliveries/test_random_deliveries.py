"""Every separable model, on a hospital that gives each of them rows."""

import numpy as np
import pandas as pd
import pytest

from tests.transform.deliveries.homes import (
    assert_equals_fresh_build,
    build_tables,
    count_different_rows,
    create_home,
    list_patched_keys,
    read_versions,
    write_delivery,
)
from wardwatch.core.database import connect
from wardwatch.sources.ehr.synthetic import write_synthetic_hospital
from wardwatch.transform import incremental
from wardwatch.transform.manifest import load_manifest
from wardwatch.transform.plan import add_model, plan_tables

VALUE_RANGES = {
    ("gcs", "points"): (3, 16),
    ("pao2", "mmHg"): (50, 120),
    ("fio2", "%"): (30, 80),
    ("urine_output", "mL"): (10, 200),
    ("creatinine", "mg/dL"): (2, 5),
}


def generate_intensive_care(stays, rng):
    """Return the rows that the synthetic ward lacks, by table."""
    rows = {"measurements": [], "drugs": [], "devices": [], "notes": []}
    for stay_id, admitted_at in zip(stays["stay_id"], pd.to_datetime(stays["admitted_at"]), strict=True):
        times = pd.date_range(admitted_at, periods=8, freq="5h")
        rows["measurements"] += [
            {
                "stay_id": stay_id,
                "taken_at": time,
                "variable": variable,
                "unit": unit,
                "value": str(rng.integers(*bounds)),
            }
            for time in [admitted_at - pd.Timedelta(days=9), *times]
            for (variable, unit), bounds in VALUE_RANGES.items()
        ]
        first_row = rows["measurements"][-len(times) * len(VALUE_RANGES)]
        rows["measurements"].append(first_row | {"status": "cancelled", "available_at": times[2]})
        period = {"stay_id": stay_id, "started_at": times[1], "ended_at": times[4]}
        rows["drugs"].append(
            period | {"drug": "norepinephrine", "route": "IV", "rate": 0.2, "rate_unit": "mcg/kg/min"}
        )
        rows["devices"].append(period | {"kind": "invasive_ventilation"})
        rows["notes"].append(
            {"stay_id": stay_id, "category": "physician_note", "written_at": times[1], "text": "Stable."}
        )
    return {table: pd.DataFrame(table_rows) for table, table_rows in rows.items()}


def generate_hospital(directory, rng):
    write_synthetic_hospital(directory, 120)
    tables = {file.stem: pd.read_csv(file, dtype=str) for file in directory.iterdir()}
    stays = tables["stays"]
    stays["patient_id"] = rng.choice(tables["patients"]["patient_id"][:70], len(stays))
    stays["encounter_id"] = stays["patient_id"].where(rng.random(len(stays)) < 0.5)
    stays["site"] = np.where(stays.index % 3, "north", "south")
    for table, rows in generate_intensive_care(stays.sample(frac=0.5, random_state=rng), rng).items():
        tables[table] = pd.concat([tables.get(table), rows], ignore_index=True)
    return tables


def split_into_deliveries(tables, delivery_count, rng):
    """Later deliveries have new stays, late rows, corrected values, and a stay that changes its patient."""
    stays = tables["stays"]
    first_delivery = pd.Series(0, stays["stay_id"])
    first_delivery.iloc[rng.choice(len(stays), 3 * delivery_count, replace=False)] = rng.permutation(
        np.repeat(range(delivery_count), 3)
    )
    deliveries = [{} for _ in range(delivery_count)]
    late_stays = stays["stay_id"].sample(6, random_state=rng)
    for table, rows in tables.items():
        numbers = np.zeros(len(rows), int)
        if "stay_id" in rows:
            is_late = rows["stay_id"].isin(late_stays) & (table != "stays") & (rng.random(len(rows)) < 0.5)
            late_numbers = is_late * rng.integers(delivery_count, size=len(rows))
            numbers = np.maximum(rows["stay_id"].map(first_delivery), late_numbers)
        for number, delivery in enumerate(deliveries):
            delivery[table] = rows[numbers == number]
    for delivery in deliveries[1:]:
        corrections = {
            "measurements": deliveries[0]["measurements"].sample(3, random_state=rng).assign(value="37"),
            "stays": deliveries[0]["stays"]
            .sample(1, random_state=rng)
            .assign(patient_id=rng.choice(stays["patient_id"])),
        }
        delivery |= {table: pd.concat([delivery[table], rows]) for table, rows in corrections.items()}
    return deliveries


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    """The home after a first build and two deliveries, its plan, and the keys that have had a patch."""
    directory, rng = tmp_path_factory.mktemp("deliveries"), np.random.default_rng(0)
    deliveries = split_into_deliveries(generate_hospital(directory / "generated", rng), 3, rng)
    home = create_home(directory / "home", settings='[studies.wearable]\nsource = "feed"')
    plan, patched_keys = plan_tables([home.config.get_study("ward")]), set()
    for name in ("wearable_vitals", "wearable_teacher_features", "staged_notes"):
        add_model(name, home.config.get_study("wearable"), plan)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(incremental, "MAX_PATCH_FRACTION", 0.5)
        for number, delivery in enumerate(deliveries):
            write_delivery(directory / "raw", number, **delivery)
            build_tables(home, plan)
            patched_keys |= list_patched_keys(home)
    return home, plan, patched_keys


def test_every_table_equals_that_of_a_fresh_build(delivered):
    home, plan, patched_keys = delivered

    assert patched_keys >= {"feed/staged_measurements", "feed/sofa", "ward/features", "wearable/vitals"}
    assert_equals_fresh_build(home, plan)


def is_separable_on(database, table, versions, patient_filter):
    """Whether the model gives the stored rows of some patients from their input rows alone."""
    stays = versions["feed/stays"].get_table_sql()
    database.execute(
        f"create or replace table selected as select stay_id from {stays} where {patient_filter}"
    )
    for binding in table.bindings:
        if binding.key:
            parts = versions[binding.key].get_parts(binding.table)
            has_stays = "stay_id" in parts.list_columns()
            binding.create_view(
                database, parts.build_selection_sql("memory.selected") if has_stays else parts.build_sql()
            )
        else:
            binding.create_table(database)
    database.execute(
        f"create or replace table actual as select {', '.join(table.model.columns)} from ({table.model.sql})"
    )
    expected = versions[table.key].get_parts().build_selection_sql("selected")
    return count_different_rows(database, "actual", expected) == 0


def test_a_separable_model_gives_one_patients_rows_without_the_others(delivered):
    home, plan, _ = delivered
    versions = read_versions(home)
    separable = [table for table in plan.values() if table.model.is_separable]
    with connect() as database:
        database.execute("attach ':memory:' as build")
        patient_sql = f"select min(patient_id) from {versions['feed/stays'].get_table_sql()}"

        def is_separable(table):
            has_rows = (
                f"{patient_sql} where stay_id in (select stay_id from {versions[table.key].get_table_sql()})"
            )
            return is_separable_on(database, table, versions, f"patient_id = ({has_rows})")

        assert [table.key for table in separable if not versions[table.key].metadata["rows"]] == []
        assert [table.key for table in separable if not is_separable(table)] == []
        assert not is_separable(plan["feed/event_coverage"])


def test_every_separable_model_is_covered_and_has_no_row_order(delivered):
    declared = {model.name: model for model in load_manifest().relations.values() if model.is_separable}

    covered = {table.model.name for table in delivered[1].values()}
    assert declared.keys() - covered == {"stg_physionet2019__measurements"}  # see test_updates.py
    assert [name for name, model in declared.items() if "\norder by" in model.sql] == []
