"""`m269 export`."""

from pathlib import Path

from m269_grader.cli import terminal
from m269_grader.cli.terminal import listing, say
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.lms.export import export
from m269_grader.lms.filling import ExportOptions
from m269_grader.report import results, write


def run(assignment: Assignment, given: ExportOptions, output: Path) -> None:
    """Export the marks, with whatever has been marked by hand since they were graded."""
    root, name = assignment.course.root, assignment.name
    with assignment.course.locked():
        if not (marked := results.load(assignment)):
            raise Problem(f"{root} has no submissions for {name}. Run m269 grade first.")
        terminal.tables(write.write_all(assignment, marked), root, name)
        done = export(assignment, marked, given, output)
    for title, students in done.lists.items():
        listing(title, students)
    terminal.doubts(marked)
    terminal.lateness(assignment, marked)
    terminal.fallen(assignment, marked)
    if done.column:
        say(
            f'Filled {done.filled} in the column "{done.column}". Upload to {done.system}: {output}'
        )
    elif done.pages != output:
        say(f"Marks, to enter by hand: {output}")
    say(f"Feedback pages: {done.pages}")
    for note in done.notes:
        say(note)
