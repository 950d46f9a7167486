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
from m269_grader.gradebook.ledger import Conflict, Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.responses import WHOLE, Fingerprints, is_same
from m269_grader.opening import open_assignment

HEADER = "X-M269-Work"
UNSEEN = "unseen"  # the source of a version that a page replaced without showing it
SCRIPT = (
    '<script>$.ajaxPrefilter((_, __, request) => request.setRequestHeader("{}", "{}"));</script>'
)


def _load_jupyter_server_extension(_server: object) -> None:
    """Install our handlers. Jupyter's server calls this as it loads the extension."""
    install()


@cache
def install() -> None:
    """Wrap the handlers of the page for marking by hand. No setting reaches those."""
    from nbgrader.server_extensions.formgrader import apihandlers, handlers

    _wrap(handlers.SubmissionHandler, "get", _show_page)
    _wrap(apihandlers.GradeHandler, "put", partial(_save_value, "mark"))
    _wrap(apihandlers.CommentHandler, "put", partial(_save_value, "comment"))
    _wrap(apihandlers.FlagSubmissionHandler, "post", _toggle_flag)


def _wrap(handler: type, method: str, ours: Callable[..., None]) -> None:
    """Make a handler's method call `ours` with the handler, a row's id, and the usual method."""
    usual = getattr(handler, method)

    @wraps(usual)
    def wrapped(self: Any, row_id: str) -> None:
        """Leave a visitor who isn't logged in to the usual method, which refuses them."""
        if self.current_user:
            ours(self, row_id, partial(usual, self, row_id))
        else:
            usual(self, row_id)

    setattr(handler, method, wrapped)


def _manual_marks(handler: Any, notebook: Any) -> ManualMarks:
    """Return the manual marks of a submitted notebook's assignment, if m269 has graded it."""
    course = Course(Path(handler.coursedir.root), handler.coursedir.config)
    name = notebook.assignment.name
    if not course.folder("marking", ".", name).exists():
        raise Problem(f"m269 hasn't been used on {name}")  # so Formgrader is left as it is
    return ManualMarks(open_assignment(course, name))


class Screen(NamedTuple):
    """What one of Formgrader's pages showed as it was opened.

    >>> screen = Screen("page-1", works={}, values={"mark why": _digest(2.0)})
    >>> screen.showed(Key("mark", "why", "s1"), 2.0), screen.showed(Key("mark", "how", "s1"), None)
    (True, True)
    """

    name: str  # no other page has it
    works: Fingerprints
    values: dict[str, str]  # a digest of each mark and comment, by its kind and column

    def showed(self, key: Key, value: object) -> bool:
        """Tell whether the page showed this number or text for a value, or None for a blank."""
        return self.values.get(f"{key.kind} {key.column}", _digest(None)) == _digest(value)


def _digest(value: object) -> str:
    """Return a short digest of a mark or a comment."""
    return files.digest(ascii(value).encode())


def _screen_in_request(handler: Any) -> Screen | None:
    """Return what the page that sent a request showed, if its header says so."""
    with suppress(ValueError, TypeError):
        name, works, values = json.loads(unquote(handler.request.headers.get(HEADER, "")))
        return Screen(str(name), works=_as_texts(works), values=_as_texts(values))
    return None


def _as_texts(mapping: Any) -> dict[str, str]:
    """Return a mapping that came from the browser, with every key and value as a string."""
    return {str(key): str(value) for key, value in dict(mapping).items()}


def _show_page(handler: Any, notebook_id: str, usual: Callable[[], None]) -> None:
    """Send Formgrader's page for a submission, with a script that labels its later requests.

    The label has digests of the work and marks shown, so a save from a stale page is noticed.
    """
    screen = None
    with suppress(MissingEntry, Problem):  # before the page, which so is never the older of the two
        notebook = handler.gradebook.find_submission_notebook_by_id(notebook_id)
        student = notebook.student.id
        with _manual_marks(handler, notebook).opened([student]) as manual:
            values = manual.values(student).items()
            digests = {f"{key.kind} {key.column}": _digest(value) for key, value in values}
            screen = Screen(secrets.token_hex(8), manual.graded.fingerprints(student), digests)
    usual()
    if screen and screen.works and handler.get_status() == 200:
        handler.write(SCRIPT.format(HEADER, quote(json.dumps(screen))))


