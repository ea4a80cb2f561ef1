"""Lands only the patients who have an open stay, at a cost that does not grow with the source's history.

A census beside the row cache has every stay's period. A tick revises it for the patients in new files.
"""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from wardwatch.config.loader import Source
from wardwatch.core.errors import InputError
from wardwatch.ingestion.row_cache import RowCache, open_row_cache
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.transform.as_of import build_complete_stays, hide_later_rows
from wardwatch.transform.compiled_queries import QueryRunner, open_landed_query_runner

# With more closed patients than this in a landing, a second one without them is cheaper than staging them.
MAX_SURPLUS_PATIENTS = 1000

_SCHEMA = """
    create table if not exists census (patient_id text, admitted_at real, ended_at real, has_dates integer);
    create table if not exists census_state (settings text, files text);
    create index if not exists census_by_patient on census (patient_id);
"""


class Feed:
    """A source's landed tables for one tick. Census times are POSIX seconds; an open stay has no end."""

    def __init__(self, home: Home, source: Source, cache: RowCache, directory: Path, as_of: datetime) -> None:
        self._home, self._source, self._cache, self._directory = home, source, cache, directory
        self._as_of = as_of
        self._database = cache.database
        self._database.executescript(_SCHEMA)

    @contextmanager
    def open_tables(self, model: ArtifactVersion, *, for_scoring: bool = True) -> Iterator[QueryRunner]:
        """Yield the model's tables over the landed patients, as they were at the tick's time."""
        with open_landed_query_runner(
            model, self._source, self._directory, self._home.config, staged_tables=["locations"]
        ) as tables:
            hide_later_rows(tables, self._as_of, for_scoring=for_scoring)
            yield tables

    def land_patients(self, patient_ids: Collection[str] | None) -> None:
        """None means all patients."""
        shutil.rmtree(self._directory, ignore_errors=True)
        self._directory.mkdir()
        if patient_ids is not None:
            # Some sources refuse an export without any stay.
            query = "select patient_id from census order by rowid limit 1"
            patient_ids = {*patient_ids, *(patient for (patient,) in self._database.execute(query))}
        self._cache.land_patients(self._directory, patient_ids)

    @contextmanager
    def open_current_tables(self, model: ArtifactVersion) -> Iterator[QueryRunner]:
        """Read the new files, revise the census, and yield the model's tables over the open stays."""
        state = compute_fingerprint(self._source.settings), self._cache.compute_files_fingerprint()
        settings, files = self._database.execute("select * from census_state").fetchone() or (None, None)
        patient_ids = None
        if settings == state[0] and self.get_period():
            # Some patients' rows may be no valid export, as when their files were removed. All rows decide.
            with suppress(InputError):
                patient_ids = self._land_current_patients(has_new_files=files != state[1])
        if patient_ids is None:
            self.land_patients(None)
        with self.open_tables(model) as tables:
            landed_count = self._revise_census(tables, patient_ids, state)
            open_ids = self._list_open_patients()
            if landed_count <= len(open_ids) + MAX_SURPLUS_PATIENTS or not self._cache.store.entries:
                yield tables
                return
        self.land_patients(open_ids)
        with self.open_tables(model) as tables:
            yield tables

    def get_period(self) -> tuple[float, float] | None:
        """Return the times of the first and the last admission or discharge, or None without stays."""
        first_time, last_time = self._database.execute(
            "select min(admitted_at), max(coalesce(ended_at, admitted_at)) from census"
        ).fetchone()
        return None if first_time is None else (first_time, last_time)

    def compute_census_age_hours(self) -> float:
        """Return the time since the last admission or discharge before the tick, or infinity."""
        query = """select max(iif(ended_at <= :time, ended_at, admitted_at)) from census
            where admitted_at <= :time"""
        (last_time,) = self._database.execute(query, {"time": self._as_of.timestamp()}).fetchone()
        return float("inf") if last_time is None else float(self._as_of.timestamp() - last_time) / 3600

    def has_real_dates(self) -> bool:
        return self._database.execute("select 1 from census where not has_dates limit 1").fetchone() is None

    def _land_current_patients(self, *, has_new_files: bool) -> set[str]:
        """Land and return the patients who had an open stay, or whose rows changed."""
        if has_new_files:
            self.land_patients(())  # Only now is it known whose rows the new files have.
        patient_ids = self._list_open_patients() | self._cache.store.list_changed_patients()
        self.land_patients(patient_ids)
        return patient_ids

    def _list_open_patients(self) -> set[str]:
        query = (
            "select patient_id from census where admitted_at <= :time and coalesce(ended_at > :time, true)"
        )
        return {patient for (patient,) in self._database.execute(query, {"time": self._as_of.timestamp()})}

    def _revise_census(
        self, tables: QueryRunner, patient_ids: Collection[str] | None, state: tuple[str, str]
    ) -> int:
        """Return the count of landed patients."""
        stays = tables.database.sql(
            f"""select patient_id, epoch(admitted_at), if(is_open, null, epoch(ended_at)), has_dates is true
            from (
                from {build_complete_stays(tables)}
                union all by name select null::boolean as is_open, null::boolean as has_dates where false
            )"""
        ).fetchall()
        landed_ids = {stay[0] for stay in stays}
        # A patient who is linked through a moved stay is landed without their other stays.
        with self._database:
            if patient_ids is not None and self._cache.store.entries:
                stays = [stay for stay in stays if stay[0] in patient_ids]
                self._database.execute(
                    "delete from census where patient_id in (select value from json_each(?))",
                    [json.dumps(list(patient_ids))],
                )
            else:
                self._database.execute("delete from census")
            self._database.executemany("insert into census values (?, ?, ?, ?)", stays)
            self._database.execute("delete from census_state")
            self._database.execute("insert into census_state values (?, ?)", state)
            self._cache.store.clear_changes()
        return len(landed_ids)


@contextmanager
def open_feed(home: Home, source: Source, as_of: datetime) -> Iterator[Feed]:
    with open_row_cache(home, source) as cache, home.scratch.create_directory() as directory:
        yield Feed(home, source, cache, directory / "landing", as_of)
