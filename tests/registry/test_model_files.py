"""`models export` and `models import`, with the ward demo's model and a home that has only sources."""

import getpass
import hashlib
import json
import re
import shutil
import zipfile
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

from benchmarks.physionet_as_ehr import compare_risks, write_both_layouts
from wardwatch.core.errors import WardwatchError
from wardwatch.monitoring.profiles import ColumnProfile
from wardwatch.registry import archive
from wardwatch.registry.model_export import export_model, select_shared_metrics, suppress_small_counts
from wardwatch.registry.model_import import import_model
from wardwatch.registry.operating_point import set_operating_point
from wardwatch.registry.pruning import prune_models, prune_tables
from wardwatch.registry.state import RegistryState
from wardwatch.services.score import score_files
from wardwatch.sources.ehr.synthetic import write_synthetic_hospital
from wardwatch.sources.physionet2019.synthetic import write_synthetic_stays
from wardwatch.storage.estimators import save_estimator
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows, get_promoted_model
from wardwatch.studies.contract import compute_scores
from wardwatch.transform.compiled_queries import open_landed_query_runner, open_query_runner

RISK_THRESHOLD = 0.0625
SOURCES = """
[sources.physionet2019]
path = "psv"
withdrawn = "withdrawn.csv"
[sources.ehr]
path = "ehr"
[sources.openi]
path = "openi"
"""


def create_home(directory, settings=""):
    directory.mkdir()
    (directory / "wardwatch.toml").write_text(SOURCES + settings)
    (directory / "withdrawn.csv").write_text("patient_id\nnobody\n")
    return Home(directory)


@pytest.fixture(scope="module")
def exporting_home(demo, tmp_path_factory):
    home = Home(shutil.copytree(demo("ward"), tmp_path_factory.mktemp("exporting") / "home"))
    set_operating_point(home, "ward", risk=RISK_THRESHOLD)
    return home


@pytest.fixture(scope="module")
def exported_file(exporting_home, cli):
    file = exporting_home.path.parent / "ward.zip"
    cli("models", "export", "ward", "--out", file, "--home", exporting_home.path)
    return file


@pytest.fixture(scope="module")
def members(exported_file):
    with zipfile.ZipFile(exported_file) as source:
        return {name: source.read(name) for name in source.namelist()}


@pytest.fixture(scope="module")
def importing_home(exported_file, cli, tmp_path_factory):
    home = create_home(tmp_path_factory.mktemp("importing") / "home")
    model = import_model(home, exported_file)
    cli("models", "promote", "ward", model.id, "--reason", "Evaluated.", "--home", home.path)
    return home


@pytest.fixture
def import_edited(members, tmp_path):
    """Imports the archive with other members, by default with matching checksums."""

    def import_members(changes, has_checksums=True):
        contents = {name: content for name, content in (members | changes).items() if content is not None}
        if has_checksums:
            manifest = json.loads(contents.pop("manifest.json"))
            manifest["files"] = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
            contents["manifest.json"] = json.dumps(manifest).encode()
        with zipfile.ZipFile(tmp_path / "edited.zip", "w") as edited:
            for name, content in contents.items():
                edited.writestr(name, content)
        home = create_home(tmp_path / "home")
        try:
            return import_model(home, tmp_path / "edited.zip")
        except WardwatchError:
            assert not home.models.list_versions("*")
            raise

    return import_members


def edit_json(members, name, edit):
    content = json.loads(members[name])
    edit(content)
    return {name: json.dumps(content).encode()}


def test_the_file_names_no_patient_input_file_user_or_path(exporting_home, members):
    model = get_promoted_model(exporting_home, "ward")
    rows = find_training_rows(exporting_home, model).read_frame()
    input_files = model.read_json("record/input_files")["hospital/landing"]["path"]
    text = b"\n".join(content for name, content in members.items() if not name.endswith(".ubj")).decode()

    assert not {*rows["patient_id"], *rows["id"]} & set(re.findall(r"[\w.-]+", text))
    private_strings = [*input_files, *input_files.values(), str(exporting_home.path.parent)]
    assert [string for string in [*private_strings, f'"{getpass.getuser()}"'] if string in text] == []
    assert "Model card" in members["card.html"].decode()
    assert not any(
        query["model"].startswith("stg_") for query in json.loads(members["queries.json"])["queries"]
    )


def test_an_imported_model_is_held_until_it_is_promoted(exported_file, cli, tmp_path):
    home = create_home(tmp_path / "home")
    outputs = [cli("models", "import", exported_file, "--home", home.path) for _ in range(2)]

    assert outputs[0] == outputs[1]
    assert "held         Imported." in cli("models", "--home", home.path)
    with pytest.raises(WardwatchError, match="no promoted model"):
        score_files(home, "ward", tmp_path, source_name="ehr")


