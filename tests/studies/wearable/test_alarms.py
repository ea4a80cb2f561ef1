import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wardwatch.sources.contract import load_source_plugin
from wardwatch.studies.wearable.cohort import Split, is_case, select_scored_rows, select_training_rows
from wardwatch.studies.wearable.evaluation.aggregation import compute_stratified_auroc, evaluate_subgroups
from wardwatch.studies.wearable.evaluation.retrospective import select_horizon_windows
from wardwatch.studies.wearable.matching import match_controls
from wardwatch.studies.wearable.models.alarm_rules import (
    AlarmRule,
    apply_rule,
    compute_auroc_gain,
    find_youden_threshold,
    get_published_rule,
    iter_run_minima,
    select_rule,
)
from wardwatch.studies.wearable.models.baselines import get_latest_news2
from wardwatch.studies.wearable.models.quantized import fit_risk_calibration
from wardwatch.studies.wearable.report.alarms import format_rules
from wardwatch.studies.wearable.resolved_settings import FINAL_FOLD
from wardwatch.studies.wearable.series import VitalSeries
from wardwatch.studies.wearable.settings import Settings


@pytest.fixture(scope="module")
def series(make_series):
    rng = np.random.default_rng(0)
    onsets = [8, 9, 59, 60, *rng.integers(10, 50, 96).tolist()]
    lengths = [onset + int(rng.integers(-2, 4)) for onset in onsets] + rng.integers(8, 70, 400).tolist()
    return make_series(lengths, onsets + [None] * 400)


def test_controls_are_never_septic_and_recorded_until_their_cases_onset(series, hourly_config):
    matched = match_controls(series, hourly_config)
    sets = matched.stay.reshape(-1, 11)

    assert sets[:, 0].tolist() == [1, 2, *range(4, 100)]
    assert not is_case(series)[sets[:, 1:]].any()
    assert (series.lengths[matched.stay] >= matched.onset_sample)[~matched.is_case].all()
    assert all(len(set(stays)) == 11 for stays in sets)


def test_time_since_admission_does_not_separate_cases_from_matched_controls(series, hourly_config):
    rows, matched = select_scored_rows(series, hourly_config), match_controls(series, hourly_config)
    clock = series.compute_hours(rows, 60)

    peaks = apply_rule(series, rows, clock, AlarmRule(1, 1, 0), hourly_config).compute_max_before_onset(
        matched, 12
    )

    assert roc_auc_score(matched.is_case, peaks) == pytest.approx(0.5, abs=0.01)


def test_a_stays_score_is_its_highest_minimum_of_k_windows_before_onset(series, hourly_config):
    rows, matched = select_scored_rows(series, hourly_config), match_controls(series, hourly_config)
    scores = np.random.default_rng(1).random(len(rows))
    scores_by_stay = np.split(scores, series.starts[1:])

    for alarm in iter_run_minima(series, rows, scores, (1, 3), first_sample=1):
        step, k = alarm.stride, alarm.consecutive_count
        expected = [
            max(
                (
                    scores_by_stay[stay][n - (k - 1) * step : n + 1 : step].min()
                    for n in range((k - 1) * step, len(scores_by_stay[stay]), step)
                    if onset - 12 <= n + 1 < onset
                ),
                default=-np.inf,
            )
            for stay, onset in zip(matched.stay[:150], matched.onset_sample, strict=False)
        ]
        assert alarm.compute_max_before_onset(matched, 12)[:150].tolist() == expected


def test_lead_runs_from_the_first_alarm_and_each_false_alarm_counts_once(make_series, hourly_config):
    series = make_series([10, 10, 10], [8, 4, None])
    scores = np.array([float(digit) for digit in "0110011111" + "0011111111" + "1111011001"])

    stays = apply_rule(series, np.arange(30), scores, AlarmRule(1, 2, 1), hourly_config).summarize_stays(
        1, 60
    )

    assert stays["alarms"].to_list() == [2, 0, 2]
    assert stays["lead_hours"].fillna(-1).to_list() == [5, -1, -1]
    assert stays["days_in_alarm"][2] == pytest.approx(4 / 24)


