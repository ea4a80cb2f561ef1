"""Removes old models, and the table versions that nothing kept needs."""

import time
from collections.abc import Collection
from contextlib import suppress

from wardwatch.registry.state import lock_registry_state
from wardwatch.storage.base_models import list_base_models
from wardwatch.storage.home import Home
from wardwatch.storage.models import build_training_rows_spec

SECONDS_PER_DAY = 24 * 3600


def prune_models(home: Home, study: str) -> None:
    """Keep the newest, the promoted one, the one that a rollback would return to, and their bases."""
    keep_count = home.config.operations.keep_models
    with lock_registry_state(home, study) as state:
        needed = {*state.promotions[-2:], state.last_judged}
        models = home.models.list_versions(study)
        needed.update(model.id for model in models[-keep_count:])
        # A purge finds an adapted model's earlier patients through its bases.
        needed |= {
            base.id for model in models if model.id in needed for base in list_base_models(home, model)
        }
        for model in models:
            if model.id not in needed:
                state.remove_model(model, "pruned", f"It is not among the newest {keep_count}.")


def unpublish_obsolete_keys(home: Home, study: str, keys: Collection[str]) -> None:
    """Unpublish the study's keys outside `keys`, which would otherwise retain their ancestors forever."""
    for key in home.warehouse.read_catalog():
        if key.startswith(f"{study}/") and key not in keys:
            home.warehouse.unpublish(key)


def prune_tables(home: Home) -> int:
    """Return how many versions were removed."""
    cutoff_time = time.time() - home.config.operations.keep_days * SECONDS_PER_DAY
    # Listed before what needs them, so that a version made meanwhile is never thought unneeded.
    stored = home.warehouse.list_versions()
    current = home.warehouse.read_catalog()
    models = [model.spec for model in home.models.list_versions("*")]
    retained_specs = [build_training_rows_spec(model) for model in models]
    for version in stored:
        with suppress(FileNotFoundError):  # Another run is pruning too.
            if current.get(version.key) == version.id or version.directory.stat().st_mtime > cutoff_time:
                retained_specs.append(version.spec)
    needed = {(spec.key, spec.id) for spec in retained_specs}
    needed.update(*(spec.ancestors.items() for spec in [*models, *retained_specs]))
    # Descendants go first, so that a purge can always trace what is left to its landing.
    unneeded = [version for version in reversed(stored) if (version.key, version.id) not in needed]
    home.warehouse.delete_merged_copies()
    return sum(map(home.warehouse.delete, unneeded))
