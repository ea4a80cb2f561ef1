"""The entry point of the nicu study."""

from wardwatch.config.traits import SourceTraits
from wardwatch.core.plugins import LazyFunction
from wardwatch.studies.contract import StudyPlugin
from wardwatch.studies.nicu.settings import Settings
from wardwatch.studies.prospective import ProspectiveScoring
from wardwatch.studies.schemas import SCORE_SCHEMA, ColumnSchema

PLUGIN = StudyPlugin(
    description=(
        "Infant sepsis four hours before the blood culture: eight models under nested cross-validation."
    ),
    settings_type=Settings,
    required_traits=(
        SourceTraits(has_time_series=True, has_cultures=True, has_neonates=True),
        SourceTraits(has_evaluation_windows=True),
    ),
    score_inputs=LazyFunction("wardwatch.studies.nicu.scoring:score_inputs"),
    write_demo_data=LazyFunction("wardwatch.studies.nicu.demo:write_demo_data"),
    score_schema={**SCORE_SCHEMA, "positive": ColumnSchema("binary"), "reasons": ColumnSchema("string")},
    has_adjustable_threshold=True,
    explain_rows=LazyFunction("wardwatch.studies.nicu.scoring:explain_rows"),
    adapt_model=LazyFunction("wardwatch.studies.nicu.adaptation:adapt_model"),
    prospective_scoring=ProspectiveScoring(
        read_alarm_rule=LazyFunction("wardwatch.studies.nicu.prospective:read_alarm_rule"),
        mark_triggers=LazyFunction("wardwatch.studies.nicu.prospective:mark_triggers"),
        read_outcomes=LazyFunction("wardwatch.studies.nicu.prospective:read_outcomes"),
        headline_keys={
            "auroc": ("stay_auroc", 1),
            "sensitivity": ("cases_detected", 1),
            "ppv": ("alarm_ppv", 1),
            "alarms_per_100_days": ("alarms_per_infant_day", 100),
        },
    ),
    evaluate_model=LazyFunction("wardwatch.studies.nicu.external:evaluate_model"),
    get_score_id_column=lambda traits: "stay_id" if traits.has_time_series else "window_id",
)