def test_consecutive_windows_are_selected_against_single_spikes(series, hourly_config):
    rows = select_scored_rows(series, hourly_config)
    scores = np.where(rows % 5 == 0, 2.0, is_case(series)[series.stay_indices[rows]])

    rule = select_rule(series, rows, scores, match_controls(series, hourly_config), hourly_config)

    assert (rule.stride, rule.in_a_row, rule.threshold) == (1, 2, 0.5)


@pytest.mark.parametrize(("sample_minutes", "expected"), [(60, (1, 1)), (10, (1, 8))])
def test_noise_does_not_replace_the_default_rule(series, hourly_config, sample_minutes, expected):
    sampling = hourly_config.sampling.model_copy(update={"sample_minutes": sample_minutes, "strides": (1,)})
    config = hourly_config.model_copy(update={"sampling": sampling})
    rows = select_scored_rows(series, config)
    scores = np.random.default_rng(0).random(len(rows))

    assert select_rule(series, rows, scores, match_controls(series, config), config)[:2] == expected


def test_the_auroc_gain_and_its_standard_error_agree_with_a_bootstrap():
    rng, labels = np.random.default_rng(0), np.arange(400) < 80
    reference = rng.normal(labels, 1).round(1)
    scores = reference + rng.normal(0.5 * labels, 0.7).round(1)
    resamples = np.c_[rng.integers(0, 80, (200, 80)), rng.integers(80, 400, (200, 320))]

    def compute_gain(rows):
        return roc_auc_score(labels, scores[rows]) - roc_auc_score(labels, reference[rows])

    gain, standard_error = compute_auroc_gain(labels, scores, reference)

    assert gain == pytest.approx(compute_gain(np.arange(400)))
    assert standard_error == pytest.approx(np.std([compute_gain(rows) for rows in resamples]), rel=0.15)


def test_rules_that_differ_between_folds_are_all_named():
    rules = pd.DataFrame({"in_a_row": [2, 8, 8], "stride": [5, 15, 15]})

    assert format_rules(rules[1:], 2) == "8 positive in a row, judged every 30 minutes"
    assert format_rules(rules, 2) == (
        "8 positive in a row, judged every 30 minutes (2 of 3 folds); "
        "2 positive in a row, judged every 10 minutes (1 of 3 folds)"
    )


@pytest.mark.parametrize(
    ("first_site_size", "expected"), [(22, {"first": 22, "smaller sites": 78}), (21, {})]
)
def test_sites_with_few_patients_of_either_outcome_share_one_row(first_site_size, expected):
    ids = [f"s{index}" for index in range(100)]
    sites = ["first"] * first_site_size + ids[first_site_size:]
    stays = pd.DataFrame({"stay_id": ids, "site": sites, "sex": "female", "age_years": 50})
    windows = pd.DataFrame({"id": ids, "patient_id": ids, "label": np.arange(100) % 2 == 0, "risk": 0.5})

    table = evaluate_subgroups(windows.loc[windows.index.repeat(3)], stays).query("grouping == 'site'")

    assert dict(zip(table["group"], table["patients"], strict=True)) == expected


@pytest.mark.parametrize(("case_shift", "expected_slope"), [(1, 1), (0, 0.1), (-1, 0.1)])
def test_the_risk_rises_with_the_output_and_averages_to_the_prevalence(case_shift, expected_slope):
    labels = np.arange(10_000) < 1_000
    logits = np.random.default_rng(0).normal(case_shift * labels)

    calibration = fit_risk_calibration(labels, logits)

    assert calibration.slope == pytest.approx(expected_slope, rel=0.1)
    assert calibration(logits).mean() == pytest.approx(0.1, abs=0.001)


