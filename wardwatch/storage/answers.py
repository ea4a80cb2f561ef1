"""Reviewers' answers: reviews/<study>/ has one file per reviewer, append-only except for a purge."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from wardwatch.core.errors import DamagedFileError
from wardwatch.core.files import append_lines, write_atomically
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.steps import BuildResult, StepContext, build_version
from wardwatch.storage.versions import BuildSpec

REVIEW_DIRECTORY = "reviews"
QUESTIONS_FILE = "questions.parquet"
"""Beside the review pages. A row has the ids of an answer, its `question`, `page`, `slot` and `prompt`."""


class Answer(BaseModel, frozen=True):
    id: str
    """The encounter or note that `question` is about."""
    question: str
    label: bool | None
    """None if the reviewer cannot tell."""
    rater: str
    encounter_id: str
    patient_id: str
    answered_at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def key(self) -> tuple[str, str, str]:
        return self.encounter_id, self.question, self.id


@dataclass(frozen=True)
class AnswerLog:
    home: Home
    study: str

    @property
    def directory(self) -> Path:
        return self.home.path / REVIEW_DIRECTORY / self.study

    def lock(self) -> AbstractContextManager[None]:
        """Every writer must hold it."""
        return self.home.warehouse.lock(f"reviews/{self.study}")

    def read_answers(self, rater: str | None = None) -> list[Answer]:
        """Return one rater's answers or everyone's, oldest first."""
        files = self.directory.glob(self._get_path(rater).name if rater else "*.jsonl")
        answers = [answer for file in sorted(files) for answer in _read_file(file)]
        return sorted(answers, key=lambda answer: answer.answered_at)

    def append_answers(self, rater: str, answers: Iterable[Answer]) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        if lines := [answer.model_dump_json() for answer in answers]:
            append_lines(self._get_path(rater), lines)

    def remove_patients(self, patient_ids: Collection[str]) -> None:
        # Every file is rewritten, which also removes a half-written last line.
        for file in self.directory.glob("*.jsonl"):
            answers = [answer for answer in _read_file(file) if answer.patient_id not in patient_ids]
            write_atomically(file, "".join(f"{answer.model_dump_json()}\n" for answer in answers))

    def _get_path(self, rater: str) -> Path:
        return self.directory / f"{compute_fingerprint(rater.lower())}.jsonl"


def publish_answers(home: Home, key: str, encounters_key: str) -> BuildResult:
    """Store each rater's latest answers about the encounters of that table, as a version of `key`."""
    answers = AnswerLog(home, key.partition("/")[0]).read_answers()
    encounters = home.warehouse.get_current(encounters_key)

    def store_answers(step: StepContext) -> None:
        import pandas as pd

        latest = {(answer.rater.lower(), answer.key): answer.model_dump() for answer in answers}
        id_columns = ["encounter_id", "patient_id"]
        dtypes = dict.fromkeys(["id", "question", "rater", *id_columns], "str") | {"label": "boolean"}
        rows = pd.DataFrame(list(latest.values()), columns=list(dtypes)).astype(dtypes)
        current_rows = rows.merge(encounters.read_frame(columns=id_columns).astype("str"))
        step.save_frame(current_rows)
        step.metadata.update(answers=len(current_rows), unmatched=len(rows) - len(current_rows))

    spec = BuildSpec.from_inputs(key, [encounters.spec], compute_fingerprint(answers), "")
    result = build_version(home, home.warehouse, spec, {encounters_key: encounters}, store_answers)
    home.warehouse.publish([result.version])
    return result


def _read_file(file: Path) -> list[Answer]:
    *lines, _unfinished = file.read_bytes().split(b"\n")
    try:
        return list(map(Answer.model_validate_json, lines))
    except ValidationError:
        raise DamagedFileError(file, "Restore it from a backup, or delete its invalid lines.") from None
