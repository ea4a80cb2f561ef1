"""Adapts the vocabulary files that OHDSI's Athena distributes to the reader.

They are tab-separated and unquoted, and a concept's name may start with a quotation mark that never closes.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

from wardwatch.readers import InputFile


def remove_quotes(file: InputFile) -> InputFile:
    """Return `file` with spaces for its quotation marks if it is tab-separated, and otherwise unchanged."""
    with file.open() as stream:
        if not stream.read(11).lower().endswith(b"concept_id\t"):
            return file

    @contextmanager
    def open_unquoted() -> Iterator[IO[bytes]]:
        with file.open() as stream:
            yield io.BufferedReader(_UnquotedStream(stream))

    return replace(file, name=file.name.removesuffix(".gz"), open_raw=open_unquoted)


class _UnquotedStream(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer)).replace(b'"', b" ")
        buffer[: len(block)] = block
        return len(block)
