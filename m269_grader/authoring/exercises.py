"""Finding exercises: each is a notebook and the solutions of the same name."""

import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType

import nbformat

import m269_util
from m269_coach.practice import Practice
from m269_grader.authoring.labelling import label
from m269_grader.course import BadCheck, Cell, Notebook, Problem, files, notebook
from m269_grader.course.names import names_in
from m269_grader.student.sandbox import PACKAGE
from solutions import Exercise


@dataclass(frozen=True)
class Material:
    """An exercise as its author wrote it."""

    path: Path
    exercise: Exercise
    coach: str = "full"  # or "hints", or "off"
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

    @property
    def files(self) -> list[Path]:
        """The files that go beside the notebook."""
        return [Path(m269_util.__file__), *map(self.path.parent.joinpath, self.exercise.files)]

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
    paths = sorted(folder.glob("*.ipynb"))
    if not paths:
        advice = "An exercise is notebooks/NAME.ipynb with solutions/NAME/."
        raise Problem(f"there is no notebook in {folder}. {advice}")
    materials = []
    for path in paths:
        if not path.stem.isidentifier():
            raise Problem(f"{path} needs a name of letters, digits and _ only. Rename it.")
        try:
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
        materials.append(Material(path, exercise))
        for file in materials[-1].files:
            if not file.is_file():
                raise Problem(f"{file} is missing, and solutions/{path.stem} lists it in `files`.")
    return materials
