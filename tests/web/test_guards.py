"""The login and the request guards, in front of Dagster's real application."""

import os
import runpy
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest
from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import InProcessWorkspaceLoadTarget
from starlette.websockets import WebSocketDisconnect

from wardwatch.cli._dagster import open_instance
from wardwatch.core.paths import CODE_LOCATION
from wardwatch.registry.audit import read_audit_entries
from wardwatch.storage.home import Home
from wardwatch.web.dagster_server import DagsterServer

DEFINITIONS_FILE = str(Path(__file__).with_name("definitions.py"))
QUERY = {"query": "{ version }"}
WEBSOCKET_URL = "ws://127.0.0.1:3000/graphql"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The home, its Dagster instance and Dagster's application."""
    directory = tmp_path_factory.mktemp("home")
    (directory / "wardwatch.toml").touch()
    (directory / "results/ward/.exported").mkdir(parents=True)
    for name in ("ward/table.csv", "ward/.exported/report.json", "ward/plot.svg"):
        (directory / "results" / name).write_text("content")
    (directory / "results/ward/report.html").write_text("<body>Report</body>")
    (directory / "results/link.toml").symlink_to(directory / "wardwatch.toml")
    home, origin = Home(directory), LoadableTargetOrigin(python_file=DEFINITIONS_FILE)
    target = InProcessWorkspaceLoadTarget(InProcessCodeLocationOrigin(origin, location_name="test"))
    with (
        mock.patch.dict(os.environ),
        open_instance(home) as instance,
        WorkspaceProcessContext(instance, target) as context,
    ):
        yield home, instance, DagsterServer(context, home).create_asgi_app()


@pytest.fixture
def connect(server, create_client):
    home, _, dagster_app = server
    return lambda **options: create_client(home, dagster_app, **options)


def is_websocket_accepted(client, **headers):
    try:
        with client.websocket_connect(WEBSOCKET_URL, ["graphql-ws"], headers=headers) as websocket:
            websocket.send_json({"type": "connection_init"})
            return websocket.receive_json() == {"type": "connection_ack"}
    except WebSocketDisconnect:
        return False


def launch_run(client, **parameters):
    selector = {
        "repositoryLocationName": "test",
        "repositoryName": "__repository__",
        "jobName": "__ASSET_JOB",
    }
    query = """mutation($parameters: ExecutionParams!) {
        launchRun(executionParams: $parameters) { __typename ... on LaunchRunSuccess { run { id } } }
    }"""
    variables = {"parameters": {"selector": selector, **parameters}}
    return client.post("/graphql", json={"query": query, "variables": variables}).json()["data"]["launchRun"]


def test_nothing_is_served_without_the_token(connect):
    client = connect(is_signed_in=False)
    for path in ("/", "/server_info", "/favicon.png", "/models/", "/results/ward/table.csv", "/?token=é"):
        assert client.get(path).status_code == 401
    for headers in ({}, {"Authorization": "Bearer "}, {"X-Forwarded-User": "alice"}):
        assert client.post("/graphql", json=QUERY, headers=headers).status_code == 401
    assert client.post("/login", data={"token": "wrong"}).status_code == 401
    assert not is_websocket_accepted(client)


def test_the_token_starts_a_session_that_ends_on_sign_out(connect, token):
    client = connect(is_signed_in=False)
    response = client.get(f"/runs?tab=all&token={token}", follow_redirects=False)
    assert response.headers["location"] == "/runs?tab=all"
    assert "httponly" in response.headers["set-cookie"]
    assert token not in response.headers["set-cookie"]
    assert client.post("/graphql", json=QUERY).status_code == 200
    assert is_websocket_accepted(client, origin="http://127.0.0.1:3000")
    assert client.post("/logout").status_code == 401
    assert (
        client.post("/graphql", json=QUERY, headers={"Authorization": f"Bearer {token}"}).status_code == 200
    )


@pytest.mark.parametrize("target", ["//other.example", "/\\other.example", "https://other.example", "/\t/x"])
def test_the_login_redirects_only_within_the_server(connect, token, target):
    response = connect().post("/login", data={"token": token, "target": target}, follow_redirects=False)
    assert response.headers["location"] == "/results/"


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1:3001", "null"])
def test_another_origin_is_refused_despite_the_cookie(connect, origin):
    client = connect()
    assert client.post("/graphql", json=QUERY, headers={"Origin": origin}).status_code == 403
    assert client.post("/models/ward/rollback", headers={"Origin": origin}).status_code == 403
    assert not is_websocket_accepted(client, origin=origin)


