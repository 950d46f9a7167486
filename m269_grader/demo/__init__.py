"""What `m269 demo` grades: a simulated class, as Moodle would deliver it.

The demo lets an instructor see every page and file without any real student's work.

- A *simulated student* fills in a handout with an exercise's model answers, its alternative right
  answers or its known mistakes. See `students`.
- A *download* is the zip of a class's submissions, some of them damaged as real ones are, and a
  *worksheet* is the CSV file in which Moodle takes the marks back. See `moodle`.
- `plain` is a second course, in nbgrader's own format, with its own class.
- The *tour* is the closing message, which says what to open.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from m269_grader.authoring.exercises import built_in
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.demo import moodle, plain
from m269_grader.demo.students import Simulator
from m269_grader.opening import open_assignment
from m269_grader.report.results import Result

SIZE = 12
DOWNLOADS = "simulated-moodle"


def claim(root: Path) -> None:
    """Reserve a folder for the demo, refusing any that might hold a real course."""
    if root.is_dir() and any(root.iterdir()) and not (root / DOWNLOADS).is_dir():
        raise Problem(f"{root} has other files in it. Give the demo a new or empty folder.")
    (root / DOWNLOADS).mkdir(parents=True, exist_ok=True)


def downloads(course: Course) -> Iterator[tuple[str, Path, Path]]:
    """Write each exercise's zip and grading worksheet, and yield its name with their paths."""
    for material in built_in():
        handout = open_assignment(course, material.name).released_notebook(material.name)
        works = Simulator(material, handout).a_class(SIZE)
        submissions = course.root / DOWNLOADS / f"{material.name}.zip"
        files.write(submissions, moodle.download(works, material.name))
        files.write(submissions.with_suffix(".csv"), moodle.worksheet(SIZE))
        yield material.name, submissions, submissions.with_suffix(".csv")


def plain_download(course: Course) -> Path:
    """Write the zip of the plain course's class, once that has a release, and return its path."""
    handout = open_assignment(course, plain.NAME).released_notebook(plain.NAME)
    submissions = course.root.parent / DOWNLOADS / f"{plain.NAME}.zip"
    files.write(submissions, moodle.download(plain.a_class(handout, SIZE), plain.NAME))
    return submissions


def filled(worksheet: Path) -> Path:
    """Return the path for the copy of a Moodle grading worksheet that has the marks filled in."""
    return worksheet.with_stem(f"{worksheet.stem}-filled")


def tour(
    done: list[tuple[Assignment, Path, list[Result]]], command: Callable[..., str]
) -> Iterator[str]:
    """Yield the lines of the demo's closing message, which says what to open and how to mark.

    `done` has each graded assignment with its worksheet and its results.
    """
    first, worksheet, results = done[0]
    yield f"Graded {len(done)} exercises. Open these:"
    yield f"  the class report    {first.folder('reports') / 'index.html'}"
    yield f"  a student's page    {_weakest_page(first, results)}"
    yield f"  Moodle's worksheet  {filled(worksheet)}"
    yield f"  a handout           {first.course.root / 'handout' / first.name}.zip"
    to_mark, _, _ = max(done, key=lambda graded: _answers_to_mark(graded[2]))
    yield f"To mark the written answers: {command('mark', to_mark.course.root, to_mark.name)}"


def plain_tour(
    assignment: Assignment, results: list[Result], command: Callable[..., str]
) -> Iterator[str]:
    """Yield the closing lines about the plain course."""
    yield f"{assignment.course.root} is a plain nbgrader course, with nothing written for m269:"
    yield f"  the class report    {assignment.folder('reports') / 'index.html'}"
    yield f"  a student's page    {_weakest_page(assignment, results)}"
    yield f"  its handout         {assignment.handout}"
    yield f"To audit its tests: {command('check', assignment.course.root, assignment.name)}"


def _weakest_page(assignment: Assignment, results: list[Result]) -> str:
    """Return the path of the page of the student with the fewest marks above none."""
    weakest = min((result for result in results if result.so_far), key=lambda r: r.so_far)
    root = assignment.course.root
    folder = assignment.folder("feedback", weakest.student).relative_to(root.resolve())
    return f"{root / folder / assignment.name}.html"


def _answers_to_mark(results: list[Result]) -> int:
    """Return how many answers in a class's results await manual review."""
    return sum(len(result.awaiting) for result in results)
