"""One patient's ids and free text contain a marker, which must be nowhere in the home after a purge.

The ARDS study is tested in tests/services/test_note_privacy.py.
"""

import tomllib

import pandas as pd
import pytest
import tomli_w

from tests.fixtures.markers import AS_TEXT, MARKER
from tests.services.home_search import find_marker
from wardwatch.core import plugins
from wardwatch.storage.home import Home


def assert_purge_removes_marker(cli, home, study):
    source, scores_file = home.config.get_study(study).source, home.results / "scores.csv"
    cli("score", study, source.settings.path, "--home", home.path, "--out", scores_file)
    scores = pd.read_csv(scores_file, **AS_TEXT)
    is_marked = scores["id"].str.contains(MARKER)
    assert is_marked.any()
    assert any(path.startswith("warehouse") for path in find_marker(home.path, MARKER))
    (home.path / "withdrawn.csv").write_text(f"patient_id\n{MARKER}\n")
    config = tomllib.loads((home.path / "wardwatch.toml").read_text())
    config["sources"][source.name]["withdrawn"] = "withdrawn.csv"
    (home.path / "wardwatch.toml").write_text(tomli_w.dumps(config))

    cli("purge", "--reason", "Consent withdrawn", "--yes", "--home", home.path)

    assert find_marker(home.path, MARKER) == []
    assert list(pd.read_csv(scores_file, **AS_TEXT)["id"]) == list(scores["id"][~is_marked])
    for store in (Home(home.path).warehouse, Home(home.path).models):
        for version in store.list_versions() + store.list_versions(study):
            version.verify_files()


@pytest.mark.parametrize("study", sorted(set(plugins.list_plugins(plugins.STUDIES)) - {"ards", "case_costs"}))
def test_no_file_contains_a_purged_patient(cli, demo_copy, study):
    assert_purge_removes_marker(cli, Home(demo_copy(study)), study)


def test_no_file_contains_a_purged_case(cli, create_case_costs_home, tmp_path):
    home = create_case_costs_home(tmp_path / "home")
    file = home.path / "data/case_costs/cases.csv"
    cases = pd.read_csv(file, sep=";", **AS_TEXT)
    cases.loc[0, ["case_id", "patient_id"]] = [f"S{MARKER}", MARKER]
    cases.to_csv(file, sep=";", index=False)
    cli("demo", home.path, "--study", "case_costs")

    assert_purge_removes_marker(cli, home, "case_costs")
