"""What an asset declares, so that Dagster shows it as stale once its settings, code or files change."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wardwatch.storage.fingerprints import compute_file_signature, compute_fingerprint, serialize_settings
from wardwatch.storage.home import Home
from wardwatch.web.tags import FILE_SIGNATURE_TAG, WATCHED_PATHS_KEY


@dataclass(frozen=True)
class AssetVersioning:
    code_version: str
    """Covers the settings and the code, but no file's content, so that loading it reads no data."""
    watched_paths: list[Path]
    """Absolute, or relative to the home."""

    @classmethod
    def from_settings(cls, settings: Any, *code_digests: str) -> AssetVersioning:
        paths: list[Path] = []
        serialized_settings = serialize_settings(settings, paths.append)
        return cls(compute_fingerprint([serialized_settings, code_digests]), paths)

    @property
    def metadata(self) -> dict[str, Any]:
        return {WATCHED_PATHS_KEY: list(map(str, self.watched_paths))} if self.watched_paths else {}

    def build_tags(self, home: Home) -> dict[str, str]:
        """Call it before reading the files, so that a change during the step leaves the asset stale."""
        paths = [home.path / path for path in self.watched_paths]
        return {FILE_SIGNATURE_TAG: compute_file_signature(paths)} if paths else {}
