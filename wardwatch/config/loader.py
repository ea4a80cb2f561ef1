"""Reads and validates wardwatch.toml."""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from wardwatch.config.base import SettingsGroup, SourceSettings, StudySettings
from wardwatch.config.gate import GateSettings
from wardwatch.config.monitoring import MonitoringSettings
from wardwatch.config.operations import OperationsSettings, RetrainingSettings
from wardwatch.config.plugins import load_source_declaration, load_study_declaration
from wardwatch.config.traits import SourceTraits
from wardwatch.core import plugins
from wardwatch.core.errors import WardwatchError


@dataclass(frozen=True)
class Source:
    name: str
    kind: str
    settings: SourceSettings

    @property
    def traits(self) -> SourceTraits:
        return load_source_declaration(self.kind).traits

    @property
    def landing_key(self) -> str:
        return f"{self.name}/landing"


@dataclass(frozen=True)
class Study[SettingsT: StudySettings]:
    name: str
    settings: SettingsT
    sources: tuple[Source, ...]
    retraining: RetrainingSettings = field(default_factory=RetrainingSettings)

    @property
    def source(self) -> Source:
        return self.sources[0]

    @property
    def synthetic(self) -> bool:
        return any(source.settings.synthetic for source in self.sources)

    @property
    def is_pooled(self) -> bool:
        """Whether it trains on the concatenated tables of several sources."""
        return not isinstance(self.settings.source, str) and len(self.sources) > 1

    @property
    def key_prefix(self) -> str:
        """The start of its asset keys. A member of a pooled study has its source's name in them."""
        is_member = not isinstance(self.settings.source, str) and not self.is_pooled
        return f"{self.name}/{self.source.name}__" if is_member else f"{self.name}/"

    def list_members(self) -> list[Study[SettingsT]]:
        """Return a pooled study restricted to each of its sources, or else the study itself."""
        return [replace(self, sources=(source,)) for source in self.sources] if self.is_pooled else [self]

    def get_member(self, source_name: str | None) -> Study[SettingsT]:
        """Return the member that the option --source names, which a pooled study requires."""
        members = {member.source.name: member for member in self.list_members()}
        if source_name is None and not self.is_pooled:
            return self
        if source_name is None or source_name not in members:
            raise WardwatchError(
                f"The study {self.name} reads {', '.join(members)}. "
                "Give --source with the one whose layout the files have."
            )
        return members[source_name]

    def format_by_source(self, get_value: Callable[[Source], object]) -> str:
        """Return the source's value, or for a pooled study a text such as "a (north) or b (south)"."""
        if not self.is_pooled:
            return str(get_value(self.source))
        return " or ".join(f"{get_value(source)} ({source.name})" for source in self.sources)


@dataclass(frozen=True)
class Config:
    sources: dict[str, Source]
    studies: dict[str, Study[Any]]
    operations: OperationsSettings
    gate: GateSettings = field(default_factory=GateSettings)
    monitoring: dict[str, MonitoringSettings] = field(default_factory=dict)

    def get_study(self, name: str) -> Study[Any]:
        if name not in self.studies:
            raise WardwatchError(
                f"wardwatch.toml has no [studies.{name}].{_format_suggestion(name, self.studies)}"
            )
        return self.studies[name]


class _Sections(SettingsGroup):
    sources: dict[str, dict[str, Any]] = {}  # noqa: RUF012 (pydantic copies defaults)
    studies: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    retraining: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    monitoring: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    operations: OperationsSettings = OperationsSettings()
    gate: GateSettings = GateSettings()


