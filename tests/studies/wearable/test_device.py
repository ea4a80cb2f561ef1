import numpy as np
import pytest

from wardwatch.core.errors import WardwatchError
from wardwatch.firmware.device_settings import DeviceSettings
from wardwatch.studies.wearable.device import Windows, simulate_device
from wardwatch.studies.wearable.models.inputs import compute_coverage, fit_inputs
from wardwatch.studies.wearable.series import MISSING, VitalSeries


def simulate_sequentially(readings, device):
    """Reference implementation of the device: yield the window and the alarm state after each push."""
    window, pulses, last, consecutive_count = [device.padding] * device.window, [], {}, 0
    for n, sample in enumerate(readings.tolist(), 1):
        planes = []
        for reading, channel in zip(sample, device.channels, strict=True):
            if channel.lowest <= reading <= channel.highest:
                last[channel] = n, min(127, max(-128, (reading * channel.gain + channel.offset) >> 24))
            reading_sample, level = last.get(channel, (-999, 0))
            planes += [level if n - reading_sample <= channel.carry_samples else channel.fill_level]
            planes += [32 * (reading_sample == n)] if device.freshness else []
        window = [*window[1:], planes]
        pulses = [*pulses, last.get(device.channels[0], (0,))[0] == n][-device.window :]
        if n >= device.first_sample and (n - device.first_sample) % device.stride == 0:
            has_signal = 100 * np.mean(pulses) >= device.min_heart_rate_percent
            consecutive_count = (
                consecutive_count + 1
                if has_signal and get_latest_heart_rate(np.array([window]))[0] >= device.threshold_level
                else 0
            )
        yield window, consecutive_count >= device.in_a_row


def get_latest_heart_rate(windows):
    return windows[:, -1, 0]


@pytest.mark.parametrize("seed", range(8))
def test_batches_agree_with_pushing_one_reading_at_a_time(make_series, hourly_config, seed):
    rng = np.random.default_rng(seed)
    series = make_series([40, 0, 1, 7, 60], missing=0.45, seed=seed)
    shape = {"window": 8, "first_sample": [1, 8][seed // 2 % 2], "freshness": bool(seed % 2)}
    inputs = fit_inputs(series, hourly_config.sampling.model_copy(update=shape))
    rule = {"stride": rng.integers(1, 4), "in_a_row": rng.integers(1, 4), "threshold_level": -15}
    device = DeviceSettings(**dict(inputs), **rule, risk_slope=1, risk_intercept=0)
    series.readings[::9, 0] = 99_900
    stays = np.split(series.readings, series.starts[1:])
    windows, alarms = zip(
        *(push for stay in stays for push in simulate_sequentially(stay, device)), strict=True
    )

    scores = simulate_device(series, device, get_latest_heart_rate)

    assert (Windows.from_series(series, device).get_windows(np.arange(len(windows))) == windows).all()
    assert (
        scores["alarm"].to_list() == np.array(alarms)[series.sample_numbers >= device.first_sample].tolist()
    )
    assert 0 < scores["alarm"].sum() < len(scores)


def test_levels_are_rounded_deviations_and_extremes_saturate(make_series, hourly_config):
    series = make_series([500], missing=0)
    pulses = series.readings[:, 0]
    channel = fit_inputs(series, hourly_config.sampling).channels[0]

    assert (
        np.abs(channel.quantize_readings(pulses) - 32 * (pulses - pulses.mean()) / pulses.std()).max() < 0.501
    )
    assert channel.quantize_readings(np.array([1_000, 30_000])).tolist() == [-128, 127]


def test_later_readings_and_other_stays_change_no_window(make_series, hourly_config):
    series = make_series([30, 30, 30])
    inputs, rows = fit_inputs(series, hourly_config.sampling), np.arange(30, 45)
    changed = make_series([30, 30, 30], seed=1)
    changed.readings[rows] = series.readings[rows]

    assert (
        Windows.from_series(changed, inputs).get_windows(rows)
        == Windows.from_series(series, inputs).get_windows(rows)
    ).all()


def test_coverage_counts_forward_filled_samples_and_flat_stays(make_series):
    series = make_series([30, 30], missing=0)
    series.readings[:30, 0] = 7_000
    series.readings[10:35, 5] = MISSING

    table = compute_coverage(series, (2, 2, 2, 2, 2, 6))

    assert table["heart_rate_is_flat"].to_list() == [True, False]
    assert table["temperature_readings"].to_list() == [10, 25]
    assert table["temperature_filled"].to_list() == [16, 25]


def test_coverage_of_stays_without_samples_is_zero(make_series):
    series = make_series([0, 30, 0, 30, 0], missing=0)
    series.readings[30:, 0] = 7_000
    series.readings[40, 0] = MISSING

    table = compute_coverage(series, (0,) * 6)

    assert table["heart_rate_readings"].to_list() == [0, 30, 0, 29, 0]
    assert table["heart_rate_is_flat"].to_list() == [False, False, False, True, False]


def test_a_flat_lined_sign_cannot_be_scaled(make_series, hourly_config):
    series = make_series([30])
    flat = VitalSeries(series.stays, np.where(np.arange(6) == 3, 9_700, series.readings))

    with pytest.raises(WardwatchError, match="spo2 is missing or flat-lined"):
        fit_inputs(flat, hourly_config.sampling)
