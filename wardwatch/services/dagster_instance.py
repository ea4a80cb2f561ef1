"""The settings of a home's Dagster instance."""

import json
import os
from pathlib import Path
from typing import Any

from wardwatch.core.files import write_atomically
from wardwatch.storage.home import Home


def prepare_instance(home: Home) -> Path:
    """Write dagster.yaml, and point this process and its children at it and at the home."""
    directory = home.path / "dagster"
    settings: dict[str, Any] = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},  # a form that sends an email address to Dagster
        # Library output may contain patient values, so Dagster does not capture it.
        "compute_logs": {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        },
        "python_logs": {"managed_python_loggers": ["wardwatch"], "python_log_level": "INFO"},
        "run_coordinator": {"module": "wardwatch.web.run_coordinator", "class": "UserRunCoordinator"},
        # A sensor ticks half a million times a year.
        "retention": {"sensor": {"purge_after_days": {"skipped": 7}}},
        # Ends runs that die while starting or canceling. The sensor dead_runs covers started ones.
        "run_monitoring": {"enabled": True, "start_timeout_seconds": 600, "cancel_timeout_seconds": 600},
    }
    if url := home.config.operations.postgres_url:
        # Passed by name, so that a password in it reaches neither Dagster's UI nor Redis.
        os.environ["WARDWATCH_POSTGRES_URL"] = url.replace("postgresql://", "postgresql+psycopg2://", 1)
        settings["storage"] = {"postgres": {"postgres_url": {"env": "WARDWATCH_POSTGRES_URL"}}}
    else:
        settings["event_log_storage"] = {
            "module": "wardwatch.cli._event_log",
            "class": "EventLog",
            "config": {"base_dir": str(directory / "history" / "runs")},
        }
    # JSON is valid YAML.
    write_atomically(directory / "dagster.yaml", json.dumps(settings, indent=1))
    os.environ.update(DAGSTER_HOME=str(directory), WARDWATCH_HOME=str(home.path))
    return directory
