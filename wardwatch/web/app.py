"""The one application that `wardwatch ui` serves."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount
from starlette.types import ASGIApp

from wardwatch.storage.fingerprints import compute_fingerprint
from wardwatch.storage.home import Home
from wardwatch.web import decisions, files, login, review
from wardwatch.web.security import SameOriginMiddleware, SecurityHeadersMiddleware
from wardwatch.web.settings import ServerSettings

SESSION_SECONDS = 12 * 60 * 60


def build_app(home: Home, settings: ServerSettings, dagster_app: ASGIApp) -> Starlette:
    middleware = [
        Middleware(SecurityHeadersMiddleware),
        Middleware(TrustedHostMiddleware, settings.allowed_hosts, www_redirect=False),
        Middleware(SameOriginMiddleware, settings.public_origin),
        Middleware(
            SessionMiddleware,
            settings.token,
            # Cookies ignore the port, so two homes on one machine need different names.
            session_cookie=f"wardwatch-{compute_fingerprint(home.path)}",
            max_age=SESSION_SECONDS,
            https_only=(settings.public_origin or "").startswith("https:"),
        ),
        Middleware(login.LoginMiddleware, settings),
    ]
    routes = [*login.ROUTES, *decisions.ROUTES, *review.ROUTES, *files.ROUTES, Mount("", dagster_app)]
    app = Starlette(routes=routes, middleware=middleware)
    app.state.home_path, app.state.settings = home.path, settings
    return app
