import re

import pandas as pd
import pytest

from wardwatch.lineage.models import SCORING_USAGE
from wardwatch.registry import audit
from wardwatch.storage.home import Home


def test_a_feature_is_traced_to_its_variables_and_back(demo, cli):
    home = ["--home", demo("ward")]
    assert "measurements.value (for heart_rate, sbp)" in cli(
        "lineage", "column", "ward/features.shock_index", *home
    )
    assert "(promoted), to score" in cli("lineage", *home, "column", "raw/measurements.value")
    assert "Did you mean shock_index?" in cli("lineage", "column", "shok_index", *home, fails=True)


def test_a_concept_is_traced_to_its_features_and_a_converted_value_to_its_unit(demo, cli):
    output = cli("lineage", "column", "lactate", "--home", demo("ward"))

    assert "  ward/features.lactate_max_48h\n" in output
    assert "shock_index" not in output
    assert "measurements.unit (for lactate)" in output
    assert "source_file" not in output


@pytest.mark.parametrize(
    ("study", "concept"), [("ward", "Lactate"), ("wearable", "heart rate"), ("ards", "pao2")]
)
def test_a_concept_leads_to_the_model_that_uses_it(demo, cli, study, concept):
    assert f"(promoted), {SCORING_USAGE}" in cli("lineage", "column", concept, "--home", demo(study))


def test_the_page_draws_a_concepts_path_from_the_raw_table_to_the_model(demo, page):
    page.goto((demo("ward") / "results/lineage.html").as_uri() + "#concept-lactate")
    diagram = page.get_by_role("img", name="The path of lactate")

    names = ["hospital/rawmeasurements", "hospitalhourly_values", "wardfeatures", "promotedward model"]
    nodes = [diagram.locator("a").filter(has_text=re.compile(f"^{name}$")) for name in names]
    tops = [node.bounding_box()["y"] for node in nodes]
    assert tops == sorted(set(tops))
    nodes[2].click()
    assert page.locator('[id="ward/features.lactate_max_48h"]').is_visible()


def test_a_single_cost_column_is_traced_to_its_model_and_monitored_for_drift(demo_copy, cli, tmp_path):
    home = demo_copy("case_costs")
    assert "(promoted), to score" in cli("lineage", "column", "cost_laboratory_overhead", "--home", home)

    def score_and_get_drift(cases):
        cases.to_csv(tmp_path / "next_year.csv", index=False)
        cli("score", "case_costs", tmp_path / "next_year.csv", "--home", home, "--out", tmp_path / "out.csv")
        return audit.read_audit_entries(Home(home))[-1].details["drift"]

    cases = pd.read_csv(home / "data/case_costs/cases.csv", sep=";", dtype=str)
    assert score_and_get_drift(cases.assign(year="2031")) == []
    [finding] = score_and_get_drift(
        cases.assign(laboratory_overhead=cases["laboratory_overhead"].astype(float) / 10)
    )
    assert "cost_laboratory_overhead" in finding
