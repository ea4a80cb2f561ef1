import pandas as pd
import pytest

from tests.sources.omop_sample import write_omop_sample
from tests.transform.clinical.conftest import build_models  # noqa: F401
from wardwatch.core.errors import InputError
from wardwatch.sources.omop.landing import land_tables
from wardwatch.sources.omop.settings import Settings
from wardwatch.sources.term_tables import is_unknown, read_terms

MODELS = (
    *("stays", "measurements", "earlier_results", "vasopressor_rates", "ventilation_periods"),
    *("unused_entries", "rejected_measurements", "onsets", "open_labels"),
    *("staged_locations", "staged_cultures", "staged_drugs"),
)


@pytest.fixture(scope="module")
def tables(tmp_path_factory, build_models):  # noqa: F811
    directory = tmp_path_factory.mktemp("omop")
    (directory / "raw").mkdir()
    write_omop_sample(directory / "raw")
    return build_models(directory, '[sources.omop]\npath = "raw"\n', *MODELS)


@pytest.fixture
def raw_directory(tmp_path):
    (directory := tmp_path / "raw").mkdir()
    write_omop_sample(directory)
    return directory


def test_stays_are_inpatient_visits_and_their_descendants(tables):
    stays = tables["stays"].set_index("stay_id").sort_index()
    assert stays.index.tolist() == ["12", "20"]
    assert stays["ended_at"].tolist() == [
        pd.Timestamp("2024-03-08 08:00"),
        pd.Timestamp("2024-04-03 23:59:59"),
    ]
    assert stays["died_at"].dropna().to_dict() == {"12": pd.Timestamp("2024-03-08 08:00")}
    assert stays["is_transferred"].tolist() == [False, True]
    assert stays["age_years"].astype(int).tolist() == [69, 43]
    assert stays["sex"].tolist() == ["female", "male"]


def test_visit_detail_concept_marks_intensive_care_whatever_the_name(tables):
    assert tables["staged_locations"].sort_values("started_at")["is_intensive_care"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("concept", "expected"),
    [
        ("heart_rate", [88, 64]),  # from the emergency visit, and by its source value
        ("temperature", [39]),
        ("ast", [55]),  # by the export's LOINC code and UCUM unit
        ("lactate", [4.1]),  # by the valid mapping of its source concept
        ("creatinine", []),  # urine's, and one whose concept the export lacks
        ("ventilated", [1]),
    ],
)
def test_concepts_give_values_in_the_dictionary_unit(tables, concept, expected):
    values = tables["measurements"].query("concept == @concept").sort_values("taken_at")["value"]
    assert values.tolist() == pytest.approx(expected)


def test_operator_puts_a_result_below_its_bound(tables):
    assert 19.99 < tables["measurements"].query("concept == 'platelets'")["value"].item() < 20


def test_result_without_a_time_is_known_at_the_end_of_its_day(tables):
    result = tables["measurements"].query("stay_id == '20'")
    assert result["available_at"].item() == pd.Timestamp("2024-04-04")


def test_outpatient_result_is_an_earlier_result_of_the_next_stay(tables):
    result = tables["earlier_results"].query("stay_id == '12'")
    assert result["value"].tolist() == pytest.approx([1.0])


def test_drug_is_found_by_its_ingredient_and_a_medication_list_is_no_dose(tables):
    drugs = tables["staged_drugs"].query("drug_class == 'antimicrobial'")
    assert drugs[["stay_id", "ingredient", "is_order"]].to_numpy().tolist() == [["12", "ceftriaxone", True]]


def test_quantity_with_a_rate_unit_is_an_infusion_rate(tables):
    assert tables["vasopressor_rates"]["rate_mcg_kg_min"].tolist() == pytest.approx([0.2])


def test_procedure_gives_a_ventilation_period(tables):
    assert tables["ventilation_periods"]["ended_at"].tolist() == [pd.Timestamp("2024-03-04 10:00")]


def test_specimen_joins_its_stay_by_time_if_it_is_a_diagnostic_culture(tables):
    cultures = tables["staged_cultures"].sort_values("taken_at")
    assert cultures[["stay_id", "is_blood"]].to_numpy().tolist() == [["12", True], ["12", False]]


def test_rows_of_no_stay_are_counted(tables):
    entries = tables["unused_entries"].query("reason == 'unknown stay'")
    assert entries[["raw_table", "row_count"]].to_numpy().tolist() == [["specimen", 1]]
    rejected = tables["rejected_measurements"].query("reason == 'unknown stay'")
    assert rejected["concept"].tolist() == ["heart_rate"]


def test_stay_with_an_unnamed_drug_has_an_open_label(tables):
    assert tables["onsets"]["stay_id"].tolist() == ["12"]
    assert tables["open_labels"].set_index("stay_id")["reason"]["20"] == "unnamed_drugs"


def test_setting_maps_a_loinc_code_or_a_listed_term(raw_directory, tmp_path):
    variables = {"2161-8": "ignored", "Creatinine (concept 999)": "creatinine"}
    land_tables(Settings(path=raw_directory, variables=variables), tmp_path)
    unknown_terms = [row["term"] for row in read_terms(tmp_path, "variable") if is_unknown(row)]
    assert unknown_terms == []


def test_later_delivery_supersedes_rows(tmp_path):
    for name in ("raw/2024-10", "raw/2024-11"):
        (tmp_path / name).mkdir(parents=True)
        write_omop_sample(tmp_path / name)
    counts = land_tables(Settings(path=tmp_path / "raw"), tmp_path)
    assert (counts["measurement"], counts["measurement_superseded"], counts["admissions"]) == (12, 12, 2)


def test_vocabulary_is_read_as_athena_distributes_it(raw_directory, tmp_path):
    """Athena's files are tab-separated and unquoted, and a name may start with a quotation mark."""
    rows = (raw_directory / "concept.csv").read_text().replace(",", "\t").splitlines()
    rows.insert(1, '900\t"Sick building\tSNOMED\tClinical Finding\t1')
    (raw_directory / "concept.csv").unlink()
    (raw_directory / "CONCEPT.csv").write_text("\n".join(rows) + "\n")
    land_tables(Settings(path=raw_directory), tmp_path)
    assert {row["meaning"] for row in read_terms(tmp_path, "drug")} == {"ceftriaxone", "norepinephrine", None}


def test_setting_maps_a_drug_that_has_only_a_concept_id(raw_directory, tmp_path):
    land_tables(Settings(path=raw_directory, terms={"drug": {"unnamed concept 998": "linezolid"}}), tmp_path)
    meanings = {row["term"]: row["meaning"] for row in read_terms(tmp_path, "drug")}
    assert meanings["unnamed concept 998"] == "linezolid"


def test_partial_directory_names_the_missing_tables(raw_directory, tmp_path):
    (raw_directory / "visit_occurrence.csv").unlink()
    with pytest.raises(InputError, match="no visit_occurrence"):
        land_tables(Settings(path=raw_directory), tmp_path)
