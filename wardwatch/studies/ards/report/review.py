"""A page for each encounter that a reviewer should read, and the sheet on which they answer."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from wardwatch.reporting.files import write_csv
from wardwatch.reporting.pages import PageTemplate
from wardwatch.storage.answers import QUESTIONS_FILE
from wardwatch.studies.ards.berlin.decision import DecisionStep
from wardwatch.studies.ards.cohort.labels import (
    ECHO_FINDING_BY_TASK,
    ENCOUNTER_TASK,
    IMAGING_TASK,
    KEYWORD_TASKS,
)
from wardwatch.studies.ards.report.encounters import OUTCOME_LABELS, STEP_LABELS
from wardwatch.studies.ards.report.timeline import build_timeline

# Missed cases can be found only among the encounters that were not flagged.
UNFLAGGED_SAMPLE_SIZE = 50

_ENCOUNTER_TEMPLATE = Path(__file__).with_name("encounter.html")
_INDEX_TEMPLATE = Path(__file__).with_name("review.html")
_FINDING_LABELS = {
    "pf_ratio": "P/F ratio (mmHg)",
    "bnp": "BNP (pg/mL)",
    "nt_probnp": "NT-proBNP (pg/mL)",
    "ejection_fraction": "Ejection fraction (%)",
    "atrial_diameter": "Left atrial diameter (cm)",
    "atrial_volume_index": "Left atrial volume index (mL/m²)",
}
_NOTE_TITLES = {
    "ards_imaging_reports": "Imaging report",
    "ards_attending_notes": "Physician’s note",
    "ards_echo_reports": "Echo report",
}
_ENCOUNTER_PROMPT = "Does this encounter meet the Berlin definition of ARDS?"
_TASK_BY_FINDING = {
    IMAGING_TASK: IMAGING_TASK,
    f"no_{IMAGING_TASK}": IMAGING_TASK,
    "pneumonia": "pneumonia",
}
# These are asked of every cited text, whatever the rules found in it, so that their misses are counted too.
_TASKS_BY_TABLE = {"ards_attending_notes": KEYWORD_TASKS, "ards_echo_reports": tuple(ECHO_FINDING_BY_TASK)}


def write_review(
    directory: Path, tables: Mapping[str, pd.DataFrame], imaging_cutoff: float, synthetic: bool
) -> int:
    """`tables` has the dbt models, and decisions, evidence and report_risks. Returns the number of pages."""
    selected_decisions = _select_for_review(tables["decisions"])
    evidence, gases, ventilation, reports = (
        _group_by_encounter(tables[name], selected_decisions["encounter_id"])
        for name in ("evidence", "ards_gases", "ards_ventilation", "report_risks")
    )
    cited = tables["evidence"][tables["evidence"]["encounter_id"].isin(selected_decisions["encounter_id"])]
    all_notes = pd.concat(tables[name].assign(title=title) for name, title in _NOTE_TITLES.items())
    notes = _group_by_encounter(
        all_notes.sort_values(["noted_at", "note_id"]), selected_decisions["encounter_id"]
    )
    template = PageTemplate(_ENCOUNTER_TEMPLATE)
    page_contexts = [_describe_decision(decision) for decision in selected_decisions.to_dict("records")]
    for decision in page_contexts:
        encounter = decision["encounter_id"]
        named_evidence = [row | {"name": _format_finding(row["finding"])} for row in evidence[encounter]]
        template.write_page(
            directory / decision["page"],
            title=f"Encounter {encounter}",
            synthetic=synthetic,
            decision=decision,
            evidence=named_evidence,
            timeline=build_timeline(
                gases[encounter],
                ventilation[encounter],
                reports[encounter],
                named_evidence,
                decision,
                imaging_cutoff,
            ),
            notes=[_describe_note(note, named_evidence) for note in notes[encounter]],
        )
    PageTemplate(_INDEX_TEMPLATE).write_page(
        directory / "index.html", title="ARDS review", synthetic=synthetic, decisions=page_contexts
    )
    sheet = _build_label_sheet(selected_decisions, cited, tables)
    write_csv(sheet, directory / "labels.csv")
    _build_questions(sheet, selected_decisions).to_parquet(directory / QUESTIONS_FILE, index=False)
    return len(page_contexts)


def _hash_id(record_id: str) -> str:
    """Return a name for any id that is safe in a file name, a form and an HTML comment."""
    return hashlib.sha256(record_id.encode()).hexdigest()[:16]


def _select_for_review(decisions: pd.DataFrame) -> pd.DataFrame:
    # The digests' order is a random one that stays the same between runs.
    pages = [f"{_hash_id(encounter_id)}.html" for encounter_id in decisions["encounter_id"]]
    shuffled = decisions.assign(page=pages).sort_values("page")
    is_flagged = shuffled["decision"] == "ards"
    return pd.concat([shuffled[is_flagged], shuffled[~is_flagged].head(UNFLAGGED_SAMPLE_SIZE)])


def _group_by_encounter(table: pd.DataFrame, encounters: pd.Series) -> dict[str, list[dict[Any, Any]]]:
    selected_rows = table[table["encounter_id"].isin(encounters)]
    rows: dict[str, list[dict[Any, Any]]] = {encounter: [] for encounter in encounters}
    for row in selected_rows.astype(object).where(selected_rows.notna(), None).to_dict("records"):
        rows[row["encounter_id"]].append(row)
    return rows


def _describe_decision(decision: dict[Any, Any]) -> dict[str, Any]:
    fields = {name: None if pd.isna(value) else value for name, value in decision.items()}
    return fields | {
        "outcome": OUTCOME_LABELS[decision["decision"]],
        "reason": STEP_LABELS[DecisionStep(decision["step"])],
    }


def _format_finding(finding: str) -> str:
    return _FINDING_LABELS.get(finding, finding.replace("_", " ").capitalize())


def _describe_note(note: dict[str, Any], evidence: list[dict[str, Any]]) -> dict[str, Any]:
    cited = [row for row in evidence if row["note_id"] == note["note_id"]]
    spans = [(row["start"], row["end"]) for row in cited if row["start"] is not None]
    return note | {
        "slot": _hash_id(note["note_id"]),
        "names": dict.fromkeys(row["name"] for row in cited),
        "pieces": split_highlights(note["text"] or "", spans),
    }


def split_highlights(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, bool]]:
    """Split `text` into (segment, is_highlighted) pairs. `spans` may overlap."""
    segments, offset = [], 0
    for start, end in sorted(spans):
        if end > offset:
            segments += [(text[offset:start], False), (text[max(start, offset) : end], True)]
            offset = end
    return [*segments, (text[offset:], False)]


def _build_questions(sheet: pd.DataFrame, selected_decisions: pd.DataFrame) -> pd.DataFrame:
    """Return the sheet's questions with the page and slot at which the server asks each."""
    questions = sheet.drop(columns=["label", "rater"]).merge(selected_decisions[["encounter_id", "page"]])
    is_about_note = questions["question"] != ENCOUNTER_TASK
    note_prompts = [f"Does this text show {task.replace('_', ' ')}?" for task in questions["question"]]
    return questions.assign(
        slot=questions["id"].map(_hash_id).where(is_about_note, "encounter"),
        prompt=pd.Series(note_prompts, questions.index, "str").where(is_about_note, _ENCOUNTER_PROMPT),
    )


def _build_label_sheet(
    selected_decisions: pd.DataFrame, cited: pd.DataFrame, tables: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """Return one blank row per task on each page, in the format that `read_labels` reads."""
    id_columns = ["encounter_id", "patient_id"]
    encounter_rows = selected_decisions[id_columns].assign(
        id=selected_decisions["encounter_id"], question=ENCOUNTER_TASK
    )
    note_rows = (
        cited[id_columns]
        .assign(id=cited["note_id"], question=cited["finding"].map(_TASK_BY_FINDING))
        .dropna()
    )
    rule_rows = [
        cited.loc[cited["note_id"].isin(tables[table]["note_id"]), [*id_columns, "note_id"]]
        .rename(columns={"note_id": "id"})
        .merge(pd.DataFrame({"question": tasks}), how="cross")
        for table, tasks in _TASKS_BY_TABLE.items()
    ]
    sheet = pd.concat([encounter_rows, note_rows, *rule_rows]).drop_duplicates().assign(label="", rater="")
    order = {encounter: index for index, encounter in enumerate(selected_decisions["encounter_id"])}
    return sheet.sort_values("encounter_id", key=lambda ids: ids.map(order), kind="stable")
