"""The cells with marks, as a marker meets them."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, grade_id
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.rubric import Rubric, parse

SCHEME = re.compile(r"BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME", re.MULTILINE)
DELIMITER = re.compile(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?")


@dataclass(frozen=True)
class Question:
    """A cell with marks. `prompt`, `model` and `notes` are Markdown."""

    column: str
    stem: str  # its notebook
    cell: Cell
    out_of: float
    answer: str  # the grade_id of the cell that holds its answer, if one does
    comment: str  # the column under which the gradebook keeps a comment on it
    prompt: str
    model: str
    notes: str  # the part of its mark scheme that isn't items
    rubric: Rubric

    @property
    def is_check(self) -> bool:
        """Whether the grader marks it."""
        return notebook.is_check(self.cell)

    @property
    def is_task(self) -> bool:
        """Whether the student answers it in cells of their own."""
        return bool(notebook.labels(self.cell).get("task"))


def questions(assignment: Assignment) -> dict[str, Question]:
    """Return the assignment's questions, in order, by column."""
    return {each.column: each for stem in assignment.stems for each in _in(assignment, stem)}


def _in(assignment: Assignment, stem: str) -> Iterator[Question]:
    cells, sources = assignment.templates[stem]["cells"], list[Cell]()
    with suppress(OSError, ValueError, KeyError):  # marking can do without the model answers
        sources = notebook.read(assignment.file("source", stem=stem))["cells"]
    places = {grade_id(cell): at for at, cell in enumerate(sources)}
    for at, cell in enumerate(cells):
        if (out_of := notebook.points(cell)) is None:
            continue
        name, answer = grade_id(cell), _answer(cells, at)
        scheme, model = "", ""
        if name in places and not notebook.is_check(cell):
            scheme = _scheme(sources, places[name])
        if answer in places and not notebook.labels(own := sources[places[answer]]).get("task"):
            model = DELIMITER.sub("", notebook.without_secrets(own["source"])).strip("\n")
            model = f"````python\n{model}\n````" if notebook.is_code(own) else model
        rubric, notes = parse(scheme, out_of)
        column, comment = (assignment.column(stem, each) for each in (name, answer or name))
        facts = _prompt(cells[: at + 1]), model, notes, rubric
        yield Question(column, stem, cell, out_of, answer, comment, *facts)


def _answer(cells: list[Cell], at: int) -> str:
    """Return the cell itself, or for a check the answer that it is named for or comes after."""
    if not notebook.is_check(cells[at]):
        return grade_id(cells[at])
    answers = [grade_id(each) for each in cells[:at] if notebook.is_answer(each)]
    named = [each for each in answers if grade_id(cells[at]) == f"test_{each}"]
    return "".join((named or answers)[-1:])


def _scheme(sources: list[Cell], at: int) -> str:
    """Return the mark scheme in a cell, or else in the question just above it."""
    above = [each for each in sources[:at][-1:] if notebook.points(each) is None]
    for cell in [sources[at], *above]:
        if text := "\n".join(SCHEME.findall(cell["source"])):
            text = re.sub(r"(?m)^\s*# ?", "", text) if notebook.is_code(cell) else text
            return textwrap.dedent(text.rpartition("**Rubric**")[2])
    return ""


def _prompt(cells: list[Cell]) -> str:
    texts = [each for each in cells if not (notebook.is_code(each) or notebook.is_written(each))]
    return notebook.without_secrets(texts[-1]["source"]) if texts else ""
