"""File operations that leave nothing half-written, even when the process is killed."""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wardwatch.core.errors import DamagedFileError


@contextmanager
def replace_atomically(file: Path) -> Iterator[Path]:
    """Yield a temporary path, which atomically replaces `file` when the block succeeds."""
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = file.with_name(f".{uuid.uuid4().hex}.{file.name}")
    try:
        temporary_path.touch(mode=0o600)
        yield temporary_path
        fsync_path(temporary_path)
        temporary_path.replace(file)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_atomically(file: Path, text: str) -> None:
    with replace_atomically(file) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def append_lines(file: Path, lines: Iterable[str]) -> None:
    """Append to a log, and force it to disk. The caller must hold the log's lock."""
    with file.open("a+b") as log:
        # A kill or a full disk can leave half a line, which was never an entry.
        if log.tell() and os.pread(log.fileno(), 1, log.tell() - 1) != b"\n":
            log.seek(0)
            log.truncate(log.read().rfind(b"\n") + 1)
        log.writelines(f"{line}\n".encode() for line in lines)
        log.flush()
        os.fsync(log.fileno())


def read_json(file: Path, remedy: str) -> Any:
    """Parse a stored file, or raise a DamagedFileError that ends with `remedy`."""
    try:
        return json.loads(file.read_bytes())
    except FileNotFoundError, ValueError:
        raise DamagedFileError(file, remedy) from None


def fsync_path(path: Path) -> None:
    """Force a file or a directory to disk, so that a power loss cannot leave a renamed file empty."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@dataclass(frozen=True)
class TemporaryDirectoryPool:
    """Temporary directories. Each is locked while in use, so those of killed runs can be removed."""

    root: Path

    @contextmanager
    def create_directory(self) -> Iterator[Path]:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._remove_abandoned()
        directory = self.root / uuid.uuid4().hex
        with FileLock(directory.with_suffix(".lock")):
            try:
                directory.mkdir()
                yield directory
            finally:
                _remove_directory(directory)

    def _remove_abandoned(self) -> None:
        for directory in filter(Path.is_dir, self.root.iterdir()):
            with suppress(Timeout), FileLock(directory.with_suffix(".lock"), blocking=False):
                _remove_directory(directory)


def _remove_directory(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.with_suffix(".lock").unlink(missing_ok=True)
