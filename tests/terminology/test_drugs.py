import csv
import random
from pathlib import Path

import pytest

from wardwatch.core.errors import WardwatchError
from wardwatch.terminology import Overrides, RateUnit, Terminology
from wardwatch.terminology.ingredients import load_ingredients


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("Pip/Tazo", "piperacillin+tazobactam"),
        ("Tazobactam/Pipéracilline 4 g", "piperacillin+tazobactam"),
        ("Co-trimoxazole", "sulfamethoxazole+trimethoprim"),
        ("Amoxicilline/acide clavulanique", "amoxicillin+clavulanate"),
        ("Sulfameth/Trimethoprim DS", "sulfamethoxazole+trimethoprim"),
        ("Céfépime", "cefepime"),
        ("Vankomycin", "vancomycin"),
        ("Kloxacillin", "cloxacillin"),
        ("Bensylpenicillin", "benzylpenicillin"),
        ("Klaritromycin", "clarithromycin"),
        ("Ceftriaxon2g in Lidocain", "ceftriaxone"),
        ("Ceftriaxonnatrium", "ceftriaxone"),
        ("Piperacillintazobactam", "piperacillin+tazobactam"),
        ("Noradrenalintartrat", "norepinephrine"),
        ("Nor-Adrenalin", "norepinephrine"),
        ("NORepinephrine", "norepinephrine"),
        ("Neo-Synephrine", "phenylephrine"),
    ],
)
def test_spelling_resolves_to_ingredient(terminology, term, expected):
    assert terminology.resolve_drug(term).meaning.ingredient.name == expected


def test_every_synonym_and_atc_code_resolves_to_its_ingredient(terminology):
    for ingredient in load_ingredients().values():
        for term in (ingredient.name, *ingredient.synonyms, *ingredient.atc_codes):
            assert terminology.resolve_drug(term).meaning.ingredient == ingredient, term


def test_hirid_drugs_resolve_by_name(terminology):
    path = Path(__file__).with_name("hirid_drug_names.csv")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert sum(row["is_systemic"] == "true" and not row["agent"] for row in rows) == 74
    for row in rows:
        resolution = terminology.resolve_drug(row["name"])
        drug = resolution.meaning
        assert resolution.status != "unknown", row["name"]
        assert bool(drug and terminology.is_systemic(drug, None)) == (row["is_systemic"] == "true"), row[
            "name"
        ]
        if drug:
            assert (drug.ingredient.sofa_agent or drug.ingredient.drug_class) == (
                row["agent"] or "antibacterial"
            )


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        ("Vancomycin trough level", "laboratory_test"),
        ("Vancomycin-Talspiegel", "laboratory_test"),
        ("Vancomycinspiegel", "laboratory_test"),
        ("Vancomycin serum concentration", "laboratory_test"),
        ("Tobramycin serum", "laboratory_test"),
        ("Gentamicin conc.", "laboratory_test"),
        ("Gentamicinsalbe", "local_form"),
        ("Penicillin skin test", "not_a_treatment"),
        ("Meropenem desensitization", "not_a_treatment"),
        ("Gentamicin Augentropfen", "local_form"),
        ("Ofloxacin drops", "local_form"),
        ("Tobramycin-dexamethasone", "local_form"),
        ("Vancomycin antibiotic lock", "local_form"),
        ("Racemic epinephrine", "local_form"),
        ("Lidocaine 1% with epinephrine", "additive"),
        ("Xylocain adrenalin", "additive"),
        ("Bisoprolol 5 mg", "other_drug"),
        ("Sodium chloride 0.9% 1000 mL bag", "other_drug"),
        ("N02BE01", "other_drug"),
    ],
)
def test_drug_is_ignored(terminology, term, reason):
    assert terminology.resolve_drug(term).reason == reason


@pytest.mark.parametrize(
    "term", ["Xorbatex", "Xorbatex sodium in dextrose", "Cefozopran with heparin", "Quinolone", "J01DE03", ""]
)
def test_possible_antibiotic_is_unknown(terminology, term):
    assert terminology.resolve_drug(term).status == "unknown"


