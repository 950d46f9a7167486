"""Each student's marks and their reasons, from the gradebook and the autograded notebooks."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api
from sqlalchemy import select

from m269_grader.checks import spec
from m269_grader.checks.result import CheckResult, result_in, troubles_in
from m269_grader.course import notebook, state
from m269_grader.course.folder import Assignment
from m269_grader.course.names import defined_by_text
from m269_grader.course.notebook import Cell, grade_id
from m269_grader.course.receipt import Sender
from m269_grader.course.state import Standing
from m269_grader.course.submitted import Submission, submissions
from m269_grader.report.pages import number

STALE = "it hasn't been run since it arrived, or since the assignment changed"


@dataclass(frozen=True)
class Mark:
    """One cell's marks.

    Attributes:
        grade_id: The cell's.
        title: The function that it checks, or else its grade_id.
        out_of: What it is worth.
        score: What counts. None if nobody has given marks yet.
        automatic: What the grader gave.
        check: The reasons, if it is a check with a result.
        is_written: Whether a person marks it.
    """

    grade_id: str
    title: str
    out_of: float
    score: float | None
    automatic: float | None
    check: CheckResult | None
    is_written: bool


@dataclass(frozen=True)
class OwnCell:
    """A cell that the student wrote, and what went wrong when it ran."""

    grade_id: str
    source: str
    is_code: bool
    troubles: list[str]

    @property
    def functions(self) -> frozenset[str]:
        """The functions that it seems to define."""
        return defined_by_text(self.source)


@dataclass(frozen=True)
class Result:
    """All that the pages say about one student. With a `problem`, the work is ungraded."""

    student: str
    sender: Sender
    problem: str = ""
    repaired: bool = False
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    cells: list[OwnCell] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    flagged: bool = False
    is_stale: bool = False

    @property
    def status(self) -> str:
        """One of "graded", "repaired" and "ungraded"."""
        return "ungraded" if self.problem else "repaired" if self.repaired else "graded"

    @property
    def awaiting(self) -> list[Mark]:
        """The cells that nobody has marked yet."""
        return [mark for mark in self.marks if mark.score is None]

    @property
    def so_far(self) -> float:
        """The marks given until now, less any late penalty."""
        return max(0, sum(mark.score or 0 for mark in self.marks) - self.penalty)

    @property
    def total(self) -> float | None:
        """The final mark, if there is one yet."""
        return None if self.problem or self.awaiting else self.so_far


def load(assignment: Assignment, handed: Iterable[Submission] | None = None) -> list[Result]:
    """Return the results of these submissions, or else of all."""
    with assignment.course.gradebook() as gradebook:
        stored = assignment.stored(gradebook)
        grades = _rows(gradebook, stored, api.Grade, "auto_score", "manual_score", "extra_credit")
        comments = _rows(gradebook, stored, api.Comment, "manual_comment")
    titles = {
        grade_id(cell): check.function
        for cell in assignment.source["cells"]
        if (check := spec.find(cell["source"]))
    }
    return [
        _result(assignment, each, titles, grades[each.student], comments[each.student])
        for each in (submissions(assignment) if handed is None else handed)
    ]


def _rows(gradebook: Any, stored: Any, model: Any, *columns: str) -> dict[str, dict[str, Any]]:
    """Return the model's rows by student and grade_id, in one query."""
    work, handed = api.SubmittedNotebook, api.SubmittedAssignment
    query = (
        select(handed.student_id, work.flagged, work.late_submission_penalty, api.BaseCell.name)
        .add_columns(*(getattr(model, column) for column in columns))
        .select_from(model)
        .join(work, work.id == model.notebook_id)
        .join(handed, handed.id == work.assignment_id)
        .join(api.BaseCell, api.BaseCell.id == model.cell_id)
        .where(work.notebook_id == stored.id)
    )
    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in gradebook.db.execute(query):
        rows[row.student_id][row.name] = row
    return rows


def _result(
    assignment: Assignment,
    submission: Submission,
    titles: dict[str, str],
    grades: dict[str, Any],
    comments: dict[str, Any],
) -> Result:
    student, receipt = submission.student, submission.receipt
    late = ["handed in late"] if receipt.sender.late else []
    standing, work = state.standing(assignment, submission)
    ours = work["metadata"][notebook.KEY] if work else {}
    problem = receipt.problem or ours.get("problem", "")
    is_stale = standing is Standing.STALE or not (problem or grades)  # or the gradebook lost it
    if problem or is_stale or not work:
        notes = [problem or STALE, *late, *receipt.notes]
        return Result(student, receipt.sender, notes[0], notes=notes, is_stale=is_stale)
    marks = [
        _mark(cell, titles.get(grade_id(cell), grade_id(cell)), grades[grade_id(cell)])
        for cell in work["cells"]
        if grade_id(cell) in assignment.points.keys() & grades.keys()
    ]
    order = list(assignment.points)
    marks.sort(key=lambda mark: order.index(mark.grade_id))
    row = next(iter(grades.values()))
    penalty, repairs = row.late_submission_penalty or 0, ours.get("repairs", [])
    notes = [*late, *receipt.notes, *repairs]
    if penalty:
        notes.append(f"a late penalty of {number(penalty)} is taken off the total")
    if row.flagged:
        notes.append("the marks given by hand are flagged for another look")
    return Result(
        student,
        receipt.sender,
        repaired=receipt.repaired or bool(repairs),
        notes=notes,
        marks=marks,
        cells=[_own(cell) for cell in work["cells"] if _is_own(cell)],
        comments={name: c.manual_comment for name, c in comments.items() if c.manual_comment},
        penalty=penalty,
        flagged=row.flagged,
    )


def _mark(cell: Cell, title: str, grade: Any) -> Mark:
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    if score is not None:
        score += grade.extra_credit or 0
    is_check = notebook.is_check(cell)
    check = result_in(cell["outputs"]) if is_check else None
    out_of = notebook.points(cell) or 0
    return Mark(grade_id(cell), title, out_of, score, grade.auto_score, check, not is_check)


def _is_own(cell: Cell) -> bool:
    is_scratch = notebook.is_code(cell) and not notebook.is_fixed(cell)
    return notebook.is_written(cell) or (is_scratch and bool(cell["source"].strip()))


def _own(cell: Cell) -> OwnCell:
    troubles = troubles_in(cell.get("outputs", []))
    return OwnCell(grade_id(cell), cell["source"][:20_000], notebook.is_code(cell), troubles)
