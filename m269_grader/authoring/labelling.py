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
            clean["metadata"]["nbgrader"] = FLAGS | _role(cell, number, exercise)
        cells.append(clean | {key: cell[key] for key in ["attachments"] if key in cell})
    for question, answer in pairwise(cells):  # the rubric goes there
        if notebook.is_by_hand(answer) and not notebook.grade_id(question):
            name = f"question_{notebook.grade_id(answer)}"
            question["metadata"]["nbgrader"] = FLAGS | {"grade_id": name, "locked": True}
    metadata = {"kernelspec": notebook.KERNEL, "language_info": {"name": "python"}}
    return notebook.new_notebook(cells, metadata)


def _role(cell: Cell, number: int, exercise: Exercise) -> dict[str, Any]:
    call, names = test_call(cell["source"]), names_in(cell["source"])
    for table in exercise.tables:
        if table.name in names.needs:
            return {"grade_id": table.name, "solution": True}
        if call and call.table == table.name:
            return _check(table.name, len(table.exposes) + 1)
    for check in exercise.checks:
        name = check.function.__name__
        if name in names.functions:
            return {"grade_id": name, "solution": True}
        if call and call[0] == name:
            return _check(name, sum(each.weight for each in check.requirements))
    for name, written in exercise.written.items():
        if name in names.needs:
            return {"grade_id": name, "solution": True, "grade": True, "points": written.marks}
    return {"grade_id": f"given_{number}", "locked": True}


def _check(name: str, marks: float) -> dict[str, Any]:
    return {"grade_id": f"test_{name}", "grade": True, "locked": True, "points": marks}
