"""Tying each mark that is given in Formgrader to the work that was on its page.

The page is sent the fingerprints of the work and the marks that it shows, and returns them with
each change.
A plain course's settings never name us, so this module is also an extension of Jupyter's server.
"""

import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from nbgrader.api import MissingEntry

from m269_grader.course import files
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.gradebook.ledger import Clash, Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import WHOLE, Fingerprints, is_same
from m269_grader.opening import open_assignment

HEADER = "X-M269-Work"
UNSEEN = "unseen"  # the source of a version that a page replaced without showing it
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
    _wrap(apihandlers.GradeHandler, "put", partial(_save, "mark"))
    _wrap(apihandlers.CommentHandler, "put", partial(_save, "comment"))
    _wrap(apihandlers.FlagSubmissionHandler, "post", _toggle_flag)


def _wrap(handler: type, method: str, ours: Callable[..., None]) -> None:
    usual = getattr(handler, method)

    @wraps(usual)
    def wrapped(self: Any, key: str) -> None:
        ours(self, key, partial(usual, self, key)) if self.current_user else usual(self, key)

    setattr(handler, method, wrapped)


def _manual_marks(handler: Any, notebook: Any) -> ManualMarks:
    course = Course(Path(handler.coursedir.root), handler.coursedir.config)
    if not course.folder("marking", ".", name := notebook.assignment.name).exists():
        raise Problem(f"m269 hasn't been used on {name}")  # so Formgrader is left as it is
    return ManualMarks(open_assignment(course, name))


class Screen(NamedTuple):
    """What a page showed as it was opened."""

    name: str  # no other page has it
    works: Fingerprints
    values: Fingerprints  # of each mark and comment, by its kind and column

    def had(self, key: Key, value: object) -> bool:
        """Tell whether it showed that value."""
        return self.values.get(" ".join(key[:2]), _digest(None)) == _digest(value)


def _digest(value: object) -> str:
    return files.digest(ascii(value).encode())


def _on_screen(handler: Any) -> Screen | None:
    with suppress(ValueError, TypeError):
        name, *parts = json.loads(unquote(handler.request.headers.get(HEADER, "")))
        return Screen(
            str(name), *({str(k): str(v) for k, v in dict(each).items()} for each in parts)
        )
    return None


def _show(handler: Any, key: str, usual: Callable[[], None]) -> None:
    screen = None
    with suppress(MissingEntry, Problem):  # before the page, which so is never the older of the two
        notebook = handler.gradebook.find_submission_notebook_by_id(key)
        with _manual_marks(handler, notebook).opened([student := notebook.student.id]) as manual:
            values = {" ".join(k[:2]): _digest(v) for k, v in manual.values(student).items()}
            screen = Screen(secrets.token_hex(8), manual.graded.of(student), values)
    usual()
    if screen and screen.works and handler.get_status() == 200:
        handler.write(SCRIPT.format(HEADER, quote(json.dumps(screen))))


def _save(kind: str, handler: Any, key: str, usual: Callable[[], None]) -> None:
    """Save a mark with its extra credit, or a comment, and tie whatever changes to the work."""
    book, manual = handler.gradebook, None
    if screen := _on_screen(handler):
        with suppress(MissingEntry, Problem):
            row = (book.find_comment_by_id if kind == "comment" else book.find_grade_by_id)(key)
            manual = _manual_marks(handler, row.notebook)
    if not (screen and manual):
        usual()
        return
    place = kind, manual.assignment.column(row.notebook.name, row.name), row.student.id
    with manual.opened([student := place[2]]):
        before, unseen = manual.values(student), [*_unseen(manual, screen, place)]
        held = manual.clashes(student)
        if kind == "mark" and _is_unseen(manual, screen, place):
            _keep_an_untouched_mark(handler, screen, place, before.get(place))
    usual()
    with manual.opened([student]):
        after = manual.values(student)
        for each in (one for one in after if after[one] != before.get(one)):
            work = screen.works.get(manual.graded.columns(each)[0], "other")
            manual.tie(each, work, page=screen.name)
        for clash in unseen if after.get(place) != before.get(place) else []:
            manual.hold(clash)
        for clash in (each for each in held if each not in manual.clashes(student)):
            manual.settle(clash, on=False)  # Formgrader never showed that version


def _keep_an_untouched_mark(handler: Any, screen: Screen, key: Key, now: float | None) -> None:
    """With any extra credit, a page sends its mark too, though that may be out of date."""
    sent = handler.get_json_body()
    with suppress(ValueError, TypeError, KeyError):
        if screen.had(key, None if sent["manual_score"] is None else float(sent["manual_score"])):
            handler.request.body = json.dumps(sent | {"manual_score": now}).encode()


def _is_unseen(manual: ManualMarks, screen: Screen, key: Key) -> bool:
    """Tell whether a value has come from elsewhere, since the page was opened."""
    value, tie = manual.values(key[2]).get(key), manual.ledger.ties.get(key, {})
    is_own = not manual.event(key) and (value is None or tie.get("page") == screen.name)
    return not (is_own or screen.had(key, value))


def _unseen(manual: ManualMarks, screen: Screen, place: Key) -> Iterator[Clash]:
    """Yield the versions that a change there would replace, or be mixed with, unseen."""
    student = place[2]
    for column in manual.questions.keys() & manual.graded.columns(place):
        keys = [("mark", column, student), ("comment", manual.questions[column].comment, student)]
        new = [k for k in keys if _is_unseen(manual, screen, k) and not manual.is_outdated(k)]
        given, comment = manual.given(column, student), manual.comment(*keys[1][1:])
        is_held = any(each.source == UNSEEN for each in manual.clashes(student, column))
        if new and (given.done or comment) and not is_held:
            by, work = manual.marker(new[0]), manual.graded.of(student)[column]
            name = secrets.token_hex(8)
            yield Clash(name, column, student, by, given, comment, work, source=UNSEEN)


def _toggle_flag(handler: Any, key: str, usual: Callable[[], None]) -> None:
    """Let only a page that shows the new work clear a flag, as that lets the marks stand."""
    if screen := _on_screen(handler):
        with suppress(MissingEntry, Problem):
            notebook = handler.gradebook.find_submission_notebook_by_id(key)
            now = _manual_marks(handler, notebook).graded.of(notebook.student.id)
            if notebook.flagged and not is_same(now.get(WHOLE, ""), screen.works.get(WHOLE, "")):
                handler.write(json.dumps(notebook.to_dict()))
                return
    usual()
