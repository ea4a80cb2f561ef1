"""The tables and columns of eICU that are read. Offsets are minutes from admission to the unit."""

from wardwatch.readers import ColumnSpec

REQUIRED_TABLES = ("patient", "lab", "vitalPeriodic", "vitalAperiodic", "nurseCharting")

_STAY = ColumnSpec("stay_id", "id", "patientunitstayid", not_null=True)


def _list_event_columns(id_header: str, offset_header: str) -> tuple[ColumnSpec, ...]:
    return (
        _STAY,
        ColumnSpec("row_id", "integer", id_header, not_null=True),
        ColumnSpec("offset_minutes", "integer", offset_header, not_null=True),
    )


TABLES = {
    "patient": (
        _STAY,
        ColumnSpec("patient_id", "id", "uniquepid", not_null=True),
        ColumnSpec("encounter_id", "id", "patienthealthsystemstayid", not_null=True),
        ColumnSpec("hospitalid", "id", not_null=True),
        ColumnSpec("gender"),
        ColumnSpec("age", "age"),
        ColumnSpec("is_age_masked", "is_masked_age", "age"),
        ColumnSpec("admissionheight", "number"),
        ColumnSpec("admissionweight", "number"),
        ColumnSpec("hospitaladmittime24"),
        ColumnSpec("hospitaladmitoffset", "integer", not_null=True),
        ColumnSpec("hospitaldischargeoffset", "integer"),
        ColumnSpec("hospitaldischargelocation"),
        ColumnSpec("hospitaldischargestatus"),
        ColumnSpec("unittype"),
        ColumnSpec("unitadmitsource"),
        ColumnSpec("unitstaytype"),
        ColumnSpec("unitdischargeoffset", "integer", not_null=True),
        ColumnSpec("unitdischargestatus"),
    ),
    "vitalPeriodic": (
        *_list_event_columns("vitalperiodicid", "observationoffset"),
        ColumnSpec("heart_rate", "number", "heartrate"),
        ColumnSpec("sbp", "number", "systemicsystolic"),
        ColumnSpec("dbp", "number", "systemicdiastolic"),
        ColumnSpec("map", "number", "systemicmean"),
        ColumnSpec("spo2", "number", "sao2"),
        ColumnSpec("respiratory_rate", "number", "respiration"),
        ColumnSpec("temperature", "number"),
        ColumnSpec("etco2", "number"),
    ),
    "vitalAperiodic": (
        *_list_event_columns("vitalaperiodicid", "observationoffset"),
        ColumnSpec("sbp", "number", "noninvasivesystolic"),
        ColumnSpec("dbp", "number", "noninvasivediastolic"),
        ColumnSpec("map", "number", "noninvasivemean"),
    ),
    "lab": (
        *_list_event_columns("labid", "labresultoffset"),
        ColumnSpec("entry_offset_minutes", "integer", "labresultrevisedoffset"),
        ColumnSpec("variable", "text", "labname"),
        ColumnSpec("value", "text", "labresult"),
        ColumnSpec("labresulttext"),
        ColumnSpec("unit", "text", "labmeasurenamesystem"),
    ),
    "nurseCharting": (
        *_list_event_columns("nursingchartid", "nursingchartoffset"),
        ColumnSpec("entry_offset_minutes", "integer", "nursingchartentryoffset"),
        ColumnSpec("variable", "text", "nursingchartcelltypevallabel"),
        ColumnSpec("nursingchartcelltypevalname"),
        ColumnSpec("value", "text", "nursingchartvalue"),
    ),
    "respiratoryCharting": (
        *_list_event_columns("respchartid", "respchartoffset"),
        ColumnSpec("entry_offset_minutes", "integer", "respchartentryoffset"),
        ColumnSpec("variable", "text", "respchartvaluelabel"),
        ColumnSpec("value", "text", "respchartvalue"),
    ),
    "intakeOutput": (
        *_list_event_columns("intakeoutputid", "intakeoutputoffset"),
        ColumnSpec("entry_offset_minutes", "integer", "intakeoutputentryoffset"),
        ColumnSpec("variable", "text", "cellpath"),
        ColumnSpec("value", "text", "cellvaluenumeric"),
    ),
    "physicalExam": (
        *_list_event_columns("physicalexamid", "physicalexamoffset"),
        ColumnSpec("variable", "text", "physicalexampath"),
        ColumnSpec("value", "text", "physicalexamvalue"),
    ),
    "medication": (
        *_list_event_columns("medicationid", "drugstartoffset"),
        ColumnSpec("drugorderoffset", "integer"),
        ColumnSpec("drugstopoffset", "integer"),
        ColumnSpec("drug", "text", "drugname"),
        ColumnSpec("drughiclseqno", "integer"),
        ColumnSpec("gtc", "integer", required=False),
        ColumnSpec("route", "text", "routeadmin"),
        ColumnSpec("frequency"),
        ColumnSpec("is_cancelled", "boolean", "drugordercancelled"),
        ColumnSpec("is_as_needed", "boolean", "prn"),
    ),
    "infusionDrug": (
        *_list_event_columns("infusiondrugid", "infusionoffset"),
        ColumnSpec("drug", "text", "drugname"),
        ColumnSpec("drugrate"),
    ),
    "microLab": (
        *_list_event_columns("microlabid", "culturetakenoffset"),
        ColumnSpec("culturesite"),
        ColumnSpec("organism"),
    ),
    "treatment": (*_list_event_columns("treatmentid", "treatmentoffset"), ColumnSpec("treatmentstring")),
    "diagnosis": (*_list_event_columns("diagnosisid", "diagnosisoffset"), ColumnSpec("icd9code", "code")),
}
