"""A step's code fingerprint covers the modules that the step uses, and no later stage's."""

import pytest

from assets.plugins import build_plugin_assets
from assets.steps import StepAsset
from wardwatch.storage import code_version
from wardwatch.storage.home import Home

CONFIG = """
[sources]
ehr.path = "data"
hirid.path = "data"
case_costs.path = "data"

[studies]
ward.source = "ehr"
nicu = { source = "ehr", data_sets = ["cp_only"], models = ["logistic_regression"] }
ards.source = "ehr"
wearable.source = "hirid"
case_costs.source = "case_costs"
"""


@pytest.mark.parametrize(
    ("key", "covered", "not_covered"),
    [
        ("ward/cohort", "cohort", "models.training"),
        ("ward/trees_scores", "models.trees", "evaluation.results"),
        ("ward/report", "report.summary", "evaluation.scores_step"),
        ("nicu/cohort", "cohort.windows", "models.search"),
        ("nicu/cp_only_logistic_regression", "models.grid_scores", "models.fold_models"),
        ("nicu/model", "models.fold_models", "report.summary"),
        ("wearable/networks", "models.training", "evaluation.folds"),
        ("wearable/evaluation", "evaluation.aggregation", "report.summary"),
        ("case_costs/features", "cohort.features", "models.model"),
        ("case_costs/out_of_fold", "models.learners", "report.summary"),
        ("ards/classifiers", "models.tuning", "berlin.outcomes"),
        ("ards/decisions", "berlin.decision", "report.review"),
    ],
)
def test_a_fingerprint_covers_only_the_modules_that_the_step_uses(
    tmp_path, monkeypatch, key, covered, not_covered
):
    (tmp_path / "wardwatch.toml").write_text(CONFIG)
    study = Home(tmp_path).config.get_study(key.partition("/")[0])
    [step] = [
        asset for asset in build_plugin_assets(study) if isinstance(asset, StepAsset) and asset.key == key
    ]
    scan_module = code_version._scan_module
    monkeypatch.setattr(code_version, "_hash_function", code_version._hash_function.__wrapped__)

    def compute_digests(edited_module=None):
        def scan_edited_module(module):
            scanned = scan_module(module)
            is_edited = module == f"wardwatch.studies.{study.name}.{edited_module}"
            return ("edited", scanned[1]) if is_edited else scanned

        monkeypatch.setattr(code_version, "_scan_module", scan_edited_module)
        functions = filter(None, [step.compute_fn, step.compute_shard])
        return list(map(code_version.compute_function_digest, functions))

    assert scan_module(f"wardwatch.studies.{study.name}.{not_covered}")
    assert compute_digests(not_covered) == compute_digests() != compute_digests(covered)
