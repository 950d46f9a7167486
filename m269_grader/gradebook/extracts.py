"""What marks and pages need from a student's autograded notebooks, read once and then kept.

Going through the notebooks is most of what a repeated run would cost. So each extract is kept with
the student's originals, under a fingerprint of all that it was made from. It can be deleted.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import msgspec

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Notebook, Work, grade_id
from m269_grader.checks.result import CheckResult, NotRun, RequirementResult, result_in, troubles_in
from m269_grader.course import files
from m269_grader.course.assignment import Assignment
from m269_grader.gradebook import responses, state
from m269_grader.gradebook.questions import Question, questions
from m269_grader.gradebook.record import AutomaticMarks
from m269_grader.intake.receipt import RELEASE
from m269_grader.intake.restoring.written import is_not_found
from m269_grader.intake.submitted import Submission

EXTRACT = "extract.json"
LONGEST_CELL = 20_000  # characters that a page shows


class GradedCell(NamedTuple):
    """A cell with marks, as it is in a student's autograded notebook."""

    out_of: float
    is_text: bool  # whether it is an answer in words
    check: CheckResult | None  # the reasons, if it is a check with a result


class OwnCell(NamedTuple):
    """A cell that the student wrote, and what went wrong when it ran."""

    id: str
    grade_id: str  # the column of the question that it answers, if any
    source: str
    is_code: bool
    troubles: list[str]
    pictures: dict[str, Any]

    @property
    def is_not_found(self) -> bool:
        """Whether it only stands in for a written answer that a marker must look for."""
        return is_not_found(self.source)


@dataclass(frozen=True)
class Extract:
    """The parts of one student's autograded notebooks that count. With a `problem`, none do."""

    made_from: str  # a fingerprint of the notebooks, the submission and the assignment
    is_final: bool  # whether running the work again would change nothing
    problem: str = ""
    automatic: AutomaticMarks | None = None
    repairs: list[str] = field(default_factory=list)
    graded_cells: dict[str, GradedCell] = field(default_factory=dict)  # by column
    own_cells: list[OwnCell] = field(default_factory=list)
    fingerprints: responses.Fingerprints = field(default_factory=dict)

    @property
    def is_explained(self) -> bool:
        """Whether the reasons for any lost marks have been worked out."""
        return all(cell.check.is_explained for cell in self.graded_cells.values() if cell.check)


class Extracts:
    """Gives the extract for each submission to one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.questions = assignment, questions(assignment)
        parts = assignment.fingerprint(RELEASE), json.dumps(assignment.templates)
        self._version = files.digest(*map(str.encode, parts)).encode()

    def of(self, submission: Submission) -> Extract | None:
        """Return what marks and pages need from a submission's autograded notebooks.

        That is cached in a file, as notebooks are slow to read. Return None if the work is
        unreadable, or hasn't been run since it or the assignment changed.
        """
        assignment, student = self.assignment, submission.student
        if submission.receipt.problem:
            return None
        folder = assignment.folder("autograded", student)
        try:
            notebooks = [(folder / f"{stem}.ipynb").read_bytes() for stem in assignment.stems]
        except OSError:
            return None
        handed = submission.receipt.notebook, submission.receipt.all_documents
        made_from = files.digest(self._version, *map(str.encode, handed), *notebooks)
        path = assignment.folder("originals", student) / EXTRACT
        with suppress(OSError, ValueError, msgspec.DecodeError):
            kept = msgspec.json.decode(path.read_bytes(), type=Extract)
            if kept.made_from == made_from:
                return kept
        standing, work = state.standing(assignment, submission)
        if not work:
            return None
        extract = self._filled(Extract(made_from, standing is state.Standing.CURRENT), work)
        with suppress(OSError):  # the originals may have been made read-only
            files.write(path, json.dumps(msgspec.to_builtins(extract)))
        return extract

    def _filled(self, extract: Extract, work: Work) -> Extract:
        """Return the extract with what these autograded notebooks hold."""
        if problem := "".join(map(notebook.problem, work.values())):
            return replace(extract, problem=problem)
        facts = [graded["metadata"][KEY] for graded in work.values()]
        return replace(
            extract,
            automatic=AutomaticMarks.of(self.assignment, work),
            repairs=[note for about_one in facts for note in about_one.get("repairs", [])],
            graded_cells={
                column: cell
                for column, question in self.questions.items()
                if (cell := self._graded_cell(question, work[question.stem]))
            },
            own_cells=[cell for stem in work for cell in self._own_cells(stem, work[stem])],
            fingerprints=responses.fingerprints(self.assignment, self.questions, work),
        )

    def _graded_cell(self, question: Question, graded: Notebook) -> GradedCell | None:
        """Return a question's cell in an autograded notebook, if it is there."""
        name = grade_id(question.cell)
        cells = [cell for cell in graded["cells"] if grade_id(cell) == name]
        if not cells:
            return None
        out_of, check = notebook.points(cells[-1]) or 0.0, result_in(cells[-1].get("outputs", []))
        if notebook.is_missing(graded) and question.is_check:
            lost = RequirementResult("its notebook is handed in", out_of, earned=False)
            title = self.assignment.title(question.stem, name)
            check = CheckResult(title, 0.0, [lost], NotRun.MISSING)
        return GradedCell(out_of, notebook.is_written(cells[-1]), check)

    def _own_cells(self, stem: str, graded: Notebook) -> Iterator[OwnCell]:
        """Yield a student's written answers and their code, but no given cell that ran well."""
        if notebook.is_missing(graded):
            return
        template = self.assignment.templates[stem]["cells"]
        given = {cell["source"] for cell in template if not grade_id(cell)}
        task = ""  # a task's answer is the cells from it to the next question
        for cell in graded["cells"]:
            is_code, text = notebook.is_code(cell), cell["source"][:LONGEST_CELL]
            if grade_id(cell):
                task = grade_id(cell) if notebook.labels(cell).get("task") else ""
            is_theirs = (is_code or task) and text.strip() and not notebook.is_locked(cell)
            if not (is_theirs or notebook.is_written(cell)):
                continue
            troubles = troubles_in(cell.get("outputs", []))
            if troubles or cell["source"] not in given:
                yield OwnCell(
                    id=cell.get("id", ""),
                    grade_id=self.assignment.column(stem, grade_id(cell) or task),
                    source=text,
                    is_code=is_code,
                    troubles=troubles,
                    pictures=cell.get("attachments", {}),
                )
