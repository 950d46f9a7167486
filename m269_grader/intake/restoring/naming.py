"""The lines in which students say who they are. Those are no part of any answer."""

import re

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell

MARKUP = r"(?i)([#*_-]+ ?[*_]*)?"  # of a comment, a heading, a list or bold text
IDENTITY = re.compile(MARKUP + r"(my name|student (name|id|number)|e-?mail)[*_ ]*:")
ANY_NAME = re.compile(MARKUP + r"(full )?name[*_ ]*:")


def is_name(line: str, *, is_at_top: bool) -> bool:
    """Tell whether a line says who the student is. Among the questions, "Name:" may be an answer.

    >>> [is_name(line, is_at_top=False) for line in ("Student id: 7", "Name: merge sort")]
    [True, False]
    """
    return bool(IDENTITY.match(line) or (is_at_top and ANY_NAME.match(line)))


def cells_at_top(cells: list[Cell], own: list[Cell]) -> list[Cell]:
    """Return the cells above a notebook's first answer, or if that is in words, above its question.

    `own` are the cells that a student added.
    """
    first = next((at for at, c in enumerate(cells) if notebook.labels(c).get("solution")), None)
    if first is None or notebook.is_code(cells[first]):
        return cells[:first]
    texts = (at for at in range(first) if cells[at] not in own and not notebook.is_code(cells[at]))
    return cells[: max(texts, default=0)]
