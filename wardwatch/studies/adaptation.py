"""What a study's adaptation receives and returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wardwatch.core.errors import WardwatchError

if TYPE_CHECKING:
    import pandas as pd

    from wardwatch.config.loader import Study
    from wardwatch.reporting.report import Report
    from wardwatch.storage.versions import ArtifactVersion
    from wardwatch.transform.compiled_queries import QueryRunner


@dataclass(frozen=True)
class AdaptationRequest:
    study: Study[Any]
    """The study on the local source."""
    base: ArtifactVersion
    tables: QueryRunner
    """The base model's tables over the local files."""
    excluded_patient_ids: set[str]
    output_directory: Path
    """An empty directory for the files that `score_inputs` reads."""

    @property
    def is_synthetic(self) -> bool:
        return self.study.synthetic or bool(self.base.metadata["synthetic"])

    def require_cases(self, case_count: int, control_count: int, excluded_patient_count: int) -> None:
        from wardwatch.reporting.small_counts import format_count

        minimum = self.study.settings.adaptation.minimum_cases
        if min(case_count, control_count) < minimum:
            excluded = (
                f" {format_count(excluded_patient_count)} were left out, as the model was trained on them."
            )
            raise WardwatchError(
                f"Too few cases to adapt the model: these files have {format_count(case_count)} patients "
                f"with the outcome and {format_count(control_count)} without, where {minimum} of each are "
                f"needed (studies.{self.study.name}.adaptation.minimum_cases)."
                f"{excluded if excluded_patient_count else ''} Keep the frozen model until there are more."
            )


@dataclass(frozen=True)
class AdaptationResult:
    report: Report
    out_of_fold: pd.DataFrame
    """As the study's `out_of_fold_schema` declares, with the base model's risk as `frozen_risk`."""
