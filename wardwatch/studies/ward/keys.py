"""The keys of the ward study's assets."""

from collections.abc import Container

FEATURES, EPISODES, COUNTS = "ward/features", "ward/episodes", "ward/measurement_counts"
THINNED_FEATURES = "ward/thinned_features"
COHORT, FLOW, ENOUGH_CASES = "ward/cohort", "ward/cohort_flow", "ward/enough_cases"
VALIDATION, MODEL, REPORT = "ward/cross_validation", "ward/model", "ward/report"
SCORES = {
    family: f"ward/{family}_scores"
    for family in ("trees", "trees_without_clock", "network", "clock", "news2", "random")
}
# The family of a home's own classifier, which exists only if it is configured.
ESTIMATOR, ESTIMATOR_SCORES = "estimator", "ward/estimator_scores"


def select_score_keys(input_keys: Container[str]) -> dict[str, str]:
    """Return the key of each family among a step's inputs."""
    return SCORES | ({ESTIMATOR: ESTIMATOR_SCORES} if ESTIMATOR_SCORES in input_keys else {})
