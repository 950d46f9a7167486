"""The cells with marks, as a marker meets them."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, grade_id
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook.rubric import Rubric, parse

SCHEME = re.compile(r"BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME", re.MULTILINE)
TEXT_STUB = "YOUR ANSWER HERE"  # nbgrader's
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

    @cached_property
    def is_check(self) -> bool:
        """Whether the grader marks this question."""
        return notebook.is_check(self.cell)

    @property
    def is_task(self) -> bool:
        """Whether the student answers this question in cells of their own."""
        return bool(notebook.labels(self.cell).get("task"))


def questions(assignment: Assignment) -> dict[str, Question]:
    """Return the assignment's questions, in order, by column."""
    return {
        question.column: question
        for stem in assignment.stems
        for question in _questions_in_notebook(assignment, stem)
    }


def _questions_in_notebook(assignment: Assignment, stem: str) -> Iterator[Question]:
    """Yield a question for each cell with marks in one of the assignment's notebooks."""
    cells, sources = assignment.templates[stem]["cells"], list[Cell]()
    with suppress(OSError, ValueError, KeyError):  # marking can do without the model answers
        sources = notebook.read(assignment.file("source", stem=stem))["cells"]
    in_source = {grade_id(cell): position for position, cell in enumerate(sources)}
    for position, cell in enumerate(cells):
        if (out_of := notebook.points(cell)) is None:
            continue
        name, answer = grade_id(cell), _answer_id(cells, position)
        scheme = ""
        if name in in_source and not notebook.is_check(cell):
            scheme = _mark_scheme(sources, in_source[name])
        rubric, notes = parse(scheme, out_of)
        yield Question(
            column=assignment.column(stem, name),
            stem=stem,
            cell=cell,
            out_of=out_of,
            answer=answer,
            comment=assignment.column(stem, answer or name),
            prompt=_prompt(cells[: position + 1]),
            model=_model_answer(sources[in_source[answer]]) if answer in in_source else "",
            notes=notes,
            rubric=rubric,
        )


def _answer_id(cells: list[Cell], position: int) -> str:
    """Return the grade id of the cell that answers the question at this position, if any does.

    That is the cell itself, or for a check the answer that it is named for or comes after.
    """
    question = cells[position]
    if not notebook.is_check(question):
        return grade_id(question)
    answers = [grade_id(cell) for cell in cells[:position] if notebook.is_answer(cell)]
    named = [answer for answer in answers if grade_id(question) == f"test_{answer}"]
    return (named or answers)[-1] if answers else ""


def _model_answer(source_cell: Cell) -> str:
    """Return the instructor's answer in a source cell, as Markdown. A task has none."""
    if notebook.labels(source_cell).get("task"):
        return ""
    text = DELIMITER.sub("", notebook.without_secrets(source_cell["source"])).strip("\n")
    return f"````python\n{text}\n````" if notebook.is_code(source_cell) else text


def _mark_scheme(sources: list[Cell], position: int) -> str:
    """Return the mark scheme in a source cell, or else in the cell without marks just above it."""
    cells = [sources[position]]
    if position and notebook.points(sources[position - 1]) is None:
        cells.append(sources[position - 1])
    for cell in cells:
        if text := "\n".join(SCHEME.findall(cell["source"])):
            if notebook.is_code(cell):
                text = re.sub(r"(?m)^\s*# ?", "", text)
            return textwrap.dedent(text.rpartition("**Rubric**")[2])
    return ""


def _prompt(cells: list[Cell]) -> str:
    """Return the last of the instructor's texts among the cells that lead up to a question.

    Any words that the instructor put in a written answer's own cell follow it.
    """
    texts = [cell for cell in cells if not (notebook.is_code(cell) or notebook.is_written(cell))]
    asked = texts[-1:]
    if notebook.is_written(cells[-1]) and cells[-1]["source"].strip() not in ("", TEXT_STUB):
        asked.append(cells[-1])
    return "\n\n".join(notebook.without_secrets(cell["source"]) for cell in asked)
