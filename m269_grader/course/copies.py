"""Copies of people's files that a command had to replace."""

from itertools import count
from pathlib import Path

from m269_grader.course import files
from m269_grader.course.assignment import Assignment


def keep_copies(assignment: Assignment, originals: dict[str, Path]) -> list[Path]:
    """Copy each file to that path in a new folder, and return the copies."""
    numbered = (assignment.folder("replaced") / str(number) for number in count(1))
    folder = next(each for each in numbered if not each.exists())
    for path, file in originals.items():
        files.write(folder / path, file.read_bytes())
    return [folder / path for path in originals]
