import pandas as pd

from wardwatch.metrics.bootstrap import Estimate, flatten_estimates
from wardwatch.studies.ward.report.summary import _describe_comparison


def test_a_threshold_of_best_utility_is_described_under_labels_without_utility():
    estimates = {"false_alarm_ratio": Estimate(1, 0.8, 1.2), "sensitivity_difference": Estimate(0, -0.1, 0.1)}
    tables = {
        "against_news2_at_operating_point": pd.DataFrame(
            [{"score": "trees", **flatten_estimates(estimates)}]
        ),
        "hourly_scores": pd.DataFrame({"score": ["trees", "news2"], "auroc": [0.6, 0.55]}),
    }
    assert _describe_comparison(tables, "trees", "best_utility") == "is not shown to be better than"
