"""`wardwatch terms`, and the gate on the terms that it lists."""

import re

import pandas as pd
import pytest

from wardwatch.checks.gate.expectations import GateRules, find_rejections
from wardwatch.checks.gate.profile import Count, InputProfile
from wardwatch.config.base import StudyInputs
from wardwatch.config.gate import GateSettings
from wardwatch.sources.ehr.landing import land_tables
from wardwatch.sources.ehr.settings import Settings
from wardwatch.sources.hirid.synthetic import write_synthetic_stays

CONFIG = '[sources.ehr]\npath = "data"\n'
FILES = {
    "stays.csv": "stay_id,patient_id,admitted_at,discharged_at\na,1,2024-03-01,\nb,2,2024-03-01,\n",
    "measurements.csv": """stay_id,taken_at,variable,value,unit
a,2024-03-01 01:00,Trombocyten,40,G/L
a,2024-03-01 02:00,Trombocyten,41,G/L
a,2024-03-01 01:00,Pulse,104 H,
a,2024-03-01 01:00,bilirubin,12,
a,2024-03-01 01:00,Temp,38,graden
a,2024-03-01 01:00,AVPU,Suf,
b,2024-03-01 01:00,"Odd ""name""\\
=1",1,
b,2024-03-01 01:00,Temp,secret text,Cel
""",
    "locations.csv": "stay_id,department,started_at\na,4B,2024-03-01\na,MICU1,2024-03-02\n",
    "cultures.csv": "stay_id,taken_at,specimen\na,2024-03-01,SEROLOGY/BLOOD\n",
}


@pytest.fixture
def list_terms(cli, tmp_path):
    (tmp_path / "data").mkdir()
    for name, text in FILES.items():
        (tmp_path / "data" / name).write_text(text)

    def run_terms(settings=""):
        (tmp_path / "wardwatch.toml").write_text(CONFIG + settings)
        output = cli("terms", "--home", tmp_path, "--out", tmp_path / "terms.csv")
        assert "secret" not in output
        return pd.read_csv(tmp_path / "terms.csv", keep_default_na=False)

    return run_terms


def test_every_term_has_its_count_and_meaning_and_unknown_ones_come_first(list_terms):
    terms = list_terms()
    rows = terms.drop_duplicates("term").set_index("term")

    assert terms["status"].drop_duplicates().tolist() == ["unknown", "mapped", "ignored"]
    assert (terms["status"] != "unknown").is_monotonic_increasing
    assert rows.loc["Trombocyten", ["row_count", "suggestions"]].tolist() == [2, "platelets"]
    assert rows.loc[["Pulse", "MICU1", "SEROLOGY/BLOOD"], "meaning"].tolist() == [
        "heart_rate",
        "intensive_care",
        "serology",
    ]
    assert "104 H" not in rows.index


def test_the_drafted_settings_map_the_terms_when_pasted(list_terms, tmp_path):
    list_terms()
    draft = (tmp_path / "terms_settings.toml").read_text()
    answers = {"bilirubin": '"µmol/L"', "graden": '"Cel"', "Suf": "0", "4B": '"ward"', "Odd": '"ignored"'}
    for term, answer in (answers | {"secret": "37"}).items():
        draft = re.sub(rf'(?m)^(# "{term}.*)"\?"', rf"\g<1>{answer}", draft)

    terms = list_terms(draft.replace('# "', '"'))

    assert terms.query("status == 'unknown'").empty
    assert terms.query("term == 'Trombocyten'")["meaning"].tolist() == ["platelets"]


def test_other_departments_are_wards_only_by_a_setting(list_terms):
    terms = list_terms('terms.other_departments = "ward"\n').query("kind == 'department'")

    assert terms.set_index("term")["meaning"].to_dict() == {"4B": "ward", "MICU1": "intensive_care"}


def test_a_withdrawn_patient_leaves_no_term(list_terms, tmp_path):
    (tmp_path / "withdrawn.csv").write_text("patient_id\n2\n")

    terms = list_terms('withdrawn = "withdrawn.csv"\n')

    assert not terms["term"].str.contains("secret|Odd|Cel").any()
    assert terms.query("term == 'Temp'")["row_count"].tolist() == [1]


@pytest.mark.parametrize(
    ("counts", "is_refused"),
    [
        ({"without_unit": {"bilirubin": Count(1, 1)}}, True),
        ({"without_unit": {"bilirubin": Count(20, 100)}}, False),
        ({"unknown_terms": {"department": Count(21, 1000)}}, True),
        ({"unknown_terms": {"department": Count(20, 1000)}}, False),
        ({"unknown_terms": {"specimen": Count(21, 100)}}, True),
        ({"unknown_terms": {"specimen": Count(10, 10)}}, False),
        ({"rejected_rates": Count(21, 100)}, True),
        ({"rejected_rates": Count(20, 100)}, False),
    ],
)
def test_the_gate_limits_missing_units_and_unknown_terms(counts, is_refused):
    profile = InputProfile(unit="stays", groups=[], **counts)

    (result,) = find_rejections(profile, GateRules(GateSettings(), StudyInputs()))

    assert result.is_within_limits != is_refused


def test_models_of_format_1_keep_the_meanings_with_which_they_were_stored(list_terms, tmp_path):
    (tmp_path / "landed").mkdir()

    land_tables(Settings(path=tmp_path / "data"), tmp_path / "landed")

    meanings = pd.read_parquet(tmp_path / "landed/terms.parquet").set_index("term")["meaning"].fillna("")
    expected = {"MICU1": "ward", "SEROLOGY/BLOOD": "blood", "Pulse": "", "bilirubin": "bilirubin"}
    assert meanings[list(expected)].to_dict() == expected


def test_a_source_with_fixed_terms_lists_them_without_drafts(cli, tmp_path):
    write_synthetic_stays(tmp_path / "data", stay_count=8, part_count=1, seed=0)
    (tmp_path / "wardwatch.toml").write_text('[sources.hirid]\npath = "data"\nallow_missing_parts = true\n')

    cli("terms", "--home", tmp_path, "--out", tmp_path / "terms.csv")

    terms = pd.read_csv(tmp_path / "terms.csv")
    assert (terms.query("kind == 'drug'")["status"] == "mapped").any()
    meanings = terms.query("kind == 'variable'").set_index("term")["meaning"]
    assert meanings["Heart rate (200)"] == "heart_rate"
    assert meanings["Platelets [#/volume] in Blood (20000110)"] == "platelets"
    assert terms["toml"].isna().all()
