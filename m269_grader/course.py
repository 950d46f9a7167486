"""A course folder, which is a plain nbgrader course, and its assignments."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from m269_grader import files, notebook
from m269_grader.errors import Problem
from m269_grader.names import defined_by_text
from m269_grader.notebook import Cell, Notebook

CONFIG = "nbgrader_config.py"
TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # by these, feedback finds its way back


@dataclass(frozen=True)
class Course:
    """The folder that `m269 build` makes."""

    root: Path

    @cached_property
    def assignments(self) -> dict[str, "Assignment"]:
        """The assignments that `m269 build` made. A course may hold others too."""
        found = [Assignment(self, each.name) for each in sorted(self.root.glob("source/*"))]
        return {each.name: each for each in found if each.is_ours()}

    def assignment(self, name: str) -> "Assignment":
        """Return the assignment called `name`."""
        if not self.assignments:
            raise Problem(f"{self.root} is not a course. Make it with: m269 build {self.root}")
        if name not in self.assignments:
            raise Problem(
                f"{self.root} has no assignment {name!r}. It has: {', '.join(self.assignments)}."
            )
        if self.assignments[name].source["metadata"][notebook.KEY]["format"] > notebook.FORMAT:
            raise Problem(f"{self.root} was built by a newer m269. Upgrade this one.")
        return self.assignments[name]

    @cached_property
    def config(self) -> Any:
        """The settings in the course's nbgrader_config.py."""
        from traitlets.config.loader import PyFileConfigLoader

        try:
            return PyFileConfigLoader(CONFIG, str(self.root.resolve())).load_config()
        except Exception as error:  # the instructor's own Python
            raise Problem(
                f"{self.root / CONFIG} can't be loaded: {error}.\n"
                "Mend it, or delete it and build again."
            ) from None

    @cached_property
    def directory(self) -> Any:
        """The course as nbgrader sees it."""
        from nbgrader.coursedir import CourseDirectory

        # To make a gradebook, nbgrader runs `alembic`, which is beside this Python.
        os.environ["PATH"] = os.pathsep.join(
            [str(Path(sys.executable).parent), os.environ.get("PATH", "")]
        )
        return CourseDirectory(config=self.config)

    @contextmanager
    def gradebook(self) -> Iterator[Any]:
        """Open the gradebook for a `with` block."""
        from nbgrader.api import Gradebook
        from sqlalchemy.exc import DatabaseError

        try:
            with Gradebook(self.directory.db_url, self.directory.course_id) as gradebook:
                yield gradebook
        except DatabaseError as error:
            advice = "Mend that"
            if "locked" in str(error.orig):
                advice = "Wait until Formgrader or nbgrader has finished with it"
            elif "full" in str(error.orig) or "I/O" in str(error.orig):
                advice = "Free some space on the disk"
            raise Problem(
                f"the gradebook in {self.root} can't be used: {error.orig}.\n"
                f"{advice}, and run the same command again."
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other m269 commands out. The system unlocks it if we are killed."""
        try:
            lock = FileLock(self.root / ".m269.lock").acquire(timeout=0)
        except Timeout:
            raise Problem(
                f"another m269 command is using {self.root}. Try again when it has finished."
            ) from None
        with lock:
            yield


@dataclass(frozen=True)
class Assignment:
    """One exercise in a course."""

    course: Course
    name: str

    def folder(self, step: str, student: str = "") -> Path:
        """Return the folder for one of nbgrader's steps, such as "submitted"."""
        return self.course.root.joinpath(step, student, self.name)

    def file(self, step: str, student: str = "", suffix: str = ".ipynb") -> Path:
        """Return the notebook, or the page, in that folder."""
        return self.folder(step, student) / f"{self.name}{suffix}"

    def autograded(self, student: str) -> Notebook | None:
        """Return the student's notebook as it was last run, by us or by nbgrader."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            found = notebook.read(self.file("autograded", student))
            found["metadata"].setdefault(notebook.KEY, {})
            return found
        return None

    def pass_on(self, student: str, step: str) -> None:
        """Copy what nbgrader expects to travel with a submission into a later step's folder."""
        folder = self.folder("submitted", student)
        for name in EXCHANGE_FILES:
            if (folder / name).exists():
                files.write(self.folder(step, student) / name, (folder / name).read_bytes())

    def is_ours(self) -> bool:
        """Tell whether `m269 build` made it."""
        try:
            return notebook.KEY in self.source["metadata"]
        except (OSError, ValueError, KeyError):
            return False

    @cached_property
    def source(self) -> Notebook:
        """The notebook with the answers, hidden cases and rubric."""
        return notebook.read(self.file("source"))

    @cached_property
    def release(self) -> Notebook:
        """The notebook as students get it."""
        if not self.file("release").exists():
            raise Problem(f"{self.file('release')} is missing. Run: m269 build {self.course.root}")
        return notebook.read(self.file("release"))

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells that a submission starts from: stubs, but with the hidden parts."""
        hidden = {
            notebook.grade_id(c): c["source"] for c in self.source["cells"] if notebook.is_fixed(c)
        }
        return [
            cell | {"source": hidden.get(notebook.grade_id(cell), cell["source"])}
            for cell in self.release["cells"]
        ]

    @cached_property
    def functions(self) -> frozenset[str]:
        """The functions that students write."""
        stubs = filter(notebook.is_answer, self.release["cells"])
        return frozenset().union(*(defined_by_text(cell["source"]) for cell in stubs))

    @cached_property
    def points(self) -> dict[str, float]:
        """What each cell with marks is worth, by its grade_id."""
        worth = {notebook.grade_id(cell): notebook.points(cell) for cell in self.source["cells"]}
        return {name: marks for name, marks in worth.items() if marks is not None}

    @cached_property
    def support(self) -> list[Path]:
        """The files that the notebook needs beside it."""
        found = sorted(self.folder("source").iterdir())
        return [each for each in found if each.is_file() and each.suffix != ".ipynb"]

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the same work could get other marks."""
        labelled = [cell for cell in self.cells if notebook.grade_id(cell)]
        texts = [
            version("m269-notebooks"),
            *(f"{notebook.points(c)}{c['source']}" for c in labelled),
        ]
        return files.digest(*map(str.encode, texts), *(each.read_bytes() for each in self.support))
