"""scikit-learn's estimators on disk, without pickle."""

import re
import zipfile
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from wardwatch.errors import WardwatchError
from wardwatch.imports import hidden


def save_estimator(estimator: object, file: Path) -> None:
    _skops().dump(estimator, file)


def load_estimator(file: Path, trusted: list[str]) -> Any:
    try:
        return _skops().load(file, trusted=trusted)
    except AttributeError, ImportError, KeyError, TypeError, ValueError:
        stored, installed = _stored_with(file), version("scikit-learn")
        if stored in (None, installed):
            raise
    raise WardwatchError(
        f"The model was stored with scikit-learn {stored}, which {installed} cannot read. "
        f"Install scikit-learn=={stored} again, or retrain."
    )


def _stored_with(file: Path) -> str | None:
    schema = zipfile.Path(file, "schema.json").read_text(encoding="utf-8")
    found = re.search(r'"_sklearn_version": \{[^}]*"content": "\\"([\w.]+)', schema)
    return found[1] if found else None


def _skops() -> ModuleType:
    # skops walks through all of scikit-learn, whose adapter for torch would load that too, for seconds.
    with hidden("torch"):
        import skops.io

    return skops.io
