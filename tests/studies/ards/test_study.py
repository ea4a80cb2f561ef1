"""The study through the command line: the demo, a hospital's export, and Open-i reports alone."""

import json
import tarfile

import pandas as pd
import pytest

from wardwatch.sources.ehr.templates import write_tables
from wardwatch.storage.answers import Answer, AnswerLog
from wardwatch.storage.home import Home
from wardwatch.studies.ards.berlin.decision import DecisionStep
from wardwatch.studies.ards.demo import ENCOUNTER_COUNT
from wardwatch.studies.ards.report.review import split_highlights
from wardwatch.studies.ards.synthetic.hospital import generate_hospital
from wardwatch.studies.ards.synthetic.reports import write_reports


def read_result(home, name):
    return pd.read_csv(home / f"results/ards/{name}.csv", dtype={"encounter_id": str})


def read_metrics(home):
    return json.loads((home / "results/ards/metrics.json").read_text())


def test_demo_reaches_every_expected_step(demo):
    expected_steps = {
        key: step for key, step in generate_hospital(ENCOUNTER_COUNT).expected_steps.items() if step
    }
    steps = read_result(demo("ards"), "decisions").set_index("encounter_id")["step"]
    assert set(steps.index) == set(expected_steps)
    assert set(steps) == set(DecisionStep)
    # The classifiers are trained on labels with injected errors, and may repeat a few.
    assert (steps == pd.Series(expected_steps)).mean() > 0.95


def test_the_demo_compares_models_cohorts_and_raters(demo):
    home = demo("ards")
    assert read_metrics(home)["synthetic"]
    assert read_metrics(home)["classifiers"] == {
        "bilateral_opacities": "marked_terms",
        "pneumonia": "marked_terms",
    }
    assert len(read_result(home, "imaging_models")) == 6
    cohorts = read_result(home, "imaging_cohorts")[["trained_on", "tested_on"]].to_numpy().tolist()
    assert ["openi", "mimic3"] in cohorts
    assert ["mimic3", "mimic3"] not in cohorts
    raters = read_result(home, "imaging_raters")
    assert (raters["texts"] * raters["disagreement"]).sum() / raters["texts"].sum() == pytest.approx(
        0.11, abs=0.04
    )


def test_the_demo_compares_the_rules_with_labels(demo):
    counts = read_result(demo("ards"), "rule_agreement").set_index(["question", "first_rater"])
    # Each scenario occurs 12 times, with one echo report and two notes.
    assert counts.loc["low_ejection_fraction", True].tolist() == [24, 0, 1]
    assert counts.loc["cardiac_arrest", True].tolist() == [24, 0, 1]
    assert counts.loc[("shock", False), "rule_yes"] == 0
    sheet = read_result(demo("ards"), "review/labels")
    assert {"shock", "cardiac_arrest", "hypertrophy", "bypass"} <= set(sheet["question"])


def test_scoring_repeats_the_decisions(demo_copy, cli, tmp_path):
    home = demo_copy("ards")
    cli("score", "ards", home / "data/mimic3", "--home", home, "--out", tmp_path / "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv", dtype={"id": str}).set_index("id")
    decisions = read_result(home, "decisions").set_index("encounter_id")
    assert len(scores) == ENCOUNTER_COUNT
    assert (scores.loc[decisions.index, "step"] == decisions["step"]).mean() > 0.95
    assert set(scores.drop(decisions.index)["decision"]) == {"not_in_cohort"}
    assert (scores["risk"] == 1).equals(scores["decision"] == "ards")


SCRIPT_INJECTION = '<script>alert("quokka")</script>'
STAYS = ["../sepsis", "bnp", "nt_probnp", "dated", "errors", "open"]


@pytest.fixture(scope="module")
def hospital(cli, tmp_path_factory):
    home = tmp_path_factory.mktemp("hospital")
    gas = "2024-03-10 12:00"
    stays = pd.DataFrame({"stay_id": STAYS, "patient_id": STAYS, "age_years": 60})
    values = [
        (stay, name, value) for stay in STAYS for name, value in {"pao2": 90, "fio2": 0.6, "peep": 5}.items()
    ]
    values += [("bnp", "bnp", 400), ("nt_probnp", "nt_probnp", 400)]
    notes = [(stay, "imaging_report", gas, None, "Bilateral infiltrates.") for stay in STAYS]
    notes += [
        # Enough that the quoted, multi-line note lies beyond what a reader samples to find the format.
        *[("errors", "physician_note", gas, None, "Stable.")] * 30_000,
        ("../sepsis", "physician_note", gas, "", f'{SCRIPT_INJECTION} Said "ill", with\nsepsis.'),
        ("errors", "physician_note", gas, "1", "Sepsis."),
        # The window opens at noon on the 9th, so this counts only if it is placed at the end of its day.
        ("dated", "physician_note", "2024-03-09", None, "Sepsis."),
    ]
    tables = {
        "stays": stays.assign(
            admitted_at="2024-03-08 08:00", discharged_at=["2024-03-20 08:00"] * 5 + [None]
        ),
        "devices": stays[["stay_id"]].assign(kind="invasive_ventilation", started_at="2024-03-10 08:00"),
        "measurements": pd.DataFrame(values, columns=["stay_id", "variable", "value"]).assign(
            taken_at=gas, unit=["mmHg" if name == "pao2" else None for _, name, _ in values]
        ),
        "notes": pd.DataFrame(notes, columns=["stay_id", "category", "written_at", "is_error", "text"]),
    }
    write_tables(home / "export", tables)
    (home / "wardwatch.toml").write_text('[sources.ehr]\npath = "export"\n[studies.ards]\nsource = "ehr"\n')
    (home / "output.txt").write_text(cli("run", "ards", "--home", home))
    return home


