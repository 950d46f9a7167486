"""A course that nbgrader alone could have made, and a simulated class for it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook
from m269_grader.course import files
from m269_grader.course.folder import Course

FOLDER, NAME = "plain-course", "lab1"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

SEARCH = '''\
def search(x, items):
    """Return the first place at which x could go, to keep items sorted."""
    ### BEGIN SOLUTION
    for place, item in enumerate(items):
        if x <= item:
            return place
    return len(items)
    ### END SOLUTION'''
SEARCH_TESTS = """\
assert search(4, [1, 3, 5, 7]) == 2
assert search(3, [1, 3, 5, 7]) == 1
assert search(9, [1, 3, 5, 7]) == 4
### BEGIN HIDDEN TESTS
assert search(-2, [0, 6]) == 0
assert search(8, [2, 8, 8, 11, 12]) == 1
assert search(6, []) == 0
### END HIDDEN TESTS"""
SPELL = '''\
def longest_dry_spell(rain):
    """Return the most days in a row that had no rain."""
    ### BEGIN SOLUTION
    longest = current = 0
    for amount in rain:
        current = current + 1 if amount == 0 else 0
        longest = max(longest, current)
    return longest
    ### END SOLUTION'''
SPELL_TESTS = """\
assert longest_dry_spell([0, 0, 3, 0, 1]) == 2
assert longest_dry_spell([2, 0, 1, 0, 0, 0, 4]) == 3
### BEGIN HIDDEN TESTS
assert longest_dry_spell([5, 1, 2]) == 0
assert longest_dry_spell([0, 7, 0, 0]) == 2
### END HIDDEN TESTS"""
RAIN = "rain = [0, 4, 0, 0, 11, 2, 0, 7, 0, 0, 0, 6]  # millimetres, for each day"
MEAN = """\
# Set wet_mean to the mean of the days that had some rain.
### BEGIN SOLUTION
wet = [amount for amount in rain if amount > 0]
wet_mean = sum(wet) / len(wet)
### END SOLUTION"""
MEAN_TESTS = """\
assert isinstance(wet_mean, float)
### BEGIN HIDDEN TESTS
assert abs(wet_mean - 6) < 1e-9
### END HIDDEN TESTS"""

# What simulated students write. The first of each is right.
ANSWERS = {
    "search": [
        """\
def search(x, items):
    place = 0
    while place < len(items) and items[place] < x:
        place += 1
    return place""",
        """\
def search(x, items):
    for i in range(len(items)):
        if x < items[i]:
            return i
    return len(items)""",
        """\
def search(x, items):
    if x > items[-1]:
        return len(items)
    for i in range(len(items)):
        if x <= items[i]:
            return i""",
    ],
    "longest_dry_spell": [
        """\
def longest_dry_spell(rain):
    spells = [0]
    for day in rain:
        if day == 0:
            spells[-1] += 1
        else:
            spells.append(0)
    return max(spells)""",
        """\
def longest_dry_spell(rain):
    best = run = 0
    for day in rain:
        if day == 0:
            run += 1
        else:
            best = max(best, run)
            run = 0
    return best""",
    ],
    "wet_mean": [
        "wet_days = [day for day in rain if day]\nwet_mean = sum(wet_days) / len(wet_days)",
        "wet_days = [day for day in rain if day]\nwet_mean = sum(wet_days) / len(rain)",
    ],
}
MISTAKEN = {  # each such student's number, with their wrong answers
    0: {"search": 1},
    2: {"search": 2, "wet_mean": 1},
    4: {"longest_dry_spell": 1},
    8: {"search": 1},
    10: {"longest_dry_spell": 1},
}


def write(root: Path) -> Course:
    """Write the course's one source notebook, and return the course."""
    cells = [
        new_markdown_cell("# Lab 1: lists and loops"),
        *_question("Where does it go?", "search", SEARCH, SEARCH_TESTS),
        *_question("Dry weather", "longest_dry_spell", SPELL, SPELL_TESTS),
        new_code_cell(RAIN),
        *_question("Wet weather", "wet_mean", MEAN, MEAN_TESTS),
    ]
    for number, cell in enumerate(cells):
        cell["id"] = f"cell{number}"
    source = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))
    files.write(root / "source" / NAME / f"{NAME}.ipynb", source)
    return Course(root)


def _question(title: str, name: str, answer: str, tests: str) -> Iterator[Any]:
    """Yield a heading, an answer cell and a test cell, labelled as nbgrader's toolbar does."""
    labels = {"schema_version": 3, "grade": False, "locked": False, "solution": False}
    of_answer = {"grade_id": name, "solution": True}
    of_tests = {"grade_id": f"test_{name}", "grade": True, "locked": True, "points": 3}
    yield new_markdown_cell(f"## {title}")
    yield new_code_cell(answer, metadata={"nbgrader": labels | of_answer})
    yield new_code_cell(tests, metadata={"nbgrader": labels | of_tests})


def a_class(handout: Notebook, size: int) -> list[Notebook]:
    """Return a class's notebooks."""
    works = []
    for number in range(size):
        chosen = {name: x[MISTAKEN.get(number, {}).get(name, 0)] for name, x in ANSWERS.items()}
        cells = [
            cell | {"source": chosen.get(notebook.grade_id(cell), cell["source"])}
            for cell in handout["cells"]
        ]
        works.append(handout | {"cells": cells})
    return works
