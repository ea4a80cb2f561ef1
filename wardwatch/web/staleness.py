"""Dagster's staleness, extended to changed files and to every descendant of a stale asset.

Dagster compares an asset only with its direct parents' last materializations.
"""

import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleCause, StaleCauseCategory
from dagster._core.definitions.events import AssetKeyPartitionKey
from dagster._core.workspace.context import WorkspaceRequestContext

from wardwatch.storage.fingerprints import compute_file_signature
from wardwatch.web.tags import FILE_SIGNATURE_TAG, WATCHED_PATHS_KEY

# The UI polls, and a delivery can have tens of thousands of files.
SIGNATURE_CACHE_SECONDS = 5


class StaleStatusResolver(CachingStaleStatusResolver):
    def __init__(self, context: WorkspaceRequestContext, home_path: Path) -> None:
        super().__init__(context.instance, lambda: context.asset_graph, context)
        self._home_path = home_path

    def _get_stale_causes_materialized(self, key: AssetKeyPartitionKey) -> Iterator[StaleCause]:
        yield from super()._get_stale_causes_materialized(key)
        if self._have_files_changed(key):
            yield StaleCause(key, StaleCauseCategory.DATA, "has new or changed files")
        for parent_key in self.asset_graph.get(key.asset_key).parent_keys:
            if causes := self.get_stale_causes(parent_key):
                yield StaleCause(key, StaleCauseCategory.DATA, "has a stale dependency", parent_key, causes)

    def _have_files_changed(self, key: AssetKeyPartitionKey) -> bool:
        if not (watched_paths := self.asset_graph.get(key.asset_key).metadata.get(WATCHED_PATHS_KEY)):
            return False
        event = self._get_latest_data_version_event(key=key)
        recorded_signature = (event.tags or {}).get(FILE_SIGNATURE_TAG) if event else None
        paths = tuple(self._home_path / path for path in watched_paths.value)
        # Part of the cache key, so that a run never makes a cached signature look like a change.
        period = (recorded_signature, time.monotonic() // SIGNATURE_CACHE_SECONDS)
        return recorded_signature != _compute_cached_signature(paths, period)


@lru_cache
def _compute_cached_signature(paths: tuple[Path, ...], _period: object) -> str:
    return compute_file_signature(paths)
