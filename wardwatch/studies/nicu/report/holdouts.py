"""Adds the tests on held-out sites to the report of a study on several sources."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from wardwatch.metrics.bootstrap import Estimate
from wardwatch.reporting.report import KeyMetric, Report, ReportTable, Section
from wardwatch.studies.held_out_sites import build_source_blocks
from wardwatch.studies.nicu.constants import PROCEDURE, format_title
from wardwatch.studies.nicu.report.summary import SINGLE_UNIT_LIMITATION

POOLED_LIMITATION = (
    "The sources were pooled, and none had enough infants to be held out. No later period was tested."
)
HOLDOUT_LIMITATION = (
    "The tests on other units refit the procedure without each one, and measure only its discrimination. "
    "The stored model was trained on all of them, and no later period was tested."
)


def add_holdout_section(report: Report, tables: Mapping[str, pd.DataFrame]) -> Report:
    blocks, key_metrics = build_source_blocks(tables["sources"]), list(report.key_metrics)
    if (holdouts := tables.get("holdouts")) is not None:
        table = holdouts.drop(columns="site_key").assign(model=holdouts["model"].map(format_title))
        blocks.append(ReportTable("holdouts", "Cases and controls of a site that training never saw", table))
        key_metrics += [
            KeyMetric(
                f"{row['site_key']}_auroc",
                f"AUROC, {row['tested_on']} held out",
                Estimate.from_columns(row, "auroc"),
                is_displayed=False,
            )
            for _, row in holdouts[holdouts["model"] == PROCEDURE].iterrows()
        ]
    limitation = POOLED_LIMITATION if holdouts is None else HOLDOUT_LIMITATION
    return replace(
        report,
        key_metrics=key_metrics,
        sections=[*report.sections, Section("Other units", blocks)],
        limitations=[limitation if text == SINGLE_UNIT_LIMITATION else text for text in report.limitations],
    )
