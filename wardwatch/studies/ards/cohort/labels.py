"""Reads reviewers' labels, matches them to the records, and resolves multiple raters."""

from pathlib import Path

import pandas as pd

from wardwatch.core.errors import InputError
from wardwatch.readers import ColumnSpec, FileFormat, list_files, read_table
from wardwatch.readers.columns import DEFAULT_FORMAT

ENCOUNTER_TASK = "ards"
IMAGING_TASK = "bilateral_opacities"
NOTE_TASKS = ("pneumonia", "sepsis", "aspiration", "heart_failure")
# No classifier is trained for these. Their labels test the rules.
KEYWORD_TASKS = ("shock", "cardiac_arrest")
ECHO_FINDING_BY_TASK = {
    "low_ejection_fraction": "ejection_fraction",
    "large_atrial_diameter": "atrial_diameter",
    "large_atrial_volume_index": "atrial_volume_index",
    "hypertrophy": "hypertrophy",
    "diastolic_dysfunction": "diastolic_dysfunction",
    "bypass": "bypass",
}
RULE_TASKS = (*NOTE_TASKS, *KEYWORD_TASKS, *ECHO_FINDING_BY_TASK)
TASKS = (ENCOUNTER_TASK, IMAGING_TASK, *RULE_TASKS)
DECISION_TASKS = (IMAGING_TASK, "pneumonia")

LABEL_COLUMNS = [
    ColumnSpec("id", "id", not_null=True),
    ColumnSpec("question", not_null=True),
    ColumnSpec("label", "boolean"),
    ColumnSpec("rater", required=False),
    ColumnSpec("sampling_fraction", "number", required=False),
    ColumnSpec("encounter_id", "id", required=False),
]
LABEL_DTYPES = {
    "id": str,
    "question": str,
    "label": bool,
    "second_label": float,
    "sampling_fraction": float,
    "patient_id": str,
}
_NOTE_KIND, _ECHO_KIND = "note", "echo"
_KIND_BY_TASK = dict.fromkeys(RULE_TASKS, _NOTE_KIND) | dict.fromkeys(ECHO_FINDING_BY_TASK, _ECHO_KIND)


def list_label_subjects(
    encounters: pd.DataFrame, reports: pd.DataFrame, notes: pd.DataFrame, echoes: pd.DataFrame
) -> pd.DataFrame:
    """Return every encounter, report and note that can be labeled. Only `is_closed` ones are used."""
    id_columns = ["encounter_id", "patient_id"]
    cohort = encounters.loc[encounters["is_in_cohort"], id_columns]
    rows_by_kind = {
        ENCOUNTER_TASK: cohort.assign(id=cohort["encounter_id"]),
        IMAGING_TASK: reports[id_columns].assign(id=reports["note_id"]),
        _NOTE_KIND: notes[id_columns].assign(id=notes["note_id"]),
        _ECHO_KIND: echoes[id_columns].assign(id=echoes["note_id"]),
    }
    subjects = pd.concat(rows.assign(kind=kind) for kind, rows in rows_by_kind.items())
    closed = encounters.loc[~encounters["is_open"], "encounter_id"]
    return subjects.assign(is_closed=subjects["encounter_id"].isin(closed))


def read_labels(
    path: Path | None,
    subjects: pd.DataFrame,
    format: FileFormat = DEFAULT_FORMAT,
    answers: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, int]:
    """Return one row per id and task, and the count dropped for an unknown id or an open encounter.

    `answers` are those from the review pages, which follow the file's. A rater's later answer replaces an
    earlier one. `label` is the majority's, and in a tie that of the rater who appears first.
    `second_label` is another rater's, and differs from it if any does.
    """
    frames, unused_count = [_read_label_files(path, subjects, format)] if path else [], 0
    if answers is not None and len(answers := answers.dropna(subset="label")):
        frames.append(_match_answers(answers, subjects, frames[0] if path else None))
        unused_count = len(answers) - len(frames[-1])
    if not frames:
        return pd.DataFrame(columns=list(LABEL_DTYPES)).astype(LABEL_DTYPES), 0
    resolved = _resolve_raters(pd.concat(frames, ignore_index=True))
    usable = resolved.loc[resolved["is_closed"].eq(True), list(LABEL_DTYPES)].astype(LABEL_DTYPES)
    unused_count += len(resolved) - len(usable)
    return usable.sort_values(["question", "id"], ignore_index=True), unused_count


def _read_label_files(path: Path, subjects: pd.DataFrame, format: FileFormat) -> pd.DataFrame:
    rows = read_table(list_files(path), LABEL_COLUMNS, format).to_pandas()
    rows["question"] = rows["question"].str.lower().str.replace(" ", "_")
    _raise_for_invalid_rows(
        rows, ~rows["question"].isin(TASKS), "question", f"must be one of {', '.join(TASKS)}"
    )
    fraction = rows["sampling_fraction"]
    _raise_for_invalid_rows(
        rows, (fraction <= 0) | (fraction > 1), "sampling_fraction", "must be above 0 and at most 1"
    )
    return _join_subjects(rows.dropna(subset="label"), subjects)


