"""results/index.html, which joins the studies' reports and the promoted models' cards to the lineage page."""

import json
import logging
from pathlib import Path
from typing import Any

from wardwatch.core.errors import WardwatchError, redact_errors
from wardwatch.monitoring.prediction_log import list_monitored_studies
from wardwatch.registry.state import RegistryState
from wardwatch.reporting.pages import PageTemplate
from wardwatch.storage.home import Home
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY

TEMPLATE = Path(__file__).parent / "templates" / "index.html"


def write_results_index(home: Home) -> None:
    from wardwatch.lineage.page import write_lineage_page

    try:
        redact_errors(lambda: write_lineage_page(home), WardwatchError)
    except WardwatchError as error:
        # SQL that sqlglot cannot read must not fail the promotion or purge that has just been made.
        logging.getLogger(__name__).warning("The lineage page could not be updated: %s", error)
    with home.models.lock("index"):
        names = [name for name in home.config.studies if (home.results / name / "metrics.json").exists()]
        studies = [_build_study_context(home, name) for name in names]
        cards_without_report = {
            name: f"{_get_record_path(home, name, version_id)}/card.html"
            for name, version_id in home.models.read_catalog().items()
            if name not in names
        }
        PageTemplate(TEMPLATE).write_page(
            home.results / "index.html",
            title="Results",
            synthetic=any(study["metrics"]["synthetic"] for study in studies),
            studies=studies,
            cards_without_report=cards_without_report,
            monitored_studies=list_monitored_studies(home),
            has_lineage=(home.results / "lineage.html").exists(),
        )


def _get_record_path(home: Home, study: str, version_id: str | None) -> str:
    return f"../{home.models.root.name}/{study}/{version_id}/{MODEL_RECORD_DIRECTORY}"


def _build_study_context(home: Home, name: str) -> dict[str, Any]:
    state = RegistryState.read(home, name)
    newest = state.last_judged
    return {
        "name": name,
        "metrics": json.loads((home.results / name / "metrics.json").read_text(encoding="utf-8")),
        "promoted": state.promoted,
        "record": _get_record_path(home, name, state.promoted),
        "needs_retraining": state.promoted in state.flagged,
        "newest_status": state.get_status(newest) if newest and newest != state.promoted else None,
    }
