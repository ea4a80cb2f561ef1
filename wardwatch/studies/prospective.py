"""What `wardwatch monitor` needs from a study, besides its scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from wardwatch.storage.versions import ArtifactVersion
    from wardwatch.transform.compiled_queries import QueryRunner


@dataclass(frozen=True)
class AlarmRule:
    silence_hours: float
    """An alarm suppresses its stay's others for this long."""
    horizon_hours: float
    """An alarm is true, and a risk's label positive, this long before an onset."""


@dataclass(frozen=True)
class Outcomes:
    episodes: pd.DataFrame
    """`stay_id` and `end_hours` of each stay in the study's cohort whose label is closed."""
    onsets: pd.DataFrame
    """`stay_id` and `onset_hours`. A stay may have several."""


@dataclass(frozen=True, kw_only=True)
class ProspectiveScoring:
    read_alarm_rule: Callable[[ArtifactVersion], AlarmRule]
    mark_triggers: Callable[[pd.DataFrame, QueryRunner], pd.DataFrame]
    """`(scores, tables)`: add `is_triggered`, which is true where a row raises an alarm unless suppressed."""
    read_outcomes: Callable[[ArtifactVersion, QueryRunner], Outcomes]
    headline_keys: Mapping[str, tuple[str, float]]
    """By column of the prospective report: its cross-validated key in metrics.json, and a scale factor."""
