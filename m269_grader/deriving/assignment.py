"""An assignment that nbgrader alone made: any notebooks, marked by their own test cells."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from fnmatch import fnmatch
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from nbgrader import api
from nbgrader.preprocessors import Execute, IgnorePattern

from m269_grader.analysis import notebook, subjects
from m269_grader.analysis.names import names_in
from m269_grader.analysis.notebook import Cell, Work, grade_id
from m269_grader.checks.check import Check
from m269_grader.course import files
from m269_grader.course.assignment import Assignment, Checks, Handling, WholeCells
from m269_grader.course.errors import Problem
from m269_grader.course.folder import Course
from m269_grader.gradebook import database

LONGEST = 600  # seconds for a cell, if the course sets no limit


class PlainAssignment(Assignment):
    """As for nbgrader, the gradebook has the tests that count. They may be made from templates."""

    handling = Handling(keeps_other_files=True, trusts_names=True, rearranges_cells=False)

    def check_options(self, slip_credit: float | None, follow_through: bool | None) -> None:
        """Refuse credit for slips, since the marks are nbgrader's."""
        if slip_credit:
            cause = f"--slip-credit needs hidden cases, and {self.name} has nbgrader's own tests."
            raise Problem(cause)

    def prepare(self) -> Iterator[str]:
        """Have nbgrader generate the assignment if need be, and yield what may surprise."""
        name = self.name
        if not self.is_released:
            self.generate()
            yield f"{name} had no release, so nbgrader has generated it."
        elif not self.is_recorded:
            self.generate(keep_release=True)
            added = f"{name} wasn't in the gradebook, so nbgrader has added it."
            yield f"{added} Its release is unchanged."
        elif self.is_edited:
            yield f"The source of {name} is newer than its release, whose tests still count."
            yield f"  To change them: nbgrader generate_assignment {name} --force"
        if kernels := " and ".join(self.other_kernels):
            yield f"{name} names the kernel {kernels}, but is graded with {sys.executable}."
            yield "  If it needs that kernel's Python or packages, install m269 there."

    @contextmanager
    def from_its_source(self) -> Iterator[Assignment]:
        """Give the assignment with a new release and gradebook, in a temporary folder."""
        with TemporaryDirectory(prefix=self.course.scratch_prefix) as temporary:
            config = deepcopy(self.course.config)
            config.CourseDirectory.release_directory = str(Path(temporary, "release"))
            config.CourseDirectory.db_url = f"sqlite:///{Path(temporary, 'gradebook.db')}"
            fresh = PlainAssignment(Course(self.course.root, config), self.name)
            fresh.generate()
            yield fresh

    @cached_property
    def checks(self) -> Checks:
        """A check for each test cell."""
        return {stem: self._checks_in(stem) for stem in self.stems}

    def _checks_in(self, stem: str) -> dict[str, Check]:
        """Return one notebook's checks. Each depends on the names that it takes from above."""
        above, checks, about = set[str](), {}, self._subjects[stem]
        for cell in filter(notebook.is_code, self.model.get(stem, self.templates[stem])["cells"]):
            names = names_in(cell["source"])
            if notebook.is_check(cell):
                column, marks = self.column(stem, grade_id(cell)), notebook.points(cell) or 0
                uses = sorted(names.uses & above)
                checks[grade_id(cell)] = Check.of_test_cell(
                    column, marks, cell["source"], uses, about.get(grade_id(cell), ())
                )
            above |= names.needs.keys()
        return checks

    @cached_property
    def _subjects(self) -> dict[str, dict[str, tuple[str, ...]]]:
        """What each test cell is there to test, by notebook and grade id."""
        models = {stem: self.model.get(stem, self.templates[stem]) for stem in self.stems}
        return {stem: subjects.of_each_test(model["cells"]) for stem, model in models.items()}

    def title(self, stem: str, name: str) -> str:
        """Return what pages call a cell: its section's title, and the answers that it tests."""
        return self._titles.get((stem, name)) or self.column(stem, name)

    @cached_property
    def _titles(self) -> dict[tuple[str, str], str]:
        """The heading of each cell with marks, after its notebook's name if two share any."""
        found = {
            (stem, name): title
            for stem in self.stems
            for name, title in subjects.titles(
                self.released_notebook(stem)["cells"], self._subjects[stem]
            ).items()
        }
        sections = {key: title.partition(":")[0] for key, title in found.items()}
        counts = Counter(section for section, _ in {(x, stem) for (stem, _), x in sections.items()})
        is_shared = any(count > 1 for count in counts.values())
        return {key: f"{key[0]}: {title}" if is_shared else title for key, title in found.items()}

    @property
    def is_recorded(self) -> bool:
        """Whether the assignment is in the gradebook."""
        with database.opened(self.course) as opened, suppress(api.MissingEntry):
            return bool(opened.find_assignment(self.name).notebooks)
        return False

    @property
    def is_released(self) -> bool:
        """Whether the assignment's folder in `release` holds anything."""
        return bool(files.within(self.folder("release")))

    @property
    def is_edited(self) -> bool:
        """Whether a source notebook has changed since the release was made from it."""
        pairs = [[self.file(step, stem=s) for step in ("source", "release")] for s in self.stems]
        return any(a.exists() and a.stat().st_mtime > b.stat().st_mtime + 60 for a, b in pairs)

    @cached_property
    def _notebooks(self) -> Work:
        """Every notebook that the gradebook lists, as a template, by name."""
        if not (self.is_released and self.is_recorded):
            raise Problem(f"{self.name} has no release yet. Run m269 grade first.")
        with database.opened(self.course) as opened:
            stored = sorted(opened.find_assignment(self.name).notebooks, key=lambda n: n.name)
            return {each.name: self._template(each) for each in stored}

    @cached_property
    def templates(self) -> Work:
        """Each notebook with questions, as students get it but with the hidden parts, by name."""

        def is_asked(cell: Cell) -> bool:
            """Tell whether a cell has marks, or is for the student to fill in."""
            return notebook.points(cell) is not None or bool(notebook.labels(cell).get("solution"))

        asking = {
            k: each for k, each in self._notebooks.items() if any(map(is_asked, each["cells"]))
        }
        return asking or self._notebooks

    @cached_property
    def helpers(self) -> Work:
        """Its notebooks with no questions. They are supplied, like its other files."""
        return {k: each for k, each in self._notebooks.items() if k not in self.templates}

    @cached_property
    def model(self) -> Work:
        """The templates, with the source's answers. A source that can't be read has none."""
        found = {}
        for stem, template in self.templates.items():
            with suppress(OSError, ValueError, LookupError, TypeError):
                source = notebook.read(self.file("source", stem=stem))
                found[stem] = template | {"cells": _answered(template["cells"], source["cells"])}
        return found

    @property
    def _students_files(self) -> list[str]:
        """The files of the source that each student hands in their own version of."""
        return [*self.course.config.Autograde.get("exclude_overwriting", {}).get(self.name, [])]

    @property
    def model_files(self) -> dict[str, bytes]:
        """The model answer's copies of the files that students replace."""
        found = files.within(self.folder("source"))
        return {name: found[name].read_bytes() for name in self._students_files if name in found}

    @property
    def other_kernels(self) -> list[str]:
        """The kernels that its source or the settings name, if they aren't this Python."""
        names = {self.course.config.Execute.get("kernel_name")}
        for stem in self.stems:
            with suppress(OSError, ValueError, LookupError, TypeError):
                names.add(
                    notebook.read(self.file("source", stem=stem))["metadata"]["kernelspec"]["name"]
                )
        return sorted(str(name) for name in names if name and not _is_this_python(str(name)))

    def _template(self, stored: Any) -> notebook.Notebook:
        """Return a notebook as students got it, but with its hidden tests and marks put back.

        Those come from `stored`, the notebook's record in nbgrader's gradebook.
        """
        command = f"nbgrader generate_assignment {self.name} --force"
        advice = f"Run: {command}"
        try:
            release = notebook.read(path := self.file("release", stem=stored.name))
        except FileNotFoundError:
            raise Problem(f"{path} is missing. Put it back, or run: {command}") from None
        except (ValueError, LookupError, TypeError):
            raise Problem(f"{path} is damaged. {advice}") from None
        kernel = release["metadata"].get("kernelspec", {})
        if (language := kernel.get("language", "python")).lower() != "python":
            raise Problem(
                f"{path} is in {language}, and m269 runs only Python. Use nbgrader autograde."
            )
        sources = {each.name: each for each in stored.source_cells}
        marks = {each.name: each.max_score for each in (*stored.grade_cells, *stored.task_cells)}
        cells = []
        for cell in filterfalse(notebook.loads_the_coach, release["cells"]):
            if (source := sources.pop(name := grade_id(cell), None)) is not None:
                cell["source"] = source.source if source.locked else cell["source"]
                notebook.labels(cell)["checksum"] = source.checksum
                notebook.labels(cell).update({"points": marks[name]} if name in marks else {})
            else:
                cell["metadata"].pop("nbgrader", None)
            cells.append(cell)
        if lacking := sources.keys() & marks.keys():
            raise Problem(
                f"{path} lacks the cell {min(lacking)}, which the gradebook has. {advice}"
            )
        return {"cells": cells, "metadata": release["metadata"]}

    @cached_property
    def visible_code(self) -> dict[str, dict[str, str]]:
        """What students see of each labelled cell, by notebook and grade id."""
        return {
            stem: {grade_id(c): c["source"] for c in self.released_notebook(stem)["cells"]}
            for stem in self.stems
        }

    @cached_property
    def support(self) -> dict[str, Path]:
        """The source's other files, by their paths. They replace a student's own copies."""
        ignored = [*self.course.directory.ignore, "*.ipynb"]
        found = {
            name: file
            for name, file in files.within(self.folder("source")).items()
            if not any(fnmatch(part, each) for part in name.split("/") for each in ignored)
        }
        found |= {f"{stem}.ipynb": self.file("release", stem=stem) for stem in self.helpers}
        return {name: file for name, file in found.items() if name not in self._students_files}

    @cached_property
    def whole_cells(self) -> WholeCells:
        """Nbgrader's own settings for running a cell."""
        timeout = Execute(config=self.course.config).timeout
        # nbgrader's converter enables this step, whatever the settings say.
        ignored = str(IgnorePattern(config=self.course.config).pattern)
        return WholeCells(float(timeout) if timeout and timeout > 0 else LONGEST, ignored)


def _answered(template: list[Cell], source: list[Cell]) -> list[Cell]:
    """Return the handout's cells filled in with the instructor's answers, from the source notebook.

    Locked cells, such as the tests, keep the template's text.
    """
    if [*map(grade_id, source)] != [*map(grade_id, template)]:  # it has changed since the release
        labelled = {grade_id(cell): cell for cell in source if grade_id(cell)}
        source = [labelled.get(grade_id(cell), cell) for cell in template]
    return [
        cell if notebook.is_locked(cell) else cell | {"source": answer["source"]}
        for cell, answer in zip(template, source)
    ]


def _is_this_python(kernel: str) -> bool:
    """Tell whether the kernel of that name runs the Python that the grader is in."""
    try:
        program = (
            KernelSpecManager().get_kernel_spec({"python": "python3"}.get(kernel, kernel)).argv[0]
        )
    except (NoSuchKernel, OSError, ValueError, IndexError):
        return False
    # Jupyter takes a bare "python" for its own.
    return program in ("python", "python3") or Path(program).parent == Path(sys.executable).parent
