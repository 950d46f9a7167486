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
        student = _store_extension(assignment, student, days)
        marked = results.load(assignment, manual=manual)
        tables = write.write_all(assignment, marked) if marked else Tables([], [])
    say(f"{name} is due from {student} at {manual.deadline.in_words(student)}.")
    own = [result for result in marked if result.student == student]
    terminal.lateness(assignment, own)
    if own and not own[0].problem:
        say(f"Their mark is {terminal.total_as_text(own[0])}.")
    terminal.tables(tables, course.root, name)


def _store_extension(assignment: Assignment, student: str, days: float) -> str:
    """Put an extension into the gradebook, or with 0 days remove it. Return the student's id."""
    name = assignment.name
    with database.opened(assignment.course) as book:
        if not database.Book(book, assignment).assignment_row.duedate:
            advice = "Set one in Formgrader, or give the extension in the LMS."
            raise Problem(f"{name} has no due date in the gradebook.\n{advice}")
        student = _enrolled(book, assignment, student)
        if days or any(work.student_id == student for work in book.assignment_submissions(name)):
            with book.db.no_autoflush:  # or nbgrader's half-made rows cause warnings
                work = book.update_or_create_submission(name, student)
            work.extension = timedelta(days=days) or None
            book.db.commit()
    return student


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
        changes = grade(assignment, [handed], runner, force=False).changes
        known = handed.receipt if handed.receipt.history else known
        whole = replace(handed, receipt=replace(handed.receipt, history=known.history))
        earlier.score(assignment, [whole], runner)
        tables = write.write_all(assignment, marked := results.load(assignment, manual=manual))
    now = next(result for result in marked if result.student == student)
    terminal.listing(f"The attempts of {student}", [*_attempt_lines(manual, handed, known, now)])
    if not handed.receipt.history:
        say(f"What counts now is the copy in {assignment.folder('submitted', student)}")
    terminal.changes(changes)
    if now.flagged:
        say("Their marks given by hand are flagged for another look.")
    terminal.tables(tables, course.root, assignment.name)


def _attempt_lines(
    manual: ManualMarks, handed: Submission, known: Receipt, now: Result
) -> Iterator[str]:
    """Yield a line for each of a student's attempts, with its marks, its time and its folder."""
    assignment, student = manual.assignment, handed.student
    counted = history.counted(known.history) if handed.receipt.history else None
    scores = attempt_scores.load(assignment, student) | {handed.receipt.original: now.automatic}
    for place, sent in enumerate(history.attempts(known.history)):
        seconds_late = attempt_scores.lateness(manual, student, known, place)
        total = attempt_scores.total(manual, student, scores[sent.original], seconds_late)
        facts = [f"{number(total)} automatic marks" if scores[sent.original] else "ungraded"]
        facts.append("your copy" if sent.is_copy else sent.sender.time)
        if seconds_late or sent.sender.late:
            facts.append(f"{times.span(seconds_late)} late" if seconds_late else "late")
        facts.append(str(assignment.folder("originals", student) / sent.original))
        label = f"{place + 1} (counts)" if place == counted else place + 1
        yield f"{label}: {', '.join(filter(None, facts))}"


def _enrolled(book: api.Gradebook, assignment: Assignment, student: str) -> str:
    """Return the gradebook's id for the student who was named on the command line.

    An unknown id is refused, so that a typing error never creates a student.
    """
    known = {enrolled.id for enrolled in book.students}
    for candidate in (student, files.safe_name(student)):
        if candidate in known:
            return candidate
    advice = "Give their id from marks.csv. For a new student: nbgrader db student add ID"
    raise Problem(f"{assignment.course.root} has no student {student!r}.\n{advice}")
