"""Updates a separable model's table from its published version, by running it on the changed patients only.

The changes are found by comparing the inputs' rows, so the result does not depend on what caused them.
"""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from wardwatch.core.database import quote_identifier, write_parquet
from wardwatch.core.errors import WardwatchError
from wardwatch.ingestion.landing import has_same_reader
from wardwatch.sources.term_tables import TABLE_SUFFIX as TERM_TABLE_SUFFIX
from wardwatch.storage.parts import PATCH_FILE, SINGLE_FILE, TableParts, build_exclusion_sql
from wardwatch.storage.store import ArtifactStore
from wardwatch.storage.versions import ArtifactVersion, BuildSpec
from wardwatch.transform.bindings import Binding
from wardwatch.transform.changes import add_related_stays, find_changed_stays
from wardwatch.transform.materialization import materialize_model
from wardwatch.transform.plan import TablePlan

# With a larger fraction of the source's stays changed, a full build is no slower.
MAX_CHANGED_FRACTION = 0.5
# Each version has a copy of the patch, so a patch with a larger fraction of the base's rows is merged.
MAX_PATCH_FRACTION = 0.1


@dataclass(frozen=True)
class TableUpdater:
    warehouse: ArtifactStore
    versions: Mapping[str, ArtifactVersion]
    """The new version of each input."""
    _changes: dict[tuple[TableParts, TableParts], set[str] | None] = field(default_factory=dict)

    def update_table(
        self, database: duckdb.DuckDBPyConnection, table: TablePlan, spec: BuildSpec, output_directory: Path
    ) -> TableParts | None:
        """Return the table's files, with the new ones in `output_directory`, or None for a full build.

        The bindings of `table` must exist in `database`.
        """
        previous = self.warehouse.find_current(table.key) if table.model.is_separable else None
        if previous is None or (previous.spec.code, previous.spec.settings) != (spec.code, spec.settings):
            return None
        try:
            stay_ids = self._find_outdated_stays(database, table, previous.spec, spec)
            if stay_ids is not None:
                return self._replace_stays(database, table, previous.get_parts(), stay_ids, output_directory)
        except duckdb.Error, WardwatchError:
            # A full build repairs a file that is damaged inside, and reports any other cause.
            shutil.rmtree((output_directory / PATCH_FILE).parent, ignore_errors=True)
        return None

    def _find_outdated_stays(
        self, database: duckdb.DuckDBPyConnection, table: TablePlan, old_spec: BuildSpec, new_spec: BuildSpec
    ) -> set[str] | None:
        """Return every stay of the patients with a changed input row, or None for a full build."""
        stay_ids: set[str] = set()
        for binding in table.bindings:
            if binding.key:
                old = self.warehouse.find_intact(binding.key, old_spec.inputs[binding.key])
                changed_ids = self._compare_input(database, binding, old, self.versions[binding.key])
                if changed_ids is None:
                    return None
                stay_ids |= changed_ids
        if stay_ids and table.stays_key in new_spec.ancestors:
            # A stay may have moved to another patient. The new grouping is last, so its groups are complete.
            for spec in (old_spec, new_spec):
                stays_id = spec.ancestors.get(table.stays_key)
                stays = self.warehouse.find_intact(table.stays_key, stays_id) if stays_id else None
                if stays is None:
                    return None
                stay_ids = add_related_stays(database, stay_ids, stays.get_parts())
        stays = self.warehouse.find_current(table.stays_key)
        return stay_ids if stays and len(stay_ids) <= MAX_CHANGED_FRACTION * stays.metadata["rows"] else None

    def _compare_input(
        self,
        database: duckdb.DuckDBPyConnection,
        binding: Binding,
        old: ArtifactVersion | None,
        new: ArtifactVersion,
    ) -> set[str] | None:
        if old is None:
            return None
        if binding.table.endswith(TERM_TABLE_SUFFIX):
            # Terms come and go with the rows that use them, but one reader gives a term one meaning.
            return set() if has_same_reader(old.spec, new.spec) else None
        pair = old.get_parts(binding.table), new.get_parts(binding.table)
        if pair not in self._changes:
            self._changes[pair] = find_changed_stays(database, *pair)
        return self._changes[pair]

    def _replace_stays(
        self,
        database: duckdb.DuckDBPyConnection,
        table: TablePlan,
        previous: TableParts,
        stay_ids: set[str],
        output_directory: Path,
    ) -> TableParts:
        if not stay_ids:
            return previous
        catalog = quote_identifier(f"changed_{table.model.name}")
        stays_sql = f"{catalog}.main.changed_stay_ids"
        database.execute(f"attach ':memory:' as {catalog}")
        database.execute(f"create table {stays_sql} as select unnest(?) as stay_id", [list(stay_ids)])
        sql = table.model.sql
        for binding in table.bindings:
            parts = self.versions[binding.key].get_parts(binding.table) if binding.key else None
            if parts and "stay_id" in parts.list_columns():
                view_name = f"{catalog}.{binding.sql_name.partition('.')[2]}"
                view = binding.model_copy(update={"sql_name": view_name})
                view.create_view(database, parts.build_selection_sql(stays_sql))
                sql = sql.replace(binding.sql_name, view_name)
        new_rows_file = output_directory.with_suffix(".parquet")
        materialize_model(database, table.model.model_copy(update={"sql": sql}), new_rows_file)
        return _replace_rows(database, previous, stays_sql, TableParts(new_rows_file), output_directory)


def _replace_rows(
    database: duckdb.DuckDBPyConnection,
    previous: TableParts,
    stays_sql: str,
    new_rows: TableParts,
    output_directory: Path,
) -> TableParts:
    """Return `previous` with `new_rows` in place of the rows of the stays in the table `stays_sql`."""

    def write_rows(old_rows: TableParts, name: str) -> Path:
        file = output_directory / name
        file.parent.mkdir(exist_ok=True)
        kept_rows = build_exclusion_sql(old_rows.build_sql(), stays_sql)
        write_parquet(database, f"from {kept_rows} union all from {new_rows.build_sql()}", file)
        return file

    base = TableParts(previous.base)
    patches = [TableParts(previous.patch), new_rows] if previous.patch else [new_rows]
    patch_row_count = sum(patch.count_rows(database) for patch in patches)
    # A patch cannot remove a stay. The base therefore never has a stay that a purge would not look for.
    removed_rows = base.build_selection_sql(build_exclusion_sql(stays_sql, new_rows.build_sql()))
    has_removed_stay = database.execute(f"select 1 from {removed_rows} limit 1").fetchall()
    if has_removed_stay or patch_row_count > MAX_PATCH_FRACTION * base.count_rows(database):
        return TableParts(write_rows(previous, SINGLE_FILE))
    return TableParts(previous.base, write_rows(patches[0], PATCH_FILE) if patch_row_count else None)
