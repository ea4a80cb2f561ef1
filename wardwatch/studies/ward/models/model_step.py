"""Collects every family's final model in the directory that scoring reads."""

import json
import shutil
from pathlib import Path

from wardwatch.storage.models import PATIENT_ROWS_MARKER
from wardwatch.storage.steps import StepContext
from wardwatch.studies.ward.cohort import Cohort
from wardwatch.studies.ward.cohort_step import load_cohort
from wardwatch.studies.ward.keys import ESTIMATOR_SCORES, select_score_keys
from wardwatch.studies.ward.settings import EvaluationSettings


def store_model(step: StepContext, protocol: EvaluationSettings, label_definition: str) -> None:
    for family, key in select_score_keys(step.inputs).items():
        shutil.copytree(step.inputs[key].directory / family, step.output_directory / family)
    if ESTIMATOR_SCORES in step.inputs and step.inputs[ESTIMATOR_SCORES].metadata["may_keep_rows"]:
        (step.output_directory / PATIENT_ROWS_MARKER).touch()
    save_protocol(step.output_directory, load_cohort(step, protocol), label_definition)


def save_protocol(directory: Path, cohort: Cohort, label_definition: str) -> None:
    contents = {
        "protocol": cohort.protocol.model_dump() | {"operating_point": cohort.operating_point},
        "outcome": {"definition": label_definition, "is_challenge": cohort.has_utility},
    }
    for name, content in contents.items():
        (directory / f"{name}.json").write_text(json.dumps(content, indent=1), encoding="utf-8")
