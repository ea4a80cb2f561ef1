"""Lets a cache answer the reads of any source's landing code, which needs no knowledge of it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import pyarrow as pa

from wardwatch.readers import files
from wardwatch.readers.columns import ColumnSpec, FileFormat
from wardwatch.readers.files import TABLE_SUFFIXES, InputFile
from wardwatch.readers.header import Header

type NamedBatches = Iterator[tuple[str, pa.Table]]


@dataclass(frozen=True)
class ReadRequest:
    """The arguments that, with the file's content, determine the result of a read."""

    file: InterceptedFile
    columns: Sequence[ColumnSpec]
    format: FileFormat
    row_filter: Mapping[str, Collection[object]]


@dataclass(frozen=True)
class Parser:
    """A source's own parser, which reads many files at a time."""

    parse_files: Callable[[Sequence[InputFile]], NamedBatches]
    """Yields batches with their table's name. A row depends only on its `source_file` and on `settings`."""
    settings: object
    describe_links: Callable[[str, pa.Table], pa.Table | None] | None = None
    """For rows that refer to one another. For each row of a batch, it returns:

    - `patient_key`: the id or an alias of its patient;
    - `resource_key`: its own key, if it is about a patient but names none;
    - `keys`: the list of the keys that it has or refers to.

    It returns None for a batch that is about no patient.
    """

    def read_batches(self, files: Sequence[InputFile]) -> NamedBatches:
        """The batches of one table are in the order of `files`."""
        if intercepted := [file for file in files if isinstance(file, InterceptedFile)]:
            return intercepted[0].interceptor.read_parsed_batches(self, intercepted)
        return self.parse_files(files)


class ReadInterceptor(Protocol):
    """Each `raw_batches` is lazy: the file is opened only if it is iterated."""

    def list_files(self, path: Path, suffixes: Sequence[str]) -> list[InputFile]:
        """Return either all files as `InterceptedFile`s, or none."""

    def read_header(self, request: ReadRequest, read_raw: Callable[[], Header]) -> Header: ...

    def read_batches(self, request: ReadRequest, raw_batches: Iterator[pa.Table]) -> Iterator[pa.Table]: ...

    def read_reference_rows(self, request: ReadRequest, raw_batches: Iterator[pa.Table]) -> pa.Table:
        """`raw_batches` has all rows of the file, whatever the request's `row_filter`."""

    def read_parsed_batches(self, parser: Parser, files: Sequence[InterceptedFile]) -> NamedBatches: ...


@dataclass(frozen=True, kw_only=True)
class InterceptedFile(InputFile):
    """The file carries its interceptor, because a context variable does not reach a landing's threads."""

    interceptor: ReadInterceptor
    key: str
    """A digest of the file's name and content."""


active_interceptor: ContextVar[ReadInterceptor | None] = ContextVar("active_interceptor", default=None)


def list_files(path: Path, suffixes: Sequence[str] = TABLE_SUFFIXES) -> list[InputFile]:
    """List the files with one of `suffixes` in a directory, zip, tar or single file, sorted by name."""
    return (active_interceptor.get() or files).list_files(path, suffixes)
