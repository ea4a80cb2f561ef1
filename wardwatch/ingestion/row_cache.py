"""A cache of each raw file's converted rows, so that landing some patients parses only new files.

A source's cache is a directory with one SQLite file, and a Parquet file for each file of a reference table.
"""

import json
import shutil
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import cache, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.config.loader import Source
from wardwatch.core.errors import CACHE_REMEDY, DamagedFileError, InputError
from wardwatch.core.files import replace_atomically
from wardwatch.ingestion.landing import compute_landing_digest, land_files
from wardwatch.ingestion.patients import is_named_after_patient, read_withdrawn_ids
from wardwatch.ingestion.row_links import IN_LIST
from wardwatch.ingestion.row_store import (
    CHUNK_ROWS,
    OWNER_COLUMNS,
    PATIENT_COLUMNS,
    STAY_COLUMNS,
    EntryKey,
    RowStore,
    Selection,
    compute_text_digest,
)
from wardwatch.readers import ColumnSpec, FileFormat, InputFile, write_batches
from wardwatch.readers.columns import build_landed_schema
from wardwatch.readers.files import TAR_SUFFIXES, expand_archive, list_files
from wardwatch.readers.header import Header
from wardwatch.readers.interception import (
    InterceptedFile,
    NamedBatches,
    Parser,
    ReadRequest,
    active_interceptor,
)
from wardwatch.storage.code_version import compute_module_digest
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home

CACHE_DIRECTORY = "cache/rows"
_SCHEMA = (
    "create table if not exists answers (file text, request text, answer text, primary key (file, request))"
)


