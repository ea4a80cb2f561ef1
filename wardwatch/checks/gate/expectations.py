"""Sets each measured fraction's limit. Limits widen in small samples, so that sampling error passes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from wardwatch.checks.gate.profile import ALL, Count, Group, InputProfile
from wardwatch.checks.results import ExpectationResult
from wardwatch.config.base import StudyInputs
from wardwatch.config.gate import GateSettings
from wardwatch.core.concepts import load_concepts

# Below this, absence is validated only against a model's training data.
MIN_SAMPLE_SIZE = 100
# Thousands of fractions are validated at once.
SIGNIFICANCE_LEVEL = 1e-6
# No input is assumed to be more reliable than this, so a few stays may always miss it.
MAX_EXPECTED_PRESENCE = 0.95
# An optional input is validated where at least this fraction of the reference stays has it.
MIN_COMMON_PRESENCE = 0.8
# One typing error must not reject a stay, nor one patient's rare test a batch.
TOLERATED_REQUIRED_REJECTIONS = 2
TOLERATED_OPTIONAL_REJECTIONS = 10
# Sites and their files differ in the optional tests that they order.
PERIOD_DIMENSIONS = ("year", "quarter", "month")
# The maximum fraction without an input, where the concept dictionary has no limit.
MAX_MISSING = {"drugs": 0.95, "cultures": 0.99, "creatinine": 0.95, "platelets": 0.95, "itemized_costs": 0.1}
# An unknown department may be an intensive care unit, or a ward that the cohort then lacks.
MAX_UNKNOWN_TERMS = {"department": 0.02}
_TERM_REMEDIES = {"department": '; map them, or set terms.other_departments = "ward"'}
_ABSENT_CONCEPT_REMEDY = "export it, or map its name if `wardwatch terms` lists it as unknown"


@dataclass(frozen=True)
class GateRules:
    settings: GateSettings
    inputs: StudyInputs
    training_presence: Mapping[str, float] = field(default_factory=dict)
    """When scoring: by input, the fraction of the model's training patients who had it."""

    def is_required(self, name: str) -> bool:
        return name in self.inputs.required or name in self.inputs.required_for_labels

    def get_max_missing(self, name: str) -> float:
        """Return the limit that applies without a reference; 1 for an optional input."""
        if not self.is_required(name):
            return 1
        return MAX_MISSING.get(name, load_concepts()[name].missing_limit if name in load_concepts() else 1)


def find_rejections(profile: InputProfile, rules: GateRules) -> Iterator[ExpectationResult]:
    def build_expectation(name: str, subject: str, count: Count) -> ExpectationResult:
        is_required = name == "measurements" or name in rules.inputs.required
        tolerated_count = TOLERATED_OPTIONAL_REJECTIONS
        if is_required:
            # Two rejected values out of two are a wrong unit rather than a typing error.
            tolerated_count = min(TOLERATED_REQUIRED_REJECTIONS, max(count.total - 1, 1))
        default_limit = MAX_UNKNOWN_TERMS.get(name, rules.settings.default_max_rejected)
        limit = rules.settings.max_rejected.get(name, default_limit)
        maximum = max(limit, tolerated_count / count.total)
        return _build_expectation(subject, count, maximum, f"max_rejected.{name}")

    # A missing unit is no typing error, so no count is tolerated.
    for name, count in profile.without_unit.items():
        subject = f"{name} values without a unit (name the unit of {name} in the source's `variables`)"
        limit = rules.settings.max_rejected.get(name, rules.settings.default_max_rejected)
        yield _build_expectation(subject, count, limit, f"max_rejected.{name}")

    for name, count in profile.unknown_terms.items():
        subject = f"rows with an unknown {name} (`wardwatch terms` lists them{_TERM_REMEDIES.get(name, '')})"
        yield build_expectation(name, subject, count)

    if profile.rejected_rates.total:
        subject = "vasopressor rates with an unknown unit or an implausible value"
        yield build_expectation("vasopressor_rate", subject, profile.rejected_rates)

    for name, count in profile.rejected.items():
        yield build_expectation(name, f"{name} values with an unknown unit or an impossible value", count)

    # An export may contain any number of other variables, provided that the essential ones are recognized.
    essential = [name for name in rules.inputs.required if rules.get_max_missing(name) < 1]
    is_recognized = profile.rejected.keys() & essential if essential else profile.unknown.fraction < 1
    if profile.unknown.total and not is_recognized:
        subject = f"measurements of an unknown variable, with no {' or '.join(essential) or 'known one'},"
        yield build_expectation("measurements", subject, profile.unknown)


