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
from m269_grader.report import pages
from m269_grader.report.markdown import markdown

SCRIPTS = ("store.js", "page.js", "score.js", "doubts.js", "editor.js", "keys.js")


def marks(manual: ManualMarks, answers: Answers, *, with_clashes: bool = True) -> dict[str, Any]:
    """Return all that a marker can change, for these answers.

    A mark's `work`, or a comment's in `commented`, is empty unless it was given for other work.
    """
    state: dict[str, Any] = {each: {} for each in ("marks", "comments", "commented")}
    flags, clashes = set[str](), list[dict[str, Any]]()

    def outdated(key: Key) -> str:
        return (manual.work_of(key) or "other") if manual.is_outdated(key) else ""

    for column, own in answers.items():
        place = manual.questions[column].comment
        for student in (each.student for each in own):
            if (mark := manual.given(column, student)).done:
                key = "mark", column, student
                who = {"by": manual.marker(key), "work": outdated(key)}
                state["marks"].setdefault(column, {})[student] = asdict(mark) | who
            if text := manual.comment(place, student):
                state["comments"].setdefault(place, {})[student] = text
                state["commented"].setdefault(place, {})[student] = outdated(
                    ("comment", place, student)
                )
            flags.update([student] * manual.is_flagged(student))
            clashes += map(asdict, manual.clashes(student, column) if with_clashes else [])
    rubrics = {column: asdict(manual.rubrics[column]) for column in answers}
    return state | {"rubrics": rubrics, "flags": sorted(flags), "clashes": clashes}


def questions(manual: ManualMarks, answers: Answers) -> list[dict[str, Any]]:
    """Return all that a marker reads."""
    found = []
    for column, own in answers.items():
        each = manual.questions[column]
        texts = {name: markdown(getattr(each, name)) for name in ("prompt", "model", "notes")}
        about = {"column": column, "title": manual.assignment.title(each.stem, grade_id(each.cell))}
        about |= {"comment": each.comment}
        more = {"out_of": each.out_of, "is_check": each.is_check, "answers": [*map(vars, own)]}
        found.append(about | texts | more)
    return found


def page(manual: ManualMarks, answers: Answers, **facts: object) -> str:
    """Return the page. `key` names its store in the browser, and a `tutor` works offline."""
    state = marks(manual, answers, with_clashes="tutor" not in facts)
    data = {
        "assignment": manual.assignment.name,
        "questions": questions(manual, answers),
        "state": state,
    }
    folder = files(__package__) / "templates"
    script = "".join((folder / each).read_text("utf-8") for each in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return pages.render(
        "mark.html", __package__, data=data | facts, script=Markup(script), digest=digest
    )
