"""Renders the server's pages, and adapts a blocking handler to a Starlette route."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from wardwatch.core.errors import redact_errors
from wardwatch.core.user import act_as
from wardwatch.reporting.pages import PageTemplate
from wardwatch.storage.home import Home
from wardwatch.web.security import build_page_policy

TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"


@cache
def load_template(name: str) -> PageTemplate:
    return PageTemplate(TEMPLATE_DIRECTORY / name)


def render_page(template: str, *, title: str, synthetic: bool = False, **values: Any) -> str:
    return load_template(template).render(title=title, synthetic=synthetic, **values)


def build_page_response(request: Request, html: str, status_code: int = 200) -> Response:
    """Add the server's navigation, which a stored page lacks because it must also open as a file."""
    navigation = load_template("navigation.html").render(
        user=request.user.display_name, can_sign_out=not request.app.state.settings.user_header
    )
    return HTMLResponse(
        html.replace("<body>", f"<body>{navigation}", 1),
        status_code,
        {"Content-Security-Policy": build_page_policy(html)},
    )


def build_route(path: str, handler: Callable[[Request, Home], Response], method: str = "GET") -> Route:
    """`handler` runs in a thread as the request's user, and finds a form's fields in `request.state.form`."""

    def handle_request(request: Request) -> Response:
        try:
            with act_as(request.user.display_name):
                return redact_errors(
                    # A new Home for each request reads the current settings.
                    lambda: handler(request, Home(request.app.state.home_path)),
                    lambda message: HTTPException(500, message),
                    passthrough=(HTTPException,),
                )
        except HTTPException as error:
            html = render_page("error.html", title=f"Error {error.status_code}", message=error.detail)
            return build_page_response(request, html, error.status_code)

    async def endpoint(request: Request) -> Response:
        form = await request.form(max_files=0, max_fields=10_000)
        request.state.form = {name: str(value).strip() for name, value in form.items()}
        return await run_in_threadpool(handle_request, request)

    return Route(path, endpoint, methods=[method])
