"""All assets of one study: its own, with the input gate and the drift that every study has."""

from dataclasses import replace
from functools import cache
from typing import Any

from assets.checks import build_check_assets
from assets.drift import build_drift_asset
from assets.gate import build_gate
from assets.plugins import build_plugin_assets
from assets.steps import Asset, StepAsset
from wardwatch.config.loader import Config, Study
from wardwatch.transform.plan import plan_tables


def load_study_assets(config: Config, study: Study[Any]) -> list[Asset]:
    members = study.list_members()
    gates = [build_gate(member, config.gate) for member in members]
    gate_checks = [check for _, checks in gates for check in checks]
    # The steps that require a study's own checks are those that train or decide.
    gated_assets = [
        replace(asset, gate_checks=gate_checks) if isinstance(asset, StepAsset) and asset.checks else asset
        for asset in build_plugin_assets(study)
    ]
    return [
        *(asset for asset, _ in gates),
        *build_check_assets(gate_checks),
        *_inherit_checks(gated_assets),
        *map(build_drift_asset, members),
    ]


def _inherit_checks(assets: list[Asset]) -> list[Asset]:
    """A failed check blocks only its own run, so each step also gets the checks of the steps upstream."""
    steps = {asset.key: asset for asset in assets if isinstance(asset, StepAsset)}

    @cache
    def inherit_checks(key: str) -> StepAsset:
        parents = [inherit_checks(input_key) for input_key in steps[key].inputs if input_key in steps]
        checks = [check for parent in parents for check in parent.blocking_checks]
        return replace(steps[key], inherited_checks=checks)

    return [inherit_checks(asset.key) if isinstance(asset, StepAsset) else asset for asset in assets]


def list_study_keys(config: Config, study: Study[Any]) -> set[str]:
    """All that the study's assets publish, and all tables, since a source may have the study's name."""
    keys = {
        *plan_tables(config.studies.values()),
        *(source.landing_key for source in config.sources.values()),
    }
    for asset in load_study_assets(config, study):
        keys |= {asset.key} if isinstance(asset, StepAsset) else {key.to_user_string() for key in asset.keys}
    return keys
