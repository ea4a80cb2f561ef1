import numpy as np
import pytest

from wardwatch.studies.wearable.models.inputs import fit_inputs
from wardwatch.studies.wearable.reasons import explain_windows
from wardwatch.studies.wearable.series import MISSING


@pytest.fixture(params=[True, False], ids=["freshness", "no freshness"])
def inputs(make_series, hourly_config, request):
    sampling = hourly_config.sampling.model_copy(update={"freshness": request.param, "window": 4})
    return fit_inputs(make_series([2000]), sampling)


def infer_levels(windows):
    """Rises with heart rate and temperature, falls with systolic pressure, and ignores the other signs."""
    signs = windows[:, :, :: windows.shape[2] // 6].mean(axis=1)
    return (signs @ [0.3, -0.1, 0, 0, 0, 0.5]).round().astype(np.int8)


def test_reasons_name_the_signs_that_raise_the_output_with_their_readings(make_series, inputs):
    series = make_series([4, 2, 4], missing=0)
    series.readings[:4] = np.array([138, 78, 30, 85, 32, 39.8]) * 100
    series.readings[4:6] = np.array([[131, 150, 60, 95, 18, 37], [96, 150, 60, 95, 18, 37]]) * 100
    series.readings[4:6, 5] = MISSING
    series.readings[6:] = np.array([60, 150, 30, 85, 32, 36]) * 100

    reasons = explain_windows(series, np.array([3, 5, 9]), inputs, infer_levels)

    assert reasons[0] == "Body temperature 39.8 °C; Heart rate 138/min; Systolic arterial pressure 78 mmHg"
    assert reasons[1] == "Heart rate 96/min (highest in 4 h: 131/min)"
    assert reasons.isna().to_list() == [False, False, True]


@pytest.mark.parametrize(("extra_age", "expected"), [(0, "Heart rate 200/min"), (1, "")])
def test_a_reading_before_the_window_is_a_reason_until_it_expires(make_series, inputs, extra_age, expected):
    series = make_series([200], missing=0)
    series.readings[:] = MISSING
    series.readings[199 - (inputs.window - 1) - inputs.channels[0].carry_samples - extra_age, 0] = 20_000

    assert explain_windows(series, np.array([199]), inputs, infer_levels).fillna("")[0] == expected


def test_no_alarm_needs_no_reasons(make_series, inputs):
    assert explain_windows(make_series([4]), np.array([], int), inputs, infer_levels).empty
