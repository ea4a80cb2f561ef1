"""The temporal convolutional network's hyperparameters, and its parameter and operation counts."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from wardwatch.config.base import SettingsGroup


class Block(NamedTuple):
    """One convolution and its pooling, in one branch."""

    input_channels: int
    filters: int
    dilation: int
    padding: int
    convolved_length: int
    pooled_length: int


class Architecture(SettingsGroup):
    """The defaults are the published network."""

    branches: Literal[1, 2, 3, 6] = Field(6, description="6 gives each sign its own; 1 mixes them all.")
    filters: tuple[PositiveInt, ...] = Field(
        (32, 32, 32, 32), min_length=1, description="Filters in each block of a branch."
    )
    dilations: tuple[PositiveInt, ...] = Field((1, 2, 4, 8), description="Dilation in each block.")
    kernel: int = Field(3, ge=2, description="Taps of each convolution.")
    pool: PositiveInt = Field(2, description="Positions merged by each block's max pooling.")
    dense_units: PositiveInt = Field(32, description="Width of the layer that joins the branches.")

    @model_validator(mode="after")
    def _validate_shape(self) -> Self:
        if len(self.filters) != len(self.dilations):
            raise ValueError("filters and dilations need one entry for each block")
        if self.pool > self.kernel:
            raise ValueError("pool may not exceed kernel")
        return self

    @property
    def min_window(self) -> int:
        return self.pool ** len(self.filters)

    def iter_blocks(self, window: int, planes: int) -> Iterator[Block]:
        input_channels, length = planes // self.branches, window
        for filters, dilation in zip(self.filters, self.dilations, strict=True):
            # Pooling would drop the newest positions that do not fill a group. Padding that much less
            # drops the oldest instead.
            remainder = length % self.pool
            padding = dilation * (self.kernel - 1) - remainder
            yield Block(input_channels, filters, dilation, padding, length - remainder, length // self.pool)
            input_channels, length = filters, length // self.pool

    def count_parameters(self, window: int, planes: int) -> int:
        """Count trainable values, including each bias and each normalization's scale and shift."""
        blocks = list(self.iter_blocks(window, planes))
        branch = sum((block.input_channels * self.kernel + 3) * block.filters for block in blocks)
        return self.branches * branch + (self.count_dense_inputs(blocks[-1]) + 4) * self.dense_units + 1

    def count_multiply_accumulates(self, window: int, planes: int) -> int:
        blocks = list(self.iter_blocks(window, planes))
        branch = sum(
            block.convolved_length * block.input_channels * self.kernel * block.filters for block in blocks
        )
        return self.branches * branch + (self.count_dense_inputs(blocks[-1]) + 1) * self.dense_units

    def count_dense_inputs(self, last_block: Block) -> int:
        return self.branches * last_block.pooled_length * last_block.filters


PUBLISHED_ARCHITECTURE = Architecture()
# A day of hourly samples is too short for dilation, and too little data for one branch per sign.
HOURLY_ARCHITECTURE = Architecture(branches=1, filters=(32, 32, 32), dilations=(1, 1, 1))
