"""Serves the result files and the models' cards and reports, and nothing else in the home."""

from pathlib import Path, PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response

from wardwatch.storage.home import Home
from wardwatch.storage.models import MODEL_RECORD_DIRECTORY, list_model_versions
from wardwatch.web.links import MODELS_PATH, RESULTS_PATH, get_record_path
from wardwatch.web.pages import build_page_response, build_route, render_page

# The record's list of input files is left out, since a file's name can be a patient's id.
RECORD_FILES = ("card.html", "report.html", "metrics.json")


def find_result_path(home: Home, relative_path: str) -> Path:
    """Raise 404 for a hidden or missing file, and for one that a link or `..` puts outside results/."""
    if "\0" not in relative_path and not any(
        part.startswith(".") for part in PurePosixPath(relative_path).parts
    ):
        path = (home.results / relative_path).resolve()
        if path.is_relative_to(home.results.resolve()) and path.exists():
            return path
    raise HTTPException(404, "There is no such result. It may not have been built yet.")


def serve_results_index(request: Request, home: Home) -> Response:
    if (home.results / "index.html").exists():
        return _serve_file(request, home.results / "index.html")
    return _list_directory(request, home.results, "Results")


def serve_result(request: Request, home: Home) -> Response:
    relative_path = request.path_params["path"]
    path = find_result_path(home, relative_path)
    if not path.is_dir():
        return _serve_file(request, path)
    if not relative_path.endswith("/"):
        return RedirectResponse(f"{request.url.path}/")
    return _list_directory(request, path, f"Files in {relative_path.rstrip('/')}")


def serve_record(request: Request, home: Home) -> Response:
    study, version_id, name = (request.path_params[name] for name in ("study", "version_id", "name"))
    for model in list_model_versions(home, "*") if name in RECORD_FILES else ():
        if (model.key, model.id) == (study, version_id):
            return _serve_file(request, model.directory / MODEL_RECORD_DIRECTORY / name)
    raise HTTPException(404, "No model has this file.")


def _serve_file(request: Request, file: Path) -> Response:
    if file.suffix == ".html":
        return build_page_response(request, file.read_text(encoding="utf-8"))
    return FileResponse(file, filename=file.name)


def _list_directory(request: Request, directory: Path, title: str) -> Response:
    paths = sorted(path for path in directory.glob("[!.]*") if not path.is_symlink())
    entries = [
        (f"{path.name}/", None) if path.is_dir() else (path.name, path.stat().st_size) for path in paths
    ]
    return build_page_response(request, render_page("directory.html", title=title, entries=entries))


def _raise_not_found(_request: Request, _home: Home) -> Response:
    raise HTTPException(404, "There is no such page.")


ROUTES = [
    build_route(RESULTS_PATH, serve_results_index),
    build_route(RESULTS_PATH + "{path:path}", serve_result),
    build_route(get_record_path("{study}", "{version_id}", "{name}"), serve_record),
    # Dagster would answer any other path with its own page.
    build_route(MODELS_PATH + "{path:path}", _raise_not_found),
]
