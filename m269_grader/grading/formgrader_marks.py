"""Tying each mark that is given in Formgrader to the work that was on its page.

The page is sent the fingerprints of the work that it shows, and returns them with each change.
A plain course's settings never name us, so this module is also an extension of Jupyter's server.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from nbgrader.api import MissingEntry

from m269_grader.course import Course, Problem
from m269_grader.course.hand import Hand
from m269_grader.course.responses import WHOLE, Fingerprints, is_same

HEADER = "X-M269-Work"
SCRIPT = (
    '<script>$.ajaxPrefilter((_, __, request) => request.setRequestHeader("{}", "{}"));</script>'
)


def _load_jupyter_server_extension(_server: object) -> None:
    install()


@cache
def install() -> None:
    """Wrap the handlers of the page for marking by hand. No setting reaches those."""
    from nbgrader.server_extensions.formgrader import apihandlers, handlers

    _wrap(handlers.SubmissionHandler, "get", _show)
    _wrap(apihandlers.GradeHandler, "put", partial(_save, ["mark", "extra"]))
    _wrap(apihandlers.CommentHandler, "put", partial(_save, ["comment"]))
    _wrap(apihandlers.FlagSubmissionHandler, "post", _toggle_flag)


def _wrap(handler: type, method: str, ours: Callable[..., None]) -> None:
    usual = getattr(handler, method)

    @wraps(usual)
    def wrapped(self: Any, key: str) -> None:
        ours(self, key, partial(usual, self, key)) if self.current_user else usual(self, key)

    setattr(handler, method, wrapped)


def _hand(handler: Any, notebook: Any) -> Hand:
    course = Course(Path(handler.coursedir.root), handler.coursedir.config)
    if not course.folder("marking", ".", name := notebook.assignment.name).exists():
        raise Problem(f"m269 hasn't been used on {name}")  # so Formgrader is left as it is
    return Hand(course.assignment(name))


def _on_screen(handler: Any) -> Fingerprints:
    with suppress(ValueError, TypeError):
        sent = dict(json.loads(unquote(handler.request.headers.get(HEADER, ""))))
        return {str(column): str(work) for column, work in sent.items()}
    return {}


def _show(handler: Any, key: str, usual: Callable[[], None]) -> None:
    works: Fingerprints = {}
    with suppress(MissingEntry, Problem):  # before the page, which so is never the older of the two
        notebook = handler.gradebook.find_submission_notebook_by_id(key)
        works = _hand(handler, notebook).graded.of(notebook.student.id)
    usual()
    if works and handler.get_status() == 200:
        handler.write(SCRIPT.format(HEADER, quote(json.dumps(works))))


def _save(kinds: list[str], handler: Any, key: str, usual: Callable[[], None]) -> None:
    book, works = handler.gradebook, _on_screen(handler)
    usual()
    if not works or handler.get_status() != 200:
        return
    row = (book.find_comment_by_id if "comment" in kinds else book.find_grade_by_id)(key)
    with suppress(Problem):
        hand, student = _hand(handler, row.notebook), row.student.id
        column = hand.assignment.column(row.notebook.name, row.name)
        with hand.opened([student]):
            for each in {(kind, column, student) for kind in kinds} & hand.values(student).keys():
                hand.tie(each, works.get(hand.graded.columns(each)[0], "other"))


def _toggle_flag(handler: Any, key: str, usual: Callable[[], None]) -> None:
    """Let only a page that shows the new work clear a flag, as that lets the marks stand."""
    if works := _on_screen(handler):
        with suppress(MissingEntry, Problem):
            notebook = handler.gradebook.find_submission_notebook_by_id(key)
            now = _hand(handler, notebook).graded.of(notebook.student.id)
            if notebook.flagged and not is_same(now.get(WHOLE, ""), works.get(WHOLE, "")):
                handler.write(json.dumps(notebook.to_dict()))
                return
    usual()