def test_the_threshold_between_two_normal_groups_is_halfway():
    labels = np.arange(4000) < 400

    scores = np.random.default_rng(0).normal(2 * labels, 1)

    assert find_youden_threshold(labels, scores) == pytest.approx(1, abs=0.15)


def test_a_cases_early_windows_are_not_trained_on(make_series, hourly_config):
    positives, negatives = select_training_rows(make_series([22, 5], [20, None]), hourly_config)

    assert (positives.tolist(), negatives.tolist()) == (list(range(7, 22)), list(range(22, 27)))


def test_a_patient_has_one_role_and_is_tested_once(series, hourly_config):
    series = VitalSeries(series.stays.assign(patient_id=np.arange(500) % 300), series.readings)

    roles = pd.DataFrame({fold: Split.from_series(series, hourly_config, fold).roles for fold in range(6)})

    assert (roles.groupby(series.stays["patient_id"]).nunique() == 1).all(axis=None)
    assert ((roles == "test").sum(axis=1) == 1).all()
    assert set(roles[FINAL_FOLD]) == {"training", "validation"}


def test_retrospective_windows_of_a_set_end_together_before_onset(series, hourly_config):
    rows, labels = select_horizon_windows(series, 4, hourly_config)
    ends = series.sample_numbers[rows].reshape(-1, 11)

    assert (series.stays["onset_sample"].to_numpy()[series.stay_indices[rows[labels]]] - 4 == ends.T).all()


def test_news2_is_the_last_one_known_in_the_same_stay(make_series):
    series, rows = make_series([4, 2]), np.arange(6)
    news2 = pd.DataFrame({"stay_id": ["s0000", "s0000", "other"], "hour": [4, 2, 1], "news2": [7, 3, 9]})

    assert get_latest_news2(series, rows, 60, news2).tolist() == [
        0,
        3,
        3,
        7,
        0,
        0,
    ]


def test_auroc_within_groups_weights_each_groups_auroc_by_its_pairs():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"y": rng.random(300) < 0.3, "x": rng.integers(0, 9, 300), "g": rng.integers(0, 3, 300)}
    )
    groups = [group for _, group in rows.groupby("g")]

    expected = np.average(
        [roc_auc_score(g.y, g.x) for g in groups], weights=[g.y.sum() * (~g.y).sum() for g in groups]
    )

    assert compute_stratified_auroc(rows.y, rows.x, rows.g) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("is_published", "source_kind", "expected_last_sample"),
    [(True, "physionet2019", 48), (True, "hirid", 48 * 30), (False, "physionet2019", 2000)],
)
def test_only_the_published_protocol_truncates_training_controls_at_48_hours(
    make_series, is_published, source_kind, expected_last_sample
):
    settings = Settings(source="any", published_protocol=is_published)
    series = make_series([1900, 2000], [1900, None])

    positives, negatives = select_training_rows(
        series, settings.resolve_settings(load_source_plugin(source_kind).traits)
    )

    assert series.sample_numbers[negatives].max() == expected_last_sample
    assert series.sample_numbers[positives].max() == 1900


def test_the_published_protocol_is_one_setting(series, make_series):
    settings = Settings(source="any", published_protocol=True)
    hourly_config = settings.resolve_settings(load_source_plugin("physionet2019").traits)

    rows, labels = select_horizon_windows(series, 4, hourly_config)

    assert set(series.sample_numbers[rows[~labels]]) == {4}
    assert select_training_rows(make_series([22, 5], [20, None]), hourly_config)[0].tolist() == list(
        range(22)
    )
    assert get_published_rule(
        settings.resolve_settings(load_source_plugin("hirid").traits).sampling
    ) == AlarmRule(stride=15, in_a_row=8, threshold=0)
    assert settings.get_sql_settings(load_source_plugin("hirid").traits)["label_choice"] == [
        {"definition": "hourly_rise"}
    ]
    assert settings.get_model_substitutions(load_source_plugin("physionet2019").traits) == {
        "onsets": "supplied_onsets"
    }
