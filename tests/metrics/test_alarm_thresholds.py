"""The threshold table against a direct simulation of its alarms."""

import numpy as np
import pandas as pd
import pytest

from wardwatch.metrics.alarm_thresholds import AlarmCohort, compute_threshold_tables
from wardwatch.reporting.report import Plot
from wardwatch.reporting.thresholds import build_threshold_blocks, build_threshold_details

STAY_HOURS, SILENCE_HOURS, HORIZON_HOURS = 48, 12, 24


def create_cohort(seed, stay_count=300):
    """Stays of two days from 06:00. Every fifth ends in an event, and its risks are higher."""
    rng = np.random.default_rng(seed)
    indices = np.arange(stay_count)
    stays = pd.DataFrame(
        {
            "patient_id": indices,
            "fold": indices % 3,
            "days": STAY_HOURS / 24,
            "event_count": (indices % 5 == 0).astype(int),
            "department": np.where(indices % 2, "surgery", "internal"),
            "admitted_at": pd.Timestamp("2024-01-01 06:00"),
        }
    )
    scores = pd.DataFrame(
        {"stay": indices.repeat(STAY_HOURS), "hours": np.tile(range(STAY_HOURS), stay_count)}
    )
    lead_hours = STAY_HOURS - scores["hours"]
    is_timely = (scores["stay"] % 5 == 0) & (lead_hours <= HORIZON_HOURS)
    scores["risk"] = 1 / (1 + np.exp(4 - rng.normal(1.5 * is_timely)))
    scores["event"], scores["lead_hours"] = np.where(is_timely, 0, np.nan), lead_hours.where(is_timely)
    return AlarmCohort(stays, scores, SILENCE_HOURS)


def simulate_alarms(scores, threshold):
    alarms, last_alarm_hours = [], {}
    for row in scores[scores["risk"] >= threshold].itertuples():
        if row.hours - last_alarm_hours.get(row.stay, -np.inf) >= SILENCE_HOURS:
            last_alarm_hours[row.stay] = row.hours
            alarms.append(row.Index)
    return scores.loc[alarms]


def compute_table(cohort):
    return compute_threshold_tables(cohort, resamples=20)["thresholds"].set_index("alarm_limit")


@pytest.mark.parametrize("seed", range(3))
def test_each_threshold_keeps_its_limit_and_nearly_uses_it(seed):
    cohort = create_cohort(seed)
    table = compute_table(cohort)

    for limit in (1, 5, 20):
        rate = 100 * len(simulate_alarms(cohort.scores, table.loc[limit, "threshold"])) / 600
        assert 0.85 * limit - 0.2 <= rate <= limit
    assert table["threshold"].is_monotonic_decreasing


def test_a_fold_is_evaluated_at_the_threshold_of_the_other_folds():
    cohort = create_cohort(0)
    is_outlier = cohort.scores["stay"] % 3 == 0
    # Every risk of fold 0 exceeds all others, so the other folds' threshold flags all of its hours.
    scores = cohort.scores.assign(risk=cohort.scores["risk"] / 2 + 0.5 * is_outlier)

    row = compute_table(AlarmCohort(cohort.stays, scores, SILENCE_HOURS)).loc[5]

    assert row["alarms"] == 100 * STAY_HOURS / SILENCE_HOURS
    assert (row["detected"], row["cases"]) == (20, 60)
    assert row["sensitivity"] == pytest.approx(1 / 3)
    assert row["ppv"] == pytest.approx(40 / 400)
    assert row["median_lead_hours"] == 24
    assert row["alarms_per_100_days"] == pytest.approx(400 / 6)
    assert row["alarms_per_ward_shift"] == pytest.approx(400 / 600 * 10)


def test_alarms_are_counted_by_department_and_by_time_of_day():
    cohort = create_cohort(0)
    # Thirty surgical stays, ten in each fold, have a high risk at 16:00.
    is_high = cohort.scores["stay"].isin(range(1, 60, 2)) & (cohort.scores["hours"] == 10)
    scores = cohort.scores.assign(risk=np.where(is_high, 0.9, 0.01))

    tables = compute_threshold_tables(AlarmCohort(cohort.stays, scores, SILENCE_HOURS), resamples=20)

    rows = tables["alarms_by_ward_and_shift"].query("alarm_limit == 6 and alarms > 0").set_index("group")
    assert rows["alarms_per_ward_shift"].to_dict() == pytest.approx({"surgery": 1, "15:00 to 23:00": 1.5})


@pytest.mark.parametrize(("stay_count", "expected"), [(300, 1), (40, 0)])
def test_the_plot_is_omitted_if_every_row_is_suppressed(stay_count, expected):
    blocks = build_threshold_blocks(compute_threshold_tables(create_cohort(0, stay_count), resamples=20))

    assert sum(isinstance(block, Plot) for block in blocks) == expected


def test_the_record_omits_figures_that_rest_on_few_patients():
    tables = compute_threshold_tables(create_cohort(0), resamples=20)

    rows = pd.DataFrame(build_threshold_details(tables)["thresholds"])

    is_small = tables["thresholds"]["detected"].between(1, 10)
    assert is_small.any()
    assert rows.loc[is_small, ["sensitivity", "ppv_low", "median_lead_hours"]].isna().all(axis=None)
    assert rows["threshold"].notna().all()
    assert rows["sensitivity"].notna().any()
