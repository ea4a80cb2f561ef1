"""Middleware that refuses cross-site requests, and sets the security headers of every response."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

PAGE_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# Added to Dagster's own policy, which covers its scripts but lets it contact any host.
DAGSTER_POLICY = (
    "connect-src 'self' data:; img-src 'self' data: blob:; font-src 'self' data:; media-src 'self'; "
    "frame-src 'none'; frame-ancestors 'none'"
)
# A web worker obeys the policy of its own script's response.
_SCRIPT_POLICY = "default-src 'self'"
_DEFAULT_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def build_page_policy(html: str) -> str:
    """Allow the inline scripts whose hashes the page's own policy lists. Escaped text cannot list one."""
    own_policy = re.search(r'<meta http-equiv="Content-Security-Policy" content="([^"]*)"', html)
    hashes = re.findall(r"'sha256-[A-Za-z0-9+/=]+'", own_policy[1]) if own_policy else []
    return f"{PAGE_POLICY}; script-src {' '.join(hashes)}" if hashes else PAGE_POLICY


async def refuse_connection(response: Response, scope: Scope, receive: Receive, send: Send) -> None:
    await (WebSocketClose() if scope["type"] == "websocket" else response)(scope, receive, send)


@dataclass
class SameOriginMiddleware:
    """Another site may link to a page, and nothing else. Another port of this host is another site."""

    app: ASGIApp
    public_origin: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._is_allowed(HTTPConnection(scope)):
            await self.app(scope, receive, send)
        else:
            response = PlainTextResponse("Cross-site requests are refused.", 403)
            await refuse_connection(response, scope, receive, send)

    def _is_allowed(self, connection: HTTPConnection) -> bool:
        headers = connection.headers
        if connection.scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document":
            return True
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return False
        # A WebSocket handshake has only Origin. A client that sends neither header is not a browser.
        origin = headers.get("origin")
        return origin in (None, self.public_origin) or urlsplit(origin or "").netloc == headers["host"]


@dataclass
class SecurityHeadersMiddleware:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_DEFAULT_HEADERS)
                if scope["path"].startswith("/_next/static/"):  # Dagster's scripts, named by their content
                    headers.setdefault("Content-Security-Policy", _SCRIPT_POLICY)
                    headers.setdefault("Cache-Control", "private, max-age=86400")
                headers.setdefault("Content-Security-Policy", PAGE_POLICY)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        await self.app(scope, receive, send_with_headers)
