"""`m269 grade`: the steps from a download to the pages, and what is printed about them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from m269_grader.cli import terminal
from m269_grader.cli.terminal import listing, say
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.intake import originals
from m269_grader.intake.submitted import Submission
from m269_grader.lms.collect import collect
from m269_grader.opening import open_assignment
from m269_grader.pipeline import earlier
from m269_grader.pipeline.grade import EXPLAINING, grade
from m269_grader.report import results, summary, write
from m269_grader.report.results import Result
from m269_grader.sandbox.runner import Runner
from m269_grader.sandbox.student import confinement

OUTDATED = "Left out, because your copy or choice stands, or the course has a newer attempt"
UNDATED = "Their times can't be read, so none is newest or late. Download again in English"


def run(
    course: Course,
    name: str,
    source: Path | None,
    runner: Runner,
    slip_credit: float | None = None,
    *,
    force: bool = False,
    follow_through: bool | None = None,
) -> list[Result]:
    """Collect the submissions in `source`, grade what has changed, and write the pages."""
    assignment = open_assignment(course, name)
    runner.work_for(course, source)
    with course.locked():
        assignment.check_options(slip_credit, follow_through)
        for line in assignment.prepare():
            say(line)
        if source:
            _collect(assignment, source)
        if not (handed := originals.up_to_date_submissions(assignment)):
            advice = "Name a zip or a folder of them."
            raise Problem(f"{course.root} has no submissions for {name}. {advice}")
        if slip_credit is not None:
            assignment.remember(slip_credit=slip_credit)
        if follow_through is not None and assignment.whole_cells:
            assignment.remember(follow_through=follow_through)
        if assignment.follows_through:
            say("With --follow-through, a test keeps its marks if only an earlier answer fails it.")
        if share := assignment.slip_credit:
            say(f"A slip gets back {share:.0%} of the marks that it costs.")
        terminal.protections(confinement.protections())
        ran, changes, extracts = grade(assignment, handed, runner, _phase, force=force)
        marked = results.load(assignment, handed, already_read=extracts)
        marked = _with_earlier_attempts(assignment, handed, marked, runner)
        with terminal.progress("Writing pages", len(marked)) as advance:
            tables = write.write_all(assignment, marked, advance)
    terminal.marks(marked, sum(assignment.points.values()))
    terminal.changes(changes)
    _who_needs_you(assignment, marked)
    graded = sum(not result.problem for result in marked)
    say(f"Graded {graded} of {len(marked)}; {ran} had to be run.")
    say(f"Report: {assignment.folder('reports') / 'index.html'}")
    terminal.tables(tables, course.root, name)
    _say_how_to_mark(assignment, marked)
    return marked


def _phase(title: str, students: int) -> AbstractContextManager[Callable[[], object]]:
    """Return the progress bar for a phase of grading, and say when the marks are safe."""
    if title == EXPLAINING:
        say(f"Every mark is recorded. Explaining the work of {students} student(s)...")
    return terminal.progress(title, students)


def _collect(assignment: Assignment, source: Path) -> None:
    """Put a download's submissions into the course, and say what was left out."""
    collected = collect(assignment, source)
    say(f"Collected {collected.students} from {collected.system or 'plain files'}.")
    listing("Left out, because they are nobody's work", collected.strays)
    listing(UNDATED, collected.undated)
    listing(OUTDATED, collected.outdated)
    if collected.outdated:
        root, example = assignment.course.root, collected.outdated[0]
        command = terminal.command("attempt", root, assignment.name, example)
        say(f"  To see a student's attempts, and choose another: {command}")


def _with_earlier_attempts(
    assignment: Assignment, handed: list[Submission], marked: list[Result], runner: Runner
) -> list[Result]:
    """Return the results, having scored any earlier attempts that could beat the newest."""
    to_compare = [
        submission
        for submission, result in zip(handed, marked)
        if len(submission.receipt.history) > 1 and _could_be_beaten(result)
    ]
    if not to_compare:
        return marked
    earlier.score(assignment, to_compare, runner)
    compared = {result.student: result for result in results.load(assignment, to_compare)}
    return [compared.get(result.student, result) for result in marked]


def _could_be_beaten(result: Result) -> bool:
    """Tell whether an earlier attempt might score more than this one, and so is worth running.

    It might if this work is ungraded, has a late penalty, or lacks some automatic marks.
    """
    lost_marks = any(mark.automatic != mark.out_of for mark in result.marks if mark.check)
    return bool(result.problem or result.penalty or lost_marks)


def _say_how_to_mark(assignment: Assignment, marked: list[Result]) -> None:
    """If any answers await a marker, print the commands with which to mark them."""
    root = assignment.course.root
    if waiting := sum(len(result.awaiting) for result in marked):
        say(f"{waiting} answer(s) await a marker. Mark them, then export:")
        say(f"  {terminal.command('mark', root, assignment.name)}")
        say("Or open Formgrader:")
        for line in terminal.formgrader(root):
            say(f"  {line}")


def _who_needs_you(assignment: Assignment, marked: list[Result]) -> None:
    """List the students whose marks need the instructor's attention, and why."""
    for needs, students in summary.awaiting_review(marked).items():
        listing(f"Left for you to mark, as the work needs {needs}", [*students])
        for advice in summary.advice(students.values(), needs):
            say(f"  {advice}")
    terminal.doubts(marked)
    terminal.lateness(assignment, marked)
    terminal.fallen(assignment, marked)
