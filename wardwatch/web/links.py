"""The server's paths. They mirror the home's directories, so that relative links also work between files."""

from wardwatch.storage.models import MODEL_RECORD_DIRECTORY

RESULTS_PATH = "/results/"
MODELS_PATH = "/models/"
LINEAGE_PATH = f"{RESULTS_PATH}lineage.html"


def get_results_path(study: str, file: str = "") -> str:
    return f"{RESULTS_PATH}{study}/{file}"


def get_decisions_path(study: str) -> str:
    return f"{MODELS_PATH}{study}/"


def get_record_path(study: str, version_id: str, file: str) -> str:
    return f"{MODELS_PATH}{study}/{version_id}/{MODEL_RECORD_DIRECTORY}/{file}"
