"""Parses resources in one pass, into a Parquet file per type that has every version of each resource."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from wardwatch.core.database import quote_literal
from wardwatch.readers import InputFile
from wardwatch.readers.interception import NamedBatches
from wardwatch.sources.fhir.files import BLOCK_SCHEMA, build_row_error, read_blocks
from wardwatch.sources.fhir.layout import LAYOUTS, MACROS, META, REFERENCE_TARGETS, TEXT
from wardwatch.sources.fhir.times import count_offsets, create_validation_macro, describe_valid_time

DELETIONS, TYPE_COUNTS, OFFSET_COUNTS = "deletions", "type_counts", "offset_counts"
_MAX_NESTING_DEPTH = 8
_ENVELOPE = {
    "resourceType": TEXT,
    "contained": ["JSON"],
    "entry": [{"fullUrl": TEXT, "resource": "JSON", "request": {"method": TEXT, "url": TEXT}}],
}
_ENVELOPES_QUERY = f"""
    select * exclude (envelope), envelope.resourceType as resource_type, envelope.contained, envelope.entry
    from (select *, try(from_json(content, '{json.dumps(_ENVELOPE)}')) as envelope from block)
"""
# An id is optional in a transaction, and NDJSON has no fullUrl.
_ID = "coalesce({}, regexp_extract(full_url, '[^:/]+$'), md5(content))"
# A contained resource becomes one of its own, with the id `Type/id#local` and its container's version.
_CHILDREN_QUERY = f"""
    select source_file, source_row, item.resource::varchar as content, item.fullUrl as full_url
    from (select source_file, source_row, unnest(entry) as item from envelopes where resource_type = 'Bundle')
    where item.resource is not null
    union all
    select source_file, source_row, json_merge_patch(child, json_object(
        'id', resource_type || '/' || {_ID.format("(content ->> 'id')")} || '#' || (child ->> 'id'),
        'meta', content -> 'meta'
    ))::varchar, null
    from (select *, unnest(contained) as child from envelopes where contained is not null)
"""
_DELETIONS_QUERY = """
    select
        source_file,
        split_part(item.request.url, '/', -2) as resource_type,
        split_part(item.request.url, '/', -1) as id
    from (select source_file, unnest(entry) as item from envelopes where resource_type = 'Bundle')
    where item.request.method = 'DELETE'
"""


def create_parsing_macros(database: DuckDBPyConnection, time_zone: str | None) -> None:
    database.execute(MACROS)
    create_validation_macro(database, time_zone)


def parse_resources(
    database: DuckDBPyConnection, time_zone: str | None, files: Iterable[InputFile]
) -> NamedBatches:
    """Yield rows in the order of the files. A batch is named after its type of resource, or by a constant."""
    for block in read_blocks(files):
        parts: defaultdict[str, list[pa.Table]] = defaultdict(list)
        for envelopes in _iter_envelopes(database, block):
            parts[TYPE_COUNTS].append(_count_types(envelopes))
            for resource_type in envelopes["resource_type"].unique().to_pylist():
                if resource_type == "Bundle":
                    parts[DELETIONS].append(database.sql(_DELETIONS_QUERY).to_arrow_table())
                elif resource_type in LAYOUTS:
                    rows = envelopes.filter(pc.field("resource_type") == resource_type)
                    parts[resource_type].append(_parse_rows(database, resource_type, rows, time_zone))
        for name, tables in parts.items():
            rows = _merge_levels(tables, block)
            yield name, rows
            if name == "Encounter":
                yield OFFSET_COUNTS, count_offsets(database, rows)


def create_version_views(database: DuckDBPyConnection, batches: NamedBatches, directory: Path) -> None:
    """Write `batches` as Parquet, and create a view of each name. A resource's is `<table>_versions`."""
    row_counts: Counter[str] = Counter()
    writers: dict[str, pq.ParquetWriter] = {}
    with ExitStack() as stack:
        for name, rows in chain(batches, _iter_empty_batches(database, writers)):
            rows = rows.append_column(
                "input_index", pa.arange(row_counts[name], row_counts[name] + len(rows))
            )
            row_counts[name] += len(rows)
            if name not in writers:
                writers[name] = stack.enter_context(pq.ParquetWriter(directory / name, rows.schema))
            writers[name].write_table(rows)
    for name in writers:
        view = f"{LAYOUTS[name].table}_versions" if name in LAYOUTS else name
        database.execute(f"create view {view} as from read_parquet({quote_literal(directory / name)})")


