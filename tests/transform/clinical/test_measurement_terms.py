"""Names, units, cells and versions of results, from an ehr export to the clinical tables."""

import pytest

from tests.transform.clinical.invented import (
    CONFIG,
    make_culture,
    make_measurement,
    to_timestamp,
    write_stays,
)
from wardwatch.services.label import build_in_temporary_warehouse
from wardwatch.storage.home import Home

NAN = float("nan")
SETTINGS = """
concepts.ferritin = { unit = "ug/L", minimum = 0, maximum = 100000, loinc = ["2276-4"] }
variables = { Bili = { concept = "bilirubin", unit = "µmol/L" }, Pain = "ignored" }
values = { alert = { "2" = 0 } }
"""
NO_SUPPORT = {"ventilated": 0, "noninvasive_ventilation": 0}
# By variable, cell and unit: the values in the dictionary's units, worked by hand.
READINGS = {
    ("777-3", "40", "10*3/uL"): {"platelets": 40},
    ("Platelet count", "40 L", "K/mcL"): {"platelets": 40},
    ("Thrombozyten", "40", "G/L"): {"platelets": 40},
    ("Kreatinin", "176,8", "umol/l"): {"creatinine": 2},
    ("Creat", "88.4 µmol/L", "mg/dL"): {"creatinine": 1},
    ("Bili", "34.2", None): {"bilirubin": 2},
    ("Temp", "100.4 °F", None): {"temperature": 38},
    ("Temp", "100.4", "[degF]"): {"temperature": 38},
    ("Pulse", "104 H", None): {"heart_rate": 104},
    ("BP", "120/80 (93) mmHg", None): {"sbp": 120, "dbp": 80, "map": 93},
    ("FiO2", "0.6", "%"): {"fio2": 0.6},
    ("FiO2", "60%", None): {"fio2": 0.6},
    ("O2 flow", "2L NC", None): {"oxygen_flow": 2},
    ("O2 device", "Nasal cannula", None): {"supplemental_oxygen": 1} | NO_SUPPORT,
    ("O2 device", "Ventilator", None): NO_SUPPORT | {"supplemental_oxygen": 1, "ventilated": 1},
    ("O2 device", "None (Room air)", None): {"supplemental_oxygen": 0, "oxygen_flow": 0} | NO_SUPPORT,
    ("Eye opening", "2 - To pain", None): {"gcs_eye": 2},
    ("Motor response", "Withdraws (4)", None): {"gcs_motor": 4},
    ("GCS", "3T", None): {"gcs": 3, "gcs_verbal": 0},
    ("AVPU", "2", None): {"alert": 0},
    ("Na", "140", "mEq/L"): {"sodium": 140},
    ("Procalcitonin", "2", "µg/L"): {"procalcitonin": 2},
    ("INR", "1.4", None): {"inr": 1.4},
    ("Lymphocytes", "800", "/uL"): {"lymphocytes": 0.8},
    ("2276-4", "0.3", "mg/L"): {"ferritin": 300},
}
REJECTIONS = {
    ("Kreatinin", "12", None): ("creatinine", "no unit"),
    ("Lymphocytes", "20", "%"): ("lymphocytes", "unknown unit"),
    ("O2 device", "2", None): ("oxygen_device", "unknown concept"),
    ("Urine creatinine", "90", "mg/dL"): ("Urine creatinine", "unknown concept"),
    ("Potassium", "hemolyzed", None): ("potassium", "not a number"),
    ("ferritin", "-5", None): ("ferritin", "impossible value"),
}


def make_result(value, stored_hours, status=None, hours=2, variable="creatinine"):
    table, row = make_measurement(hours, variable, value, stored_hours=stored_hours)
    return table, row | {"status": status}


