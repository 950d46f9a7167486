"""An assignment that `m269 build` made. It has one notebook, of the same name."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from m269_coach import practice
from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell, Notebook, Work, grade_id
from m269_grader.authoring import hidden_region
from m269_grader.course import files
from m269_grader.course.assignment import Assignment, Checks, Handling
from m269_grader.course.coach import PACKAGE
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_util import Case


class BuiltAssignment(Assignment):
    """Its source notebook holds the model answers, and each check's hidden cases."""

    handling = Handling(keeps_other_files=False, trusts_names=False, rearranges_cells=True)

    @classmethod
    def find(cls, course: Course, name: str) -> "BuiltAssignment | None":
        """Return the course's assignment of that name, if `m269 build` made it."""
        found = cls(course, name)
        with suppress(OSError, ValueError, KeyError):
            if KEY in found.source["metadata"]:
                return found
        return None

    @cached_property
    def source(self) -> Notebook:
        """The notebook with the answers, hidden cases and rubric."""
        return notebook.read(self.file("source"))

    @cached_property
    def release(self) -> Notebook:
        """The notebook as students get it."""
        if not self.file("release").exists():
            raise Problem(f"{self.file('release')} is missing. Run: m269 build {self.course.root}")
        return self.released_notebook(self.name)

    @cached_property
    def templates(self) -> Work:
        """The release, with the source's text in each locked cell."""
        locked = {grade_id(c): c for c in self.source["cells"] if notebook.is_locked(c)}
        cells = []
        for cell in self.release["cells"]:
            original = locked.get(grade_id(cell), cell)
            if notebook.is_check(cell) and not notebook.is_check(original):
                cell = _without_marks(cell, original)
            cells.append(cell | {"source": original["source"]})
        return {self.name: {"cells": cells, "metadata": self.release["metadata"]}}

    @property
    def model(self) -> Work:
        """The source notebook."""
        return {self.name: self.source}

    @cached_property
    def checks(self) -> Checks:
        """The checks that the source's cells store."""
        return {self.name: hidden_region.checks_in(self.source)}

    @property
    def built_inputs(self) -> Mapping[str, Sequence[Case]]:
        """The new inputs that the build has given its coach, by their function's name."""
        file = self.folder("source") / PACKAGE.name / practice.FOLDER.name / f"{self.name}.json"
        checks = practice.checks_in(file) if file.exists() else []
        return {x.function: x.new_cases for x in checks if isinstance(x, practice.Practice)}

    @cached_property
    def support(self) -> dict[str, Path]:
        """The files in `source` and `hidden`, but for the notebook and the coach."""
        found = files.within(self.folder("source")) | files.within(self.folder("hidden"))
        return {k: v for k, v in found.items() if not re.match(r"m269_coach/|.*\.ipynb$", k)}


def _without_marks(cell: Cell, original: Cell) -> Cell:
    """Return a released cell labelled as a locked cell with no marks, as its `original` is.

    The release labels it as graded only so that nbgrader's Validate button reports on it.
    """
    labels = notebook.labels(original) | {"cell_type": "code", "locked": True}
    cell = cell | {"metadata": original["metadata"] | {"nbgrader": labels}}
    labels["checksum"] = notebook.checksum(cell)
    return cell
