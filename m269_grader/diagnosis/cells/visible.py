"""Running a submission as its student has it, with no hidden test in any cell."""

from dataclasses import replace

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import RanCell, was_stopped
from m269_grader.scoring.running import NotebookRun, SubmissionRun, run_submission
from m269_grader.scoring.scheme import Scheme


def run_visible_tests(scheme: Scheme, run: SubmissionRun) -> Experiment[dict[str, list[RanCell]]]:
    """Return what each notebook's cells do without hidden tests, and with their assertions noted.

    If nothing went wrong in the first run, no other is needed.
    """
    work = {stem: _as_handed_out(each) for stem, each in run.notebooks.items()}
    cells = {stem: filter(notebook.is_code, each["cells"]) for stem, each in work.items()}
    blank = {stem: [RanCell(cell, [], None) for cell in each] for stem, each in cells.items()}
    ran = [cell for each in run.notebooks.values() for cell in each.cells]
    if not any(each.error or each.warning or _has_lost_marks(each) for each in ran):
        return blank
    again = yield from run_submission(scheme, replace(run.handed, work=work), is_noted=True)
    if isinstance(again, Unreadable):
        return blank
    return {stem: each.cells for stem, each in again.notebooks.items()}


def _has_lost_marks(ran: RanCell) -> bool:
    """Tell whether a cell is a test that didn't give all of its marks."""
    return notebook.is_check(ran.cell) and ran.score != notebook.points(ran.cell)


def visible_text(scheme: Scheme, stem: str, cell: Cell) -> str:
    """Return a cell's text as students see it."""
    whole: str = cell["source"]
    if not notebook.is_locked(cell):
        return whole
    text = scheme.visible_code.get(stem, {}).get(notebook.grade_id(cell), whole)
    return whole if text.strip() == whole.strip() else text


def _as_handed_out(run: NotebookRun) -> Notebook:
    """Return a copy of a notebook without its hidden tests."""
    stopped = {id(ran.cell) for ran in run.cells if ran.error and was_stopped(ran.error)}
    cells = []
    for cell in run.notebook["cells"]:
        twin = cell | {"source": visible_text(run.scheme, run.stem, cell)}
        if notebook.is_check(cell) and id(cell) in stopped:  # our own words say all about that
            twin["metadata"] = cell["metadata"] | {"tags": ["skip-execution"]}
        cells.append(twin)
    return run.notebook | {"cells": cells}
