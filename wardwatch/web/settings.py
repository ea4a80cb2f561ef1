"""The server's settings, which `wardwatch ui` passes to its webserver process."""

from urllib.parse import urlsplit

from pydantic import BaseModel, Field

SETTINGS_VARIABLE = "WARDWATCH_SERVER_SETTINGS"
"""An environment variable, because every local account can read a process's arguments."""


class ServerSettings(BaseModel, frozen=True):
    token: str = Field(repr=False)
    public_url: str | None = None
    """The address of the reverse proxy."""
    user_header: str | None = None
    """If set, each request must come from the proxy, with the token and this header."""

    @property
    def allowed_hosts(self) -> list[str]:
        public_host = urlsplit(self.public_url or "").hostname
        return ["127.0.0.1", "localhost", *([public_host] if public_host else [])]

    @property
    def public_origin(self) -> str | None:
        """Return `public_url` as a browser writes it in the Origin header."""
        if not self.public_url:
            return None
        url = urlsplit(self.public_url.lower())
        return f"{url.scheme}://{url.netloc.removesuffix(':443' if url.scheme == 'https' else ':80')}"
