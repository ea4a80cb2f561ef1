"""The prediction log as FHIR R4 RiskAssessment resources, one per line."""

import json
import uuid
from collections.abc import Collection, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from wardwatch.core.files import replace_atomically

EXTENSION_PREFIX = "urn:wardwatch:extension:"
SEPSIS = {"coding": [{"system": "http://snomed.info/sct", "code": "91302008", "display": "Sepsis"}]}
_RISK_SYSTEM = "http://terminology.hl7.org/CodeSystem/risk-probability"
_ABSENCE_URL = "http://hl7.org/fhir/StructureDefinition/data-absent-reason"
_TEST_DATA = {"system": "http://terminology.hl7.org/CodeSystem/v3-ActReason", "code": "HTEST"}


def build_risk_assessment(
    row: Mapping[str, Any], study: str, horizon_hours: float, is_synthetic: bool
) -> dict[str, Any]:
    """`row` is a row of the log. Its ids are logical references, since they need not be any server's."""

    def build_reference(resource_type: str, value: str) -> dict[str, Any]:
        system = f"urn:wardwatch:source:{row['source']}:{resource_type.lower()}"
        return {"type": resource_type, "identifier": {"system": system, "value": value}}

    scored_at = row["scored_at"]
    prediction: dict[str, Any] = {
        "outcome": SEPSIS,
        "whenPeriod": {
            "start": scored_at.isoformat(),
            "end": (scored_at + timedelta(hours=horizon_hours)).isoformat(),
        },
    }
    if row["risk"] is None:
        prediction["qualitativeRisk"] = {"extension": [{"url": _ABSENCE_URL, "valueCode": "not-performed"}]}
        prediction["rationale"] = f"Not scored: {row['status']}"
    else:
        prediction["probabilityDecimal"] = row["risk"]
        prediction |= {"rationale": row["reasons"]} if row["reasons"] else {}
        # A risk below the threshold is not called low.
        if row["positive"]:
            prediction["qualitativeRisk"] = {"coding": [{"system": _RISK_SYSTEM, "code": "high"}]}
    identity = json.dumps([study, row["source"], row["id"], scored_at.isoformat(), row["status"]])
    return {
        "resourceType": "RiskAssessment",
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, identity)),
        **({"meta": {"security": [_TEST_DATA]}} if is_synthetic or row["is_replay"] else {}),
        "extension": [{"url": f"{EXTENSION_PREFIX}alarm", "valueBoolean": row["alarm"]}],
        "status": "cancelled" if row["risk"] is None else "final",
        "method": {
            "coding": [{"system": "urn:wardwatch:model", "version": row["model_version"], "code": study}],
            "text": f"Wardwatch {study} model {row['model_version']}",
        },
        "subject": build_reference("Patient", row["patient_id"]),
        "encounter": build_reference("Encounter", row["id"]),
        "occurrenceDateTime": scored_at.isoformat(),
        "prediction": [prediction],
        "note": [{"text": "From a silent trial of research software. Not for care."}],
    }


def write_resources(resources: Iterable[Mapping[str, Any]], file: Path) -> int:
    """Write NDJSON, and return the count of resources."""
    count = 0
    with replace_atomically(file) as temporary_path, temporary_path.open("w", encoding="utf-8") as stream:
        for count, resource in enumerate(resources, 1):  # noqa: B007
            stream.write(json.dumps(resource, ensure_ascii=False) + "\n")
    return count


def remove_patients(file: Path, source_name: str, patient_ids: Collection[str]) -> None:
    """Rewrite an export without the patients' resources. Any other file is left as it is."""
    with file.open("rb") as stream:
        if EXTENSION_PREFIX.encode() not in stream.readline():
            return
    system = f"urn:wardwatch:source:{source_name}:patient"

    def is_kept(resource: dict[str, Any]) -> bool:
        identifier = resource["subject"]["identifier"]
        return identifier["system"] != system or identifier["value"] not in patient_ids

    with file.open("rb") as stream:
        write_resources((resource for resource in map(json.loads, stream) if is_kept(resource)), file)
