"""SQL macros for FHIR's dateTime: a year, a month, a date, or a time with a UTC offset."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from wardwatch.core.database import quote_literal


def create_validation_macro(database: DuckDBPyConnection, time_zone: str | None) -> None:
    """FHIR requires the offset. A time without one is accepted only with the setting `time_zone`."""
    offset = r"(Z|[+-]\d\d:\d\d)" + ("?" if time_zone else "")
    database.execute(rf"""
        create macro is_invalid_time(written) as written is not null and not (
            regexp_full_match(written, '\d{{4}}(-\d\d(-\d\d(T\d\d:\d\d:\d\d(\.\d+)?{offset})?)?)?')
            and try_cast(if(strlen(written) < 10, left(written || '-01-01', 10), written) as timestamp)
                is not null
        )
    """)


def describe_valid_time(time_zone: str | None) -> str:
    remedy = "" if time_zone else " (for times without an offset, set time_zone)"
    return f"a dateTime such as 2024-01-31 or 2024-01-31T08:00:00+01:00{remedy}"


def count_offsets(database: DuckDBPyConnection, encounters: pa.Table) -> pa.Table:
    """Count each file's Encounters by their whole-hour offset, for the view `offset_counts`."""
    database.register("parsed_rows", encounters)
    return database.sql(r"""
        select
            source_file,
            coalesce(try_cast(regexp_extract(period_start_at, '([+-]\d\d):00$', 1) as int), 0) as hours,
            count(*) filter (strlen(period_start_at) > 10) as row_count
        from parsed_rows group by source_file, hours order by source_file, hours
    """).to_arrow_table()


def infer_time_zone(database: DuckDBPyConnection) -> str:
    """Return the zone of the encounters' most frequent whole-hour offset. `Etc/GMT+5` is UTC-05:00."""
    [(hours,)] = database.execute(
        "select hours from offset_counts group by hours order by sum(row_count) desc, hours limit 1"
    ).fetchall()
    return f"Etc/GMT{-hours:+d}" if hours and -12 <= hours <= 14 else "UTC"


def create_time_macros(database: DuckDBPyConnection, time_zone: str) -> None:
    """`parse_start` and `parse_end` differ for a date. A year or a month gives null: it times no event."""
    database.execute(rf"""
        create macro convert_to_utc(local_time) as
            timezone({quote_literal(time_zone)}, local_time)::timestamp;
        create macro has_time(written) as strlen(written) > 10;
        create macro parse_start(written) as case
            when ends_with(written, 'Z') or (has_time(written) and written[-6] in ('+', '-'))
                then written::timestamptz::timestamp
            when strlen(written) >= 10 then convert_to_utc(written::timestamp)
        end;
        create macro parse_end(written) as
            if(strlen(written) = 10, convert_to_utc(written::date + interval 1 day), parse_start(written));
    """)
