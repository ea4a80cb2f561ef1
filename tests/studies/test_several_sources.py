"""One ward model on a hospital's export and on PhysioNet files, whose patient and stay ids clash."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from wardwatch.config.loader import read_config
from wardwatch.config.plugins import load_source_declaration
from wardwatch.core.errors import WardwatchError
from wardwatch.lineage.models import SCORING_USAGE, ModelLineage
from wardwatch.sources.ehr.synthetic import write_synthetic_hospital
from wardwatch.sources.physionet2019.synthetic import write_synthetic_stays
from wardwatch.storage.home import Home
from wardwatch.storage.models import find_training_rows, get_promoted_model
from wardwatch.studies.held_out_sites import list_held_out_sites
from wardwatch.studies.wearable.settings import Settings as WearableSettings

FIRST_ID = 5_000_000  # The synthetic hospital's first patient id.
SOURCES = """
[sources.north]
kind = "ehr"
path = "north"
withdrawn = "withdrawn.csv"

[sources.south]
kind = "physionet2019"
path = "south"
"""
STUDY = """
[studies.ward]
source = ["north", "south"]
minimum_cases = 20
protocol = { folds = 3, resamples = 20 }
trees = { rounds = 8, depth = 3, learning_rate = 0.5 }
"""


def write_south(directory, stay_count, seed, first_id):
    """Name the files with numbers, as the hospital numbers its patients and stays."""
    write_synthetic_stays(directory, stay_count, seed, septic_fraction=0.4)
    for index, file in enumerate(sorted(directory.rglob("*.psv"))):
        file.rename(file.with_stem(str(first_id + index)))


def read_training_rows(home_path):
    home = Home(home_path)
    return find_training_rows(home, get_promoted_model(home, "ward")).read_frame()


@pytest.fixture(scope="module")
def trained_home(cli, tmp_path_factory):
    home = tmp_path_factory.mktemp("pooled")
    write_synthetic_hospital(home / "north", 700)
    write_south(home / "south", 160, seed=0, first_id=FIRST_ID)
    (home / "withdrawn.csv").write_text("patient_id\nnobody\n")
    (home / "wardwatch.toml").write_text(SOURCES + STUDY)
    cli("run", "--home", home)
    [model] = Home(home).models.list_versions("ward")
    if "ward" not in Home(home).models.read_catalog():
        cli("models", "promote", "ward", model.id, "--reason", "test", "--home", home)
    return home


@pytest.fixture
def home(trained_home, tmp_path):
    return shutil.copytree(trained_home, tmp_path / "home")


@pytest.fixture(scope="module")
def clashing_id(trained_home):
    """A patient id that both sources use, and that is also one of south's stay ids."""
    ids = read_training_rows(trained_home)["patient_id"].drop_duplicates().str.partition(":")[2]
    return ids[ids.duplicated()].iloc[0]


def test_report_holds_out_each_source_and_states_its_label(trained_home):
    results = trained_home / "results" / "ward"
    metrics = json.loads((results / "metrics.json").read_text())
    assert "Sepsis-3 (north) or The source's label (south)" in metrics["facts"]["Outcome"]
    assert {"held_out_north_auroc", "held_out_south_auroc"} <= metrics["headline"].keys()
    holdouts = pd.read_csv(results / "holdouts.csv")
    assert set(holdouts.loc[holdouts["trained_on"] == "All others", "patients_on_both_sides"]) == {0}
    assert pd.read_csv(results / "sources.csv").set_index("source")["sites"].to_dict() == {
        "north": 1,
        "south": 2,
    }


def test_score_reads_the_named_source_and_writes_its_own_ids(cli, home):
    arguments = ["score", "ward", home / "south", "--home", home, "--out", home / "scores.csv"]
    assert "reads north, south. Give --source" in cli(*arguments, fails=True)
    # With the other source's profile, these files would fail the gate or drift.
    assert "differs" not in cli(*arguments, "--source", "south")
    scores = pd.read_csv(home / "scores.csv")
    assert set(scores["id"]) == set(range(FIRST_ID, FIRST_ID + 160))
    assert set(scores["source"]) == {"south"}


