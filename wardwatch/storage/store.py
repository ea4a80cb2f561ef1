"""A store of versions, with one catalog that points at the current version of each key.

Writers take a lock to swap the catalog. Readers take none: its versions are complete and immutable.
"""

import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wardwatch.core.errors import DamagedFileError, WardwatchError
from wardwatch.core.files import TemporaryDirectoryPool, fsync_path, read_json, write_atomically
from wardwatch.storage.integrity import measure_file_sizes
from wardwatch.storage.locks import hold_exclusive_lock, hold_shared_lock
from wardwatch.storage.versions import MERGED_DIRECTORY, VERSION_FILE, ArtifactVersion, BuildSpec

log = logging.getLogger(__name__)

_VERSION_ID_PATTERN = "[0-9a-f]" * 16
_CATALOG_REMEDY = (
    "Restore it from a backup, or delete it and run `wardwatch run`, "
    "which publishes the stored versions again."
)


@dataclass(frozen=True)
class ArtifactStore:
    root: Path

    def read_catalog(self) -> dict[str, str]:
        """The id of each key's current version."""
        file = self.root / "catalog.json"
        catalog = read_json(file, _CATALOG_REMEDY) if file.exists() else {}
        if not isinstance(catalog, dict):
            raise DamagedFileError(file, _CATALOG_REMEDY)
        return catalog

    def find(self, key: str, version_id: str) -> ArtifactVersion | None:
        directory = self.root / key / version_id
        return ArtifactVersion.read(directory) if directory.is_dir() else None

    def find_intact(self, key: str, version_id: str) -> ArtifactVersion | None:
        """Return None for a damaged version too, so that the caller builds it again."""
        try:
            if version := self.find(key, version_id):
                version.verify_files()
        except DamagedFileError as error:
            log.warning("%s: rebuilding, because %s is missing or damaged", key, error.args[0])
            return None
        return version

    def find_current(self, key: str) -> ArtifactVersion | None:
        """Return None if `key` is not published, or its version is damaged."""
        version_id = self.read_catalog().get(key)
        return self.find_intact(key, version_id) if version_id else None

    def list_versions(self, key: str = "*/*") -> list[ArtifactVersion]:
        """Every stored version of the keys that match, oldest first."""
        versions = []
        for directory in self.root.glob(f"{key}/{_VERSION_ID_PATTERN}"):
            try:
                versions.append(ArtifactVersion.read(directory))
            except DamagedFileError:
                if directory.exists():  # Otherwise it was pruned a moment ago.
                    raise
        return sorted(versions, key=lambda version: version.created_at)

    def get_current(self, key: str) -> ArtifactVersion:
        return self.read_snapshot([key])[key]

    def read_snapshot(self, keys: Iterable[str]) -> dict[str, ArtifactVersion]:
        """The current versions of several keys, as they stood at one moment."""
        catalog, requested_keys = self.read_catalog(), list(keys)
        if missing := [key for key in requested_keys if key not in catalog]:
            raise WardwatchError(f"Not built yet: {', '.join(missing)}. Materialize that first.")
        versions = {key: ArtifactVersion.read(self.root / key / catalog[key]) for key in requested_keys}
        for version in versions.values():
            version.verify_files()
        return versions

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Makes a second run wait for the first, and then find its work done. Also waits for a purge."""
        with (
            hold_shared_lock(self._writers_lock_file),
            FileLock(self.root / "locks" / f"{name.replace('/', '.')}.lock"),
        ):
            yield

    @contextmanager
    def exclude_writers(self) -> Iterator[None]:
        """Make `lock` wait in every other thread and process. Raise BlockingIOError if one holds a lock."""
        # Opening a temporary directory also removes those of killed writers.
        with hold_exclusive_lock(self._writers_lock_file), self._staging_area.create_directory():
            yield

    def has_held_lock(self, prefix: str = "") -> bool:
        """Whether a process holds the lock of a key with this `prefix`. A kill releases its locks."""
        try:
            for file in self.root.glob(f"locks/{prefix}*.lock"):
                with FileLock(file, timeout=2):
                    pass
        except Timeout:
            return True
        return False

    def commit_version(
        self,
        temporary_path: Path,
        spec: BuildSpec,
        metadata: dict[str, Any],
        created_at: str = "",
        shared_files: Mapping[str, Path] | None = None,
    ) -> ArtifactVersion:
        """Move a finished directory into the store. Nothing reads it until it is published.

        It replaces a damaged directory of the same version. `shared_files` are other versions' files, by
        the name under which this one has them too.
        """
        created_at = created_at or datetime.now(UTC).isoformat(timespec="milliseconds")
        record: dict[str, Any] = {"recipe": asdict(spec), "created_at": created_at, "facts": metadata}
        (temporary_path / VERSION_FILE).unlink(missing_ok=True)
        directory = self.root / spec.key / spec.id
        directory.parent.mkdir(parents=True, exist_ok=True)
        # The temporary path may be on another file system, from which a move is not atomic.
        with self._staging_area.create_directory() as staging_directory:
            staged_path = Path(shutil.move(temporary_path, staging_directory))
            for name, file in (shared_files or {}).items():
                _share_file(file, staged_path / name)
            record["file_sizes"] = measure_file_sizes(staged_path)
            (staged_path / VERSION_FILE).write_text(
                json.dumps(record, indent=1, default=_convert_numpy_scalar), encoding="utf-8"
            )
            for path in [*staged_path.rglob("*"), staged_path]:
                fsync_path(path)
            with suppress(FileNotFoundError):
                directory.rename(staging_directory / "damaged")
            staged_path.rename(directory)
        fsync_path(directory.parent)
        return ArtifactVersion.read(directory)

    def publish(self, versions: Sequence[ArtifactVersion]) -> None:
        """Make these versions current, all at once."""
        with self.lock("catalog"):
            before = self.read_catalog()
            after = before | {version.key: version.id for version in versions}
            for version in versions:
                if not version.directory.is_dir():
                    raise WardwatchError(f"This version of {version.key} was just removed. Run again.")
                for key, version_id in version.spec.inputs.items():
                    if after.get(key, version_id) != version_id:
                        raise WardwatchError(
                            f"Another run replaced {key} while {version.key} was built from it."
                        )
            self._write_catalog(before, after)

    def unpublish(self, key: str) -> None:
        with self.lock("catalog"):
            before = self.read_catalog()
            self._write_catalog(
                before, {other: version_id for other, version_id in before.items() if other != key}
            )

    def delete(self, version: ArtifactVersion) -> bool:
        """Remove a version and its check results, unless it is current."""
        with self._staging_area.create_directory() as staging_directory, self.lock("catalog"):
            if self.read_catalog().get(version.key) == version.id or not version.directory.is_dir():
                return False
            shutil.rmtree(version.merged_directory, ignore_errors=True)
            version.directory.rename(staging_directory / "deleted")
        shutil.rmtree(self.root / version.key / "checks" / version.id, ignore_errors=True)
        return True

    def delete_merged_copies(self) -> None:
        """Remove what `get_table_path` has written, unless a step is running and may be reading it."""
        if directories := list(self.root.glob(f"*/*/{MERGED_DIRECTORY}")):
            with suppress(BlockingIOError), self.exclude_writers():
                for directory in directories:
                    shutil.rmtree(directory, ignore_errors=True)

    @property
    def _writers_lock_file(self) -> Path:
        return self.root / "locks" / "writers"

    @property
    def _staging_area(self) -> TemporaryDirectoryPool:
        return TemporaryDirectoryPool(self.root / ".in_transit")

    def _write_catalog(self, before: dict[str, str], after: dict[str, str]) -> None:
        if after != before:
            # Pruning reads the directory's mtime as the time when it stopped being current.
            for key, version_id in before.items() - after.items():
                with suppress(FileNotFoundError):
                    os.utime(self.root / key / version_id)
            write_atomically(self.root / "catalog.json", json.dumps(after, indent=1, sort_keys=True))


def _share_file(file: Path, destination: Path) -> None:
    destination.parent.mkdir(exist_ok=True)
    try:
        destination.hardlink_to(file)
    except OSError:  # Some network file systems have no hard links.
        shutil.copyfile(file, destination)


def _convert_numpy_scalar(numpy_scalar: Any) -> float:
    return numpy_scalar.item()
