"""The contract of a study."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wardwatch.config.plugins import StudyDeclaration
from wardwatch.config.traits import SourceTraits
from wardwatch.core import plugins
from wardwatch.studies.prospective import ProspectiveScoring
from wardwatch.studies.schemas import OUT_OF_FOLD_SCHEMA, SCORE_SCHEMA, TableSchema, validate_table

if TYPE_CHECKING:
    import pandas as pd

    from wardwatch.config.loader import Study
    from wardwatch.reporting.report import Report
    from wardwatch.storage.versions import ArtifactVersion
    from wardwatch.studies.adaptation import AdaptationRequest, AdaptationResult
    from wardwatch.transform.compiled_queries import QueryRunner


@dataclass(frozen=True, kw_only=True)
class VendorEvaluation:
    read_scores: Callable[[Study[Any], Path], pd.DataFrame]
    """`(study, file)`"""
    evaluate_scores: Callable[
        [Study[Any], pd.DataFrame, float | None, Callable[[str], pd.DataFrame], set[str]], Report
    ]
    """`(study, scores, threshold, read_frame, excluded_patient_ids)`"""


@dataclass(frozen=True, kw_only=True)
class StudyPlugin(StudyDeclaration):
    score_inputs: Callable[[ArtifactVersion, QueryRunner], pd.DataFrame]
    """`(model, tables)`: return the scores, as `score_schema` declares them."""
    write_demo_data: Callable[[Path, int], dict[str, Any]]
    """`(directory, scale)`: write synthetic raw files, and return their `sources` and `studies` settings."""
    score_schema: TableSchema = field(default_factory=lambda: SCORE_SCHEMA)
    out_of_fold_schema: TableSchema = field(default_factory=lambda: OUT_OF_FOLD_SCHEMA)
    column_descriptions: Path | None = None
    """Another package's YAML file that describes the columns of its steps, as in `assets/columns/`."""
    has_adjustable_threshold: bool = False
    """Whether `score_inputs` applies `model.risk_threshold`, which `wardwatch models threshold` sets."""

    explain_rows: Callable[[ArtifactVersion, QueryRunner, pd.DataFrame], pd.Series] | None = None
    """`(model, tables, rows)`: return the `reasons` for each `id` and `hours` in `rows`, with its index."""
    adapt_model: Callable[[AdaptationRequest], AdaptationResult] | None = None
    """Fit a stored model further on local data, write its files, and cross-validate it."""
    evaluate_model: Callable[[Study[Any], ArtifactVersion, QueryRunner, set[str]], Report] | None = None
    """`(study, model, tables, excluded_patient_ids)`: validate a stored model on new data."""
    vendor_evaluation: VendorEvaluation | None = None
    prospective_scoring: ProspectiveScoring | None = None
    """For `wardwatch monitor`."""

    get_score_id_column: Callable[[SourceTraits], str] = field(default=lambda _traits: "stay_id")
    """For a purge: the warehouse column whose values fill the `id` column of the scores."""
    contains_patient_data: Callable[[ArtifactVersion], bool] | None = None
    """For a purge: whether a model without the marker file `holds_patient_rows` contains patient data."""


def load_study_plugin(name: str) -> StudyPlugin:
    return plugins.load_plugin(plugins.STUDIES, name, StudyPlugin)


def compute_scores(
    study: str, model: ArtifactVersion, tables: QueryRunner, *, explain_latest: bool = False
) -> pd.DataFrame:
    """Call the study's `score_inputs`, and validate the result.

    Positive rows have `reasons`. With `explain_latest`, so has each stay's last scored row.
    """
    plugin = load_study_plugin(study)
    scores = plugin.score_inputs(model, tables)
    if explain_latest and plugin.explain_rows:
        latest = scores.dropna(subset="risk").drop_duplicates("id", keep="last")
        unexplained = latest.loc[latest["reasons"].isna(), ["id", "hours"]]
        scores["reasons"] = scores["reasons"].fillna(plugin.explain_rows(model, tables, unexplained))
    validate_table(scores, plugin.score_schema, f"The score table of {study}")
    return scores
