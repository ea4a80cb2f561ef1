"""The row cache's storage: compressed chunks of rows in SQLite, indexed by patient and stay.

An entry has the rows that one read returned for one file. It is added in a transaction, so a kill leaves all
of its rows or none. For linked rows, their owner's digest takes the role of the stay id.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from wardwatch.ingestion.row_links import IN_LIST, LinkIndex

OWNER_COLUMNS = ("patient_key", "owner_digest")
PATIENT_COLUMNS = ("patient_key", "patient_id", "patientid")
STAY_COLUMNS = ("owner_digest", "stay_id")
# A chunk is decompressed whole, so a large file is split to keep a few patients cheap to read.
CHUNK_ROWS = 2**16

_SCHEMA = """
    pragma auto_vacuum = full;
    pragma secure_delete = on;
    pragma temp_store = memory;
    pragma foreign_keys = on;
    pragma cache_size = -131072;
    create table if not exists entries (entry integer primary key, file text, request text);
    create table if not exists chunks (
        chunk integer primary key, entry references entries on delete cascade, table_name text, rows blob
    );
    create table if not exists ids (chunk references chunks on delete cascade, patient_id text, stay_id text);
    create table if not exists changed_ids (patient_id text, stay_id text);
    create table if not exists withdrawn_stays (digest text primary key);
    create index if not exists chunks_by_entry on chunks (entry);
    create index if not exists ids_by_chunk on ids (chunk);
    create index if not exists ids_by_patient on ids (patient_id, stay_id);
    create index if not exists ids_by_stay on ids (stay_id, patient_id);
