"""The inputs from which the report is built."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from wardwatch.firmware.device_settings import SETTINGS_FILE, DeviceSettings
from wardwatch.metrics.bootstrap import Estimate
from wardwatch.metrics.exclusions import apply_exclusions
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.wearable.cohort import EXCLUSIONS
from wardwatch.studies.wearable.evaluation.folds import METHOD_TITLES
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings


@dataclass(frozen=True)
class ReportInputs:
    source: str
    definition: str
    synthetic: bool
    config: ResolvedSettings
    stays: pd.DataFrame
    coverage: pd.DataFrame
    retrospective: pd.DataFrame
    evaluation: ArtifactVersion
    model: ArtifactVersion
    firmware: dict[str, Any]
    held_out_sites: ArtifactVersion | None = None
    """Only in a study on several sources."""

    @cached_property
    def cohort(self) -> pd.DataFrame:
        return apply_exclusions(self.stays, EXCLUSIONS)[0]

    @cached_property
    def device(self) -> DeviceSettings:
        return DeviceSettings.model_validate_json((self.model.directory / SETTINGS_FILE).read_bytes())

    @cached_property
    def network_rules(self) -> pd.DataFrame:
        """The 8-bit network's alarm rule in each fold: the rules that the out-of-fold figures measure."""
        return self.evaluation.read_frame("rules").query("method == 'int8'")

    def get_method_rows(self, table: str, titles: dict[str, str] = METHOD_TITLES) -> pd.DataFrame:
        rows = self.evaluation.read_frame(table)
        return rows[rows["method"].isin(titles)].assign(
            method=lambda selected: selected["method"].map(titles)
        )

    def get_estimate(self, table: str, method: str, metric: str) -> Estimate:
        row = self.evaluation.read_frame(table).set_index("method").loc[method]
        return Estimate.from_columns(row, metric)
