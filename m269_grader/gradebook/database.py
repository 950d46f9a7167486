"""One assignment in nbgrader's gradebook. Its own models would take a query for each mark."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nbgrader import api
from sqlalchemy import select, true, update
from sqlalchemy.exc import DatabaseError

from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course

RowsByStudent = dict[str, dict[str, Any]]  # by student, then column
Updates = dict[Any, list[dict[str, Any]]]  # by nbgrader's model: each row's id and new values


@contextmanager
def opened(course: Course) -> Iterator[Any]:
    """Open the gradebook for a `with` block."""
    try:
        with api.Gradebook(course.directory.db_url, course.directory.course_id) as gradebook:
            yield gradebook
    except DatabaseError as error:
        advice = "Fix that"
        if "locked" in str(error.orig):
            advice = "Wait until Formgrader or nbgrader has finished with it"
        elif "full" in str(error.orig) or "I/O" in str(error.orig):
            advice = "Free some space on the disk"
        cause = f"the gradebook in {course.root} can't be used: {error.orig}"
        raise Problem(f"{cause}.\n{advice}, and run the same command again.") from None


class Book:
    """The assignment's part of an open gradebook."""

    def __init__(self, gradebook: Any, assignment: Assignment) -> None:
        self.db, self.assignment = gradebook.db, assignment
        try:
            self.notebooks = {
                stem: gradebook.find_notebook(stem, assignment.name) for stem in assignment.stems
            }
        except api.MissingEntry:
            advice = f"Run: m269 build {assignment.course.root}"
            raise Problem(f"the gradebook has no {assignment.name}. {advice}") from None

    @property
    def assignment_row(self) -> Any:
        """The gradebook's own record of the assignment, which has its id and its due date."""
        return next(iter(self.notebooks.values())).assignment

    def update(self, updates: Updates) -> None:
        """Change many rows with one statement for each model, and don't commit."""
        for model, rows in updates.items():
            self.db.execute(update(model), rows)

    def rows(self, model: Any, students: list[str] | None = None) -> RowsByStudent:
        """Return the grades or the comments, of these students or all, by student and column."""
        work, handed = api.SubmittedNotebook, api.SubmittedAssignment
        stems = {source.id: stem for stem, source in self.notebooks.items()}
        query = (
            select(model.__table__, api.BaseCell.name, handed.student_id, handed.timestamp)
            .add_columns(work.assignment_id, work.flagged, work.late_submission_penalty)
            .add_columns(work.notebook_id.label("source_id"))
            .join(work, work.id == model.notebook_id)
            .join(handed, handed.id == work.assignment_id)
            .join(api.BaseCell, api.BaseCell.id == model.cell_id)
            .where(work.notebook_id.in_(stems))
            .where(true() if students is None else handed.student_id.in_(students))
        )
        rows: RowsByStudent = defaultdict(dict)
        for row in self.db.execute(query):
            rows[row.student_id][self.assignment.column(stems[row.source_id], row.name)] = row
        return rows


def score(grade: Any) -> float | None:
    """Return the marks that count in one of the gradebook's rows, or None if it has none yet.

    A mark given by hand wins over the automatic one, and any extra credit is added.
    """
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    return None if given is None else float(given + (grade.extra_credit or 0))
