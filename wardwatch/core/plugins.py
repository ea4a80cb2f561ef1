"""Finds plugins through entry points, so that another package can add one."""

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from wardwatch.core.errors import WardwatchError

SOURCES = "wardwatch.sources"
STUDIES = "wardwatch.studies"
STUDY_ASSETS = "wardwatch.study_assets"


@dataclass(frozen=True)
class LazyFunction:
    """A function that is imported when it is called, so that loading its plugin imports no heavy library."""

    target: str
    """`package.module:function`"""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return pkgutil.resolve_name(self.target)(*arguments, **keywords)


def get_module_name(function: object) -> str:
    """Return the name of the module that defines `function`, without importing it."""
    return function.target.partition(":")[0] if isinstance(function, LazyFunction) else function.__module__


@cache
def read_entry_points() -> EntryPoints:
    """Return only Wardwatch's groups, since each selection scans the whole list."""
    return EntryPoints(point for point in entry_points() if point.group.startswith("wardwatch."))


def list_plugins(group: str) -> list[str]:
    return sorted(read_entry_points().select(group=group).names)


def load_plugin[Plugin](group: str, name: str, expected_type: type[Plugin]) -> Plugin:
    matches = read_entry_points().select(group=group, name=name)
    if len(matches) != 1:
        targets = "".join(f" One is {match.value}." for match in matches)
        raise WardwatchError(
            f"{len(matches)} installed packages have the entry point {name} in {group}; expected 1.{targets}"
        )
    plugin = matches[name].load()
    if not isinstance(plugin, expected_type):
        raise WardwatchError(
            f"The entry point {name} in {group} has the type {type(plugin).__name__}; "
            f"expected {expected_type.__name__}."
        )
    return plugin
