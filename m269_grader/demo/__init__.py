"""What `m269 demo` grades: a simulated class, as Moodle would deliver it."""

from collections.abc import Iterator
from pathlib import Path

from m269_grader.authoring.exercises import built_in
from m269_grader.course import Course, Problem, files
from m269_grader.demo import moodle
from m269_grader.demo.students import Simulator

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
        works = Simulator(material, course.assignment(material.name).release).a_class(SIZE)
        submissions = course.root / DOWNLOADS / f"{material.name}.zip"
        files.write(submissions, moodle.download(works, material.name))
        files.write(submissions.with_suffix(".csv"), moodle.worksheet(SIZE))
        yield material.name, submissions, submissions.with_suffix(".csv")
