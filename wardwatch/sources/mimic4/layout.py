"""The tables and columns of MIMIC-IV that are read."""

from wardwatch.readers import ColumnSpec
from wardwatch.sources.mimic.columns import (
    ADMISSION,
    ADMISSIONS,
    CHART_TIME,
    DATE_OR_TIME,
    ICU_STAY_DETAILS,
    ITEM,
    PATIENT,
    PERIOD,
    RATE,
    STATUS,
    STORE_TIME,
    VALUE,
)
from wardwatch.sources.mimic.tables import CHART_EVENT_KEY, INTERVAL_EVENT_KEY

REQUIRED_TABLES = ("patients", "admissions", "icustays", "chartevents", "labevents")

# An integer is cheaper to read and to store than the text id of icustays.
_ICU_EVENT = (PATIENT, ColumnSpec("icustay_id", "integer", "stay_id"), ITEM)
_PHARMACY_ORDER = ColumnSpec("pharmacy_id", "integer")
_ICD_CODE = (ColumnSpec("icd_code", "code"), ColumnSpec("icd_version", "integer"))
_NOTE_ID = ColumnSpec("note_id", not_null=True)
_NOTE = (PATIENT, ADMISSION, _NOTE_ID, CHART_TIME, STORE_TIME, ColumnSpec("text", "note"))

# Tables are read concurrently in this order, so the largest come first.
TABLES = {
    "chartevents": (*_ICU_EVENT, CHART_TIME, STORE_TIME, *VALUE),
    "labevents": (
        PATIENT,
        ColumnSpec("specimen_id", "integer"),
        ITEM,
        CHART_TIME,
        STORE_TIME,
        *VALUE,
        ColumnSpec("valueuom"),
        ColumnSpec("comments", required=False),
    ),
    "discharge": _NOTE,
    "radiology": _NOTE,
    "emar": (
        PATIENT,
        ADMISSION,
        _PHARMACY_ORDER,
        CHART_TIME,
        ColumnSpec("medication"),
        ColumnSpec("event_txt"),
    ),
    "prescriptions": (
        PATIENT,
        ADMISSION,
        _PHARMACY_ORDER,
        ColumnSpec("starttime", "timestamp"),
        ColumnSpec("stoptime", "timestamp"),
        ColumnSpec("drug_type"),
        ColumnSpec("drug"),
        ColumnSpec("route"),
    ),
    "inputevents": (
        *_ICU_EVENT,
        *PERIOD,
        *RATE,
        STATUS,
        ColumnSpec("ordercategoryname"),
        ColumnSpec("linkorderid", "integer", required=False),
    ),
    "outputevents": (*_ICU_EVENT, CHART_TIME, STORE_TIME, ColumnSpec("value", "number")),
    "procedureevents": (*_ICU_EVENT, *PERIOD, STATUS),
    "microbiologyevents": (
        PATIENT,
        ADMISSION,
        *DATE_OR_TIME,
        ColumnSpec("spec_type_desc"),
        ColumnSpec("test_name"),
        ColumnSpec("org_name"),
    ),
    "diagnoses_icd": (PATIENT, ADMISSION, *_ICD_CODE),
    "procedures_icd": (PATIENT, ADMISSION, ColumnSpec("chartdate", "timestamp"), *_ICD_CODE),
    "transfers": (PATIENT, ADMISSION, ColumnSpec("careunit"), ColumnSpec("intime", "timestamp")),
    "services": (PATIENT, ADMISSION, ColumnSpec("transfertime", "timestamp"), ColumnSpec("curr_service")),
    "icustays": (PATIENT, ADMISSION, ColumnSpec("stay_id", "id", not_null=True), *ICU_STAY_DETAILS),
    "admissions": ADMISSIONS,
    "patients": (
        PATIENT,
        ColumnSpec("gender"),
        ColumnSpec("anchor_age", "integer"),
        ColumnSpec("anchor_year", "integer"),
    ),
}

# This table only selects the chest reports, and is not landed.
RADIOLOGY_DETAIL = (_NOTE_ID, ColumnSpec("field_name"), ColumnSpec("field_value"))

EVENT_KEYS = {
    **dict.fromkeys(["chartevents", "labevents", "outputevents"], CHART_EVENT_KEY),
    **dict.fromkeys(["inputevents", "procedureevents"], INTERVAL_EVENT_KEY),
    **dict.fromkeys(["discharge", "radiology"], ("note_id",)),
    **dict.fromkeys(["diagnoses_icd", "procedures_icd"], ("hadm_id", "icd_code")),
    "emar": ("patient_id", "medication", "charttime"),
    "prescriptions": ("patient_id", "drug", "starttime"),
    "microbiologyevents": ("patient_id", "spec_type_desc", "test_name", "chartdate", "charttime"),
    "transfers": ("patient_id", "intime"),
    "services": ("hadm_id", "transfertime"),
}
