"""A study's report: `report.html`, its tables as CSV, its figures as PNG, and `metrics.json`.

The page and its figures suppress small counts, and can be shared. The other files are exact.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from numbers import Integral
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from wardwatch.core.files import replace_atomically
from wardwatch.metrics.bootstrap import Estimate
from wardwatch.reporting.column_relations import is_model_metric, is_proportion_of
from wardwatch.reporting.files import write_csv, write_json
from wardwatch.reporting.pages import TEMPLATE_DIRECTORY, PageTemplate, render_png
from wardwatch.reporting.plots import stack_panels
from wardwatch.reporting.small_counts import (
    MIN_DISPLAYED_COUNT,
    find_close_total,
    has_small_subset_or_complement,
    is_small_count,
    parse_counts,
)
from wardwatch.reporting.tables import ReportTable

__all__ = ["KeyMetric", "Plot", "Report", "ReportTable", "Section"]


@dataclass(frozen=True)
class KeyMetric:
    """A value in the `headline` object of metrics.json. With `is_displayed`, the page also shows it.

    With `is_suppressed` it would disclose a small count, so the page and the model card omit it.
    """

    key: str
    label: str
    value: float | Estimate
    format: str = ".3f"
    note: str = ""
    is_displayed: bool = True
    is_suppressed: bool = False

    @property
    def estimate(self) -> Estimate:
        return self.value if isinstance(self.value, Estimate) else Estimate(self.value)

    def discloses_small_count(self, totals: Collection[int]) -> bool:
        """Return whether the value gives a small count, alone or with one of `totals`."""
        value = self.estimate.value
        if self.is_suppressed or is_model_metric(self.key):
            return self.is_suppressed
        if isinstance(value, Integral):
            return is_small_count(value) or find_close_total(value, totals) is not None
        return any(
            is_proportion_of(value, total) and has_small_subset_or_complement(round(value * total), total)
            for total in totals
        )


@dataclass(frozen=True)
class Plot:
    """A figure, saved as `figures/<name>.png`. Adjacent plots are laid out in a row unless they are wide."""

    name: str
    caption: str
    figure: Figure

    @property
    def is_wide(self) -> bool:
        return self.figure.get_figwidth() > 7

    def render_narrow_png(self) -> bytes:
        with stack_panels(self.figure) as figure:
            return render_png(figure)


@dataclass(frozen=True)
class Section:
    """Paragraphs of plain text, tables and plots, in reading order."""

    title: str
    blocks: Sequence[str | ReportTable | Plot]

    def group_blocks(self, totals: Collection[int]) -> list[tuple[str, list[str | ReportTable | Plot]]]:
        """Group adjacent blocks by kind, and pass `totals` to each table that has none of its own."""

        def get_block_kind(block: object) -> str:
            return (
                "table" if isinstance(block, ReportTable) else "plot" if isinstance(block, Plot) else "text"
            )

        blocks = [
            replace(block, totals=totals)
            if isinstance(block, ReportTable) and block.totals is None
            else block
            for block in self.blocks
        ]
        return [(name, list(group)) for name, group in groupby(blocks, get_block_kind)]


@dataclass(frozen=True)
class Report:
    """`metadata` is displayed under the title, such as the source. `details` go only to metrics.json."""

    title: str
    summary: str
    key_metrics: Sequence[KeyMetric]
    sections: Sequence[Section]
    synthetic: bool
    metadata: Mapping[str, str] = field(default_factory=dict)
    limitations: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    """Other pages in the study's results directory, by label. The results index links to them too."""

    @property
    def key_metric_values(self) -> dict[str, float]:
        return {metric.key: metric.estimate.value for metric in self.key_metrics}

    @property
    def totals(self) -> set[int]:
        """The counts in the fact "Cohort" and in the key metrics, from which a reader can subtract others."""
        values = [metric.estimate.value for metric in self.key_metrics if not metric.is_suppressed]
        counts = {int(value) for value in values if isinstance(value, Integral)}
        return parse_counts(self.metadata.get("Cohort", "")) | {
            count for count in counts if count >= MIN_DISPLAYED_COUNT
        }

    @property
    def suppressed_keys(self) -> list[str]:
        totals = self.totals
        return [metric.key for metric in self.key_metrics if metric.discloses_small_count(totals)]

    @property
    def displayed_metrics(self) -> list[KeyMetric]:
        suppressed_keys = self.suppressed_keys
        return [
            metric for metric in self.key_metrics if metric.is_displayed and metric.key not in suppressed_keys
        ]

    def write_files(self, output_directory: Path) -> None:
        blocks = [block for section in self.sections for block in section.blocks]
        tables = {f"{block.name}.csv": block for block in blocks if isinstance(block, ReportTable)}
        images = {block.name: render_png(block.figure) for block in blocks if isinstance(block, Plot)}
        files = [*tables, *(f"figures/{name}.png" for name in images)]
        if len(files) != sum(not isinstance(block, str) for block in blocks):
            raise ValueError("Two tables or two plots of the report have the same name.")

        _remove_stale_files(output_directory, current_files=files)
        for name, table in tables.items():
            write_csv(table.frame, output_directory / name)
        for name, png in images.items():
            with replace_atomically(output_directory / "figures" / f"{name}.png") as temporary_path:
                temporary_path.write_bytes(png)
        PageTemplate(TEMPLATE_DIRECTORY / "report.html").write_page(
            output_directory / "report.html",
            title=self.title,
            synthetic=self.synthetic,
            report=self,
            images=images,
        )
        write_json(
            {**self.details, **self._build_metrics_json(), "files": files}, output_directory / "metrics.json"
        )

    def _build_metrics_json(self) -> dict[str, Any]:
        estimates = {
            metric.key: metric.value for metric in self.key_metrics if isinstance(metric.value, Estimate)
        }
        return {
            "title": self.title,
            "verdict": self.summary,
            "synthetic": self.synthetic,
            "headline": self.key_metric_values,
            "intervals": {key: [estimate.low, estimate.high] for key, estimate in estimates.items()},
            "shown": {
                metric.label: format(metric.estimate, metric.format) for metric in self.displayed_metrics
            },
            "withheld": self.suppressed_keys,
            "labels": {metric.key: metric.label for metric in self.key_metrics},
            "facts": self.metadata,
            "limitations": self.limitations,
            "links": self.links,
        }


def _remove_stale_files(directory: Path, current_files: Sequence[str]) -> None:
    """Delete the previous report's other files, which would be mistaken for current results."""
    metrics_path = directory / "metrics.json"
    if metrics_path.exists():
        for name in set(json.loads(metrics_path.read_text(encoding="utf-8")).get("files", ())) - set(
            current_files
        ):
            (directory / name).unlink(missing_ok=True)
