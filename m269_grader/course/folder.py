"""A course folder, which is a plain nbgrader course, and its assignments."""

import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from glob import escape, glob
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from m269_grader.course import files, notebook
from m269_grader.course.errors import Problem
from m269_grader.course.names import defined_by_text
from m269_grader.course.notebook import KEY, Cell, Notebook, grade_id

CONFIG = "nbgrader_config.py"
TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # by these, feedback finds its way back
STEPS = ("source", "release", "submitted", "autograded", "feedback")  # nbgrader says where
ANY = "\0"  # in place of a name


@dataclass(frozen=True)
class Course:
    """The folder that `m269 build` makes. `settings` are nbgrader's, if it has loaded them."""

    root: Path
    settings: Any = None

    def folder(self, step: str, student: str = ".", name: str = ".") -> Path:
        """Return the folder for one of nbgrader's steps, or for one of ours."""
        if step not in STEPS:
            return Path(self.root, step, student, name)
        place = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(place, student, name))

    def those_in(self, step: str, student: str, name: str) -> list[str]:
        """Return the names that make a folder in place of ANY."""
        before, _, after = str(self.folder(step, student, name)).partition(ANY)
        found = glob(f"{escape(before)}*{escape(after)}{os.sep}")  # noqa: PTH207
        return sorted(each[len(before) : -len(after) - 1] for each in found)

    @property
    def scratch_prefix(self) -> str:
        """How the names of its temporary folders start."""
        return f"m269-{files.digest(bytes(self.root.resolve()))[:8]}-"

    @cached_property
    def assignments(self) -> dict[str, "Assignment"]:
        """The assignments that `m269 build` made. A course may hold others too."""
        found = {}
        for name in self.those_in("source", ".", ANY):
            with suppress(OSError, ValueError, KeyError):
                if KEY in (each := Assignment(self, name)).source["metadata"]:
                    found[name] = each
        return found

    def assignment(self, name: str) -> "Assignment":
        """Return the assignment called `name`."""
        if not self.assignments:
            raise Problem(f"{self.root} is not a course. Make it with: m269 build {self.root}")
        if name not in self.assignments:
            known = ", ".join(self.assignments)
            raise Problem(f"{self.root} has no assignment {name!r}. It has: {known}.")
        if self.assignments[name].source["metadata"][KEY]["format"] > notebook.FORMAT:
            raise Problem(f"{self.root} was built by a newer m269. Upgrade this one.")
        return self.assignments[name]

    @cached_property
    def config(self) -> Any:
        """The settings that nbgrader would use: from Jupyter's folders, then the course's."""
        if self.settings is not None:
            return self.settings
        from nbgrader.apps import NbGrader
        from traitlets.config import Application

        app = NbGrader(raise_config_file_errors=True, log=logging.Logger("config", logging.ERROR))
        places = [Path(each) for each in reversed(app.config_file_paths)]
        found = [place / name for name in ("jupyter_config.py", CONFIG) for place in places]
        for file in (*found, self.root / CONFIG):
            try:  # nbgrader's own method looks in the current folder
                Application.load_config_file(app, file.stem, str(file.parent.resolve()))
            except Exception as error:  # the instructor's own Python
                advice = "Mend it, or delete it and build again."
                raise Problem(f"{file} can't be loaded: {error}.\n{advice}") from None
        return app.config

    @cached_property
    def directory(self) -> Any:
        """The course as nbgrader sees it."""
        from nbgrader.coursedir import CourseDirectory

        # To make a gradebook, nbgrader runs `alembic`, which is beside this Python.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.getenv('PATH', '')}"
        return CourseDirectory(config=self.config, root=str(self.root.resolve()))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other m269 commands out. The system unlocks it if we are killed."""
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(self.root / ".m269.lock").acquire(timeout=0)
        except Timeout:
            advice = "Try again when it has finished."
            raise Problem(f"another m269 command is using {self.root}. {advice}") from None
        with lock:
            files.remove_drafts(self.root)  # of a run that was killed with all of its workers
            for scratch in Path(gettempdir()).glob(f"{self.scratch_prefix}*"):
                files.remove(scratch)
            yield


@dataclass(frozen=True)
class Assignment:
    """One exercise in a course."""

    course: Course
    name: str

    def folder(self, step: str, student: str = ".") -> Path:
        """Return the folder for one of nbgrader's steps, such as "submitted"."""
        return self.course.folder(step, student, self.name)

    def file(self, step: str, student: str = ".", suffix: str = ".ipynb") -> Path:
        """Return the notebook, or the page, in that folder."""
        return self.folder(step, student) / f"{self.name}{suffix}"

    def pass_on(self, student: str, step: str) -> None:
        """Copy what nbgrader expects to travel with a submission into a later step's folder."""
        folder = self.folder("submitted", student)
        for name in EXCHANGE_FILES:
            if (folder / name).exists():
                files.write(self.folder(step, student) / name, (folder / name).read_bytes())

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

    def released(self) -> dict[str, bytes]:
        """Return the files that students get, by their paths."""
        found = [each for each in sorted(self.folder("release").rglob("*")) if each.is_file()]
        paths = {each.relative_to(self.folder("release")).as_posix(): each for each in found}
        return {
            name: each.read_bytes() for name, each in paths.items() if "__pycache__" not in name
        }

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells that a submission starts from: stubs, but with the hidden parts."""
        fixed = {grade_id(c): c for c in self.source["cells"] if notebook.is_fixed(c)}
        cells = []
        for cell in self.release["cells"]:
            original = fixed.get(grade_id(cell), cell)
            if notebook.is_check(cell) and not notebook.is_check(original):  # only for Validate
                labels = notebook.labels(original) | {"cell_type": "code", "locked": True}
                cell = cell | {"metadata": original["metadata"] | {"nbgrader": labels}}
                labels["checksum"] = _checksum(cell)
            cells.append(cell | {"source": original["source"]})
        return cells

    @cached_property
    def functions(self) -> frozenset[str]:
        """The functions that students write."""
        stubs = filter(notebook.is_answer, self.release["cells"])
        return frozenset().union(*(defined_by_text(cell["source"]) for cell in stubs))

    @cached_property
    def points(self) -> dict[str, float]:
        """What each cell with marks is worth, by its grade_id."""
        worth = {grade_id(cell): notebook.points(cell) for cell in self.source["cells"]}
        return {name: marks for name, marks in worth.items() if marks is not None}

    @cached_property
    def support(self) -> list[Path]:
        """The files that the notebook needs beside it."""
        found = sorted(self.folder("source").iterdir())
        return [each for each in found if each.is_file() and each.suffix != ".ipynb"]

    @property
    def slip_credit(self) -> float:
        """The share of its lost marks that a function gets back if one small edit mends it."""
        try:
            if 0 <= (share := float(json.loads(self._settings.read_bytes())["slip_credit"])) <= 1:
                return share
        except FileNotFoundError:
            return 0
        except (ValueError, LookupError, TypeError):
            pass
        raise Problem(f"{self._settings} is damaged. Set it again with m269 grade --slip-credit.")

    def set_slip_credit(self, share: float) -> None:
        """Remember the share. Building again leaves it as it is."""
        files.write(self._settings, json.dumps({"format": 1, "slip_credit": share}) + "\n")

    @property
    def _settings(self) -> Path:
        return self.course.folder("settings") / f"{self.name}.json"

    @cached_property
    def fingerprint(self) -> Callable[[str], str]:
        """For each release of ours, it changes whenever the same work could get other marks."""
        texts = [f"{notebook.points(c)}{c['source']}".encode() for c in self.cells if grade_id(c)]
        parts = [*texts, *(each.read_bytes() for each in self.support)]
        parts += [str(self.slip_credit).encode()] if self.slip_credit else []
        return cache(lambda release: files.digest(release.encode(), *parts))


def _checksum(cell: Cell) -> str:
    from nbformat import from_dict
    from nbgrader.utils import compute_checksum

    return str(compute_checksum(from_dict(cell)))
