"""The temporal convolutional network in floating point."""

from collections import OrderedDict
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval, fuse_linear_bn_eval

from wardwatch.firmware.device_settings import LEVELS_PER_DEVIATION
from wardwatch.studies.wearable.architecture import Architecture, Block
from wardwatch.studies.wearable.device import Windows


class FloatNetwork(nn.Module):
    """Maps windows of shape (window, planes), oldest sample first, to one logit each.

    Each branch is one group of a grouped convolution, so a block runs all branches in one call.
    """

    def __init__(self, architecture: Architecture, window: int, planes: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.architecture = architecture
        blocks = list(architecture.iter_blocks(window, planes))
        self.blocks = nn.Sequential(*(_build_block(architecture, block) for block in blocks))
        self.dense = nn.Sequential(
            OrderedDict(
                flatten=nn.Flatten(),
                dropout=nn.Dropout(dropout),
                linear=nn.Linear(architecture.count_dense_inputs(blocks[-1]), architecture.dense_units),
                norm=nn.BatchNorm1d(architecture.dense_units),
                relu=nn.ReLU(inplace=True),
            )
        )
        self.output = nn.Linear(architecture.dense_units, 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        return self.output(self.dense(self.blocks(convert_to_images(windows))))[:, 0]

    def predict_logits(self, windows: Windows, rows: np.ndarray) -> np.ndarray:
        """Return the logit of the window that ends at each of `rows`."""
        device = self.output.weight.device
        with torch.inference_mode():
            return windows.map_batches(
                lambda levels: self(torch.from_numpy(dequantize_levels(levels)).to(device)).cpu().numpy(),
                rows,
            )

    def save_for_export(self, calibration_windows: np.ndarray, path: Path) -> None:
        """Save the layers with their normalizations folded in, and windows that set the INT8 ranges."""
        layers = nn.ModuleDict(
            {
                str(index): fuse_conv_bn_eval(block.linear, block.norm)
                for index, block in enumerate(self.blocks)
            }
            | {"dense": fuse_linear_bn_eval(self.dense.linear, self.dense.norm), "output": self.output}
        )
        np.savez(
            path,
            allow_pickle=False,
            architecture=self.architecture.model_dump_json(),
            calibration_windows=calibration_windows,
            **{name: tensor.cpu().numpy() for name, tensor in layers.state_dict().items()},
        )


def _build_block(architecture: Architecture, block: Block) -> nn.Sequential:
    branches = architecture.branches
    return nn.Sequential(
        OrderedDict(
            padding=nn.ZeroPad2d((block.padding, 0, 0, 0)),
            linear=nn.Conv2d(
                branches * block.input_channels,
                branches * block.filters,
                (1, architecture.kernel),
                dilation=(1, block.dilation),
                groups=branches,
            ),
            norm=nn.BatchNorm2d(branches * block.filters),
            # ReLU commutes with max pooling, and has fewer values to process after it.
            pooling=nn.MaxPool2d((1, architecture.pool)),
            relu=nn.ReLU(inplace=True),
        )
    )


def convert_to_images(windows: torch.Tensor) -> torch.Tensor:
    """Return a channels-last view of shape (count, planes, 1, window), torch's fastest layout on a CPU."""
    return windows[:, None].permute(0, 3, 1, 2)


def dequantize_levels(levels: np.ndarray) -> np.ndarray:
    return levels.astype(np.float32) / LEVELS_PER_DEVIATION
