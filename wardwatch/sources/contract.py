"""The contract of a kind of source."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wardwatch.config.plugins import SourceDeclaration
from wardwatch.core import plugins

if TYPE_CHECKING:
    from wardwatch.readers.previous_landing import PreviousLanding


@dataclass(frozen=True, kw_only=True)
class SourcePlugin(SourceDeclaration):
    land_tables: Callable[[Any, Path], dict[str, int]]
    """`(settings, output_directory)`: write one Parquet file per declared table, and return counts."""
    extend_tables: Callable[[Any, Path, PreviousLanding], dict[str, int]] | None = None
    """`(settings, output_directory, previous)`: the same result, with old files' rows from `previous`."""
    recount_terms: Callable[[Path], dict[str, int]] | None = None
    """`(directory)`: update the landed term tables after withdrawn patients' rows were removed."""
    write_templates: Callable[[Path], None] | None = None
    """`(directory)`: write empty input files, for `wardwatch init --templates`."""


def load_source_plugin(kind: str) -> SourcePlugin:
    return plugins.load_plugin(plugins.SOURCES, kind, SourcePlugin)