class RowCache:
    """A `ReadInterceptor` for the files that the source had when the cache was opened.

    No withdrawal could reach rows without a patient or stay id, so of those it keeps only reference tables.
    """

    def __init__(
        self,
        home: Home,
        source: Source,
        directory: Path,
        database: sqlite3.Connection,
        withdrawn_ids: set[str],
    ) -> None:
        self.database = database
        self.store = RowStore(database, withdrawn_ids)
        database.execute(_SCHEMA)
        self._home, self._source, self._directory, self._withdrawn_ids = (
            home,
            source,
            directory,
            withdrawn_ids,
        )
        self._digests = self._compute_digests()
        self._used_entries: set[int] = set()
        self._listed_files: set[str] = set()
        self._patient_ids: Collection[str] | None = None
        self._selection: Selection | None = None
        self._lock = threading.RLock()

    def land_patients(self, output_directory: Path, patient_ids: Collection[str] | None) -> dict[str, int]:
        """Run `land_files` on the rows of `patient_ids`, or of all patients if it is None.

        New files are cached whole. Linked patients, and those in tables that are not cached, may appear too.
        """
        self._patient_ids = patient_ids
        self._select_patients()
        self._used_entries.clear()
        previous_entries = set(self.store.entries.values())
        try:
            with active_interceptor.set(self):
                counts = land_files(self._source.kind, self._source.settings, output_directory)
        finally:
            digests = self._compute_digests()
            if not all(self._digests[path].items() <= digests[path].items() for path in digests):
                self._delete_unused(previous_entries, ())
                raise InputError(f"The files of {self._source.name} changed while they were read. Run again.")
        self._delete_unused(self._used_entries, self._listed_files)
        return counts

    def compute_files_fingerprint(self) -> str:
        return compute_fingerprint(list(self._digests.values()))

    def list_files(self, path: Path, suffixes: Sequence[str]) -> list[InputFile]:
        if (digests := self._digests.get(path)) is None:
            return list_files(path, suffixes)

        def expand_file(file_path: Path, name: str) -> Iterator[InputFile]:
            if name not in digests:  # It has just arrived, and is read the next time.
                return
            is_tar = name.lower().endswith(TAR_SUFFIXES)
            expand = partial(self._list_tar_members, digests[name]) if is_tar else expand_archive
            for file in expand(file_path, name):
                key = self._register_file(digests[name], file.name)
                yield InterceptedFile(**vars(file), interceptor=self, key=key)

        return list_files(path, suffixes, expand_file)

    def read_header(self, request: ReadRequest, read_raw: Callable[[], Header]) -> Header:
        """A mismatch is cached too, since a source may try several layouts on each file."""

        def read_answer() -> dict[str, Any] | str:
            with request.file.open():  # An unreadable file raises here, and is tried again next time.
                pass
            try:
                return asdict(read_raw())
            except InputError as error:
                return str(error)

        answer = self._read_answer(_compute_entry_key(request), read_answer)
        if isinstance(answer, str):
            raise InputError(answer)
        return Header(**answer)

    def read_batches(self, request: ReadRequest, raw_batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
        if not any(column.name in (*PATIENT_COLUMNS, *STAY_COLUMNS) for column in request.columns):
            yield from raw_batches
            return
        key = _compute_entry_key(request)
        with self._lock:
            if is_new := key not in self.store.entries:
                self.store.add_entries([key], ((key, "", rows) for rows in raw_batches))
        yield from (rows for _, rows in self._read_entries([key], is_indexed=not is_new))

    def read_reference_rows(self, request: ReadRequest, raw_batches: Iterator[pa.Table]) -> pa.Table:
        """The table is stored whole, since the filter changes with the patients that are landed."""
        digest = _compute_request_digest(tuple(request.columns), request.format, ())
        if not (path := self._directory / f"{request.file.key}-{digest}.parquet").exists():
            with replace_atomically(path) as temporary_path:
                empty_table = build_landed_schema(request.columns).empty_table()
                write_batches(chain([empty_table], raw_batches), temporary_path)
        return pq.read_table(
            path, filters=[(name, "in", values) for name, values in request.row_filter.items()]
        )

    def read_parsed_batches(self, parser: Parser, files: Sequence[InterceptedFile]) -> NamedBatches:
        request = compute_fingerprint(parser.settings)
        keys = {file.name: (file.key, request) for file in files}
        with self._lock:
            if new_files := [file for file in files if keys[file.name] not in self.store.entries]:
                batches = (
                    (keys[file_name], table_name, file_rows)
                    for table_name, rows in parser.parse_files(new_files)
                    for file_name, file_rows in _split_by_file(
                        self._add_owners(parser, table_name, rows), rows["source_file"]
                    )
                )
                self.store.add_entries([keys[file.name] for file in new_files], batches)
                self._select_patients()
        for table_name, rows in self._read_entries(keys.values(), is_indexed=True):
            yield table_name, rows.select([name for name in rows.column_names if name not in OWNER_COLUMNS])

    def _add_owners(self, parser: Parser, table_name: str, rows: pa.Table) -> pa.Table:
        if parser.describe_links is None:
            return rows
        patient_keys = owners = pa.nulls(len(rows), pa.string())
        if (links := parser.describe_links(table_name, rows)) is not None:
            patient_keys, owners = links["patient_key"], self.store.links.add_rows(links)
        # No withdrawal reaches a row without an owner, and its file may be named after a patient.
        file_names = pc.if_else(owners.is_valid(), rows["source_file"], None)
        rows = rows.set_column(rows.column_names.index("source_file"), "source_file", file_names)
        return rows.append_column(OWNER_COLUMNS[0], patient_keys).append_column(OWNER_COLUMNS[1], owners)

    def _read_entries(self, keys: Iterable[EntryKey], *, is_indexed: bool) -> NamedBatches:
        """`is_indexed` is false for an entry that was added after the selection was made."""
        selection = self._selection
        with self._lock:
            entries = [self.store.entries[key] for key in keys]
            self._used_entries.update(entries)
            if selection and is_indexed:
                chunks = [chunk for entry in entries for chunk in selection.chunks_by_entry.get(entry, ())]
            else:
                chunks = [chunk for entry in entries for chunk in self.store.list_chunks(entry)]
        for table_name, rows in _merge_small_batches(map(self._read_chunk, chunks)):
            yield table_name, selection.filter_rows(rows) if selection else rows

    def _read_chunk(self, chunk: int) -> tuple[str, pa.Table]:
        with self._lock:
            return self.store.read_chunk(chunk)

    def _select_patients(self) -> None:
        self._selection = None if self._patient_ids is None else self.store.select_patients(self._patient_ids)

    def _list_tar_members(self, digest: str, path: Path, name: str) -> list[InputFile]:
        """A tar has no index, so listing it reads all of it."""

        @cache
        def read_members() -> list[InputFile]:
            members = expand_archive(path, name)
            return [file for file in members if not is_named_after_patient(file.name, self._withdrawn_ids)]

        def open_member(index: int) -> Any:
            return read_members()[index].open_raw()

        listing = self._read_answer(
            (self._register_file(digest, name), "members"),
            lambda: [(file.name, file.size) for file in read_members()],
        )
        return [
            InputFile(name, size, partial(open_member, index)) for index, (name, size) in enumerate(listing)
        ]

    def _register_file(self, digest: str, name: str) -> str:
        self._listed_files.add(key := compute_text_digest(f"{digest}:{name}"))
        return key

    def _read_answer(self, key: EntryKey, compute_answer: Callable[[], Any]) -> Any:
        """Return the stored result of `compute_answer`, which is JSON."""
        with self._lock, self.database:
            query = "select answer from answers where file = ? and request = ?"
            if (row := self.database.execute(query, key).fetchone()) is None:
                row = [json.dumps(compute_answer())]
                self.database.execute("insert into answers values (?, ?, ?)", [*key, *row])
        return json.loads(row[0])

    def _delete_unused(self, used_entries: set[int], used_files: Collection[str]) -> None:
        self.store.delete_entries(set(self.store.entries.values()) - used_entries)
        with self.database:
            self.database.execute(
                f"delete from answers where file not {IN_LIST}", [json.dumps([*used_files])]
            )
        for path in self._directory.glob("*.parquet"):
            if path.name.partition("-")[0] not in used_files:
                path.unlink()

    def _compute_digests(self) -> dict[Path, dict[str, str]]:
        return {
            path: self._home.digests.compute_file_digests(path) for path in self._source.settings.raw_paths
        }


@contextmanager
def open_row_cache(home: Home, source: Source) -> Iterator[RowCache]:
    """Wait for the source's other users and for a purge. Another reader or withdrawal list starts it anew."""
    withdrawn_ids = read_withdrawn_ids(source.settings)
    code = compute_module_digest(__name__), compute_landing_digest(source.kind)
    directory = home.path / CACHE_DIRECTORY / source.name
    file = directory / f"{compute_fingerprint([code, sorted(withdrawn_ids)])}.sqlite"
    with home.warehouse.lock(f"row_cache/{source.name}"):
        for other in directory.parent.glob("*"):
            if other.name not in home.config.sources or (other == directory and not file.exists()):
                shutil.rmtree(other)
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        with closing(sqlite3.connect(file, check_same_thread=False)) as database:
            try:
                row_cache = RowCache(home, source, directory, database, withdrawn_ids)
            except sqlite3.DatabaseError:
                raise DamagedFileError(file, CACHE_REMEDY) from None
            yield row_cache


def delete_row_caches(home: Home) -> None:
    if (directory := home.path / CACHE_DIRECTORY).exists():
        shutil.rmtree(directory)


def _split_by_file(rows: pa.Table, file_names: pa.ChunkedArray) -> Iterator[tuple[str, pa.Table]]:
    runs = pc.run_end_encode(file_names.combine_chunks())
    ends = runs.run_ends.to_pylist()
    for file_name, start, end in zip(runs.values.to_pylist(), [0, *ends], ends, strict=False):
        yield file_name, rows[start:end]


def _merge_small_batches(batches: NamedBatches) -> NamedBatches:
    """Filtering and writing have a fixed cost per batch, and a file may have only a few rows."""
    pending: defaultdict[str, list[pa.Table]] = defaultdict(list)
    row_counts: defaultdict[str, int] = defaultdict(int)
    for table_name, rows in batches:
        pending[table_name].append(rows)
        row_counts[table_name] += len(rows)
        if row_counts[table_name] >= CHUNK_ROWS:
            del row_counts[table_name]
            yield table_name, pa.concat_tables(pending.pop(table_name)).combine_chunks()
    for table_name, parts in pending.items():
        yield table_name, pa.concat_tables(parts).combine_chunks()


def _compute_entry_key(request: ReadRequest) -> EntryKey:
    row_filter = tuple((name, frozenset(values)) for name, values in request.row_filter.items())
    return request.file.key, _compute_request_digest(tuple(request.columns), request.format, row_filter)


@lru_cache
def _compute_request_digest(
    columns: tuple[ColumnSpec, ...], format: FileFormat, row_filter: tuple[tuple[str, frozenset[object]], ...]
) -> str:
    return compute_fingerprint(
        [columns, format, {name: sorted(map(str, values)) for name, values in row_filter}]
    )
