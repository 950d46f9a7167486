"""An exercise as a plain nbgrader assignment, so that stock nbgrader runs none of our code."""

from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from m269_grader.checks.check import Check
from m269_grader.course import files

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# At stock's usual 30 seconds, a few endless loops would be much of its time.
CONFIG = "c = get_config()\nc.ExecutePreprocessor.timeout = 1\n"
VISIBLE = 2  # of each test cell's asserts


def _notebook(check: Check, answer: str) -> str:
    """Return a notebook with an answer, and a test cell of asserts for each requirement."""
    common = {"schema_version": 3, "grade": False, "locked": False, "solution": False}
    labels = common | {"grade_id": check.name, "solution": True}
    cells = [new_code_cell(answer, metadata={"nbgrader": labels})]
    for number, requirement in enumerate(check.marked):
        asserts = [f"assert {c.code} == {c.expected.value!r}" for c in requirement.cases.data]
        asserts[VISIBLE:] = ["### BEGIN HIDDEN TESTS", *asserts[VISIBLE:], "### END HIDDEN TESTS"]
        labels = common | {"grade_id": f"test{number}", "grade": True, "points": requirement.marks}
        cells.append(new_code_cell("\n".join(asserts), metadata={"nbgrader": labels}))
    text: str = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))
    return text


def write_course(root: Path, name: str, check: Check, model: str, answers: Sequence[str]) -> None:
    """Write a course's source and settings, and a submission for each answer to one function."""
    files.write(root / "nbgrader_config.py", CONFIG)
    files.write(root / "source" / name / f"{name}.ipynb", _notebook(check, model))
    for number, answer in enumerate(answers):
        folder = root / "submitted" / f"s{number:04}" / name
        files.write(folder / f"{name}.ipynb", _notebook(check, answer))
