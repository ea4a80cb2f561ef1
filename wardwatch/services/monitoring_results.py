"""What is made from the prediction log: the prospective report and the FHIR export. Also its purge."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.checks.gate.validation import InputGateError, validate_evaluation_inputs
from wardwatch.config.loader import Source
from wardwatch.core.errors import WardwatchError
from wardwatch.ingestion.patients import read_withdrawn_ids
from wardwatch.ingestion.row_cache import delete_row_caches
from wardwatch.monitoring import fhir_export
from wardwatch.monitoring.feed import open_feed
from wardwatch.monitoring.prediction_log import MonitoringFiles, MonitoringStatus, list_monitored_studies
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.monitoring.ticks import find_periods
from wardwatch.registry.threshold_table import read_threshold_table
from wardwatch.storage.home import Home
from wardwatch.storage.models import (
    get_promoted_model,
    get_source_files,
    read_metrics,
)
from wardwatch.storage.versions import ArtifactVersion

if TYPE_CHECKING:
    from wardwatch.reporting.report import Report

REPORT_INTERVAL = timedelta(days=1)
_AFTER_ALL_RECORDS = datetime(9999, 1, 1, tzinfo=UTC)


def update_report(
    home: Home, study: str, *, force: bool = False, labels_as_of: datetime | None = None
) -> bool:
    """Write the report if the last tick is a day from the last report's, and return whether it was written.

    Labels are those known at the last tick, or at `labels_as_of`. Live rows take precedence over a replay's.
    """
    target, files = MonitoredStudy.from_config(home.config, study), MonitoringFiles(home, study)
    with files.lock():
        ticks = files.ticks.read_rows()
        if ticks.empty or ticks["problem"].iloc[-1] == MonitoringStatus.BROKEN_FEED:
            return False
        is_replay = bool(ticks["is_replay"].all())
        ticks = ticks[ticks["is_replay"] == is_replay]
        last_tick_at = ticks["tick_at"].max()
        state = json.loads(files.metrics.read_bytes()) if files.metrics.exists() else {}
        is_due = state.get("is_replay") != is_replay or (
            last_tick_at - datetime.fromisoformat(state["last_tick_at"]) >= REPORT_INTERVAL
        )
        if not (force or is_due):
            return False
        label_time = labels_as_of or _find_label_time(home, target, last_tick_at)
        report = _build_report(home, target, ticks, label_time)
        details = {"is_replay": is_replay, "last_tick_at": last_tick_at.isoformat()}
        replace(report, details=details).write_files(files.directory)
    return True


def _find_label_time(home: Home, target: MonitoredStudy, last_tick_at: datetime) -> datetime:
    """Without real dates, a label is not open during its suspicion window, so it needs the later rows too."""
    with open_feed(home, target.study.source, last_tick_at) as feed:
        if not feed.get_period():  # The census was discarded with the row cache, and this rebuilds it.
            with feed.open_current_tables(get_promoted_model(home, target.name)):
                pass
        return last_tick_at if feed.has_real_dates() else _AFTER_ALL_RECORDS


def _build_report(home: Home, target: MonitoredStudy, ticks: pd.DataFrame, as_of: datetime) -> Report:
    from wardwatch.monitoring.profiles import Profile
    from wardwatch.monitoring.prospective_report import ProspectiveData, build_report, build_waiting_report

    files, source = MonitoringFiles(home, target.name), target.study.source
    condition = (pc.field("is_replay") == bool(ticks["is_replay"].all())) & (
        pc.field("source") == source.name
    )
    logged, shadow_logged = (
        table.read_rows(condition) for table in (files.predictions, files.shadow_predictions)
    )
    logged = logged[~logged["patient_id"].isin(read_withdrawn_ids(source.settings))]
    is_closed = ~logged["id"].isin(files.open_stays.read_rows()["id"]) | (as_of > ticks["tick_at"].max())
    if not is_closed.any():
        return build_waiting_report(target, ticks)
    model = get_promoted_model(home, target.name)
    with open_feed(home, source, as_of) as feed:
        feed.land_patients(logged["patient_id"].unique())
        with feed.open_tables(model, for_scoring=False) as tables:
            try:
                min_stay_hours = target.settings.max_value_age_hours
                validate_evaluation_inputs(home.config.gate, target.study, model, tables, min_stay_hours)
            except InputGateError as error:
                return build_waiting_report(target, ticks, f"The onsets cannot be labeled. {error}")
            outcomes = target.hooks.read_outcomes(model, tables)
            stays = tables.read_frame("stays").rename(columns={"stay_id": "id"}).set_index("id")
            profile = Profile.model_validate(get_source_files(model, tables.source_name).read_json("profile"))

    def convert_to_times(frame: pd.DataFrame, column: str) -> pd.Series:
        admitted_at = stays["admitted_at"].dt.tz_localize("UTC").reindex(frame["stay_id"])
        return admitted_at + pd.to_timedelta((3600 * frame[column].to_numpy(float)).round(), "s")

    # A stay is followed only up to the last tick of the period in which it was first logged.
    periods, first_times = find_periods(ticks), logged.groupby("id")["logged_at"].min()
    indices = periods["started_at"].searchsorted(first_times, side="right") - 1
    followed_until = periods["ended_at"].iloc[indices].set_axis(first_times.index)
    ends = pd.concat([convert_to_times(outcomes.episodes, "end_hours"), followed_until], axis=1, join="inner")
    onsets = convert_to_times(outcomes.onsets, "onset_hours").rename_axis("id").rename("onset_at")
    report = build_report(
        ProspectiveData(
            target=target,
            rule=target.hooks.read_alarm_rule(model),
            logged=logged,
            shadow_logged=shadow_logged,
            ticks=ticks,
            stays=stays[["sex", "age_years"]].join(ends.min(axis=1).rename("end_at"), how="inner"),
            onsets=onsets.reset_index(),
            expected=_read_expected_metrics(target, model),
            profiles={model.id: profile},
        )
    )
    return replace(report, synthetic=report.synthetic or model.metadata["synthetic"])


def _read_expected_metrics(target: MonitoredStudy, model: ArtifactVersion) -> dict[str, float]:
    """The headline's alarm figures are those of the training threshold, so another uses its table row."""
    metrics = read_metrics(model)
    expected = {
        name: factor * metrics["headline"][key]
        for name, (key, factor) in target.hooks.headline_keys.items()
        if metrics["headline"].get(key) is not None and key not in metrics.get("withheld", ())
    }
    if model.risk_threshold is None:
        return expected
    row = next((row for row in read_threshold_table(model) if row["threshold"] == model.risk_threshold), {})
    figures = {name: row.get(name) for name in ("sensitivity", "ppv", "alarms_per_100_days")}
    figures["auroc"] = expected.get("auroc")
    return {name: value for name, value in figures.items() if value is not None}


