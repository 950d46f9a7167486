"""A course folder, which is a plain nbgrader course."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from glob import escape, glob
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from m269_grader.course import files
from m269_grader.course.allowances import Allowances
from m269_grader.course.errors import Problem

CONFIG = "nbgrader_config.py"
RUNNING = ".m269.running"  # a command that is killed leaves this file behind
TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # by these, feedback finds its way back
STEPS = ("source", "release", "submitted", "autograded", "feedback")  # nbgrader says where
OWN_STEPS = ("hidden", "originals", "marking", "reports", "replaced")
ANY = "\0"  # in place of a name


@dataclass(frozen=True)
class Course:
    """An nbgrader course. `settings` are nbgrader's, if it has loaded them.

    >>> Course(Path("m269")).folder("reports", name="lab1").as_posix()
    'm269/reports/lab1'
    """

    root: Path
    settings: Any = None

    def folder(self, step: str, student: str = ".", name: str = ".") -> Path:
        """Return the folder for one of nbgrader's steps, or for one of ours."""
        key = step, student, name
        if key not in self._folders:
            if step in STEPS:
                place = getattr(self.directory, f"{step}_directory")
                self._folders[key] = Path(self.directory.format_path(place, student, name))
            else:
                self._folders[key] = Path(self.root, step, student, name)
        return self._folders[key]

    @cached_property
    def _folders(self) -> dict[tuple[str, str, str], Path]:
        """The paths that `folder` has worked out. A large class asks for each many times."""
        return {}

    def those_in(self, step: str, student: str, name: str) -> list[str]:
        """Return the students or assignments with a folder for a step. Give that part as ANY.

        So `those_in("submitted", ANY, "lab1")` lists the students who have handed in lab1.
        """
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
        """How the names of this course's temporary folders start."""
        return f"m269-{files.digest(bytes(self.root.resolve()))[:8]}-"

    @cached_property
    def names(self) -> list[str]:
        """The names of all its assignments, whoever made them."""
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
        """What the students' code may use."""
        return Allowances.read(self.config.M269, self.root / CONFIG, self.is_secret)

    def is_secret(self, path: Path) -> bool:
        """Tell whether a path is the course, or a part that student code must never read."""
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
        """Within the block, let the settings import a module from the course's folder."""
        sys.path.append(folder := str(self.root.resolve()))
        try:
            yield
        finally:
            sys.path.remove(folder)

    @cached_property
    def directory(self) -> Any:
        """Nbgrader's `CourseDirectory`, which knows where its folders and gradebook are."""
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
        """Where the course's gradebook is, if that is a file."""
        return Path(self.directory.db_url.partition(":///")[2])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other m269 commands out, and tidy up after one that was killed.

        The system unlocks the course when a command is killed.
        """
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(self.root / ".m269.lock").acquire(timeout=0)
        except Timeout:
            advice = "Try again when it has finished."
            raise Problem(f"another m269 command is using {self.root}. {advice}") from None
        with lock:
            running = self.root / RUNNING
            if running.exists():
                files.remove_drafts(self.root)
            for scratch in Path(gettempdir()).glob(f"{self.scratch_prefix}*"):
                files.remove(scratch)
            running.touch()
            try:
                yield
            finally:
                running.unlink(missing_ok=True)
