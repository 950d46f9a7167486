"""Giving nbgrader's labels to the cells of a notebook whose author left them out."""

from typing import Any

from m269_grader.course import Cell, Notebook, notebook
from m269_grader.course.names import names_in, test_call
from solutions import Exercise


def label(found: Notebook, exercise: Exercise) -> Notebook:
    """Return the notebook without outputs, and with a label on every code cell."""
    cells = []
    for number, cell in enumerate(found["cells"], start=1):
        clean = notebook.new_cell(cell["cell_type"], cell["source"], dict(cell["metadata"]))
        if notebook.is_code(cell) and not notebook.grade_id(cell):
            if not cell["source"].strip():
                continue
            flags = {"grade": False, "locked": False, "solution": False, "schema_version": 3}
            clean["metadata"]["nbgrader"] = flags | _role(cell, number, exercise)
        cells.append(clean | {key: cell[key] for key in ["attachments"] if key in cell})
    metadata = {"kernelspec": notebook.KERNEL, "language_info": {"name": "python"}}
    return notebook.new_notebook(cells, metadata)


def _role(cell: Cell, number: int, exercise: Exercise) -> dict[str, Any]:
    call = test_call(cell["source"])
    for check in exercise.checks:
        name = check.function.__name__
        if name in names_in(cell["source"]).functions:
            return {"grade_id": name, "solution": True}
        if call and call[0] == name:
            marks = sum(each.weight for each in check.requirements)
            return {"grade_id": f"test_{name}", "grade": True, "locked": True, "points": marks}
    return {"grade_id": f"given_{number}", "locked": True}
