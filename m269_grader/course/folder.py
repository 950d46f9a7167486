"""A course folder, which is a plain nbgrader course, and its assignments."""

import io
import json
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from glob import escape, glob
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, ClassVar

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import KEY, Cell, Notebook, Work, grade_id
from m269_grader.course import files
from m269_grader.course.allowances import Allowances
from m269_grader.course.errors import Problem

CONFIG = "nbgrader_config.py"
TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # by these, feedback finds its way back
STEPS = ("source", "release", "submitted", "autograded", "feedback")  # nbgrader says where
OWN_STEPS = ("hidden", "originals", "marking", "reports", "replaced")
ANY = "\0"  # in place of a name


@dataclass(frozen=True)
class Course:
    """An nbgrader course. `settings` are nbgrader's, if it has loaded them."""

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

    def id_of(self, name: str) -> str:
        """Return the id in the course of whoever a download calls `name`.

        A name that Windows reserves, such as `con`, is changed, unless the course has it already.
        """
        if files.DEVICE.fullmatch(name) and any(
            name in self.those_in("submitted", ANY, each) for each in self.names
        ):
            return name
        return files.safe_name(name)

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

    @cached_property
    def names(self) -> list[str]:
        """Those of all its assignments, whoever made them."""
        found = self.those_in("source", ".", ANY)
        return [name for name in found if any(self.folder("source", ".", name).glob("*.ipynb"))]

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
        here = Path.cwd()
        for file in (*found, self.root / CONFIG):
            folder = str(file.parent.resolve())
            try:  # its code may expect to be where nbgrader would run it
                with self.importable():
                    os.chdir(self.root if self.root.is_dir() else here)
                    Application.load_config_file(app, file.stem, folder)
            except Exception as error:  # the instructor's own Python
                advice = "Fix it. If it has no settings of yours, delete it and build again."
                raise Problem(f"{file} can't be loaded: {error}.\n{advice}") from None
            finally:
                os.chdir(here)
        return app.config

    @cached_property
    def allowances(self) -> Allowances:
        """What its students' code may use."""
        return Allowances.read(self.config.M269, self.root / CONFIG, self.is_secret)

    def is_secret(self, path: Path) -> bool:
        """Tell whether it is the course, or a part that student code must never be let into."""
        path, source = path.resolve(), self.folder("source").resolve()
        if path.is_file() and source in path.parents:
            return path.suffix == ".ipynb"  # the others are copied beside the work anyway
        folders = (
            self.folder(step).resolve() for step in [*STEPS, *OWN_STEPS] if step != "release"
        )
        return path in (self.root.resolve(), self.gradebook_file.resolve()) or any(
            map(path.is_relative_to, folders)
        )

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Let its settings name a module in its folder, as they can under nbgrader."""
        sys.path.append(folder := str(self.root.resolve()))
        try:
            yield
        finally:
            sys.path.remove(folder)

    @cached_property
    def directory(self) -> Any:
        """The course as nbgrader sees it."""
        from nbgrader.coursedir import CourseDirectory
        from sqlalchemy import make_url

        # To make a gradebook, nbgrader runs `alembic`, which is beside this Python.
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.getenv('PATH', '')}"
        directory = CourseDirectory(config=self.config, root=str(root := self.root.resolve()))
        # nbgrader is run in the course's folder, so that is where a relative path starts.
        url = make_url(directory.db_url)
        if url.get_backend_name() == "sqlite" and not Path(url.database or root).is_absolute():
            directory.db_url = f"{url.drivername}:///{root}/{directory.db_url.partition(':///')[2]}"
        return directory

    @property
    def gradebook_file(self) -> Path:
        """Where its gradebook is, if that is a file."""
        return Path(self.directory.db_url.partition(":///")[2])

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
    """An assignment that `m269 build` made. It has one notebook, of the same name."""

    course: Course
    name: str
    is_plain: ClassVar[bool] = False

    def reopened(self) -> "Assignment":
        """Return the assignment as it is now on disk, with nothing remembered."""
        return type(self)(Course(self.course.root), self.name)

    def folder(self, step: str, student: str = ".") -> Path:
        """Return the folder for one of nbgrader's steps, such as "submitted"."""
        return self.course.folder(step, student, self.name)

    def file(self, step: str, student: str = ".", suffix: str = ".ipynb", stem: str = "") -> Path:
        """Return a notebook, or a page, in that folder."""
        return self.folder(step, student) / f"{stem or self.name}{suffix}"

    def generate(self, *, keep_release: bool = False) -> None:
        """Have nbgrader put the cells into the gradebook, and make the release.

        nbgrader deletes its output as it fails, so it works in a temporary folder.
        """
        from nbgrader.converters import GenerateAssignment, NbGraderException

        scratch, said = Course(self.course.root, self.course.config), io.StringIO()
        (log := logging.Logger("generate", logging.ERROR)).addHandler(logging.StreamHandler(said))
        with TemporaryDirectory(prefix=self.course.scratch_prefix) as temporary:
            directory = scratch.directory
            directory.assignment_id, directory.release_directory = self.name, temporary
            try:
                GenerateAssignment(directory, config=scratch.config, force=True, log=log).start()
            except NbGraderException as error:
                causes = re.findall(r"(?m)^[\w.]*(?:Error|Exception): .*", said.getvalue())
                cause = f"nbgrader could not release {self.folder('source')}"
                raise Problem(f"{cause}: {causes[-1] if causes else error}") from None
            if not keep_release:
                files.remove(self.folder("release"))
                shutil.copytree(scratch.folder("release", ".", self.name), self.folder("release"))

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
        return {name: f.read_bytes() for name, f in files.within(self.folder("release")).items()}

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells that a submission starts from: stubs, but with the hidden parts."""
        fixed = {grade_id(c): c for c in self.source["cells"] if notebook.is_locked(c)}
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
    def templates(self) -> Work:
        """Each of its notebooks with those cells, by name."""
        return {self.name: {"cells": self.cells, "metadata": self.release["metadata"]}}

    @property
    def stems(self) -> list[str]:
        """The names of its notebooks."""
        return [self.name]

    def column(self, stem: str, name: str) -> str:
        """Return a cell's name in tables: its grade_id, after its notebook's if that is shared."""
        return name

    @cached_property
    def functions(self) -> frozenset[str]:
        """The functions and classes that students write."""
        return notebook.to_write(self.release["cells"])

    @cached_property
    def points(self) -> dict[str, float]:
        """What each cell with marks is worth, by its column."""
        worth = {grade_id(cell): notebook.points(cell) for cell in self.source["cells"]}
        return {name: marks for name, marks in worth.items() if marks is not None}

    @cached_property
    def support(self) -> dict[str, Path]:
        """The files that are beside the notebook while it is marked, by their paths from it."""
        found = files.within(self.folder("source")) | files.within(self.folder("hidden"))
        return {k: v for k, v in found.items() if not re.match(r"m269_coach/|.*\.ipynb$", k)}

    @cached_property
    def given_code(self) -> str:
        """All of the instructor's Python that runs with a student's: cells, tests and modules."""
        cells = [cell for each in self.templates.values() for cell in each["cells"]]
        modules = [file for name, file in self.support.items() if name.endswith((".py", ".ipynb"))]
        texts = [cell["source"] for cell in cells if notebook.is_code(cell)]
        return "\n".join(texts + [files.decode(file.read_bytes())[0] for file in modules])

    @property
    def settings(self) -> dict[str, Any]:
        """The options that it remembers, such as "slip_credit" and "coach"."""
        try:
            settings = dict(json.loads(self._settings.read_bytes()))
            if 0 <= settings.get("slip_credit", 0) <= 1:
                return settings
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            pass
        advice = "Delete it, and give --slip-credit or --coach again if you use them."
        raise Problem(f"{self._settings} is damaged. {advice}")

    def remember(self, **options: object) -> None:
        """Keep these options for later commands."""
        files.write(self._settings, json.dumps({"format": 1} | self.settings | options) + "\n")

    @property
    def slip_credit(self) -> float:
        """The share of its lost marks that a function gets back if one small edit fixes it."""
        return float(self.settings.get("slip_credit", 0))

    @property
    def _settings(self) -> Path:
        return self.course.folder("settings") / f"{self.name}.json"

    @property
    def _terms(self) -> list[bytes]:
        """Any other settings that marks depend on."""
        allowances = self.course.allowances
        return [] if allowances == Allowances() else [repr(allowances).encode()]

    @cached_property
    def fingerprint(self) -> Callable[[str], str]:
        """For each release of ours, it changes whenever the same work could get other marks."""
        cells = [cell for each in self.templates.values() for cell in each["cells"]]
        texts = [f"{notebook.points(c)}{c['source']}".encode() for c in cells if grade_id(c)]
        parts = [*texts, *(each.read_bytes() for each in self.support.values()), *self._terms]
        parts += [str(self.slip_credit).encode()] if self.slip_credit else []
        return cache(lambda release: files.digest(release.encode(), *parts))


def _checksum(cell: Cell) -> str:
    from nbformat import from_dict
    from nbgrader.utils import compute_checksum

    return str(compute_checksum(from_dict(cell)))