def test_it_scores_as_in_its_own_home_at_the_same_threshold(exporting_home, importing_home, tmp_path):
    write_synthetic_hospital(tmp_path, 12, seed=5)
    source = exporting_home.config.get_study("ward").source
    home = Home(importing_home.path)
    home.config.sources["ehr"] = replace(source, name="ehr")

    expected = score_files(exporting_home, "ward", tmp_path).drop(columns="model_version")
    actual = score_files(home, "ward", tmp_path, source_name="ehr").drop(columns="model_version")

    pd.testing.assert_frame_equal(actual, expected)
    assert (actual["positive"] == (actual["risk"] >= RISK_THRESHOLD)).all()
    imported_table, own_table = (
        get_promoted_model(each_home, "ward").read_json("record/metrics")["thresholds"]
        for each_home in (home, exporting_home)
    )
    assert imported_table == own_table


def test_it_is_evaluated_on_another_kind_by_that_kinds_labels(importing_home, cli, tmp_path):
    write_synthetic_stays(tmp_path / "psv", 60, septic_fraction=0.4)
    options = ["--source", "physionet2019", "--home", importing_home.path]

    cli("evaluate", "ward", tmp_path / "psv", *options, "--out", tmp_path / "report")

    metrics = json.loads((tmp_path / "report/metrics.json").read_text())
    septic_count = sum(pd.read_csv(file, sep="|")["SepsisLabel"].any() for file in tmp_path.rglob("*.psv"))
    assert f"60 episodes, {septic_count} with sepsis" in metrics["facts"]["Cohort"]
    assert "the Challenge's label" in metrics["facts"]["Outcome"]
    assert {"crp", "the table locations"} <= set(metrics["facts"]["Missing inputs"].split(", "))
    assert "no list of the model's training patients" in metrics["limitations"][0]
    assert {"external_calibration_slope", "external_observed_to_expected"} <= metrics["intervals"].keys()
    points = pd.read_csv(tmp_path / "report/operating_points.csv")["point"]
    assert points[0].startswith("As deployed")
    error = cli("score", "ward", tmp_path / "psv", *options, "--out", tmp_path / "scores.csv", fails=True)
    assert "The input gate refused these files" in error


@pytest.mark.parametrize(
    ("source_name", "message"),
    [
        ("openi", "lacks the traits has_time_series"),
        ("other", "one of physionet2019, ehr"),
        (None, "--source"),
    ],
)
def test_the_source_must_suit_the_study(importing_home, source_name, message):
    with pytest.raises(WardwatchError, match=message):
        score_files(importing_home, "ward", "unread", source_name=source_name)


def test_real_stays_get_nearly_the_same_risks_as_an_ehr_export(importing_home, real_data, tmp_path):
    write_both_layouts(real_data / "physionet2019", 15, tmp_path)
    model, scores = get_promoted_model(importing_home, "ward"), []
    for source_name, directory in {"physionet2019": "psv", "ehr": "ehr"}.items():
        source = importing_home.config.sources[source_name]
        with open_query_runner(importing_home, model, source, tmp_path / directory) as tables:
            scores.append(compute_scores("ward", model, tables))

    agreement = compare_risks(*scores)

    assert agreement["row_count"] > 0.8 * len(scores[0])
    assert agreement["correlation"] > 0.95
    assert agreement["mean_difference"] < 0.15 * scores[0]["risk"].mean()


def test_lineage_pruning_and_purge_accept_an_imported_model(importing_home, cli):
    prune_models(importing_home, "ward")
    prune_tables(importing_home)
    cli("purge", "--yes", "--reason", "Withdrawn.", "--home", importing_home.path)

    state = RegistryState.read(importing_home, "ward")
    assert not state.flagged
    assert f"{state.promoted}: promoted" in cli("lineage", "model", "ward", "--home", importing_home.path)
    assert state.promoted in (importing_home.results / "lineage.html").read_text()


@pytest.mark.parametrize(
    "sql", ["from read_text('{file}')", "from glob('{file.parent}/*')", "set enable_external_access = true"]
)
def test_stored_sql_cannot_reach_other_files(importing_home, tmp_path, sql):
    (file := tmp_path / "private.txt").write_text("private")
    (landing_directory := tmp_path / "landing").mkdir()
    model, source = get_promoted_model(importing_home, "ward"), importing_home.config.sources["ehr"]
    with (
        open_landed_query_runner(model, source, landing_directory) as tables,
        pytest.raises(duckdb.Error, match=r"disabled by configuration|has been locked"),
    ):
        tables.database.execute(sql.format(file=file))


@pytest.mark.parametrize(
    ("query_changes", "binding_changes", "message"),
    [
        ({"sql": "select 1; select 2"}, {}, "not a single SELECT"),
        ({"sql": "copy (select 1) to 'rows.csv'"}, {}, "not a single SELECT"),
        ({"sql": "pragma version"}, {}, "not a single SELECT"),
        ({"key": "a b"}, {}, "invalid name"),
        ({}, {"sql_name": '"build"."main"."t"; select 1'}, "invalid table name"),
        ({}, {"table": "../other"}, "invalid table name"),
        ({}, {"types": {"a": "integer); select (1"}}, "column type"),
        ({"key": "ward/loop"}, {"key": "ward/loop"}, "cycle"),
    ],
)
def test_unsafe_sql_is_refused(members, import_edited, query_changes, binding_changes, message):
    def edit(stored):
        stored["queries"][0].update(query_changes)
        stored["queries"][0]["bindings"][0].update(binding_changes)

    with pytest.raises(WardwatchError, match=message):
        import_edited(edit_json(members, "queries.json", edit))


