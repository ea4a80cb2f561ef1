"""The Python API for notebooks. See docs/reference/python_api.md.

`home` is the directory with wardwatch.toml: by default WARDWATCH_HOME, or else the current directory.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wardwatch.core.errors import WardwatchError
from wardwatch.core.extras import describe_missing_extra
from wardwatch.core.files import read_json
from wardwatch.registry.state import RegistryState
from wardwatch.services import score
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_model, find_training_rows, list_model_versions

__all__ = [
    "Results",
    "WardwatchError",
    "compare_versions",
    "list_versions",
    "load_results",
    "score_files",
    "train_study",
]

type HomePath = Path | str | None


@dataclass(frozen=True)
class Results:
    """A report's files. They are exact: only report.html suppresses small counts."""

    directory: Path
    metrics: dict[str, Any]
    """The content of metrics.json."""

    @property
    def summary(self) -> str:
        return self.metrics["verdict"]

    @property
    def key_metrics(self) -> pd.DataFrame:
        """The columns `value`, `low` and `high`, by metric."""
        intervals = self.metrics["intervals"]
        rows = {
            key: [value, *intervals.get(key, (None, None))] for key, value in self.metrics["headline"].items()
        }
        return pd.DataFrame.from_dict(rows, orient="index", columns=["value", "low", "high"], dtype=float)

    def list_tables(self) -> list[str]:
        return [name.removesuffix(".csv") for name in self.metrics["files"] if name.endswith(".csv")]

    def read_table(self, name: str) -> pd.DataFrame:
        if name not in (names := self.list_tables()):
            raise WardwatchError(f"The report has no table {name}. Choose from {', '.join(names)}.")
        return pd.read_csv(self.directory / f"{name}.csv")


def train_study(study: str, *, home: HomePath = None) -> Results:
    """Do what `wardwatch run STUDY` does, and return its results."""
    active_home = Home(home)
    name = active_home.config.get_study(study).name
    if description := describe_missing_extra(name):
        raise WardwatchError(description)

    from wardwatch.cli._dagster import materialize_studies

    if failures := materialize_studies(active_home, [name]):
        raise WardwatchError("\n".join(failures))
    return load_results(study, home=home)


def score_files(
    study: str, files: Path | str, *, home: HomePath = None, source: str | None = None, reason: str = ""
) -> pd.DataFrame:
    """Return the table that `wardwatch score` writes. The call is gated and audited in the same way."""
    return score.score_files(Home(home), study, files, reason, source)


def load_results(study: str, *, home: HomePath = None) -> Results:
    """Return the results of the study's latest run."""
    directory = Home(home).results / study
    return Results(directory, read_json(directory / "metrics.json", f"Run `wardwatch run {study}`."))


def list_versions(study: str, *, home: HomePath = None) -> pd.DataFrame:
    """Return each model's `created_at`, `status` and key metrics, by version id and oldest first."""
    active_home = Home(home)
    state = RegistryState.read(active_home, study)
    rows = {
        model.id: {"created_at": model.created_at, "status": state.get_status(model.id), **model.metadata}
        for model in list_model_versions(active_home, study)
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("version")


def compare_versions(
    study: str, new_version: str, old_version: str, *, home: HomePath = None
) -> pd.DataFrame:
    """Return new minus old, with 95% intervals, on the rows that both scored out of fold.

    The labels are the new version's. The result's `attrs` has `case_count` and `control_count`.
    """
    from wardwatch.registry.comparison import compare_models

    active_home = Home(home)
    new_rows, old_rows = (
        _read_out_of_fold_rows(active_home, study, name) for name in (new_version, old_version)
    )
    if not new_rows["patient_id"].isin(old_rows["patient_id"].unique()).any():
        raise WardwatchError("The two versions have no training patient in common. Use `wardwatch evaluate`.")
    comparison = compare_models(new_rows, old_rows, None)
    estimates = {"auroc": comparison.auroc_gain, "calibration_error": comparison.calibration_error_increase}
    table = pd.DataFrame.from_dict(
        {name: vars(estimate) for name, estimate in estimates.items()}, orient="index"
    )
    table.attrs = {"case_count": comparison.case_count, "control_count": comparison.control_count}
    return table


def _read_out_of_fold_rows(home: Home, study: str, version: str) -> pd.DataFrame:
    from wardwatch.ingestion.patients import normalize_legacy_ids

    model = find_model(home, study, version)
    if not (rows := find_training_rows(home, model)):
        raise WardwatchError(
            f"Version {model.id} was imported or pruned, so this home has no out-of-fold scores of it. "
            "Use `wardwatch evaluate --model`."
        )
    return normalize_legacy_ids(rows.read_frame())