# By stay: its rows, the values that labels use, and the new creatinine by hour.
VERSIONS = {
    "corrected_in_the_hour": ([make_result(4.1, 2.5), make_result(1.1, 2.9)], [1.1], {3: 1.1}),
    "corrected_later": ([make_result(4.1, 2.5), make_result(1.1, 6.5)], [1.1], {3: 4.1, 7: 1.1}),
    "corrected_by_status": ([make_result(1.1, 3, "Amended"), make_result(4.1, 3, "F")], [1.1], {3: 1.1}),
    "late_preliminary": ([make_result(1.1, 3, "Final"), make_result(4.1, 3, "Prelim")], [1.1], {3: 1.1}),
    "cancelled": (
        [make_result(1, 1, hours=1), make_result(4.1, 3), make_result(4.1, 6, "entered-in-error")],
        [1],
        {1: 1, 3: 4.1, 6: 1},
    ),
    "cancelled_in_the_cell": ([make_result(4.1, 2.2), make_result("CANCELED", 2.8)], [], {}),
    "repeated_analysis": ([make_result(1.1, 3, "Final"), make_result(4.1, 4, "Cancelled")], [1.1], {3: 1.1}),
    "comment": ([make_result(4.1, 3), make_result("see note", 4)], [4.1], {3: 4.1}),
    "unknown_status": ([make_result(4.1, 3, "Z9")], [], {}),
    "two_volumes": (
        [
            make_result(volume, stored, variable="urine_output")
            for volume, stored in [(20, 2), (30, 3), (30, 3)]
        ],
        [20, 30],
        {},
    ),
    "ignored": ([make_result(3, 2, variable="Pain")], [], {}),
}
COMA_PARTS = [make_result(4, 2, variable="gcs_eye"), make_result(5, 2, variable="gcs_verbal")]
LOW_MOTOR = make_result(1, 2, variable="gcs_motor")
# By stay: its rows, a ward feature, and that feature's value at each scored hour.
FEATURE_VERSIONS = {
    "only_value_cancelled": (
        [make_result(4.1, 3), make_result(4.1, 6, "Cancelled"), make_result(80, 7, None, 7, "heart_rate")],
        "creatinine",
        {3: 4.1, 6: NAN, 7: NAN},
    ),
    "measured_after_cancellation": (
        [make_result(4.1, 3), make_result(4.1, 5.5, "Cancelled"), make_result(1, 5.8, hours=5)],
        "creatinine",
        {3: 4.1, 6: 1},
    ),
    "coma_part_corrected": (
        [*COMA_PARTS, LOW_MOTOR, make_result(6, 5, variable="gcs_motor")],
        "gcs",
        {2: 10, 5: 15},
    ),
    "coma_part_cancelled": (
        [*COMA_PARTS, LOW_MOTOR, make_result(1, 5, "Cancelled", variable="gcs_motor")],
        "gcs",
        {2: 10, 5: NAN},
    ),
    "coma_total_cancelled": (
        [
            make_result(15, 1, hours=1, variable="gcs"),
            make_result(3, 2, variable="gcs"),
            make_result(3, 5, "Cancelled", variable="gcs"),
        ],
        "gcs",
        {1: 15, 2: 3, 5: 15},
    ),
}


def make_vital_signs(variable, *values):
    """One value an hour, from hour 1."""
    return [make_result(value, hour, None, hour, variable) for hour, value in enumerate(values, 1)]


# By stay: its rows, and the value of ward features at each scored hour.
WINDOW_VERSIONS = {
    "peak_corrected": (
        [make_result(4.1, 3), make_result(1.1, 7)],
        {"creatinine_max_48h": {3: 4.1, 7: 1.1}, "creatinine_change_48h": {3: 0, 7: 0}},
    ),
    "confirmed": (
        [make_result(4.1, 3, "Prelim"), make_result(4.1, 7, "Final")],
        {"creatinine_max_48h": {3: 4.1, 7: 4.1}},
    ),
    "earlier_value_restored": (
        [*make_vital_signs("heart_rate", 60, 80, 190), make_result(190, 5, "Cancelled", 3, "heart_rate")],
        {
            "heart_rate_mean_6h": {1: 60, 2: 70, 3: 110, 5: 70},
            "heart_rate_sd_24h": {1: 0, 2: 10, 3: (9800 / 3) ** 0.5, 5: 10},
            "news2_max_24h": {1: 0, 2: 0, 3: 3, 5: 0},
            "signs_rate_6h": {1: 1, 2: 1, 3: 1, 5: 2 / 5},
        },
    ),
    "cancelled_between_scored_hours": (
        [
            *make_vital_signs("heart_rate", 190, 80),
            make_result(190, 4, "Cancelled", 1, "heart_rate"),
            make_result(1, 6, hours=6),
        ],
        {"heart_rate_max_24h": {1: 190, 2: 190, 6: 80}},
    ),
    "two_cancellations_of_one_hour": (
        [
            *make_vital_signs("sbp", 210, 120, 120, 120),
            *make_vital_signs("dbp", 90, 60, 60, 60),
            make_result(210, 3, "Cancelled", 1, "sbp"),
            make_result(90, 4, "Cancelled", 1, "dbp"),
        ],
        {
            "sbp_max_24h": {1: 210, 2: 210, 3: 120, 4: 120},
            "dbp_max_24h": {1: 90, 2: 90, 3: 90, 4: 60},
            "map_max_24h": {1: 130, 2: 130, 3: 80, 4: 80},
        },
    ),
}
SPECIMENS = {"Blutkultur": True, "Urine": False, "SEROLOGY/BLOOD": None, "MRSA nares swab": None, "XQ7": None}
DEPARTMENTS = {"MICU1": True, "Internal medicine": False, "4B": None}