def find_absences(profile: InputProfile, rules: GateRules) -> Iterator[ExpectationResult]:
    for group in profile.groups:
        for name, present in group.present.items():
            overall = profile.groups[0].present[name]
            if present.total and (maximum := _compute_max_missing(name, group, overall, rules)) < 1:
                missing = Count(present.total - present.matching, present.total)
                location = ALL if group.dimension == ALL else f"{group.dimension} {group.name}"
                subject = f"{profile.unit} without {name}"
                expectation = _build_expectation(subject, missing, maximum, f"max_missing.{name}", location)
                if not overall.matching and name in load_concepts():
                    expectation.remedy = _ABSENT_CONCEPT_REMEDY
                yield expectation


def find_coverage_gaps(profile: InputProfile, rules: GateRules) -> Iterator[ExpectationResult]:
    for table, coverage in profile.coverage.items():
        gaps = [
            (
                f"stays admitted before the table {table} starts",
                coverage.before_start,
                coverage.present_count,
            ),
            (f"stays admitted after the table {table} ends", coverage.after_end, coverage.present_count),
        ]
        # A file that is sorted by department may end with stays that rightly lack an optional table.
        if rules.is_required(table):
            gaps += [
                (f"stays listed in {name} after the last with {table}", file.after_end, file.present_count)
                for name, file in coverage.files.items()
            ]
        limit = rules.settings.max_uncovered.get(table, rules.settings.default_max_uncovered)
        for subject, count, present_count in gaps:
            if count.total >= MIN_SAMPLE_SIZE and present_count:
                # The probability that k stays at random all fall outside a gap of share g is (1 - g) ** k.
                chance_limit = 1 - SIGNIFICANCE_LEVEL ** (1 / present_count)
                yield _build_expectation(subject, count, max(limit, chance_limit), f"max_uncovered.{table}")


def _compute_max_missing(name: str, group: Group, overall: Count, rules: GateRules) -> float:
    """Return the maximum fraction of `group` that may miss the input; 1 if it is not validated."""
    settings, present, is_required = rules.settings, group.present[name], rules.is_required(name)
    is_overall = group.dimension == ALL
    training_presence = rules.training_presence.get(name)
    if name in settings.max_missing:
        is_validated = training_presence is not None or overall.total >= MIN_SAMPLE_SIZE
        return _widen_limit(1 - settings.max_missing[name], 1, present.total) if is_validated else 1
    if training_presence is not None and (is_required or is_overall):
        reference, ratio = training_presence, settings.min_training_ratio
    elif overall.total < MIN_SAMPLE_SIZE:
        return 1
    elif is_overall:
        return rules.get_max_missing(name)
    elif is_required or group.dimension in PERIOD_DIMENSIONS:
        rest = Count(overall.matching - present.matching, overall.total - present.total)
        # Pooled with the group when the rest is too small to estimate from.
        reference = (rest if rest.total >= MIN_SAMPLE_SIZE else overall).fraction
        ratio = settings.min_group_ratio
    else:
        return 1
    return (
        _widen_limit(reference, ratio, present.total)
        if is_required or reference >= MIN_COMMON_PRESENCE
        else 1
    )


def _widen_limit(reference: float, ratio: float, sample_size: int) -> float:
    """Return the missing fraction beyond which presence is below `ratio * reference`, and not by chance."""
    import numpy as np
    from scipy.special import bdtr

    counts = np.arange(int(reference * ratio * sample_size) + 1)
    probabilities = bdtr(counts, sample_size, min(reference, MAX_EXPECTED_PRESENCE))
    min_plausible_count = int((probabilities < SIGNIFICANCE_LEVEL).sum())
    # In counts, as the observed fraction is, so that a fraction at the limit equals it exactly.
    return (sample_size - min(min_plausible_count, reference * ratio * sample_size)) / sample_size


def _build_expectation(
    subject: str, count: Count, maximum: float, setting: str, group: str = ALL
) -> ExpectationResult:
    return ExpectationResult(
        subject=f"the share of {subject}",
        observed=count.fraction,
        maximum=min(maximum, 1),
        group=group,
        setting=f"gate.{setting}",
    )


FINDERS = {
    "rejected_values": find_rejections,
    "missingness": find_absences,
    "table_coverage": find_coverage_gaps,
}
