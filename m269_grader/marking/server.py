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
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.marking import changes
from m269_grader.marking.answers import gather, share_marks
from m269_grader.marking.page import marks, page, questions

HOST = "127.0.0.1"
MOST_BYTES = 16 << 20


class Marking:
    """One assignment, for any number of tabs."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.root, self.name = assignment, assignment.course.root, assignment.name
        self.key = files.digest(bytes(self.root.resolve()), self.name.encode())
        self.lock, self.is_fresh = threading.Lock(), True
        self._load()

    def _load(self) -> None:
        assignment = self.assignment.reopened()
        self.edition = _edition(ManualMarks(assignment))  # first, as grading may be going on
        self.manual, self.answers, self.results = gather(assignment)
        share_marks(self.manual, self.answers)

    def page(self) -> str:
        """Return the page, with any work that has been graded since the last."""
        if not self.is_fresh or self.edition != _edition(self.manual):
            self._load()
        self.is_fresh = False
        if not self.answers:
            raise Problem("There is nothing to mark until m269 grade has been run again.")
        with self.manual.opened():
            return page(self.manual, self.answers, key=self.key, edition=self.edition)

    def take(self, sent: bytes) -> str:
        """Save a page's changes. If others have made some, reply with all.

        If work has been graded since the page got its answers, send those again too.
        """
        if self.edition != _edition(self.manual):
            self._load()
        refused = []
        with changes.well_formed("that isn't a list of changes"):
            request = json.loads(sent)
            wanted = [dict(each) for each in request["changes"]]
            groups = [[*each.get("students", ())] for each in wanted]
            self.manual.ledger.read()
            is_old = request.get("edition", self.edition) != self.edition
            is_behind = is_old or request["seen"] != self._stamp()
        if not (wanted or is_behind):
            return json.dumps({"seen": request["seen"], "refused": [], "state": None})
        students = [*{str(one) for each in groups for one in each}]
        is_flag = any(each.get("do") == "flag" for each in wanted)  # it may be raised again
        is_few = not (is_behind or is_flag) and all(groups) and len(students) < 500
        with self.manual.opened(students if is_few else None):
            for each in wanted:
                try:
                    with changes.well_formed("a change is damaged, or its question is gone"):
                        changes.apply(self.manual, each, getpass.getuser())
                except Problem as cause:
                    refused.append(str(cause))
            state = None if is_few else marks(self.manual, self.answers)
        reply: dict[str, Any] = {"seen": self._stamp(), "refused": refused, "state": state}
        if is_old and self.answers:
            reply |= {"edition": self.edition, "questions": questions(self.manual, self.answers)}
        return json.dumps(reply)

    def _stamp(self) -> str:
        """Return something that changes with any mark, whoever gives it."""
        book = self.manual.assignment.course.gradebook_file
        return f"{self.manual.ledger.size} {book.stat().st_mtime_ns if book.is_file() else ''}"


def _edition(manual: ManualMarks) -> str:
    """Return something that changes whenever any work is graded anew."""
    students = manual.assignment.course.those_in("autograded", ANY, manual.assignment.name)
    return files.digest(ascii([(each, manual.graded.stamp(each)) for each in students]).encode())


class Handler(BaseHTTPRequestHandler):
    """Answers only requests that have the token."""

    def __init__(self, marking: Marking, token: str, *args: Any) -> None:
        self.marking, self.token = marking, token
        super().__init__(*args)

    def do_GET(self) -> None:
        """Send the page."""
        self._reply("text/html", self.marking.page)

    def do_POST(self) -> None:
        """Take changes."""
        length = self.headers.get("Content-Length", "")
        size = min(int(length), MOST_BYTES) if length.isdecimal() else 0
        self._reply("application/json", partial(self.marking.take, self.rfile.read(size)))

    def _reply(self, kind: str, work: Callable[[], str]) -> None:
        given = "".join(parse_qs(urlsplit(self.path).query).get("token", []))
        status, text = HTTPStatus.FORBIDDEN, "Open the whole address that m269 mark printed."
        if secrets.compare_digest(given.encode(), self.token.encode()):
            try:
                with self.marking.lock:
                    status, text = HTTPStatus.OK, work()
            except (Problem, OSError) as cause:  # the page keeps its changes, and tries again
                status, text = HTTPStatus.SERVICE_UNAVAILABLE, str(cause)
        kind, body = (
            kind if status is HTTPStatus.OK else "text/plain",
            text.encode(errors="replace"),
        )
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
