"""The bases of every source's and study's settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from wardwatch.config.traits import SourceTraits

Rows = Sequence[Mapping[str, Any]]


def _resolve_home_path(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("home", Path()) / path.expanduser()


# A user's file or directory. Fingerprints cover its contents, not its location.
HomePath = Annotated[Path, AfterValidator(_resolve_home_path)]


class SettingsGroup(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class SourceSettings(SettingsGroup):
    path: HomePath = Field(description="A directory, file or archive, relative to this file.")
    withdrawn: HomePath | None = Field(
        None, description="A table with a patient_id column. These patients are kept out of everything."
    )
    synthetic: bool = Field(False, description="Marks everything made from this source as synthetic.")

    @property
    def raw_paths(self) -> list[Path]:
        return [path for name, path in self if isinstance(path, Path) and name != "withdrawn"]

    def with_input_path(self, path: Path) -> SourceSettings:
        """These settings applied to other files, as when scoring new data."""
        return self.model_copy(update={"path": path})


class StudyInputs(SettingsGroup):
    """What a study's results depend on, for the input gate. An input missing from the source is exempt."""

    concepts: tuple[str, ...] = ()
    """The measured variables that its features read."""
    required: tuple[str, ...] = ()
    """Inputs that every site and period must have."""
    required_for_labels: tuple[str, ...] = ()
    label_concepts: tuple[str, ...] = ()
    """The variables that its label reads."""
    terms: tuple[str, ...] = ()
    """Term tables whose unknown terms would change its cohort or features, such as `department`."""
    derived: tuple[str, ...] = ()
    """Features that are computed from other variables when absent, so the model's profile overstates them."""
    profile_columns: dict[str, str] = {}
    """By input: a column of the model's profile that has a value only where the input has one."""

    def without_labels(self) -> StudyInputs:
        return self.model_copy(update={"required_for_labels": (), "label_concepts": ()})


class StudySettings(SettingsGroup):
    can_pool_sources: ClassVar[bool] = False
    """Whether `source` may be a list."""
    source_sql_settings: ClassVar[tuple[str, ...]] = ()
    """The SQL settings that describe a source. On a new source, the home's rows replace a model's."""

    source: str | tuple[str, ...] = Field(description="The name of a configured source.")

    @field_validator("source", mode="before")
    @classmethod
    def _validate_source_names(cls, source: object) -> object:
        names = source if isinstance(source, list | tuple) else [source]
        if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
            raise ValueError("name at least one source, and none twice")
        if len(names) > 1 and not cls.can_pool_sources:
            raise ValueError("this study reads one source, not a list")
        return names if len(names) > 1 else names[0]

    def get_source_names(self) -> list[str]:
        """Every source that the study reads, its main one first."""
        return [self.source] if isinstance(self.source, str) else list(self.source)

    def list_dbt_models(self, traits: SourceTraits) -> list[str]:
        """The dbt models that the study needs from a source with these traits."""
        raise NotImplementedError

    def get_inputs(self, traits: SourceTraits) -> StudyInputs:
        """What the input gate validates in a source with these traits."""
        return StudyInputs()

    def get_model_substitutions(self, traits: SourceTraits) -> Mapping[str, str]:
        """dbt models that a staging or clinical model replaces, so that their ancestors are never built."""
        return {}

    def get_dbt_directory(self) -> Path | None:
        """The home's own dbt files, which are merged into the project for this study."""
        return None

    def get_model_extensions(self) -> Mapping[str, Sequence[str]]:
        """By hourly dbt model: the models whose columns are joined to it."""
        return {}

    def get_sql_settings(self, traits: SourceTraits) -> Mapping[str, Rows]:
        """The rows of each `source('settings', name)` that the study's models read."""
        return {}
