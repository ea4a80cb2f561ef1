import numpy as np
import pytest

from wardwatch.firmware.fixed_point import apply_multiplier, fold_multiplier


@pytest.mark.parametrize("shift", [-3, 0, 1, 2, 9, 23, 31])
def test_one_rounding_equals_two_after_a_relu(shift):
    rng, limit = np.random.default_rng(0), 2 ** (31 + min(shift, 0))
    values = np.r_[np.arange(-2000, 2000), rng.integers(-limit, limit, 4000)][:, None]
    multipliers = np.r_[2**30, 2**31 - 1, rng.integers(2**30, 2**31, 20)]

    factor, offset, total_shift = fold_multiplier(multipliers, np.array(shift))

    expected = apply_multiplier(values, multipliers, shift).clip(min=0)
    np.testing.assert_array_equal(((values * factor + offset) >> total_shift).clip(min=0), expected)