def _iter_empty_batches(database: DuckDBPyConnection, present_names: Container[str]) -> NamedBatches:
    envelopes = next(_iter_envelopes(database, BLOCK_SCHEMA.empty_table()))
    yield TYPE_COUNTS, _count_types(envelopes)
    yield DELETIONS, database.sql(_DELETIONS_QUERY).to_arrow_table()
    for resource_type in LAYOUTS:
        if resource_type not in present_names:
            yield resource_type, _parse_rows(database, resource_type, envelopes, None)


def _count_types(envelopes: pa.Table) -> pa.Table:
    return envelopes.group_by(["source_file", "resource_type"], use_threads=False).aggregate(
        [([], "count_all")]
    )


def _parse_rows(
    database: DuckDBPyConnection, resource_type: str, envelopes: pa.Table, time_zone: str | None
) -> pa.Table:
    database.register("block", envelopes)
    rows = database.sql(_build_query(resource_type)).to_arrow_table()
    _validate_times(rows, resource_type, time_zone)
    return rows.drop_columns("invalid_column")


def _merge_levels(tables: list[pa.Table], block: pa.Table) -> pa.Table:
    """Restore the order of the files, since top-level resources are parsed before any Bundle's entries."""
    rows = pa.concat_tables(tables)
    if len(tables) == 1:
        return rows
    return rows.take(pc.sort_indices(pc.index_in(rows["source_file"], block["source_file"].unique())))


def _iter_envelopes(database: DuckDBPyConnection, block: pa.Table) -> Iterator[pa.Table]:
    """Yield the block's resources with their types, then their entries and contained resources."""
    block = block.append_column("full_url", pa.nulls(len(block), pa.string()))
    for _ in range(_MAX_NESTING_DEPTH):
        database.register("block", block)
        envelopes = database.sql(_ENVELOPES_QUERY).to_arrow_table()
        if len(invalid_rows := envelopes.filter(pc.field("resource_type").is_null())):
            raise _build_first_row_error(invalid_rows, "expected a JSON object with a resourceType")
        database.register("envelopes", envelopes)
        yield envelopes
        if not len(block := database.sql(_CHILDREN_QUERY).to_arrow_table()):
            return
    raise _build_first_row_error(block, f"resources are nested over {_MAX_NESTING_DEPTH} levels deep")


@cache
def _build_query(resource_type: str) -> str:
    layout = LAYOUTS[resource_type]
    elements = {"id": TEXT, "meta": META} | layout.elements
    identifiers = "[get_identifier_key(item) for item in identifier]" if "identifier" in elements else "[]"
    columns = {
        "id": "resource_id",
        "aliases": f"""list_filter(
            list_concat([regexp_replace(full_url, '^urn:(uuid|oid):', '')], {identifiers}),
            lambda alias: alias != resource_id and not ends_with(alias, '/' || resource_id)
        )""",
        "version": "try_cast(meta.versionId as bigint)",
        "last_updated_at": "meta.lastUpdated",
    } | {
        name: f"get_key({sql}, '{REFERENCE_TARGETS[name]}', container)" if name in REFERENCE_TARGETS else sql
        for name, sql in layout.columns.items()
    }
    checks = [f"when is_invalid_time({name}) then '{name}'" for name in columns if name.endswith("_at")]
    if "visits" in columns:
        checks.append("""when list_bool_or([
            is_invalid_time(visit.period.start) or is_invalid_time(visit.period.end) for visit in visits
        ]) then 'location_period'""")
    return f"""
        with parsed as (
            select source_file, source_row, resource, unnest(resource), full_url,
                {_ID.format("resource.id")} as resource_id,
                split_part(if(contains(resource_id, '#'), '', '{resource_type}/') || resource_id, '#', 1)
                    as container
            from (select *, from_json(content, '{json.dumps(elements)}') as resource from block)
        ),
        flattened as (
            select source_file, source_row, {", ".join(f'{sql} as "{name}"' for name, sql in columns.items())}
            from parsed
        )
        select *, case {" ".join(checks)} end as invalid_column from flattened
    """


def _validate_times(rows: pa.Table, resource_type: str, time_zone: str | None) -> None:
    if rows["invalid_column"].null_count < len(rows):
        invalid_rows = rows.filter(pc.field("invalid_column").is_valid())
        name = invalid_rows["invalid_column"][0].as_py().removesuffix("_at").replace("_", " ")
        reason = f"the {resource_type}'s {name} time is not {describe_valid_time(time_zone)}"
        raise _build_first_row_error(invalid_rows, reason)


def _build_first_row_error(rows: pa.Table, reason: str) -> Exception:
    return build_row_error(rows["source_file"][0].as_py(), rows["source_row"][0].as_py(), reason)
