"""An adapted model contains the version that it was adapted from, and so that version's training data."""

from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows
from wardwatch.storage.versions import ArtifactVersion

BASE_VERSION_KEY = "adapted_from"
"""The entry of an adapted model's metadata that names its base."""


def list_base_models(home: Home, model: ArtifactVersion) -> list[ArtifactVersion]:
    """Return the model's base, that one's base and so on, as far as this home stores them."""
    if not (base_id := model.metadata.get(BASE_VERSION_KEY)):
        return []
    # An imported model's metadata is untrusted, so it is neither used as a path nor allowed to form a cycle.
    base = next((stored for stored in home.models.list_versions(model.key) if stored.id == base_id), None)
    return [base, *list_base_models(home, base)] if base and base.created_at < model.created_at else []


def read_base_patient_ids(home: Home, model: ArtifactVersion) -> set[str]:
    """Return the training patients of the model's bases, as their training rows name them."""
    tables = filter(None, (find_training_rows(home, base) for base in list_base_models(home, model)))
    return {
        name for rows in tables for name in rows.read_frame(columns=["patient_id"])["patient_id"].unique()
    }
