"""The cells that the marking page shows with a written answer, as they may hold more of it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell
from m269_grader.gradebook.around import cells_around, may_be_anywhere
from m269_grader.intake.restoring import naming
from m269_grader.intake.restoring.draft import lines, lines_in
from m269_grader.intake.restoring.written import is_not_found


class OtherCells(NamedTuple):
    """A student's cells besides the answer's own, without any lines that give their name."""

    near: list[Cell]
    elsewhere: list[Cell]  # only if the answer is blank, wasn't found or refers to them


def other_cells(
    answer: list[Cell], cells: list[Cell], own: list[Cell], handout: list[Cell], *, is_blank: bool
) -> OtherCells:
    """Choose what to show with an answer, from the `own` cells among all of a student's `cells`."""
    given, top = lines_in(handout), naming.cells_at_top(cells, own)
    near = [cell for cell in cells_around(answer, cells) if cell in own]
    elsewhere = []
    if is_blank or may_be_anywhere(answer):
        elsewhere = [c for c in own if c not in answer + near and _has_own_words(c, given)]
    return OtherCells([*_without_names(near, given, top)], [*_without_names(elsewhere, given, top)])


def _has_own_words(cell: Cell, given: set[str]) -> bool:
    """Tell whether a cell has lines besides the `given` ones, and is text or has comments."""
    text = cell["source"]
    if is_not_found(text) or given.issuperset(lines(cell)):
        return False
    return not notebook.is_code(cell) or any(mark in text for mark in ("#", '"""', "'''"))


def _without_names(cells: Iterable[Cell], given: set[str], top: list[Cell]) -> Iterator[Cell]:
    """Yield the cells without lines such as "Name: …". Leave out those that only give a name."""
    for cell in cells:
        added = set(lines(cell)) - given
        names = {line for line in added if naming.is_name(line, is_at_top=cell in top)}
        if not added or added != names:
            rest = (line for line in cell["source"].splitlines() if line.strip() not in names)
            yield cell | {"source": "\n".join(rest)}