"""

type EntryKey = tuple[str, str]
"""The digests of a file and of a request."""


@dataclass(frozen=True)
class Selection:
    """The rows of some patients, and those without any id, which a landing needs or must refuse."""

    patient_ids: pa.Array
    stay_ids: pa.Array
    chunks_by_entry: Mapping[int, list[int]]

    def filter_rows(self, rows: pa.Table) -> pa.Table:
        patients, stays = _get_id_columns(rows)
        has_no_id = pc.and_(patients.is_null(), stays.is_null())
        return rows.filter(pc.or_(_match_ids(rows, self.patient_ids, self.stay_ids), has_no_id))


class RowStore:
    """It never commits a row of a patient in `withdrawn_ids`."""

    def __init__(self, database: sqlite3.Connection, withdrawn_ids: Collection[str]) -> None:
        database.executescript(_SCHEMA)
        database.create_function("compute_digest", 1, lambda text: text and compute_text_digest(text))
        self._database, self._withdrawn_ids = database, withdrawn_ids
        self.links = LinkIndex(database)
        self.entries: dict[EntryKey, int] = {
            (file, request): entry for entry, file, request in database.execute("select * from entries")
        }

    def add_entries(
        self, keys: Iterable[EntryKey], batches: Iterable[tuple[EntryKey, str, pa.Table]]
    ) -> None:
        """Each batch comes with its entry's key and its table's name."""
        with self._database:
            query = "insert into entries (file, request) values (?, ?)"
            entries = {key: self._database.execute(query, key).lastrowid or 0 for key in keys}
            for key, table_name, rows in batches:
                for start in range(0, len(rows), CHUNK_ROWS):
                    self._add_chunk(entries[key], table_name, rows.slice(start, CHUNK_ROWS))
            if self._withdrawn_ids:
                self._remove_withdrawn(entries.values())
            self._record_changes(entries.values())
        self.entries |= entries

    def delete_entries(self, entries: Collection[int]) -> None:
        with self._database:
            self._record_changes(entries)
            self._database.execute(f"delete from entries where entry {IN_LIST}", [_to_json(entries)])
        self.entries = {key: entry for key, entry in self.entries.items() if entry not in entries}

    def select_patients(self, patient_ids: Collection[str]) -> Selection:
        stay_ids = self.links.list_linked_owners(self._find_ids("stay_id", "patient_id", patient_ids))
        # A later delivery may move a stay to another patient.
        linked_ids = {*patient_ids, *self._find_ids("patient_id", "stay_id", stay_ids)}
        chunks_by_entry = defaultdict(list)
        query = f"""select entry, chunk from chunks where chunk in (
            select chunk from ids where patient_id {IN_LIST}
            union select chunk from ids where stay_id {IN_LIST}
            union select chunk from ids where patient_id is null and stay_id is null
        ) order by chunk"""
        for entry, chunk in self._database.execute(query, [_to_json(linked_ids), _to_json(stay_ids)]):
            chunks_by_entry[entry].append(chunk)
        return Selection(pa.array(linked_ids, pa.string()), pa.array(stay_ids, pa.string()), chunks_by_entry)

    def list_chunks(self, entry: int) -> list[int]:
        query = "select chunk from chunks where entry = ? order by chunk"
        return [chunk for (chunk,) in self._database.execute(query, [entry])]

    def read_chunk(self, chunk: int) -> tuple[str, pa.Table]:
        """Return the name of the chunk's table, and its rows."""
        query = "select table_name, rows from chunks where chunk = ?"
        [(table_name, blob)] = self._database.execute(query, [chunk]).fetchall()
        return table_name, pa.ipc.open_stream(blob).read_all()

    def list_changed_patients(self) -> set[str]:
        """Return the patients with a stay whose rows were added or removed since `clear_changes`."""
        stay_ids = self._read_values("select distinct stay_id from changed_ids where stay_id is not null")
        # Without a stays row, a patient's rows would fail a landing's checks of foreign keys.
        patient_ids = self._read_values("""
            select patient_id from (select distinct patient_id from changed_ids) as changed
            where exists (select 1 from ids where patient_id = changed.patient_id and stay_id is not null)
                or patient_id is not null and not exists (select 1 from ids where stay_id is not null)
        """)
        return patient_ids | self._find_ids("patient_id", "stay_id", self.links.list_linked_owners(stay_ids))

    def clear_changes(self) -> None:
        """Call this inside the transaction that records the changes as processed."""
        self._database.execute("delete from changed_ids")

    def _add_chunk(self, entry: int, table_name: str, rows: pa.Table) -> None:
        query = "insert into chunks (entry, table_name, rows) values (?, ?, ?)"
        chunk = self._database.execute(query, [entry, table_name, _serialize_rows(rows)]).lastrowid
        self._database.executemany(
            "insert into ids values (?, ?, ?)", [(chunk, *pair) for pair in _iter_id_pairs(rows)]
        )

    def _record_changes(self, entries: Iterable[int]) -> None:
        self._database.execute(
            f"""insert into changed_ids
            select distinct patient_id, stay_id from chunks join ids using (chunk) where entry {IN_LIST}""",
            [_to_json(entries)],
        )

    def _remove_withdrawn(self, new_entries: Iterable[int]) -> None:
        """A withdrawn patient's stay ids are kept as digests, to recognize rows that name only the stay."""
        stay_ids = self._find_ids("stay_id", "patient_id", self._withdrawn_ids)
        self._database.executemany(
            "insert or ignore into withdrawn_stays values (compute_digest(?))", [[stay] for stay in stay_ids]
        )
        stay_ids |= self.links.list_dependent_owners(self._withdrawn_ids) | self._read_values(
            f"""select stay_id from chunks join ids using (chunk)
            where entry {IN_LIST} and compute_digest(stay_id) in (select digest from withdrawn_stays)""",
            new_entries,
        )
        condition = f"patient_id {IN_LIST} or stay_id {IN_LIST}"
        parameters = [_to_json(self._withdrawn_ids), _to_json(stay_ids)]
        id_arrays = pa.array(self._withdrawn_ids, pa.string()), pa.array(stay_ids, pa.string())
        query = f"select distinct chunk from ids where {condition}"
        for (chunk,) in self._database.execute(query, parameters).fetchall():
            _, rows = self.read_chunk(chunk)
            blob = _serialize_rows(rows.filter(pc.invert(_match_ids(rows, *id_arrays))))
            self._database.execute("update chunks set rows = ? where chunk = ?", [blob, chunk])
        for table in ("ids", "changed_ids"):
            self._database.execute(f"delete from {table} where {condition}", parameters)

    def _find_ids(self, column: str, key_column: str, keys: Iterable[str]) -> set[str]:
        query = f"select distinct {column} from ids where {key_column} {IN_LIST} and {column} not null"
        return self._read_values(query, keys)

    def _read_values(self, query: str, *lists: Iterable[object]) -> set[str]:
        return {value for (value,) in self._database.execute(query, list(map(_to_json, lists)))}


def compute_text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:32]


def _to_json(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def _serialize_rows(rows: pa.Table) -> bytes:
    # A copy, since buffers may have the bytes of other patients' rows past a slice's end or under a null.
    rows = rows.take(pa.arange(0, len(rows)))
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, rows.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(rows)
    return bytes(stream.getvalue())


def _get_id_columns(rows: pa.Table) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Return the patient ids and the stay ids as strings. A column that `rows` lacks is null."""
    column_names = rows.column_names

    def get_column(names: Iterable[str]) -> pa.ChunkedArray:
        name = next((name for name in names if name in column_names), None)
        return (rows[name] if name else pa.chunked_array([pa.nulls(len(rows))])).cast(pa.string())

    return get_column(PATIENT_COLUMNS), get_column(STAY_COLUMNS)


def _iter_id_pairs(rows: pa.Table) -> Iterator[tuple[str | None, str | None]]:
    ids = pa.table(list(_get_id_columns(rows)), names=["patient", "stay"])
    pairs = ids.group_by(ids.column_names, use_threads=False).aggregate([])
    return zip(pairs["patient"].to_pylist(), pairs["stay"].to_pylist(), strict=True)


def _match_ids(rows: pa.Table, patient_ids: pa.Array, stay_ids: pa.Array) -> pa.ChunkedArray:
    patients, stays = _get_id_columns(rows)
    return pc.or_(pc.is_in(patients, patient_ids), pc.is_in(stays, stay_ids))
