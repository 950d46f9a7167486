"""Serving the marking page to this computer, and saving what it sends."""

import getpass
import json
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from jupyter_core.paths import jupyter_runtime_dir, secure_write

from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import ANY
from m269_grader.gradebook.ledger import Event
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking.answers import gather
from m269_grader.marking.marking_page import page_questions, page_state, render_page
from m269_grader.marking.page_changes import apply_change, refusing_malformed
from m269_grader.marking.twins import copy_marks_to_twins

HOST = "127.0.0.1"
MOST_BYTES = 16 << 20
MANY_STUDENTS = 500  # for so many, the whole class is read from the gradebook


class Marking:
    """One assignment's marking page and the changes that it sends, for any number of tabs."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.root, self.name = assignment, assignment.course.root, assignment.name
        self.key = files.digest(bytes(self.root.resolve()), self.name.encode())
        self.lock, self.is_fresh = threading.Lock(), True
        self._load()

    def _load(self) -> None:
        """Read the assignment, its answers and their marks afresh."""
        assignment = self.assignment.reopened()
        self.edition = _edition(ManualMarks(assignment))  # first, as grading may be going on
        self.manual, self.answers, self.results = gather(assignment)
        copy_marks_to_twins(self.manual, self.answers)

    def page(self) -> str:
        """Return the page, with any work that has been graded since the last."""
        if not self.is_fresh or self.edition != _edition(self.manual):
            self._load()
        self.is_fresh = False
        if not self.answers:
            raise Problem("There is nothing to mark until m269 grade has been run again.")
        with self.manual.opened():
            return render_page(self.manual, self.answers, key=self.key, edition=self.edition)

    def take(self, sent: bytes) -> str:
        """Save the changes that a marking page has posted, and return the reply as JSON.

        The reply lists any refusals. If the page has fallen behind other markers, it has all marks.
        If work has been graded since the page got its answers, it has those again too.
        """
        if self.edition != _edition(self.manual):
            self._load()
        with refusing_malformed("that isn't a list of changes"):
            request = json.loads(sent)
            changes = [dict(change) for change in request["changes"]]
            students = _few_students(changes)
            self.manual.ledger.read()
            has_old_answers = request.get("edition", self.edition) != self.edition
            is_behind = has_old_answers or request["seen"] != self._marks_stamp()
        if not (changes or is_behind):
            return json.dumps({"seen": request["seen"], "refused": [], "state": None})
        wants_everything = is_behind or students is None
        with self.manual.opened(None if wants_everything else students):
            refused = self._apply_all(changes)
            state = page_state(self.manual, self.answers) if wants_everything else None
        reply: dict[str, Any] = {"seen": self._marks_stamp(), "refused": refused, "state": state}
        if has_old_answers and self.answers:
            reply["edition"] = self.edition
            reply["questions"] = page_questions(self.manual, self.answers)
        return json.dumps(reply)

    def _apply_all(self, changes: list[Event]) -> list[str]:
        """Make each change that can be made, and return the reasons why the others can't."""
        refused = []
        for change in changes:
            try:
                with refusing_malformed("a change is damaged, or its question is gone"):
                    apply_change(self.manual, change, getpass.getuser())
            except Problem as cause:
                refused.append(str(cause))
        return refused

    def _marks_stamp(self) -> str:
        """Return a text that changes with any mark, whoever gives it."""
        book = self.manual.assignment.course.gradebook_file
        return f"{self.manual.ledger.size} {book.stat().st_mtime_ns if book.is_file() else ''}"


def _few_students(changes: list[Event]) -> list[str] | None:
    """Return the students whom these changes affect, or None if the whole class must be read.

    Reading only their rows from the gradebook keeps each save quick.
    """
    named = [[*change.get("students", ())] for change in changes]
    students = {str(student) for group in named for student in group}
    has_flag = any(change.get("do") == "flag" for change in changes)  # it may be raised again
    if has_flag or not all(named) or len(students) >= MANY_STUDENTS:
        return None
    return [*students]


def _edition(manual: ManualMarks) -> str:
    """Return a text that changes whenever any work is graded anew.

    By it the server knows when to reload the answers, and when an open page has old ones.
    """
    students = manual.assignment.course.those_in("autograded", ANY, manual.assignment.name)
    stamps = [(student, manual.graded.stamp(student)) for student in students]
    return files.digest(ascii(stamps).encode())


class Handler(BaseHTTPRequestHandler):
    """Answers only requests that have the token."""

    def __init__(self, marking: Marking, token: str, *args: Any) -> None:
        self.marking, self.token = marking, token
        super().__init__(*args)

    def do_GET(self) -> None:
        """Send the marking page."""
        self._reply("text/html", self.marking.page)

    def do_POST(self) -> None:
        """Save the changes that a page has sent."""
        length = self.headers.get("Content-Length", "")
        size = min(int(length), MOST_BYTES) if length.isdecimal() else 0
        self._reply("application/json", partial(self.marking.take, self.rfile.read(size)))

    def _reply(self, kind: str, make_body: Callable[[], str]) -> None:
        """Send what `make_body` returns, or else why it failed, if the request has the token."""
        given = "".join(parse_qs(urlsplit(self.path).query).get("token", []))
        status, text = HTTPStatus.FORBIDDEN, "Open the whole address that m269 mark printed."
        if secrets.compare_digest(given.encode(), self.token.encode()):
            try:
                with self.marking.lock:
                    status, text = HTTPStatus.OK, make_body()
            except (Problem, OSError) as cause:  # the page keeps its changes, and tries again
                status, text = HTTPStatus.SERVICE_UNAVAILABLE, str(cause)
        if status is not HTTPStatus.OK:
            kind = "text/plain"
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        with suppress(ConnectionError):  # the tab was closed
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any, **__: Any) -> None:
        """Keep the terminal quiet."""


def listen(marking: Marking) -> tuple[ThreadingHTTPServer, str]:
    """Return a server and its address. That is the last one's if possible, for tabs still open."""
    memo = Path(jupyter_runtime_dir()) / f"m269-mark-{marking.key}.txt"
    token, server = secrets.token_urlsafe(24), None
    with suppress(OSError, ValueError, OverflowError):
        port, token = memo.read_text("ascii").split()
        server = ThreadingHTTPServer((HOST, int(port)), partial(Handler, marking, token))
    server = server or ThreadingHTTPServer((HOST, 0), partial(Handler, marking, token))
    with suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        with secure_write(str(memo)) as file:
            file.write(f"{server.server_port} {token}")
    return server, f"http://{HOST}:{server.server_port}/?token={token}"
