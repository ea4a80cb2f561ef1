"""Reads the report's inputs, and stores the report and the tables of excluded rows."""

from collections.abc import Sequence

from wardwatch.reporting.files import write_csv
from wardwatch.reporting.report_step import save_report
from wardwatch.storage.steps import StepContext
from wardwatch.studies.laboratory_delay import add_delay_fact
from wardwatch.studies.nicu.keys import COHORT, HOLDOUTS, build_key
from wardwatch.studies.nicu.report.holdouts import add_holdout_section
from wardwatch.studies.nicu.report.summary import build_report
from wardwatch.studies.nicu.settings import Settings


def store_report(
    step: StepContext,
    excluded_row_keys: Sequence[str],
    settings: Settings,
    synthetic: bool,
    delay_minutes: int | str | None,
) -> None:
    results = {
        comparison: step.inputs[build_key(comparison, "evaluation")].read_frames()
        for comparison in settings.comparisons
    }
    summary = step.inputs[COHORT].read_json("summary")
    report = build_report(step.read_frame(COHORT), summary, results, settings, synthetic)
    if HOLDOUTS in step.inputs:
        report = add_holdout_section(report, step.inputs[HOLDOUTS].read_frames())
    save_report(step, add_delay_fact(report, delay_minutes))
    for key in excluded_row_keys:
        write_csv(step.read_frame(key), step.output_directory / f"{key.partition('/')[2]}.csv")
