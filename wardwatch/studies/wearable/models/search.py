"""Searches for an architecture within a flash and RAM budget."""

import logging
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import tomli_w

from wardwatch.core.errors import WardwatchError
from wardwatch.metrics.scores import compute_auroc
from wardwatch.reporting.files import write_csv
from wardwatch.studies.wearable.architecture import Architecture
from wardwatch.studies.wearable.cohort import Split, select_scored_rows
from wardwatch.studies.wearable.device import Windows, is_signal_lost
from wardwatch.studies.wearable.matching import match_controls
from wardwatch.studies.wearable.models.alarm_rules import clip_negative_infinity, iter_run_minima
from wardwatch.studies.wearable.models.fitting import build_batches, fit_network
from wardwatch.studies.wearable.models.footprint import estimate_footprint
from wardwatch.studies.wearable.models.training import Batches
from wardwatch.studies.wearable.resolved_settings import FINAL_FOLD, ResolvedSettings, SearchSettings
from wardwatch.studies.wearable.series import VitalSeries

log = logging.getLogger(__name__)

MAX_BLOCKS = 5
# Candidates over the budget cost nothing, since they are never trained.
DRAWS_PER_TRIAL = 50


def search_architectures(
    series: VitalSeries, teacher_features_path: Path, config: ResolvedSettings, budget: SearchSettings
) -> pd.DataFrame:
    """Return the trained candidates, best first. The configured architecture is tried first, if it fits."""
    split = Split.from_series(series, config, FINAL_FOLD)
    batches = build_batches(split.get_series("training"), teacher_features_path, config)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=config.seed))
    results: dict[Architecture, dict] = {}
    for draw in range(budget.trials * DRAWS_PER_TRIAL):
        trial = study.ask() if draw else None
        architecture = _suggest_architecture(trial, config.sampling.window) if trial else config.architecture
        flash, ram = estimate_footprint(architecture, config.sampling)
        is_within_budget = flash <= budget.flash_kb * 1024 and ram <= budget.ram_kb * 1024
        if is_within_budget and architecture not in results:
            log.info("Training candidate %d of %d", len(results) + 1, budget.trials)
            score = _compute_validation_auroc(
                split, batches, config.model_copy(update={"architecture": architecture})
            )
            results[architecture] = {
                "auroc": score,
                "flash_bytes": flash,
                "ram_bytes": ram,
                **dict(architecture),
            }
        if trial:
            study.tell(trial, results[architecture]["auroc"] if is_within_budget else 0.0)
        if len(results) == budget.trials:
            break
    if not results:
        raise WardwatchError("No architecture fits the budget. Raise search.flash_kb or search.ram_kb.")
    return pd.DataFrame(results.values()).sort_values("auroc", ascending=False, kind="stable")


def write_results(trials: pd.DataFrame, directory: Path) -> dict[str, float]:
    """Writes every trial, and the best one as lines for wardwatch.toml."""
    write_csv(trials, directory / "trials.csv")
    best = trials.head(1).to_dict("records")[0]
    architecture = {name: best[name] for name in Architecture.model_fields}
    settings = tomli_w.dumps({"studies": {"wearable": {"architecture": architecture}}})
    (directory / "best.toml").write_text(settings, encoding="utf-8")
    return {"trials": len(trials), **{name: best[name] for name in ("auroc", "flash_bytes", "ram_bytes")}}


def _suggest_architecture(trial: optuna.Trial, window: int) -> Architecture:
    kernel = trial.suggest_int("kernel", 2, 5)
    pool = min(trial.suggest_int("pool", 2, 3), kernel)
    block_count = trial.suggest_int("blocks", 1, MAX_BLOCKS)
    while pool**block_count > window and block_count > 1:
        block_count -= 1
    growth = trial.suggest_int("dilation_growth", 1, 2)
    return Architecture(
        branches=trial.suggest_categorical("branches", (1, 2, 3, 6)),
        filters=tuple(trial.suggest_int(f"filters_{block}", 4, 48, log=True) for block in range(block_count)),
        dilations=tuple(growth**block for block in range(block_count)),
        kernel=kernel,
        pool=min(pool, window),
        dense_units=trial.suggest_int("dense_units", 8, 64, log=True),
    )


def _compute_validation_auroc(split: Split, batches: Batches, config: ResolvedSettings) -> float:
    """Compare cases with time-matched controls, so that time since admission cannot raise the AUROC."""
    network, inputs, _ = fit_network(split.get_series("training"), batches, config)
    validation, sampling = split.get_series("validation"), config.sampling
    rows, matched = select_scored_rows(validation, config), match_controls(validation, config)
    logits = network.predict_logits(Windows.from_series(validation, inputs), rows)
    masked_logits = np.where(is_signal_lost(validation, inputs, rows), -np.inf, logits)
    alarm = next(iter_run_minima(validation, rows, masked_logits, sampling.strides, sampling.first_sample))
    return compute_auroc(
        matched.is_case,
        clip_negative_infinity(
            alarm.compute_max_before_onset(matched, sampling.count_samples(config.horizon_hours))
        ),
    )
