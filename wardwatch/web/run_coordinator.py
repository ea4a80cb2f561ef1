"""Dagster's run queue, which also records who launched each run."""

from typing import Any

from dagster import DagsterRun, QueuedRunCoordinator, SubmitRunContext

from wardwatch.core.user import get_user
from wardwatch.web.tags import USER_TAG


class UserRunCoordinator(QueuedRunCoordinator):
    def submit_run(self, context: SubmitRunContext) -> DagsterRun:
        # The daemon submits runs without a connection.
        connection: Any = getattr(context.workspace, "source", None)
        # Always written, since the Launchpad and a re-execution can both supply the tag.
        user = connection.user.display_name if connection else get_user()
        self._instance.add_run_tags(context.dagster_run.run_id, {USER_TAG: user})
        return super().submit_run(context)
