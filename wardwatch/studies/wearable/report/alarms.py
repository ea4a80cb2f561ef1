"""Report sections on predictive performance."""

import pandas as pd

from wardwatch.reporting import blocks, plots
from wardwatch.reporting.report import Plot, ReportTable, Section
from wardwatch.studies.wearable.evaluation.aggregation import average_over_folds
from wardwatch.studies.wearable.evaluation.folds import METHOD_TITLES
from wardwatch.studies.wearable.matching import CONTROLS_PER_CASE
from wardwatch.studies.wearable.report import figures
from wardwatch.studies.wearable.report.inputs import ReportInputs


def format_rules(rules: pd.DataFrame, sample_minutes: int) -> str:
    """Describe each distinct stride and K in `rules`. If they differ, add each one's number of folds."""
    fold_counts = rules.value_counts(["in_a_row", "stride"]).reset_index()
    return "; ".join(
        f"{consecutive_count} positive in a row, judged every {stride * sample_minutes} minutes"
        + (f" ({fold_count} of {len(rules)} folds)" if fold_count < len(rules) else "")
        for consecutive_count, stride, fold_count in fold_counts.itertuples(index=False)
    )


def build_real_time_section(results: ReportInputs) -> Section:
    curves = results.get_method_rows(
        "matched_curves", {name: METHOD_TITLES[name] for name in ("int8", "trees", "news2")}
    )
    matched = results.get_method_rows("matched")
    intervals = list(zip(matched["youden_low"], matched["youden_high"], strict=True))
    return Section(
        "Alarms in real time",
        [
            f"Each case has {CONTROLS_PER_CASE} controls from its own fold, watched over the same "
            f"{results.config.horizon_hours} hours of their stay. Time since admission then says nothing, so "
            "the clock and a random score should both be near zero. Youden's index is sensitivity plus "
            "specificity minus one. Ranges are 95% intervals over patients.",
            ReportTable("matched", "Cases against time-matched controls", matched, within=["method"]),
            Plot(
                "matched_roc",
                "Stays ranked by the highest score that they kept up for K windows.",
                plots.plot_roc_curve(
                    {str(name): points for name, points in curves.groupby("method", sort=False)}
                ),
            ),
            Plot(
                "matched_youden",
                "Youden's index at each method's frozen rule.",
                plots.plot_bars(matched.set_index("method")["youden"], "Youden's index", intervals=intervals),
            ),
            ReportTable(
                "whole_stays",
                "Whole stays, as the paper counts them",
                results.get_method_rows("whole_stays"),
                note="Any alarm before onset detects a case, and any alarm makes a control a false positive. "
                "This depends on how long stays are, and an alarm that always sounds has the longest lead. "
                "A false alarm is counted when it begins, however long it lasts. The paper reports "
                "sensitivity 0.60, specificity 0.48 and a lead of 9.8 hours on HiRID.",
            ),
        ],
    )


def build_window_section(results: ReportInputs) -> Section:
    curve = {METHOD_TITLES["int8"]: results.evaluation.read_frame("calibration")}
    return Section(
        "Single windows",
        [
            ReportTable(
                "windows",
                "Every scored window, out of fold",
                results.get_method_rows("windows"),
                note="The last column compares only windows from the same hour of the stay, "
                "which removes what the clock and the padding of early windows give away.",
            ),
            Plot(
                "calibration",
                "Risk against what happened, in tenths of the windows.",
                plots.plot_calibration_curve(curve),
            ),
            blocks.build_subgroup_block(
                "subgroups", "The 8-bit network in each group", results.evaluation.read_frame("subgroups")
            ),
        ],
    )


def build_alarm_rule_section(results: ReportInputs) -> Section:
    sweep, rules = results.evaluation.read_frame("sweep"), results.get_method_rows("rules")
    rules = rules.assign(stride_minutes=rules["stride"] * results.device.sample_minutes)
    selection_note = "each fold's stride, K and threshold come from its validation stays"
    if results.config.is_published:
        selection_note = "the network has the paper's rule, and the other methods' come from validation stays"
    return Section(
        "The alarm rule",
        [
            _describe_deployed_rule(results),
            f"The sweep shows whole test stays at the published threshold of 0.5. "
            f"It chooses nothing: {selection_note}.",
            Plot("alarm_sweep", "Mean and standard deviation over folds.", figures.plot_alarm_sweep(sweep)),
            ReportTable("alarm_sweep", "Every stride and K", sweep, counts=[], collapsed=True),
            ReportTable(
                "alarm_rules",
                "The rule that each method chose in each fold",
                rules[["method", "fold", "stride_minutes", "in_a_row", "threshold"]],
                counts=[],
                collapsed=True,
            ),
        ],
    )


def _describe_deployed_rule(results: ReportInputs) -> str:
    device, shape = results.device, ["in_a_row", "stride"]
    rule = pd.DataFrame([device.model_dump(include=set(shape))])
    fold_count = len(results.network_rules.merge(rule, on=shape))
    return (
        f"The deployed network's rule is {format_rules(rule, device.sample_minutes)}, at output level "
        f"{device.threshold_level}. That network has no test stays: this report's figures are those of the "
        f"folds' networks, of which {fold_count} of {results.config.folds} use the same stride and K."
    )


def build_retrospective_section(results: ReportInputs) -> Section:
    horizons = average_over_folds(results.retrospective.drop(columns="cases"), ["hours_ahead"])
    control_window_note = "end at the same time since admission as their case's"
    if results.config.is_published:
        control_window_note = "are their first hours"
    return Section(
        "One window before onset",
        [
            f"Each horizon has its own floating-point network, and controls' windows {control_window_note}. "
            "The paper took controls from admission, and reports sensitivity 0.83 and specificity 0.79 at "
            "four hours on HiRID.",
            Plot(
                "retrospective",
                "Sensitivity and specificity by horizon.",
                figures.plot_retrospective_metrics(horizons),
            ),
            ReportTable("retrospective", "Means and standard deviations over folds", horizons, counts=[]),
        ],
    )
