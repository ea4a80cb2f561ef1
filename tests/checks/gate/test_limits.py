"""The gate's limits, on counts alone."""

import math
import re

import numpy as np
import pytest
from scipy.stats import binom

from wardwatch.checks.gate.expectations import GateRules, find_absences, find_coverage_gaps, find_rejections
from wardwatch.checks.gate.profile import Count, Coverage, Group, InputProfile
from wardwatch.checks.gx_validation import validate_expectations
from wardwatch.checks.results import ExpectationResult
from wardwatch.config.base import StudyInputs
from wardwatch.config.gate import GateSettings
from wardwatch.core.concepts import load_concepts
from wardwatch.core.paths import DBT_PROJECT
from wardwatch.studies.ward import settings as ward_settings

INPUTS = StudyInputs(concepts=("heart_rate", "lactate"), required=("heart_rate",))


def build_profile(name="heart_rate", overall=(1, 1), groups=(), **fields):
    rows = [("all", "", overall), *groups]
    groups = [Group(dimension=dimension, name=key, present={name: count}) for dimension, key, count in rows]
    return InputProfile(unit="stays", groups=groups, **fields)


def list_failures(find, profile, training=None, **settings):
    findings = find(profile, GateRules(GateSettings(**settings), INPUTS, training or {}))
    return [str(finding) for finding in findings if not finding.is_within_limits]


@pytest.mark.parametrize(
    ("name", "rejected", "is_rejected"),
    [
        ("heart_rate", (1, 1), False),
        ("heart_rate", (2, 2), True),
        ("heart_rate", (2, 5), False),
        ("heart_rate", (3, 5), True),
        ("heart_rate", (20, 100), False),
        ("heart_rate", (21, 100), True),
        ("lactate", (10, 10), False),
        ("lactate", (11, 11), True),
    ],
)
def test_rejection_limit(name, rejected, is_rejected):
    profile = build_profile(rejected={name: rejected})

    assert bool(list_failures(find_rejections, profile)) == is_rejected
    assert not list_failures(find_rejections, profile, max_rejected={name: 1})


def test_unknown_variables_fail_only_without_an_essential_one():
    assert not list_failures(
        find_rejections, build_profile(unknown=(990, 1000), rejected={"heart_rate": (0, 10)})
    )
    assert list_failures(find_rejections, build_profile(unknown=(30, 40), rejected={"lactate": (0, 10)}))


@pytest.mark.parametrize(
    ("overall", "is_rejected"), [((0, 99), False), ((50, 100), False), ((49, 100), True)]
)
def test_absence_without_training_data_is_validated_from_100_stays(overall, is_rejected):
    assert bool(list_failures(find_absences, build_profile(overall=overall))) == is_rejected


@pytest.mark.parametrize("training_presence", [0.6, 0.8, 0.95])
@pytest.mark.parametrize("stay_count", [1, 4, 5, 25, 300])
def test_absence_when_scoring_matches_a_binomial_test(training_presence, stay_count):
    for present_count in range(stay_count + 1):
        is_halved = present_count < training_presence * 0.5 * stay_count
        is_significant = binom.cdf(present_count, stay_count, training_presence) < 1e-6
        profile = build_profile(overall=(present_count, stay_count))

        failures = list_failures(find_absences, profile, {"heart_rate": training_presence})

        assert bool(failures) == (is_halved and is_significant)


def test_a_variable_that_no_stay_has_comes_with_a_remedy():
    [failure] = list_failures(find_absences, build_profile(overall=(0, 1000)))

    assert "(setting gate.max_missing.heart_rate): export it, or map its name" in failure


def test_a_failure_names_input_site_fraction_limit_and_setting():
    profile = build_profile(overall=(800, 1000), groups=[("site", "south", (0, 200))])

    assert list_failures(find_absences, profile) == [
        "the share of stays without heart_rate at site south is 1, and should be at most 0.75 "
        "(setting gate.max_missing.heart_rate)"
    ]
    assert not list_failures(find_absences, profile, max_missing={"heart_rate": 1})


@pytest.mark.parametrize(("dimension", "is_rejected"), [("site", False), ("month", True)])
def test_an_optional_test_may_differ_by_site_but_not_vanish_in_a_period(dimension, is_rejected):
    profile = build_profile("lactate", (800, 1000), [(dimension, "x", (0, 200))])

    assert bool(list_failures(find_absences, profile)) == is_rejected


@pytest.mark.parametrize(
    ("late_count", "present_count", "is_rejected"), [(200, 5000, False), (201, 5000, True), (3000, 5, False)]
)
def test_coverage_limit_allows_for_a_sparse_table(late_count, present_count, is_rejected):
    coverage = Coverage(
        before_start=Count(0, 10_000), after_end=Count(late_count, 10_000), present_count=present_count
    )
    profile = build_profile(coverage={"drugs": coverage})

    assert bool(list_failures(find_coverage_gaps, profile)) == is_rejected
    assert not list_failures(find_coverage_gaps, profile, max_uncovered={"drugs": 1})


def test_great_expectations_fails_exactly_the_findings_outside_their_limits():
    random = np.random.default_rng(0)
    findings = [
        ExpectationResult(
            subject="share",
            group=str(index),
            observed=random.choice([0, 0.2, 0.5, 1, math.nan]),
            minimum=random.choice([None, 0.2]),
            maximum=random.choice([0.2, 0.5]),
        )
        for index in range(1000)
    ]

    failed_groups = [finding.group for finding in validate_expectations("check", findings).failed]

    assert failed_groups == [finding.group for finding in findings if not finding.is_within_limits]


def test_the_ward_declares_every_concept_that_its_features_read():
    macro = (DBT_PROJECT / "macros" / "hourly.sql").read_text().partition("endmacro")[0]

    assert "heart_rate" in (hourly_concepts := set(re.findall(r"'(\w+)'", macro)))
    assert hourly_concepts <= set(ward_settings.FEATURE_CONCEPTS) <= load_concepts().keys()
