"""Every relative link and anchor in the manual resolves."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def read_prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def list_anchors(page):
    """GitHub's rule: lower case, without punctuation, and with a hyphen for each space."""
    headings = re.findall(r"^#+ (.+)", read_prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def list_links(page):
    """Return the file and the anchor of each relative link."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    broken_links = [
        f"{file}#{anchor}"
        for file, anchor in list_links(page)
        if not file.exists() or (anchor and anchor not in list_anchors(file))
    ]
    assert not broken_links


def test_the_readme_links_every_page():
    assert set(PAGES) - {file for file, _ in list_links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_code_names_only_pages_that_exist():
    directories = ["assets", "benchmarks", "dbt_project", "jobs", "tests", "wardwatch"]
    files = [
        file for name in directories for file in (ROOT / name).rglob("*") if file.suffix in (".py", ".sql")
    ]
    paths = {path for file in files for path in re.findall(r"docs/[\w/]+\.md", file.read_text("utf-8"))}
    assert paths
    assert not [path for path in paths if not (ROOT / path).exists()]
