"""An assignment, as the grader sees it. Each of the two front ends has a subclass."""

import io
import json
import logging
import re
import shutil
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Cell, Notebook, Work, grade_id
from m269_grader.checks.check import Check
from m269_grader.course import files
from m269_grader.course.allowances import Allowances
from m269_grader.course.errors import Problem
from m269_grader.course.folder import EXCHANGE_FILES, Course
from m269_grader.course.input_choice import InputChoice
from m269_util import Case

FORMAT = 2  # of all that a course stores for one assignment. Its settings file records it

Checks = dict[str, dict[str, Check]]  # by the notebook's name, then the cell's grade id


class WholeCells(NamedTuple):
    """The settings for running each cell whole, as a kernel does."""

    seconds: float  # how long a cell may take
    ignored_errors: str = ""  # a pattern for what a test may write to stderr, and keep its marks


class Handling(NamedTuple):
    """How an assignment's submissions are read.

    Attributes:
        keeps_other_files: A student's other files go beside their notebooks. If not, only the
            modules that they import are used, and any file with an answer in it may be the work.
        trusts_names: A notebook with the right name wins over spare copies. If not, two versions
            leave the work ungraded.
        rearranges_cells: An answer is the last cell to define its function, and a check is moved
            below what it needs. If not, undamaged work runs just as it was handed in.
    """

    keeps_other_files: bool
    trusts_names: bool
    rearranges_cells: bool


