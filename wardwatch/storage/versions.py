"""A version is an immutable directory, named by the fingerprint of its build spec."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wardwatch.core.errors import DamagedFileError, WardwatchError
from wardwatch.core.files import read_json, write_atomically
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.integrity import find_damaged_file, find_damaged_file_by_format
from wardwatch.storage.parts import BASE_FILE, PATCH_FILE, TableParts

if TYPE_CHECKING:
    import pandas as pd

VERSION_FILE = "version.json"
MAIN_TABLE = "data"
MERGED_DIRECTORY = "merged"
_REMEDY = (
    "`wardwatch run` rebuilds it if the current data and settings still produce this version. "
    "Otherwise restore the version's directory from a backup, or delete it if it is no longer used."
)


@dataclass(frozen=True)
class BuildSpec:
    """The inputs of a version. Equal specs give equal results. The field names are version.json's keys."""

    key: str
    inputs: dict[str, str]
    ancestors: dict[str, str]
    settings: Any
    code: str

    @classmethod
    def from_inputs(cls, key: str, inputs: Sequence[BuildSpec], settings: Any, code: str) -> BuildSpec:
        return cls(key, {spec.key: spec.id for spec in inputs}, _merge_ancestors(key, inputs), settings, code)

    @cached_property
    def id(self) -> str:
        return compute_fingerprint([self.key, self.inputs, self.settings, self.code])


@dataclass(frozen=True)
class ArtifactVersion:
    spec: BuildSpec
    directory: Path
    created_at: str
    metadata: dict[str, Any]
    """Counts and figures that are safe to show anywhere."""
    risk_threshold: float | None = None
    """A model's threshold, if a person has set one. `storage.models` reads it from the registry."""

    @classmethod
    def read(cls, directory: Path) -> ArtifactVersion:
        record = read_json(directory / VERSION_FILE, _REMEDY)
        try:
            return cls(BuildSpec(**record["recipe"]), directory, record["created_at"], record["facts"])
        except KeyError, TypeError:
            raise DamagedFileError(directory / VERSION_FILE, _REMEDY) from None

    def verify_files(self) -> None:
        """Raise DamagedFileError if a file of this version is missing or truncated."""
        file_sizes = read_json(self.directory / VERSION_FILE, _REMEDY).get("file_sizes")
        if file_sizes is None:
            damaged_file = find_damaged_file_by_format(self.directory)
        else:
            damaged_file = find_damaged_file(self.directory, file_sizes)
        if damaged_file:
            raise DamagedFileError(damaged_file, _REMEDY)

    @contextmanager
    def amend_file(self, name: str) -> Iterator[Path]:
        """Yield the path of a file for a purge to replace, and record its new size afterwards."""
        record = read_json(self.directory / VERSION_FILE, _REMEDY)
        file_sizes = record.get("file_sizes", {})
        # Unlisted meanwhile, so that a kill does not leave the version marked as damaged.
        file_sizes.pop(name, None)
        write_atomically(self.directory / VERSION_FILE, json.dumps(record, indent=1))
        yield self.directory / name
        file_sizes[name] = (self.directory / name).stat().st_size
        write_atomically(self.directory / VERSION_FILE, json.dumps(record, indent=1))

    @property
    def key(self) -> str:
        return self.spec.key

    @property
    def id(self) -> str:
        return self.directory.name

    @property
    def merged_directory(self) -> Path:
        return self.directory.parent / MERGED_DIRECTORY / self.id

    def get_parts(self, table: str = MAIN_TABLE) -> TableParts:
        if table == MAIN_TABLE and (self.directory / PATCH_FILE).exists():
            return TableParts(self.directory / BASE_FILE, self.directory / PATCH_FILE)
        return TableParts(self.directory / f"{table}.parquet")

    def get_table_sql(self, table: str = MAIN_TABLE) -> str:
        """Return the table as an expression for a `from` clause of DuckDB."""
        return self.get_parts(table).build_sql()

    def get_table_path(self, table: str = MAIN_TABLE) -> Path:
        """A table with a patch is first merged into a copy, which lasts until the warehouse is pruned."""
        parts = self.get_parts(table)
        if parts.patch is None:
            return parts.base
        file = self.merged_directory / f"{table}.parquet"
        parts.write_merged_copy(file)
        return file

    def read_frame(self, table: str = MAIN_TABLE, columns: Iterable[str] | None = None) -> pd.DataFrame:
        parts = self.get_parts(table)
        try:
            rows = parts.read_rows(columns)
        except FileNotFoundError:
            raise DamagedFileError(parts.base, _REMEDY) from None
        return rows.to_pandas(self_destruct=True, split_blocks=True)

    def list_tables(self) -> list[str]:
        names = [file.stem for file in sorted(self.directory.glob("*.parquet"))]
        return [MAIN_TABLE, *names] if self.get_parts().patch else names

    def read_frames(self) -> dict[str, pd.DataFrame]:
        return {table: self.read_frame(table) for table in self.list_tables()}

    def read_json(self, name: str) -> Any:
        return read_json(self.directory / f"{name}.json", _REMEDY)


def _merge_ancestors(key: str, inputs: Sequence[BuildSpec]) -> dict[str, str]:
    ancestors: dict[str, str] = {}
    for spec in inputs:
        for ancestor, version in {**spec.ancestors, spec.key: spec.id}.items():
            if ancestors.setdefault(ancestor, version) != version:
                raise WardwatchError(
                    f"The inputs of {key} descend from different versions of {ancestor}. "
                    "Materialize its upstream assets first."
                )
    return ancestors
