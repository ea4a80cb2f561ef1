"""The user on whose behalf this thread works, whom the audit log names."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_acting_user: ContextVar[str | None] = ContextVar("acting_user", default=None)


@contextmanager
def act_as(user: str | None) -> Iterator[None]:
    """None means the operating system's user."""
    token = _acting_user.set(user)
    try:
        yield
    finally:
        _acting_user.reset(token)


def get_user() -> str:
    try:
        return _acting_user.get() or getpass.getuser()
    except KeyError, OSError:  # A container's user may have no name.
        return f"user {os.getuid()}"
