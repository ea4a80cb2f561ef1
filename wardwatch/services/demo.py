"""A home of synthetic raw files, each in its source's real layout."""

import tomllib
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import tomli_w

from wardwatch.core.errors import WardwatchError
from wardwatch.core.files import write_atomically
from wardwatch.registry.state import lock_registry_state
from wardwatch.services.results_index import write_results_index
from wardwatch.storage.home import CONFIG_FILE, Home
from wardwatch.storage.models import find_model
from wardwatch.studies.contract import load_study_plugin

_CONFIG_HEADER = "# Written by `wardwatch demo`. Every source here is synthetic.\n"
REPLAYED_STUDY = "ward"
# A day with several onsets in the synthetic hospital. Each tick also logs the hours since the one before.
REPLAY_TIMES = (datetime(2023, 7, 9, 20, tzinfo=UTC), datetime(2023, 7, 10, 20, tzinfo=UTC))


def create_demo_home(directory: Path, studies: Sequence[str], scale: int = 1) -> Home:
    """Add missing `studies` to the demo in `directory`. Raise for any other non-empty directory."""
    file = directory / CONFIG_FILE
    if not directory.exists() or not any(directory.iterdir()):
        write_atomically(file, _CONFIG_HEADER)
    if not file.exists() or not file.read_text(encoding="utf-8").startswith(_CONFIG_HEADER):
        raise WardwatchError(f"{directory} is neither empty nor a demo. Name a new directory.")
    config: dict[str, Any] = {"sources": {}, "studies": {}} | tomllib.loads(file.read_text(encoding="utf-8"))
    for study in studies:
        if study not in config["studies"]:
            study_config = load_study_plugin(study).write_demo_data(directory, scale)
            config["sources"] |= {
                name: {**raw_settings, "synthetic": True}
                for name, raw_settings in study_config["sources"].items()
            }
            config["studies"] |= study_config["studies"]
            write_atomically(file, f"{_CONFIG_HEADER}\n{tomli_w.dumps(config)}")
    return Home(directory)


def replay_monitoring(home: Home) -> Path | None:
    """Replay a few ticks of the ward study once, and return its worklist if the demo has that study."""
    from wardwatch.monitoring.prediction_log import MonitoringFiles
    from wardwatch.services.monitor import run_tick
    from wardwatch.services.monitoring_results import update_report

    if REPLAYED_STUDY not in home.models.read_catalog():
        return None
    files = MonitoringFiles(home, REPLAYED_STUDY)
    if not files.ticks.path.exists():
        for time in REPLAY_TIMES:
            run_tick(home, REPLAYED_STUDY, time)
        update_report(home, REPLAYED_STUDY, labels_as_of=datetime.now(UTC))
    return files.worklist


def promote_held_model(home: Home, study: str) -> str | None:
    """Promote a held first model of synthetic data, and return the recorded reason.

    The demo's cohorts are too small for every model to beat its baseline, but `score` needs one.
    """
    with lock_registry_state(home, study) as state:
        version_id = state.last_judged
        if state.promoted or not version_id or state.get_status(version_id) != "held":
            return None
        model = find_model(home, study, version_id)
        if not model.metadata["synthetic"]:
            return None
        reason = f"The demo promoted this held model so that it can score. {state.decisions[model.id].reason}"
        state.promote(model, reason)
    write_results_index(home)
    return reason
