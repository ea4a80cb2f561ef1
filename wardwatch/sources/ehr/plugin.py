"""The entry point of the ehr source."""

from wardwatch.config.traits import SourceTraits
from wardwatch.core.plugins import LazyFunction
from wardwatch.sources.contract import SourcePlugin
from wardwatch.sources.ehr.settings import Settings

PLUGIN = SourcePlugin(
    description="A hospital's own export, mapped to a documented set of tables.",
    settings_type=Settings,
    traits=SourceTraits(
        has_time_series=True,
        has_timed_onsets=True,
        has_laboratory_panel=True,
        has_cultures=True,
        has_notes=True,
        has_neonates=True,
    ),
    land_tables=LazyFunction("wardwatch.sources.ehr.landing:land_tables"),
    extend_tables=LazyFunction("wardwatch.sources.ehr.landing:land_tables"),
    recount_terms=LazyFunction("wardwatch.sources.ehr.format_1_tables:recount_terms"),
    write_templates=LazyFunction("wardwatch.sources.ehr.templates:write_templates"),
)
