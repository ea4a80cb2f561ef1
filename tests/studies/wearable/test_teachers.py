import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wardwatch.studies.wearable.cohort import is_case
from wardwatch.studies.wearable.models.fitting import build_batches
from wardwatch.studies.wearable.resolved_settings import TrainingSettings


@pytest.fixture(scope="module")
def series(make_series):
    return make_series([14] * 400, [13] * 100 + [None] * 300)


def build_targets(series, features_path, config, teacher_weight=1):
    """Return the label and the target of each training window."""
    training = TrainingSettings(steps=40, teacher_weight=teacher_weight)
    rows, targets = build_batches(series, features_path, config.model_copy(update={"training": training}))
    return is_case(series)[series.stay_indices[rows.ravel()]], targets.ravel()


def test_a_laboratory_value_reaches_the_targets(series, hourly_config, write_teacher_features):
    lactate = np.random.default_rng(0).normal(2 + 3 * is_case(series)[series.stay_indices])
    path = write_teacher_features(series, lactate=lactate)

    labels, probabilities = build_targets(series, path, hourly_config)
    _, targets = build_targets(series, path, hourly_config, teacher_weight=0.75)

    assert roc_auc_score(labels, probabilities) > 0.9
    np.testing.assert_allclose(targets, 0.25 * labels + 0.75 * probabilities, atol=1e-6)


def test_the_targets_do_not_depend_on_the_order_of_the_feature_rows(
    series, hourly_config, write_teacher_features
):
    path = write_teacher_features(series, lactate=np.nan)
    labels, expected = build_targets(series, path, hourly_config)
    pd.read_parquet(path).sample(frac=1, random_state=0).to_parquet(path, index=False)
    assert not np.array_equal(labels, expected)
    np.testing.assert_array_equal(build_targets(series, path, hourly_config)[1], expected)


def test_the_teachers_cannot_memorize_a_patient(series, hourly_config, write_teacher_features):
    constants = np.random.default_rng(0).random((5, len(series.stays)))[:, series.stay_indices]
    path = write_teacher_features(series, **{f"test_{index}": row for index, row in enumerate(constants)})

    assert roc_auc_score(*build_targets(series, path, hourly_config)) == pytest.approx(0.5, abs=0.1)


def test_without_laboratory_values_the_teachers_read_the_signs(
    make_series, hourly_config, write_teacher_features
):
    series = make_series([14] * 100, [13] * 30 + [None] * 70, missing=0, pulse_rise=40)
    path = write_teacher_features(series, lactate=np.nan)

    assert roc_auc_score(*build_targets(series, path, hourly_config)) > 0.9


@pytest.mark.parametrize(("case_count", "is_published"), [(2, False), (20, True)])
def test_the_targets_are_the_labels_with_too_few_cases_or_under_the_published_protocol(
    make_series, hourly_config, write_teacher_features, case_count, is_published
):
    series = make_series([14] * (case_count + 30), [13] * case_count + [None] * 30)
    config = hourly_config.model_copy(update={"is_published": is_published})

    np.testing.assert_array_equal(*build_targets(series, write_teacher_features(series), config))
