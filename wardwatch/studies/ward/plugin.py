"""The entry point of the ward study."""

from wardwatch.config.traits import SourceTraits
from wardwatch.core.plugins import LazyFunction
from wardwatch.studies.contract import StudyPlugin, VendorEvaluation
from wardwatch.studies.prospective import ProspectiveScoring
from wardwatch.studies.schemas import ALARM_SCORE_SCHEMA, ColumnSchema
from wardwatch.studies.ward.settings import Settings

PLUGIN = StudyPlugin(
    description=(
        "Hourly sepsis screening with trees, a causal network and NEWS2, evaluated per hour and per alarm."
    ),
    settings_type=Settings,
    required_traits=(SourceTraits(has_time_series=True, has_laboratory_panel=True),),
    score_inputs=LazyFunction("wardwatch.studies.ward.scoring:score_inputs"),
    write_demo_data=LazyFunction("wardwatch.studies.ward.demo:write_demo_data"),
    score_schema={
        **ALARM_SCORE_SCHEMA,
        "reasons": ColumnSchema("string"),
        "news2": ColumnSchema("number"),
        "network_risk": ColumnSchema("probability"),
        "network_reasons": ColumnSchema("string"),
    },
    has_adjustable_threshold=True,
    explain_rows=LazyFunction("wardwatch.studies.ward.scoring:explain_rows"),
    adapt_model=LazyFunction("wardwatch.studies.ward.adaptation:adapt_model"),
    prospective_scoring=ProspectiveScoring(
        read_alarm_rule=LazyFunction("wardwatch.studies.ward.prospective:read_alarm_rule"),
        mark_triggers=LazyFunction("wardwatch.studies.ward.prospective:mark_triggers"),
        read_outcomes=LazyFunction("wardwatch.studies.ward.prospective:read_outcomes"),
        headline_keys={
            "auroc": ("cv_auroc", 1),
            "sensitivity": ("alarm_sensitivity", 1),
            "median_lead_hours": ("median_lead_hours", 1),
            "false_alarms_per_100_days": ("false_alarms_per_100_patient_days", 1),
        },
    ),
    evaluate_model=LazyFunction("wardwatch.studies.ward.external:evaluate_model"),
    vendor_evaluation=VendorEvaluation(
        read_scores=LazyFunction("wardwatch.studies.ward.external:read_vendor_scores"),
        evaluate_scores=LazyFunction("wardwatch.studies.ward.external:evaluate_vendor"),
    ),
)
