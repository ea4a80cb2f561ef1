"""The utility score of the PhysioNet/CinC Challenge 2019 (Reyna et al.), per hourly decision."""

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARM_REWARD = -0.05
EARLIEST_REWARDED_LEAD_HOURS = 12
LAST_COUNTED_HOUR = 3


def compute_alarm_reward(hours_after_onset: ArrayLike) -> np.ndarray:
    """Hours before onset are negative, and those of a stay without sepsis are NaN."""
    hours = np.asarray(hours_after_onset, dtype=float)
    early = np.maximum((hours + EARLIEST_REWARDED_LEAD_HOURS) / 6, FALSE_ALARM_REWARD)
    late = np.maximum((LAST_COUNTED_HOUR - hours) / 9, 0)
    return np.where(np.isnan(hours), FALSE_ALARM_REWARD, np.minimum(early, late))


def compute_no_alarm_reward(hours_after_onset: ArrayLike) -> np.ndarray:
    hours = np.asarray(hours_after_onset, dtype=float)
    return np.where((hours > -6) & (hours <= LAST_COUNTED_HOUR), -2 * (hours + 6) / 9, 0.0)


def compute_alarm_gain(hours_after_onset: ArrayLike) -> np.ndarray:
    """Return the utility of an alarm minus that of no alarm."""
    return compute_alarm_reward(hours_after_onset) - compute_no_alarm_reward(hours_after_onset)


def compute_utility_terms(gains: ArrayLike, flagged: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return each hour's achieved and optimal gain. The ratio of their sums is the normalized utility."""
    gains = np.asarray(gains, dtype=float)
    return gains * np.asarray(flagged), np.maximum(gains, 0)
