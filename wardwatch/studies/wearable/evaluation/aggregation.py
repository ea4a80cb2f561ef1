"""Aggregates the folds' results into the report's tables."""

import numpy as np
import pandas as pd

from wardwatch.firmware.vital_signs import VITAL_SIGNS
from wardwatch.metrics.bootstrap import ClusterBootstrap, divide_or_nan, flatten_estimates
from wardwatch.metrics.confusion import estimate_confusion_metrics
from wardwatch.metrics.curves import compute_calibration_curve, compute_operating_points
from wardwatch.metrics.scores import estimate_metrics
from wardwatch.metrics.subgroups import assign_age_bands, compute_subgroup_metrics, merge_small_groups
from wardwatch.reporting.small_counts import MIN_DISPLAYED_COUNT
from wardwatch.studies.wearable.cohort import is_case
from wardwatch.studies.wearable.evaluation.folds import DEGRADED_SENSOR_TITLES, METHOD_TITLES, FoldResults
from wardwatch.studies.wearable.series import MISSING, READING_SCALE, VitalSeries

# Multiples of the readings' resolution. Other bin widths would cause aliasing in the histograms.
BIN_WIDTHS = {"heart_rate": 4, "sbp": 5, "dbp": 4, "spo2": 1, "respiratory_rate": 1, "temperature": 0.2}


def aggregate_folds(results_by_fold: dict[int, FoldResults], series: VitalSeries) -> dict[str, pd.DataFrame]:
    """Return the report's tables. Only `out_of_fold` contains patient rows."""
    out_of_fold, matched, whole_stays, rules, sweep = (
        pd.concat(
            [results[n].assign(fold=fold) for fold, results in results_by_fold.items()], ignore_index=True
        )
        for n in range(len(FoldResults._fields))
    )
    curves = [
        compute_operating_points(stays["is_case"], stays["margin"]).assign(method=method)
        for method, stays in matched.groupby("method", sort=False)
    ]
    return {
        "out_of_fold": out_of_fold[["patient_id", "id", "hours", "label", "risk"]],
        "windows": compute_window_metrics(out_of_fold),
        "matched": compute_matched_metrics(matched),
        "matched_curves": pd.concat(curves),
        "whole_stays": compute_stay_metrics(whole_stays),
        "rules": rules,
        "sweep": average_over_folds(sweep, ["stride_minutes", "in_a_row"]),
        "calibration": compute_calibration_curve(out_of_fold["label"], out_of_fold["risk"]),
        "subgroups": evaluate_subgroups(out_of_fold, series.stays),
        "signs": compute_sign_distributions(series),
    }


def _build_method_table(rows: dict) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index").reset_index(names="method")


def evaluate_subgroups(out_of_fold: pd.DataFrame, stays: pd.DataFrame) -> pd.DataFrame:
    window_stays = stays.take(pd.Index(stays["stay_id"]).get_indexer(out_of_fold["id"]))
    groupings = {"sex": window_stays["sex"], "age": assign_age_bands(window_stays["age_years"])}
    labels, patient_ids = out_of_fold["label"], out_of_fold["patient_id"]
    # Each small site would be a row in which every figure is suppressed.
    sites = merge_small_groups(
        window_stays["site"], labels, patient_ids, MIN_DISPLAYED_COUNT, "smaller sites"
    )
    if sites.nunique() > 1:
        groupings["site"] = sites
    return compute_subgroup_metrics(labels, out_of_fold["risk"], patient_ids, groupings)


def compute_window_metrics(out_of_fold: pd.DataFrame) -> pd.DataFrame:
    """Return each method's window-level discrimination metrics."""
    labels, bootstrap = out_of_fold["label"], ClusterBootstrap(out_of_fold["patient_id"])
    hour = np.ceil(out_of_fold["hours"]).astype(int)
    rows = {}
    for method in [name for name in METHOD_TITLES | DEGRADED_SENSOR_TITLES if name != "always"]:
        scores = out_of_fold["risk" if method == "int8" else method]
        rows[method] = {
            **flatten_estimates(estimate_metrics(labels, scores, bootstrap)),
            "auroc_within_the_hour": compute_stratified_auroc(labels, scores, hour),
        }
    return _build_method_table(rows)


def compute_stratified_auroc(labels: pd.Series, scores: pd.Series, groups: pd.Series) -> float:
    """Return the fraction of concordant positive-negative pairs among pairs from the same group."""
    positives, rows = labels.groupby(groups).sum(), labels.groupby(groups).size()
    concordant_pairs = scores.groupby(groups).rank()[labels].sum() - (positives * (positives + 1) / 2).sum()
    return float(divide_or_nan(concordant_pairs, (positives * (rows - positives)).sum()))


def compute_matched_metrics(matched: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for method, stays in matched.groupby("method", sort=False):
        bootstrap = ClusterBootstrap(stays["patient_id"])
        estimates = estimate_confusion_metrics(stays["is_case"], stays["margin"] >= 0, bootstrap)
        estimates |= estimate_metrics(stays["is_case"], stays["margin"], bootstrap)
        rows[method] = {"cases": stays["is_case"].sum()} | flatten_estimates(
            estimates, "youden", "sensitivity", "specificity", "auroc"
        )
    return _build_method_table(rows)


def compute_stay_metrics(whole_stays: pd.DataFrame) -> pd.DataFrame:
    rows = {}
    for method, stays in whole_stays.groupby("method", sort=False):
        bootstrap, is_control = ClusterBootstrap(stays["patient_id"]), ~stays["is_case"]
        estimates = estimate_confusion_metrics(stays["is_case"], stays["alarms"] > 0, bootstrap)
        controls = stays[is_control]
        false_alarms = bootstrap.estimate_ratio(stays["alarms"] * is_control, stays["days"] * is_control)
        rows[method] = {
            **flatten_estimates(estimates, "sensitivity", "specificity", "ppv"),
            "median_lead_hours": stays["lead_hours"].median(),
            **false_alarms.to_columns("false_alarms_a_day"),
            "share_of_time_in_false_alarm": controls["days_in_alarm"].sum() / controls["days"].sum(),
        }
    return _build_method_table(rows)


def average_over_folds(results: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return each metric's mean over folds, and its standard deviation as `<metric>_sd`."""
    table = results.drop(columns="fold").groupby(by).agg(["mean", "std"])
    table.columns = [name if statistic == "mean" else f"{name}_sd" for name, statistic in table.columns]
    return table.reset_index()


def compute_sign_distributions(series: VitalSeries) -> pd.DataFrame:
    """Return the fraction of case and of control readings per bin, without the 0.1% tails."""
    is_case_row, tables = is_case(series)[series.stay_indices], []
    for sign, readings in zip(VITAL_SIGNS, series.readings.T, strict=True):
        valid, width = readings != MISSING, round(BIN_WIDTHS[sign] * READING_SCALE)
        bins = (readings[valid] + width // 2) // width
        first_bin, last_bin = np.quantile(bins, [0.001, 0.999], method="nearest")
        table = pd.DataFrame(
            {"sign": sign, "value": np.arange(first_bin, last_bin + 1) * width / READING_SCALE}
        )
        for group, mask in {"cases": is_case_row[valid], "controls": ~is_case_row[valid]}.items():
            counts = np.bincount(bins[mask], minlength=last_bin + 1)
            table[group] = divide_or_nan(counts[first_bin : last_bin + 1], counts.sum())
        tables.append(table)
    return pd.concat(tables, ignore_index=True)