@pytest.mark.parametrize(
    "name", ["../outside.json", "trees/model.pkl", "record/report.html", "version.json", "trees\\a.json"]
)
def test_an_unsafe_member_name_is_refused(import_edited, name):
    with pytest.raises(WardwatchError, match="cannot have a member named"):
        import_edited({name: b"{}"})


@pytest.mark.parametrize(
    ("changes", "has_checksums", "message"),
    [
        ({"protocol.json": b"{}"}, False, "protocol.json does not match its checksum"),
        ({"extra.json": b"{}"}, False, "members differ"),
        ({"manifest.json": None}, False, "no manifest.json"),
        ({"profile.json": None}, True, "no profile.json"),
        ({"protocol.json": b"{"}, True, "not JSON"),
        ({"model.skops": b"text"}, True, "not a skops file"),
    ],
)
def test_a_changed_archive_is_refused(import_edited, changes, has_checksums, message):
    with pytest.raises(WardwatchError, match=message):
        import_edited(changes, has_checksums)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"study": "other"}, "not installed"), ({"settings": {"source": [".."]}}, "not the name of a source")],
)
def test_an_invalid_manifest_is_refused(members, import_edited, changes, message):
    with pytest.raises(WardwatchError, match=message):
        import_edited(edit_json(members, "manifest.json", lambda manifest: manifest.update(changes)))


@pytest.mark.parametrize("limit", ["MAX_MEMBER_COUNT", "MAX_TOTAL_BYTES", "MAX_JSON_BYTES"])
def test_an_archive_over_a_limit_is_refused(import_edited, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 5)
    with pytest.raises(WardwatchError, match=r"than 5 (members|bytes)"):
        import_edited({})


def test_a_truncated_file_is_refused(exported_file, home, tmp_path):
    (tmp_path / "truncated.zip").write_bytes(exported_file.read_bytes()[:-100])
    with pytest.raises(WardwatchError, match="it is damaged"):
        import_model(home, tmp_path / "truncated.zip")


def test_an_untrusted_skops_type_is_refused(import_edited, tmp_path):
    save_estimator([json.dumps], tmp_path / "model.skops")
    with pytest.raises(WardwatchError, match=r"untrusted type 'json\.dumps'"):
        import_edited({"model.skops": (tmp_path / "model.skops").read_bytes()})


def test_the_card_is_rendered_again_and_its_text_escaped(members, import_edited):
    changes = edit_json(members, "record/metrics.json", lambda metrics: metrics.update(verdict="<b>Good</b>"))
    model = import_edited(changes | {"card.html": b"<p>As it came</p>"})

    assert [file.name for file in model.directory.rglob("*.html")] == ["card.html"]
    card = (model.directory / "record/card.html").read_text()
    assert "&lt;b&gt;Good" in card
    assert "As it came" not in card


def test_a_model_with_patient_rows_is_not_exported(import_edited, tmp_path):
    model = import_edited({})
    (model.directory / "holds_patient_rows").touch()
    with pytest.raises(WardwatchError, match="contains patient data"):
        export_model(Home(tmp_path / "home"), "ward", tmp_path / "rows.zip", model.id)
    assert not (tmp_path / "rows.zip").exists()


def test_small_counts_leave_the_metrics():
    metrics = {"title": "", "verdict": "", "synthetic": False, "facts": {}, "limitations": [], "files": ["a"]}
    metrics |= {"headline": {"cases": 7, "controls": 11, "ppv": 0.5}, "intervals": {"ppv": [0, 1]}}
    shared = select_shared_metrics(metrics | {"shown": {}, "withheld": ["ppv"]})
    assert (shared.headline, shared.intervals) == ({"controls": 11}, {})


@pytest.mark.parametrize(
    ("patient_count", "expected_count", "expected_shares"),
    [(10, 0, [0]), (109, 109, [0]), (500, 500, [0, 1, 0]), (995, 1000, [0, 1, 0]), (1000, 1000, [0, 1, 0])],
)
def test_small_counts_leave_the_profile(patient_count, expected_count, expected_shares):
    column = ColumnProfile(
        missing=0.5, patients=1000, patients_with_value=patient_count, edges=[1, 2], shares=[0, 0.99, 0.01]
    )
    shared = suppress_small_counts(column)
    assert shared.patients_with_value == expected_count
    np.testing.assert_allclose(shared.shares, expected_shares)
    assert len(shared.edges) == len(expected_shares) - 1
