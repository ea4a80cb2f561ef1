"""The files of results/<study>/monitoring/. Rows are only appended, except by a purge."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.core.errors import DamagedFileError
from wardwatch.core.files import replace_atomically
from wardwatch.storage.home import Home

TIME_TYPE = pa.timestamp("us", "UTC")
ROW_GROUP_ROWS = 2**17
PREDICTION_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "patient_id": pa.string(),
        "scored_at": TIME_TYPE,
        "department": pa.string(),
        "risk": pa.float64(),
        "alarm": pa.bool_(),
        "reasons": pa.string(),
        "status": pa.string(),
        "model_version": pa.string(),
        "hours": pa.float64(),
        "positive": pa.bool_(),
        "news2": pa.float64(),
        "last_value_at": TIME_TYPE,
        "logged_at": TIME_TYPE,
        "is_replay": pa.bool_(),
        "source": pa.string(),
    }
)
TICK_SCHEMA = pa.schema(
    {
        "tick_at": TIME_TYPE,
        "is_replay": pa.bool_(),
        "model_version": pa.string(),
        "open_stays": pa.int64(),
        "new_rows": pa.int64(),
        "new_alarms": pa.int64(),
        "problem": pa.string(),
    }
)


class MonitoringStatus(StrEnum):
    """The values of `status` that a tick adds to those of `ScoreStatus`."""

    STALE_DATA = "stale_data"
    STALE_FEED = "stale_feed"
    BROKEN_FEED = "broken_feed"


@dataclass(frozen=True)
class LogTable:
    """One Parquet file. An append replaces it atomically, so a kill leaves all of the new rows or none."""

    path: Path
    schema: pa.Schema

    def read_rows(self, condition: pc.Expression | None = None) -> pd.DataFrame:
        if not self.path.exists():
            return self.schema.empty_table().to_pandas()
        with self._translate_errors():
            return pq.read_table(self.path, filters=condition).to_pandas()

    def read_stays(self, stay_ids: Collection[str]) -> pd.DataFrame:
        return self.read_rows(pc.field("id").isin(pa.array(list(stay_ids), pa.string())))

    def append_rows(self, rows: pd.DataFrame) -> None:
        if len(rows) or not self.path.exists():
            self._write_rows(self._iter_batches(), rows)

    def replace_rows(self, rows: pd.DataFrame) -> None:
        self._write_rows(iter(()), rows)

    def count_patient_rows(self, source_name: str, patient_ids: Collection[str]) -> int:
        return len(self.read_rows(_match_patients(source_name, patient_ids)))

    def remove_patients(self, source_name: str, patient_ids: Collection[str]) -> None:
        condition = ~_match_patients(source_name, patient_ids)
        self._write_rows((batch.filter(condition) for batch in self._iter_batches()), pd.DataFrame())

    def _iter_batches(self) -> Iterator[pa.RecordBatch]:
        if self.path.exists():
            with self._translate_errors(), pq.ParquetFile(self.path) as file:
                yield from file.iter_batches(ROW_GROUP_ROWS)

    def _write_rows(self, earlier_batches: Iterator[pa.RecordBatch], rows: pd.DataFrame) -> None:
        with (
            replace_atomically(self.path) as temporary_path,
            pq.ParquetWriter(temporary_path, self.schema, compression="zstd") as writer,
        ):
            for batch in earlier_batches:
                writer.write_batch(batch)
            if len(rows):
                writer.write_table(pa.Table.from_pandas(rows[self.schema.names], self.schema, False))

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except pa.ArrowInvalid:
            raise DamagedFileError(
                self.path, "Restore it from a backup: it cannot be computed again."
            ) from None


def _match_patients(source_name: str, patient_ids: Collection[str]) -> pc.Expression:
    is_listed = pc.field("patient_id").isin(pa.array(list(patient_ids), pa.string()))
    return is_listed & (pc.field("source") == source_name)


def list_monitored_studies(home: Home) -> list[str]:
    """Return the studies that have a log, whether or not they are still configured."""
    return sorted(directory.parent.name for directory in home.results.glob("*/monitoring"))


class MonitoringFiles:
    def __init__(self, home: Home, study: str) -> None:
        self._home, self._study = home, study
        self.directory = home.results / study / "monitoring"
        self.predictions = LogTable(self.directory / "predictions.parquet", PREDICTION_SCHEMA)
        self.shadow_predictions = LogTable(self.directory / "shadow_predictions.parquet", PREDICTION_SCHEMA)
        self.open_stays = LogTable(self.directory / "open_stays.parquet", PREDICTION_SCHEMA)
        self.ticks = LogTable(self.directory / "ticks.parquet", TICK_SCHEMA)
        self.worklist = self.directory / "worklist.html"
        self.report = self.directory / "report.html"
        self.metrics = self.directory / "metrics.json"

    @property
    def patient_tables(self) -> list[LogTable]:
        return [self.open_stays, self.shadow_predictions, self.predictions]

    def delete_pages(self) -> None:
        """Delete the worklist, and the report with its tables and figures."""
        names = json.loads(self.metrics.read_bytes())["files"] if self.metrics.exists() else []
        for path in (self.worklist, self.report, *(self.directory / name for name in names), self.metrics):
            path.unlink(missing_ok=True)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait for the study's other ticks and for a purge, and remove what a killed writer left."""
        with self._home.warehouse.lock(f"monitoring/{self._study}"):
            for temporary_path in filter(Path.is_file, self.directory.rglob(".*")):
                temporary_path.unlink()
            yield


def count_logged_rows(home: Home, source_name: str, patient_ids: Collection[str]) -> dict[Path, int]:
    """Return the patients' row count in each study's tables that have any."""
    return {
        table.path: row_count
        for study in list_monitored_studies(home)
        for table in MonitoringFiles(home, study).patient_tables
        if (row_count := table.count_patient_rows(source_name, patient_ids))
    }
