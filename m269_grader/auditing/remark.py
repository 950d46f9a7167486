"""One thing that the audit says about a test."""

from typing import NamedTuple

from m269_grader.analysis import notebook
from m269_grader.scoring.running import NotebookRun


class Test(NamedTuple):
    """A cell that gives marks by running: its notebook's name, and its grade id."""

    stem: str
    grade_id: str

    @classmethod
    def of(cls, run: NotebookRun, check: str) -> "Test":
        """Return the cell of one of a notebook's checks."""
        program = run.program
        return cls(run.stem, notebook.grade_id(program.parts[program.places[check]].cell))


class Remark(NamedTuple):
    """A test, a sentence or two about it, and whether the model answer has been seen to fail it."""

    test: Test
    text: str
    is_failed: bool = False
