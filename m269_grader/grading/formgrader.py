"""Plain messages in Formgrader, where nbgrader has only tracebacks."""

import re
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from nbgrader.apps.api import NbGraderAPI
from nbgrader.exchange.default import ExchangeReleaseFeedback

from m269_grader.course import Assignment, Course, gradebook
from m269_grader.course.folder import ANY, EXCHANGE_FILES
from m269_grader.course.submitted import submission
from m269_grader.grading.record import Entry, record

UNGRADED = "the work is ungraded"
_autograde: Callable[..., dict[str, Any]] = NbGraderAPI.autograde
_release_feedback: Callable[..., dict[str, Any]] = NbGraderAPI.release_feedback
# Formgrader's scripts write "last, first" even for one name, and call every error a traceback.
PLAINER = """<script>
new MutationObserver(() => {
  for (const each of document.querySelectorAll("td.student-name, td.student-name a, td.name a")) {
    const name = each.textContent.replace(/^(None)?, |, (None)?$/, "");
    if (!each.children.length && name !== each.textContent) each.textContent = name;
  }
  for (const each of document.querySelectorAll(".panel-danger .panel-heading")) {
    if (each.textContent === "Traceback") each.textContent = "Cause";
  }
}).observe(document.body, { childList: true, subtree: true });
</script>"""


def install() -> None:
    """Put our functions behind Formgrader's buttons and pages. No setting reaches those."""
    NbGraderAPI.autograde, NbGraderAPI.release_feedback = autograde, release_feedback
    # Only a server has this module, which is slow to import.
    pages = sys.modules.get("nbgrader.server_extensions.formgrader.base")
    if pages and not hasattr(usual := pages.BaseHandler.render, "__wrapped__"):
        pages.BaseHandler.render = wraps(usual)(lambda *a, **k: usual(*a, **k) + PLAINER)


def take_back_marks(assignment: Assignment, student: str) -> None:
    """Clear the automatic marks of earlier work, when the latest is ungraded."""
    with gradebook.opened(assignment.course) as opened:
        record(gradebook.Book(opened, assignment), [Entry(student, "", None)])


def autograde(self: Any, assignment_id: str, student_id: str, *args: Any, **options: Any) -> Any:
    """Do as nbgrader does, but for work of ours that is ungraded, give only the cause."""
    ours = Course(Path(self.coursedir.root), self.config).assignments.get(assignment_id)
    is_there = ours and ours.folder("submitted", student_id).is_dir()
    cause = submission(ours, student_id).receipt.problem if ours and is_there else ""
    if ours and cause:
        take_back_marks(ours, student_id)
    else:
        done = _autograde(self, assignment_id, student_id, *args, **options)
        causes = re.findall(rf"Exception: {UNGRADED}: (.*)", done.get("log", ""))
        if not (ours and causes):
            return done
        cause = causes[0]
    return {"success": False, "error": f"{UNGRADED.capitalize()}: {cause}. Ask for it again."}


def release_feedback(self: Any, assignment_id: str, student_id: str | None = None) -> Any:
    """Do as nbgrader does, but say plainly if no page can go back through the exchange."""
    course = Course(Path(self.coursedir.root), self.config)
    asked = [student_id] if student_id else course.those_in("submitted", ANY, assignment_id)
    if asked and _from_elsewhere(course, assignment_id, asked) == asked:
        return {"success": False, "error": _not_exchanged(asked)}
    done = _release_feedback(self, assignment_id, student_id)
    causes = re.findall(r"ExchangeError: (.*)", done.get("error", ""))
    return done | {"error": causes[-1]} if causes else done


def _from_elsewhere(course: Course, name: str, students: list[str]) -> list[str]:
    folders = {each: course.folder("submitted", each, name) for each in students}
    return [s for s in students if not all((folders[s] / f).exists() for f in EXCHANGE_FILES)]


def _not_exchanged(students: list[str]) -> str:
    who = ", ".join(students[:5]) + f" and {len(students) - 5} more" * (len(students) > 5)
    advice = "Give their pages back through the LMS, with m269 export."
    return f"The work of {who} didn't come through the exchange. {advice}"


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Leaves out work that didn't come through the exchange, and so can't go back that way."""

    def copy_files(self) -> None:
        """Release the others' pages."""
        directory = self.coursedir
        course, name = Course(Path(directory.root), self.config), directory.assignment_id
        pages = course.those_in("feedback", ANY, name)
        asked = [each for each in pages if directory.student_id in ("*", "", each)]
        if left_out := _from_elsewhere(course, name, asked):
            self.log.warning(_not_exchanged(left_out))
        before = directory.student_id_exclude
        directory.student_id_exclude = ",".join(filter(None, [before, *left_out]))
        try:
            super().copy_files()
        finally:
            directory.student_id_exclude = before
