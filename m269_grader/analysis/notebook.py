"""Notebooks as plain JSON, and the roles that nbgrader's labels give their cells.

nbformat's own reader and writer validate, which costs more than grading does.
"""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from m269_grader.analysis.names import names_in, test_call

Notebook = dict[str, Any]
Cell = dict[str, Any]
Work = dict[str, Notebook]  # one student's notebooks for an assignment, by their names

KEY = "m269"  # in a notebook's metadata
FORMAT = 1
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
REGIONS = re.compile(r"^.*BEGIN (HIDDEN TESTS|MARK SCHEME)(?s:.*?)END \1.*\n?", re.MULTILINE)
LOADING = """\
# Run this cell first. It loads the coach, which helps you when a test fails.
if "NBGRADER_EXECUTION" not in __import__("os").environ:
    try:
        __import__("m269_coach").watch({})
    except ImportError as problem:
        print("There is no coach. Keep the handout's files beside this notebook.", problem)"""
LOADER = re.compile(".+".join(map(re.escape, LOADING.split("{}"))))


def read(path: Path) -> Notebook:
    """Read a notebook that we or nbgrader wrote."""
    notebook: Notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def dumps(notebook: Notebook) -> str:
    """Return the text of a notebook's file."""
    return json.dumps(notebook, ensure_ascii=False) + "\n"


def new_cell(kind: str, source: str, metadata: dict[str, Any] | None = None) -> Cell:
    """Return a cell with no output.

    >>> cell = new_cell("code", "x = 1", {"nbgrader": {"grade_id": "x", "solution": True}})
    >>> grade_id(cell), is_answer(cell), is_check(cell)
    ('x', True, False)
    """
    cell: Cell = {"cell_type": kind, "metadata": metadata or {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def new_notebook(cells: list[Cell], metadata: dict[str, Any], prefix: str = "cell") -> Notebook:
    """Return a notebook of these cells, each with an id of its own that starts with `prefix`."""
    cells = [cell | {"id": f"{prefix}-{number}"} for number, cell in enumerate(cells, start=1)]
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def problem(marked: Notebook) -> str:
    """Return the reason why an autograded notebook has no marks, or an empty string."""
    return str(marked["metadata"].get(KEY, {}).get("problem", ""))


def awaiting_review(marked: Notebook) -> list[str]:
    """Return the grade_ids of the notebook's checks that are held for manual review."""
    return list(marked["metadata"].get(KEY, {}).get("held", []))


def is_missing(marked: Notebook) -> bool:
    """Tell whether an autograded notebook only stands in for one that wasn't handed in."""
    return bool(marked["metadata"].get(KEY, {}).get("missing"))


def labels(cell: Cell) -> dict[str, Any]:
    """Return the cell's nbgrader metadata."""
    metadata = cell["metadata"].get("nbgrader")
    return metadata if isinstance(metadata, dict) else {}


def grade_id(cell: Cell) -> str:
    """Return the cell's grade_id, or an empty string."""
    return str(labels(cell).get("grade_id") or "")


def points(cell: Cell) -> float | None:
    """Return what the cell is worth, if it has marks."""
    graded = labels(cell).get("grade") or labels(cell).get("task")
    return float(labels(cell)["points"]) if graded else None


def is_code(cell: Cell) -> bool:
    """Tell whether the cell is a code cell."""
    return bool(cell["cell_type"] == "code")


def is_answer(cell: Cell) -> bool:
    """Tell whether the cell is one in which students answer with code."""
    return is_code(cell) and bool(labels(cell).get("solution"))


def to_write(cells: list[Cell]) -> frozenset[str]:
    """Return the names of the functions and classes that students must write in answer cells."""
    stubs = filter(is_answer, cells)
    return frozenset().union(*(names_in(cell["source"]).functions for cell in stubs))


def is_written(cell: Cell) -> bool:
    """Tell whether the cell is one in which students answer with text."""
    return not is_code(cell) and bool(labels(cell).get("solution"))


def is_by_hand(cell: Cell) -> bool:
    """Tell whether the cell is an answer, in text or code, that a person marks."""
    return is_written(cell) or (is_answer(cell) and bool(labels(cell).get("grade")))


def is_check(cell: Cell) -> bool:
    """Tell whether the cell is a check: the instructor's code that awards marks when it runs."""
    return is_code(cell) and bool(labels(cell).get("grade")) and not is_answer(cell)


def is_unmarked_check(cell: Cell) -> bool:
    """Tell whether the cell is a given cell that ends in a call of `test` but has no marks."""
    return (
        is_code(cell) and is_locked(cell) and not is_check(cell) and bool(test_call(cell["source"]))
    )


def is_locked(cell: Cell) -> bool:
    """Tell whether the instructor's version of this cell is the one that counts."""
    return bool(grade_id(cell)) and not labels(cell).get("solution")


def loads_the_coach(cell: Cell) -> bool:
    """Tell whether a cell is the one that `m269 handout` adds, as it was added."""
    return is_code(cell) and bool(LOADER.fullmatch(cell["source"].strip()))


def coach_cell(stem: str) -> Cell:
    """Return the cell that starts the coach in the notebook of that name."""
    return new_cell("code", LOADING.format(repr(stem)))


def runs(cell: Cell) -> bool:
    """Tell whether the grader runs the cell: it is code, and isn't tagged `skip-execution`."""
    return is_code(cell) and "skip-execution" not in cell["metadata"].get("tags", ())


@lru_cache(maxsize=512)
def without_secrets(source: str) -> str:
    """Return a cell's text without its hidden cases or rubric."""
    return REGIONS.sub("", source) if "BEGIN " in source else source


def checksum(cell: Cell) -> str:
    """Return nbgrader's checksum of a cell, by which it notices that one has changed."""
    from nbformat import from_dict  # students' processes do without these
    from nbgrader.utils import compute_checksum

    return str(compute_checksum(from_dict(cell)))


def is_as_labelled(cell: Cell) -> bool:
    """Tell whether a cell still has the text that it was handed out with, by its own checksum."""
    try:
        return bool(labels(cell)["checksum"] == checksum(cell))
    except (AttributeError, KeyError, TypeError, ValueError):  # its labels are lost or damaged
        return False
