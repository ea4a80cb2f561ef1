"""Stores the reviewers' labels, matched to their patients."""

from collections.abc import Sequence

from wardwatch.storage.steps import StepContext
from wardwatch.studies.ards.cohort.labels import list_label_subjects, read_labels
from wardwatch.studies.ards.keys import ANSWERS
from wardwatch.studies.ards.settings import Settings


def store_labels(
    step: StepContext, encounters_key: str, document_keys: Sequence[str], settings: Settings
) -> None:
    ids = [step.read_frame(key, columns=["note_id", "encounter_id", "patient_id"]) for key in document_keys]
    subjects = list_label_subjects(step.read_frame(encounters_key), *ids)
    matched, unmatched = read_labels(settings.labels, subjects, settings.format, step.read_frame(ANSWERS))
    step.save_frame(matched)
    step.metadata.update(
        matched=len(matched), unmatched=unmatched + step.inputs[ANSWERS].metadata["unmatched"]
    )
