"""Turns a row's concept ids and source values into the terms that the terminology resolves."""

import re

from wardwatch.sources.omop.settings import Settings
from wardwatch.sources.omop.vocabulary import Concept, Vocabulary
from wardwatch.sources.term_settings import VariableMapping, build_terminology

# A visit has the first class with a concept among its ancestors. Some descendants are listed too, for
# exports without concept_ancestor.
_VISIT_CLASSES = {
    # Intensive Care; Inpatient Critical Care Facility; SNOMED's general, medical, surgical, cardiac and
    # trauma units.
    "intensive_care": {32037, 581379, 4148981, 40481392, 4305366, 4149943, 763903},
    # Inpatient Visit; Emergency Room and Inpatient Visit; Inpatient Hospital.
    "inpatient": {9201, 262, 8717},
    # Emergency Room Visit; Emergency Room - Hospital; Observation Room; Ambulatory Surgical Center.
    "acute": {9203, 8870, 581385, 8883},
}
# The vocabulary's UCUM codes use these atoms, which UCUM does not define.
_UCUM_CORRECTIONS = {"[U]": "U", "[lb_us]": "[lb_av]"}
_RATE_UNIT_PATTERN = re.compile(r"/\s*(min|h)", re.IGNORECASE)
_CULTURE_PATTERN = re.compile(r"cultur|kultur|odling", re.IGNORECASE)
_VENTILATION_PATTERN = re.compile(r"ventilat", re.IGNORECASE)
_WORD_PATTERN = re.compile(r"[^\W\d_]{3}")


class ConceptNamer:
    """A standard concept decides a row's meaning. The source's own name is used only without one."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        self._vocabulary = vocabulary
        self._terminology = build_terminology(settings)
        self._configured_variables = settings.variables
        self.variables: dict[str, str | VariableMapping] = {}
        """The concept of each term that `get_variable` returned, in the form of the setting `variables`."""

    def get_variable(
        self, concept_id: int | None, source_concept_id: int | None, source_value: str | None
    ) -> str:
        standard_id = self._vocabulary.get_standard_id(concept_id, source_concept_id)
        source_concept = self._find_source_concept(standard_id, source_concept_id, source_value)
        concept = self._vocabulary.get_concept(standard_id) if standard_id else source_concept
        if concept is None:
            source_name = source_concept.name if source_concept else source_value or "no name"
            # The suffix keeps a name such as Creatinine from resolving, since the concept may be urine's.
            return f"{source_name} (concept {standard_id})" if standard_id else source_name
        term = f"{concept.name} ({concept.vocabulary} {concept.code})"
        spelling = (concept.vocabulary == "LOINC" and concept.code) or concept.name
        if mapping := self._configured_variables.get(spelling):
            self.variables[term] = mapping
        elif meaning := self._terminology.resolve_concept(spelling).meaning:
            self.variables[term] = meaning.name
        return term

    def get_unit(self, concept_id: int | None, source_value: str | None) -> str | None:
        concept = self._vocabulary.get_concept(concept_id)
        if not (concept and concept.vocabulary == "UCUM" and concept.code):
            return source_value
        return re.sub(r"\[\w+\]", lambda atom: _UCUM_CORRECTIONS.get(atom[0], atom[0]), concept.code)

    def get_name(self, concept_id: int | None, source_value: str | None = None) -> str | None:
        concept = self._vocabulary.get_concept(concept_id)
        return concept.name if concept else source_value

    def get_drug(
        self, concept_id: int | None, source_concept_id: int | None, source_value: str | None
    ) -> str:
        """A drug that has only codes is `unnamed concept 9` or `unnamed code 9`, which settings can map."""
        standard_id = self._vocabulary.get_standard_id(concept_id, source_concept_id)
        ancestors = map(self._vocabulary.get_concept, self._vocabulary.get_ancestor_ids(standard_id))
        ingredients = " / ".join(
            sorted(concept.name for concept in ancestors if concept and concept.is_ingredient)
        )
        # A product's name comes first, because it states the dose form and the concentration.
        if standard_names := [name for name in (self.get_name(standard_id), ingredients) if name]:
            known_names = (
                name for name in standard_names if self._terminology.resolve_drug(name).status != "unknown"
            )
            return next(known_names, standard_names[0])
        local_names = sorted(concept.name for concept in self._vocabulary.get_local_concepts(standard_id))
        names = (self.get_name(source_concept_id), source_value, *sorted(local_names, key=len))
        code = f"concept {standard_id}" if standard_id else f"code {source_value or source_concept_id or 0}"
        return next((name for name in names if name and _WORD_PATTERN.search(name)), f"unnamed {code}")

    def get_culture(
        self, concept_id: int | None, source_concept_id: int | None, source_value: str | None
    ) -> str | None:
        """Return None unless a name says culture, since a blood specimen may be for any test."""
        names = self._list_names(concept_id, source_concept_id, source_value)
        # All names are kept, since only the source's may show a screening swab.
        return " | ".join(names) if any(map(_CULTURE_PATTERN.search, names)) else None

    def get_ventilation(
        self, concept_id: int | None, source_concept_id: int | None, source_value: str | None
    ) -> str | None:
        names = self._list_names(concept_id, source_concept_id, source_value)
        return next(filter(_VENTILATION_PATTERN.search, names), None)

    def get_visit_class(self, concept_id: int | None) -> str | None:
        ancestor_ids = self._vocabulary.get_ancestor_ids(concept_id or 0)
        return next((name for name, ids in _VISIT_CLASSES.items() if ids & ancestor_ids), None)

    def _list_names(
        self, concept_id: int | None, source_concept_id: int | None, source_value: str | None
    ) -> list[str]:
        standard_id = self._vocabulary.get_standard_id(concept_id, source_concept_id)
        source_concept = self._find_source_concept(standard_id, source_concept_id, source_value)
        names = (self.get_name(standard_id), source_concept.name if source_concept else source_value)
        return [name for name in dict.fromkeys(names) if name]

    def _find_source_concept(
        self, standard_id: int, source_concept_id: int | None, source_value: str | None
    ) -> Concept | None:
        local_concepts = self._vocabulary.get_local_concepts(standard_id)
        return self._vocabulary.get_concept(source_concept_id) or next(
            (concept for concept in local_concepts if concept.code == source_value), None
        )


def get_rate_unit(dose_unit: str | None) -> str | None:
    """The CDM has no rate. Some exports put one in `quantity`, and its unit in `dose_unit_source_value`."""
    return dose_unit if dose_unit and _RATE_UNIT_PATTERN.search(dose_unit) else None
