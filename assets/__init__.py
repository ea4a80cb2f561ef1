"""Thin assets and asset checks. A study's own are in the module of its name."""

from collections.abc import Sequence

import dagster as dg

from assets.sources import build_source_assets
from assets.steps import StepAsset
from assets.studies import load_study_assets
from assets.tables import build_table_assets
from wardwatch.config.loader import Config


def build_assets(config: Config, study_names: Sequence[str] = ()) -> list[dg.AssetsDefinition]:
    """Every asset and check of `study_names`, by default of all studies, from their raw files on."""
    studies = [study for name, study in config.studies.items() if name in study_names or not study_names]
    sources = {source.name: source for study in studies for source in study.sources}
    definitions = [*build_table_assets(studies)]
    for source in sources.values():
        definitions += build_source_assets(source)
    for study in studies:
        definitions += [
            asset.build_definition(config) if isinstance(asset, StepAsset) else asset
            for asset in load_study_assets(config, study)
        ]
    return definitions
