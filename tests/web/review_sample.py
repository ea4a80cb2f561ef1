"""Review pages of three encounters, written by the study's own code from small tables."""

import pandas as pd

from wardwatch.studies.ards.report.review import write_review

ENCOUNTER_IDS = ["e1", "e2", "../e3"]
CITED_TEXT = "Sepsis. <script>document.title = 'ran'</script> <!--slot:submit--> <body> \\1"
UNCITED_TEXT = "Family meeting held."


def write_review_pages(home):
    time = pd.Timestamp("2024-03-10 12:00")
    ids = pd.DataFrame({"encounter_id": ENCOUNTER_IDS, "patient_id": ["p1", "p2", "p3"]})
    cited_notes = ids.assign(note_id="cited " + ids["encounter_id"], noted_at=time, text=CITED_TEXT)
    uncited_notes = cited_notes.assign(note_id="other " + ids["encounter_id"], text=UNCITED_TEXT)
    tables = {
        "decisions": ids.assign(
            decision="ards",
            step="risk_factor",
            onset_at=time,
            severity="mild",
            is_documented=False,
            imaging_classifier="rule",
            pneumonia_classifier="rule",
        ),
        "evidence": cited_notes.assign(
            at=time, finding="sepsis", value=None, phrase="Sepsis", start=0, end=6
        ),
        "ards_gases": ids.assign(taken_at=time, pf_ratio=250, peep_cmh2o=8, is_qualifying=True),
        "ards_attending_notes": pd.concat([cited_notes, uncited_notes]),
        **dict.fromkeys(["ards_imaging_reports", "ards_echo_reports"], cited_notes.head(0)),
        **dict.fromkeys(["ards_ventilation", "report_risks"], ids.head(0)),
    }
    write_review(home.results / "ards/review", tables, imaging_cutoff=0.5, synthetic=True)
