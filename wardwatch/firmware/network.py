"""The compiler's intermediate representation of a network, and its bit-exact evaluation in NumPy.

Activations are kept without their zero point, so padding is 0 and adds nothing to a sum. They have shape
(time, channel, window count): with the windows last, every NumPy operation runs over long contiguous rows.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from wardwatch.firmware.fixed_point import apply_multiplier, fold_multiplier

INT8_LEVELS = np.arange(-128, 128)
# The furthest that an INT8 level can lie from its zero point.
MAX_ACTIVATION = 255


@dataclass(frozen=True, eq=False)
class Rescale:
    """The requantization from each filter's accumulator to its activation."""

    bias: np.ndarray
    multiplier: np.ndarray
    shift: np.ndarray
    low: int
    high: int
    max_sum: int

    def __call__(self, sums: np.ndarray) -> np.ndarray:
        """Return the activations of `sums`, whose last two axes are filters and windows."""
        values = sums.astype(np.int64)
        if self.low < 0:
            values = apply_multiplier(
                values + self.bias[:, None], self.multiplier[:, None], self.shift[:, None]
            )
        else:
            factor, offset, shift = self._folded_parameters
            values *= factor
            values += offset
            values >>= shift
        return values.astype(np.float32).clip(self.low, self.high)

    @cached_property
    def _folded_parameters(self) -> np.ndarray:
        factor, offset, shift = fold_multiplier(self.multiplier, self.shift)
        return np.stack([factor, offset + self.bias * factor, shift])[..., None]


@dataclass(frozen=True, eq=False)
class Convolution:
    """A convolution along time, and its max pooling.

    Output t is the largest sum at positions t * stride + (0 to pool - 1). At position p, tap k reads the
    input at start + p + k * dilation. The outputs are those of the file's `tensor`, from `first_time` on.
    """

    weights: np.ndarray  # filters x taps x channels
    rescale: Rescale
    dilation: int
    start: int
    pool: int
    stride: int
    length: int
    tensor: int
    first_time: int = 0

    @property
    def positions(self) -> int:
        return (self.length - 1) * self.stride + self.pool

    @property
    def input_range(self) -> range:
        """The input time steps that the convolution reads, padding included."""
        return range(self.start, self.start + self.positions + (self.weights.shape[1] - 1) * self.dilation)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        length, channels, count = values.shape
        times = self.start + np.arange(self.positions)[:, None]
        times = times + np.arange(self.weights.shape[1]) * self.dilation
        patches = values.take(times, axis=0, mode="clip")
        patches[(times < 0) | (times >= length)] = 0
        patches = patches.reshape(self.positions, times.shape[1] * channels, count)
        sums = _multiply_weights(self.weights, patches, self.rescale)
        return self.rescale(
            reduce(np.maximum, (sums[p :: self.stride][: self.length] for p in range(self.pool)))
        )


@dataclass(frozen=True, eq=False)
class Branch:
    """Some planes of the window, through a chain of convolutions, into the first dense layer."""

    planes: tuple[int, ...]
    samples: range
    convolutions: tuple[Convolution, ...]
    weights: np.ndarray  # units x times x channels


@dataclass(frozen=True, eq=False)
class Dense:
    weights: np.ndarray  # units x inputs
    rescale: Rescale


@dataclass(frozen=True, eq=False)
class Network:
    window: int
    planes: int
    input_scale: float
    input_zero_point: int
    branches: tuple[Branch, ...]
    join_rescale: Rescale
    head: tuple[Dense, ...]
    output_levels: np.ndarray  # for each activation of the last layer, from its `low` up

    @property
    def output_rescale(self) -> Rescale:
        return self.head[-1].rescale if self.head else self.join_rescale

    @property
    def multiply_accumulates(self) -> int:
        convolutions = [layer for branch in self.branches for layer in branch.convolutions]
        dense = sum(branch.weights.size for branch in self.branches) + sum(d.weights.size for d in self.head)
        return dense + sum(layer.weights.size * layer.positions for layer in convolutions)

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        """The INT8 output for each of these INT8 windows (count x window x planes)."""
        values = self.join_rescale(self.compute_joined_sums(windows).T)
        for layer in self.head:
            values = layer.rescale(_multiply_weights(layer.weights, values, layer.rescale))
        return self.output_levels[values[0].astype(np.intp) - self.output_rescale.low]

    def compute_joined_sums(self, windows: np.ndarray) -> np.ndarray:
        """The sums of the first dense layer (count x units), before its bias."""
        sums = np.zeros((len(self.join_rescale.bias), len(windows)), np.int64)
        inputs = windows.transpose(1, 2, 0).astype(np.float32, order="C") - self.input_zero_point
        for branch in self.branches:
            values = inputs[branch.samples.start : branch.samples.stop].take(branch.planes, axis=1)
            for convolution in branch.convolutions:
                values = convolution(values)
            values = values.reshape(branch.weights[0].size, len(windows))
            sums += _multiply_weights(branch.weights, values, self.join_rescale).astype(np.int64)
        return sums.T


def _multiply_weights(weights: np.ndarray, values: np.ndarray, rescale: Rescale) -> np.ndarray:
    """Multiply in a float type that represents every sum exactly. NumPy's matmul is fast only for floats."""
    dtype = np.float32 if rescale.max_sum <= 2**24 else np.float64
    return weights.reshape(len(weights), -1).astype(dtype) @ values
