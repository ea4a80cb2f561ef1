"""Lists and opens the files in a directory or archive, with limits on their uncompressed size."""

import bz2
import io
import lzma
import mmap
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, starmap
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from isal import igzip, isal_zlib

from wardwatch.core.errors import InputError
from wardwatch.readers import limits
from wardwatch.readers.limits import MIB, check_compression_ratio

EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".psv", ".txt", ".dat", ".parquet", *EXCEL_SUFFIXES)

_TAR_OPENERS: dict[str, Callable[..., Any]] = {
    ".tar.gz": igzip.open,
    ".tgz": igzip.open,
    ".tar.bz2": bz2.open,
    ".tar.xz": lzma.open,
}
TAR_SUFFIXES = (".tar", *_TAR_OPENERS)
_CORRUPTION_ERRORS: tuple[type[Exception], ...] = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    isal_zlib.error,  # type: ignore[assignment]  # Its stub declares an instance, not a class.
    igzip.BadGzipFile,
    zipfile.BadZipFile,
    tarfile.TarError,
)


@dataclass(frozen=True)
class InputFile:
    """A file on disk or in an archive. `size` is its stored size in bytes."""

    name: str
    size: int
    open_raw: Callable[[], Any]

    @property
    def suffix(self) -> str:
        return "." + self.name.lower().removesuffix(".gz").rpartition(".")[2]

    @property
    def stem(self) -> str:
        base_name = self.name.rpartition("/")[2]
        return base_name.rsplit(".", 2 if base_name.lower().endswith(".gz") else 1)[0]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _translate_io_errors(self.name), self.open_raw() as raw_stream:
            yield (
                _open_decompressed(igzip.open, raw_stream, self)
                if self.name.lower().endswith(".gz")
                else raw_stream
            )

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Seeking in compressed data decompresses it again from the start, so such a file is copied first."""
        with self.open() as stream, ExitStack() as stack:
            is_compressed = self.name.lower().endswith(".gz") or isinstance(stream, zipfile.ZipExtFile)
            yield stack.enter_context(_copy_to_temporary_file(stream)) if is_compressed else stream

    def read(self, max_bytes: int) -> bytes:
        with self.open() as stream:
            content = bytearray()
            while block := stream.read(MIB // 16):
                content += block
                if len(content) > max_bytes:
                    raise InputError(
                        f"{self.name}: over the limit of {max_bytes // MIB} MiB for such a file."
                    )
        return bytes(content)


def list_files(
    path: Path,
    suffixes: Sequence[str] = TABLE_SUFFIXES,
    expand_file: Callable[[Path, str], Iterable[InputFile]] | None = None,
) -> list[InputFile]:
    """List the files with one of `suffixes` in a directory, zip, tar or single file, sorted by name.

    `expand_file` replaces `expand_archive`, and is called with each file on disk and its relative name.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or directory.")
    entries = _walk_directory(path) if path.is_dir() else [(path, path.name)]
    candidates = chain.from_iterable(starmap(expand_file or expand_archive, entries))
    files = []
    for file_count, file in enumerate(candidates, 1):
        if file_count > limits.MAX_FILE_COUNT:
            raise InputError(f"{path}: contains more than the limit of {limits.MAX_FILE_COUNT:,} files.")
        if file.suffix in suffixes and not any(map(_is_ignored_file, file.name.split("/"))):
            files.append(file)
    if not files:
        raise InputError(f"{path}: found no file ending in {', '.join(suffixes)}.")
    return sorted(files, key=lambda file: get_natural_sort_key(file.name))


def get_natural_sort_key(name: str) -> tuple[list[str], str, str]:
    """Return a natural sort key: `a.csv`, `a (2).csv`, `a (10).csv`, then files in subdirectories."""
    *directories, base_name = re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()).split("/")
    return directories, base_name.removesuffix(".gz").rpartition(".")[0], name


