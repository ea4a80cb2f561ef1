"""The keys of the ARDS study's assets."""

LABELS, EXAMPLES, CLASSIFIERS = "ards/labels", "ards/examples", "ards/classifiers"
VALIDATION, DECISIONS = "ards/cross_validation", "ards/decisions"
ANSWERS = "ards/answers"
RULE_ANSWERS = "ards/rule_answers"
REVIEW, REPORT = "ards/review", "ards/report"
TRANSFERS_SHARD = "transfers"
"""The shard of `VALIDATION` that trains on one cohort and tests on another. Its other shards are folds."""