def test_evaluate_excludes_only_the_named_sources_training_patients(cli, home):
    # The first 60 ids were trained on. The other 100 mean other patients in north.
    write_south(home / "new", 160, seed=1, first_id=FIRST_ID + 100)
    cli("evaluate", "ward", home / "new", "--source", "south", "--home", home, "--out", home / "out")
    facts = json.loads((home / "out" / "metrics.json").read_text())["facts"]
    assert facts["Cohort"].startswith("100 episodes")
    assert facts["Outcome"].endswith("(definition: The source's label)")


def test_lineage_reaches_both_sources(cli, trained_home, clashing_id):
    home = Home(trained_home)
    usage = ModelLineage(home, get_promoted_model(home, "ward")).column_usage
    assert usage["north/raw/measurements.value"] == usage["south/raw/hours.hr"] == SCORING_USAGE
    output = cli("lineage", "patient", clashing_id, "--home", trained_home)
    assert len(re.findall(r" 1  ward/episodes$", output, re.MULTILINE)) >= 1
    assert output.count("ward/features\n") == 2


def test_purge_spares_the_other_sources_patient_with_that_id(cli, home, clashing_id):
    scores_path = home / "results" / "ward" / "scores.csv"
    stay_ids = pd.read_parquet(Home(home).warehouse.get_current("north/stays").get_table_path())
    stay_id = stay_ids.loc[stay_ids["patient_id"] == clashing_id, "stay_id"].iloc[0]
    pd.DataFrame({"id": stay_id, "source": ["north", "south"]}).to_csv(scores_path, index=False)
    (home / "withdrawn.csv").write_text(f"patient_id\n{clashing_id}\n")
    cli("purge", "--yes", "--reason", "withdrawn", "--home", home)
    episodes = Home(home).warehouse.get_current("ward/episodes").read_frame()
    for rows in (episodes, read_training_rows(home)):
        assert {f"north:{clashing_id}", f"south:{clashing_id}"} & set(rows["patient_id"]) == {
            f"south:{clashing_id}"
        }
    assert list(pd.read_csv(scores_path)["source"]) == ["south"]


def test_a_delivery_to_one_source_is_compared_on_every_row(cli, home):
    write_south(home / "south" / "later", 60, seed=2, first_id=FIRST_ID + 160)
    output = cli("run", "--home", home)
    assert "ward/north__features: unchanged" in output
    assert Home(home).warehouse.get_current("ward/south__drift").metadata["new_or_changed_patients"] == 60
    new_rows = find_training_rows(Home(home), Home(home).models.list_versions("ward")[-1]).read_frame()
    case_count, control_count = map(int, re.search(r"on (\d+) cases and (\d+) controls", output).groups())
    assert case_count + control_count == new_rows["patient_id"].nunique()


def test_the_wearable_study_needs_settings_that_suit_every_source():
    traits = [load_source_declaration(kind).traits for kind in ("ehr", "physionet2019")]
    with pytest.raises(WardwatchError, match="different defaults"):
        WearableSettings(source=["north", "south"]).resolve_common_settings(traits)
    settings = WearableSettings(source=["north", "south"], carry_minutes=[120] * 6, min_heart_rate_percent=4)
    assert settings.resolve_common_settings(traits) == settings.resolve_settings(traits[1])


def test_held_out_sites_are_bounded():
    sites = [f"many:{index}" for index in range(100) for _ in range(index + 1)]
    stays = pd.DataFrame({"site": [*sites, *["one"] * 500]})
    stays["source"] = stays["site"].str.partition(":")[0]
    held_out = list_held_out_sites(stays, np.ones(len(stays), bool))
    assert [(site.title, site.is_member.sum()) for site in held_out] == [
        ("Source many", 5050),
        ("Source one", 500),
        *((f"Site many:{index}", index + 1) for index in (99, 98, 97, 96)),
    ]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ('[studies.ards]\nsource = ["north", "south"]', "studies.ards.source: this study reads one source"),
        ('[studies.ward]\nsource = ["north", "north"]', "none twice"),
        ("[studies.ward]\nsource = []", "at least one"),
        ('[studies.ward]\nsource = ["north", "west"]', r"no \[sources.west\]"),
    ],
)
def test_invalid_source_lists_are_refused(tmp_path, study, message):
    (tmp_path / "wardwatch.toml").write_text(SOURCES + study)
    with pytest.raises(WardwatchError, match=message):
        read_config(tmp_path / "wardwatch.toml")
