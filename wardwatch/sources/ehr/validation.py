"""Checks across cells and tables: impossible stay durations, unmatched ids and ambiguous numbers."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection

from wardwatch.core.errors import InputError
from wardwatch.sources.ehr.layout import TABLES
from wardwatch.sources.stay_assignment import MAX_STAY_DAYS

UNMATCHED_IDS_REASON = (
    "none of its values is in the table stays. "
    "Check that both use the same id format; a spreadsheet drops leading zeros."
)

# A later delivery may correct one field of a row, but not the site, the entire period or two fields at once.
_CLASH_CONDITIONS = {
    "stays": """
        earlier.site != later.site
        or earlier.discharged_at + interval 1 day < later.admitted_at
        or later.discharged_at + interval 1 day < earlier.admitted_at
        or (earlier.patient_id != later.patient_id)::int + (earlier.admitted_at != later.admitted_at)::int
            + coalesce(abs(earlier.age_years - later.age_years) > 1, false)::int > 1
    """,
    "patients": """
        abs(date_diff('day', earlier.born_at, later.born_at)) > 366
        and strftime(earlier.born_at, '%m-%d') != strftime(later.born_at, '%m-%d')
    """,
}

# Maps (table, column, file name) to the header as written in that file, if it has one.
RawHeaderLookup = Callable[[str, str, str], str | None]


def validate_stay_durations(database: DuckDBPyConnection, get_raw_header: RawHeaderLookup) -> None:
    for end_column in ("discharged_at", "died_at"):
        too_long_reason = (
            f"the stay is over the limit of {MAX_STAY_DAYS:,} days; in an open stay, leave it empty"
        )
        # A date without a time matches any time of that day.
        latest_end = f"{end_column} + to_days(1 - {end_column}_has_time::int)"
        conditions = {
            "is before the admission": f"{latest_end} < admitted_at",
            too_long_reason: f"""{end_column} = least(discharged_at, died_at)
                and {end_column} > admitted_at + interval {MAX_STAY_DAYS} day""",
        }
        for reason, condition in conditions.items():
            query = f"select source_file, source_row from stays where {condition} order by all"
            if violation := database.execute(query).fetchone():
                file, row = violation
                raise InputError(
                    f"{file}, row {row}, column {get_raw_header('stays', end_column, file)!r}: {reason}."
                )


def validate_identities(database: DuckDBPyConnection, table: str, get_raw_header: RawHeaderLookup) -> None:
    """Reject two different stays or patients with one id, before one supersedes the other."""
    if table not in _CLASH_CONDITIONS:
        return
    (key,) = TABLES[table].key
    query = f"""
        select later.source_file, later.source_row, earlier.source_file, earlier.source_row
        from {table} as earlier join {table} as later
            on earlier.{key} = later.{key} and earlier.source_file < later.source_file
        where {_CLASH_CONDITIONS[table]} order by all limit 1
    """
    if violation := database.execute(query).fetchone():
        file, row, other_file, other_row = violation
        raise InputError(
            f"{file}, row {row}, column {get_raw_header(table, key, file)!r}: the id clashes with "
            f"{other_file}, row {other_row}, which is too different to be a correction. "
            "Give each hospital a source of its own, or make the ids unique across hospitals."
        )


def validate_foreign_keys(database: DuckDBPyConnection, get_raw_header: RawHeaderLookup) -> None:
    """Reject a file in which no id matches a stay: its ids have another format. Orphans are counted later.

    Partly superseded files are exempt, since only orphans may remain, as after two patients are merged.
    """
    for table in [table for table in TABLES if table != "stays"]:
        key = "patient_id" if table == "patients" else "stay_id"
        query = f"""
            select source_file
            from (select source_file, {key}, count(*) as key_count from {table} group by all)
            join {table}_files using (source_file) group by all
            having sum(key_count) = any_value(row_count) and not bool_or({key} in (select {key} from stays))
            order by all
        """
        if violation := database.execute(query).fetchone():
            header = get_raw_header(table, key, violation[0])
            raise InputError(f"{violation[0]}, column {header!r}: {UNMATCHED_IDS_REASON}")


def validate_decimal_marks(database: DuckDBPyConnection, get_raw_header: RawHeaderLookup) -> None:
    """Reject 1,200, which is ambiguous, and likewise 1.200 in a file that has decimal commas."""
    [(files,)] = database.execute(
        r"""select list(distinct source_file) from measurements
        where contains(value, ',') and regexp_matches(value, '^[^a-zA-Z]*\d,\d+$')"""
    ).fetchall()
    query = r"""
        select source_file, source_row, variable from measurements
        where list_contains(?, source_file) and regexp_full_match(value, '[<>≤≥= ]*[1-9]\d{0,2}[.,]\d{3}')
        order by all limit 1
    """
    if files and (violation := database.execute(query, [files]).fetchone()):
        file, row, variable = violation
        header = get_raw_header("measurements", "value", file) or variable
        raise InputError(
            f"{file}, row {row}, column {header!r}: the number may have a "
            'decimal mark or a thousands separator. Set format.decimal to "." or ",".'
        )
