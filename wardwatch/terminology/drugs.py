"""Resolution of a drug string to its ingredient, form, concentration and rate unit."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from wardwatch.core.errors import WardwatchError
from wardwatch.terminology.data_files import read_toml
from wardwatch.terminology.ingredients import SOFA_AGENTS, Ingredient, load_ingredients
from wardwatch.terminology.resolution import IGNORED, IGNORED_BY_SETTING, UNKNOWN, Resolution
from wardwatch.terminology.text import OverrideTable, compile_phrases, fold_text, normalize_term, split_tokens
from wardwatch.terminology.units import RateUnit, resolve_rate_unit

_ATC_CODE = re.compile(r"[A-Z]\d\d[A-Z]{2}\d\d")
# A code in these groups that is not in the dictionary may be a relevant drug, so it is unknown.
_RELEVANT_ATC_GROUPS = ("J01", "J02", "J04", "J05", "C01C", "H01BA", "A07AA", "P01AB")
_LETTER_VARIANTS = str.maketrans("kyz", "cis")
_MASS = re.compile(
    r"(?<![\d.,])(\d+(?:[.,]\d+)?|[.,]\d+)\s*(mg|mcg|ug|mi[ck]rog[a-z]*|g)\b(?!\s*/\s*(?:kg|min|h))"
)
_DOSE = re.compile(r"\d\s*m?g\b(?!\s*/\s*d?l)")
_VOLUME = re.compile(r"(?:(?<![\d.,])(\d+(?:[.,]\d+)?)\s*|/\s*)ml\b(?!\s*/\s*(?:kg|min|h))")
_PARENTHESIZED = re.compile(r"\(([^()]*/[^()]*)\)")
_EXCLUDING_ROLES = ("laboratory_test", "not_a_treatment", "local_form")
_ROUTE_ROLES = ("enteral", "intramuscular", "intravenous_bolus", "intravenous")
_MIN_COMPOUND_PREFIX_LENGTH = 8
_OTHER_DRUG: Resolution[Drug] = Resolution(reason="other_drug")


@dataclass(frozen=True, slots=True)
class Drug:
    """`route` is implied by the dose form, and `is_prophylactic` by a purpose stated in the string."""

    ingredient: Ingredient
    route: str | None = None
    is_prophylactic: bool = False
    concentration_mg_ml: float | None = None
    rate_unit: RateUnit | None = None


@lru_cache(maxsize=2**16)
def fold_spelling(token: str) -> str:
    """Remove differences between languages: `vankomycin`, `vancomycine` and `vancomicina` fold alike."""
    if len(token) < 7:
        return token
    folded = token.replace("ph", "f").replace("th", "t").replace("ks", "x").translate(_LETTER_VARIANTS)
    return re.sub(r"(?:um|[aeo])$", "", re.sub(r"(.)\1", r"\1", folded))


class _Lexicon:
    """Gives each token, or pair of adjacent tokens, an ingredient or a role from `data/drug_words.toml`."""

    def __init__(self) -> None:
        words_by_role = {role: words.split() for role, words in read_toml("drug_words").items()}
        self.entries: dict[str, Ingredient | str] = {
            word.replace("_", " "): role
            for role, words in words_by_role.items()
            for word in words
            if "*" not in word
        }
        for ingredient in load_ingredients().values():
            names = ingredient.synonyms if "+" in ingredient.name else (ingredient.name, *ingredient.synonyms)
            self.entries |= {normalize_term(name): ingredient for name in names}
        self._folded_entries = {fold_spelling(name): entry for name, entry in self.entries.items()}
        self._pair_prefixes = {name.split()[0] for name in self.entries if " " in name}
        self._stems = {
            role: compile_phrases(stems)
            for role, words in words_by_role.items()
            if (stems := [word for word in words if "*" in word])
        }
        self._classify_token = lru_cache(maxsize=2**16)(self._find_entries)
        self._compound_prefixes = sorted(
            (
                (name.removesuffix("e"), entry)
                for name, entry in self.entries.items()
                if isinstance(entry, Ingredient) and len(name) >= _MIN_COMPOUND_PREFIX_LENGTH
            ),
            key=lambda prefix: -len(prefix[0]),
        )

    def classify_tokens(self, tokens: list[str]) -> Iterator[Ingredient | str]:
        index = 0
        while index < len(tokens):
            token = tokens[index]
            is_prefix = token in self._pair_prefixes and index + 1 < len(tokens)
            pair = (
                self._folded_entries.get(fold_spelling(f"{token} {tokens[index + 1]}")) if is_prefix else None
            )
            yield from (pair,) if pair else self._classify_token(token)
            index += 2 if pair else 1

    def _find_entries(self, token: str) -> tuple[Ingredient | str, ...]:
        """Split a compound such as `ceftriaxonnatrium` or `vancomycinspiegel` after its ingredient."""
        if token not in self.entries and fold_spelling(token) not in self._folded_entries:
            for prefix, ingredient in self._compound_prefixes:
                if token.startswith(prefix):
                    suffix = token.removeprefix(prefix)
                    entries = {self._find_entry(suffix), self._find_entry(suffix[1:])} - {"unknown", "filler"}
                    if entries - {"relevant_stem"}:
                        return ingredient, *entries
        return (self._find_entry(token),)

    def _find_entry(self, token: str) -> Ingredient | str:
        if entry := self.entries.get(token) or self._folded_entries.get(fold_spelling(token)):
            return entry
        if len(token) < 3 or token.isdigit():
            return "filler"
        # German and Swedish names omit the final e of the English stem.
        spellings = f"{token} {token}e"
        return next((role for role, pattern in self._stems.items() if pattern.search(spellings)), "unknown")


@cache
def _load_lexicon() -> _Lexicon:
    return _Lexicon()


class DrugIndex:
    def __init__(
        self,
        overrides: Mapping[str, str],
        antimicrobials: Sequence[str] | None = None,
        vasopressors: Mapping[str, str] | None = None,
    ) -> None:
        self._lexicon = _load_lexicon()
        self._ingredients = ingredients = load_ingredients()
        self._by_components = {frozenset(name.split("+")): entry for name, entry in ingredients.items()}
        self._by_atc_code = {code: entry for entry in ingredients.values() for code in entry.atc_codes}
        self._overrides = OverrideTable(overrides)
        self._replaced_classes: set[str] = set()
        self._listed_prefixes: dict[str, Ingredient] = {}
        if antimicrobials is not None:
            self._replaced_classes |= {"antibacterial"}
            for name in antimicrobials:
                self._add_prefix(name, Ingredient(name, "antibacterial", ase_routes="any"))
        if vasopressors is not None:
            self._replaced_classes |= {"vasopressor", "inotrope"}
            for name, agent in vasopressors.items():
                is_scored = agent in SOFA_AGENTS
                self._add_prefix(
                    name, ingredients[agent] if is_scored else Ingredient("other", "vasopressor")
                )
        if invalid_names := sorted(set(overrides.values()) - {IGNORED, *ingredients}):
            raise WardwatchError(
                f"wardwatch.toml: {invalid_names[0]!r} is not an ingredient. "
                f"Use a name from ingredients.csv, or {IGNORED!r}."
            )

    @property
    def names_by_spelling(self) -> dict[str, str]:
        return {
            spelling: entry.name if isinstance(entry, Ingredient) else IGNORED
            for spelling, entry in self._lexicon.entries.items()
            if isinstance(entry, Ingredient) or entry == "other_drug"
        }

    def resolve_term(self, term: str) -> Resolution[Drug]:
        override = self._overrides.get(term)
        if override == IGNORED:
            return IGNORED_BY_SETTING
        if not override and _ATC_CODE.fullmatch(code := term.strip().upper()):
            return self._resolve_atc_code(code)
        tokens = split_tokens(term)
        entries = list(self._lexicon.classify_tokens(tokens))
        roles = {entry for entry in entries if isinstance(entry, str)}
        # In `Vancomycin 1 g, check level` the test is only a remark.
        if "laboratory_test" in roles and (dose := _DOSE.search(folded := fold_text(term))):
            roles.remove("laboratory_test")
            roles |= {"laboratory_test"}.intersection(
                self._lexicon.classify_tokens(split_tokens(folded[: dose.start()]))
            )
        if override:
            return Resolution(_build_drug(self._ingredients[override], roles, term))
        known = self._combine_ingredients([entry for entry in entries if isinstance(entry, Ingredient)])
        listed = self._find_listed_ingredient(tokens, known)
        ingredient = listed or known
        if ingredient is None:
            return _resolve_other_drug(roles)
        if reason := _find_exclusion(ingredient, roles, term):
            return Resolution(reason=reason)
        if not listed and ingredient.drug_class in self._replaced_classes:
            return IGNORED_BY_SETTING
        return Resolution(_build_drug(ingredient, roles, term))

    def _add_prefix(self, name: str, ingredient: Ingredient) -> None:
        self._listed_prefixes[f" {normalize_term(name)}".removesuffix("e")] = ingredient

    def _find_listed_ingredient(self, tokens: list[str], known: Ingredient | None) -> Ingredient | None:
        """Match the replacement lists against the start of each token, and against the known ingredient."""
        if not self._listed_prefixes:
            return None
        text = " ".join(["", *tokens, *(known.name.split("+") if known else [])])
        listed = next((entry for prefix, entry in self._listed_prefixes.items() if prefix in text), None)
        if listed and known and listed.drug_class == "antibacterial":
            return replace(known, drug_class="antibacterial")
        return listed

    def _combine_ingredients(self, ingredients: list[Ingredient]) -> Ingredient | None:
        if len(ingredients) < 2:
            return ingredients[0] if ingredients else None
        components = frozenset(name for ingredient in ingredients for name in ingredient.name.split("+"))
        local_ingredients = (entry for entry in ingredients if entry.systemic_routes == "none")
        return self._by_components.get(components) or next(local_ingredients, ingredients[0])

    def _resolve_atc_code(self, code: str) -> Resolution[Drug]:
        if ingredient := self._by_atc_code.get(code):
            resolution = self.resolve_term(ingredient.name)
            if resolution.meaning and code.startswith("A07"):
                return Resolution(replace(resolution.meaning, route="enteral"))
            return resolution
        return UNKNOWN if code.startswith(_RELEVANT_ATC_GROUPS) else _OTHER_DRUG


def _has_amount(term: str) -> bool:
    folded = fold_text(term)
    return bool(_MASS.search(folded) or _VOLUME.search(folded))


def _resolve_other_drug(roles: set[str]) -> Resolution[Drug]:
    """A salt or diluent does not identify a drug: `Xyz sodium in dextrose` is unknown."""
    if "local_form" in roles:
        return Resolution(reason="local_form")
    if "relevant_stem" in roles:
        return UNKNOWN
    is_plain_fluid = "unknown" not in roles and roles & {"salt_or_diluent", "local_anesthetic"}
    return _OTHER_DRUG if roles & {"other_drug", "topical_steroid"} or is_plain_fluid else UNKNOWN


def _find_exclusion(ingredient: Ingredient, roles: set[str], term: str) -> str | None:
    for role in _EXCLUDING_ROLES:
        if role in roles:
            return role
    # A vasopressor's level is never measured, but its bag is often called `double conc.`
    is_monitored = ingredient.drug_class not in ("vasopressor", "inotrope")
    if is_monitored and "concentration" in roles and roles.isdisjoint(_ROUTE_ROLES) and not _has_amount(term):
        return "laboratory_test"
    if "enteral" not in roles and "intravenous" not in roles and roles & {"drops", "topical_steroid"}:
        return "local_form"
    if ingredient.name in ("epinephrine", "phenylephrine") and roles & {"local_anesthetic", "other_drug"}:
        return "additive"
    return None


def _build_drug(ingredient: Ingredient, roles: set[str], term: str) -> Drug:
    route = next((role for role in _ROUTE_ROLES if role in roles), None)
    if ingredient.drug_class not in ("vasopressor", "inotrope"):
        return Drug(ingredient, route, "prophylaxis" in roles)
    rate_units = (resolve_rate_unit(text).meaning for text in _PARENTHESIZED.findall(term))
    return Drug(ingredient, route, False, parse_concentration(term), next(filter(None, rate_units), None))


def parse_concentration(term: str) -> float | None:
    """Return mg/mL from `4 mg in 250 mL` or `20 µg/ml`, or None if absent or inconsistent."""
    folded = fold_text(term)
    if re.search(r"[1-9][,. ]\d{3}\s*(?:m|ug)", folded):  # The separator may be decimal or thousands.
        return None
    masses, volumes = _MASS.findall(folded), _VOLUME.findall(folded)
    if len(masses) != len(volumes):
        return None
    concentrations = set()
    for (mass, unit), volume in zip(masses, volumes, strict=True):
        milligrams = float(mass.replace(",", ".")) * {"g": 1000, "mg": 1}.get(unit, 0.001)
        milliliters = float(volume.replace(",", ".") or 1)
        concentrations.add(round(milligrams / milliliters, 9) if milliliters else 0)
    return (concentrations.pop() or None) if len(concentrations) == 1 else None
