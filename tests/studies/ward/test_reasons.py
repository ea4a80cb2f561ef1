import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from wardwatch.metrics.calibration import Calibration
from wardwatch.studies.ward.models.families import Model
from wardwatch.studies.ward.models.postprocessing import Postprocessor
from wardwatch.studies.ward.models.trees import BoosterEnsemble, fit_member, select_input_columns
from wardwatch.studies.ward.reasons import compute_reasons, describe_feature
from wardwatch.studies.ward.settings import TreeSettings
from wardwatch.transform.manifest import load_manifest

# Each variable's mean, standard deviation and planted log-odds per standard deviation.
PLANTED = {
    "heart_rate": (85, 20, 0.9),
    "respiratory_rate": (18, 5, 0.4),
    "sbp": (120, 20, -0.1),
    "temperature": (37, 1, 1.6),
    "wbc": (9, 2, 2.0),
}
SEPTIC_ROW = {"heart_rate": 138, "respiratory_rate": 32, "sbp": 78, "temperature": 39.8, "wbc": 5}


@pytest.fixture(scope="module")
def model_and_features():
    rng = np.random.default_rng(0)
    means, deviations, effects = np.array(list(PLANTED.values())).T
    z_scores = rng.normal(size=(8000, len(PLANTED)))
    features = pd.DataFrame(means + deviations * z_scores, columns=list(PLANTED))
    gains = np.where(rng.random(len(features)) < expit(z_scores @ effects), 1.0, -1.0)
    settings = TreeSettings(rounds=100, depth=3, learning_rate=0.5)
    ensemble = BoosterEnsemble([fit_member(features, gains, settings, seed) for seed in range(2)])
    return Model(ensemble, Postprocessor(calibration=Calibration(method="log_odds"), thresholds={})), features


def test_reasons_list_the_largest_risk_raising_values_and_no_protective_one(model_and_features):
    healthy_row = {"heart_rate": 60, "respiratory_rate": 12, "sbp": 160, "temperature": 36, "wbc": 5}
    rows = pd.DataFrame([SEPTIC_ROW, healthy_row | {"heart_rate": 120}, healthy_row], index=[7, 3, 5])

    reasons = compute_reasons(model_and_features[0], rows)

    assert reasons[7] == "Temperature 39.8 °C; Heart rate 138/min; Respiratory rate 32/min"
    assert reasons[3] == "Heart rate 120/min"
    assert pd.isna(reasons[5])
    assert compute_reasons(model_and_features[0], rows[:0]).empty


def test_contributions_sum_to_the_log_odds_less_a_constant(model_and_features):
    model, features = model_and_features

    remainder = logit(model.predictor.predict(features[:200])) - model.predictor.compute_contributions(
        features[:200]
    ).sum(axis=1)

    assert np.ptp(remainder) < 0.01


@pytest.mark.parametrize(
    ("column", "value", "expected"),
    [
        ("heart_rate_max_24h", 151, "Heart rate 138/min (24 h highest 151/min)"),
        ("heart_rate_trend", -12.4, "Heart rate 138/min (down 12/min from its 24 h mean)"),
        ("wbc_change_48h", 2.5, "White cells 5 x 10^9/L (up 2.5 x 10^9/L in 48 h)"),
        ("wbc_age_hours", 30.2, "White cells 5 x 10^9/L (measured 30 h ago)"),
        ("fio2", 0.5, "FiO2 50%"),
        ("ph", 7.213, "Blood pH 7.21"),
        ("lactate_age_hours", np.nan, "Lactate not measured"),
        ("shock_index", 138 / 78, "Shock index 1.77 (Heart rate 138/min, Systolic pressure 78 mmHg)"),
        ("hour", 72, "Hour 72 of the stay"),
        ("frailty_index", 0.25, "Frailty index 0.25"),
    ],
)
def test_a_feature_is_described_with_its_value_and_unit(column, value, expected):
    assert describe_feature(column, SEPTIC_ROW | {"lactate": np.nan, column: value}) == expected


@pytest.mark.parametrize("value", [1.0, np.nan])
def test_no_input_is_described_by_its_code_name(value):
    columns = list(load_manifest().find_model("ward_features").columns)
    row = dict.fromkeys(columns, value) | {"hour": 5, "hours_in_hospital": 9, "department_group": "other"}

    texts = [describe_feature(name, row) for name in select_input_columns(columns, with_clock=True)]

    assert [text for text in texts if "_" in text or "nan" in text] == []
