import pandas as pd
import pytest

from tests.sources.eicu_sample import FILES, write_eicu_sample
from wardwatch.core.errors import InputError
from wardwatch.sources.eicu.landing import land_tables
from wardwatch.sources.eicu.settings import Settings

MODELS = (
    *("stays", "measurements", "rejected_measurements", "unused_entries", "onsets", "open_labels"),
    *("staged_drugs", "staged_monitor_samples", "staged_cultures", "staged_diagnoses"),
    *("vasopressor_infusions", "surgical_prophylaxis"),
)


@pytest.fixture(scope="module")
def tables(tmp_path_factory, build_models):
    directory = tmp_path_factory.mktemp("eicu")
    write_eicu_sample(directory / "data")
    return build_models(directory, '[sources.eicu]\npath = "data"\n', *MODELS)


def list_rows(tables, model, stay_id, *columns):
    """Return a stay's sorted tuples, with times as eICU's offsets in minutes and null as None."""
    admitted_at = tables["stays"].set_index("stay_id").at[stay_id, "admitted_at"]
    frame = tables[model].query("stay_id == @stay_id")[list(columns)]
    offsets = {
        name: (frame[name] - admitted_at) / pd.Timedelta(minutes=1)
        for name in frame.select_dtypes("datetime")
    }
    frame = frame.assign(**offsets).round(3).astype(object)
    return sorted(map(tuple, frame.where(frame.notna(), None).to_numpy()), key=str)


def test_the_unit_stays_of_an_admission_share_a_clock(tables):
    stays = tables["stays"].set_index("stay_id")
    assert stays.at["11", "admitted_at"].strftime("%H:%M") == "10:00"
    assert stays.at["12", "admitted_at"] - stays.at["11", "admitted_at"] == pd.Timedelta(days=4)
    assert stays.at["12", "died_at"] == stays.at["11", "died_at"]
    columns = "site", "age_years", "is_age_masked", "hours_in_hospital_before", "has_relative_times"
    assert list_rows(tables, "stays", "11", *columns) == [("1", 90, True, 2, True)]
    assert list_rows(tables, "stays", "31", "site", "sex", "died_at") == [("2", None, None)]


def test_charted_values_and_hourly_medians_are_staged_with_their_entry_times(tables):
    assert list_rows(tables, "measurements", "11", "concept", "value", "taken_at", "available_at") == [
        ("creatinine", 0.9, 30, 90),
        ("dbp", 50, 8, 8),
        ("dbp", 71, 9, 9),
        ("fio2", 0.6, 100, 100),
        ("gcs_motor", 6, 15, 15),
        ("heart_rate", 110, 13, 13),
        ("height", 160, 0, 0),
        ("map", 88, 9, 9),
        ("oxygen_flow", 4, 20, 20),
        ("platelets", 40, -60, -20),
        ("respiratory_rate", 20, 13, 13),
        ("sbp", 122, 9, 9),
        ("sbp", 90, 8, 8),
        ("spo2", 96, 13, 13),
        ("temperature", 38.5, 0, 12),
        ("tidal_volume", 400, 100, 100),
        ("troponin_i", 0.02, 30, 60),
        ("urine_output", 150, 120, 120),
        ("ventilated", 1, 100, 100),
        ("weight", 50, 0, 0),
    ]


def test_a_result_filed_under_an_earlier_unit_stay_moves_to_the_stay_that_contains_it(tables):
    assert list_rows(tables, "measurements", "12", "concept", "taken_at") == [("lactate", 60)]


def test_a_bin_prefers_the_arterial_line_and_has_a_temperature_from_its_entry(tables):
    columns = "ended_at", "heart_rate", "sbp", "respiratory_rate", "temperature"
    assert set(list_rows(tables, "staged_monitor_samples", "11", *columns)) == {
        (5, 100, 120, None, None),
        (10, 110, 90, 20, None),
        (15, 180, None, 22, 38.5),
    }


def test_orders_are_named_by_their_codes_and_end_with_their_schedule(tables):
    rows = list_rows(tables, "staged_drugs", "11", "ingredient", "started_at", "ended_at", "is_systemic")
    assert [row for row in rows if row[0] != "norepinephrine"] == [
        ("aztreonam", -30, 2850, True),
        ("cefepime", 90, 900, False),
        ("meropenem", 70, 1440, True),
        ("vancomycin", 60, 60, True),
    ]


