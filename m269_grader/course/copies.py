"""Copies of people's files that a command had to replace."""

from itertools import count
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment


def keep_copies(assignment: Assignment, originals: dict[str, Path]) -> list[Path]:
    """Copy files into a new numbered folder in `replaced`, and return the paths of the copies.

    `originals` has each file by the path that its copy gets inside that folder.
    """
    numbered = (assignment.folder("replaced") / str(number) for number in count(1))
    folder = next(candidate for candidate in numbered if not candidate.exists())
    for path, file in originals.items():
        files.write(folder / path, file.read_bytes())
    return [folder / path for path in originals]
