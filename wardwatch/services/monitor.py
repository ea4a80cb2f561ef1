"""One tick of prospective scoring: from new raw files to the prediction log and the worklist."""

import logging
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

import pandas as pd

from wardwatch.checks.gate.validation import validate_scoring_inputs
from wardwatch.core.errors import WardwatchError, redact_errors
from wardwatch.ingestion.patients import read_withdrawn_ids
from wardwatch.monitoring.feed import Feed, open_feed
from wardwatch.monitoring.new_rows import select_new_rows
from wardwatch.monitoring.prediction_log import LogTable, MonitoringFiles, MonitoringStatus
from wardwatch.monitoring.target import MonitoredStudy
from wardwatch.monitoring.tick_scores import (
    compute_max_feed_age_hours,
    count_open_stays,
    score_open_stays,
    withhold_risks,
    withhold_stale_rows,
)
from wardwatch.monitoring.ticks import Tick, find_catch_up_start, is_covered
from wardwatch.monitoring.webhook import send_notification
from wardwatch.monitoring.worklist import write_worklist
from wardwatch.registry.state import RegistryState
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_model, get_promoted_model, list_model_versions
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.compiled_queries import QueryRunner

log = logging.getLogger(__name__)


class _FeedError(WardwatchError):
    """The redacted form of whatever stopped a tick."""


class NoClockError(WardwatchError):
    """The source's times are not those of the clock, so no stay can be open now."""


def run_tick(home: Home, study: str, as_of: datetime | None = None) -> Tick | None:
    """Score the stays that are open now, or replay `as_of`. Return None if the log is already past `as_of`.

    A stale or broken feed does not raise: it is the result's `problem`, and is marked on the worklist.
    """
    target, files = MonitoredStudy.from_config(home.config, study), MonitoringFiles(home, study)
    if not files.ticks.path.exists():
        get_promoted_model(home, study)  # Before monitoring has started, this is no fault of the feed.
    with files.lock():
        time = target.convert_to_utc(as_of) if as_of else datetime.now(UTC).replace(microsecond=0)
        ticks = files.ticks.read_rows()
        if as_of and is_covered(ticks, time):
            return None
        since = find_catch_up_start(ticks, time, timedelta(hours=target.settings.max_value_age_hours))
        runner = _TickRunner(home, target, files, Tick(time, is_replay=as_of is not None), since)
        try:
            redact_errors(runner.score_feed, _FeedError, passthrough=(NoClockError,))
        except _FeedError as error:
            runner.record_failure(str(error))
        write_worklist(home, target, runner.tick)
        # Sent before the tick is recorded, so that a kill repeats the notification rather than loses it.
        _notify_of_change(home, study, runner.tick, ticks)
        files.ticks.append_rows(pd.DataFrame([asdict(runner.tick)]))
    if ticks.empty:
        from wardwatch.services.results_index import write_results_index

        write_results_index(home)
    return runner.tick


def find_shadow_model(home: Home, target: MonitoredStudy) -> ArtifactVersion | None:
    """Return the model of the setting `shadow`, unless it is the promoted one."""
    if not (shadow := target.settings.shadow):
        return None
    state = RegistryState.read(home, target.name)
    if shadow == "held":
        versions = list_model_versions(home, target.name)
        held_ids = [model.id for model in versions if state.get_status(model.id) == "held"]
        return find_model(home, target.name, held_ids[-1]) if held_ids else None
    model = find_model(home, target.name, shadow)
    return None if model.id == state.promoted else model


