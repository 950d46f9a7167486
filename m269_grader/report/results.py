"""Each student's marks and their reasons, from the gradebook and the autograded notebooks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from m269_grader.analysis.notebook import grade_id
from m269_grader.checks.result import (
    CheckResult,
    ManualReview,
)
from m269_grader.course import times
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import attempt_scores, database
from m269_grader.gradebook.extracts import Extract, Extracts, GradedCell, OwnCell
from m269_grader.gradebook.ledger import Conflict, Key
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.gradebook.questions import Question
from m269_grader.gradebook.responses import Fingerprints
from m269_grader.gradebook.rubric import Item
from m269_grader.intake import history
from m269_grader.intake.receipt import Sender
from m269_grader.intake.submitted import Submission, submissions
from m269_grader.report.pages import number

STALE = "it hasn't been run since it arrived, or since the assignment changed"

VERSION = "the work that counts has changed {} time(s)"
OUTDATED = "was given for other work"
CONFLICTING = "has two markers' versions"
ZONELESS = "it may be late, but the course has no time zone"


class Mark(NamedTuple):
    """What one question earned a student, and why."""

    grade_id: str  # the cell's column
    title: str  # the function that it checks, or else its grade_id
    out_of: float  # what it is worth
    score: float | None  # what counts. None if nobody has given marks yet
    automatic: float | None  # what the grader gave
    check: CheckResult | None  # the reasons, if it is a check with a result
    is_written: bool  # whether a person marks it
    kind: str = ""  # what it is, if a person does
    ticked: Sequence[Item] = ()
    comment: str = ""
    by: str = ""  # who marked it, unless that was in Formgrader
    is_outdated: bool = False  # whether the mark or the comment was given for other work


@dataclass(frozen=True)
class Result:
    """All that the pages say about one student. With a `problem`, the work is ungraded.

    >>> mark = Mark("test_f", "f", out_of=4, score=3, automatic=3, check=None, is_written=False)
    >>> result = Result("s1", Sender("s1"), marks=[mark], penalty=1)
    >>> result.status, result.total
    ('graded', 2)

    Attributes:
        student: Their id in the course.
        sender: Who the LMS says they are.
        problem: Why the work is ungraded, if it is.
        repaired: Whether its file or cells had to be repaired.
        own_notes: The notes that the student may read.
        marks: One for each question.
        cells: What they wrote.
        comments: Their markers' comments, by column.
        penalty: The marks taken off for lateness.
        flagged: Whether a marker should look again.
        is_stale: Whether it is ungraded only because it has yet to be run.
        work: A fingerprint of what was handed in.
        is_another_attempt: Whether they have handed in more than one.
        seconds_late: None if that depends on a time zone that isn't known.
        due: Their due date in words, if the work may be late.
        better: An earlier attempt that has more marks.
        outdated: A note on each mark or comment that was given for other work.
        conflicts: A note on each that markers disagree on.
        fingerprints: Of their response to each question.
        version: How many versions of the work have been graded.
    """

    student: str
    sender: Sender
    problem: str = ""
    repaired: bool = False
    own_notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    cells: list[OwnCell] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    flagged: bool = False
    is_stale: bool = False
    work: str = ""
    is_another_attempt: bool = False
    seconds_late: float | None = 0
    due: str = ""
    better: attempt_scores.Better | None = None
    outdated: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    fingerprints: Fingerprints = field(default_factory=dict)
    version: int = 1

    @property
    def label(self) -> str:
        """The student's name and id, for a list."""
        return f"{self.sender.name} ({self.student})".strip()

    @property
    def better_in_words(self) -> str:
        """A sentence that compares the newest attempt with a better, earlier one, if any."""
        if not self.better:
            return ""
        then, now = self.better.marks, self.better.newest
        newest = "is ungraded" if now is None else f"has {number(now)}"
        earlier = f"attempt {self.better.number} has {number(then)} automatic marks"
        return f"{earlier}, and the newest {newest}"

    @property
    def notes(self) -> list[str]:
        """All remarks on this work for the staff, starting with those that the student may read."""
        notes = [*self.own_notes]
        if self.flagged:
            notes.append("the marks given by hand are flagged for another look")
        notes += self.outdated + self.conflicts
        if self.version > 1 and any(mark.is_written for mark in self.marks):
            notes.append(VERSION.format(self.version - 1))  # so a typed copy tells what was marked
        if self.seconds_late is None:
            notes.append(ZONELESS)
        if self.better:
            notes.append(self.better_in_words)
        for title, review in self.reviews.items():
            note = f"{title} is left for a person to mark: {review.why}. {review.advice}"
            notes.append(note.strip(". ").replace("`", ""))
        return notes

    @property
    def status(self) -> str:
        """One of "graded", "repaired" and "ungraded"."""
        return "ungraded" if self.problem else "repaired" if self.repaired else "graded"

    @property
    def awaiting(self) -> list[Mark]:
        """The cells that nobody has marked yet."""
        return [mark for mark in self.marks if mark.score is None]

    @property
    def is_explained(self) -> bool:
        """Whether the reasons for any lost marks have been worked out."""
        return all(
            mark.check.is_explained for mark in self.marks if mark.check and not mark.check.right
        )

    @property
    def reviews(self) -> dict[str, ManualReview]:
        """The reason why each unmarked check is left for a person, by the check's title."""
        return {m.title: m.check.review for m in self.awaiting if m.check and m.check.review}

    @property
    def automatic(self) -> attempt_scores.Scores:
        """The automatic marks by column, leaving out the questions that have none."""
        return {mark.grade_id: mark.automatic for mark in self.marks if mark.automatic is not None}

    @property
    def so_far(self) -> float:
        """The marks given until now, less any late penalty."""
        return max(0, sum(mark.score or 0 for mark in self.marks) - self.penalty)

    @property
    def total(self) -> float | None:
        """The final mark, if there is one yet."""
        return None if self.problem or self.awaiting else self.so_far


