"""The home directory: one installation's settings, warehouse, models and results."""

import os
from functools import cached_property
from pathlib import Path

from wardwatch.config.loader import Config, read_config
from wardwatch.core.errors import WardwatchError
from wardwatch.core.files import TemporaryDirectoryPool, write_atomically
from wardwatch.core.memory import set_sql_memory_budget
from wardwatch.storage.fingerprints import FileDigests
from wardwatch.storage.migrations import FORMAT_FILE, FORMAT_VERSION, read_format_version
from wardwatch.storage.model_store import ModelStore
from wardwatch.storage.store import ArtifactStore

CONFIG_FILE = "wardwatch.toml"


class Home:
    def __init__(self, path: Path | str | None = None) -> None:
        """Open a home: `path`, or else WARDWATCH_HOME, or else the current directory."""
        self.path = Path(path or os.environ.get("WARDWATCH_HOME") or ".").expanduser().resolve()
        if not (self.path / CONFIG_FILE).is_file():
            raise WardwatchError(
                f"{self.path} has no {CONFIG_FILE}. Name another home with --home or WARDWATCH_HOME, "
                "or make one with `wardwatch init` or `wardwatch demo`."
            )
        self._check_format()
        if self.path.stat().st_mode & 0o077:
            self.path.chmod(0o700)
        self.warehouse = ArtifactStore(self.path / "warehouse")
        self.models = ModelStore(self.path / "models")
        self.results = self.path / "results"
        self.digests = FileDigests(self.path / "cache", home_path=self.path)

    @cached_property
    def config(self) -> Config:
        """Reading the settings also applies their memory budget to this process."""
        config = read_config(self.path / CONFIG_FILE)
        set_sql_memory_budget(config.operations.sql_memory_gb, config.operations.parallel_steps)
        return config

    @cached_property
    def scratch(self) -> TemporaryDirectoryPool:
        # A dedicated subdirectory, because every unlocked entry in it is removed.
        local = self.config.operations.scratch
        return TemporaryDirectoryPool(local / f"wardwatch-{os.getuid()}" if local else self.path / "scratch")

    def _check_format(self) -> None:
        marker = self.path / FORMAT_FILE
        if not marker.exists():
            write_atomically(marker, f"{FORMAT_VERSION}\n")
        elif (format_version := read_format_version(self.path)) not in map(str, range(1, FORMAT_VERSION + 1)):
            raise WardwatchError(
                f"{self.path} has storage format {format_version}, and this release reads formats 1 to "
                f"{FORMAT_VERSION}. Upgrade Wardwatch."
            )
