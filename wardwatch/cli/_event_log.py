"""Dagster's SQLite event log, in the same files, without a new engine and connection for every event."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dagster import EventLogEntry
from dagster._core.storage.event_log.sqlite.sqlite_event_log import (
    SQLITE_BUSY_TIMEOUT_SECONDS,
    SqliteEventLogStorage,
)
from sqlalchemy import Connection, Engine, StaticPool, create_engine

# Each run has a separate file, and the UI reads any number of them.
MAX_OPEN_FILES = 4


class EventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, Engine] = {}
        self._table_names: set[str] = set()
        self._asset_key_columns: set[str] = set()
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> EventLog:
        return cls(inst_data=inst_data, **config_value)

    def store_event(self, event: EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, while an open connection writes only the log beside it.
        os.utime(self.path_for_shard(event.run_id))

    def has_table(self, table_name: str) -> bool:
        # Dagster asks for each event. What exists is remembered, since a migration only adds to the schema.
        if table_name not in self._table_names and super().has_table(table_name):
            self._table_names.add(table_name)
        return table_name in self._table_names

    def _has_asset_key_col_on_connection(self, conn: Connection, column_name: str) -> bool:
        columns = self._asset_key_columns
        if column_name not in columns and super()._has_asset_key_col_on_connection(conn, column_name):
            columns.add(column_name)
        return column_name in columns

    def dispose(self) -> None:
        super().dispose()
        with self._db_lock:
            self._evict_engines(0)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[Connection]:
        with self._db_lock:
            engine = self._engines.pop(shard) if shard in self._engines else self._create_engine(shard)
            self._engines[shard] = engine  # last, as the latest used
            self._evict_engines(MAX_OPEN_FILES)
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            with engine.begin() as connection:
                yield connection

    def _create_engine(self, shard: str) -> Engine:
        def connect() -> sqlite3.Connection:
            file = self.path_for_shard(shard)
            connection = sqlite3.connect(file, timeout=SQLITE_BUSY_TIMEOUT_SECONDS, check_same_thread=False)
            # A power cut may then lose the last events, but cannot damage the file.
            connection.execute("pragma synchronous = normal")
            return connection

        return create_engine(self.conn_string_for_shard(shard), creator=connect, poolclass=StaticPool)

    def _evict_engines(self, keep_count: int) -> None:
        while len(self._engines) > keep_count:
            self._engines.pop(next(iter(self._engines))).dispose()