def load(
    assignment: Assignment,
    handed: Iterable[Submission] | None = None,
    manual: ManualMarks | None = None,
    already_read: dict[str, Extract | None] | None = None,
) -> list[Result]:
    """Return the results of these submissions, or else of all.

    Opening the manual marks brings the gradebook up to date, and each new version of a student's
    work is noted in the ledger. `already_read` has any up-to-date extracts, by student.
    """
    manual, extracts = manual or ManualMarks(assignment), Extracts(assignment)
    handed = submissions(assignment) if handed is None else handed
    known = already_read or {}
    read = [(each, known.get(each.student) or extracts.of(each)) for each in handed]
    with manual.opened():
        results = [_result(manual, submission, extract) for submission, extract in read]
        for result in results:
            manual.note(manual.graded.version_events(result.student, result.fingerprints))
    versions = manual.ledger.versions
    return [replace(result, version=len(versions[result.student])) for result in results]


def _result(manual: ManualMarks, submission: Submission, extract: Extract | None) -> Result:
    """Return one student's result: graded, ungraded for a reason, or yet to be run.

    `extract` is what was read from their autograded notebooks, or None if none are up to date.
    """
    receipt, student = submission.receipt, submission.student
    notes = [*receipt.notes]
    if seconds := manual.deadline.late.get(student):
        notes.insert(0, f"handed in {times.span(seconds)} late")
    elif receipt.sender.late:
        notes.insert(0, "handed in late")
    if problem := extract.problem if extract else receipt.problem:
        better = attempt_scores.better(manual, student, receipt, None)
        return Result(student, receipt.sender, problem, own_notes=[problem, *notes], better=better)
    is_in_gradebook = manual.grades[student] or not manual.assignment.points
    if not (extract and is_in_gradebook):
        return Result(student, receipt.sender, STALE, own_notes=[STALE, *notes], is_stale=True)
    result = _graded_result(manual, submission, extract, notes)
    return replace(result, better=attempt_scores.better(manual, student, receipt, result.automatic))


def _graded_result(
    manual: ManualMarks, submission: Submission, extract: Extract, notes: list[str]
) -> Result:
    """Return the result of work that has been graded. `notes` are those on how it arrived."""
    receipt, student = submission.receipt, submission.student
    row_for_each_notebook = {row.notebook_id: row for row in manual.grades[student].values()}
    penalty = sum(row.late_submission_penalty or 0 for row in row_for_each_notebook.values())
    notes = [*notes, *extract.repairs]
    if penalty:
        notes.append(f"a late penalty of {number(penalty)} is taken off the total")
    seconds_late, outdated = manual.deadline.late.get(student, 0), manual.outdated(student)
    conflicts = (_conflict_note(manual, conflict) for conflict in manual.conflicts(student))
    return Result(
        student,
        receipt.sender,
        repaired=receipt.repaired or bool(extract.repairs),
        own_notes=notes,
        marks=[
            _mark(manual, manual.questions[column], student, cell, outdated)
            for column, cell in extract.graded_cells.items()
        ],
        cells=extract.own_cells,
        comments=manual.comments_on(student),
        penalty=penalty,
        flagged=manual.is_flagged(student),
        work=receipt.notebook,
        is_another_attempt=len(history.attempts(receipt.history)) > 1,
        seconds_late=seconds_late,
        due="" if seconds_late == 0 else manual.deadline.in_words(student),
        outdated=[_outdated_note(manual, key) for key in outdated],
        conflicts=list(dict.fromkeys(conflicts)),
        fingerprints=extract.fingerprints,
    )


def _outdated_note(manual: ManualMarks, key: Key) -> str:
    """Say that a mark, extra credit or a comment was given for other work than is now graded."""
    kind, column, student = key
    if kind == "comment":
        return f"the comment on {column} {OUTDATED}"
    value = number(manual.values(student)[key])
    what = f"the {value} of extra credit" if kind == "extra" else f"the {value}"
    automatic = manual.grades[student][column].auto_score
    if manual.questions[column].is_check and automatic is not None:
        return f"{what} for {column} (this work earns {number(automatic)}) {OUTDATED}"
    return f"{what} for {column} {OUTDATED}"


def _conflict_note(manual: ManualMarks, conflict: Conflict) -> str:
    """Say which answer two markers disagree on, and whose version is set aside."""
    column, student = conflict.column, conflict.student
    theirs = number(manual.score(column, student, conflict.given)) or "only a comment"
    marks_agree = conflict.given == manual.given(column, student)
    what = f"the comment on {column}" if marks_agree else column
    return f"{what} (set aside: {theirs} from {conflict.by}) {CONFLICTING}"


def _mark(
    manual: ManualMarks, question: Question, student: str, cell: GradedCell, outdated: list[Key]
) -> Mark:
    """Return a student's mark for a question. One given by hand wins over the automatic one."""
    column, grade = question.column, manual.grades[student].get(question.column)
    kind = ""
    if not question.is_check:
        kind = "written answer" if cell.is_text else "marked by hand"
    mark_key, comment_key = manual.answer_keys(column, student)
    return Mark(
        grade_id=column,
        title=manual.assignment.title(question.stem, grade_id(question.cell)),
        out_of=cell.out_of,
        score=database.score(grade) if grade else None,
        automatic=grade.auto_score if grade else None,
        check=cell.check,
        is_written=not question.is_check,
        kind=kind,
        ticked=manual.ticked(column, student),
        comment=manual.comment(question.comment, student),
        by=manual.event(mark_key).get("by", ""),
        is_outdated=mark_key in outdated or comment_key in outdated,
    )
