"""Adds forms and progress to a study's stored review pages, and records the answers.

A page marks where they go with comments such as `<!--slot:progress-->`. Text from a note is escaped, so it
can never be a slot.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow.parquet as pq
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from wardwatch.storage.answers import QUESTIONS_FILE, Answer, AnswerLog
from wardwatch.storage.home import Home
from wardwatch.web.files import find_result_path
from wardwatch.web.links import get_results_path
from wardwatch.web.pages import build_page_response, build_route, load_template

INDEX_PAGE = "index"
LABEL_BY_CHOICE = {"yes": True, "no": False, "cannot tell": None}
Question = dict[str, Any]


@dataclass(frozen=True)
class Review:
    """One reviewer's view. Other reviewers' answers are not shown, so that raters stay independent."""

    reviewer: str | None
    questions_by_page: dict[str, list[Question]]
    """In the order of review. A page's first question is about the whole encounter."""
    answers: dict[tuple[str, str, str], Answer]

    @classmethod
    def from_request(cls, request: Request, home: Home) -> Review:
        study, reviewer = request.path_params["study"], _get_reviewer(request)
        questions_by_page: dict[str, list[Question]] = {}
        for row in pq.read_table(find_result_path(home, f"{study}/review/{QUESTIONS_FILE}")).to_pylist():
            questions_by_page.setdefault(row["page"].removesuffix(".html"), []).append(row)
        answers = AnswerLog(home, study).read_answers(reviewer) if reviewer else []
        return cls(reviewer, questions_by_page, {answer.key: answer for answer in answers})

    def find_choice(self, question: Question) -> str | None:
        answer = self.answers.get((question["encounter_id"], question["question"], question["id"]))
        choices = (choice for choice, label in LABEL_BY_CHOICE.items() if answer and answer.label is label)
        return next(choices, None)

    def list_pending_pages(self, after: str) -> list[str]:
        """Return the pages whose encounter has no answer, starting at the one that follows `after`."""
        pages = list(self.questions_by_page)
        start = pages.index(after) + 1 if after in pages else 0
        rotated_pages = pages[start:] + pages[:start]
        return [page for page in rotated_pages if not self.find_choice(self.questions_by_page[page][0])]


def show_review_page(request: Request, home: Home) -> Response:
    study, page = request.path_params["study"], request.path_params["page"]
    html = find_result_path(home, f"{study}/review/{page}.html").read_text(encoding="utf-8")
    if "<!--slot:" not in html:  # Written before release 0.4.0.
        return build_page_response(request, html)
    review, template = Review.from_request(request, home), load_template("review_slot.html")
    context = {
        "review": review,
        "page": page,
        "questions": review.questions_by_page.get(page, []),
        "pending_pages": review.list_pending_pages(after=page),
        "choices": LABEL_BY_CHOICE,
        "can_change_reviewer": not request.app.state.settings.user_header,
    }
    html = re.sub(
        r"<!--slot:(\w+):?(\w*)-->",
        lambda match: template.render(slot=match[1], argument=match[2], **context),
        html,
    )
    return build_page_response(request, html)


def submit_review_page(request: Request, home: Home) -> Response:
    study, page, form = request.path_params["study"], request.path_params["page"], request.state.form
    if "new_reviewer" in form:
        request.session["reviewer"] = " ".join(form["new_reviewer"].split())[:100]
        return RedirectResponse(request.url.path, 303)
    # Held from reading the questions on, so that a purge cannot end between that and the append.
    answer_log = AnswerLog(home, study)
    with answer_log.lock():
        review = Review.from_request(request, home)
        if not review.reviewer or form.get("reviewer") != review.reviewer:
            raise HTTPException(
                400, "The reviewer has changed since that page was loaded. Nothing was saved."
            )
        answer_log.append_answers(review.reviewer, _parse_answers(review, page, form))
    pending_pages = [other for other in review.list_pending_pages(after=page) if other != page]
    next_page = pending_pages[0] if pending_pages else INDEX_PAGE
    return RedirectResponse(get_results_path(study, f"review/{next_page}.html"), 303)


def _parse_answers(review: Review, page: str, form: Mapping[str, str]) -> list[Answer]:
    """Return the answers that are new or changed."""
    questions = {f"{row['question']}:{row['slot']}": row for row in review.questions_by_page.get(page, [])}
    choices = {name: choice for name, choice in form.items() if name != "reviewer"}
    if not (choices.keys() <= questions.keys() and set(choices.values()) <= LABEL_BY_CHOICE.keys()):
        raise HTTPException(400, "The questions have changed since that page was loaded. Nothing was saved.")
    return [
        Answer(**questions[name], rater=review.reviewer, label=LABEL_BY_CHOICE[choice])
        for name, choice in choices.items()
        if choice != review.find_choice(questions[name])
    ]


def _get_reviewer(request: Request) -> str | None:
    """A token names nobody, so without a proxy each reviewer gives a name."""
    if request.app.state.settings.user_header:
        return request.user.display_name
    return request.session.get("reviewer")


_PAGE_PATH = get_results_path("{study}", "review/{page}.html")
ROUTES = [build_route(_PAGE_PATH, show_review_page), build_route(_PAGE_PATH, submit_review_page, "POST")]
