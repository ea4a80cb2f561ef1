"""Which tables the configured studies need, and what each one reads.

The dbt project is the same for everyone. A plan applies it to one study's sources: `sofa` read from the
source `ehr` is the table `ehr/sofa`, and `onsets` built for the study `ward` is `ward/onsets`. A study on
several sources builds `ward/north__features` for each, and concatenates those as `ward/features`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from wardwatch.config.loader import Source, Study
from wardwatch.core.errors import WardwatchError
from wardwatch.core.pooled_ids import SOURCE_COLUMN
from wardwatch.sources.laboratory_delay import DELAY_TABLE, get_delay_minutes
from wardwatch.sources.term_settings import list_home_concepts
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.transform.bindings import Binding
from wardwatch.transform.feature_extensions import extend_model
from wardwatch.transform.manifest import DbtColumn, ProjectManifest, Relation, load_home_manifest
from wardwatch.transform.pooling import build_pooling_sql

_SOURCE_LAYERS = ("staging", "clinical")
_SOURCE_COLUMN_SPEC = DbtColumn(type="varchar", description="The source that the row came from.")


@dataclass(frozen=True)
class TablePlan:
    key: str
    model: Relation
    bindings: tuple[Binding, ...]
    pooling_sql: str | None = None
    """For a table that concatenates several sources, the SQL that runs in place of the model's."""
    stays_key: str = ""
    """For a separable model, the table that gives each stay's patient."""

    @property
    def inputs(self) -> list[str]:
        return sorted({binding.key for binding in self.bindings if binding.key})

    @property
    def owner(self) -> str:
        """The source or study that it belongs to."""
        return self.key.partition("/")[0]

    @property
    def is_source_table(self) -> bool:
        return self.model.group in _SOURCE_LAYERS

    @property
    def layer(self) -> str:
        """Tables of one layer are built on one connection, and published together."""
        if self.is_source_table or self.pooling_sql:
            return f"{self.owner}_{self.model.group}"
        # A model is bound to one source per call, so each member of a pooled study has a layer.
        return f"{self.key.rpartition('__')[0].replace('/', '__') or self.owner}_tables"


def plan_tables(studies: Iterable[Study[Any]]) -> dict[str, TablePlan]:
    """Every table that the studies need, by key, each after its inputs."""
    tables: dict[str, TablePlan] = {}
    for study in studies:
        for member in study.list_members():
            for source in member.sources:
                for name in member.settings.list_dbt_models(source.traits):
                    _add_table(_get_model(name, member, source), member, source, tables)
        if study.is_pooled:
            pooled_tables = (_plan_pooled_table(study, name) for name in list_study_models(study))
            tables |= {table.key: table for table in pooled_tables}
    return tables


def add_model(name: str, study: Study[Any], tables: dict[str, TablePlan]) -> str:
    """Add a dbt model on the study's main source to `tables`, after its ancestors. Return its key."""
    return _add_table(_get_model(name, study, study.source), study, study.source, tables)


def list_study_models(study: Study[Any]) -> list[str]:
    """Return the dbt models that the study reads from its main source, or from any pooled one."""
    names = (name for member in study.list_members() for name in _list_member_models(member))
    return list(dict.fromkeys(names))


def get_table_key(study: Study[Any], model: str, source: Source | None = None) -> str:
    """Where a dbt model is published for this study, by default from its main source."""
    source = source or study.source
    relation = _get_model(model, study, source)
    if relation.group in _SOURCE_LAYERS and not study.is_pooled:
        return f"{source.name}/{relation.name.replace(f'stg_{source.kind}__', 'staged_')}"
    return study.key_prefix + relation.name.removeprefix(f"{study.name}_")


def _list_member_models(member: Study[Any]) -> list[str]:
    names: list[str] = member.settings.list_dbt_models(member.source.traits)
    return names


def _plan_pooled_table(study: Study[Any], name: str) -> TablePlan:
    model = _get_model(name, study, study.source)
    bindings = {
        member.source.name: Binding(
            sql_name=f'"build"."pooled"."{member.source.name}"',
            types=model.types,
            key=get_table_key(member, name),
        )
        for member in study.list_members()
        if name in _list_member_models(member)
    }
    sql = build_pooling_sql({source: binding.sql_name for source, binding in bindings.items()}, model.columns)
    columns = {SOURCE_COLUMN: _SOURCE_COLUMN_SPEC, **model.columns}
    model = model.model_copy(
        update={
            "group": "pooled",
            "is_separable": False,
            "code": compute_fingerprint(sql),
            "columns": columns,
        }
    )
    return TablePlan(get_table_key(study, name), model, tuple(bindings.values()), sql)


def _get_model(name: str, study: Study[Any], source: Source) -> Relation:
    """Apply the study's substitutions. `staged_<table>` is the staging model of the source's kind."""
    name = study.settings.get_model_substitutions(source.traits).get(name, name)
    name = re.sub(r"^staged_", f"stg_{source.kind}__", name)
    model = _find_model(name, study)
    for extension_name in study.settings.get_model_extensions().get(name, ()):
        model = extend_model(model, _find_model(extension_name, study))
    return model


def _find_model(name: str, study: Study[Any]) -> Relation:
    if model := _load_study_manifest(study).find_model(name):
        return model
    raise WardwatchError(f"The dbt project has no model named {name}.")


def _load_study_manifest(study: Study[Any]) -> ProjectManifest:
    return load_home_manifest(study.settings.get_dbt_directory())


def _add_table(model: Relation, study: Study[Any], source: Source, tables: dict[str, TablePlan]) -> str:
    model = _get_model(model.name, study, source)
    key = get_table_key(study, model.name, source)
    if key not in tables:
        parents = [_load_study_manifest(study).relations[parent] for parent in model.parents]
        bindings = tuple(build_binding(parent, study, source, tables) for parent in parents)
        stays_key = get_table_key(study, "staged_stays", source) if model.is_separable else ""
        tables[key] = TablePlan(key, model, bindings, stays_key=stays_key)
    return key


def build_binding(
    parent: Relation, study: Study[Any], source: Source, tables: dict[str, TablePlan]
) -> Binding:
    """Bind `parent` to the study's source, and add the tables behind it to `tables`."""
    binding = Binding(sql_name=parent.sql_name, types=parent.types)
    match parent.kind, parent.group:
        case "model", _:
            binding.key = _add_table(parent, study, source, tables)
        case "seed", _ if parent.name == "concepts":
            binding.rows = [*parent.rows, *list_home_concepts(source.settings)]
        case "seed", _:
            binding.rows = parent.rows
        case "source", "settings" if parent.name == DELAY_TABLE:
            binding.rows = [{"minutes": get_delay_minutes(source.settings) or 0}]
        case "source", "settings":
            binding.rows = to_jsonable_python(
                list(study.settings.get_sql_settings(source.traits)[parent.name])
            )
        case "source", "staged":
            staging = _load_study_manifest(study).find_model(f"stg_{source.kind}__{parent.name}")
            binding.key = _add_table(staging, study, source, tables) if staging else None
        case _:
            return Binding(sql_name=parent.sql_name, key=source.landing_key, table=parent.name)
    return binding
