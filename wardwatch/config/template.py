"""A wardwatch.toml with every setting commented out, made from the settings' descriptions."""

import textwrap
from collections.abc import Iterator
from typing import Any

import tomli_w
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from wardwatch.config.gate import GateSettings
from wardwatch.config.monitoring import MonitoringSettings
from wardwatch.config.operations import OperationsSettings, RetrainingSettings
from wardwatch.config.plugins import load_source_declaration, load_study_declaration
from wardwatch.core import plugins

_INTRODUCTION = """\
## Wardwatch runs the studies that are configured here, each on the source that it names. This is enough:
##
##     [sources.physionet2019]
##     path = "data/physionet2019"
##     [studies.ward]
##     source = "physionet2019"
##
## Every setting follows, with its default. Remove the single # before a section and the settings you need.
## For a second source of one kind, give it a unique name and add, for example, kind = "ehr".
"""

SectionTitles = dict[type[BaseModel], str]


def render_config_template() -> str:
    lines = [_INTRODUCTION]
    rendered_titles: SectionTitles = {}
    for kind in plugins.list_plugins(plugins.SOURCES):
        source, examples = load_source_declaration(kind), {"path": f"data/{kind}"}
        lines += _render_comment(source.description)
        lines += _render_section(f"sources.{kind}", source.settings_type, examples, rendered_titles)
    for name in plugins.list_plugins(plugins.STUDIES):
        study = load_study_declaration(name)
        kinds = study.list_source_kinds()
        examples = {"source": next(iter(kinds), "")}
        lines += _render_comment(f"{study.description} It reads {', '.join(kinds)}.")
        lines += _render_section(f"studies.{name}", study.settings_type, examples, rendered_titles)
    lines += [
        *_render_comment(GateSettings.__doc__),
        *_render_section("gate", GateSettings, {}, rendered_titles),
    ]
    lines += [
        *_render_comment(OperationsSettings.__doc__),
        *_render_section("operations", OperationsSettings, {}, rendered_titles),
    ]
    lines += _render_comment(f"{MonitoringSettings.__doc__} For the studies ward, nicu and wearable.")
    lines += _render_section("monitoring.ward", MonitoringSettings, {}, rendered_titles)
    lines += _render_comment(f"{RetrainingSettings.__doc__} Each study can have such a section.")
    return "\n".join([*lines, *_render_section("retraining.ward", RetrainingSettings, {}, rendered_titles)])


def _render_section(
    title: str, group: type[BaseModel], values: dict[str, Any], rendered_titles: SectionTitles
) -> Iterator[str]:
    rendered_titles[group] = title
    yield f"# [{title}]"
    nested = []
    for name, field in group.model_fields.items():
        value = values[name] if name in values else field.get_default(call_default_factory=True)
        if isinstance(value, BaseModel) and type(value) in rendered_titles:
            yield f"## [{title}.{name}] takes the settings of [{rendered_titles[type(value)]}]."
        elif isinstance(value, BaseModel):
            nested += _render_comment(field.description)
            nested += _render_section(f"{title}.{name}", type(value), dict(value), rendered_titles)
        else:
            yield from _render_comment(field.description)
            yield (
                f"## {name} is not set by default." if value is None else f"# {name} = {_render_value(value)}"
            )
    yield from ["", *nested]


def _render_comment(text: str | None) -> list[str]:
    return textwrap.wrap(" ".join((text or "").split()), 110, initial_indent="## ", subsequent_indent="## ")


def _render_value(default: Any) -> str:
    """TOML on one line."""
    value = to_jsonable_python(default)
    if isinstance(value, list):
        return f"[{', '.join(map(_render_value, value))}]"
    if isinstance(value, dict):
        pairs = [
            f"{_render_value(name)} = {_render_value(item)}"
            for name, item in value.items()
            if item is not None
        ]
        return f"{{{', '.join(pairs)}}}"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").strip()
