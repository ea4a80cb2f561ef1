"""A code location whose one asset writes an audit entry."""

import dagster as dg

from resources import build_resources
from wardwatch.registry.audit import record_action
from wardwatch.storage.home import Home


@dg.asset
def audited(home: dg.ResourceParam[Home]):
    record_action(home, "scored", "By a run")


defs = dg.Definitions(assets=[audited], resources=build_resources(Home()))
