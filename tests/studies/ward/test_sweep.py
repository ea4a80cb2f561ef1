import numpy as np
import pytest

from wardwatch.studies.ward.alarms.screens import Screens, classify_alarms
from wardwatch.studies.ward.alarms.sweep import count_outcomes


@pytest.mark.parametrize(("window_hours", "silence_hours"), [(48, 48), (24, 5), (6, 30)])
@pytest.mark.parametrize("screened_fraction", [0, 0.02, 0.3])
def test_one_pass_equals_classifying_each_threshold(window_hours, silence_hours, screened_fraction):
    rng = np.random.default_rng(0)
    ends = rng.integers(0, 200, 120)
    episode, hour = np.nonzero(
        (rng.random((120, 200)) < screened_fraction) & (np.arange(200) < ends[:, None])
    )
    onsets = np.where(rng.random(120) < 0.5, ends, np.nan)
    screens = Screens(episode, hour, np.arange(len(hour)), onsets, window_hours, silence_hours)
    scores, thresholds, groups = rng.integers(0, 40, len(hour)), np.arange(42, -2, -3), np.arange(120) % 7

    counts = count_outcomes(screens, scores, thresholds, groups, 7)

    for index, threshold in enumerate(thresholds):
        expected = [
            np.bincount(groups, values) for values in classify_alarms(screens, scores >= threshold).counts
        ]
        np.testing.assert_array_equal(counts[:, index], expected)
