"""Digests of settings and of users' files."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from wardwatch.core.errors import DamagedFileError, InputError
from wardwatch.core.files import read_json, write_atomically

log = logging.getLogger(__name__)


def compute_fingerprint(value: object) -> str:
    text = json.dumps(to_jsonable_python(value), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class FileDigests:
    """SHA-256 of files, read again only when their size or times have changed."""

    cache: Path
    home_path: Path
    reads_content: bool = True
    """If false, a digest covers only the size and times: enough to notice a change during one command."""

    def compute_file_digests(self, path: Path) -> dict[str, str]:
        """The digest of each file at or below `path`, by its relative name."""
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if self.home_path.is_relative_to(path.resolve()):
            raise InputError(f"{path} contains the home directory. Keep raw files in a separate directory.")
        cache_file = self.cache / f"digests-{compute_fingerprint(str(path))}.json"
        cached = _read_cache(cache_file)
        digests, entries = {}, {}
        for name, file in sorted(_list_files(path).items()):
            cache_key = _compute_cache_key(file)
            digests[name] = entries[cache_key] = cached.get(cache_key) or (
                _hash_file(file) if self.reads_content else cache_key
            )
        if entries != cached:
            write_atomically(cache_file, json.dumps(entries))
        return digests

    def clear_cache(self) -> None:
        for file in self.cache.glob("*digests-*.json"):
            file.unlink(missing_ok=True)

    def serialize_settings(self, settings: Any) -> Any:
        """Settings as JSON values, with each path replaced by a digest of its contents."""
        return serialize_settings(
            settings, lambda path: f"files:{compute_fingerprint(self.compute_file_digests(path))}"
        )


def serialize_settings(settings: Any, serialize_path: Callable[[Path], Any]) -> Any:
    if isinstance(settings, Path):
        return serialize_path(settings)
    if isinstance(settings, BaseModel | dict):
        return {
            str(name): serialize_settings(value, serialize_path) for name, value in dict(settings).items()
        }
    if isinstance(settings, list | tuple):
        return [serialize_settings(value, serialize_path) for value in settings]
    if isinstance(settings, set | frozenset):
        return serialize_settings(sorted(settings), serialize_path)
    return to_jsonable_python(settings)


def read_file_statuses(path: Path) -> dict[str, os.stat_result]:
    """Return the status of each file that `compute_file_digests` covers, by its relative name."""
    return {name: os.stat(file) for name, file in _list_files(path).items()}  # noqa: PTH116


def compute_file_signature(paths: Iterable[Path]) -> str:
    """Fingerprint the names, sizes and modification times of files, without reading them."""
    try:
        statuses = list(map(read_file_statuses, paths))
    except OSError:  # A delivery is being moved.
        return "unreadable"
    return compute_fingerprint(
        [{name: [status.st_size, status.st_mtime_ns] for name, status in files.items()} for files in statuses]
    )


def _list_files(path: Path) -> dict[str, str]:
    if path.is_file():
        return {path.name: str(path)}
    files: dict[str, str] = {}
    for directory, subdirectories, names in os.walk(path, followlinks=True):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        prefix = "".join(f"{part}/" for part in Path(directory).relative_to(path).parts)
        files |= {prefix + name: f"{directory}/{name}" for name in names if not name.startswith(".")}
    return files


def _read_cache(file: Path) -> dict[str, str]:
    try:
        entries = read_json(file, "It is only a cache, and is being rebuilt.") if file.exists() else {}
    except DamagedFileError as error:
        log.warning("%s", error)
        return {}
    return entries if isinstance(entries, dict) else {}


def _compute_cache_key(file: str) -> str:
    """The path is hashed, because a file's name can be a patient's id."""
    # Plain strings, since pathlib doubles the cost on tens of thousands of files.
    status = os.stat(file)  # noqa: PTH116
    stamp = f"{file}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return hashlib.sha256(os.fsencode(stamp)).hexdigest()[:32]


def _hash_file(file: str) -> str:
    with open(file, "rb") as stream:  # noqa: PTH123
        return hashlib.file_digest(stream, "sha256").hexdigest()
