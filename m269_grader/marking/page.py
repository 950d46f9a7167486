"""The marking page: one HTML file, whether it is served or sent to a tutor."""

import base64
import hashlib
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from m269_grader.checks import spec
from m269_grader.course.hand import Hand
from m269_grader.marking.answers import Answers
from m269_grader.report import pages
from m269_grader.report.markdown import markdown

SCRIPTS = ("store.js", "page.js")


def marks(hand: Hand, answers: Answers) -> dict[str, Any]:
    """Return all that a marker can change, for these answers."""
    given, comments, flags = dict[str, Any](), dict[str, Any](), set[str]()
    for column, own in answers.items():
        place = hand.questions[column].comment
        for student in (each.student for each in own):
            if (mark := hand.given(column, student)).done:
                event = hand.event(("mark", column, student))
                who = {"by": event.get("by", "Formgrader"), "work": event.get("work", "")}
                given.setdefault(column, {})[student] = asdict(mark) | who
            if text := hand.comment(place, student):
                comments.setdefault(place, {})[student] = text
            flags.update([student] * hand.is_flagged(student))
    rubrics = {column: asdict(hand.rubrics[column]) for column in answers}
    return {"marks": given, "comments": comments, "rubrics": rubrics, "flags": sorted(flags)}


def page(hand: Hand, answers: Answers, **facts: str) -> str:
    """Return the page. `key` names its store in the browser, and a `tutor` works offline."""
    questions = []
    for column, own in answers.items():
        each = hand.questions[column]
        hidden = spec.find(each.cell["source"])
        texts = {name: markdown(getattr(each, name)) for name in ("prompt", "model", "notes")}
        about = {"column": column, "title": hidden.function if hidden else column}
        about |= {"comment": each.comment}
        more = {"out_of": each.out_of, "is_check": each.is_check, "answers": [*map(vars, own)]}
        questions.append(about | texts | more)
    name = hand.assignment.name
    data = {"assignment": name, "questions": questions, "state": marks(hand, answers), **facts}
    folder = files(__package__) / "templates"
    script = "".join((folder / each).read_text("utf-8") for each in SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return pages.render("mark.html", __package__, data=data, script=Markup(script), digest=digest)
