"""The SQL that concatenates one table of several sources, with their ids and sites kept apart."""

from collections.abc import Collection, Mapping

from wardwatch.core.database import quote_identifier, quote_literal
from wardwatch.core.pooled_ids import SOURCE_COLUMN, get_id_prefix

ID_COLUMNS = ("stay_id", "patient_id", "encounter_id", "window_id")


def build_pooling_sql(sql_names: Mapping[str, str], columns: Collection[str]) -> str:
    """`sql_names` has each source's table, by source name. The result gains a first column `source`."""
    return "\nunion all\n".join(
        f"select {quote_literal(source_name)} as {SOURCE_COLUMN}, "
        + ", ".join(_qualify_column(column, source_name) for column in columns)
        + f" from {sql_name}"
        for source_name, sql_name in sql_names.items()
    )


def _qualify_column(column: str, source_name: str) -> str:
    name, prefix = quote_identifier(column), quote_literal(get_id_prefix(source_name))
    if column == "site":
        return f"coalesce({prefix} || site, {quote_literal(source_name)}) as site"
    return f"{prefix} || {name} as {name}" if column in ID_COLUMNS else name
