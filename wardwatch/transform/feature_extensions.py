"""Joins a home's own dbt models to a study's feature table, whose SQL then includes them."""

from wardwatch.core.database import quote_identifier
from wardwatch.core.errors import WardwatchError
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.transform.manifest import Relation

KEY_COLUMNS = ("stay_id", "hour")
FEATURE_TYPES = ("float", "double", "integer", "bigint", "boolean")
REPEATED_KEY_MESSAGE = "A feature model has several rows for one stay_id and hour"


def extend_model(base: Relation, extension: Relation) -> Relation:
    """Return `base` with the extension's other columns as floats, which are null where it has no row."""
    names = [name for name in extension.columns if name not in KEY_COLUMNS]
    _validate_extension(base, extension, names)
    keys = ", ".join(KEY_COLUMNS)
    aggregates = ", ".join(
        f"if(count(*) = 1, max({column}::float), error('{REPEATED_KEY_MESSAGE}')) as {column}"
        for column in map(quote_identifier, names)
    )
    sql = (
        f"select base.*, {', '.join(f'extension.{quote_identifier(name)}' for name in names)}\n"
        f"from (\n{base.sql}\n) as base\n"
        f"left join (select {keys}, {aggregates} from {extension.sql_name} group by {keys}) as extension\n"
        f"on {' and '.join(f'base.{key} = extension.{key}' for key in KEY_COLUMNS)}"
    )
    columns = {
        name: extension.columns[name].model_copy(update={"type": "float", "constraints": []})
        for name in names
    }
    changes = {
        "sql": sql,
        "code": compute_fingerprint([base.code, sql]),
        "columns": base.columns | columns,
        "parents": [*base.parents, f"model.wardwatch.{extension.name}"],
    }
    return base.model_copy(update=changes)


def _validate_extension(base: Relation, extension: Relation, names: list[str]) -> None:
    subject = f"The feature model {extension.name}"
    if not names or not extension.columns.keys() >= set(KEY_COLUMNS):
        raise WardwatchError(f"{subject} must declare {', '.join(KEY_COLUMNS)} and at least one more column.")
    if f"model.wardwatch.{base.name}" in extension.parents:
        raise WardwatchError(f"{subject} is joined to {base.name}, so it cannot read it. Read hourly_values.")
    for name in names:
        if name in base.columns:
            raise WardwatchError(f"{subject} has the column {name}, which {base.name} has too. Rename it.")
        if extension.types.get(name, "").lower() not in FEATURE_TYPES:
            raise WardwatchError(
                f"{subject}: the data_type of {name} must be one of {', '.join(FEATURE_TYPES)}."
            )
