"""Each student's marks and their reasons, from the gradebook and the autograded notebooks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell, Notebook, grade_id
from m269_grader.checks.result import (
    CheckResult,
    ManualReview,
    NotRun,
    RequirementResult,
    result_in,
    troubles_in,
)
from m269_grader.course import times
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import attempt_scores, state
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
CLASHING = "has two markers' versions"
ZONELESS = "it may be late, but the course has no time zone"


class Mark(NamedTuple):
    """One cell's marks."""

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
    is_outdated: bool = False  # whether that, or the comment, was for other work than this


class OwnCell(NamedTuple):
    """A cell that the student wrote, and what went wrong when it ran."""

    id: str
    grade_id: str
    source: str
    is_code: bool
    troubles: list[str]
    pictures: dict[str, Any]


@dataclass(frozen=True)
class Result:
    """All that the pages say about one student. With a `problem`, the work is ungraded."""

    student: str
    sender: Sender
    problem: str = ""
    repaired: bool = False
    own_notes: list[str] = field(default_factory=list)  # those that the student may read
    marks: list[Mark] = field(default_factory=list)
    cells: list[OwnCell] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    flagged: bool = False
    is_stale: bool = False
    work: str = ""  # a fingerprint of what was handed in
    is_another_attempt: bool = False
    seconds_late: float | None = 0  # None if that depends on a time zone that isn't known
    due: str = ""  # given if it may be late
    better: attempt_scores.Better | None = None
    outdated: list[str] = field(default_factory=list)  # each value that was given for other work
    clashes: list[str] = field(default_factory=list)  # each that markers disagree on
    works: Fingerprints = field(default_factory=dict)
    version: int = 1  # of the work, counting each that has been graded

    @property
    def label(self) -> str:
        """The student's name and id, for a list."""
        return f"{self.sender.name} ({self.student})".strip()

    @property
    def fall(self) -> str:
        """What the newest attempt loses to an earlier, if it does."""
        if not self.better:
            return ""
        then, now = self.better.marks, self.better.newest
        newest = "is ungraded" if now is None else f"has {number(now)}"
        earlier = f"attempt {self.better.number} has {number(then)} automatic marks"
        return f"{earlier}, and the newest {newest}"

    @property
    def notes(self) -> list[str]:
        """The student's notes, and then those for the staff."""
        flag = ["the marks given by hand are flagged for another look"] * self.flagged
        flag += self.outdated + self.clashes
        if self.version > 1 and any(each.is_written for each in self.marks):
            flag.append(VERSION.format(self.version - 1))  # so a typed copy tells what was marked
        holds = [
            f"{k} is left for a person to mark: {v.why}. {v.advice}".strip(". ")
            for k, v in self.held.items()
        ]
        flag += [ZONELESS] * (self.seconds_late is None) + [self.fall] * bool(self.better)
        return [*self.own_notes, *flag, *(each.replace("`", "") for each in holds)]

    @property
    def status(self) -> str:
        """One of "graded", "repaired" and "ungraded"."""
        return "ungraded" if self.problem else "repaired" if self.repaired else "graded"

    @property
    def awaiting(self) -> list[Mark]:
        """The cells that nobody has marked yet."""
        return [mark for mark in self.marks if mark.score is None]

    @property
    def held(self) -> dict[str, ManualReview]:
        """Why a person must mark each of those that is a function."""
        return {m.title: m.check.review for m in self.awaiting if m.check and m.check.review}

    @property
    def automatic(self) -> attempt_scores.Scores:
        """What the grader gave, in the columns where it did."""
        return {each.grade_id: each.automatic for each in self.marks if each.automatic is not None}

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
) -> list[Result]:
    """Return the results of these submissions, or else of all."""
    with (manual := manual or ManualMarks(assignment)).opened():
        pass
    found = [
        _result(manual, each) for each in (submissions(assignment) if handed is None else handed)
    ]
    if news := [
        event for each in found for event in manual.graded.version_events(each.student, each.works)
    ]:
        with manual.opened():
            manual.note(news)
    return [replace(each, version=len(manual.ledger.versions[each.student])) for each in found]


