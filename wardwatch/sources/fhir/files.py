"""Streams NDJSON and JSON files as blocks of JSON texts, each with its file and row."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.core.errors import InputError
from wardwatch.readers import InputFile
from wardwatch.readers.limits import MIB

SUFFIXES = (".ndjson", ".jsonl", ".json")
BLOCK_BYTES = 8 * MIB
MAX_RESOURCE_BYTES = 64 * MIB
BLOCK_SCHEMA = pa.schema({"source_file": pa.string(), "source_row": pa.int64(), "content": pa.string()})
_WHITESPACE = re.compile(r"[ \t\r\n]*")


def build_row_error(file_name: str, row: int, reason: str) -> InputError:
    """A row is a line of NDJSON, or the number of an entry in a JSON file."""
    unit = "entry" if file_name.lower().removesuffix(".gz").endswith(".json") else "line"
    return InputError(f"{file_name}, {unit} {row}: {reason}.")


def read_blocks(files: Iterable[InputFile]) -> Iterator[pa.Table]:
    """Small files share a block, since each block costs several queries."""
    pending: list[pa.Table] = []
    byte_count = 0
    for file in files:
        with file.open() as stream:
            for block in (_read_documents if file.suffix == ".json" else _read_lines)(file.name, stream):
                pending.append(block)
                byte_count += block["content"].nbytes
                if byte_count >= BLOCK_BYTES // 2:
                    yield pa.concat_tables(pending)
                    pending, byte_count = [], 0
    if pending:
        yield pa.concat_tables(pending)


def _build_block(file_name: str, first_row: int, contents: pa.Array) -> pa.Table:
    rows = pa.arange(first_row, first_row + len(contents))
    return pa.table([pa.repeat(file_name, len(contents)), rows, contents], schema=BLOCK_SCHEMA)


def _read_lines(file_name: str, stream: IO[bytes]) -> Iterator[pa.Table]:
    first_line = 1
    while data := stream.read(BLOCK_BYTES):
        line_end = stream.readline(MAX_RESOURCE_BYTES)
        data = (data + line_end).removeprefix(codecs.BOM_UTF8)
        if len(line_end) == MAX_RESOURCE_BYTES:
            reason = f"is over the limit of {MAX_RESOURCE_BYTES // MIB} MiB"
            raise build_row_error(file_name, first_line + data.count(b"\n"), reason)
        lines = data.removesuffix(b"\n").split(b"\n")
        try:
            contents = pa.array(lines, pa.binary()).cast(pa.string())
        except pa.ArrowInvalid:
            index = next(
                index for index, line in enumerate(lines) if line.decode(errors="ignore").encode() != line
            )
            raise build_row_error(file_name, first_line + index, "is not UTF-8") from None
        is_blank = pc.match_substring_regex(contents, r"^\s*$")
        yield _build_block(file_name, first_line, contents).filter(pc.invert(is_blank))
        first_line += len(lines)


def _read_documents(file_name: str, stream: IO[bytes]) -> Iterator[pa.Table]:
    contents: list[str] = []
    first_row, character_count = 1, 0
    try:
        for content in _DocumentScanner(file_name, stream).iter_resources():
            contents.append(content)
            character_count += len(content)
            if character_count >= BLOCK_BYTES:
                yield _build_block(file_name, first_row, pa.array(contents))
                contents, first_row, character_count = [], first_row + len(contents), 0
    except UnicodeDecodeError:
        raise InputError(f"{file_name}: is not UTF-8.") from None
    yield _build_block(file_name, first_row, pa.array(contents, pa.string()))


class _DocumentScanner:
    """Splits a Bundle into Bundles of one entry, so that no parser has to load the whole document."""

    def __init__(self, file_name: str, stream: IO[bytes]) -> None:
        self._file_name = file_name
        self._stream = io.TextIOWrapper(stream, encoding="utf-8-sig")
        self._decoder = json.JSONDecoder()
        self._buffer = ""
        self._index = 0
        self._first_line = 1

    def iter_resources(self) -> Iterator[str]:
        """An object without `resourceType`, such as the manifest of an export, yields nothing."""
        while self._peek_character():
            members = {}
            for _ in self._iter_items("{", "}"):
                key, key_text = self._read_value()
                self._consume_character(":")
                if key == "entry":
                    for _ in self._iter_items("[", "]"):
                        yield f'{{"resourceType":"Bundle","entry":[{self._read_value()[1]}]}}'
                else:
                    members[key_text] = self._read_value()[1]
            if members.get('"resourceType"') not in (None, '"Bundle"'):
                yield "{" + ",".join(map(":".join, members.items())) + "}"

    def _iter_items(self, opening: str, closing: str) -> Iterator[None]:
        self._consume_character(opening)
        if self._peek_character() != closing:
            yield
            while self._peek_character() == ",":
                self._index += 1
                yield
        self._consume_character(closing)

    def _read_value(self) -> tuple[Any, str]:
        self._peek_character()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._index)
            except (ValueError, RecursionError) as error:
                error_index = getattr(error, "pos", self._index)
                if len(self._buffer) - self._index > MAX_RESOURCE_BYTES or not self._extend_buffer():
                    raise self._build_error(error_index) from None
            else:
                # A number at the end of the buffer may continue in the next block.
                if end < len(self._buffer) or not self._extend_buffer():
                    start, self._index = self._index, end
                    return value, self._buffer[start:end]

    def _peek_character(self) -> str:
        """Skip whitespace, and return the next character, or an empty string at the end of the file."""
        while True:
            whitespace = _WHITESPACE.match(self._buffer, self._index)
            self._index = whitespace.end() if whitespace else self._index
            if self._index < len(self._buffer) or not self._extend_buffer():
                return self._buffer[self._index : self._index + 1]

    def _consume_character(self, expected: str) -> None:
        if self._peek_character() != expected:
            raise self._build_error(self._index)
        self._index += 1

    def _extend_buffer(self) -> bool:
        if text := self._stream.read(BLOCK_BYTES):
            self._first_line += self._buffer.count("\n", 0, self._index)
            self._buffer, self._index = self._buffer[self._index :] + text, 0
        return bool(text)

    def _build_error(self, index: int) -> InputError:
        line = self._first_line + self._buffer.count("\n", 0, index)
        return InputError(
            f"{self._file_name}, line {line}: expected a JSON object "
            f"whose entries are valid JSON of at most {MAX_RESOURCE_BYTES // MIB} MiB each."
        )
