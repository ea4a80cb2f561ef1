"""The TRIPOD+AI checklist, with the answers that hold for every model and those of its study."""

from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import Path

import yaml
from pydantic import BaseModel

from wardwatch.studies.contract import load_study_plugin

CHECKLIST_FILE = Path(__file__).parent / "templates" / "checklist.yml"
STUDY_ANSWERS_FILE = "model_card.yml"


class ChecklistItem(BaseModel):
    topic: str
    answer: str = ""
    request: str = ""
    """What only the study team can answer."""


def load_study_answers(
    study: str, facts: Mapping[str, str], metric_keys: Collection[str] = ()
) -> dict[str, str]:
    """Read the optional file beside the study's settings module.

    A variant applies to a model that has all of its `facts` and all of its `metrics`.
    """
    file = files(load_study_plugin(study).settings_type.__module__) / STUDY_ANSWERS_FILE
    if not file.is_file():
        return {}
    content = yaml.safe_load(file.read_text(encoding="utf-8"))
    answers = content["answers"]
    for variant in content.get("variants", ()):
        has_metrics = set(variant.get("metrics", ())) <= set(metric_keys)
        if has_metrics and variant.get("facts", {}).items() <= facts.items():
            answers |= variant["answers"]
    return {str(number): answer for number, answer in answers.items()}


def build_checklist(
    values: Mapping[str, object], study_answers: Mapping[str, str]
) -> dict[str, dict[str, ChecklistItem]]:
    """Return the items by section and number. `values` fills the placeholders of the general answers."""

    def build_item(number: str, fields: dict[str, str]) -> ChecklistItem:
        answer = f"{fields.get('answer', '').format_map(values)} {study_answers.get(number, '')}".strip()
        request = fields.get("request", "" if answer else "This item, which the results do not answer.")
        return ChecklistItem(topic=fields["topic"], answer=answer, request=request)

    return {
        section: {number: build_item(number, fields) for number, fields in items.items()}
        for section, items in yaml.safe_load(CHECKLIST_FILE.read_text(encoding="utf-8")).items()
    }
