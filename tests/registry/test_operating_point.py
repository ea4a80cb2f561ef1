"""`wardwatch models threshold` changes the alarms of `score` without training."""

import json
import shutil

import pandas as pd
import pytest

from wardwatch.registry.audit import read_audit_entries
from wardwatch.storage.home import Home
from wardwatch.storage.models import get_promoted_model
from wardwatch.storage.versions import BuildSpec


@pytest.fixture
def home(demo_copy):
    return Home(demo_copy("ward"))


def read_table(home, study):
    return pd.read_csv(home.results / study / "thresholds.csv").set_index("alarm_limit")


def store_successor(home, tmp_path, change_metrics):
    model = get_promoted_model(home, "ward")
    directory = shutil.copytree(model.directory, tmp_path / "successor")
    path = directory / "record/metrics.json"
    path.write_text(json.dumps(change_metrics(json.loads(path.read_text()))))
    spec = BuildSpec.from_inputs("ward", [], model.spec.settings, "successor")
    return home.models.commit_version(directory, spec, model.metadata)


@pytest.mark.parametrize("study", ["ward", "nicu"])
def test_scores_are_positive_from_the_threshold_of_the_chosen_row(cli, demo_copy, tmp_path, study):
    home = Home(demo_copy(study))
    version, files = get_promoted_model(home, study).id, home.config.get_study(study).source.settings.path

    cli(
        "models",
        "threshold",
        study,
        "--alarms-per-100-days",
        5.2,
        "--reason",
        "Staffing",
        "--home",
        home.path,
    )
    cli("score", study, files, "--out", tmp_path / "scores.parquet", "--home", home.path)

    scores = pd.read_parquet(tmp_path / "scores.parquet").dropna(subset="risk")
    threshold = read_table(home, study).loc[5, "threshold"]
    assert scores["positive"].any()
    assert (scores["positive"] == (scores["risk"] >= threshold)).all()
    assert set(scores["model_version"]) == {version}
    (entry,) = [entry for entry in read_audit_entries(home) if entry.action == "threshold_set"]
    assert (entry.model, entry.reason, entry.details["risk"]) == (version, "Staffing", threshold)


def test_a_sensitivity_gives_the_first_row_that_reaches_it(cli, home):
    cli("models", "threshold", "ward", "--sensitivity", 0.5, "--home", home.path)

    expected = read_table(home, "ward").query("sensitivity >= 0.5")["threshold"].iloc[0]
    assert get_promoted_model(home, "ward").risk_threshold == expected


def test_invalid_targets_are_refused_and_change_nothing(cli, home):
    messages = {
        (): "exactly one",
        ("--risk", 0.1, "--sensitivity", 0.5): "exactly one",
        ("--sensitivity", 80): "fraction",
        ("--risk", "nan"): "fraction",
        ("--alarms-per-100-days", 0.01): "the lowest limit is 0.1",
    }
    for options, message in messages.items():
        assert message in cli("models", "threshold", "ward", *options, "--home", home.path, fails=True)
    assert get_promoted_model(home, "ward").risk_threshold is None


def test_the_target_follows_promotion_rollback_and_repair(cli, home, tmp_path):
    def halve_thresholds(metrics):
        return metrics | {
            "thresholds": [row | {"threshold": row["threshold"] / 2} for row in metrics["thresholds"]]
        }

    successor, table = store_successor(home, tmp_path, halve_thresholds), read_table(home, "ward")
    cli("models", "threshold", "ward", "--alarms-per-100-days", 5, "--home", home.path)

    cli("models", "promote", "ward", successor.id, "--reason", "Newer", "--home", home.path)
    assert get_promoted_model(home, "ward").risk_threshold == table.loc[5, "threshold"] / 2

    cli("models", "threshold", "ward", "--alarms-per-100-days", 2, "--home", home.path)
    cli("models", "rollback", "ward", "--reason", "Older", "--home", home.path)
    (home.models.root / "registry.json").write_text("damaged")
    cli("models", "repair", "--home", home.path)
    assert get_promoted_model(home, "ward").risk_threshold == table.loc[2, "threshold"]


def test_a_model_without_a_table_accepts_only_a_risk(cli, home, tmp_path):
    successor = store_successor(home, tmp_path, lambda metrics: {"headline": metrics["headline"]})
    cli("models", "promote", "ward", successor.id, "--reason", "Older format", "--home", home.path)

    output = cli("models", "threshold", "ward", "--sensitivity", 0.5, "--home", home.path, fails=True)
    cli("models", "threshold", "ward", "--risk", 0.07, "--home", home.path)

    assert "give --risk" in output
    assert get_promoted_model(home, "ward").risk_threshold == 0.07
