"""The part of an export's vocabulary tables that its rows use."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wardwatch.readers import FileFormat, InputFile, read_reference_rows
from wardwatch.sources.omop.athena import remove_quotes
from wardwatch.sources.omop.layout import VOCABULARY_TABLES

# The names of these frequent concepts are our own. The export's `concept` table has precedence.
_STANDARD_CONCEPTS_PATH = Path(__file__).with_name("standard_concepts.csv")


class Concept(NamedTuple):
    name: str
    vocabulary: str | None
    code: str | None
    is_ingredient: bool = False


class Vocabulary:
    """Streams each table with a filter, since a full vocabulary has tens of millions of rows.

    `hierarchy_ids` are the concepts whose ancestors are needed. `unmapped_source_ids` are the source
    concepts of rows without a standard concept.
    """

    def __init__(
        self,
        files_by_table: Mapping[str, Sequence[InputFile]],
        format: FileFormat,
        concept_ids: set[int],
        hierarchy_ids: set[int],
        unmapped_source_ids: set[int],
    ) -> None:
        self._files_by_table, self._format = files_by_table, format
        self._standard_ids = dict(self._read_mappings("concept_id_1", unmapped_source_ids))
        mapped_ids = set(self._standard_ids.values())

        self._ancestor_ids: defaultdict[int, set[int]] = defaultdict(set)
        for row in self._read_rows("concept_ancestor", descendant_concept_id=hierarchy_ids | mapped_ids):
            self._ancestor_ids[row["descendant_concept_id"]].add(row["ancestor_concept_id"])

        self._concepts = _read_standard_concepts()
        self._concepts |= self._read_concepts(concept_ids.union(mapped_ids, *self._ancestor_ids.values()))

        # Some exports omit the standard vocabularies, and name only the local concepts that map to them.
        mappings = list(self._read_mappings("concept_id_2", (concept_ids | mapped_ids) - set(self._concepts)))
        local_concepts = self._read_concepts({local_id for local_id, _ in mappings})
        self._local_concepts: defaultdict[int, list[Concept]] = defaultdict(list)
        for local_id, standard_id in mappings:
            if local_id in local_concepts:
                self._local_concepts[standard_id].append(local_concepts[local_id])

    def get_concept(self, concept_id: int | None) -> Concept | None:
        return self._concepts.get(concept_id or 0)

    def get_standard_id(self, concept_id: int | None, source_concept_id: int | None) -> int:
        """Return 0, the CDM's "no matching concept", if neither id leads to a standard concept."""
        return concept_id or self._standard_ids.get(source_concept_id or 0, 0)

    def get_ancestor_ids(self, concept_id: int) -> set[int]:
        """A concept is its own ancestor."""
        return self._ancestor_ids.get(concept_id, set()) | {concept_id}

    def get_local_concepts(self, concept_id: int) -> list[Concept]:
        """Return the concepts that map to `concept_id`, if the export lacks that concept itself."""
        return self._local_concepts.get(concept_id, [])

    def _read_concepts(self, concept_ids: set[int]) -> dict[int, Concept]:
        return {
            row["concept_id"]: Concept(
                row["concept_name"] or row["concept_code"] or "",
                row["vocabulary_id"],
                row["concept_code"],
                row["concept_class_id"] == "Ingredient",
            )
            for row in self._read_rows("concept", concept_id=concept_ids - {0})
        }

    def _read_mappings(self, column: str, concept_ids: set[int]) -> Iterator[tuple[int, int]]:
        rows = self._read_rows(
            "concept_relationship", relationship_id=["Maps to"], **{column: concept_ids - {0}}
        )
        return ((row["concept_id_1"], row["concept_id_2"]) for row in rows if not row["invalid_reason"])

    def _read_rows(self, table: str, **row_filter: Collection[object]) -> Iterator[dict[str, Any]]:
        for file in map(remove_quotes, self._files_by_table[table] if all(row_filter.values()) else ()):
            yield from read_reference_rows(
                file, VOCABULARY_TABLES[table], self._format, row_filter
            ).to_pylist()


def _read_standard_concepts() -> dict[int, Concept]:
    with _STANDARD_CONCEPTS_PATH.open(encoding="utf-8", newline="") as file:
        return {
            int(row["concept_id"]): Concept(row["concept_name"], row["vocabulary_id"], row["concept_code"])
            for row in csv.DictReader(file)
        }
