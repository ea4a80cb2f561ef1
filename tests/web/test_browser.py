"""One `wardwatch ui` and one browser, taken through a user's tasks. The tests run in order on one home."""

import os
import re
import shutil
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.review_sample import CITED_TEXT, UNCITED_TEXT, write_review_pages
from wardwatch.registry.state import RegistryState
from wardwatch.storage.answers import AnswerLog

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")

TIMEOUT_MILLISECONDS = 180_000
INTERVAL = re.compile(r"0\.\d{3} \(0\.\d{3} to [01]\.\d{3}\)")


@pytest.fixture(scope="module")
def home(create_ward_home, cli, tmp_path_factory):
    ward_home = create_ward_home(tmp_path_factory.mktemp("web") / "home")
    cli("run", "--home", ward_home.path)
    write_review_pages(ward_home)
    return ward_home


@pytest.fixture(scope="module")
def service(home):
    """The process, and the link that it printed."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [sys.executable, "-m", "wardwatch", "ui", "--home", home.path, "--port", str(port)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        yield process, process.stdout.readline().split()[-1]
        process.terminate()
        process.communicate(timeout=120)


@pytest.fixture(scope="module")
def page(service):
    """A signed-in page. Its requests to any host but the server are blocked, and fail the module."""
    site, foreign_urls = service[1].partition("/results/")[0], []

    def block_request(route):
        foreign_urls.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
        browser_page = browser.new_page(base_url=site, viewport={"width": 1500, "height": 1000})
        browser_page.set_default_timeout(TIMEOUT_MILLISECONDS)
        expect.set_options(timeout=TIMEOUT_MILLISECONDS)
        browser_page.route(re.compile(rf"^(?!{re.escape(site)}/)https?://"), block_request)
        browser_page.goto(service[1])
        yield browser_page
    assert not foreign_urls


def query_dagster(page, query):
    return page.request.post("/graphql", data={"query": query}, timeout=TIMEOUT_MILLISECONDS).json()["data"]


def list_stale_assets(page):
    nodes = query_dagster(page, "{ assetNodes { assetKey { path } staleStatus } }")["assetNodes"]
    return {"/".join(node["assetKey"]["path"]) for node in nodes if node["staleStatus"] == "STALE"}


def list_descendants(home, key):
    """The independent answer: what the stored versions record as their ancestors."""
    versions = home.warehouse.read_snapshot(home.warehouse.read_catalog()).values()
    return {
        key,
        "ward/promoted_model",
        *(version.key for version in versions if key in version.spec.ancestors),
    }


def get_metadata_row(page, label):
    return page.get_by_role("row").filter(has=page.get_by_text(label, exact=True))


def open_markdown(page, label):
    page.keyboard.press("Escape")
    get_metadata_row(page, label).first.get_by_text("[Show Markdown]").click()
    return page.get_by_role("dialog").last


def submit_decision(page, button, reason):
    form = page.get_by_role("form", name=button)
    form.get_by_label("Reason").fill(reason)
    form.get_by_role("button").click()


def open_latest_run(page, wait_until, run_count):
    """Wait until there are `run_count` runs and the latest has ended. Return its status."""

    def find_ended_run():
        query = "{ runsOrError { ... on Runs { results { id status } } } }"
        runs = query_dagster(page, query)["runsOrError"]["results"]
        return len(runs) == run_count and runs[0]["status"] in ("SUCCESS", "FAILURE") and runs[0]

    page.goto("about:blank")  # Dagster's pages would poll meanwhile.
    run = wait_until(find_ended_run)
    page.goto(f"/runs/{run['id']}")
    return run["status"]


def test_the_login_form_leads_to_the_requested_report(page, service):
    assert "token" not in page.url
    page.get_by_role("button", name="Sign out").click()
    page.goto("/results/ward/report.html")
    page.get_by_label("Token").fill(service[1].partition("token=")[2])
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("footer")).to_contain_text("not a medical device")
    page.wait_for_function("[...document.images].filter(image => image.naturalWidth > 0).length >= 5")


def test_results_link_to_the_card_and_the_files(page, home):
    page.goto("/results/")
    page.get_by_role("link", name="Card of the promoted model").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Model card")
    assert page.request.get(page.url.replace("card.html", "input_files.json")).status == 404
    page.goto("/results/")
    page.get_by_role("link", name="Files").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="metrics.json").click()
    assert download.value.path().read_bytes() == (home.results / "ward/metrics.json").read_bytes()


def test_the_only_port_is_the_guarded_one_and_code_servers_are_private(page, service, wait_until):
    def list_listeners():
        processes = psutil.Process(service[0].pid).children(recursive=True)
        connections = [connection for process in processes for connection in process.net_connections("all")]
        ports = {item.laddr.port for item in connections if item.status == psutil.CONN_LISTEN}
        paths = {item.laddr for item in connections if item.family == socket.AF_UNIX and item.laddr}
        return len(paths) >= 2 and (ports, paths)

    ports, paths = wait_until(list_listeners)
    assert ports == {int(re.search(r":(\d+)/", service[1])[1])}
    assert {stat.S_IMODE(Path(path).parent.stat().st_mode) for path in paths} == {0o700}


def test_a_finished_run_leaves_nothing_stale_and_no_schedule_is_listed(page):
    assert list_stale_assets(page) == set()
    query = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules { name } } } } }"
    assert query_dagster(page, query)["repositoriesOrError"]["nodes"] == [{"schedules": []}]


def test_a_table_shows_its_sql_and_column_lineage_and_raw_files_their_delivery(page, home):
    page.goto("/assets/ward/features")
    expect(open_markdown(page, "sql")).to_contain_text("select")
    expect(open_markdown(page, "column_lineage")).to_contain_text("hourly_values")
    page.goto("/assets/physionet2019/raw_files")
    expect(get_metadata_row(page, "delivery")).to_contain_text(re.compile("[0-9a-f]{16}"))
    expect(get_metadata_row(page, "paths")).to_contain_text(str(home.path / "stays"))


@pytest.mark.parametrize("asset", ["cross_validation", "report"])
def test_an_asset_shows_settings_rounded_figures_and_plots_that_fit(page, asset):
    page.goto(f"/assets/ward/{asset}")
    expect(get_metadata_row(page, "Hourly AUROC")).to_contain_text(INTERVAL)
    expect(get_metadata_row(page, "settings").first).to_be_visible()
    expect(get_metadata_row(page, "report").get_by_role("link").last).to_have_attribute(
        "href", re.compile(r"/report\.html$")
    )
    assert not re.search(r"\d\.\d{7}", page.locator("body").inner_text())
    expect(open_markdown(page, "roc").get_by_role("img", name="roc", exact=True)).to_be_in_viewport(ratio=1)


def test_a_model_shows_its_settings_and_links_to_its_card(page):
    page.goto("/assets/ward/model")
    card_path = get_metadata_row(page, "card").get_by_role("link").last.get_attribute("href")
    assert "Model card" in page.request.get(card_path).text()
    expect(open_markdown(page, "settings").get_by_role("row", name="trees.rounds 10")).to_be_visible()


def test_a_setting_makes_exactly_its_descendants_stale(page, home):
    file = home.path / "wardwatch.toml"
    settings = file.read_text().replace("rounds = 10", "rounds = 11")
    file.write_text(f"{settings}\n[retraining.ward]\nneeds_approval = true\n")
    query_dagster(
        page, 'mutation { reloadRepositoryLocation(repositoryLocationName: "wardwatch") { __typename } }'
    )
    stale_keys = list_stale_assets(page)
    assert {"ward/trees_scores", "ward/model", "ward/report", "ward/promoted_model"} <= stale_keys
    assert not {"ward/features", "ward/cohort", "ward/news2_scores", "ward/random_scores"} & stale_keys
    page.goto("/assets/ward/report")
    expect(page.get_by_text("Unsynced").first).to_be_visible()


def test_a_held_model_is_named_by_its_run_and_shown_apart(page, home, wait_until):
    promoted = RegistryState.read(home, "ward").promoted
    page.goto("/locations/wardwatch/jobs/train_ward")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_text("Launched run").wait_for()
    assert open_latest_run(page, wait_until, run_count=2) == "SUCCESS"
    candidate = RegistryState.read(home, "ward").last_judged
    # The run's log arrives over the WebSocket.
    expect(page.get_by_text(f"Version {candidate} was held.").first).to_be_visible()
    assert list_stale_assets(page) == set()

    page.goto("/assets/ward/promoted_model")
    expect(get_metadata_row(page, "version")).to_contain_text(promoted)
    expect(get_metadata_row(page, "candidate: status")).to_contain_text("held")
    for label, version_id in [("Hourly AUROC", promoted), ("candidate: Hourly AUROC", candidate)]:
        auroc = home.models.find("ward", version_id).metadata["cv_auroc"]
        expect(get_metadata_row(page, label)).to_contain_text(f"{auroc:.3f} (")


def test_a_promotion_and_a_threshold_are_shown_at_once(page, home):
    candidate = RegistryState.read(home, "ward").last_judged
    page.goto("/models/ward/")
    submit_decision(page, "Promote", "<b>Reviewed</b>")
    expect(page.locator("#in-use")).to_contain_text(f"In use: {candidate} <b>Reviewed</b>")

    page.get_by_label("Target").select_option("risk")
    page.get_by_label("Value").fill("25")
    submit_decision(page, "Set threshold", "Fewer alarms")
    expect(page.get_by_role("alert")).to_contain_text("must be a fraction")
    page.get_by_label("Value").fill("0.25")
    submit_decision(page, "Set threshold", "Fewer alarms")
    expect(page.locator("#in-use")).to_contain_text("risk of 0.25")

    page.get_by_role("link", name="This asset in Dagster").click()
    expect(get_metadata_row(page, "version")).to_contain_text(candidate)
    expect(get_metadata_row(page, "threshold")).to_contain_text("risk of 0.25")
    expect(get_metadata_row(page, "candidate: status")).to_have_count(0)
    assert list_stale_assets(page) == set()


def test_a_rollback_and_a_decision_in_the_terminal_are_shown_at_once(page, home, cli):
    first, second = RegistryState.read(home, "ward").promotions
    page.goto("/models/ward/")
    assert page.request.post("/models/ward/rollback", form={"promoted": second, "reason": " "}).status == 400
    submit_decision(page, "Roll back", "Too many alarms")
    expect(page.locator("#in-use")).to_contain_text(f"In use: {first}")

    cli("models", "promote", "ward", second, "--reason", "From the terminal", "--home", home.path)
    page.get_by_label("Value").fill("0.5")
    submit_decision(page, "Set threshold", "From an outdated page")
    expect(page.get_by_role("alert")).to_contain_text("has changed since that page was loaded")
    page.goto("/assets/ward/promoted_model")
    expect(get_metadata_row(page, "decision")).to_contain_text("From the terminal")


def test_a_reviewer_answers_and_moves_to_the_next_encounter(page, home):
    page.goto("/results/ards/review/index.html")
    page.get_by_label("Your name").fill("Reviewer <A>")
    page.get_by_role("button", name="Start reviewing").click()
    page.get_by_role("link", name="Next unanswered encounter").click()
    assert page.locator("pre").all_inner_texts() == [CITED_TEXT, UNCITED_TEXT]
    page.get_by_role("group", name="show shock").get_by_label("No", exact=True).check()
    for done_count, choice in enumerate(["Yes", "No", "Cannot tell"]):
        expect(page.get_by_role("status")).to_contain_text(f"Reviewer <A>: {done_count} of 3 encounters done")
        page.get_by_role("group", name="Berlin definition").get_by_label(choice, exact=True).check()
        page.get_by_role("button", name="Save and go to the next").click()
    expect(page.locator("tbody td:last-child")).to_have_text(["yes", "no", "cannot tell"])
    answers = [(answer.question, answer.label) for answer in AnswerLog(home, "ards").read_answers()]
    assert answers == [("shock", False), ("ards", True), ("ards", False), ("ards", None)]


def test_a_delivery_makes_its_descendants_stale_and_its_failed_check_is_named(page, home, cli, wait_until):
    expected = {"physionet2019/raw_files", *list_descendants(home, "physionet2019/landing")}
    for file in (home.path / "stays").rglob("*.psv"):
        pd.read_csv(file, sep="|").assign(HR=None).to_csv(file, sep="|", index=False, na_rep="NaN")
    assert wait_until(lambda: list_stale_assets(page)) == expected

    check_name = re.search(r"The check (`\w+`)", cli("run", "--home", home.path, fails=True))[1]
    page.goto("/assets/ward/trees_scores")
    page.get_by_role("button", name="Materialize").first.click()
    page.get_by_text("Launched run").wait_for()
    assert open_latest_run(page, wait_until, run_count=4) == "FAILURE"
    expect(
        page.get_by_text(re.compile(f"was not built: the check {check_name} on .* failed")).first
    ).to_be_visible()


def test_sigterm_stops_every_process(service):
    descendants = psutil.Process(service[0].pid).children(recursive=True)
    service[0].terminate()
    assert service[0].wait(120) == os.EX_OK
    assert all(
        not process.is_running() or process.status() == psutil.STATUS_ZOMBIE for process in descendants
    )