def _is_ignored_file(path_component: str) -> bool:
    """Match dotfiles, Excel's lock files and the directory that macOS adds to a zip."""
    return path_component.startswith((".", "~$")) or path_component == "__MACOSX"


def _walk_directory(directory: Path, prefix: str = "") -> Iterator[tuple[Path, str]]:
    with _translate_io_errors(str(directory)), os.scandir(directory) as entries:
        included_entries = [entry for entry in entries if not _is_ignored_file(entry.name)]
    for entry in included_entries:
        path = Path(entry.path)
        if not entry.is_dir():
            yield path, prefix + entry.name
        elif not directory.resolve().is_relative_to(path.resolve()):  # skip symlink cycles
            yield from _walk_directory(path, f"{prefix}{entry.name}/")


def expand_archive(path: Path, name: str) -> Iterator[InputFile]:
    """Yield the members of a zip or tar, or else the file itself."""
    with _translate_io_errors(name):
        file = InputFile(name, path.stat().st_size, partial(path.open, "rb"))
        if name.lower().endswith(".zip"):
            yield from _iter_zip_members(path, file)
        elif name.lower().endswith(TAR_SUFFIXES):
            yield from _iter_tar_members(path, file)
        else:
            yield file


def _iter_zip_members(path: Path, file: InputFile) -> Iterator[InputFile]:
    archive = zipfile.ZipFile(path)
    members = [member for member in archive.infolist() if not member.is_dir()]
    check_compression_ratio(file.name, file.size, sum(member.file_size for member in members))
    for member in members:
        if member.flag_bits & 1:
            raise InputError(f"{file.name}: is protected by a password. Unpack it first.")
        yield InputFile(f"{file.name}/{member.filename}", member.compress_size, partial(archive.open, member))


def _iter_tar_members(path: Path, file: InputFile) -> Iterator[InputFile]:
    opener = next(
        (
            open_function
            for suffix, open_function in _TAR_OPENERS.items()
            if file.name.lower().endswith(suffix)
        ),
        None,
    )
    with (
        path.open("rb") as raw_stream,
        _copy_to_temporary_file(_open_decompressed(opener, raw_stream, file))
        if opener
        else raw_stream as tar_stream,
    ):
        archive = tarfile.TarFile(fileobj=tar_stream)
        # Unlike TarFile's streams, slices of a memory map can be read on several threads.
        content = memoryview(mmap.mmap(tar_stream.fileno(), 0, access=mmap.ACCESS_READ))
        for member in archive:
            if member.issparse():
                raise NotImplementedError
            if member.isfile():
                member_bytes = content[member.offset_data : member.offset_data + member.size]
                name = f"{file.name}/{member.name.removeprefix('./')}"
                yield InputFile(name, member.size, partial(pa.BufferReader, member_bytes))


def _copy_to_temporary_file(stream: IO[bytes]) -> IO[bytes]:
    """Copy to an anonymous temporary file, which is removed even if the process is killed."""
    temporary_file = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(stream, temporary_file, MIB)
    temporary_file.seek(0)
    return temporary_file


def _open_decompressed(opener: Callable[..., Any], raw_stream: IO[bytes], file: InputFile) -> IO[bytes]:
    """Check the compression ratio after each read, so that a decompression bomb fails early."""
    stream = opener(raw_stream)

    class RatioCheckedStream(io.RawIOBase):
        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            byte_count = stream.readinto(buffer)
            check_compression_ratio(file.name, min(raw_stream.tell(), file.size), stream.tell())
            return byte_count

    return io.BufferedReader(RatioCheckedStream())


@contextmanager
def _translate_io_errors(name: str) -> Iterator[None]:
    try:
        yield
    except _CORRUPTION_ERRORS:
        raise InputError(f"{name}: the file is truncated or corrupt. Copy or export it again.") from None
    except NotImplementedError:
        raise InputError(f"{name}: uses an unsupported compression method. Unpack it first.") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read ({error.strerror or 'damaged'}).") from None
