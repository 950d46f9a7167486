"""What `m269 demo` grades: a simulated class, as Moodle would deliver it."""

from collections.abc import Callable, Iterator
from pathlib import Path

from m269_grader.authoring.exercises import built_in
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.demo import moodle
from m269_grader.demo.students import Simulator
from m269_grader.opening import open_assignment
from m269_grader.report.results import Result

SIZE = 12
DOWNLOADS = "simulated-moodle"


def claim(root: Path) -> None:
    """Make sure that simulated students never join a real course."""
    if root.is_dir() and any(root.iterdir()) and not (root / DOWNLOADS).is_dir():
        raise Problem(f"{root} has other files in it. Give the demo a new or empty folder.")
    (root / DOWNLOADS).mkdir(parents=True, exist_ok=True)


def downloads(course: Course) -> Iterator[tuple[str, Path, Path]]:
    """Write each exercise's zip and grading worksheet, and yield its name with their paths."""
    for material in built_in():
        works = Simulator(
            material, open_assignment(course, material.name).released_notebook(material.name)
        ).a_class(SIZE)
        submissions = course.root / DOWNLOADS / f"{material.name}.zip"
        files.write(submissions, moodle.download(works, material.name))
        files.write(submissions.with_suffix(".csv"), moodle.worksheet(SIZE))
        yield material.name, submissions, submissions.with_suffix(".csv")


def filled(worksheet: Path) -> Path:
    """Return where the worksheet's filled copy goes."""
    return worksheet.with_stem(f"{worksheet.stem}-filled")


def tour(
    done: list[tuple[Assignment, Path, list[Result]]], command: Callable[..., str]
) -> Iterator[str]:
    """Yield the lines that say what to open."""
    first, worksheet, marked = done[0]
    weakest = min((each for each in marked if each.so_far), key=lambda each: each.so_far)
    page = first.folder("feedback", weakest.student).relative_to(first.course.root.resolve())
    yield f"Graded {len(done)} exercises. Open these:"
    yield f"  the class report    {first.folder('reports') / 'index.html'}"
    yield f"  a student's page    {first.course.root / page / first.name}.html"
    yield f"  Moodle's worksheet  {filled(worksheet)}"
    yield f"  a handout           {first.course.root / 'handout' / first.name}.zip"
    waiting, *_ = max(done, key=lambda each: sum(len(one.awaiting) for one in each[2]))
    yield f"To mark the written answers: {command('mark', waiting.course.root, waiting.name)}"
