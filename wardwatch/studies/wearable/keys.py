"""The keys of the wearable study's assets."""

COHORT, VITALS, COVERAGE = "wearable/cohort", "wearable/vitals", "wearable/coverage"
TEACHER_FEATURES = "wearable/teacher_features"
NETWORKS, INT8_MODEL = "wearable/networks", "wearable/int8_model"
EVALUATION, RETROSPECTIVE, REPORT = "wearable/evaluation", "wearable/retrospective", "wearable/report"
HOLDOUTS = "wearable/held_out_sites"
SEARCH, SEARCH_JOB = "wearable_search/trials", "search_wearable"
