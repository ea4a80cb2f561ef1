"""A model's ancestors, and the raw columns that it uses."""

from dataclasses import dataclass
from functools import cached_property

from wardwatch.lineage.graph import ColumnGraph
from wardwatch.registry.state import RegistryState
from wardwatch.storage.base_models import BASE_VERSION_KEY
from wardwatch.storage.home import Home
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY, read_metrics, read_source_files
from wardwatch.storage.versions import ArtifactVersion

SCORING_USAGE = "to score"
TRAINING_USAGE = "for its cohort, labels or report"


@dataclass(frozen=True)
class Ancestor:
    key: str
    version: str
    code: str
    """A digest of its SQL or library code; "deleted" if it was pruned or purged."""


@dataclass(frozen=True)
class ModelLineage:
    home: Home
    model: ArtifactVersion

    @cached_property
    def is_promoted(self) -> bool:
        return RegistryState.read(self.home, self.model.key).promoted == self.model.id

    @cached_property
    def status(self) -> str:
        history = RegistryState.read(self.home, self.model.key)
        return history.get_status(self.model.id) + (
            ", needs retraining" if self.model.id in history.flagged else ""
        )

    @property
    def label_definition(self) -> str:
        return read_metrics(self.model)["facts"].get("Outcome", "as in the settings")

    @property
    def base_version(self) -> str | None:
        """The version that it was adapted from."""
        return self.model.metadata.get(BASE_VERSION_KEY)

    @property
    def input_files(self) -> dict[str, dict[str, str]]:
        """For each path in a source's settings, the SHA-256 of each file."""
        return {
            f"{landing.partition('/')[0]}.{setting}": files
            for landing, settings in self.model.read_json(f"{MODEL_RECORD_DIRECTORY}/input_files").items()
            for setting, files in settings.items()
        }

    @property
    def ancestors(self) -> list[Ancestor]:
        stored_versions = {
            key: self.home.warehouse.find(key, version_id)
            for key, version_id in self.model.spec.ancestors.items()
        }
        return [
            Ancestor(key, self.model.spec.ancestors[key], version.spec.code if version else "deleted")
            for key, version in stored_versions.items()
        ]

    @cached_property
    def scoring_keys(self) -> list[str]:
        """The tables that the model reads in order to score."""
        profiled_tables = {name.partition(".")[0] for _, name in self._profiled_columns}
        return [key for key, query in self._graph.queries.items() if query.model in profiled_tables]

    @cached_property
    def training_keys(self) -> list[str]:
        """The tables that its Python steps read."""
        queries = self._graph.queries
        parents = {binding.key for query in queries.values() for binding in query.bindings}
        steps = filter(
            None, (self.home.warehouse.find(*ancestor) for ancestor in self.model.spec.ancestors.items())
        )
        step_input_keys = {key for step in steps if step.key not in queries for key in step.spec.inputs}
        return [key for key in queries if key in step_input_keys or key not in parents]

    @cached_property
    def column_usage(self) -> dict[str, str]:
        """The usage of each raw column upstream of the model. Python steps are not traced by column."""
        direct_columns = {
            f"{source}/{name}" for source, name in self._profiled_columns if name.startswith("raw/")
        }
        scoring_columns = self._graph.find_upstream_raw_columns(self.scoring_keys) | direct_columns
        training_columns = self._graph.find_upstream_raw_columns(self.training_keys)
        return dict.fromkeys(training_columns, TRAINING_USAGE) | dict.fromkeys(scoring_columns, SCORING_USAGE)

    @cached_property
    def concept_usage(self) -> dict[str, str]:
        """The usage of each concept whose values reach a table that the model reads."""
        return {
            concept: usage
            for usage, keys in {TRAINING_USAGE: self.training_keys, SCORING_USAGE: self.scoring_keys}.items()
            for key in keys
            for concept in self._graph.get_columns_by_concept(key)
        }

    @cached_property
    def _graph(self) -> ColumnGraph:
        return ColumnGraph.from_model(self.home, self.model)

    @cached_property
    def _profiled_columns(self) -> list[tuple[str, str]]:
        profiles = read_source_files(self.model, "profile")
        return [(source, name) for source in profiles for name in profiles[source]["columns"]]
