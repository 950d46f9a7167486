"""What `m269 grade` does, and says."""

from pathlib import Path

from m269_grader.cli import terminal
from m269_grader.cli.terminal import listing, say
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.intake import originals, submitted
from m269_grader.intake.submitted import Submission
from m269_grader.lms.collect import collect
from m269_grader.opening import open_assignment
from m269_grader.pipeline import earlier
from m269_grader.pipeline.grade import grade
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
) -> list[Result]:
    """Collect, grade and write the pages."""
    assignment = open_assignment(course, name)
    runner.work_for(course, source)
    with course.locked():
        for line in assignment.prepare_to_grade(slip_credit):
            say(line)
        if source:
            found = collect(assignment, source)
            say(f"Collected {found.students} from {found.system or 'plain files'}.")
            listing("Left out, because they are nobody's work", found.strays)
            listing(UNDATED, found.undated)
            listing(OUTDATED, found.outdated)
            if found.outdated:
                command = terminal.command("attempt", course.root, name, found.outdated[0])
                say(f"  To see a student's attempts, and choose another: {command}")
        originals.read_again(assignment)
        if not (handed := list(submitted.submissions(assignment))):
            advice = "Name a zip or a folder of them."
            raise Problem(f"{course.root} has no submissions for {name}. {advice}")
        if slip_credit is not None:
            assignment.remember(slip_credit=slip_credit)
        if share := assignment.slip_credit:
            say(f"A slip gets back {share:.0%} of the marks that it costs.")
        terminal.protections(confinement.protections())
        with terminal.progress(f"Grading {name}", len(handed)) as advance:
            ran, changes = grade(assignment, handed, runner, advance, force=force)
        tables = write.write_all(assignment, marked := _compared(assignment, handed, runner))
    terminal.marks(marked, sum(assignment.points.values()))
    terminal.changes(changes)
    _who_needs_you(assignment, marked)
    say(f"Graded {sum(not each.problem for each in marked)} of {len(marked)}; {ran} had to be run.")
    say(f"Report: {assignment.folder('reports') / 'index.html'}")
    terminal.tables(tables, course.root, name)
    if waiting := sum(len(each.awaiting) for each in marked):
        say(f"{waiting} answer(s) await a marker. Mark them, then export:")
        say(f"  {terminal.command('mark', course.root, name)}")
        say("Or open Formgrader:")
        for line in terminal.formgrader(course.root):
            say(f"  {line}")
    return marked


def _compared(assignment: Assignment, handed: list[Submission], runner: Runner) -> list[Result]:
    """Return the results, having scored any earlier attempts that could beat the newest."""
    marked = results.load(assignment, handed)
    unsure = [
        each
        for each, now in zip(handed, marked)
        if len(each.receipt.history) > 1
        and (
            now.problem or now.penalty or any(m.automatic != m.out_of for m in now.marks if m.check)
        )
    ]
    if not unsure:
        return marked
    earlier.score(assignment, unsure, runner)
    again = {each.student: each for each in results.load(assignment, unsure)}
    return [again.get(each.student, each) for each in marked]


def _who_needs_you(assignment: Assignment, marked: list[Result]) -> None:
    """List the students whose marks need the instructor's attention, and why."""
    for needs, students in summary.held(marked).items():
        listing(f"Left for you to mark, as the work needs {needs}", [*students])
        for advice in summary.advice(students.values(), needs):
            say(f"  {advice}")
    terminal.doubts(marked)
    terminal.lateness(assignment, marked)
    terminal.fallen(assignment, marked)
