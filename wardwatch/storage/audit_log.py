"""The format of audit.jsonl: one JSON entry per line, append-only."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from wardwatch.core.files import append_lines
from wardwatch.core.user import get_user

LOG_FILE = "audit.jsonl"

Action = Literal[
    "promoted",
    "held",
    "rejected",
    "rolled_back",
    "threshold_set",
    "flagged",
    "retired",
    "pruned",
    "scored",
    "evaluated",
    "exported",
    "purged",
]


class AuditEntry(BaseModel, frozen=True, validate_by_name=True, serialize_by_alias=True):
    timestamp: str = Field(validation_alias="at", serialization_alias="at")
    user: str = Field(validation_alias="who", serialization_alias="who")
    action: Action
    study: str | None
    model: str | None
    reason: str = Field(validation_alias="why", serialization_alias="why")
    details: dict[str, Any]


def create_entry(
    action: Action, reason: str, study: str | None, model: str | None, **details: Any
) -> AuditEntry:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return AuditEntry(
        timestamp=now,
        user=get_user(),
        action=action,
        study=study,
        model=model,
        reason=reason,
        details=details,
    )


def read_log(home_path: Path) -> tuple[list[AuditEntry], list[int]]:
    """Return the valid entries, oldest first, and the numbers of the invalid lines."""
    path = home_path / LOG_FILE
    *lines, _unfinished = (path.read_bytes() if path.exists() else b"").split(b"\n")
    entries, invalid_line_numbers = [], []
    for line_number, line in enumerate(lines, start=1):
        try:
            entries.append(AuditEntry.model_validate_json(line))
        except ValidationError:
            invalid_line_numbers.append(line_number)
    return entries, invalid_line_numbers


def append_entries(home_path: Path, entries: Iterable[AuditEntry]) -> None:
    """The caller must have the `audit` lock."""
    append_lines(home_path / LOG_FILE, (entry.model_dump_json() for entry in entries))
