"""Giving nbgrader's labels to the cells of a notebook whose author left them out."""

from itertools import pairwise
from typing import Any

from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in, test_call
from m269_grader.analysis.notebook import Cell, Notebook
from solutions import Exercise

FLAGS = {"grade": False, "locked": False, "solution": False, "schema_version": 3}


def label(found: Notebook, exercise: Exercise) -> Notebook:
    """Return the notebook without outputs, and with a label on every code cell."""
    cells = []
    for number, cell in enumerate(found["cells"], start=1):
        clean = notebook.new_cell(cell["cell_type"], cell["source"], dict(cell["metadata"]))
        if notebook.is_code(cell) and not notebook.grade_id(cell):
            if not cell["source"].strip():
                continue
            clean["metadata"]["nbgrader"] = FLAGS | _labels_for(cell, number, exercise)
        if "attachments" in cell:
            clean["attachments"] = cell["attachments"]
        cells.append(clean)
    _label_questions(cells)
    metadata = {"kernelspec": notebook.KERNEL, "language_info": {"name": "python"}}
    return notebook.new_notebook(cells, metadata)


def _label_questions(cells: list[Cell]) -> None:
    """Label and lock the cell above each manually marked answer, so that it can hold the rubric."""
    for question, answer in pairwise(cells):
        if notebook.is_by_hand(answer) and not notebook.grade_id(question):
            name = f"question_{notebook.grade_id(answer)}"
            question["metadata"]["nbgrader"] = FLAGS | {"grade_id": name, "locked": True}


def _labels_for(cell: Cell, number: int, exercise: Exercise) -> dict[str, Any]:
    """Return the labels that make a code cell an answer, a check or a given cell, by its code."""
    call, names = test_call(cell["source"]), names_in(cell["source"])
    for table in exercise.tables:
        if table.name in names.needs:
            return {"grade_id": table.name, "solution": True}
        if call and call.table == table.name:
            return _check_labels(table.name, marks=len(table.exposes) + 1)
    for check in exercise.checks:
        name = check.function.__name__
        if name in names.functions:
            return {"grade_id": name, "solution": True}
        if call and call.function == name:
            marks = sum(requirement.weight for requirement in check.requirements)
            return _check_labels(name, marks)
    for name, written in exercise.written.items():
        if name in names.needs:
            return {"grade_id": name, "solution": True, "grade": True, "points": written.marks}
    return {"grade_id": f"given_{number}", "locked": True}


def _check_labels(name: str, marks: float) -> dict[str, Any]:
    """Return the nbgrader labels for the cell that checks the answer called `name`."""
    return {"grade_id": f"test_{name}", "grade": True, "locked": True, "points": marks}
