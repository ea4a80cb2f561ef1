"""Takes the rows of unchanged files from an earlier landing, so that only new files are read."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wardwatch.core.files import replace_atomically
from wardwatch.readers.files import InputFile
from wardwatch.readers.writing import open_parquet_writer, write_batches


@dataclass(frozen=True)
class PreviousLanding:
    """A landing by the same code and settings, whose files all still exist unchanged."""

    directory: Path = Path()
    counts: Mapping[str, int] = field(default_factory=dict)
    file_names: Collection[str] = frozenset()

    def split_files(self, files: Iterable[InputFile]) -> tuple[list[InputFile], list[InputFile]]:
        """Return the files that this landing has read, and the others."""
        old_files: list[InputFile] = []
        new_files: list[InputFile] = []
        for file in files:
            # The name of an archive's member starts with that of the archive.
            is_old = any(name in self.file_names for name in accumulate(file.name.split("/"), "{}/{}".format))
            (old_files if is_old else new_files).append(file)
        return old_files, new_files

    @contextmanager
    def add_rows(self, path: Path, files: Iterable[InputFile], id_column: str) -> Iterator[None]:
        """Add the rows that were landed from `files` to the table at `path`, which has those of new files.

        Within the block, the table has only the old rows that share an `id_column` value with a new one,
        which is enough to validate and supersede them. The others are added when it ends.
        """
        file_names = pa.array([file.name for file in files], pa.string())
        if not len(file_names):
            yield
            return
        new_ids = pq.read_table(path, columns=[id_column])[0].unique()
        related_batches = []
        with (
            replace_atomically(path) as merged_path,
            open_parquet_writer(merged_path, pq.read_schema(path)) as writer,
        ):
            for rows in _read_row_groups(self.directory / path.name):
                is_kept, is_related = (
                    pc.is_in(rows["source_file"], file_names),
                    pc.is_in(rows[id_column], new_ids),
                )
                related_batches.append(rows.filter(pc.and_(is_kept, is_related)))
                if unrelated_rows := rows.filter(pc.and_not(is_kept, is_related)):
                    writer.write_table(unrelated_rows)
            with replace_atomically(path) as related_path:
                write_batches(chain(related_batches, _read_row_groups(path)), related_path)
            yield
            for rows in _read_row_groups(path):
                writer.write_table(rows)


NO_PREVIOUS_LANDING = PreviousLanding()


def _read_row_groups(path: Path) -> Iterator[pa.Table]:
    """Yield at least one batch."""
    with pq.ParquetFile(path) as file:
        yield file.schema_arrow.empty_table()
        yield from map(file.read_row_group, range(file.num_row_groups))