def export_risk_assessments(home: Home, study: str, file: Path) -> int:
    """Write the log, without withdrawn patients, to `file` as NDJSON. Return the count of resources."""
    target, files = MonitoredStudy.from_config(home.config, study), MonitoringFiles(home, study)
    if not files.predictions.path.exists():
        raise WardwatchError(
            f"The study {study} has no prediction log. Run `wardwatch monitor {study}` first."
        )
    horizon_hours = target.hooks.read_alarm_rule(get_promoted_model(home, study)).horizon_hours
    withdrawn_ids = {
        name: read_withdrawn_ids(source.settings) for name, source in home.config.sources.items()
    }

    def iter_resources() -> Iterator[dict[str, Any]]:
        with pq.ParquetFile(files.predictions.path) as log:
            for row in (row for batch in log.iter_batches() for row in batch.to_pylist()):
                if row["patient_id"] not in withdrawn_ids.get(row["source"], ()):
                    yield fhir_export.build_risk_assessment(row, study, horizon_hours, target.study.synthetic)

    with files.lock():
        return fhir_export.write_resources(iter_resources(), file)


def purge_monitoring(home: Home, source: Source, patient_ids: Collection[str]) -> int:
    """Remove the patients from every log and export, and return the count of changed logs and pages.

    The worklist and the report's tables are deleted, and the next tick writes them again.
    """
    delete_row_caches(home)
    changed_count = 0
    for study in list_monitored_studies(home):
        files = MonitoringFiles(home, study)
        with files.lock():
            tables = files.patient_tables
            # The logs go last, since they are how an interrupted purge finds the pages again.
            if listed_tables := [
                table for table in tables if table.count_patient_rows(source.name, patient_ids)
            ]:
                files.delete_pages()
                for table in listed_tables:
                    table.remove_patients(source.name, patient_ids)
                changed_count += len(listed_tables)
    for file in home.results.rglob("*.ndjson"):
        fhir_export.remove_patients(file, source.name, patient_ids)
    return changed_count
