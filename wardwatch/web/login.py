"""The login: a token, exchanged for a session cookie, or the user that a reverse proxy names."""

import re
import secrets
from dataclasses import dataclass

from starlette.authentication import SimpleUser
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from wardwatch.core.user import get_user
from wardwatch.web.links import RESULTS_PATH
from wardwatch.web.pages import render_page
from wardwatch.web.security import refuse_connection
from wardwatch.web.settings import ServerSettings

LOGIN_PATH = "/login"
_SESSION_KEY = "is_signed_in"


@dataclass
class LoginMiddleware:
    """Sets `scope["user"]`, or answers the request itself. No route is exempt."""

    app: ASGIApp
    settings: ServerSettings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif response := await self._exchange_token(scope, receive):
            await response(scope, receive, send)
        elif user := self._authenticate(HTTPConnection(scope)):
            scope["user"] = SimpleUser(user)
            await self.app(scope, receive, send)
        elif self.settings.user_header:
            response = PlainTextResponse("This server answers only its proxy, for a signed-in user.", 403)
            await refuse_connection(response, scope, receive, send)
        else:
            await refuse_connection(_render_login(_get_target(HTTPConnection(scope))), scope, receive, send)

    def _authenticate(self, connection: HTTPConnection) -> str | None:
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and self._is_valid(token)
        if not self.settings.user_header:
            return get_user() if has_token or connection.session.get(_SESSION_KEY) else None
        # Every local account can connect from the proxy's address, so only the token identifies the proxy.
        users = connection.headers.getlist(self.settings.user_header)
        if not has_token or len(users) != 1:
            return None
        return users[0].encode("latin-1").decode(errors="backslashreplace").strip()

    async def _exchange_token(self, scope: Scope, receive: Receive) -> Response | None:
        """Start a session from the login form or from `?token=`. Return None for any other request."""
        if scope["type"] != "http" or self.settings.user_header:
            return None
        request = Request(scope, receive)
        if (request.method, scope["path"]) == ("POST", LOGIN_PATH):
            form = await request.form(max_files=0, max_fields=2)
            token, target = str(form.get("token", "")).strip(), str(form.get("target", ""))
        elif request.method == "GET" and "token" in request.query_params:
            token, target = request.query_params["token"], _get_target(request)
        else:
            return None
        if not self._is_valid(token):
            return _render_login(target, "That token is not valid. The server has a new one after a restart.")
        request.session[_SESSION_KEY] = True
        # A browser reads //host and /\host as another site.
        return RedirectResponse(target if re.fullmatch(r"/(?![/\\])\S*", target) else RESULTS_PATH, 303)

    def _is_valid(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.settings.token.encode())


async def sign_out(request: Request) -> Response:
    request.session.clear()
    return RedirectResponse(RESULTS_PATH, 303)


def _get_target(connection: HTTPConnection) -> str:
    url = connection.url.remove_query_params("token")
    return f"{url.path}?{url.query}" if url.query else url.path


def _render_login(target: str, error: str = "") -> Response:
    html = render_page("login.html", title="Sign in", action=LOGIN_PATH, target=target, error=error)
    return Response(html, 401, {"WWW-Authenticate": "Bearer"}, "text/html")


ROUTES = [Route("/logout", sign_out, methods=["POST"])]