def _result(manual: ManualMarks, handed: Submission) -> Result:
    assignment, receipt, student = manual.assignment, handed.receipt, handed.student
    grades, seconds = manual.grades[student], manual.deadline.late.get(student, 0)
    notes = [*receipt.notes]
    if seconds or receipt.sender.late:
        notes.insert(0, f"handed in {times.span(seconds)} late" if seconds else "handed in late")
    standing, work = state.standing(assignment, handed)
    problem = "".join(map(notebook.problem, work.values())) if work else receipt.problem
    is_lost = not (problem or grades) and bool(assignment.points)
    is_stale = standing is state.Standing.STALE or is_lost
    if problem or is_stale or not work:
        notes.insert(0, problem or STALE)
        found = Result(student, receipt.sender, notes[0], own_notes=notes, is_stale=is_stale)
        return (
            found
            if is_stale
            else replace(found, better=attempt_scores.better(manual, student, receipt, None))
        )
    rows = {row.notebook_id: row for row in grades.values()}.values()
    penalty = sum(each.late_submission_penalty or 0 for each in rows)
    repairs = [note for each in work.values() for note in each["metadata"][KEY].get("repairs", [])]
    notes += repairs
    if penalty:
        notes.append(f"a late penalty of {number(penalty)} is taken off the total")
    keys = manual.outdated(student)
    marks = [
        one
        for q in manual.questions.values()
        for one in _mark(manual, q, student, work[q.stem], keys)
    ]
    own = [
        cell
        for stem, each in work.items()
        if not notebook.is_missing(each)
        for cell in _own(
            each["cells"], partial(assignment.column, stem), assignment.templates[stem]["cells"]
        )
    ]
    columns = dict.fromkeys(
        [*manual.comments[student], *(q.comment for q in manual.questions.values())]
    )
    said = {name: text for name in columns if (text := manual.comment(name, student))}
    facts = receipt.repaired or bool(repairs), notes, marks, own, said, penalty
    found = Result(student, receipt.sender, "", *facts, manual.is_flagged(student))
    is_another = len(history.attempts(receipt.history)) > 1
    better = attempt_scores.better(manual, student, receipt, found.automatic)
    found = replace(found, work=receipt.notebook, is_another_attempt=is_another, better=better)
    due = manual.deadline.in_words(student) if seconds != 0 else ""
    found = replace(found, seconds_late=seconds, due=due, works=manual.graded.fingerprints_of(work))
    outdated = [_outdated(manual, key) for key in keys]
    clashes = [*dict.fromkeys(_clash(manual, each) for each in manual.conflicts(student))]
    return replace(found, outdated=outdated, clashes=clashes)


def _outdated(manual: ManualMarks, key: Key) -> str:
    kind, column, student = key
    if kind == "comment":
        return f"the comment on {column} {OUTDATED}"
    value, automatic = (
        number(manual.values(student)[key]),
        manual.grades[student][column].auto_score,
    )
    what = f"the {value} of extra credit" if kind == "extra" else f"the {value}"
    now = (
        f" (this work earns {number(automatic)})"
        if manual.questions[column].is_check and automatic is not None
        else ""
    )
    return f"{what} for {column}{now} {OUTDATED}"


def _clash(manual: ManualMarks, clash: Conflict) -> str:
    theirs = number(manual.score(clash.column, clash.student, clash.given)) or "only a comment"
    is_agreed = clash.given == manual.given(clash.column, clash.student)
    what = "the comment on " if is_agreed else ""
    return f"{what}{clash.column} (set aside: {theirs} from {clash.by}) {CLASHING}"


def _mark(
    manual: ManualMarks, question: Question, student: str, work: Notebook, outdated: list[Key]
) -> Iterator[Mark]:
    """Yield a cell's marks."""
    name, grade = question.column, manual.grades[student].get(question.column)
    automatic = grade and grade.auto_score
    score = automatic if not grade or grade.manual_score is None else grade.manual_score
    if grade and score is not None:
        score += grade.extra_credit or 0
    title = manual.assignment.title(question.stem, grade_id(question.cell))
    for cell in [each for each in work["cells"] if grade_id(each) == grade_id(question.cell)][-1:]:
        check, out_of = result_in(cell.get("outputs", [])), notebook.points(cell) or 0
        if notebook.is_missing(work) and question.is_check:
            lost = [RequirementResult("its notebook is handed in", out_of, False)]
            check = CheckResult(title, 0, lost, NotRun.MISSING)
        is_by_hand = not question.is_check
        kind = "written answer" if notebook.is_written(cell) else "marked by hand" * is_by_hand
        by = manual.event(Key("mark", name, student)).get("by", "")
        reasons = manual.ticked(name, student), manual.comment(question.comment, student), by
        keys = [("mark", name, student), ("comment", question.comment, student)]
        is_outdated = not {*keys}.isdisjoint(outdated)
        yield Mark(
            name, title, out_of, score, automatic, check, is_by_hand, kind, *reasons, is_outdated
        )


def _own(cells: list[Cell], column: Callable[[str], str], given: list[Cell]) -> Iterator[OwnCell]:
    untouched = {cell["source"] for cell in given if not grade_id(cell)}
    task = ""  # its answer is the cells from there to the next question
    for cell in cells:
        is_code, text = notebook.is_code(cell), cell["source"][:20_000]
        if grade_id(cell):
            task = grade_id(cell) if notebook.labels(cell).get("task") else ""
        is_theirs = (is_code or task) and text.strip() and not notebook.is_locked(cell)
        if notebook.is_written(cell) or is_theirs:
            troubles = troubles_in(cell.get("outputs", []))
            if troubles or cell["source"] not in untouched:
                name, pictures = column(grade_id(cell) or task), cell.get("attachments", {})
                yield OwnCell(cell.get("id", ""), name, text, is_code, troubles, pictures)
