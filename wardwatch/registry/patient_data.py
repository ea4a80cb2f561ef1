"""Whether a stored model contains patient data, which a purge retires and an export refuses."""

from wardwatch.core import plugins
from wardwatch.storage.models import PATIENT_ROWS_MARKER
from wardwatch.storage.versions import ArtifactVersion
from wardwatch.studies.contract import load_study_plugin


def contains_patient_data(model: ArtifactVersion) -> bool:
    # A model outlives the package of its study.
    is_installed = model.key in plugins.list_plugins(plugins.STUDIES)
    hook = load_study_plugin(model.key).contains_patient_data if is_installed else None
    return (model.directory / PATIENT_ROWS_MARKER).exists() or bool(hook and hook(model))
