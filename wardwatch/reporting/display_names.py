"""The names that a clinician reads in place of code names such as `has_ivh_or_shunt`."""

import re

from wardwatch.core.concepts import load_concepts

ACRONYMS = {
    *("ards", "auc", "auprc", "auroc", "ecmo", "f1", "icu", "imcu", "int8", "news2", "npv", "ppv"),
    *("sd", "sofa"),
}
WORDS = {name: name.upper() for name in ACRONYMS} | {
    "brier": "Brier",
    "cv": "cross-validated",
    "youden": "Youden",
}
DISPLAY_NAMES = {
    # Features
    "age_days": "Age (days)",
    "age_years": "Age (years)",
    "birth_weight_kg": "Birth weight (kg)",
    "gestational_age_weeks": "Gestational age (weeks)",
    "mean_pressure": "Mean arterial pressure",
    "weight_kg": "Body weight (kg)",
    # Findings
    "has_abnormal_temperature": "Temperature below 36 or above 38 °C",
    "has_apnea_event": "Apnoea, bradycardia or desaturation",
    "has_central_line": "Central venous line",
    "has_enterocolitis": "Necrotising enterocolitis",
    "has_heart_disease": "Congenital heart disease",
    "has_high_fio2": "FiO2 of 40% or more",
    "has_ivh_or_shunt": "Intraventricular haemorrhage or shunt",
    "has_lung_disease": "Chronic lung disease",
    "has_umbilical_catheter": "Umbilical artery catheter",
    "has_ventilation": "Invasive ventilation",
    # Definitions of sepsis
    "adult_sepsis_event": "CDC Adult Sepsis Event",
    "antibiotics_only": "Antibiotics and a SOFA rise",
    "hourly_rise": "Hourly SOFA rise",
    "sepsis3": "Sepsis-3",
    "sepsis3_lowest": "Sepsis-3, from the lowest SOFA",
    "sepsis3_no_culture": "Sepsis-3, without a culture",
    "supplied": "The source's label",
    "ward_both_criteria": "Ward, at both criteria",
    "ward_dysfunction": "Ward, at organ dysfunction",
}


def format_display_name(name: str) -> str:
    """Return the display name of a feature, concept, finding or definition. A display name is unchanged."""
    if name in DISPLAY_NAMES:
        return DISPLAY_NAMES[name]
    if concept := load_concepts().get(name):
        return concept.description
    if name.endswith("_change"):
        return f"{format_display_name(name.removesuffix('_change'))}, change"
    return format_words(name.removeprefix("has_").removeprefix("is_"))


def format_definitions(text: str) -> str:
    """Replace the name in `text`, or for a pooled study each name in "a (north) or b (south)"."""
    return re.sub(r"(?:^|(?<=\) or ))\w+", lambda match: format_display_name(match[0]), text)


def format_words(name: str) -> str:
    """Convert snake case to sentence case, with acronyms in upper case."""
    text = " ".join(WORDS.get(word, word) for word in name.split("_"))
    return text[:1].upper() + text[1:]
