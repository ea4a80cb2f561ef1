"""The path of a concept, such as lactate, from the raw files through the tables to the models that use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wardwatch.lineage.diagram import Diagram, Edge, lay_out_diagram
from wardwatch.lineage.graph import ColumnGraph, RawColumn, format_raw_table_name
from wardwatch.lineage.models import ModelLineage


@dataclass(frozen=True)
class ConceptLineage:
    concept: str
    graph: ColumnGraph
    models: Sequence[ModelLineage]

    @cached_property
    def columns(self) -> list[str]:
        """The built columns that are computed from the concept's values."""
        return [
            f"{key}.{column}"
            for key in self.graph.queries
            for column in self.graph.get_columns_by_concept(key).get(self.concept, ())
        ]

    @cached_property
    def raw_columns(self) -> list[RawColumn]:
        """The raw columns that give the concept its values and units."""
        return sorted(
            {
                raw_column._replace(concepts=())
                for name in self.columns
                for raw_column in self.graph.trace_raw_columns(*name.split(".", 1))
                if self.concept in raw_column.concepts
            }
        )

    @cached_property
    def usages(self) -> list[tuple[ModelLineage, str]]:
        """Each model that uses the concept, and what for."""
        return [
            (model, model.concept_usage[self.concept])
            for model in self.models
            if self.concept in model.concept_usage
        ]

    def build_diagram(self, model: ModelLineage) -> Diagram:
        """Draw the published tables through which the concept's values reach `model`."""
        pending = sorted(self._concept_tables & {*model.scoring_keys, *model.training_keys})
        edges = {(key, f"{model.model.key} model") for key in pending}
        visited = set()
        while pending:
            if (key := pending.pop()) not in visited:
                visited.add(key)
                parent_edges = self._find_parent_edges(key)
                edges |= parent_edges
                pending += [parent for parent, _ in parent_edges if parent in self.graph.queries]
        return lay_out_diagram(edges)

    def _find_parent_edges(self, key: str) -> set[Edge]:
        parents = {
            binding.key
            if binding.key in self.graph.queries
            else format_raw_table_name(binding.key.partition("/")[0], binding.table)
            for binding in self.graph.queries[key].bindings
            if binding.key
        }
        return {(parent, key) for parent in parents & self._carrier_tables}

    @cached_property
    def _concept_tables(self) -> set[str]:
        return {name.partition(".")[0] for name in self.columns}

    @cached_property
    def _carrier_tables(self) -> set[str]:
        """The tables that contain the concept's values, in columns of its own or in a long table."""
        names = {column.name for column in self.raw_columns if self.graph.has_patient_rows(column)}
        long_tables = {
            key
            for key in self.graph.queries
            if "value" in self.graph.list_columns(key)
            and any(
                raw.name in names and not raw.concepts for raw in self.graph.trace_raw_columns(key, "value")
            )
        }
        return {name.partition(".")[0] for name in names} | long_tables | self._concept_tables
