"""The Dagster resources of a home. None takes run config, so the Launchpad cannot name another path."""

from collections.abc import Iterator

import dagster as dg

from wardwatch.core.user import act_as
from wardwatch.storage.home import Home
from wardwatch.web.tags import USER_TAG


@dg.io_manager(config_schema={})
def create_io_manager(context: dg.InitResourceContext) -> dg.IOManager:
    """Dagster's default, without its `base_dir` option."""
    return dg.FilesystemIOManager().create_io_manager(context)


def build_resources(home: Home) -> dict[str, dg.ResourceDefinition]:
    @dg.resource(config_schema={})
    def open_home(context: dg.InitResourceContext) -> Iterator[Home]:
        """The home directory, with its settings, warehouse, models and results."""
        with act_as(context.run.tags.get(USER_TAG) if context.run else None):
            yield Home(home.path)

    return {"home": open_home, "io_manager": create_io_manager}
