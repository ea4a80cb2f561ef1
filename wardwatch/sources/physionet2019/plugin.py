"""The entry point of the physionet2019 source."""

from wardwatch.config.traits import SourceTraits
from wardwatch.core.plugins import LazyFunction
from wardwatch.sources.contract import SourcePlugin
from wardwatch.sources.physionet2019.settings import Settings

PLUGIN = SourcePlugin(
    description="The PhysioNet 2019 Challenge's .psv files, one for each ICU stay, in directories or zips.",
    settings_type=Settings,
    traits=SourceTraits(
        has_time_series=True,
        has_timed_onsets=True,
        has_laboratory_panel=True,
        has_supplied_labels=True,
        has_challenge_labels=True,
        care_setting="intensive_care",
        is_preselected=True,
        control_record_hours=60,
    ),
    land_tables=LazyFunction("wardwatch.sources.physionet2019.landing:land_tables"),
    extend_tables=LazyFunction("wardwatch.sources.physionet2019.landing:land_tables"),
)
