"""A model's card, which follows the TRIPOD+AI checklist. It contains no patient rows."""

from pathlib import Path
from typing import Any

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.monitoring.profiles import SCORES, Profile
from wardwatch.registry.checklist import build_checklist, load_study_answers
from wardwatch.reporting.display_names import format_words
from wardwatch.reporting.pages import PageTemplate
from wardwatch.reporting.small_counts import (
    find_close_total,
    format_count,
    format_subset_count,
    has_small_subset_or_complement,
    is_small_count,
    parse_counts,
)
from wardwatch.reporting.tables import ReportTable
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY, flatten_settings, read_metrics, read_source_files
from wardwatch.storage.versions import ArtifactVersion

TEMPLATE = Path(__file__).parent / "templates" / "card.html"
CHECKLIST_FACTS = ("Source", "Cohort", "Outcome", "Model", "Validation")
BASE_MODEL_FACT = "Adapted from"


def write_model_card(model: ArtifactVersion, training_rows: pd.DataFrame | None, file: Path) -> None:
    """Without `training_rows`, write the card of an exported model, which has no report or input files."""
    metrics = read_metrics(model)
    facts, is_exported = metrics["facts"], training_rows is None
    tables = {
        "9b": _build_inputs_table(read_source_files(model, "profile")),
        "22": _build_settings_table(model.spec.settings),
        "23a": _build_performance_table(metrics),
    }
    if not is_exported:
        tables["5a"] = _build_sources_table(model.read_json(f"{MODEL_RECORD_DIRECTORY}/input_files"))
    values = {
        **{name.lower(): facts.get(name, "Not stated") for name in CHECKLIST_FACTS},
        **_describe_updating(facts.get(BASE_MODEL_FACT)),
        "title": metrics["title"],
        "verdict": metrics["verdict"],
        "release": model.spec.code,
        "column_count": len(tables["9b"].frame),
        "report": "the report in the home that trained the model" if is_exported else "the report",
        "sample": "See item 20a." if training_rows is None else describe_sample(training_rows, metrics),
        "data_differences": _describe_data_differences(is_exported),
    }
    PageTemplate(TEMPLATE).write_page(
        file,
        title=f"Model card: {metrics['title']}",
        synthetic=model.metadata["synthetic"],
        facts={"Study": f"`{model.spec.key}`", "Version": model.spec.id, "Wardwatch": model.spec.code}
        | {name: text for name, text in facts.items() if name not in CHECKLIST_FACTS},
        metrics=metrics,
        is_exported=is_exported,
        is_adapted=BASE_MODEL_FACT in facts,
        checklist=build_checklist(values, load_study_answers(model.spec.key, facts, metrics["headline"])),
        tables=tables,
    )


def describe_sample(training_rows: pd.DataFrame, metrics: dict[str, Any]) -> str:
    """Count the evaluated patients, unless a count is small or close to one that `metrics` states."""
    if training_rows.empty:
        return "No patient has a reference label for the model's output, so its accuracy was not measured."
    is_case = training_rows["label"].astype(bool).groupby(training_rows["patient_id"]).any()
    case_count, patient_count = int(is_case.sum()), len(is_case)
    totals = parse_counts(metrics["facts"].get("Cohort", "")) | {
        value for value in metrics["headline"].values() if isinstance(value, int)
    }
    if has_small_subset_or_complement(case_count, patient_count):
        return f"Of the evaluated patients, {format_subset_count(case_count, patient_count)} had the outcome."
    counts = (case_count, patient_count - case_count, patient_count)
    if any(find_close_total(count, totals) for count in counts):
        return (
            "See the summary and item 20a. A count by patient would differ from those counts by less than 11."
        )
    return "The evaluation has {2:,} patients: {0:,} with the outcome and {1:,} without.".format(*counts)


def _describe_updating(base_version: str | None) -> dict[str, str]:
    if base_version:
        return {
            "updating_methods": f"{base_version} was adapted to local data by `wardwatch models adapt`.",
            "updating_results": "The summary compares the adapted model with its base model.",
        }
    return {
        "updating_methods": "The model was not updated after its evaluation.",
        "updating_results": "None. Retraining makes a new version, which replaces this one only after a "
        "paired comparison or a person's decision.",
    }


def _describe_data_differences(is_exported: bool) -> str:
    description = (
        "The cross-validation's folds share one setting, eligibility, outcome and set of predictors."
    )
    return f"{description} How your data differ from them was not measured." if is_exported else description


def _build_settings_table(settings: dict[str, Any]) -> ReportTable:
    frame = pd.DataFrame(flatten_settings(settings), columns=["setting", "value"])
    return ReportTable("settings", "Settings", frame, collapsed=True, code_columns=["setting", "value"])


def _build_sources_table(input_files: dict[str, dict[str, dict[str, str]]]) -> ReportTable:
    # Only a digest of the digests is shown, since a file's name can be a patient's id.
    rows = [
        (key.partition("/")[0], setting, len(files), compute_fingerprint(files))
        for key, settings in input_files.items()
        for setting, files in settings.items()
    ]
    frame = pd.DataFrame(rows, columns=["source", "setting", "files", "digest"])
    return ReportTable("sources", "Input files", frame, counts=(), code_columns=["source", "setting"])


def _build_inputs_table(profiles: dict[str, Any]) -> ReportTable:
    rows = [
        (source_name, *name.split(".", 1), column.missing)
        for source_name, profile in profiles.items()
        for name, column in Profile.model_validate(profile).columns.items()
        if not name.startswith(f"{SCORES}.")
    ]
    frame = pd.DataFrame(rows, columns=["source", "table", "column", "missing"])
    if len(profiles) == 1:
        frame = frame.drop(columns="source")
    note = "Measured on a sample of the source's patients."
    return ReportTable(
        "inputs",
        "Columns that scoring reads",
        frame,
        formats={"missing": ".0%"},
        note=note,
        collapsed=True,
        code_columns=["source", "table", "column"],
    )


def _build_performance_table(metrics: dict[str, Any]) -> ReportTable:
    def format_metric(key: str, value: float | None) -> str:
        if isinstance(value, int):
            return format_count(value)
        numbers = [value, *metrics["intervals"].get(key, ())]
        return format(Estimate(*(float("nan") if number is None else number for number in numbers)))

    suppressed_keys, labels = metrics.get("withheld", ()), metrics.get("labels", {})
    rows = [
        (format_words(labels.get(key, key)), format_metric(key, value))
        for key, value in metrics["headline"].items()
        if key not in suppressed_keys or (isinstance(value, int) and is_small_count(value))
    ]
    return ReportTable(
        "performance", "Headline figures", pd.DataFrame(rows, columns=["figure", "value (95% interval)"])
    )
