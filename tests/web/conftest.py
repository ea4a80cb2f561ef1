import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from wardwatch.web.app import build_app
from wardwatch.web.settings import ServerSettings

PROXY_SETTINGS = {"public_url": "https://wardwatch.example", "user_header": "X-Forwarded-User"}


@pytest.fixture
def token():
    return "0123456789abcdef" * 2


@pytest.fixture
def create_client(token):
    """An in-process client. With `user` it is the proxy, and with `is_signed_in` it has a session."""

    def create(home, dagster_app=None, *, user=None, is_signed_in=True):
        settings = ServerSettings(token=token, **(PROXY_SETTINGS if user else {}))
        app = build_app(home, settings, dagster_app or PlainTextResponse("Dagster"))
        if user:
            headers = {"Authorization": f"Bearer {token}", "X-Forwarded-User": user}
            return TestClient(app, settings.public_url, headers=headers)
        client = TestClient(app, "http://127.0.0.1:3000")
        if is_signed_in:
            client.get(f"/results/?token={token}").raise_for_status()
        return client

    return create
