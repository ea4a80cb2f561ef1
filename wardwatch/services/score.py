"""Scores new raw files with a study's promoted model."""

import logging
from pathlib import Path

import pandas as pd

from wardwatch.checks.gate.validation import validate_scoring_inputs
from wardwatch.config.study_sources import resolve_study
from wardwatch.core.pooled_ids import SOURCE_COLUMN
from wardwatch.monitoring.drift import compute_batch_drift, report_drift
from wardwatch.registry import audit
from wardwatch.registry.state import RegistryState
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_promoted_model, list_pooled_sources
from wardwatch.studies.contract import compute_scores
from wardwatch.transform.compiled_queries import open_query_runner

log = logging.getLogger(__name__)


def score_files(
    home: Home, study: str, files: Path | str, reason: str = "", source_name: str | None = None
) -> pd.DataFrame:
    """`files` are laid out as the study's source is, or as `source_name` is, and need no labels."""
    member = resolve_study(home.config, study, source_name)
    model = get_promoted_model(home, study)
    with open_query_runner(home, model, member.source, Path(files)) as tables:
        validate_scoring_inputs(home.config.gate, member, model, tables)
        scores = compute_scores(study, model, tables)
        drift = compute_batch_drift(model, scores, tables)
    if not drift.passed:
        log.warning("Warning: this batch differs from the training data: %s", drift)
        report_drift(home, study, drift, "a scored batch")
    if model.id in RegistryState.read(home, study).flagged:
        log.warning("Warning: the model was built from data that has since been purged. Retrain it.")
    drifted = [expectation.subject for expectation in drift.failed]
    audit.record_action(home, "scored", reason, study=study, model=model.id, rows=len(scores), drift=drifted)
    scores = scores.assign(model_version=model.id)
    if list_pooled_sources(model.spec):
        scores[SOURCE_COLUMN] = member.source.name
    return scores.assign(synthetic_model=True) if model.metadata["synthetic"] else scores
