"""The wearable study's architecture search, which runs only when someone launches it."""

from typing import Any

import dagster as dg

from wardwatch.config.loader import Config
from wardwatch.studies.wearable.keys import SEARCH_JOB


def build_search_jobs(config: Config) -> list[Any]:
    if "wearable" not in config.studies:
        return []
    search = dg.AssetSelection.groups("wearable_search").upstream()
    description = "Try architectures for the wearable network within a flash and RAM budget."
    return [dg.define_asset_job(SEARCH_JOB, selection=search, description=description)]
