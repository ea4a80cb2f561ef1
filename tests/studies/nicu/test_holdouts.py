"""The NICU study on several sources."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from wardwatch.config.traits import SourceTraits
from wardwatch.core.errors import WardwatchError
from wardwatch.studies.nicu.cohort.stays import LabeledStays
from wardwatch.studies.nicu.cohort.windows import select_features
from wardwatch.studies.nicu.evaluation.holdouts import evaluate_holdout
from wardwatch.studies.nicu.settings import Settings
from wardwatch.transform.pooling import build_pooling_sql

SETTINGS = Settings(source=["north", "south"], models=["naive_bayes"], folds=3, feature_count=2)


def build_rows(source, infant_count, effect):
    generator, labels = np.random.default_rng(infant_count), np.arange(infant_count) % 2
    return pd.DataFrame(
        {
            "source": source,
            "patient_id": [f"{source}:{index}" for index in range(infant_count)],
            "label": labels,
            "age_days": generator.normal(size=infant_count),
            "heart_rate": generator.normal(size=infant_count) + effect * labels,
        }
    )


@pytest.mark.parametrize(("effect", "expected_auroc"), [(20, 1), (-20, 0)])
def test_a_held_out_site_is_scored_by_what_the_other_site_shows(effect, expected_auroc):
    """The test site is the larger, so a fit that saw it would learn its direction."""
    rows = pd.concat([build_rows("north", 60, 20), build_rows("south", 120, effect)], ignore_index=True)
    rows.loc[rows["source"] == "south", "heart_rate"] += 20 * (effect < 0)

    procedure, age = evaluate_holdout(rows, rows["source"] == "south", SETTINGS)

    assert procedure["auroc"] == expected_auroc
    assert 0.3 < age["auroc"] < 0.7


def test_a_site_with_too_few_infants_is_not_tested():
    rows = pd.concat([build_rows("north", 60, 1), build_rows("south", 38, 1)], ignore_index=True)
    assert evaluate_holdout(rows, rows["source"] == "south", SETTINGS) == []


def test_pooled_windows_have_distinct_ids():
    windows = "(select '1' as window_id)"
    rows = duckdb.sql(build_pooling_sql({"north": windows, "south": windows}, ["window_id"])).fetchall()
    assert rows == [("north", "north:1"), ("south", "south:1")]


def test_the_source_of_a_pooled_stay_is_no_feature():
    keys = {"source": "north", "stay_id": "north:1", "patient_id": "north:1", "hours": 44}
    windows, outcomes = pd.DataFrame([keys | {"heart_rate": 150}]), pd.DataFrame([keys | {"outcome": None}])
    stays = LabeledStays.from_tables(windows, outcomes, data_set="cp_only", every_hours=4, silence_hours=24)
    assert list(select_features(stays.rows)) == ["heart_rate"]


def test_a_registry_cannot_be_pooled():
    with pytest.raises(WardwatchError, match="raw records"):
        SETTINGS.list_dbt_models(SourceTraits(has_evaluation_windows=True))
