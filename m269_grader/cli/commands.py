"""The `m269` command. Each step is imported when it is needed, since nbgrader loads slowly."""

import errno
import io
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from m269_grader.cli import terminal
from m269_grader.cli.terminal import listing, say
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.sandbox.runner import DEFAULT_ENGINE, Engine, Runner

app = Typer(
    help="Build, grade and export teaching notebooks, on nbgrader.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
CoursePath = Annotated[Path, Argument(metavar="COURSE", help="The course's folder.")]
Name = Annotated[str, Argument(metavar="ASSIGNMENT", help="Its folder's name in source/.")]
Handed = Argument(metavar="[SUBMISSIONS]", help="A zip or a folder. Default: those in the course.")
Jobs = Option(min=1, help="Notebooks at a time. Default: one a core.")
From = Option("--from", metavar="DIR", help="Build your own, in DIR's notebooks/ and solutions/.")
SlipCredit = Option(
    metavar="SHARE",
    help="Give back this share, from 0 to 1, of what one small slip costs. It is remembered.",
)
FollowThrough = Option(
    help="In a plain course, give a test the marks that it would get with right answers above it. "
    "It is remembered, and is off at first."
)
Coach = Literal["full", "hints", "off"]
CoachHelp = Option(
    help="The help in the handouts. hints leaves out the search, and off everything. "
    "It is remembered, and is full at first."
)
IntoRelease = Option("--release", help="Put the same files in release/, for nbgrader's exchange.")
RuleOut = Option(
    metavar="CALL", help="Never use this new input. In it, ... is any text. It is remembered."
)
NewInputs = Option(
    help="Turn new inputs off, or on again with none ruled out. "
    "It is remembered, and is on at first."
)
Split = Option(
    metavar="N|FILE",
    help="Write a page for each of N tutors, or by a file of students and tutors, or Moodle's.",
)
Merge = Option("--from", metavar="FILE...", help="Take in tutors' files, or typed marks.")
Marks = Option(metavar="IN", help="The marks file from the LMS. ILIAS has none.")
Groups = Option(metavar="FILE", help="Who is in which group, so that every member gets its mark.")
Student = Annotated[str, Argument(metavar="STUDENT", help="Their id in marks.csv.")]
Days = Option(metavar="N", help="Days after the due date. It replaces any earlier; 0 removes it.")
NewFolder = Argument(metavar="[DIR]", help="A new folder.")
Pyodide = Option(metavar="DIR", help="Serve this copy of Pyodide, in place of its CDN's.")


@app.command()
def build(
    course: CoursePath,
    folder: Annotated[Path | None, From] = None,
    coach: Annotated[Coach | None, CoachHelp] = None,
) -> None:
    """Create or update a course, with a handout for each exercise."""
    from m269_grader.authoring import build, exercises

    materials = exercises.in_folder(folder) if folder else exercises.built_in()
    added = build.additions(course, materials)
    materials = [build.as_last_built(course, each) for each in materials]
    materials = [replace(each, coach=coach or each.coach) for each in materials]
    build.build(course, materials, _say_kept)
    listing(f"{course} has assignments of its own, which are as they were. Added to it", added)
    for each in materials:
        say(f"Checked {each.name}. Hand out {course / 'handout' / each.name}.zip")
        if each.coach != "full" and not coach:
            say(f"  It keeps --coach {each.coach}, from an earlier build.")
        for warning in each.warnings:
            say(f"  Warning: {warning}")
        for other in each.exercise.reveals:
            say(f"  It reveals answers to {other}: hand it out after that deadline.")


@app.command()
def handout(
    course: CoursePath,
    assignment: Name,
    coach: Annotated[Coach | None, CoachHelp] = None,
    release: Annotated[bool, IntoRelease] = False,
) -> None:
    """Zip an nbgrader assignment's release with the coach, which helps when a test fails."""
    with Runner(course=Course(course)) as runner:
        from m269_grader.cli import handing_out

        handing_out.run(_open(course, assignment), runner, coach, into_release=release)


@app.command()
def check(
    course: CoursePath,
    assignment: Name,
    rule_out: Annotated[list[str] | None, RuleOut] = None,
    new_inputs: Annotated[bool | None, NewInputs] = None,
) -> None:
    """Audit an assignment's tests before you hand it out."""
    with Runner(course=Course(course)) as runner:
        from m269_grader.cli import auditing

        is_sound = auditing.run(_open(course, assignment), runner, rule_out or [], new_inputs)
    raise Exit(0 if is_sound else 1)


def _open(course: Path, name: str) -> Assignment:
    """Open one of a course's assignments. This loads nbgrader, so it is left until it is needed."""
    from m269_grader.opening import open_assignment

    return open_assignment(Course(course), name)


def _say_kept(copy: Path) -> None:
    """Say where a build has kept a copy of an edited file that it replaced."""
    say(f"{copy.name} wasn't as a build had left it, so a copy is kept: {copy}")
    say("  For an edit to last, make it in the notebooks/ or solutions/ that you build from.")


@app.command()
def grade(
    course: CoursePath,
    assignment: Name,
    submissions: Annotated[Path | None, Handed] = None,
    jobs: Annotated[int | None, Jobs] = None,
    engine: Annotated[Engine, Option(help="What runs the students' code.")] = DEFAULT_ENGINE,
    force: Annotated[bool, Option("--force", help="Run unchanged work again too.")] = False,
    slip_credit: Annotated[float | None, SlipCredit] = None,
    follow_through: Annotated[bool | None, FollowThrough] = None,
) -> None:
    """Collect, repair, run and record submissions, then write feedback and the report."""
    if not 0 <= (slip_credit or 0) <= 1:
        raise Problem(f"--slip-credit is a share from 0 to 1, such as 0.5, not {slip_credit:g}.")
    with Runner(engine, jobs, Course(course)) as runner:
        from m269_grader.cli.grading import run

        marked = run(
            Course(course),
            assignment,
            submissions,
            runner,
            slip_credit,
            force=force,
            follow_through=follow_through,
        )
    raise Exit(1 if any(each.problem for each in marked) else 0)


@app.command()
def mark(
    course: CoursePath,
    assignment: Name,
    more: Annotated[list[Path] | None, Argument(metavar="[FILE...]", hidden=True)] = None,
    split: Annotated[str | None, Split] = None,
    output: Annotated[Path | None, Option(metavar="DIR", help="Where --split writes.")] = None,
    merge: Annotated[list[Path] | None, Merge] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Mark by hand, a question at a time, or share that among tutors."""
    from m269_grader.cli import marking

    if (more and not merge) or (merge and split) or bool(split) != bool(output):
        raise Problem("give --split with --output DIR, or --from with files, or neither.")
    found = _open(course, assignment)
    if merge:
        raise Exit(0 if marking.merge(found, [*merge, *(more or [])]) else 1)
    if split and output:
        marking.split(found, split, output)
    else:
        marking.serve(found, browser=browser)


@app.command()
def export(
    course: CoursePath,
    assignment: Name,
    output: Annotated[Path, Option(metavar="OUT", help="Where to write the filled copy.")],
    worksheet: Annotated[Path | None, Marks] = None,
    column: Annotated[str | None, Option(help="The title of the column to fill.")] = None,
    groups: Annotated[Path | None, Groups] = None,
) -> None:
    """Fill in the LMS's marks file, and zip the feedback pages."""
    from m269_grader.cli import exporting
    from m269_grader.lms.filling import ExportOptions

    exporting.run(_open(course, assignment), ExportOptions(worksheet, column, groups), output)


@app.command()
def extend(
    course: CoursePath, assignment: Name, student: Student, days: Annotated[float, Days]
) -> None:
    """Give a student more time than the due date does."""
    from m269_grader.cli import students

    students.extend(_open(course, assignment), student, days)


@app.command()
def attempt(
    course: CoursePath,
    assignment: Name,
    student: Student,
    number: Annotated[int | None, Argument(metavar="[N]", help="The one that is to count.")] = None,
) -> None:
    """List a student's attempts with their marks, or choose the one that counts."""
    with Runner(course=Course(course)) as runner:
        from m269_grader.cli import students

        students.attempt(_open(course, assignment), student, number, runner)


@app.command()
def demo(folder: Annotated[Path, NewFolder] = Path("demo")) -> None:
    """Build a course, and take a simulated class from Moodle's zip to its worksheet."""
    from m269_grader import demo
    from m269_grader.cli import grading
    from m269_grader.demo import plain

    demo.claim(folder)
    say(f"Building {folder}, and grading a simulated class of {demo.SIZE} on each exercise...")
    done = []
    with terminal.quiet():
        build(folder)
        for name, submissions, worksheet in demo.downloads(course := Course(folder)):
            with Runner(course=course) as runner:
                marked = grading.run(course, name, submissions, runner)
            export(folder, name, worksheet=worksheet, output=demo.filled(worksheet))
            done.append((_open(folder, name), worksheet, marked))
        other, name = plain.write(folder / plain.FOLDER), plain.NAME
        handout(other.root, name)
        with Runner(course=other) as runner:
            marked = grading.run(other, name, demo.plain_download(other), runner)
    tour = demo.plain_tour(_open(other.root, name), marked, terminal.command)
    for line in [*demo.tour(done, terminal.command), *tour]:
        say(line)


@app.command()
def site(
    course: CoursePath,
    out: Annotated[Path, Argument(metavar="OUT", help="The folder for the site.")],
    assignments: Annotated[list[str], Argument(metavar="ASSIGNMENT...")],
    pyodide: Annotated[Path | None, Pyodide] = None,
) -> None:
    """Build a static JupyterLite site of these handouts."""
    from m269_grader.authoring.site import build_site
    from m269_grader.opening import open_assignment, open_built

    built = []
    for name in assignments:
        open_assignment(Course(course), name)  # which says if there is no such assignment
        if not (found := open_built(Course(course), name)):
            raise Problem(f"a site holds only what m269 build made, and it didn't make {name}.")
        built.append(found)
    build_site(built, out, pyodide)
    say(f"Put {out} on any web server. To try it: python -m http.server --directory {out}")


def main() -> None:
    """Run the command. An expected error is a line or two, and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe can't take every name
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="m269")
    except Problem as problem:
        terminal.error(str(problem))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = " Free some space, and run the same command again." if is_full else ""
        if isinstance(error, PermissionError):
            advice = " If a program such as Excel has it open, close that, and run this again."
        terminal.error(f"{error.filename or 'a file'}: {error.strerror or error}.{advice}")
    sys.exit(2)
