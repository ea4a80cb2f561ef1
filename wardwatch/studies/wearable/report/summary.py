"""Assembles the report: its summary, key metrics, sections and limitations."""

from wardwatch.reporting.display_names import format_definitions
from wardwatch.reporting.report import KeyMetric, Report, ReportTable, Section
from wardwatch.reporting.small_counts import format_count, format_subset_count
from wardwatch.studies.held_out_sites import build_source_blocks, count_by_source
from wardwatch.studies.wearable.evaluation.folds import METHOD_TITLES
from wardwatch.studies.wearable.report import alarms, device
from wardwatch.studies.wearable.report.cohort import build_cohort_section
from wardwatch.studies.wearable.report.inputs import ReportInputs

TITLE = "Sepsis alarms from six vital signs"
LIMITATIONS = (
    "The vital signs come from hospital monitors and charts. Nothing here validates a wearable sensor.",
    "The label follows clinicians' orders, so it marks when sepsis was suspected and treated.",
    "Padding and the pattern of missing readings carry information that a wearable's signals would not.",
)
DEFAULT_PROTOCOL_LIMITATION = (
    "The threshold balances sensitivity and specificity. It takes no account of what an alarm costs."
)
PUBLISHED_PROTOCOL_LIMITATION = (
    "This is the published protocol, for comparison with the paper. Windows days before onset were "
    "trained on as septic, and in the retrospective task the time since admission tells cases from "
    "controls."
)


def build_report(results: ReportInputs) -> Report:
    config, device_settings, onsets = results.config, results.device, results.cohort["onset_hours"]
    minutes = device_settings.sample_minutes
    rules = (
        "the paper's alarm rule"
        if config.is_published
        else "each fold's alarm rule and threshold come from its validation stays"
    )
    return Report(
        title=TITLE,
        summary=_build_summary(results),
        key_metrics=_build_key_metrics(results),
        sections=[
            alarms.build_real_time_section(results),
            alarms.build_window_section(results),
            *_build_holdout_sections(results),
            alarms.build_alarm_rule_section(results),
            alarms.build_retrospective_section(results),
            device.build_quantization_section(results),
            device.build_resource_section(results),
            device.build_sensor_section(results),
            build_cohort_section(results),
        ],
        synthetic=results.synthetic,
        metadata={
            "Source": results.source,
            "Cohort": f"{format_count(len(onsets))} stays, "
            f"{format_subset_count(onsets.count(), len(onsets))} septic",
            "Outcome": f"Sepsis (definition: {format_definitions(results.definition)})",
            "Model": f"8-bit convolutional network on {device_settings.window} samples of {minutes} minutes",
            "Alarm": alarms.format_rules(results.network_rules, minutes),
            "Validation": f"{config.folds} folds of patients; {rules}",
        },
        limitations=[
            *LIMITATIONS,
            PUBLISHED_PROTOCOL_LIMITATION if config.is_published else DEFAULT_PROTOCOL_LIMITATION,
        ],
    )


def _build_holdout_sections(results: ReportInputs) -> list[Section]:
    if results.held_out_sites is None:
        return []
    blocks = build_source_blocks(
        count_by_source(results.cohort, results.cohort["onset_hours"].notna().to_numpy())
    )
    blocks += [
        ReportTable(
            name, "Windows of a site that training never saw", table.replace({"method": METHOD_TITLES})
        )
        for name, table in results.held_out_sites.read_frames().items()
    ]
    return [Section("Other hospitals", blocks)]


def _build_summary(results: ReportInputs) -> str:
    youden, news2 = (results.get_estimate("matched", method, "youden") for method in ("int8", "news2"))
    sensitivity, specificity = (
        results.get_estimate("matched", "int8", name).value for name in ("sensitivity", "specificity")
    )
    false_alarms = results.get_estimate("whole_stays", "int8", "false_alarms_a_day").value
    false_alarm_time_fraction = results.get_method_rows("whole_stays")["share_of_time_in_false_alarm"].iloc[0]
    conclusion = "better than chance" if youden.low > 0 else "not distinguishable from chance"
    return (
        f"In the {results.config.horizon_hours} hours before onset, the 8-bit network alarms for "
        f"{sensitivity:.0%} of septic stays, and for {1 - specificity:.0%} of other stays at the same time "
        f"since admission. That is {conclusion}: Youden's index is {youden:.3f}, where NEWS2 has "
        f"{news2.value:.3f}. A patient who never has sepsis gets {false_alarms:.2f} false alarms a day, "
        f"which last {false_alarm_time_fraction:.0%} of the stay."
    )


def _build_key_metrics(results: ReportInputs) -> list[KeyMetric]:
    displayed_keys = {"int8_youden", "int8_auroc"}
    metrics = {"youden": ("matched", "Youden's index"), "auroc": ("windows", "AUROC of windows")}
    key_metrics = [
        KeyMetric(
            f"{method}_{metric}",
            f"{name}: {title}",
            results.get_estimate(table, method, metric),
            is_displayed=f"{method}_{metric}" in displayed_keys,
        )
        for method, name in METHOD_TITLES.items()
        for metric, (table, title) in metrics.items()
        if (method, metric) != ("always", "auroc")
    ]
    false_alarms = results.get_estimate("whole_stays", "int8", "false_alarms_a_day")
    window_metrics = results.evaluation.read_frame("windows").set_index("method")
    return [
        *key_metrics,
        KeyMetric(
            "int8_auroc_within_the_hour",
            f"{METHOD_TITLES['int8']}: AUROC within the same hour of the stay",
            window_metrics.loc["int8", "auroc_within_the_hour"],
        ),
        KeyMetric("false_alarms_a_day", "False alarms a patient-day", false_alarms, ".2f"),
    ]
