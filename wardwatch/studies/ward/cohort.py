"""The labeled episodes and hours used for training and evaluation."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from wardwatch.core.parallel import map_in_threads
from wardwatch.metrics.exclusions import apply_exclusions, build_flow_table
from wardwatch.metrics.folds import TooFewCasesError
from wardwatch.reporting.small_counts import format_count
from wardwatch.studies.ward.alarms.screens import Screens
from wardwatch.studies.ward.alarms.utility import compute_alarm_gain
from wardwatch.studies.ward.settings import EvaluationSettings

EXCLUSIONS = {
    "is_open": "Stay or label window still open",
    "is_too_young": "Under the minimum age",
    "is_in_excluded_department": "Admitted to an excluded department",
    "is_too_short": "Shorter than the minimum stay",
    "starts_in_intensive_care": "Admitted straight to intensive care",
}
HOUR_COLUMNS = ["stay_id", "hour", "is_screen", "news2"]
COMMUNITY_ONSET_HOURS = 96


@dataclass(frozen=True)
class Cohort:
    episodes: pd.DataFrame
    hours: pd.DataFrame
    """Sorted by episode and hour. With the Challenge's labels, `gain` is the utility of an alarm."""
    protocol: EvaluationSettings

    @classmethod
    def load(cls, directory: Path, protocol: EvaluationSettings) -> Cohort:
        return cls(
            pd.read_parquet(directory / "episodes.parquet"),
            pd.read_parquet(directory / "data.parquet"),
            protocol,
        )

    def save(self, directory: Path) -> None:
        self.episodes.to_parquet(directory / "episodes.parquet", index=False)
        self.hours.to_parquet(directory / "data.parquet", index=False)

    @property
    def has_utility(self) -> bool:
        return "gain" in self.hours

    @property
    def operating_point(self) -> str:
        return self.protocol.operating_point or ("best_utility" if self.has_utility else "news2_5")

    @property
    def labels(self) -> np.ndarray:
        return self.hours["label"].to_numpy()

    @cached_property
    def patient_codes(self) -> np.ndarray:
        """The integer patient code of each episode."""
        return pd.factorize(self.episodes["patient_id"], sort=True)[0]

    @cached_property
    def screens(self) -> Screens:
        screens = self.hours[self.hours["is_screen"]]
        return Screens(
            episode=screens["episode"].to_numpy(),
            hour=screens["hour"].to_numpy(),
            row=np.flatnonzero(self.hours["is_screen"]),
            onset_hours=self.episodes["onset_hours"].to_numpy(),
            window_hours=self.protocol.horizon_hours,
            silence_hours=self.protocol.silence_hours,
        )

    @property
    def days_at_risk(self) -> np.ndarray:
        ends = np.fmin(self.episodes["end_hours"], self.episodes["onset_hours"])
        return (ends - self.episodes["start_hours"]).clip(lower=0).fillna(0).to_numpy() / 24

    def expand_to_hours(self, episode_values: pd.Series | np.ndarray) -> np.ndarray:
        return np.asarray(episode_values)[self.hours["episode"].to_numpy()]

    def select_episodes(self, mask: np.ndarray) -> Cohort:
        hours = self.hours[self.expand_to_hours(mask)].reset_index(drop=True)
        hours["episode"] = (np.cumsum(mask) - 1)[hours["episode"]]
        return Cohort(self.episodes[mask].reset_index(drop=True), hours, self.protocol)

    def count_patients(self) -> tuple[int, int]:
        """Return the numbers of patients with a positive hour, and with only negative hours."""
        patients = self.expand_to_hours(self.patient_codes)
        case_count = len(np.unique(patients[self.labels]))
        return case_count, len(np.unique(patients)) - case_count

    def require_cases(self, minimum: int) -> None:
        case_count, control_count = self.count_patients()
        if min(case_count, control_count) < minimum:
            raise TooFewCasesError(
                f"The cohort is too small to train on: {format_count(case_count)} patients have a screen "
                f"before sepsis and {format_count(control_count)} have none, where {minimum} of each are "
                "needed (studies.ward.minimum_cases). The labels and tables are published, and results/ward "
                "describes the cohort."
            )

    def find_row_indices(self, table: pd.DataFrame) -> np.ndarray:
        """Return the row index in `table` of each cohort hour, matched on `stay_id` and `hour`."""
        keys = pd.MultiIndex.from_arrays([_find_episode_indices(table, self.episodes), table["hour"]])
        is_member = keys.get_level_values(0) >= 0
        cohort_keys = pd.MultiIndex.from_frame(self.hours[["episode", "hour"]])
        return np.flatnonzero(is_member)[keys[is_member].get_indexer(cohort_keys)]

    def read_features(self, path: Path, columns: list[str]) -> pd.DataFrame:
        """Read column by column, so that the table is never in memory twice."""
        file = pq.ParquetFile(path)
        rows = self.find_row_indices(file.read(["stay_id", "hour"]).to_pandas())

        def read_column(name: str) -> pd.api.extensions.ExtensionArray:
            column = pq.ParquetFile(path, metadata=file.metadata).read([name], use_threads=False)[0]
            return column.to_pandas().array[rows]

        return pd.DataFrame(dict(zip(columns, map_in_threads(read_column, columns), strict=True)), copy=False)


def _find_episode_indices(table: pd.DataFrame, episodes: pd.DataFrame) -> np.ndarray:
    """Return the episode index of each row of `table`, or -1 if its stay is not in `episodes`."""
    stay_codes, stays = pd.factorize(table["stay_id"])
    return pd.Index(episodes["stay_id"]).get_indexer(stays)[stay_codes]


def select_cohort(
    stays: pd.DataFrame,
    hours: pd.DataFrame,
    protocol: EvaluationSettings,
    has_challenge_labels: bool,
    exclusions: dict[str, str] = EXCLUSIONS,
) -> tuple[Cohort, pd.DataFrame]:
    """Return the cohort and its flow table, which counts each stay under its first exclusion reason."""
    included, excluded = apply_exclusions(stays, exclusions)
    episodes = included.drop(columns=list(exclusions)).sort_values("stay_id", ignore_index=True)

    episode = _find_episode_indices(hours, episodes)
    hours = hours[HOUR_COLUMNS[1:]].assign(episode=episode)
    hours = hours[episode >= 0].sort_values(["episode", "hour"], ignore_index=True)
    times = episodes[["onset_hours", "label_from_hours", "end_hours"]].iloc[hours["episode"]]
    onset, label_from, end = times.to_numpy().T
    # The screen that ends the hour of onset includes the measurements from which the label is derived.
    last_screen = np.ceil(onset) - (0 if protocol.published or has_challenge_labels else 1)
    hours["is_screen"] &= ~(hours["hour"] > np.fmin(last_screen, end))
    if has_challenge_labels:
        hours = hours.assign(
            label=hours["hour"] >= label_from, gain=compute_alarm_gain(hours["hour"] - onset)
        )
    else:
        hours["label"] = onset - hours["hour"] <= protocol.horizon_hours
        hours = hours[hours["is_screen"]].reset_index(drop=True)
    return Cohort(episodes, hours, protocol), build_flow_table(len(stays), excluded)
