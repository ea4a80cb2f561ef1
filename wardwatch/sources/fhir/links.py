"""Says which parsed resources refer to one another, so that a cache can land some patients alone."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from wardwatch.sources.fhir.layout import LAYOUTS, REFERENCE_TARGETS
from wardwatch.sources.fhir.parsing import DELETIONS

# These are about no patient, unless another resource contains them.
_SHARED_TYPES = ("Organization", "Location", "Medication")

# A key is `Type/id` or `Type/alias`. A patient's has no prefix, so that it equals the landed `patient_id`.
_QUERY = """
    select
        patient_key,
        if(split_part(container, '/', 1) in {shared_types}, null, container) as resource_key,
        [regexp_replace(key, '^Patient/', '') for key in list_concat([container], keys)] as keys
    from (
        select
            if(type_name = 'Patient', id, {patient_id}) as patient_key,
            if(contains(id, '#'), split_part(id, '#', 1), type_name || '/' || id) as container,
            list_concat([type_name || '/' || id], {keys}) as keys
        from (select *, {type_name} as type_name from parsed_rows)
    )
"""


def describe_links(database: DuckDBPyConnection, table_name: str, rows: pa.Table) -> pa.Table | None:
    """Implement `Parser.describe_links` for the batches of `parse_resources`."""
    if table_name not in (*LAYOUTS, DELETIONS):
        return None
    columns = rows.column_names
    keys = [
        f"['{target}/' || {name}]"
        for name, target in REFERENCE_TARGETS.items()
        if name in columns and target not in ("Patient", *_SHARED_TYPES)
    ]
    list_queries = {
        "aliases": "[type_name || '/' || alias for alias in aliases]",
        "member_keys": "['Observation/' || key for key in member_keys]",
        "attachments": """[
            'Binary/' || get_url_key(item.url, 'Binary', type_name || '/' || id) for item in attachments
        ]""",
    }
    query = _QUERY.format(
        shared_types=_SHARED_TYPES,
        type_name="resource_type" if table_name == DELETIONS else f"'{table_name}'",
        patient_id="patient_id" if "patient_id" in columns else "null",
        keys=", ".join(["[]", *keys, *(sql for name, sql in list_queries.items() if name in columns)]),
    )
    database.register("parsed_rows", rows)
    return database.sql(query).to_arrow_table()
