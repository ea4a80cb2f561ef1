import pandas as pd
import pytest

from tests.web.review_sample import write_review_pages
from wardwatch.storage.answers import AnswerLog, publish_answers
from wardwatch.storage.steps import build_version
from wardwatch.storage.versions import BuildSpec


@pytest.fixture
def page_path(home):
    """The page of encounter e1, whose patient is p1."""
    write_review_pages(home)
    questions = pd.read_parquet(home.results / "ards/review/questions.parquet")
    return f"/results/ards/review/{questions.loc[questions['id'] == 'e1', 'page'].item()}"


@pytest.fixture
def submit_answer(home, create_client, page_path):
    def submit(user, choice):
        return create_client(home, user=user).post(
            page_path, data={"reviewer": user, "ards:encounter": choice}
        )

    return submit


def publish_encounters(home, **columns):
    spec = BuildSpec.from_inputs("ards/encounters", [], columns, "")
    result = build_version(
        home, home.warehouse, spec, {}, lambda step: step.save_frame(pd.DataFrame(columns))
    )
    home.warehouse.publish([result.version])


def test_answers_are_appended_by_reviewer_and_hidden_from_the_others(
    home, create_client, submit_answer, page_path
):
    for user, choice in [("alice", "yes"), ("bob", "no"), ("alice", "yes"), ("alice", "cannot tell")]:
        submit_answer(user, choice).raise_for_status()
    answer_log = AnswerLog(home, "ards")
    assert [answer.label for answer in answer_log.read_answers("alice")] == [True, None]
    assert 'value="no" checked' in create_client(home, user="bob").get(page_path).text
    assert " checked" not in create_client(home, user="carol").get(page_path).text

    publish_encounters(home, encounter_id=["e1"], patient_id=["p1"])
    rows = publish_answers(home, "ards/answers", "ards/encounters").version.read_frame()
    assert rows.dropna()[["rater", "label"]].to_numpy().tolist() == [["bob", False]]


def test_a_withdrawn_patients_answers_reach_no_table(home, submit_answer):
    submit_answer("alice", "yes")
    publish_encounters(home, encounter_id=["e2"], patient_id=["p2"])
    version = publish_answers(home, "ards/answers", "ards/encounters").version
    assert version.read_frame().empty
    assert version.metadata == {"answers": 0, "unmatched": 1}


@pytest.mark.parametrize(
    "form",
    [
        {"reviewer": "bob", "ards:encounter": "yes"},
        {"reviewer": "alice", "ards:encounter": "maybe"},
        {"reviewer": "alice", "ards:encounter": "yes", "shock:unknown": "yes"},
    ],
)
def test_a_form_that_does_not_match_its_page_saves_nothing(home, create_client, page_path, form):
    assert create_client(home, user="alice").post(page_path, data=form).status_code == 400
    assert not AnswerLog(home, "ards").read_answers()


def test_half_a_line_from_a_killed_server_is_not_an_answer(home, submit_answer):
    submit_answer("alice", "yes")
    [file] = AnswerLog(home, "ards").directory.iterdir()
    file.write_text(file.read_text() + '{"id": "e')
    submit_answer("alice", "no")
    assert [answer.label for answer in AnswerLog(home, "ards").read_answers()] == [True, False]
