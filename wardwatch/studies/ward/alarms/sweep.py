"""The counts of `classify_alarms` at many thresholds, from one pass over the screens.

An episode's alarms are the same over a range of thresholds, so each alarm is found once, with its range.
"""

from collections.abc import Iterator

import numpy as np

from wardwatch.studies.ward.alarms.screens import Screens


def count_outcomes(
    screens: Screens, scores: np.ndarray, thresholds: np.ndarray, groups: np.ndarray, group_count: int
) -> np.ndarray:
    """Return TP, FP, FN and TN, of shape (4, threshold_count, group_count).

    `thresholds` descend, and `groups` has one index per episode.
    """
    first_flagged = np.searchsorted(-thresholds.astype(float), -scores.astype(float))
    alarms, starts, stops, was_detected = np.concatenate(
        [np.empty((4, 0), int), *_iter_alarms(screens, first_flagged, len(thresholds))], axis=1
    )
    episodes, suppression_ends = screens.episode[alarms], screens.suppression.next_unsuppressed_index[alarms]

    def sum_over_alarms(values: np.ndarray) -> np.ndarray:
        size = (len(thresholds) + 1) * group_count
        added, removed = (
            np.bincount(ends * group_count + groups[episodes], values, size) for ends in (starts, stops)
        )
        return (added - removed).reshape(-1, group_count).cumsum(axis=0)[:-1]

    def sum_over_episodes(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values, group_count)

    is_timely, screen_counts = screens.lead_hours[alarms] <= screens.window_hours, np.diff(screens.bounds)
    true_positives = sum_over_alarms(is_timely & (was_detected == 0))
    # A missed episode's last screen is its false negative, unless an alarm has suppressed that screen.
    is_missed = screens.is_septic[episodes] & ~is_timely & (was_detected == 0)
    true_negatives = (
        sum_over_episodes(screen_counts - (screens.is_septic & (screen_counts > 0)))
        + true_positives
        + sum_over_alarms(
            alarms - suppression_ends + (is_missed & (suppression_ends == screens.bounds[episodes + 1]))
        )
    )
    false_negatives = sum_over_episodes(screens.is_septic) - true_positives
    return np.array([true_positives, sum_over_alarms(~is_timely), false_negatives, true_negatives])


def _iter_alarms(screens: Screens, first_flagged: np.ndarray, threshold_count: int) -> Iterator[np.ndarray]:
    """Yield arrays of shape (4, alarm_count): screen, start, stop, and whether a true alarm preceded it.

    The screen raises an alarm at the thresholds in `range(start, stop)`. `first_flagged` is the index of the
    first threshold that each screen reaches.
    """
    is_timely = screens.lead_hours <= screens.window_hours
    indices, ends = screens.bounds[:-1], screens.bounds[1:]
    # Each column is a search for the next alarm of one episode, over one range of thresholds.
    searches = np.array(np.broadcast_arrays(indices, 0, threshold_count, 0, ends))
    while (
        searches := searches.compress((searches[0] < searches[4]) & (searches[1] < searches[2]), axis=1)
    ).size:
        indices, starts, stops = searches[:3]
        splits = np.clip(first_flagged[indices], starts, stops)
        alarms = searches.compress(splits < stops, axis=1)
        alarms[1] = splits[splits < stops]
        yield alarms[:4].copy()
        alarms[3] |= is_timely[alarms[0]]
        alarms[0] = screens.suppression.next_unsuppressed_index[alarms[0]]
        searches[0], searches[2] = indices + 1, splits
        searches = np.concatenate([searches, alarms], axis=1)
