"""Finds the stays whose rows differ between two versions of a table, by a hash of each stay's rows."""

from duckdb import DuckDBPyConnection

from wardwatch.storage.parts import TableParts


def find_changed_stays(database: DuckDBPyConnection, old: TableParts, new: TableParts) -> set[str] | None:
    """Return None if the columns differ, or rows without a `stay_id` do. Unchanged stays may be included."""
    old_rows, new_rows = (database.sql(f"from {TableParts(parts.base).build_sql()}") for parts in (old, new))
    if (old_rows.columns, old_rows.types) != (new_rows.columns, new_rows.types):
        return None
    if old.base.samefile(new.base):
        tables = [TableParts(parts.patch) for parts in (old, new) if parts.patch]
    else:
        tables = [old, new]
    stay_sql = "stay_id::varchar" if "stay_id" in new_rows.columns else "null::varchar"
    # DuckDB combines the columns' hashes by xor, so the result is mixed again before it is summed.
    digests_sql = " union all ".join(
        f"select {stay_sql}, sum(hash(hash(*columns(*)))) from {parts.build_sql()} group by 1"
        for parts in tables
    )
    query = f"""select stay from ({digests_sql}) as digests (stay, digest)
        group by stay, digest having count(*) = 1"""
    stay_ids = {stay_id for (stay_id,) in database.execute(query).fetchall()} if tables else set()
    return None if None in stay_ids else stay_ids


def add_related_stays(database: DuckDBPyConnection, stay_ids: set[str], stays: TableParts) -> set[str]:
    """Return `stay_ids` with the other stays of their patients, as the table `stays` has them."""
    rows = stays.build_sql()
    query = f"""select stay_id::varchar from {rows}
        where patient_id in (select patient_id from {rows} where stay_id in (select unnest(?)))"""
    return stay_ids | {stay_id for (stay_id,) in database.execute(query, [list(stay_ids)]).fetchall()}
