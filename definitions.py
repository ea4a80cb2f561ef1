"""Dagster's entry: the assets, jobs and schedules of the home that WARDWATCH_HOME names."""

import os
from pathlib import Path

from jobs.definitions import build_definitions, build_setup_definitions
from wardwatch.cli import tune_garbage_collector
from wardwatch.storage.home import CONFIG_FILE, Home

tune_garbage_collector()
has_home = bool(os.environ.get("WARDWATCH_HOME")) or Path(CONFIG_FILE).exists()
defs = build_definitions(Home()) if has_home else build_setup_definitions()