def test_an_export_without_labels_is_decided_by_the_rules(hospital):
    decisions = read_result(hospital, "decisions").set_index("encounter_id")
    assert decisions["step"].to_dict() == {
        "../sepsis": "risk_factor",
        "bnp": "natriuretic_peptide",
        "nt_probnp": "no_cardiac_explanation",
        "dated": "risk_factor",
        "errors": "no_cardiac_explanation",
        "open": "no_cardiac_explanation",
    }
    onset = decisions.loc["dated", ["onset_at", "severity", "imaging_classifier", "pneumonia_classifier"]]
    assert onset.tolist() == ["2024-03-10 12:00:00", "moderate", "rule", "rule"]
    counts = read_result(hospital, "notes").set_index("category").loc["physician_note"]
    assert counts.to_dict() == {"notes": 30_003, "excluded_as_errors": 1, "dated_only": 1}


def test_note_is_escaped_and_appears_only_on_its_review_page(hospital):
    files = [path for path in hospital.rglob("*") if path.is_file() and path.suffix != ".parquet"]
    matching_paths = [path for path in files if "export" not in path.parts and b"quokka" in path.read_bytes()]
    assert {path.parent.name for path in matching_paths} == {"review"}
    page = matching_paths[0].read_text()
    assert "<script>" not in page
    assert "Said &#34;ill&#34;, with\n<mark>sepsis</mark>." in page


def test_review_sheet_is_read_as_labels_except_for_the_open_stay(hospital, cli):
    sheet = pd.read_csv(hospital / "results/ards/review/labels.csv", dtype=str)
    sheet["label"] = sheet["encounter_id"].map({"bnp": "no", "errors": "no"}).fillna("yes")
    # One answer comes from the review page instead.
    sheet[sheet["id"] != "bnp"].to_csv(hospital / "labels.csv", index=False)
    answer = Answer(id="bnp", question="ards", label=False, rater="A", encounter_id="bnp", patient_id="bnp")
    AnswerLog(Home(hospital), "ards").append_answers("A", [answer])
    with (hospital / "wardwatch.toml").open("a") as config:
        config.write('labels = "labels.csv"\n')
    cli("run", "ards", "--home", hospital)
    assert read_result(hospital, "confusion")[["positive", "negative"]].to_numpy().tolist() == [
        [3, 0],
        [1, 1],
    ]
    assert 'href="review/index.html"' in (hospital / "results/ards/report.html").read_text()
    assert 'href="ards/review/index.html"' in (hospital / "results/index.html").read_text()
    assert read_metrics(hospital)["headline"]["false_positive_rate"] == 0.5
    training_patient_ids = Home(hospital).warehouse.get_current("ards/labels").read_frame()["patient_id"]
    assert set(sheet["patient_id"]) - set(training_patient_ids) == {"open"}
    assert "50%" not in (hospital / "results/ards/report.html").read_text().partition("<body>")[2]


def test_overlapping_highlights_keep_every_character_once():
    segments = split_highlights("abcdefg", [(3, 5), (1, 4), (2, 3)])
    assert "".join(text.upper() if is_marked else text for text, is_marked in segments) == "aBCDEfg"


def test_openi_alone_trains_the_classifier_and_scores_each_report(cli, tmp_path):
    home = tmp_path / "home"
    write_reports(home / "reports.tgz", 150)
    study = '[studies.ards]\nsource = "openi"\ntraining = { compare = false, trials = 2 }\n'
    (home / "wardwatch.toml").write_text(f'[sources.openi]\npath = "reports.tgz"\n{study}')
    cli("run", "--home", home)
    assert read_metrics(home)["headline"]["imaging_auroc"] > 0.85

    write_reports(tmp_path / "new.tgz", 40, seed=1)
    with tarfile.open(tmp_path / "new.tgz") as archive:
        reports = {
            member.name.split("/")[1]: archive.extractfile(member).read().decode() for member in archive
        }
    (tmp_path / "new").mkdir()
    for name, report in reports.items():
        (tmp_path / "new" / name).write_text(report.replace("major>", "ignored>"))
    (tmp_path / "new/blank.xml").write_text("<eCitation><Abstract/></eCitation>")
    cli("score", "ards", tmp_path / "new", "--home", home, "--out", tmp_path / "scores.csv")
    risks = pd.read_csv(tmp_path / "scores.csv", dtype={"id": str}).set_index("id")["risk"]
    coded = pd.Series({name.removesuffix(".xml"): "/bilateral" in report for name, report in reports.items()})
    assert pd.isna(risks.pop("blank"))
    assert ((risks[coded.index] > 0.5) == coded).mean() > 0.85
