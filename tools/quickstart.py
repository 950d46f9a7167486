"""A simulated class for the course that `nbgrader quickstart` makes, with model-written answers."""

from pathlib import Path
from random import Random

import nbformat

from m269_grader.course import files

ASSIGNMENT = "ps1"
GUARD = "def squares(n):\n    if n < 1:\n        raise ValueError(n)\n    "
ANSWERS = {  # the first of each is right
    "squares": [
        f"{GUARD}return [i * i for i in range(1, n + 1)]",
        f"{GUARD}return [i * i for i in range(n)]",
        "def squares(n):\n    return [i**2 for i in range(1, n + 1)]",
    ],
    "sum_of_squares": [
        "def sum_of_squares(n):\n    return sum(squares(n))",
        "def sum_of_squares(n):\n    return n * (n + 1) * (2 * n + 1) // 6",
        "def sum_of_squares(n):\n    return sum(squares(n)) +",
    ],
}


def write_class(course: Path, folder: Path, size: int) -> None:
    """Write `STUDENT/ps1/*.ipynb`. No two files are alike, and every third has a wrong answer."""
    random = Random(0)
    for number in range(size):
        wrong = random.choice([*ANSWERS]) if number % 3 == 2 else ""
        for path in (course / "release" / ASSIGNMENT).glob("*.ipynb"):
            work = nbformat.read(path, as_version=4)
            for cell in work.cells:
                if (labels := cell.metadata.get("nbgrader", {})).get("solution"):
                    name = labels["grade_id"]
                    text = ANSWERS.get(name, ["pass"])[random.randint(1, 2) * (name == wrong)]
                    cell.source = f"{text}\n# simulated {number}"
            files.write(folder / f"s{number:04}" / ASSIGNMENT / path.name, nbformat.writes(work))
