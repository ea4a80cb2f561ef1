"""Dagster's webserver, with our staleness and decisions, and without the routes that read files."""

from dagster._core.workspace.context import WorkspaceProcessContext, WorkspaceRequestContext
from dagster_webserver.webserver import DagsterWebserver
from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute, Route

from wardwatch.storage.home import Home
from wardwatch.web.promotion_events import DecisionReporter
from wardwatch.web.security import DAGSTER_POLICY
from wardwatch.web.staleness import StaleStatusResolver

# These read a path that the request names, or record events that no run produced.
_REMOVED_PATHS = ("/notebook", "/dagit/notebook", "/logs/", "/report_asset_")


class DagsterServer(DagsterWebserver[WorkspaceProcessContext, WorkspaceRequestContext]):
    def __init__(self, process_context: WorkspaceProcessContext, home: Home) -> None:
        super().__init__(process_context)
        self._home_path = home.path
        self._decision_reporter = DecisionReporter(home, process_context.instance)

    def build_routes(self) -> list[BaseRoute]:
        # GET would run mutations too, and another site may send GET by a link.
        graphql_route = Route("/graphql", self.graphql_http_endpoint, methods=["POST"])
        return [
            graphql_route if route.name == "graphql-http" else route
            for route in super().build_routes()
            if not route.path.startswith(_REMOVED_PATHS)
        ]

    def make_csp_header(self, nonce: str) -> str:
        return f"{super().make_csp_header(nonce).strip()} {DAGSTER_POLICY}"

    def _make_request_context(self, conn: HTTPConnection) -> WorkspaceRequestContext:
        self._decision_reporter.report_decisions()
        context = super()._make_request_context(conn)
        context.stale_status_loader = StaleStatusResolver(context, self._home_path)
        return context
