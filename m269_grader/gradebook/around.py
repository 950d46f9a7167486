"""The other cells in which a student may have put part of a written answer."""

import re

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, grade_id
from m269_grader.intake.restoring.written import is_not_found

REFERENCE = re.compile(
    r"(?i)\bsee\b(?! \w+\.\w)|\bcomments?\b|\bmy code\b"  # "see below", but not "see a.png"
    r"|\b(above|below|previous answer|same as (for )?q)"
    r"|\]\((?!attachment:)|<img"  # a link, or a picture that isn't in the cell
)


def may_be_anywhere(answer: list[Cell]) -> bool:
    """Tell whether a written answer wasn't found, or may send its reader to some other place."""
    texts = (cell["source"] for cell in answer if notebook.is_written(cell))
    return any(is_not_found(text) or REFERENCE.search(text) for text in texts)


def cells_around(answer: list[Cell], cells: list[Cell]) -> list[Cell]:
    """Return the cells with no label around a written answer. Any other kind of answer has none.

    They reach to the next cell on each side that has marks, or is an answer.
    """
    if not (answer and notebook.is_written(answer[0])):
        return []
    place = cells.index(answer[0])
    ends = [at for at, cell in enumerate(cells) if grade_id(cell) and not _is_only_read(cell)]
    start = max((at for at in ends if at < place), default=0)
    end = min((at for at in ends if at > place), default=None)
    return [cell for cell in cells[start:end] if not grade_id(cell) and cell["source"].strip()]


def _is_only_read(cell: Cell) -> bool:
    """Tell whether a cell is locked and has no marks, as a question or given code may be."""
    return notebook.is_locked(cell) and not notebook.points(cell)
