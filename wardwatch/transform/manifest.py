"""A summary of dbt's manifest with the compiled SQL, cached so that no build imports dbt."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from wardwatch.core.errors import CACHE_REMEDY, DamagedFileError, WardwatchError
from wardwatch.core.files import write_atomically
from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.transform.project_files import (
    list_project_directories,
    list_project_files,
    write_merged_project,
)


class DbtColumn(BaseModel):
    type: str | None
    description: str
    constraints: list[str] = []


class Relation(BaseModel):
    """A dbt model, seed or source table."""

    kind: Literal["model", "seed", "source"]
    name: str
    group: str
    """A model's top-level directory, or the name of a source table's source."""
    sql_name: str
    description: str
    columns: dict[str, DbtColumn]
    parents: list[str] = []
    code: str = ""
    """A digest of a model's SQL, macros and contract."""
    sql: str = ""
    """A model's compiled query."""
    rows: list[dict[str, Any]] = []
    """A seed's content."""
    is_separable: bool = False
    """Whether a model's rows for a patient depend on no other patient's, as its `meta` declares."""

    @property
    def types(self) -> dict[str, str]:
        return {name: column.type for name, column in self.columns.items() if column.type}


class ProjectManifest(BaseModel):
    digest: str
    relations: dict[str, Relation]
    """By dbt's unique id."""

    def find_model(self, name: str) -> Relation | None:
        return self.relations.get(f"model.wardwatch.{name}")


def get_cache_directory() -> Path:
    return (
        user_cache_path("wardwatch") / "dbt" / compute_fingerprint(list(map(str, list_project_directories())))
    )


@cache
def load_manifest() -> ProjectManifest:
    """Return the installed project: Wardwatch's dbt files and those of its plugins."""
    return _load_cached_manifest(list_project_directories(), get_cache_directory())


def load_home_manifest(dbt_directory: Path | None) -> ProjectManifest:
    """Return the installed project with a home's own dbt files, which may change while a notebook runs."""
    if dbt_directory is None:
        return load_manifest()
    if not dbt_directory.is_dir():
        raise WardwatchError(f"The dbt_directory {dbt_directory} is not a directory.")
    return _load_home_manifest(dbt_directory, _compute_digest(list_project_files([dbt_directory])))


@cache
def _load_home_manifest(dbt_directory: Path, _digest: str) -> ProjectManifest:
    cache_directory = get_cache_directory() / "homes" / compute_fingerprint(str(dbt_directory))
    return _load_cached_manifest([*list_project_directories(), dbt_directory], cache_directory)


def _compute_digest(files: dict[Path, Path]) -> str:
    return hashlib.sha256(
        b"".join(bytes(path) + file.read_bytes() for path, file in files.items())
    ).hexdigest()


def _load_cached_manifest(directories: list[Path], cache_directory: Path) -> ProjectManifest:
    files = list_project_files(directories)
    content = [version("dbt-core").encode(), Path(__file__).read_bytes(), _compute_digest(files).encode()]
    digest = hashlib.sha256(b"".join(content)).hexdigest()
    cached = cache_directory / f"project-{digest[:16]}.json"
    cache_directory.mkdir(parents=True, exist_ok=True)
    with FileLock(cached.with_name("parse.lock")):
        if not cached.exists():
            for outdated in cache_directory.glob("project-*.json"):
                outdated.unlink()
            relations = _parse_relations(files, cache_directory)
            write_atomically(cached, ProjectManifest(digest=digest, relations=relations).model_dump_json())
        try:
            return ProjectManifest.model_validate_json(cached.read_bytes())
        except ValidationError:
            raise DamagedFileError(cached, CACHE_REMEDY) from None


def _parse_relations(files: dict[Path, Path], cache_directory: Path) -> dict[str, Relation]:
    from wardwatch.transform import dbt

    project_directory = cache_directory / "project"
    write_merged_project(files, project_directory)
    manifest = dbt.parse_project(project_directory, cache_directory)
    readers: dict[str, Callable[[Any], Relation]] = {
        "model": partial(_parse_model, manifest=manifest),
        "seed": partial(_parse_seed, project_directory=project_directory),
        "source": _parse_source,
    }
    nodes = [*manifest.nodes.values(), *manifest.sources.values()]
    relations = {
        node.unique_id: readers[node.resource_type](node) for node in nodes if node.resource_type in readers
    }
    for unique_id, sql in dbt.compile_models(manifest, project_directory, cache_directory).items():
        relations[unique_id].sql = sql
    return relations


def _parse_source(node: Any) -> Relation:
    return Relation(kind="source", group=node.source_name, **_get_common_fields(node))


def _parse_model(node: Any, manifest: Any) -> Relation:
    macros: dict[str, str] = {}
    pending = list(node.depends_on.macros)
    while pending:
        macro = manifest.macros[pending.pop()]
        if macro.package_name == "wardwatch" and macro.name not in macros:
            macros[macro.name] = macro.macro_sql
            pending += macro.depends_on.macros
    contract = [[name, column.data_type, repr(column.constraints)] for name, column in node.columns.items()]
    model = Relation(
        kind="model",
        group=Path(node.original_file_path).parts[0],
        parents=sorted(node.depends_on.nodes),
        code=compute_fingerprint([node.raw_code, macros, contract]),
        is_separable=node.config.meta.get("separable") is True,
        **_get_common_fields(node),
    )
    if model.is_separable:
        _validate_separable_model(model)
    return model


def _validate_separable_model(model: Relation) -> None:
    """A patch replaces rows by stay, and is checked against the contract without the other rows."""
    unique_names = {name for name, column in model.columns.items() if "unique" in column.constraints}
    if "stay_id" not in model.columns or "patient_id" in model.columns or unique_names - {"stay_id"}:
        raise WardwatchError(
            f"The dbt model {model.name} is declared separable, so it must have the column stay_id, "
            "no column patient_id, and no other unique column."
        )


def _parse_seed(node: Any, project_directory: Path) -> Relation:
    from wardwatch.core.database import connect

    seed = Relation(kind="seed", group="seeds", **_get_common_fields(node))
    with connect() as database:
        table = database.read_csv(
            project_directory / node.original_file_path, dtype=node.config.column_types or None
        )
        seed.rows = table.to_arrow_table().to_pylist()
        descriptions = {name: column.description for name, column in seed.columns.items()}
        seed.columns = {
            name: DbtColumn(type=str(kind), description=descriptions.get(name, ""))
            for name, kind in zip(table.columns, table.types, strict=True)
        }
    return seed


def _get_common_fields(node: Any) -> dict[str, Any]:
    columns = {
        name: DbtColumn(
            type=column.data_type,
            description=column.description.strip(),
            constraints=[constraint.type.value for constraint in column.constraints],
        )
        for name, column in node.columns.items()
    }
    return {
        "name": node.name,
        "sql_name": node.relation_name,
        "description": node.description.strip(),
        "columns": columns,
    }
