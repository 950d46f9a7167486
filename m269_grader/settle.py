"""After a run: making each check's outputs say its marks, and nothing else."""

import re

from m269_grader import notebook, result
from m269_grader.notebook import Cell, Notebook

NO_RESULT = "This check gave no result, so it scores 0."


def check_result(cell: Cell) -> result.CheckResult | None:
    """Return the marker's result among a check cell's outputs."""
    found = [
        data for each in cell["outputs"] if result.CHECK_MIME in (data := each.get("data", {}))
    ]
    return result.parse(found[-1][result.CHECK_MIME]) if found else None


def settle(executed: Notebook) -> None:
    """Leave outputs that nbgrader reads as our result, or as 0 if there is none.

    nbgrader gives full marks for no output, and none for anything on stderr.
    """
    for cell in filter(notebook.is_check, executed["cells"]):
        found = check_result(cell)
        score = min(found.score, notebook.points(cell) or 0) if found else 0.0
        shown = [each for each in cell["outputs"] if result.CHECK_MIME in each.get("data", {})]
        missing = {"output_type": "stream", "name": "stdout", "text": NO_RESULT}
        marks = {"data": {"text/plain": str(score)}, "metadata": {}, "execution_count": None}
        cell["outputs"] = [
            shown[-1] if found else missing,
            {"output_type": "execute_result", **marks},
        ]
        cell["source"] = notebook.without_secrets(cell["source"])  # a wall of base64


def troubles(cell: Cell) -> list[str]:
    """Return what went wrong while the cell's own statements ran."""
    found = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if output.get("output_type") == "error":
            text = re.sub(r"\(\S+, (line \d+)\)$", r"(\1)", str(output.get("evalue")))
            found.append(f"{output.get('ename')}: {text[:300]}. Nothing in this cell was run.")
        elif result.TROUBLE_MIME in data:
            text = "".join(data.get("text/plain", ""))
            found.append(text[:1].upper() + text[1:600])
    return found
