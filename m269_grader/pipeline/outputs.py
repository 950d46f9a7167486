"""Writing a run into its notebook, as the outputs that nbgrader and our pages both read."""

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell
from m269_grader.checks.result import CheckResult, Output, display, result_output, trouble_output
from m269_grader.sandbox.protocol import Event
from m269_grader.scoring.cell_scores import RanCell, error_with_lines, failed_above
from m269_grader.scoring.running import NotebookRun

NO_RESULT = "This check gave no result, so it scores 0."


def write_outputs(
    run: NotebookRun, visible: list[RanCell], results: dict[str, CheckResult]
) -> None:
    """Give each cell its outputs, and each check its result.

    `visible` is what the cells did without hidden tests, from which their errors are quoted.
    """
    if run.cells:
        _write_whole_cells(run.cells, visible)
    else:
        _write_statements(run)
    for name, at in run.program.places.items():
        part, result = run.program.parts[at], results[name]
        if result.is_test_cell and result.followed:
            part.cell["outputs"] = [result_output(result), _score_output(part.cell, result.score)]
        elif run.program.check(name).is_test_cell:
            part.cell["outputs"].append(result_output(result))  # nbgrader scores the others
        else:
            _write_score(part.cell, result_output(result), result.score)
        if result.review:
            facts = run.notebook["metadata"].setdefault(KEY, {})
            facts.setdefault("held", []).append(notebook.grade_id(part.cell))


def _write_whole_cells(cells: list[RanCell], visible: list[RanCell]) -> None:
    """Give each cell the outputs that it had, and what its student may be told of its error.

    They aren't told of one that only follows from the error of a cell above.
    """
    for ran in cells:
        ran.cell["outputs"] = [*ran.outputs]
    for at, (ran, shown) in enumerate(zip(cells, visible)):
        if shown.error and not (notebook.is_check(ran.cell) or failed_above(visible[: at + 1])):
            ran.cell["outputs"].append(trouble_output(error_with_lines(shown.error)))


def _write_statements(run: NotebookRun) -> None:
    """Give each cell what its statements printed and raised. A check has 0 until it is scored."""
    for part in run.program.parts:
        part.cell["outputs"] = []
    for part, gave in zip(run.program.parts, run.results):
        for event, text in gave.said:
            is_error = event is Event.FAILED
            part.cell["outputs"] += [
                trouble_output(text) if is_error else display({"text/plain": text})
            ]
    for cell in filter(notebook.is_check, run.notebook["cells"]):
        _write_score(cell, display({"text/plain": NO_RESULT}), 0.0)


def _write_score(cell: Cell, summary: Output, score: float) -> None:
    """Give a check cell the outputs from which nbgrader reads `score`. None would be full marks."""
    cell["outputs"] = [summary, _score_output(cell, score)]
    cell["source"] = notebook.without_secrets(cell["source"])  # a wall of base64


def _score_output(cell: Cell, score: float) -> Output:
    """Return the last value of a cell that has earned so many marks."""
    marks = display({"text/plain": str(min(score, notebook.points(cell) or 0))})
    return marks | {"output_type": "execute_result", "execution_count": None}
