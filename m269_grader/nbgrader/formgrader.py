"""Formgrader's buttons and lists, made to do as `m269` does, with plain messages."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from nbgrader.apps.api import NbGraderAPI
from nbgrader.exchange.default import ExchangeReleaseFeedback

from m269_grader.analysis import notebook
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import ANY, EXCHANGE_FILES, Course
from m269_grader.gradebook import database, state
from m269_grader.gradebook.record import Entry, record
from m269_grader.intake.submitted import submission
from m269_grader.nbgrader import formgrader_marks
from m269_grader.opening import open_built
from m269_grader.pipeline.grade import grade
from m269_grader.report import results
from m269_grader.report.results import STALE
from m269_grader.report.write import write_one_page
from m269_grader.sandbox.runner import Runner

UNGRADED = "the work is ungraded"
_autograde: Callable[..., dict[str, Any]] = NbGraderAPI.autograde
_generate_feedback: Callable[..., dict[str, Any]] = NbGraderAPI.generate_feedback
_autograded_students: Callable[..., set[str]] = NbGraderAPI.get_autograded_students
_notebook_submissions: Callable[..., list[dict[str, Any]]] = NbGraderAPI.get_notebook_submissions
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
    NbGraderAPI.generate_feedback = generate_feedback
    NbGraderAPI.get_autograded_students = autograded_students
    NbGraderAPI.get_notebook_submissions = notebook_submissions
    # Only a server has this module, which is slow to import.
    pages = sys.modules.get("nbgrader.server_extensions.formgrader.base")
    if pages and not hasattr(usual := pages.BaseHandler.render, "__wrapped__"):
        pages.BaseHandler.render = wraps(usual)(lambda *a, **k: usual(*a, **k) + PLAINER)
        formgrader_marks.install()


def take_back_marks(assignment: Assignment, student: str) -> None:
    """Clear the automatic marks of earlier work, when the latest is ungraded."""
    with database.opened(assignment.course) as opened:
        record(database.Book(opened, assignment), [Entry(student, "", None)])


def _ours(api: Any, name: str) -> Assignment | None:
    """Return the assignment of that name in Formgrader's course, if `m269 build` made it."""
    return open_built(Course(Path(api.coursedir.root), api.config), name)


@contextmanager
def _leaving_out(directory: Any, students: Iterable[str]) -> Iterator[None]:
    """Within the block, have nbgrader pass over these students too."""
    before = directory.student_id_exclude
    directory.student_id_exclude = ",".join(filter(None, [before, *students]))
    try:
        yield
    finally:
        directory.student_id_exclude = before


def _why_ungraded(assignment: Assignment, student: str) -> str:
    """Return why the work that a student last handed in has no marks, if it has none."""
    handed = submission(assignment, student)
    if handed.receipt.problem:
        return handed.receipt.problem
    _, work = state.standing(assignment, handed)
    return "".join(map(notebook.problem, work.values())) if work else STALE


def autograde(self: Any, assignment_id: str, student_id: str, *args: Any, **options: Any) -> Any:
    """Grade work of ours as `m269 grade` does, whatever its file is called."""
    if not ((ours := _ours(self, assignment_id)) and ours.folder("submitted", student_id).is_dir()):
        return _autograde(self, assignment_id, student_id, *args, **options)
    try:
        with ours.course.locked(), Runner(jobs=1, course=ours.course) as runner:
            runner.work_for(ours.course)
            handed = submission(ours, student_id)
            grade(ours, [handed], runner, force=True)
            [result] = results.load(ours, [handed])
    except Problem as problem:
        return {"success": False, "error": str(problem)}
    if result.problem:
        return {
            "success": False,
            "error": f"{UNGRADED.capitalize()}: {result.problem}. Ask for it again.",
        }
    return {"success": True, "log": "\n".join([f"{student_id} is {result.status}.", *result.notes])}


def generate_feedback(
    self: Any, assignment_id: str, student_id: str | None = None, force: bool = True
) -> Any:
    """Write feedback as nbgrader does, but give our ungraded work a page that says why."""
    if not (ours := _ours(self, assignment_id)):
        return _generate_feedback(self, assignment_id, student_id, force)
    everyone = ours.course.those_in("submitted", ANY, assignment_id)
    asked = [student for student in everyone if student_id in (None, student)]
    causes = {student: cause for student in asked if (cause := _why_ungraded(ours, student))}
    for student, cause in causes.items():
        if cause != STALE:
            take_back_marks(ours, student)
        write_one_page(ours, student)
    done = {"success": True, "log": ""}
    if not causes or len(causes) < len(asked):
        with _leaving_out(self.coursedir, causes):
            done = _generate_feedback(self, assignment_id, student_id, force)
    said = [f"The page of {who} says that {UNGRADED}: {why}." for who, why in causes.items()]
    return done | {"log": "\n".join([*said, str(done.get("log", ""))]).strip()}


def autograded_students(self: Any, assignment_id: str) -> set[str]:
    """Return nbgrader's set of autograded students, without those whose work is ungraded."""
    found, ours = _autograded_students(self, assignment_id), _ours(self, assignment_id)
    return {student for student in found if not (ours and _why_ungraded(ours, student))}


def notebook_submissions(self: Any, assignment_id: str, notebook_id: str) -> list[dict[str, Any]]:
    """List the work to mark by hand as nbgrader does, without work of ours that is ungraded."""
    found = _notebook_submissions(self, assignment_id, notebook_id)
    ours = _ours(self, assignment_id)
    return [row for row in found if not ours or _why_ungraded(ours, row["student"]) in ("", STALE)]


def release_feedback(self: Any, assignment_id: str, student_id: str | None = None) -> Any:
    """Release feedback as nbgrader does, but say plainly if none can go by the exchange."""
    course = Course(Path(self.coursedir.root), self.config)
    asked = [student_id] if student_id else course.those_in("submitted", ANY, assignment_id)
    if asked and _from_elsewhere(course, assignment_id, asked) == asked:
        return {"success": False, "error": _not_exchanged(asked)}
    done = _release_feedback(self, assignment_id, student_id)
    causes = re.findall(r"ExchangeError: (.*)", done.get("error", ""))
    return done | {"error": causes[-1]} if causes else done


def _from_elsewhere(course: Course, name: str, students: list[str]) -> list[str]:
    """Return those of these students whose work didn't come through nbgrader's exchange."""
    folders = {student: course.folder("submitted", student, name) for student in students}
    return [s for s in students if not all((folders[s] / f).exists() for f in EXCHANGE_FILES)]


def _not_exchanged(students: list[str]) -> str:
    """Say that these students' pages can't go back through the exchange."""
    who = ", ".join(students[:5])
    if len(students) > 5:
        who += f" and {len(students) - 5} more"
    advice = "Give their pages back through the LMS, with m269 export."
    return f"The work of {who} didn't come through the exchange. {advice}"


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Leaves out work that didn't come through the exchange, and so can't go back that way."""

    def copy_files(self) -> None:
        """Release the pages of the students who used the exchange, and warn of the others."""
        directory = self.coursedir
        course, name = Course(Path(directory.root), self.config), directory.assignment_id
        pages = course.those_in("feedback", ANY, name)
        asked = [student for student in pages if directory.student_id in ("*", "", student)]
        if left_out := _from_elsewhere(course, name, asked):
            self.log.warning(_not_exchanged(left_out))
        with _leaving_out(directory, left_out):
            super().copy_files()
