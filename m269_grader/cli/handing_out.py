"""`m269 handout`: giving a plain assignment the coach, and what is printed about that."""

from m269_grader.cli import terminal
from m269_grader.cli.terminal import say
from m269_grader.course.assignment import Assignment
from m269_grader.course.coach import PACKAGE
from m269_grader.course.errors import Problem
from m269_grader.deriving.handout import hand_out
from m269_grader.sandbox.runner import Runner


def run(assignment: Assignment, runner: Runner, coach: str | None, *, into_release: bool) -> None:
    """Write a plain assignment's handout, and say what it has."""
    course, name = assignment.course, assignment.name
    if not assignment.whole_cells:
        raise Problem(f"m269 build made {name}, and its handout too: {assignment.handout}")
    runner.work_for(course)
    with course.locked():
        for line in assignment.prepare():
            say(line)
        help_given = coach or str(assignment.settings.get("coach", "full"))
        count = hand_out(assignment, runner, help_given, into_release=into_release)
        assignment.remember(coach=help_given)
    say(f"Hand out {assignment.handout}")
    if into_release:
        say(f"  The same files are in {assignment.folder('release')}, for the exchange.")
    if help_given != "full" and not coach:
        say(f"  It keeps --coach {help_given}, from an earlier handout.")
    if not into_release and (assignment.folder("release") / PACKAGE.name).is_dir():
        say("  The release keeps the coach from an earlier handout. To change it, give --release.")
    command = terminal.command("check", course.root, name)
    if count:
        say(f"  Its coach tries {count} new inputs. To see them, and audit the tests: {command}")
    else:
        say(f"  To audit its tests: {command}")