def test_another_site_may_link_to_a_page_but_not_load_it_or_run_a_query(connect):
    client, link = connect(), {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/results/ward/report.html", headers=link).status_code == 200
    assert (
        client.get("/results/ward/table.csv", headers=link | {"Sec-Fetch-Dest": "script"}).status_code == 403
    )
    assert client.post("/graphql", json=QUERY, headers=link).status_code == 403
    assert "text/html" in client.get("/graphql", params=QUERY, headers=link).headers["content-type"]


def test_a_foreign_host_is_refused(connect, token):
    headers = {"Host": "other.example:3000", "Authorization": f"Bearer {token}"}
    assert connect().post("/graphql", json=QUERY, headers=headers).status_code == 400
    assert connect().get("/results/", headers=headers | {"Host": "localhost:8000"}).status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/results/%2e%2e/wardwatch.toml",
        "/results/link.toml",
        "/results/ward/.exported/report.json",
        "/results/%00",
        f"/results/{'x' * 300}",
        "/results/{home}/wardwatch.toml",
        "/models/registry.json",
        "/models/*/*/record/card.html",
    ],
)
def test_only_results_and_records_are_served(connect, server, path):
    assert connect().get(path.format(home=server[0].path)).status_code == 404


def test_pages_have_a_policy_and_other_files_are_downloads(connect):
    client = connect()
    page = client.get("/results/ward/report.html")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert page.headers["cache-control"] == "no-store"
    assert "; connect-src 'self'" in client.get("/runs").headers["content-security-policy"]
    assert "attachment" in client.get("/results/ward/plot.svg").headers["content-disposition"]
    listing = client.get("/results/ward").text
    assert "table.csv" in listing
    assert ".exported" not in listing


def test_a_page_runs_only_the_script_whose_hash_it_declares(connect, server):
    meta = """<meta http-equiv="Content-Security-Policy" content="script-src 'sha256-abc=' 'unsafe-eval'">"""
    (server[0].results / "script.html").write_text(f"{meta}<body>'sha256-text='</body>")
    policy = connect().get("/results/script.html").headers["content-security-policy"]
    assert policy.endswith("; script-src 'sha256-abc='")


def test_the_user_header_counts_only_with_the_proxys_token(connect, token):
    proxy = connect(user="alice")
    assert "alice" in proxy.get("/results/").text
    assert (
        proxy.post("/graphql", json=QUERY, headers={"Origin": "https://wardwatch.example"}).status_code == 200
    )
    assert proxy.get("/results/", headers={"X-Forwarded-User": " "}).status_code == 403
    assert (
        proxy.get("/results/", headers=[("X-Forwarded-User", "a"), ("X-Forwarded-User", "b")]).status_code
        == 403
    )
    del proxy.headers["Authorization"]
    assert proxy.get(f"/results/?token={token}").status_code == 403
    assert not is_websocket_accepted(proxy)


def test_a_run_is_audited_under_the_proxys_user_whatever_its_tags_say(connect, server):
    home, instance, _ = server
    tags = [{"key": "wardwatch/user", "value": "bob"}]
    run_id = launch_run(connect(user="alice"), executionMetadata={"tags": tags})["run"]["id"]
    job = runpy.run_path(DEFINITIONS_FILE)["defs"].resolve_implicit_global_asset_job_def()
    job.execute_in_process(tags=instance.get_run_by_id(run_id).tags)
    job.execute_in_process()
    first, second = read_audit_entries(home)
    assert first.user == "alice" != second.user


@pytest.mark.parametrize(("resource", "field"), [("home", "path"), ("io_manager", "base_dir")])
def test_the_launchpad_cannot_name_another_directory(connect, server, tmp_path, resource, field):
    config = {"resources": {resource: {"config": {field: str(tmp_path)}}}}
    assert launch_run(connect(), runConfigData=config)["__typename"] == "RunConfigValidationInvalid"


def test_a_clone_without_a_home_loads(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WARDWATCH_HOME", raising=False)
    definitions = runpy.run_path(str(CODE_LOCATION / "definitions.py"))["defs"]
    dg.Definitions.validate_loadable(definitions)
    assert "wardwatch demo" in definitions.assets[0].description
