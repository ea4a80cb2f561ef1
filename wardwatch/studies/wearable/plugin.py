"""The entry point of the wearable study."""

from wardwatch.config.traits import SourceTraits
from wardwatch.core.plugins import LazyFunction
from wardwatch.studies.contract import StudyPlugin
from wardwatch.studies.prospective import ProspectiveScoring
from wardwatch.studies.schemas import ALARM_SCORE_SCHEMA, ColumnSchema
from wardwatch.studies.wearable.settings import Settings

PLUGIN = StudyPlugin(
    description="Sepsis alarms from six vital signs, by a network small enough for a wearable.",
    settings_type=Settings,
    required_traits=(SourceTraits(has_time_series=True, has_timed_onsets=True),),
    score_inputs=LazyFunction("wardwatch.studies.wearable.scoring:score_inputs"),
    write_demo_data=LazyFunction("wardwatch.studies.wearable.demo:write_demo_data"),
    score_schema={
        **ALARM_SCORE_SCHEMA,
        "signal_lost": ColumnSchema("binary"),
        "reasons": ColumnSchema("string"),
    },
    prospective_scoring=ProspectiveScoring(
        read_alarm_rule=LazyFunction("wardwatch.studies.wearable.prospective:read_alarm_rule"),
        mark_triggers=LazyFunction("wardwatch.studies.wearable.prospective:mark_triggers"),
        read_outcomes=LazyFunction("wardwatch.studies.wearable.prospective:read_outcomes"),
        headline_keys={"auroc": ("int8_auroc", 1), "false_alarms_per_100_days": ("false_alarms_a_day", 100)},
    ),
    evaluate_model=LazyFunction("wardwatch.studies.wearable.external:evaluate_model"),
)
