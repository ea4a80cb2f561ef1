"""TFLite Micro's integer arithmetic. Each rounding here decides the last bit of some output."""

import math

import numpy as np

Q31_ONE = 1 << 31


def quantize_multiplier(scale: float) -> tuple[int, int]:
    """Return (multiplier, shift) such that `scale` is approximately multiplier / 2^31 / 2^shift."""
    fraction, exponent = math.frexp(scale)
    multiplier = math.floor(fraction * Q31_ONE + 0.5)
    if multiplier == Q31_ONE:
        multiplier, exponent = Q31_ONE // 2, exponent + 1
    return (0, 0) if exponent < -31 else (multiplier, -exponent)


def apply_multiplier(values: np.ndarray, multiplier: np.ndarray | int, shift: np.ndarray | int) -> np.ndarray:
    """Multiply int64 `values` by a quantized scale, rounding after the product and after the shift."""
    return _divide_by_power_of_two(
        _multiply_q31(values << np.maximum(-shift, 0), multiplier), np.maximum(shift, 0)
    )


def fold_multiplier(multiplier: np.ndarray, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (factor, offset, total_shift), which perform both roundings of `apply_multiplier` at once.

    (value * factor + offset) >> total_shift equals its result wherever either is positive, so after a ReLU.
    """
    right_shift = np.maximum(shift, 0)
    offset = Q31_ONE // 2 + Q31_ONE * ((1 << right_shift) >> 1)
    return multiplier << np.maximum(-shift, 0), offset, 31 + right_shift


def compute_sigmoid_levels(steps: np.ndarray, scale: float) -> np.ndarray:
    """The INT8 sigmoid of `steps * scale`, by the series in Q4.27 and Q0.31 that TFLite Micro uses."""
    multiplier, shift = quantize_multiplier(scale * 2**27)
    saturated = np.abs(steps) >= math.floor(15 * 2.0 ** (27 + shift))
    magnitude = np.abs(apply_multiplier(np.where(saturated, 0, steps), multiplier, shift))
    upper_half = _compute_reciprocal_of_one_plus(_compute_exp_of_negative(-magnitude))
    sigmoid = np.where(
        magnitude == 0, Q31_ONE // 2, np.where(steps > 0, upper_half, Q31_ONE - 1 - upper_half)
    )
    levels = np.where(saturated, np.where(steps > 0, 256, 0), _divide_by_power_of_two(sigmoid, 23))
    return (levels - 128).clip(-128, 127).astype(np.int8)


def _multiply_q31(values: np.ndarray, fraction: np.ndarray | int) -> np.ndarray:
    return (values * fraction + Q31_ONE // 2) >> 31


def _divide_by_power_of_two(values: np.ndarray, exponent: np.ndarray | int) -> np.ndarray:
    """Divide `values` by 2**exponent, rounding ties away from zero."""
    return np.sign(values) * ((np.abs(values) + ((1 << exponent) >> 1)) >> exponent)


def _compute_exp_of_negative(x: np.ndarray) -> np.ndarray:
    """Return exp(x) for x <= 0: a Taylor series around -1/8, times exp of the multiple of 1/4 removed."""
    quarter = 1 << 25
    remainder = (x & (quarter - 1)) - quarter
    y = (remainder << 4) + Q31_ONE // 8
    square = _multiply_q31(y, y)
    tail = _divide_by_power_of_two(_multiply_q31(square, square), 2) + _multiply_q31(square, y)
    series = y + _divide_by_power_of_two(_multiply_q31(tail, round(Q31_ONE / 3)) + square, 1)
    center = round(math.exp(-1 / 8) * Q31_ONE)
    result = center + _multiply_q31(series, center)
    for bit in range(6):
        factor = round(math.exp(-(2**bit) / 4) * Q31_ONE)
        result = np.where((remainder - x) & (quarter << bit), _multiply_q31(result, factor), result)
    return result


def _compute_reciprocal_of_one_plus(x: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + x), by three Newton steps in Q2.29."""
    one = 1 << 29
    half_denominator = (x + Q31_ONE) >> 1
    estimate = round(48 / 17 * one) + _multiply_q31(half_denominator, round(-32 / 17 * one))
    for _ in range(3):
        estimate += _multiply_q31(estimate, one - _multiply_q31(half_denominator, estimate)) << 2
    return np.minimum(estimate << 1, Q31_ONE - 1)