def test_an_infusion_takes_its_unit_from_its_name(tables):
    assert list_rows(tables, "vasopressor_infusions", "11", "started_at", "ended_at", "rate_mcg_kg_min") == [
        (200, 260, 0.2),
        (260, 320, None),
    ]


def test_excluded_rows_are_counted(tables):
    assert tables["unused_entries"].groupby("reason")["row_count"].sum().to_dict() == {
        "dispensing record": 1,
        "flow or percentage": 1,
        "not a vasopressor": 1,
        "order as needed": 1,
        "order cancelled": 1,
        "order ended before its start": 1,
        "rate by volume without a concentration": 1,
        "unknown stay": 1,
        "unmapped drug": 2,
        "unmapped route": 1,
    }
    unmapped_names = tables["unused_entries"].query("reason == 'unmapped drug'")["name"]
    assert sorted(unmapped_names) == ["HICL 900002", "HICL 900003"]
    assert tables["rejected_measurements"].query("reason == 'unknown stay'")["rejected"].sum() == 1


def test_sepsis_on_arrival_needs_no_culture_and_prophylaxis_is_no_infection(tables):
    assert list_rows(tables, "onsets", "11", "definition", "antimicrobial_at") == [
        ("sepsis3_no_culture", -30)
    ]
    assert list_rows(tables, "surgical_prophylaxis", "21", "ingredient") == [("cefazolin",)]
    assert "21" not in set(tables["onsets"]["stay_id"])


def test_labels_are_open_without_a_feed_or_with_antibacterials_that_have_no_known_order(tables):
    assert dict(tables["open_labels"].to_numpy()) == {
        "31": "no_antimicrobial_feed",
        "41": "unnamed_drugs",
        "42": "unnamed_drugs",
    }


def test_cultures_and_diagnoses_are_staged(tables):
    assert list_rows(tables, "staged_cultures", "21", "taken_at", "is_blood", "result") == [
        (2000, True, "negative")
    ]
    assert list_rows(tables, "staged_diagnoses", "21", "code", "recorded_at") == [("0389", 45), ("A419", 45)]


def test_a_later_delivery_supersedes_rows_by_their_ids(tmp_path):
    write_eicu_sample(tmp_path / "data")
    header, first_row, *_ = FILES["lab"].splitlines()
    (tmp_path / "data/lab_2.csv").write_text(f"{header}\n{first_row.replace('40.0000', '45.0000')}\n")

    counts = land_tables(Settings(path=tmp_path / "data"), tmp_path)

    assert (counts["lab"], counts["lab_superseded"]) == (9, 1)
    assert pd.read_parquet(tmp_path / "lab.parquet").query("row_id == 1")["value"].tolist() == ["45.0000"]


def test_a_partial_directory_is_refused_with_the_missing_tables(tmp_path):
    write_eicu_sample(tmp_path / "data")
    for table in ("lab", "vitalPeriodic"):
        (tmp_path / f"data/{table}.csv").unlink()

    with pytest.raises(InputError, match=r"no lab\.csv .* no vitalPeriodic\.csv"):
        land_tables(Settings(path=tmp_path / "data"), tmp_path)


def test_most_of_the_demo_s_treated_sepsis_diagnoses_have_an_onset(real_data, tmp_path, build_models):
    directory = real_data / "eicu-demo"
    config = f'[sources.eicu]\npath = "{directory.as_posix()}"\n'
    frames = build_models(tmp_path, config, "stays", "staged_drugs", "onsets", "open_labels")
    stays, septic_ids = frames["stays"], set(frames["onsets"]["stay_id"])
    diagnoses = pd.read_csv(directory / "diagnosis.csv.gz", dtype=str)
    diagnosed_ids = set(
        diagnoses[diagnoses["diagnosisstring"].str.contains("sepsis|septic")]["patientunitstayid"]
    )
    treated_ids = set(frames["staged_drugs"].query("drug_class == 'antimicrobial'")["stay_id"])
    treated_sites = stays[stays["stay_id"].isin(treated_ids)]["site"]

    assert (len(stays), stays["site"].nunique()) == (1805, 132)
    assert len(septic_ids & diagnosed_ids) >= 0.6 * len(diagnosed_ids & treated_ids) > 60
    assert set(stays[~stays["site"].isin(treated_sites)]["stay_id"]) <= set(frames["open_labels"]["stay_id"])