def _save_value(kind: str, handler: Any, row_id: str, usual: Callable[[], None]) -> None:
    """Have Formgrader save a "mark" or a "comment", and record which work its page showed.

    `usual` is Formgrader's own handler. If the save replaces a version that the page never showed,
    that is kept as a conflict for a person to settle.
    """
    screen = _screen_in_request(handler)
    target = _find_value(kind, handler, row_id) if screen else None
    if not (screen and target):
        usual()
        return
    manual, key = target
    student = key.student
    with manual.opened([student]):
        before, held = manual.values(student), manual.conflicts(student)
        unseen = [*_unseen_versions(manual, screen, key)]
        if kind == "mark" and _is_unseen(manual, screen, key):
            _keep_an_untouched_mark(handler, screen, key, before.get(key))
    usual()
    with manual.opened([student]):
        after = manual.values(student)
        for changed in (other for other in after if after[other] != before.get(other)):
            work = screen.works.get(manual.graded.columns(changed)[0], "other")
            manual.tie(changed, work, page=screen.name)
        if after.get(key) != before.get(key):
            for conflict in unseen:
                manual.hold(conflict)
        for conflict in held:
            if conflict not in manual.conflicts(student):
                manual.settle(conflict, on=False)  # Formgrader never showed that version


def _find_value(kind: str, handler: Any, row_id: str) -> tuple[ManualMarks, Key] | None:
    """Return the manual marks and the key for a row of the gradebook, if m269 has graded it."""
    book = handler.gradebook
    find_row = book.find_comment_by_id if kind == "comment" else book.find_grade_by_id
    with suppress(MissingEntry, Problem):
        row = find_row(row_id)
        manual = _manual_marks(handler, row.notebook)
        column = manual.assignment.column(row.notebook.name, row.name)
        return manual, Key(kind, column, row.student.id)
    return None


def _keep_an_untouched_mark(handler: Any, screen: Screen, key: Key, stored: float | None) -> None:
    """Put the stored mark into a request whose own mark is only what its page first showed.

    With any extra credit, a page sends its mark too, though that may be out of date.
    """
    sent = handler.get_json_body()
    with suppress(ValueError, TypeError, KeyError):
        score = None if sent["manual_score"] is None else float(sent["manual_score"])
        if screen.showed(key, score):
            handler.request.body = json.dumps(sent | {"manual_score": stored}).encode()


def _is_unseen(manual: ManualMarks, screen: Screen, key: Key) -> bool:
    """Tell whether a mark or a comment was changed elsewhere after this Formgrader page opened."""
    value, tie = manual.values(key.student).get(key), manual.ledger.ties.get(key, {})
    is_own = not manual.event(key) and (value is None or tie.get("page") == screen.name)
    return not (is_own or screen.showed(key, value))


def _unseen_versions(manual: ManualMarks, screen: Screen, changed: Key) -> Iterator[Conflict]:
    """Yield the marks and comments given elsewhere that a save in Formgrader would override.

    Its page never showed them, so each comes as a conflict for a person to settle.
    """
    student = changed.student
    for column in manual.questions.keys() & manual.graded.columns(changed):
        unseen_keys = [
            key
            for key in manual.answer_keys(column, student)
            if _is_unseen(manual, screen, key) and not manual.is_outdated(key)
        ]
        mark, comment = manual.mark_and_comment(column, student)
        is_held = any(conflict.source == UNSEEN for conflict in manual.conflicts(student, column))
        if unseen_keys and (mark.done or comment) and not is_held:
            yield Conflict(
                id=secrets.token_hex(8),
                column=column,
                student=student,
                by=manual.marker(unseen_keys[0]),
                given=mark,
                comment=comment,
                work=manual.graded.fingerprints(student)[column],
                source=UNSEEN,
            )


def _toggle_flag(handler: Any, notebook_id: str, usual: Callable[[], None]) -> None:
    """Toggle Formgrader's flag on a notebook, unless a page with older work would clear it.

    Clearing the flag accepts the marks as right for the newest work, so the marker must see that.
    """
    if screen := _screen_in_request(handler):
        with suppress(MissingEntry, Problem):
            notebook = handler.gradebook.find_submission_notebook_by_id(notebook_id)
            current = _manual_marks(handler, notebook).graded.fingerprints(notebook.student.id)
            shows_current = is_same(current.get(WHOLE, ""), screen.works.get(WHOLE, ""))
            if notebook.flagged and not shows_current:
                handler.write(json.dumps(notebook.to_dict()))
                return
    usual()