@pytest.fixture(scope="module")
def tables(build_models, tmp_path_factory):
    directory = tmp_path_factory.mktemp("terms")
    stays = {
        str(key): [("measurements", make_measurement(1, *key)[1] | {"unit": key[2]})]
        for key in READINGS | REJECTIONS
    }
    stays |= {name: rows for name, (rows, _, _) in VERSIONS.items()}
    stays["other"] = [
        *(make_culture(1, specimen) for specimen in SPECIMENS),
        *(
            ("locations", {"department": name, "started_at": to_timestamp(hours)})
            for hours, name in enumerate(DEPARTMENTS)
        ),
    ]
    write_stays(directory, stays)
    models = ("measurements", "rejected_measurements", "hourly_values", "news2")
    return build_models(directory, CONFIG + SETTINGS, *models, "staged_cultures", "staged_locations")


@pytest.fixture(scope="module")
def ward_tables(tmp_path_factory):
    directory = tmp_path_factory.mktemp("versions")
    write_stays(directory, {name: rows for name, (rows, *_) in (FEATURE_VERSIONS | WINDOW_VERSIONS).items()})
    (directory / "wardwatch.toml").write_text(CONFIG + '[studies.ward]\nsource = "ehr"\n')
    home = Home(directory)
    with build_in_temporary_warehouse(home, home.config.get_study("ward")) as read_frame:
        return {model: read_frame(model) for model in ("ward_features", "sofa")}


def select_stay(table, stay_id):
    return table[table["stay_id"] == str(stay_id)]


@pytest.mark.parametrize("reading", READINGS, ids=str)
def test_a_reading_is_converted_to_the_dictionary_unit(tables, reading):
    values = select_stay(tables["measurements"], reading).set_index("concept")["value"].to_dict()

    assert values == pytest.approx(READINGS[reading])


@pytest.mark.parametrize("reading", REJECTIONS, ids=str)
def test_a_reading_that_is_not_understood_is_counted(tables, reading):
    counts = tables["rejected_measurements"].groupby(["concept", "reason"])["rejected"].sum()

    assert select_stay(tables["measurements"], reading).empty
    assert counts[REJECTIONS[reading]] == 1


@pytest.mark.parametrize("stay_id", VERSIONS)
def test_labels_use_the_last_version_and_features_the_one_known_at_the_time(tables, stay_id):
    _, label_values, hourly_values = VERSIONS[stay_id]
    hourly = select_stay(tables["hourly_values"], stay_id).set_index("hour")["creatinine"].dropna()

    assert sorted(select_stay(tables["measurements"], stay_id)["value"]) == label_values
    assert hourly.to_dict() == pytest.approx(hourly_values)


@pytest.mark.parametrize("stay_id", FEATURE_VERSIONS)
def test_a_ward_feature_has_a_value_exactly_while_it_stands(ward_tables, stay_id):
    _, feature, expected = FEATURE_VERSIONS[stay_id]
    features = select_stay(ward_tables["ward_features"], stay_id).set_index("hour")

    assert features[feature].to_dict() == pytest.approx(expected, nan_ok=True)
    assert features[f"{feature}_age_hours"].isna().equals(features[feature].isna())


@pytest.mark.parametrize("stay_id", WINDOW_VERSIONS)
def test_a_ward_window_includes_a_value_only_until_it_is_retracted(ward_tables, stay_id):
    features = select_stay(ward_tables["ward_features"], stay_id).set_index("hour")

    for feature, expected in WINDOW_VERSIONS[stay_id][1].items():
        assert features[feature].to_dict() == pytest.approx(expected), feature


def test_a_retracted_coma_score_adds_no_sofa_points(ward_tables):
    sofa = ward_tables["sofa"]

    assert sofa.loc[sofa["stay_id"].str.startswith("coma_"), "brain"].max() == 0


def test_an_oxygen_device_without_a_flow_scores_in_news2(tables):
    points = tables["news2"].set_index("stay_id")["oxygen_points"]

    assert points[str(("O2 device", "Nasal cannula", None))] == 2
    assert points[str(("O2 device", "None (Room air)", None))] == 0


def test_only_known_culture_specimens_are_cultures(tables):
    cultures = tables["staged_cultures"].set_index("specimen")["is_blood"].to_dict()

    assert cultures == {name: is_blood for name, is_blood in SPECIMENS.items() if is_blood is not None}


def test_an_unknown_department_is_neither_a_ward_nor_intensive_care(tables):
    assert tables["staged_locations"].set_index("department")["is_intensive_care"].to_dict() == DEPARTMENTS
