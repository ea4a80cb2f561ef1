"""Dagster metadata for a version or a failure. None of it contains patient values."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import dagster as dg

from wardwatch.core.errors import redact_errors
from wardwatch.storage.models import flatten_settings
from wardwatch.storage.steps import BuildResult

log = logging.getLogger("wardwatch")


def to_asset_key(key: str) -> dg.AssetKey:
    return dg.AssetKey(key.split("/"))


def call_with_redacted_errors[T](function: Callable[[], T]) -> T:
    return redact_errors(function, lambda message: dg.Failure(message, allow_retries=False))


def build_materialize_result(
    build_result: BuildResult, extra: Mapping[str, Any] | None = None, tags: Mapping[str, str] | None = None
) -> dg.MaterializeResult:
    version = build_result.version
    metadata: dict[str, Any] = {
        "version": version.id,
        "rebuilt": build_result.was_built,
        "built_at": version.created_at,
    }
    metadata |= {
        "dagster/row_count" if name == "rows" else name: value
        for name, value in round_figures(version.metadata).items()
    }
    rows = f", {version.metadata['rows']:,} rows" if "rows" in version.metadata else ""
    log.info("%s: %s%s", version.key, "built" if build_result.was_built else "unchanged", rows)
    return dg.MaterializeResult(
        asset_key=to_asset_key(version.key),
        data_version=dg.DataVersion(version.id),
        metadata={**(extra or {}), **metadata},
        tags=tags,
    )


def round_figures(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Keep three significant digits and every digit before the point. Omit undefined figures."""
    return {
        name: float(f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}")
        if isinstance(value, float)
        else value
        for name, value in metadata.items()
        if value is not None and not (isinstance(value, float) and math.isnan(value))
    }


def build_settings_metadata(settings: Any) -> dict[str, Any]:
    """`settings` are serialized. Of a list, the groups are shown, since its other values have no name."""
    groups = settings if isinstance(settings, list) else [settings]
    rows = [row for group in groups if isinstance(group, dict) for row in flatten_settings(group)]
    return {"settings": render_table(["Setting", "Value"], rows)} if rows else {}


def render_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> dg.MetadataValue:
    lines = [headings, ["---"] * len(headings), *(map(escape_markdown, row) for row in rows)]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(cells)} |" for cells in lines))


def escape_markdown(text: str) -> str:
    """Names and settings come from users' files, and must stay text in Markdown."""
    return "".join(
        character if character.isalnum() or character == " " else f"&#{ord(character)};" for character in text
    )