@dataclass(frozen=True)
class Assignment(ABC):
    """One assignment of a course. Its abstract parts are what a front end must supply."""

    course: Course
    name: str

    @property
    @abstractmethod
    def templates(self) -> Work:
        """Each notebook with questions, as students get it but with the hidden parts, by name."""

    @property
    @abstractmethod
    def model(self) -> Work:
        """The same notebooks, with the model answers."""

    @property
    @abstractmethod
    def checks(self) -> Checks:
        """The check behind each cell that gives marks by running."""

    @property
    @abstractmethod
    def support(self) -> dict[str, Path]:
        """The instructor's files that are beside the notebooks while they are marked, by path."""

    @property
    @abstractmethod
    def handling(self) -> Handling:
        """How its submissions are read."""

    @property
    def handout(self) -> Path:
        """Where the zip for students goes."""
        return self.course.root / "handout" / f"{self.name}.zip"

    @property
    def whole_cells(self) -> WholeCells | None:
        """How cells are run whole, or None if they are run a statement at a time."""
        return None

    @property
    def helpers(self) -> Work:
        """Its notebooks with no questions. They are supplied, like its other files."""
        return {}

    @property
    def model_files(self) -> dict[str, bytes]:
        """The model answer's copies of the files that each student hands in their own of."""
        return {}

    @property
    def visible_code(self) -> dict[str, dict[str, str]]:
        """What students see of the cells that run hidden tests, by notebook and grade id."""
        return {}

    @property
    def built_inputs(self) -> Mapping[str, Sequence[Case]]:
        """The new inputs that a build has given its coach, by their function's name."""
        return {}

    @contextmanager
    def from_its_source(self) -> Iterator["Assignment"]:
        """Give the assignment as it would be if it were released now. The course isn't changed."""
        yield self

    def check_options(self, slip_credit: float | None, follow_through: bool | None) -> None:
        """Raise Problem if it can't be graded with these options."""
        if follow_through is False:
            raise Problem(f"{self.name} was built by m269, so it always has follow-through.")

    def prepare(self) -> Iterator[str]:
        """Make what grading needs, and yield anything that the instructor should know."""
        yield from ()

    def reopened(self) -> "Assignment":
        """Return the assignment as it is now on disk, with nothing remembered."""
        return type(self)(Course(self.course.root), self.name)

    def folder(self, step: str, student: str = ".") -> Path:
        """Return the assignment's folder for a step, such as "submitted"."""
        return self.course.folder(step, student, self.name)

    def file(self, step: str, student: str = ".", suffix: str = ".ipynb", stem: str = "") -> Path:
        """Return the path of a notebook, or a page, in the folder for a step."""
        return self.folder(step, student) / f"{stem or self.name}{suffix}"

    def released_notebook(self, stem: str) -> Notebook:
        """Return one of its notebooks as students get it."""
        return notebook.read(self.file("release", stem=stem))

    def released(self) -> dict[str, bytes]:
        """Return the files that students get, by their paths."""
        return {name: f.read_bytes() for name, f in files.within(self.folder("release")).items()}

    def generate(self, *, keep_release: bool = False) -> None:
        """Have nbgrader put the cells into the gradebook, and make the release.

        nbgrader deletes its output as it fails, so it works in a temporary folder.
        """
        from nbgrader.converters import GenerateAssignment, NbGraderException

        scratch, said = Course(self.course.root, self.course.config), io.StringIO()
        log = logging.Logger("generate", logging.ERROR)
        log.addHandler(logging.StreamHandler(said))
        with TemporaryDirectory(prefix=self.course.scratch_prefix) as temporary:
            directory = scratch.directory
            directory.assignment_id, directory.release_directory = self.name, temporary
            try:
                GenerateAssignment(directory, config=scratch.config, force=True, log=log).start()
            except NbGraderException as error:
                causes = re.findall(r"(?m)^[\w.]*(?:Error|Exception|Problem): .*", said.getvalue())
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
    def stems(self) -> list[str]:
        """The names of its notebooks with questions."""
        return [*self.templates]

    @cached_property
    def _labelled(self) -> list[tuple[str, Cell]]:
        """Each cell that has a grade id, after its notebook's name."""
        templates = self.templates.items()
        return [
            (stem, cell) for stem, each in templates for cell in each["cells"] if grade_id(cell)
        ]

    @cached_property
    def _shared_ids(self) -> set[str]:
        """The grade ids that are in more than one notebook."""
        counts = Counter(grade_id(cell) for _, cell in self._labelled)
        return {name for name, count in counts.items() if count > 1}

    def column(self, stem: str, name: str) -> str:
        """Return a cell's name in tables: its grade id, after its notebook's if that is shared."""
        return f"{stem}/{name}" if name in self._shared_ids else name

    def title(self, stem: str, name: str) -> str:
        """Return what pages call the cell with that grade id: its check's name, or its column."""
        check = self.checks[stem].get(name)
        return check.name if check else self.column(stem, name)

    @cached_property
    def points(self) -> dict[str, float]:
        """What each cell with marks is worth, by its column."""
        worth = {self.column(stem, grade_id(c)): notebook.points(c) for stem, c in self._labelled}
        return {name: marks for name, marks in worth.items() if marks is not None}

    @cached_property
    def given_code(self) -> str:
        """All of the instructor's Python that runs with a student's: cells, tests and modules."""
        cells = [cell for template in self.templates.values() for cell in template["cells"]]
        modules = [file for name, file in self.support.items() if name.endswith((".py", ".ipynb"))]
        texts = [cell["source"] for cell in cells if notebook.is_code(cell)]
        return "\n".join(texts + [files.decode(file.read_bytes())[0] for file in modules])

    @property
    def settings(self) -> dict[str, Any]:
        """The options that it remembers, such as "slip_credit" and "coach", and its "format"."""
        try:
            settings = dict(json.loads(self._settings_file.read_bytes()))
            if 0 <= settings.get("slip_credit", 0) <= 1 <= settings.get("format", 1):
                return settings
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            pass
        advice = "Delete it, and give --slip-credit or --coach again if you use them."
        raise Problem(f"{self._settings_file} is damaged. {advice}")

    def remember(self, **options: object) -> None:
        """Keep these options for later commands."""
        settings = {"format": FORMAT} | self.settings | options
        files.write(self._settings_file, json.dumps(settings) + "\n")

    @property
    def _settings_file(self) -> Path:
        """Where its options are kept."""
        return self.course.folder("settings") / f"{self.name}.json"

    @property
    def slip_credit(self) -> float:
        """The share of its lost marks that a function gets back if one small edit fixes it."""
        return float(self.settings.get("slip_credit", 0))

    @property
    def follows_through(self) -> bool:
        """Whether a test cell gets the marks that it would with right answers to those above."""
        return bool(self.settings.get("follow_through"))

    @property
    def new_inputs(self) -> InputChoice:
        """Which new inputs the instructor lets us use."""
        settings = self.settings
        ruled_out = map(str, settings.get("ruled_out", ()))
        return InputChoice(bool(settings.get("new_inputs", True)), (*ruled_out,))

    @cached_property
    def fingerprint(self) -> Callable[[str], str]:
        """A function from a version of m269 to a digest of what decides this assignment's marks.

        It is stored with marked work. If it has changed since, the same work could get other marks.
        """
        parts = [f"{notebook.points(cell)}{cell['source']}".encode() for _, cell in self._labelled]
        parts += [file.read_bytes() for file in self.support.values()]
        if whole := self.whole_cells:
            parts.append(f"{whole.seconds} {whole.ignored_errors}".encode())
        if self.course.allowances != Allowances():
            parts.append(repr(self.course.allowances).encode())
        if self.slip_credit:
            parts.append(str(self.slip_credit).encode())
        if self.follows_through:
            parts.append(b"follow-through")
        if self.new_inputs != InputChoice() and self.whole_cells:
            parts.append(repr(self.new_inputs).encode())
        return cache(lambda release: files.digest(release.encode(), *parts))
