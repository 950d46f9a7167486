"""The commands that are about one student."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from nbgrader import api

from m269_grader.cli import terminal
from m269_grader.cli.terminal import say
from m269_grader.course import files, times
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.gradebook import attempt_scores, database
from m269_grader.gradebook.manual_marks import ManualMarks
from m269_grader.intake import history, originals, receipt, submitted
from m269_grader.intake.receipt import Receipt
from m269_grader.intake.submitted import Submission
from m269_grader.pipeline import earlier
from m269_grader.pipeline.grade import grade
from m269_grader.report import results, write
from m269_grader.report.pages import number
from m269_grader.report.results import Result
from m269_grader.report.workbook import Tables
from m269_grader.sandbox.runner import Runner

MOST_DAYS = 3650


def extend(assignment: Assignment, student: str, days: float) -> None:
    """Grant an extension, and bring the penalty and the pages up to date."""
    if not 0 <= days <= MOST_DAYS:
        raise Problem(f"--days is a number from 0 to {MOST_DAYS}, not {days:g}.")
    course, name, manual = assignment.course, assignment.name, ManualMarks(assignment)
    with course.locked():
        with database.opened(course) as book:
            database.Book(book, assignment)
            if not book.find_assignment(name).duedate:
                advice = "Set one in Formgrader, or give the extension in the LMS."
                raise Problem(f"{name} has no due date in the gradebook.\n{advice}")
            student = _enrolled(book, assignment, student)
            if days or any(
                each.student_id == student for each in book.assignment_submissions(name)
            ):
                with book.db.no_autoflush:  # or nbgrader's half-made rows cause warnings
                    work = book.update_or_create_submission(name, student)
                work.extension = timedelta(days=days) or None
                book.db.commit()
        marked = results.load(assignment, manual=manual)
        tables = write.write_all(assignment, marked) if marked else Tables([], [])
    say(f"{name} is due from {student} at {manual.deadline.in_words(student)}.")
    own = [each for each in marked if each.student == student]
    terminal.lateness(assignment, own)
    for each in (one for one in own if not one.problem):
        say(f"Their mark is {number(each.so_far)}{' so far' * bool(each.awaiting)}.")
    terminal.tables(tables, course.root, name)


def attempt(assignment: Assignment, student: str, chosen: int | None, runner: Runner) -> None:
    """List a student's attempts with their marks, after making the chosen one count."""
    course, manual = assignment.course, ManualMarks(assignment)
    runner.work_for(course)
    with course.locked():
        with database.opened(course) as book:
            student = _enrolled(book, assignment, student)
        if not (known := receipt.load(assignment.folder("originals", student))):
            raise Problem(
                f"m269 grade has collected no attempt of {student}'s at {assignment.name}."
            )
        if chosen is not None:
            if not 1 <= chosen <= (count := len(history.attempts(known.history))):
                raise Problem(f"{student} has {count} attempt(s), so there is no attempt {chosen}.")
            originals.choose(assignment, student, known, chosen - 1)
        if not (folder := assignment.folder("submitted", student)).is_dir():
            raise Problem(f"{folder} has been removed. To put an attempt back, give its number.")
        handed = submitted.submission(assignment, student)
        _, changes = grade(assignment, [handed], runner, lambda: None, force=False)
        known = handed.receipt if handed.receipt.history else known
        whole = replace(handed, receipt=replace(handed.receipt, history=known.history))
        earlier.score(assignment, [whole], runner)
        tables = write.write_all(assignment, marked := results.load(assignment, manual=manual))
    now = next(each for each in marked if each.student == student)
    terminal.listing(f"The attempts of {student}", [*_attempts(manual, handed, known, now)])
    if not handed.receipt.history:
        say(f"What counts now is the copy in {assignment.folder('submitted', student)}")
    terminal.changes(changes)
    if now.flagged:
        say("Their marks given by hand are flagged for another look.")
    terminal.tables(tables, course.root, assignment.name)


def _attempts(
    manual: ManualMarks, handed: Submission, known: Receipt, now: Result
) -> Iterator[str]:
    student, counted = handed.student, history.counted(known.history)
    marks = attempt_scores.load(manual.assignment, student) | {
        handed.receipt.original: now.automatic
    }
    for place, each in enumerate(history.attempts(known.history)):
        given, late = marks[each.original], attempt_scores.lateness(manual, student, known, place)
        total = number(attempt_scores.total(manual, student, given, late))
        facts = [
            f"{total} automatic marks" if given else "ungraded",
            "your copy" if each.is_copy else each.sender.time,
            f"{times.span(late)} late" if late else "late" * each.sender.late,
            str(manual.assignment.folder("originals", student) / each.original),
        ]
        counts = " (counts)" * (place == counted and bool(handed.receipt.history))
        yield f"{place + 1}{counts}: {', '.join(filter(None, facts))}"


def _enrolled(book: api.Gradebook, assignment: Assignment, student: str) -> str:
    """A slip in typing must not make a new student."""
    known = {each.id for each in book.students}
    if found := [each for each in (student, files.safe_name(student)) if each in known]:
        return found[0]
    advice = "Give their id from marks.csv. For a new student: nbgrader db student add ID"
    raise Problem(f"{assignment.course.root} has no student {student!r}.\n{advice}")
