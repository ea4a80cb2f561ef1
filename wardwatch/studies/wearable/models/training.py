"""Trains the network on torch, on a GPU where there is one."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch.optim.adamw import adamw

from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.studies.wearable.cohort import sample_balanced_rows
from wardwatch.studies.wearable.device import Windows
from wardwatch.studies.wearable.models.network import FloatNetwork, dequantize_levels
from wardwatch.studies.wearable.resolved_settings import ResolvedSettings, TrainingSettings

WARMUP_FRACTION = 0.15
ADAM_OPTIONS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}


class Batches(NamedTuple):
    """The last row of each training window and its target from 0 to 1, of shape (steps, batch_size)."""

    rows: np.ndarray
    targets: np.ndarray


def sample_batches(
    positives: np.ndarray, negatives: np.ndarray, step_count: int, config: ResolvedSettings
) -> Batches:
    """Return class-balanced batches whose targets are the labels."""
    rng = np.random.default_rng(config.seed)
    rows, labels = zip(
        *(
            sample_balanced_rows(positives, negatives, config.training.batch_size, rng)
            for _ in range(step_count)
        ),
        strict=True,
    )
    return Batches(np.array(rows), np.array(labels, np.float32))


def train_network(windows: Windows, batches: Batches, config: ResolvedSettings) -> FloatNetwork:
    """Return the trained network in evaluation mode."""
    settings, sampling, rng = config.training, config.sampling, np.random.default_rng(config.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(config.seed)
    network = FloatNetwork(config.architecture, sampling.window, sampling.planes, settings.dropout).to(device)
    # The class `torch.optim.AdamW` imports torch's compiler, which takes seconds.
    weights = list(network.parameters())
    moments = [[torch.zeros_like(weight) for weight in weights] for _ in range(2)]
    step_counters = [torch.zeros((), device=device) for _ in weights]
    for step, (rows, targets) in enumerate(zip(*batches, strict=True), 1):
        batch = _add_jitter(dequantize_levels(windows.get_windows(rows)), settings, rng)
        logits = network(torch.from_numpy(batch).to(device))
        network.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(targets).to(logits)
        ).backward()
        with torch.no_grad():
            adamw(
                weights,
                [weight.grad for weight in weights],
                *moments,
                max_exp_avg_sqs=[],
                state_steps=step_counters,
                fused=True,
                lr=settings.learning_rate * _compute_schedule_factor(step / len(batches.rows)),
                weight_decay=settings.weight_decay,
                **ADAM_OPTIONS,
            )
    return network.eval()


def _compute_schedule_factor(progress: float) -> float:
    """Return the fraction of the peak learning rate: a linear warmup, then a cosine decay to 0."""
    if progress < WARMUP_FRACTION:
        return progress / WARMUP_FRACTION
    return (1 + math.cos(math.pi * (progress - WARMUP_FRACTION) / (1 - WARMUP_FRACTION))) / 2


def _add_jitter(batch: np.ndarray, settings: TrainingSettings, rng: np.random.Generator) -> np.ndarray:
    """Perturb `batch` in place, which limits overfitting. Imputed values, which are 0, stay unchanged."""
    signs = batch[:, :, :: batch.shape[2] // len(VITAL_SIGNS)]
    bias = rng.standard_normal((len(batch), 1, len(VITAL_SIGNS)), np.float32) * settings.sensor_bias
    noise = rng.standard_normal(signs.shape, np.float32) * settings.sensor_noise
    signs += (bias + noise) * (signs != 0)
    return batch
