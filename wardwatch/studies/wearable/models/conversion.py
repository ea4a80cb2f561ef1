"""Converts a network to INT8 with TensorFlow. Run as a module, with pairs of input and output paths."""

import gc
import sys
from collections.abc import Mapping
from itertools import batched
from pathlib import Path

import numpy as np

from wardwatch.core.imports import block_import
from wardwatch.firmware.device_settings import LEVELS_PER_DEVIATION, MAX_LEVEL, MIN_LEVEL
from wardwatch.studies.wearable.architecture import Architecture

# TensorFlow imports these if it can, which takes seconds. The converter uses none of them.
with block_import("keras"), block_import("pandas"), block_import("scipy"):
    import tensorflow as tf

Arrays = Mapping[str, np.ndarray]
"""The content of a file that `FloatNetwork.save_for_export` wrote."""


def convert_network(arrays: Arrays) -> bytes:
    """Return the `.tflite` file, whose output is a probability."""
    calibration_windows = arrays["calibration_windows"]
    # Calibrating on both extremes makes the converter's input levels exactly those used in training.
    calibration_windows[0, 0, :2] = MIN_LEVEL, MAX_LEVEL
    samples = calibration_windows[:, None].astype(np.float32) / LEVELS_PER_DEVIATION
    # With a dynamic batch size, dilation becomes SPACE_TO_BATCH_ND, which TFLite Micro computes wrongly.
    function = tf.function(lambda window: _compute_probability(arrays, window), autograph=False)
    graph = function.get_concrete_function(tf.TensorSpec(samples[0].shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


def _compute_probability(arrays: Arrays, window: tf.Tensor) -> tf.Tensor:
    architecture = Architecture.model_validate_json(arrays["architecture"].item())
    _, length, planes = window.shape
    # TFLite has no one-dimensional convolution.
    branches = tf.split(tf.reshape(window, (1, 1, length, planes)), architecture.branches, axis=3)
    for index, block in enumerate(architecture.iter_blocks(length, planes)):
        # torch orders a kernel by filter, channel and tap; TensorFlow by tap, channel and filter.
        kernels = np.split(arrays[f"{index}.weight"].transpose(2, 3, 1, 0), architecture.branches, axis=3)
        biases = np.split(arrays[f"{index}.bias"], architecture.branches)
        for branch, (kernel, bias) in enumerate(zip(kernels, biases, strict=True)):
            padded = tf.pad(branches[branch], [[0, 0], [0, 0], [block.padding, 0], [0, 0]])
            convolved = tf.nn.conv2d(padded, kernel, 1, "VALID", dilations=(1, block.dilation))
            branches[branch] = tf.nn.relu(tf.nn.bias_add(convolved, bias))
            if architecture.pool > 1:
                pool = (1, architecture.pool)
                branches[branch] = tf.nn.max_pool2d(branches[branch], pool, pool, "VALID")

    # torch flattens by branch, filter and time; this graph by branch, time and filter.
    torch_weights = arrays["dense.weight"].reshape(
        architecture.dense_units, architecture.branches, architecture.filters[-1], -1
    )
    weights = torch_weights.swapaxes(2, 3).reshape(architecture.dense_units, -1)
    features = tf.reshape(tf.concat(branches, axis=2), (1, -1))
    hidden = tf.nn.relu(tf.nn.bias_add(features @ weights.T, arrays["dense.bias"]))
    return tf.sigmoid(tf.nn.bias_add(hidden @ arrays["output.weight"].T, arrays["output.bias"]))


if __name__ == "__main__":
    # Otherwise the collector walks TensorFlow's objects again and again, and once more at exit.
    gc.freeze()
    for input_path, output_path in batched(sys.argv[1:], 2, strict=True):
        Path(output_path).write_bytes(convert_network(np.load(input_path)))