class _TickRunner:
    def __init__(
        self, home: Home, target: MonitoredStudy, files: MonitoringFiles, tick: Tick, since: datetime
    ) -> None:
        self.tick = tick
        self._home, self._target, self._files, self._since = home, target, files, since

    def score_feed(self) -> None:
        model = get_promoted_model(self._home, self._target.name)
        model.verify_files()
        self.tick = replace(
            self.tick, model_version=model.id, has_synthetic_model=model.metadata["synthetic"]
        )
        with open_feed(self._home, self._target.study.source, self.tick.tick_at) as feed:
            with feed.open_current_tables(model) as tables:
                self._require_clock(feed)
                rows = self._score_tables(model, tables)
            if message := self._describe_staleness(rows, feed):
                self.tick = replace(self.tick, problem=MonitoringStatus.STALE_FEED.value, message=message)
            self._record_rows(rows, self._target.hooks.read_alarm_rule(model).silence_hours)
            try:
                redact_errors(lambda: self._score_shadow(feed), _FeedError)
            except _FeedError as error:
                log.warning("Warning: the shadow model could not score. %s", error)

    def record_failure(self, message: str) -> None:
        """The stays that were open at the last tick are logged without a risk."""
        self.tick = replace(self.tick, problem=MonitoringStatus.BROKEN_FEED.value, message=message)
        rows = self._files.open_stays.read_rows()
        try:
            rows = rows[~rows["patient_id"].isin(read_withdrawn_ids(self._target.study.source.settings))]
        except WardwatchError:
            rows = rows[:0]
        rows = rows.assign(scored_at=self.tick.tick_at, is_current=True, is_triggered=False)
        self._record_rows(rows, silence_hours=0)

    def _score_tables(self, model: ArtifactVersion, tables: QueryRunner) -> pd.DataFrame:
        if not count_open_stays(tables):
            return (
                self._files.open_stays.schema.empty_table()
                .to_pandas()
                .assign(is_current=True, is_triggered=False)
            )
        study, settings = self._target.study, self._target.settings
        validate_scoring_inputs(self._home.config.gate, study, model, tables, settings.max_value_age_hours)
        rows = score_open_stays(model, self._target.hooks, tables, self._since, self.tick.tick_at)
        return withhold_stale_rows(rows, settings)

    def _score_shadow(self, feed: Feed) -> None:
        if model := find_shadow_model(self._home, self._target):
            model.verify_files()
            with feed.open_tables(model) as tables:
                rows = self._complete_rows(self._score_tables(model, tables))
            silence_hours = self._target.hooks.read_alarm_rule(model).silence_hours
            _append_new_rows(self._files.shadow_predictions, rows, silence_hours, model.id)

    def _complete_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.tick.problem:
            rows = withhold_risks(rows, rows["is_current"], self.tick.problem)
        source_name = self._target.study.source.name
        return rows.assign(logged_at=self.tick.tick_at, is_replay=self.tick.is_replay, source=source_name)

    def _record_rows(self, rows: pd.DataFrame, silence_hours: float) -> None:
        rows = self._complete_rows(rows)
        new_rows = _append_new_rows(self._files.predictions, rows, silence_hours)
        current_rows = rows[rows["is_current"]]
        self._files.open_stays.replace_rows(current_rows.assign(alarm=False))
        alarm_count = int(new_rows["alarm"].sum())
        self.tick = replace(
            self.tick, open_stays=len(current_rows), new_rows=len(new_rows), new_alarms=alarm_count
        )

    def _require_clock(self, feed: Feed) -> None:
        if not self.tick.is_replay and not feed.has_real_dates() and (period := feed.get_period()):
            first_year, last_year = (datetime.fromtimestamp(time, UTC).year for time in period)
            raise NoClockError(
                f"The source {self._target.study.source.name} has shifted or relative times, so none of its "
                f"stays is open now. Replay it with --as-of: its times lie in {first_year} to {last_year}."
            )

    def _describe_staleness(self, rows: pd.DataFrame, feed: Feed) -> str | None:
        time, open_count = self.tick.tick_at, int(rows["is_current"].sum())
        max_hours = compute_max_feed_age_hours(self._target.settings, open_count)
        # An admission or discharge shows that a feed is alive only while no open stay has a vital sign.
        if pd.notna(newest_at := rows["last_value_at"].max()):
            age_hours, subject = (time - newest_at) / timedelta(hours=1), "vital sign of any open stay"
        elif open_count or not self.tick.is_replay:
            age_hours, subject = feed.compute_census_age_hours(), "admission or discharge"
        else:
            return None
        if age_hours <= max_hours:
            return None
        return (
            f"The feed has no {subject} from the last {max_hours:.3g} hours "
            f"(setting monitoring.{self._target.name}.max_feed_age_hours)."
        )


def _append_new_rows(
    table: LogTable, rows: pd.DataFrame, silence_hours: float, model_version: str | None = None
) -> pd.DataFrame:
    """With `model_version`, the logged rows of other models are ignored."""
    logged = table.read_stays(rows["id"].unique())
    if model_version:
        logged = logged[logged["model_version"] == model_version]
    new_rows = select_new_rows(rows, logged, silence_hours)
    table.append_rows(new_rows)
    return new_rows


def _notify_of_change(home: Home, study: str, tick: Tick, earlier_ticks: pd.DataFrame) -> None:
    last_problem = next(iter(earlier_ticks["problem"].tail(1).dropna()), None)
    if tick.problem != last_problem:
        state = tick.problem.removesuffix("_feed") if tick.problem else "healthy again"
        text = (
            f"the feed of the monitored study {study} is {state}{' in a replay' if tick.is_replay else ''}."
        )
        send_notification(home, tick.problem or "feed_recovered", text, study=study)