def _match_answers(
    answers: pd.DataFrame, subjects: pd.DataFrame, file_rows: pd.DataFrame | None
) -> pd.DataFrame:
    """Keep the answers whose subject still belongs to the encounter on whose page they were given."""
    rows = answers.assign(kind=answers["question"].replace(_KIND_BY_TASK), sampling_fraction=float("nan"))
    rows = rows.merge(subjects.drop_duplicates(["kind", "id"]))
    if file_rows is not None and len(
        sample := file_rows[file_rows["question"] == ENCOUNTER_TASK].dropna(subset="sampling_fraction")
    ):
        # The file's weighted sample already stands for the cohort, so other encounters would count twice.
        return rows[(rows["question"] != ENCOUNTER_TASK) | rows["id"].isin(sample["id"])]
    return rows


def _join_subjects(rows: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(kind=rows["question"].replace(_KIND_BY_TASK))
    for kind, kind_rows in rows.groupby("kind"):
        source_ids = subjects.loc[subjects["kind"] == kind, "id"]
        rows.loc[kind_rows.index, "id"] = _restore_source_ids(kind_rows["id"], source_ids)
    rows["stated_encounter"] = _restore_source_ids(rows.pop("encounter_id"), subjects["encounter_id"])
    rows = rows.merge(subjects.drop_duplicates(["kind", "id"]), how="left", on=["kind", "id"])
    is_unknown = rows["encounter_id"].isna()
    is_rounded = is_unknown & rows["id"].str.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+")
    _raise_for_invalid_rows(
        rows, is_rounded, "id", "a spreadsheet has rounded it; format the column as text, and copy it again"
    )
    # A note without an id is named after its row, which a later export may give to another.
    is_reassigned = (
        ~is_unknown & rows["stated_encounter"].notna() & (rows["stated_encounter"] != rows["encounter_id"])
    )
    _raise_for_invalid_rows(
        rows,
        is_reassigned,
        "id",
        "now belongs to another encounter than encounter_id; give notes lasting ids",
    )
    return rows


def _restore_source_ids(ids: pd.Series, source_ids: pd.Series) -> pd.Series:
    """Undoes what a spreadsheet does to an id, such as 012 saved as 12, if one known id fits."""

    def strip_leading_zeros(texts: pd.Series) -> pd.Series:
        return texts.str.replace(r"^0+(\d+)$", r"\1", regex=True)

    # A spreadsheet-safe export puts this mark before an id that looks like a formula.
    ids = ids.str.replace(r"^'([=+\-@])", r"\1", regex=True)
    source_ids = source_ids.drop_duplicates()
    by_number = source_ids.set_axis(strip_leading_zeros(source_ids))
    by_number = by_number[~by_number.index.duplicated(keep=False)]
    return ids.where(ids.isin(source_ids), strip_leading_zeros(ids).map(by_number).astype("str").fillna(ids))


def _resolve_raters(rows: pd.DataFrame) -> pd.DataFrame:
    keys = ["question", "id"]
    rows = rows.assign(
        rank=pd.factorize(rows["rater"].fillna("").str.lower())[0],
        label=rows["label"].astype(bool),
        sampling_fraction=rows["sampling_fraction"].fillna(
            rows.groupby(keys)["sampling_fraction"].transform("last")
        ),
    )
    rows = rows.drop_duplicates([*keys, "rank"], keep="last").sort_values("rank", kind="stable")
    positive_fraction, rater_count = (
        rows.groupby(keys)["label"].transform(name) for name in ("mean", "size")
    )
    label = rows["label"].where(positive_fraction == 0.5, positive_fraction > 0.5)
    second_label = label ^ positive_fraction.between(0, 1, inclusive="neither")
    rows = rows.assign(label=label, second_label=second_label.astype(float).where(rater_count > 1))
    first = rows.drop_duplicates(keys)
    is_encounter_label = first["question"] == ENCOUNTER_TASK
    if first.loc[is_encounter_label, "sampling_fraction"].notna().any():
        is_missing = is_encounter_label & first["sampling_fraction"].isna()
        _raise_for_invalid_rows(
            first, is_missing, "sampling_fraction", "must be given for every labelled encounter or for none"
        )
    return first


def _raise_for_invalid_rows(rows: pd.DataFrame, is_invalid: pd.Series, column: str, problem: str) -> None:
    if is_invalid.any():
        row = rows[is_invalid].iloc[0]
        raise InputError(f"{row['source_file']}, row {row['source_row']}, column {column}: {problem}.")
