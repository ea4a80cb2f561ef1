"""Runs the commands and settings of the guide for new users, on the MIMIC-IV demo."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from wardwatch.monitoring.prediction_log import MonitoringFiles
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows

GUIDE = (Path(__file__).parents[2] / "docs/guides/first_steps.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def directory(real_data, tmp_path_factory):
    directory = tmp_path_factory.mktemp("first_steps")
    (directory / "mimic4-demo").symlink_to(real_data / "mimic4-demo")
    return directory


@pytest.fixture(scope="module")
def output(directory, cli, demo):
    """The output of all of the guide's commands."""
    text = ""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("WARDWATCH_HOME", raising=False)
        patch.chdir(directory)
        for language, block in re.findall(r"```(sh|toml)\n(.*?)```", GUIDE, re.DOTALL):
            if language == "toml":
                with Path("wardwatch.toml").open("a") as settings:
                    settings.write(block)
                continue
            for line in block.splitlines():
                if imported := re.search(r"ward: version (\w+) is held", text):
                    line = line.replace("VERSION", imported[1])
                match shlex.split(line):
                    case ["cd", path]:
                        patch.chdir(path)
                    case ["wardwatch", "demo", path, "--study", study]:
                        shutil.copytree(demo(study), path)
                    case ["wardwatch", *arguments]:
                        text += cli(*arguments)
                    case _:
                        pytest.fail(f"The test cannot run this line of the guide: {line}")
    return text


@pytest.fixture(scope="module")
def home(directory, output):
    return Home(directory / "study")


def read_metrics(home, name):
    return json.loads((home.results / "ward" / name / "metrics.json").read_bytes())


def test_the_labels_are_those_that_the_guide_states(output):
    onset_count, stay_count = re.search(r"finds (\d+) onsets in (\d+) stays", GUIDE).groups()
    assert f"Wrote {onset_count} onsets (sepsis3) in {stay_count} stays" in output


def test_the_imported_model_is_not_shown_to_beat_news2(home):
    metrics = read_metrics(home, "evaluation")
    assert "not shown to be better than NEWS2" in metrics["verdict"]
    assert metrics["headline"]["alarm_sensitivity"] < 0.2
    assert metrics["facts"]["Missing inputs"]


def test_adaptation_has_the_stated_cases_and_overlapping_intervals(home):
    adapted = home.models.list_versions("ward")[-1]
    rows = find_training_rows(home, adapted).read_frame()
    case_count = rows.loc[rows["label"].astype(bool), "patient_id"].nunique()
    assert f"the demo has {case_count}," in GUIDE
    intervals = read_metrics(home, "adaptation")["intervals"]
    lows, highs = zip(*(intervals[f"{name}_auroc"] for name in ("frozen", "adapted", "local")), strict=True)
    assert max(lows) < min(highs)


def test_the_trial_logs_the_imported_model_and_its_adaptation_as_the_shadow(home):
    files = MonitoringFiles(home, "ward")
    logs = [files.predictions.read_rows(), files.shadow_predictions.read_rows()]
    for model, rows in zip(home.models.list_versions("ward"), logs, strict=True):
        assert set(rows["model_version"]) == {model.id}
        assert set(rows["id"]) == {"35024147"}
        assert rows["risk"].notna().sum() > 24
    scored = logs[0].dropna(subset="risk")
    assert scored["positive"].tolist() == (scored["risk"] >= 0.1).tolist()
    assert files.ticks.read_rows()["problem"].isna().all()
    assert files.open_stays.read_rows().empty


def test_the_index_links_the_imported_models_card(home):
    link = re.search(r'href="([^"]+)">its card', (home.results / "index.html").read_text())[1]
    assert (home.results / link).is_file()


def test_the_report_counts_an_onset_whose_antimicrobial_follows_the_last_tick(home):
    alarms = pd.read_csv(home.results / "ward/monitoring/alarms.csv")
    assert set(alarms["onsets"]) == {1}


def test_the_report_withholds_one_stays_figures_and_marks_the_synthetic_model(home):
    metrics = read_metrics(home, "monitoring")
    assert "sensitivity" in metrics["withheld"]
    assert metrics["synthetic"]
