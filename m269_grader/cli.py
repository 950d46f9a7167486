"""The `m269` command. Each step is imported when it is needed, since nbgrader loads slowly."""

import errno
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from m269_grader import terminal
from m269_grader.course import Course, Problem, submitted
from m269_grader.grading.runner import DEFAULT_ENGINE, Engine, Runner
from m269_grader.lms.collect import collect
from m269_grader.student import sandbox
from m269_grader.terminal import listing, say

app = Typer(
    help="Build, grade and export teaching notebooks, on nbgrader.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
CoursePath = Annotated[Path, Argument(metavar="COURSE", help="The course's folder.")]
Name = Annotated[str, Argument(metavar="ASSIGNMENT", help="The notebook's name, without .ipynb.")]
Handed = Argument(metavar="[SUBMISSIONS]", help="A zip or a folder. Default: those in the course.")
Jobs = Option(min=1, help="Notebooks at a time. Default: one a core.")
From = Option("--from", metavar="DIR", help="Build your own, in DIR's notebooks/ and solutions/.")
SlipCredit = Option(
    metavar="SHARE",
    help="Give back this share, from 0 to 1, of what one small slip costs. It is remembered.",
)
Coach = Literal["full", "hints", "off"]
CoachHelp = Option(
    help="The help in the handouts. hints leaves out the search, and off everything."
)
NewFolder = Argument(metavar="[DIR]", help="A new folder.")
Pyodide = Option(metavar="DIR", help="Serve this copy of Pyodide, in place of its CDN's.")


@app.command()
def build(
    course: CoursePath,
    folder: Annotated[Path | None, From] = None,
    coach: Annotated[Coach, CoachHelp] = "full",
) -> None:
    """Create or update a course, with a handout for each exercise."""
    from m269_grader.authoring import build, exercises

    materials = exercises.in_folder(folder) if folder else exercises.built_in()
    build.build(course, materials := [replace(each, coach=coach) for each in materials])
    for each in materials:
        say(f"Checked {each.name}. Hand out {course / 'handout' / each.name}.zip")
        for warning in each.warnings:
            say(f"  Warning: {warning}")
        for other in each.exercise.reveals:
            say(f"  It reveals answers to {other}: hand it out after that deadline.")


@app.command()
def grade(
    course: CoursePath,
    assignment: Name,
    submissions: Annotated[Path | None, Handed] = None,
    jobs: Annotated[int | None, Jobs] = None,
    engine: Annotated[Engine, Option(help="What runs the students' code.")] = DEFAULT_ENGINE,
    force: Annotated[bool, Option("--force", help="Run unchanged work again too.")] = False,
    slip_credit: Annotated[float | None, SlipCredit] = None,
) -> None:
    """Collect, repair, run and record submissions, then write feedback and the report."""
    if not 0 <= (slip_credit or 0) <= 1:
        raise Problem(f"--slip-credit is a share from 0 to 1, such as 0.5, not {slip_credit:g}.")
    with Runner(engine, jobs, Course(course)) as runner:
        is_whole = _grade(Course(course), assignment, submissions, runner, slip_credit, force=force)
    raise Exit(0 if is_whole else 1)


def _grade(
    course: Course,
    name: str,
    source: Path | None,
    runner: Runner,
    slip_credit: float | None = None,
    *,
    force: bool = False,
) -> bool:
    """Tell whether every submission was graded."""
    from m269_grader.grading.grade import grade
    from m269_grader.report import results, summary, write

    assignment = course.assignment(name)
    runner.hide(course, source)
    with course.locked():
        if source:
            found = collect(assignment, source)
            say(f"Collected {found.students} from {found.system or 'plain files'}.")
            listing("Left out, because they are nobody's work", found.strays)
            listing("Left out, because the course has a newer attempt", found.outdated)
        if not (handed := list(submitted.submissions(assignment))):
            advice = "Name a zip or a folder of them."
            raise Problem(f"{course.root} has no submissions for {name}. {advice}")
        if slip_credit is not None:
            assignment.set_slip_credit(slip_credit)
        if share := assignment.slip_credit:
            say(f"A slip gets back {share:.0%} of the marks that it costs.")
        terminal.protections(sandbox.protections())
        with terminal.progress(f"Grading {name}", len(handed)) as advance:
            ran, changes = grade(assignment, handed, runner, advance, force=force)
        page = write.write_all(assignment, marked := results.load(assignment, handed))
    terminal.marks(marked, sum(assignment.points.values()))
    terminal.changes(changes)
    for needs, students in summary.held(marked).items():
        listing(f"Left for you to mark, as the work needs {needs}", [*students])
    listing("Flagged in Formgrader for another look", [r.student for r in marked if r.flagged])
    graded = sum(not each.problem for each in marked)
    say(f"Graded {graded} of {len(marked)}; {ran} had to be run.")
    say(f"Report: {page}")
    if waiting := sum(len(each.awaiting) for each in marked):
        say(f"{waiting} answer(s) await a marker. Open Formgrader, then grade again:")
        say(f"  cd {shlex.quote(str(course.root))} && jupyter lab --LabApp.default_url=/formgrader")
    return graded == len(marked)


@app.command()
def export(
    course: CoursePath,
    assignment: Name,
    worksheet: Annotated[Path, Option(metavar="IN", help="The marks file from the LMS.")],
    output: Annotated[Path, Option(metavar="OUT", help="Where to write the filled copy.")],
    column: Annotated[str | None, Option(help="The title of the column to fill.")] = None,
) -> None:
    """Fill in the LMS's marks file, and zip the feedback pages."""
    from m269_grader.lms.export import export
    from m269_grader.report import results, write

    found = Course(course).assignment(assignment)
    with found.course.locked():
        if not (marked := results.load(found)):
            raise Problem(f"{course} has no submissions for {assignment}. Run m269 grade first.")
        write.write_all(found, marked)  # with whatever has been marked by hand since
        done = export(found, marked, worksheet, output, column)
    for title, students in done.lists.items():
        listing(title, students)
    say(f'Filled {done.filled} in the column "{done.column}". Upload to {done.system}: {output}')
    say(f"Feedback pages: {done.pages}")


@app.command()
def demo(folder: Annotated[Path, NewFolder] = Path("demo")) -> None:
    """Build a course, and take a simulated class from Moodle's zip to its worksheet."""
    from m269_grader import demo

    demo.claim(folder)
    build(folder)
    for name, submissions, worksheet in demo.downloads(course := Course(folder)):
        filled = worksheet.with_stem(f"{name}-filled")
        say()
        say(f"$ m269 grade {folder} {name} {submissions}")
        with Runner(course=course) as runner:
            _grade(course, name, submissions, runner)
        say()
        say(f"$ m269 export {folder} {name} --worksheet {worksheet} --output {filled}")
        export(folder, name, worksheet, filled)


@app.command()
def site(
    course: CoursePath,
    out: Annotated[Path, Argument(metavar="OUT", help="The folder for the site.")],
    assignments: Annotated[list[str], Argument(metavar="ASSIGNMENT...")],
    pyodide: Annotated[Path | None, Pyodide] = None,
) -> None:
    """Build a static JupyterLite site of these handouts."""
    from m269_grader.authoring.site import build_site

    build_site([Course(course).assignment(name) for name in assignments], out, pyodide)
    say(f"Put {out} on any web server. To try it: python -m http.server --directory {out}")


def main() -> None:
    """Run the command. An expected error is a line or two, and exit status 2."""
    try:
        app(prog_name="m269")
    except Problem as problem:
        terminal.error(str(problem))
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = " Free some space, and run the same command again." if is_full else ""
        terminal.error(f"{error.filename or 'a file'}: {error.strerror or error}.{advice}")
    sys.exit(2)
