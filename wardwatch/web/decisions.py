"""The pages on which a person promotes a model, rolls one back or sets its threshold."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wardwatch.core.errors import WardwatchError, redact_errors
from wardwatch.registry.operating_point import set_operating_point
from wardwatch.registry.state import RegistryState, lock_registry_state
from wardwatch.registry.summary import ModelSummary
from wardwatch.registry.threshold_table import read_threshold_table
from wardwatch.services.results_index import write_results_index
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_model, list_model_versions
from wardwatch.storage.registry import ThresholdTarget
from wardwatch.web import links
from wardwatch.web.pages import build_page_response, build_route, render_page

Form = Mapping[str, str]


def list_studies(request: Request, home: Home) -> Response:
    studies = [_describe_study(home, name) for name in home.config.studies]
    synthetic = any(study.synthetic for study in home.config.studies.values())
    html = render_page("studies.html", title="Models", synthetic=synthetic, studies=studies, links=links)
    return build_page_response(request, html)


def show_study(request: Request, home: Home, error: str = "") -> Response:
    study = _describe_study(home, _get_study_name(request, home))
    html = render_page(
        "study.html",
        title=f"Models of {study['name']}",
        synthetic=any(summary.model.metadata["synthetic"] for summary in study["versions"]),
        study=study,
        thresholds=read_threshold_table(study["promoted"].model) if study["promoted"] else [],
        error=error,
        form=request.state.form,
        links=links,
    )
    return build_page_response(request, html, 400 if error else 200)


def submit_decision(decide: Callable[[Home, str, Form], None], request: Request, home: Home) -> Response:
    study, form = _get_study_name(request, home), request.state.form
    try:
        if not form.get("reason"):
            raise WardwatchError("Give a reason for the audit log.")
        decide(home, study, form)
    except WardwatchError as error:
        return show_study(request, home, str(error))
    # Tracing the lineage page takes seconds, and the study's page does not depend on it.
    update_index = BackgroundTask(redact_errors, lambda: write_results_index(home), WardwatchError)
    return RedirectResponse(links.get_decisions_path(study), 303, background=update_index)


def promote_model(home: Home, study: str, form: Form) -> None:
    with lock_registry_state(home, study) as state:
        _require_unchanged(state, form)
        state.promote(find_model(home, study, form.get("version") or "?"), form["reason"])


def roll_back_model(home: Home, study: str, form: Form) -> None:
    with lock_registry_state(home, study) as state:
        _require_unchanged(state, form)
        state.roll_back(form["reason"])


def set_threshold(home: Home, study: str, form: Form) -> None:
    _require_unchanged(RegistryState.read(home, study), form)
    if (target := form.get("target", "")) not in get_args(ThresholdTarget):
        raise WardwatchError(f"The target must be one of {', '.join(get_args(ThresholdTarget))}.")
    try:
        value = float(form.get("value", ""))
    except ValueError:
        raise WardwatchError("The value must be a number, such as 0.8.") from None
    set_operating_point(home, study, reason=form["reason"], **{target: value})


def _require_unchanged(state: RegistryState, form: Form) -> None:
    """Otherwise a double click would roll back twice, and an old tab would overrule an unseen decision."""
    if form.get("promoted", "") != (state.promoted or ""):
        raise WardwatchError("The model in use has changed since that page was loaded. Nothing was done.")


def _get_study_name(request: Request, home: Home) -> str:
    if (name := request.path_params["study"]) not in home.config.studies:
        raise HTTPException(404, "wardwatch.toml has no such study.")
    return name


def _describe_study(home: Home, name: str) -> dict[str, Any]:
    state = RegistryState.read(home, name)
    versions = [ModelSummary.from_state(state, model.id) for model in list_model_versions(home, name)[::-1]]
    return {
        "name": name,
        "versions": versions,
        "promoted": next((summary for summary in versions if summary.model.id == state.promoted), None),
        "previous_id": state.promotions[-2] if len(state.promotions) > 1 else None,
        "entries": state.study_state.entries[::-1],
    }


_STUDY_PATH = links.get_decisions_path("{study}")
ROUTES = [
    build_route(links.MODELS_PATH, list_studies),
    build_route(_STUDY_PATH, show_study),
    build_route(f"{_STUDY_PATH}promote", partial(submit_decision, promote_model), "POST"),
    build_route(f"{_STUDY_PATH}rollback", partial(submit_decision, roll_back_model), "POST"),
    build_route(f"{_STUDY_PATH}threshold", partial(submit_decision, set_threshold), "POST"),
]