@pytest.mark.parametrize(
    ("term", "route", "is_systemic", "is_ase_qualifying"),
    [
        ("Cefuroxime", "IV OD", True, True),
        ("Cefuroxime", "via os", True, True),
        ("Cefuroxime", "IV saline lock", True, True),
        ("Cefuroxime", None, True, True),
        ("Ciprofloxacin", "per os", True, True),
        ("Ciprofloxacin", "OS", False, False),
        ("Ceftriaxone 2 g OD", None, True, True),
        ("Cefuroxime", "xyz", None, None),
        ("Cefuroxime", "MISC", None, None),
        ("Cefuroxime IVPB", "MISC", True, True),
        ("Cefuroxime", "Non IV", None, None),
        ("Cefuroxime", "Chest tube", False, False),
        ("Tobramycin", "AD", False, False),
        ("Vancomycin", "PO", False, True),
        ("Vancomycin oral liquid", None, False, True),
        ("Rifaximin", "PO", False, False),
        ("Acyclovir", "PO", True, False),
        ("Acyclovir", "IV", True, True),
    ],
)
def test_route_determines_systemic_use(terminology, term, route, is_systemic, is_ase_qualifying):
    drug = terminology.resolve_drug(term).meaning
    assert terminology.is_systemic(drug, route) is is_systemic
    assert terminology.is_ase_qualifying(drug, route) is is_ase_qualifying


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("Norepinephrine STD 4 mg Dextrose 5% 250 ml (mcg/min)", 0.016),
        ("Noradrenalin 20 µg/ml Perfusor", 0.02),
        ("Noradrenalin 0,1 mg/ml", 0.1),
        ("Norepinephrine 4 mg/250 mL (16 mcg/mL)", 0.016),
        ("Norepinephrine 1 mg/mL in 250 mL", None),
        ("Dopamine 1,600 mcg/mL", None),
        ("Norepinephrine (ml/hr)", None),
    ],
)
def test_concentration(terminology, term, expected):
    assert terminology.resolve_drug(term).meaning.concentration_mg_ml == expected


@pytest.mark.parametrize("term", ["Penicillinase", "Penicillamine", "Mitomycin", "Pantoprazole"])
def test_a_similar_name_is_not_an_ingredient(terminology, term):
    assert terminology.resolve_drug(term).meaning is None


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("mcgkgmin", RateUnit("mass", 1, True)), ("Umin", RateUnit("units", 1, False)), ("mgh2", None)],
)
def test_rate_unit_without_delimiters(terminology, unit, expected):
    assert terminology.resolve_rate_unit(unit).meaning == expected


def test_rate_unit_in_drug_name(terminology):
    assert terminology.resolve_drug("Dopamine (mcg/kg/min)").meaning.rate_unit == RateUnit("mass", 1, True)


def test_name_lists_replace_their_class():
    terminology = Terminology(
        Overrides(
            antimicrobials=["fluconazole", "ceftriaxone", "xorba"], vasopressors={"NA": "norepinephrine"}
        )
    )
    for term in ("Fluconazol 200", "Rocephin", "Xorbatex"):
        assert terminology.resolve_drug(term).meaning.ingredient.drug_class == "antibacterial"
    assert terminology.resolve_drug("NA 5 mg").meaning.ingredient.sofa_agent == "norepinephrine"
    assert terminology.resolve_drug("Meropenem").reason == "setting"
    assert terminology.resolve_drug("Dopamine").reason == "setting"


def test_drug_override_names_an_ingredient():
    terminology = Terminology(Overrides(drugs={"Xorbatex": "meropenem", "Zosyn": "ignored"}))
    assert terminology.resolve_drug("XORBATEX").meaning.ingredient.name == "meropenem"
    assert terminology.resolve_drug("Zosyn").status == "ignored"
    with pytest.raises(WardwatchError, match="not an ingredient"):
        Terminology(Overrides(drugs={"Xorbatex": "xorba"}))


def test_random_strings_are_not_mapped(terminology):
    generator = random.Random(0)
    for _ in range(500):
        term = "".join(generator.choices("bdfqxzéµ0159 /().,%^*[]{}-", k=generator.randint(0, 16)))
        assert terminology.resolve_drug(term).meaning is None, term
        assert terminology.resolve_rate_unit(term).meaning is None, term


@pytest.mark.parametrize(
    "term", ["Gentamicin conc. 80 mg", "Vancomycin conc. for infusion", "Norepinephrine double conc"]
)
def test_a_concentrate_is_a_drug(terminology, term):
    assert terminology.resolve_drug(term).meaning.ingredient.name == term.split()[0].lower()
