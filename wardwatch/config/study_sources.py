"""Applies a study to any configured source, for commands that take --source."""

from typing import Any

from wardwatch.config.loader import Config, Source, Study
from wardwatch.config.plugins import load_study_declaration
from wardwatch.core import plugins
from wardwatch.core.errors import WardwatchError


def resolve_study(config: Config, study_name: str, source_name: str | None) -> Study[Any]:
    """Return the study on `source_name`: by default its own source, or else the only one that it can read.

    wardwatch.toml needs no section for the study.
    """
    if study_name not in (study_names := plugins.list_plugins(plugins.STUDIES)):
        raise WardwatchError(f"There is no study {study_name}. Choose from {', '.join(study_names)}.")
    if source_name is None and study_name in config.studies:
        return config.studies[study_name].get_member(None)
    declaration = load_study_declaration(study_name)
    sources = {
        name: source for name, source in config.sources.items() if declaration.accepts_source(source.traits)
    }
    if source_name is None and len(sources) == 1:
        (source_name,) = sources
    if source_name in sources:
        return build_study(config, study_name, sources[source_name])
    if source_name in config.sources:
        source = config.sources[source_name]
        missing = ", or else ".join(map(" and ".join, declaration.list_missing_traits(source.traits)))
        raise WardwatchError(
            f"The study {study_name} cannot read the source {source_name}: its kind, {source.kind}, "
            f"lacks the traits {missing}."
        )
    raise WardwatchError(
        f"Give --source with the source whose layout the files have: one of {', '.join(sources)}."
        if sources
        else f"wardwatch.toml has no source that the study {study_name} can read. "
        f"Add one of the kind {', '.join(declaration.list_source_kinds())}."
    )


def build_study(config: Config | None, study_name: str, source: Source) -> Study[Any]:
    """Return the study on `source`, with the home's settings for it, or else the defaults.

    On a source that the configured study does not read, the label has that source's default definition.
    """
    if not (config and study_name in config.studies):
        settings_type = load_study_declaration(study_name).settings_type
        return Study(study_name, settings_type(source=source.name), (source,))
    study = config.studies[study_name]
    for member in study.list_members():
        if member.source.name == source.name:
            return member
    changes: dict[str, Any] = {"source": source.name}
    if label := getattr(study.settings, "label", None):
        changes["label"] = label.model_copy(update={"definition": None})
    return Study(study_name, study.settings.model_copy(update=changes), (source,), study.retraining)
