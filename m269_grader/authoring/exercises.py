"""Finding exercises: each is a notebook and the solutions of the same name."""

import importlib
import os
import shutil
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import nbformat

import m269_util
from m269_coach.practice import Practice
from m269_grader.analysis import notebook
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell, Notebook
from m269_grader.authoring import forms
from m269_grader.authoring.labelling import label
from m269_grader.course import files
from m269_grader.course.errors import BadCheck, Problem
from m269_grader.course.input_choice import InputChoice
from m269_grader.sandbox.student.confinement import PACKAGE
from solutions import Exercise


@dataclass(frozen=True)
class Material:
    """An exercise as its author wrote it."""

    path: Path
    exercise: Exercise
    coach: str = "full"  # or "hints", or "off"
    new_inputs: InputChoice = field(default_factory=InputChoice)
    practice: dict[str, Practice] = field(default_factory=dict)  # the build adds it, by function
    warnings: list[str] = field(default_factory=list)  # the build adds them

    @property
    def name(self) -> str:
        """The name of the notebook, and so of the assignment."""
        return self.path.stem

    @cached_property
    def notebook(self) -> Notebook:
        """The student's notebook, with nbgrader's labels and no outputs."""
        try:
            found = nbformat.read(self.path, as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise Problem(f"{self.path} can't be read as a notebook: {error}") from None
        return label(found, self.exercise)

    @property
    def provided(self) -> frozenset[str]:
        """The names that the notebook's given cells and stubs define."""
        cells = [c for c in self.notebook["cells"] if notebook.runs(c) and not notebook.is_check(c)]
        return frozenset(name for cell in cells for name in names_in(cell["source"]).needs)

    @cached_property
    def files(self) -> dict[str, Path]:
        """The files that go beside the notebook in the handout, by their paths there."""
        return {"m269_util.py": Path(m269_util.__file__)} | self._placed(self.exercise.files)

    @cached_property
    def hidden_files(self) -> dict[str, Path]:
        """The files that are beside the notebook only while it is marked."""
        return self._placed(self.exercise.hidden_files)

    @property
    def beside(self) -> dict[str, Path]:
        """All the files that are beside the notebook while it is marked."""
        return self.files | self.hidden_files

    def _placed(self, names: Sequence[str]) -> dict[str, Path]:
        """Return the listed files, and those in the listed folders, by their paths in a handout."""
        found: dict[str, Path] = {}
        for name in map(Path, names):
            if (file := self.path.parent / name).is_dir():
                found |= {f"{name.name}/{k}": v for k, v in files.within(file).items()}
            elif file.is_file():
                is_inside = not (name.is_absolute() or ".." in name.parts)
                found[name.as_posix() if is_inside else name.name] = file
            else:
                raise Problem(f"{file} is missing, and solutions/{self.name} lists it as a file.")
        return found

    @contextmanager
    def blaming(self, cell: Cell) -> Iterator[None]:
        """Name the notebook and the cell in any BadCheck."""
        try:
            yield
        except BadCheck as cause:
            text = str(cause).rstrip(". ")
            raise Problem(f"{self.path}, cell {notebook.grade_id(cell)}: {text}.") from None


def built_in() -> list[Material]:
    """Return the exercises that come with this package."""
    installed = PACKAGE / "notebooks"
    return _load(installed if installed.is_dir() else PACKAGE.parent / "notebooks", "solutions")


def in_folder(folder: Path) -> list[Material]:
    """Return the exercises in an instructor's `notebooks` and `solutions` folders."""
    package = ModuleType(f"m269_solutions_{files.digest(bytes(folder.resolve()))}")
    package.__path__ = [str(folder.resolve() / "solutions")]
    sys.modules[package.__name__] = package  # under its own name, beside ours
    return _load(folder / "notebooks", package.__name__)


def _load(folder: Path, package: str) -> list[Material]:
    """Return each notebook in a folder, with the exercise of the same name from a package."""
    paths = sorted(folder.glob("*.ipynb"))
    if not paths:
        advice = "An exercise is notebooks/NAME.ipynb with solutions/NAME/."
        raise Problem(f"there is no notebook in {folder}. {advice}")
    materials = []
    for path in paths:
        if not path.stem.isidentifier():
            raise Problem(f"{path} needs a name of letters, digits and _ only. Rename it.")
        try:
            with _beside_copies(folder):
                exercise = importlib.import_module(f"{package}.{path.stem}").EXERCISE
        except Exception as error:  # the author's own Python
            last = traceback.extract_tb(error.__traceback__)[-1]
            is_ours = "importlib" in last.filename or last.filename == __file__
            where = "" if is_ours else f" ({last.filename}, line {last.lineno})"
            cause = f"{type(error).__name__}: {error}{where}".replace(package, "solutions")
            needed = f"solutions/{path.stem}, with EXERCISE = Exercise(...) in it"
            raise Problem(f"{path} needs {needed}. {cause}") from None
        if not isinstance(exercise, Exercise):
            raise Problem(f"EXERCISE in solutions/{path.stem} must be a solutions.Exercise.")
        try:
            materials.append(Material(path, forms.checked(exercise)))
        except BadCheck as cause:
            raise Problem(f"solutions/{path.stem}: {cause}.") from None
        if both := materials[-1].files.keys() & materials[-1].hidden_files:
            raise Problem(f"solutions/{path.stem} has {min(both)} in `files` and `hidden_files`.")
    return materials


@contextmanager
def _beside_copies(folder: Path) -> Iterator[None]:
    """Let solutions read and import the files beside the notebooks, and leave nothing behind."""
    here, path, loaded, writes = Path.cwd(), sys.path, {*sys.modules}, sys.dont_write_bytecode
    with TemporaryDirectory(prefix="m269-") as scratch:
        skipped = shutil.ignore_patterns(".*", "*.ipynb", "__pycache__", "m269_*")
        shutil.copytree(folder, scratch, ignore=skipped, dirs_exist_ok=True)
        os.chdir(scratch)
        sys.path, sys.dont_write_bytecode = [scratch, *(str(here / each) for each in path)], True
        try:
            yield
        finally:
            os.chdir(here)
            sys.path, sys.dont_write_bytecode = path, writes
            for name in sys.modules.keys() - loaded:  # another course may have its own
                if str(getattr(sys.modules[name], "__file__", "")).startswith(scratch):
                    del sys.modules[name]