def read_config(file: Path) -> Config:
    try:
        sections = _validate_section(_Sections, tomllib.loads(file.read_text("utf-8-sig")), [], file.parent)
        sources = {
            name: _parse_source(name, raw_settings, file.parent)
            for name, raw_settings in sections.sources.items()
        }
        studies = {
            name: _parse_study(name, raw_settings, sources, file.parent)
            for name, raw_settings in sections.studies.items()
        }
        for name, raw_settings in sections.retraining.items():
            if name not in studies:
                raise WardwatchError(
                    f"[retraining.{name}]: there is no [studies.{name}].{_format_suggestion(name, studies)}"
                )
            retraining = _validate_section(
                RetrainingSettings, raw_settings, ["retraining", name], file.parent
            )
            studies[name] = replace(studies[name], retraining=retraining)
        monitoring = {
            name: _parse_monitoring(name, raw_settings, sources, file.parent)
            for name, raw_settings in sections.monitoring.items()
        }
    except UnicodeDecodeError:
        raise WardwatchError(f"{file}: not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, WardwatchError) as error:
        raise WardwatchError(f"{file}: {error}") from None
    return Config(sources, studies, sections.operations, sections.gate, monitoring)


def _parse_source(name: str, raw_settings: dict[str, Any], home_path: Path) -> Source:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise WardwatchError(f"[sources.{name}]: use lower-case letters, digits and _ in a source's name.")
    kind = raw_settings.pop("kind", name)
    if kind not in (kinds := plugins.list_plugins(plugins.SOURCES)):
        raise WardwatchError(
            f"[sources.{name}]: {kind!r} is not a kind of source.{_format_suggestion(kind, kinds)}"
        )
    return Source(
        name,
        kind,
        _validate_section(
            load_source_declaration(kind).settings_type, raw_settings, ["sources", name], home_path
        ),
    )


def _parse_study(
    name: str, raw_settings: dict[str, Any], sources: dict[str, Source], home_path: Path
) -> Study[Any]:
    if name not in (studies := plugins.list_plugins(plugins.STUDIES)):
        raise WardwatchError(f"[studies.{name}]: there is no such study.{_format_suggestion(name, studies)}")
    declaration = load_study_declaration(name)
    settings = _validate_section(declaration.settings_type, raw_settings, ["studies", name], home_path)
    for source in settings.get_source_names():
        if source not in sources:
            raise WardwatchError(
                f"[studies.{name}]: there is no [sources.{source}].{_format_suggestion(source, sources)}"
            )
        if not declaration.accepts_source(traits := sources[source].traits):
            missing = ", or else ".join(map(" and ".join, declaration.list_missing_traits(traits)))
            raise WardwatchError(
                f"[studies.{name}]: reads {', '.join(declaration.list_source_kinds())}, "
                f"but not {sources[source].kind}, which lacks the traits it needs: {missing}."
            )
    return Study(name, settings, tuple(sources[source] for source in settings.get_source_names()))


def _parse_monitoring(
    name: str, raw_settings: dict[str, Any], sources: dict[str, Source], home_path: Path
) -> MonitoringSettings:
    """The study needs no section of its own, since its model may have been imported."""
    if name not in (studies := plugins.list_plugins(plugins.STUDIES)):
        raise WardwatchError(
            f"[monitoring.{name}]: there is no such study.{_format_suggestion(name, studies)}"
        )
    settings = _validate_section(MonitoringSettings, raw_settings, ["monitoring", name], home_path)
    if settings.source is not None and settings.source not in sources:
        raise WardwatchError(
            f"[monitoring.{name}]: there is no [sources.{settings.source}]."
            f"{_format_suggestion(settings.source, sources)}"
        )
    return settings


def _validate_section[Group: BaseModel](
    group: type[Group], raw_settings: dict[str, Any], section: list[str], home_path: Path
) -> Group:
    try:
        return group.model_validate(raw_settings, context={"home": home_path})
    except ValidationError as error:
        messages = [_format_validation_error(error_detail, group, section) for error_detail in error.errors()]
        raise WardwatchError(" ".join(messages)) from None


def _format_validation_error(error_detail: Any, group: type[BaseModel], section: list[str]) -> str:
    setting = ".".join([*section, *map(str, error_detail["loc"])])
    if error_detail["type"] == "missing":
        return f"{setting} is missing."
    if error_detail["type"] != "extra_forbidden":
        return f"{setting}: {error_detail['msg'].removeprefix('Value error, ').rstrip('.')}."
    parent_type: Any = group
    for name in error_detail["loc"][:-1]:
        field_info = getattr(parent_type, "model_fields", {}).get(name)
        parent_type = field_info and field_info.annotation
    suggestion = _format_suggestion(error_detail["loc"][-1], getattr(parent_type, "model_fields", ()))
    return f"{setting} is not a setting.{suggestion}"


def _format_suggestion(value: object, valid_names: Iterable[str]) -> str:
    choices = list(valid_names)
    if matches := difflib.get_close_matches(str(value).lower(), choices, n=1):
        return f" Did you mean {matches[0]}?"
    return f" Choose from {', '.join(choices)}." if choices else ""
