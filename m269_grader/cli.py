"""The `m269` command. Each step is imported when it is needed, since nbgrader loads slowly."""

import errno
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from m269_grader import terminal
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.grading.runner import DEFAULT_ENGINE, Engine, Runner
from m269_grader.student import sandbox

if TYPE_CHECKING:
    from m269_grader.authoring.exercises import Material

app = Typer(
    help="Build, grade and export teaching notebooks, on nbgrader.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
CoursePath = Annotated[Path, Argument(metavar="COURSE", help="The course's folder.")]
Name = Annotated[str, Argument(metavar="ASSIGNMENT", help="The notebook's name, without .ipynb.")]
FromFolder = Annotated[
    Path | None,
    Option(
        "--from",
        metavar="DIR",
        help="Build your own exercises, in DIR's notebooks/ and solutions/.",
    ),
]


@app.command()
def build(course: CoursePath, folder: FromFolder = None) -> None:
    """Create or update a course, with a handout for each exercise."""
    from m269_grader.authoring import exercises

    _build(course, exercises.in_folder(folder) if folder else exercises.built_in())


def _build(root: Path, materials: "list[Material]") -> Course:
    from m269_grader.authoring.build import build

    course = build(root, materials)
    for each in materials:
        terminal.say(f"Checked {each.name}. Hand out {root / 'handout' / each.name}.zip")
        for other in each.exercise.reveals:
            terminal.say(f"  It reveals answers to {other}: hand it out after that deadline.")
    return course


@app.command()
def grade(
    course: CoursePath,
    assignment: Name,
    submissions: Annotated[
        Path | None,
        Argument(
            metavar="[SUBMISSIONS]", help="A zip or a folder. Without it, what is in submitted/."
        ),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="Notebooks at a time. Default: one a core.")
    ] = None,
    engine: Annotated[Engine, Option(help="What runs the students' code.")] = DEFAULT_ENGINE,
    force: Annotated[bool, Option("--force", help="Run unchanged work again too.")] = False,
) -> None:
    """Collect, repair, run and record submissions, then write feedback and the report."""
    with Runner(engine, jobs, Course(course)) as runner:
        is_whole = _grade(Course(course), assignment, submissions, runner, force=force)
    raise Exit(0 if is_whole else 1)


def _grade(course: Course, name: str, source: Path | None, runner: Runner, *, force: bool) -> bool:
    """Tell whether every submission was graded."""
    assignment = course.assignment(name)
    runner.hidden += [*course.folders, *filter(None, [source])]

    from m269_grader import report
    from m269_grader.course.submitted import submissions
    from m269_grader.grading.grade import grade
    from m269_grader.lms.collect import collect

    with course.locked():
        if source:
            found = collect(assignment, source)
            terminal.say(f"Collected {found.students} from {found.system or 'plain files'}.")
            terminal.listing("Left out, because they are nobody's work", found.strays)
            terminal.listing("Left out, because the course has a newer attempt", found.outdated)
        if not (handed := list(submissions(assignment))):
            raise Problem(
                f"{course.root} has no submissions for {name}. Name a zip or a folder of them."
            )
        terminal.protections(sandbox.protections())
        with terminal.progress(f"Grading {name}", len(handed)) as advance:
            done = grade(assignment, handed, runner, force=force, advance=advance)
        results = report.load(assignment, handed)
        page = report.write(assignment, results)
    terminal.marks(results, sum(assignment.points.values()))
    terminal.changes(done.changes)
    terminal.listing(
        "Flagged in Formgrader for another look", [r.student for r in results if r.flagged]
    )
    graded = sum(not each.problem for each in results)
    terminal.say(f"Graded {graded} of {len(results)}; {done.ran} had to be run.")
    terminal.say(f"Report: {page}")
    if waiting := sum(len(each.awaiting) for each in results):
        terminal.formgrader(course.root, waiting)
    return graded == len(results)


@app.command()
def export(
    course: CoursePath,
    assignment: Name,
    worksheet: Annotated[Path, Option(metavar="IN", help="The marks file from the LMS.")],
    output: Annotated[Path, Option(metavar="OUT", help="Where to write the filled copy.")],
    column: Annotated[str | None, Option(help="The title of the column to fill.")] = None,
) -> None:
    """Fill in the LMS's marks file, and zip the feedback pages."""
    found = Course(course).assignment(assignment)

    from m269_grader import report
    from m269_grader.lms.export import export

    with found.course.locked():
        if not (results := report.load(found)):
            raise Problem(f"{course} has no submissions for {assignment}. Run m269 grade first.")
        report.write(found, results)  # with whatever has been marked by hand since
        done = export(found, results, worksheet, output, column)
    for title, students in done.lists.items():
        terminal.listing(title, students)
    terminal.say(
        f'Filled {done.filled} in the column "{done.column}". Upload to {done.system}: {output}'
    )
    terminal.say(f"Feedback pages: {done.pages}")


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A new folder.")] = Path("demo"),
) -> None:
    """Build a course, and take a simulated class from Moodle's zip to its worksheet."""
    from m269_grader import demo
    from m269_grader.authoring import exercises

    demo.claim(folder)
    materials = exercises.built_in()
    course = _build(folder, materials)
    for material in materials:
        submissions, worksheet = demo.download(course, material)
        filled = worksheet.with_stem(f"{material.name}-filled")
        terminal.say()
        terminal.say(f"$ m269 grade {folder} {material.name} {submissions}")
        with Runner(course=course) as runner:
            _grade(course, material.name, submissions, runner, force=False)
        terminal.say()
        terminal.say(
            f"$ m269 export {folder} {material.name} --worksheet {worksheet} --output {filled}"
        )
        export(folder, material.name, worksheet, filled)


@app.command()
def site(
    course: CoursePath,
    out: Annotated[Path, Argument(metavar="OUT", help="The folder for the site.")],
    assignments: Annotated[list[str], Argument(metavar="ASSIGNMENT...")],
    pyodide: Annotated[
        Path | None,
        Option(metavar="DIR", help="Serve this copy of Pyodide, in place of its CDN's."),
    ] = None,
) -> None:
    """Build a static JupyterLite site of these handouts."""
    from m269_grader.authoring.site import build_site

    build_site([Course(course).assignment(name) for name in assignments], out, pyodide)
    terminal.say(f"Put {out} on any web server. To try it: python -m http.server --directory {out}")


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
