"""Errors that may be shown and logged, because they contain no patient values."""

import os
import traceback
from collections.abc import Callable
from pathlib import Path

REDACTION_NOTICE = (
    "Its message is withheld, since it may quote patient values; set WARDWATCH_DEBUG=1 to see it."
)
_FIRST_PARTY_PREFIXES = ("wardwatch", "assets.", "jobs.", "resources.")
CACHE_REMEDY = "Delete the directory that contains it, which is only a cache, and run again."


class WardwatchError(Exception):
    """Says what was wrong and what to do."""


class InputError(WardwatchError):
    """A raw file cannot be read. Names the file, column and row, never the cell."""


class DamagedFileError(WardwatchError):
    """A file that Wardwatch stored is missing or unreadable."""

    def __init__(self, file: Path, remedy: str) -> None:
        super().__init__(file, remedy)

    def __str__(self) -> str:
        file, remedy = self.args
        return f"{file} is {'damaged' if file.exists() else 'missing'}. {remedy}"


def is_debug_enabled() -> bool:
    return os.environ.get("WARDWATCH_DEBUG") == "1"


def redact_errors[T](
    function: Callable[[], T],
    error_factory: Callable[[str], Exception],
    passthrough: tuple[type[Exception], ...] = (),
) -> T:
    """Return `function()`, or raise `error_factory(message)` with a message that is safe to log.

    Libraries quote invalid values, so only the messages of WardwatchError and OSError are passed on.
    """
    try:
        return function()
    except passthrough:
        raise
    except Exception as error:
        if is_debug_enabled() and not isinstance(error, WardwatchError):
            raise
        message = _format_redacted_message(error)
    # Raised out here so that the original error is not chained to it.
    raise error_factory(message)


def _format_redacted_message(error: Exception) -> str:
    if isinstance(error, WardwatchError) or (isinstance(error, OSError) and error.errno):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        from wardwatch.core.extras import describe_missing_extras

        if descriptions := describe_missing_extras():
            return " ".join([f"The module {error.name} is missing.", *descriptions])
    # The last two are SQLite's words for it.
    if any(phrase in str(error) for phrase in ("No space left on device", "disk is full", "disk I/O error")):
        return "The disk is full or failing. Free some space and run again; what was published is untouched."
    return f"Unexpected {type(error).__name__} at {_format_location(error)}. {REDACTION_NOTICE}"


def _format_location(error: Exception) -> str:
    """Return the last frames in our packages, and the frame that raised `error`, as module:line."""
    frames = traceback.walk_tb(error.__traceback__)
    *callers, origin = (f"{frame.f_globals.get('__name__')}:{line}" for frame, line in frames)
    first_party_callers = [caller for caller in callers if caller.startswith(_FIRST_PARTY_PREFIXES)]
    return " > ".join([*first_party_callers[-4:], origin])
