"""Exports networks in one subprocess, since TensorFlow is slow to import and writes to the terminal."""

import subprocess
import sys
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from wardwatch.core.errors import WardwatchError

FLOAT_NETWORK_FILE = "network.npz"


def export_networks(output_by_input: Mapping[Path, Path]) -> None:
    """Convert each file that `FloatNetwork.save_for_export` wrote to a `.tflite` file."""
    paths = chain.from_iterable(output_by_input.items())
    command = [sys.executable, "-P", "-m", f"{__package__}.conversion", *map(str, paths)]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode:
        cause = process.stderr.strip().rpartition("\n")[2]
        raise WardwatchError(f"TensorFlow could not export the network (exit {process.returncode}): {cause}")
