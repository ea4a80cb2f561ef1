"""Instructions of one inference across the search space: `python -m benchmarks.firmware [MODEL.tflite ...]`.

The baseline is the same library's plain C path, built and counted in the same run.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from wardwatch.firmware.benchmark import build_emulator, run_benchmark
from wardwatch.firmware.model import Model
from wardwatch.studies.wearable.architecture import (
    HOURLY_ARCHITECTURE,
    PUBLISHED_ARCHITECTURE,
    Architecture,
)
from wardwatch.studies.wearable.models.export import export_networks
from wardwatch.studies.wearable.models.network import FloatNetwork

SHAPES = {
    "two-minute default": (PUBLISHED_ARCHITECTURE, 120, 6),
    "hourly default": (HOURLY_ARCHITECTURE, 24, 12),
    "kernel 5, 48 filters": (
        Architecture(branches=2, filters=(48,) * 3, dilations=(1, 2, 4), kernel=5),
        120,
        6,
    ),
    "kernel 2, undilated": (
        Architecture(branches=3, filters=(24,) * 3, dilations=(1, 1, 1), kernel=2),
        90,
        6,
    ),
    "pool 3, odd filters": (Architecture(filters=(13, 21, 9), dilations=(1, 2, 4), kernel=4, pool=3), 120, 6),
    "one block of 4": (Architecture(filters=(4,), dilations=(1,), dense_units=8), 24, 12),
}


def export_untrained_networks() -> dict[str, bytes]:
    torch.manual_seed(0)
    with TemporaryDirectory() as directory:
        paths = {name: Path(directory, f"{index}.npz") for index, name in enumerate(SHAPES)}
        for name, (architecture, window, planes) in SHAPES.items():
            calibration_windows = np.random.default_rng(0).integers(-64, 64, (16, window, planes), np.int8)
            FloatNetwork(architecture, window, planes).eval().save_for_export(
                calibration_windows, paths[name]
            )
        export_networks({path: path.with_suffix(".tflite") for path in paths.values()})
        return {name: path.with_suffix(".tflite").read_bytes() for name, path in paths.items()}


def main() -> None:
    files = {Path(name).name: Path(name).read_bytes() for name in sys.argv[1:]}
    files |= export_untrained_networks()
    print("| Shape | Multiply-adds | Instructions | Each | Plain C takes | Flash | RAM | Mismatches |")
    for name, tflite in files.items():
        model = Model(tflite)
        network, measurement = model.network, run_benchmark(model, input_count=100)
        plain_c_costs = build_emulator(model, ["-DWW_PLAIN_C"]).profile_inference(
            np.zeros((network.window, network.planes))
        )
        ratio = sum(step.instructions for step in plain_c_costs) / measurement.instructions
        operation_count = network.multiply_accumulates
        print(
            f"| {name} | {operation_count:,} | {measurement.instructions:,} | "
            f"{measurement.instructions / operation_count:.2f} | {ratio:.1f}× | {measurement.flash_bytes:,} "
            f"| {measurement.ram_bytes:,} | {measurement.mismatches} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
