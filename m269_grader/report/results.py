"""Each student's marks and their reasons, from the gradebook and the autograded notebooks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbgrader import api

from m269_grader.checks import spec
from m269_grader.checks.result import CheckResult, Hold, result_in, troubles_in
from m269_grader.course import KEY, Assignment, Cell, gradebook, notebook, state
from m269_grader.course.notebook import grade_id
from m269_grader.course.receipt import Sender
from m269_grader.course.submitted import Submission, submissions
from m269_grader.report.pages import number

Rows = dict[str, Any]  # of the gradebook, by grade_id
STALE = "it hasn't been run since it arrived, or since the assignment changed"


class Mark(NamedTuple):
    """One cell's marks."""

    grade_id: str  # the cell's
    title: str  # the function that it checks, or else its grade_id
    out_of: float  # what it is worth
    score: float | None  # what counts. None if nobody has given marks yet
    automatic: float | None  # what the grader gave
    check: CheckResult | None  # the reasons, if it is a check with a result
    is_written: bool  # whether a person marks it


class OwnCell(NamedTuple):
    """A cell that the student wrote, and what went wrong when it ran."""

    id: str
    grade_id: str
    source: str
    is_code: bool
    troubles: list[str]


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
    def held(self) -> dict[str, Hold]:
        """Why a person must mark each of those that is a function."""
        return {m.title: m.check.hold for m in self.awaiting if m.check and m.check.hold}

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
    with gradebook.opened(assignment.course) as opened:
        book = gradebook.Book(opened, assignment)
        grades, comments = book.rows(api.Grade), book.rows(api.Comment)
    handed = submissions(assignment) if handed is None else handed
    return [_result(assignment, s, grades[s.student], comments[s.student]) for s in handed]


def _result(assignment: Assignment, handed: Submission, grades: Rows, comments: Rows) -> Result:
    receipt = handed.receipt
    notes = ["handed in late"] * receipt.sender.late + receipt.notes
    standing, work = state.standing(assignment, handed)
    problem = notebook.problem(work) if work else receipt.problem
    is_stale = standing is state.Standing.STALE or not (problem or grades)  # or marks were lost
    if problem or is_stale or not work:
        notes.insert(0, problem or STALE)
        return Result(handed.student, receipt.sender, notes[0], notes=notes, is_stale=is_stale)
    cells = {grade_id(cell): cell for cell in work["cells"]}
    row = next(iter(grades.values()))
    penalty, repairs = row.late_submission_penalty or 0, work["metadata"][KEY].get("repairs", [])
    notes += repairs
    if penalty:
        notes.append(f"a late penalty of {number(penalty)} is taken off the total")
    if row.flagged:
        notes.append("the marks given by hand are flagged for another look")
    marked = [name for name in assignment.points if name in grades and name in cells]
    originals = {grade_id(cell): cell for cell in assignment.cells}
    marks = [_mark(originals[n], cells[n], grades[n]) for n in marked]
    holds = [(m.title, m.check.hold) for m in marks if m.score is None and m.check and m.check.hold]
    notes += [f"{name} is left for a person to mark: {h.why}".replace("`", "") for name, h in holds]
    said = {name: c.manual_comment for name, c in comments.items() if c.manual_comment}
    is_repaired = receipt.repaired or bool(repairs)
    facts = is_repaired, notes, marks, [*_own(work["cells"])], said, penalty, row.flagged
    return Result(handed.student, receipt.sender, "", *facts)


def _mark(original: Cell, cell: Cell, grade: Any) -> Mark:
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    if score is not None:
        score += grade.extra_credit or 0
    hidden, is_check = spec.find(original["source"]), notebook.is_check(cell)
    title = hidden.function if hidden else grade_id(cell)
    check, out_of = result_in(cell.get("outputs", [])), notebook.points(cell) or 0
    return Mark(grade_id(cell), title, out_of, score, grade.auto_score, check, not is_check)


def _own(cells: list[Cell]) -> Iterator[OwnCell]:
    for cell in cells:
        is_code, text = notebook.is_code(cell), cell["source"][:20_000]
        if notebook.is_written(cell) or (is_code and text.strip() and not notebook.is_fixed(cell)):
            troubles = troubles_in(cell.get("outputs", []))
            yield OwnCell(cell.get("id", ""), grade_id(cell), text, is_code, troubles)
