"""Real accounts, with the settings that the manual gives for them."""

import json
import re

import pandas as pd
from sklearn.metrics import roc_auc_score

from wardwatch.core.paths import CODE_LOCATION


def test_vermont_runs_from_settings_and_a_later_quarter_is_scored(real_data, cli, tmp_path):
    manual = (CODE_LOCATION / "docs/reference/sources/case_costs.md").read_text(encoding="utf-8")
    settings = re.search(r"## Vermont.*?```toml\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "wardwatch.toml").write_text(settings + 'model = { folds = 2, learners = ["plain_trees"] }\n')
    cases = pd.read_csv(real_data / "vermont/inpatient_2013.csv.gz", dtype=str, keep_default_na=False)
    is_held_out = cases["DISCD_QTR"] == "3"
    (tmp_path / "data").mkdir()
    cases[~is_held_out][::3].to_csv(tmp_path / "data/inpatient.csv", index=False)
    cases[is_held_out].to_csv(tmp_path / "later.csv", index=False)

    cli("run", "--home", tmp_path)
    cli("score", "case_costs", tmp_path / "later.csv", "--home", tmp_path, "--out", tmp_path / "scores.csv")

    results = tmp_path / "results/case_costs"
    assert json.loads((results / "metrics.json").read_text())["headline"]["uncoded_cases"] is None
    age_groups = pd.read_csv(results / "subgroups.csv").query("grouping == 'age'")["group"]
    assert age_groups.tolist() == ["under 45", "45 to 64", "65 to 74", "75 and over"]
    assert pd.read_csv(results / "review_list.csv")["has_infection_code"].all()
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert len(scores) == is_held_out.sum()
    assert set(scores.filter(regex=r"driver_\d$").stack().dropna()) == {"total_costs", "pdays", "SCUD"}
    scores = scores[scores["in_cohort"]]
    assert roc_auc_score(scores["is_explicit"], scores["risk"]) > 0.72
    assert 0.03 < scores["positive"].astype(bool).mean() < 0.15
    assert scores.loc[~scores["is_explicit"], "chance_of_sepsis"].isna().all()

    cases[is_held_out].assign(pdays="").to_csv(tmp_path / "later.csv", index=False)
    arguments = ("--home", tmp_path, "--out", tmp_path / "scores.csv")
    assert "without quantity_pdays" in cli(
        "score", "case_costs", tmp_path / "later.csv", *arguments, fails=True
    )
