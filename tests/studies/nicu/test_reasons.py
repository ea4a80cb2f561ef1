import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from wardwatch.metrics.calibration import Calibration
from wardwatch.studies.nicu.models.model import Model, ModelMetadata
from wardwatch.studies.nicu.models.preprocessing import Preprocessor
from wardwatch.studies.nicu.reasons import compute_contributions, compute_reasons

FEATURES = ("heart_rate_change", "mean_pressure", "has_ivh_or_shunt", "age_days")
ROWS = pd.DataFrame([[30, 25, 1, 10], [np.nan, 55, 0, 30]], columns=FEATURES, index=[4, 9], dtype=float)


@pytest.fixture
def model():
    estimator = LogisticRegression()
    estimator.coef_, estimator.intercept_, estimator.classes_ = np.array([[0.5, -2, 1, 0.1]]), -1, [0, 1]
    preprocessor = Preprocessor(FEATURES, fill=(0, 45, 0.2, 20), centre=(0, 45, 0, 20), scale=(10, 10, 1, 10))
    calibration = Calibration(method="margin", slope=0.5)
    return Model(estimator, ModelMetadata(preparation=preprocessor, calibration=calibration, threshold=0))


def test_a_linear_models_contributions_are_its_calibrated_terms(model):
    assert compute_contributions(model, ROWS).to_numpy() == pytest.approx(
        np.array([[0.75, 2, 0.4, -0.05], [0, -1, -0.1, 0.05]])
    )


def test_reasons_give_the_values_that_raise_the_risk(model):
    assert compute_reasons(model, ROWS).to_dict() == {
        4: "Mean arterial pressure 25 mmHg; Heart rate up 30/min from its 24 h mean; "
        "Intraventricular haemorrhage or shunt: yes",
        9: "Age 30 days",
    }
    assert compute_reasons(model, ROWS, has_units=False)[4].startswith(
        "Mean pressure 25; Heart rate change 30;"
    )
    assert compute_reasons(model, ROWS[:0]).empty
