"""The marking page: one HTML file, whether it is served or sent to a tutor."""

import base64
import hashlib
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from m269_grader.analysis.notebook import grade_id
from m269_grader.gradebook.ledger import Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking.answers import Answers
from m269_grader.marking.offer import OTHER_WORK
from m269_grader.report import pages
from m269_grader.report.markdown import markdown

SCRIPTS = ("store.js", "page.js", "score.js", "doubts.js", "editor.js", "keys.js")


def page_state(manual: ManualMarks, answers: Answers) -> dict[str, Any]:
    """Return all that a marker can change for these answers, as the page's script holds it.

    A mark's `work`, or a comment's in `commented`, is empty unless it was given for other work.
    """
    state: dict[str, Any] = {"marks": {}, "comments": {}, "commented": {}}
    flagged, conflicts = set[str](), list[dict[str, Any]]()
    for column, to_question in answers.items():
        for student in (answer.student for answer in to_question):
            mark_key, comment_key = manual.answer_keys(column, student)
            mark, comment = manual.mark_and_comment(column, student)
            if mark.done:
                facts = {"by": manual.marker(mark_key), "work": _outdated_work(manual, mark_key)}
                state["marks"].setdefault(column, {})[student] = asdict(mark) | facts
            if comment:
                work = _outdated_work(manual, comment_key)
                state["comments"].setdefault(comment_key.column, {})[student] = comment
                state["commented"].setdefault(comment_key.column, {})[student] = work
            if manual.is_flagged(student):
                flagged.add(student)
            conflicts += map(asdict, manual.conflicts(student, column))
    rubrics = {column: asdict(manual.rubrics[column]) for column in answers}
    return state | {"rubrics": rubrics, "flags": sorted(flagged), "clashes": conflicts}


def _outdated_work(manual: ManualMarks, key: Key) -> str:
    """Return the digest of the replaced work that a mark or a comment was given for.

    It is "" if that work is still current, so the page can tell which marks need another look.
    """
    if not manual.is_outdated(key):
        return ""
    return manual.work_of(key) or OTHER_WORK


def page_questions(manual: ManualMarks, answers: Answers) -> list[dict[str, Any]]:
    """Return all that a marker reads: each question's texts, with the answers to it."""
    described = []
    for column, to_question in answers.items():
        question = manual.questions[column]
        described.append(
            {
                "column": column,
                "title": manual.assignment.title(question.stem, grade_id(question.cell)),
                "comment": question.comment,
                "prompt": markdown(question.prompt),
                "model": markdown(question.model),
                "notes": markdown(question.notes),
                "out_of": question.out_of,
                "is_check": question.is_check,
                "answers": [vars(answer) for answer in to_question],
            }
        )
    return described


def render_page(manual: ManualMarks, answers: Answers, **facts: object) -> str:
    """Return the page's HTML. `key` names its store in the browser, and a `tutor` works offline."""
    state = page_state(manual, answers)
    if "tutor" in facts:
        state["clashes"] = []  # only the served page can settle a conflict
    data = {
        "assignment": manual.assignment.name,
        "questions": page_questions(manual, answers),
        "state": state,
    }
    folder = files(__package__) / "templates"
    script = "".join((folder / name).read_text("utf-8") for name in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return pages.render(
        "mark.html", __package__, data=data | facts, script=Markup(script), digest=digest
    )
