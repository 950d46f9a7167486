"""Running a submission's notebooks, in order, each in a new process."""

import json
import re
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from m269_grader.analysis import notebook
from m269_grader.analysis.notebook import Notebook, Work
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.protocol import Data, Leftovers, Step
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import RanCell
from m269_grader.scoring.program import Program
from m269_grader.scoring.scheme import Scheme
from m269_grader.scoring.trial import Trial


@dataclass(frozen=True)
class Restored:
    """A submission that is ready to run."""

    work: Work  # its notebooks, with the instructor's cells restored
    files: Mapping[str, bytes] = field(default_factory=dict)  # the student's others, by path
    left_out: tuple[str, ...] = ()  # why each file that should be among those isn't


@dataclass(frozen=True)
class NotebookRun:
    """One notebook's program, and what each of its parts gave."""

    scheme: Scheme
    stem: str
    notebook: Notebook
    program: Program
    results: list[StepResult]

    def trial(self, name: str) -> Trial:
        """Return the trial of one check, with the code as it is."""
        return Trial(self.scheme, self.stem, self.program, self.program.check(name))

    @cached_property
    def cells(self) -> list[RanCell]:
        """What each cell did, if they were run whole."""
        if not self.scheme.whole_cells:
            return []
        return [*map(self.scheme.ran_cell, self.program.parts, self.results)]

    def cells_down_to(self, name: str) -> list[RanCell]:
        """Return what each cell did, from the first to the test cell of that check."""
        return self.cells[: self.program.places[name] + 1]


@dataclass(frozen=True)
class SubmissionRun:
    """How each of a submission's notebooks ran, by name."""

    handed: Restored
    notebooks: dict[str, NotebookRun]
    left_out: list[str]  # why each file that a notebook may need didn't reach it


def run_submission(
    scheme: Scheme, handed: Restored, *, is_noted: bool = False
) -> Experiment[SubmissionRun | Unreadable]:
    """Run each notebook that was handed in, beside the files that the earlier ones wrote.

    If it `is_noted`, a failed assertion's values are kept. No marks come from such a run.
    """
    work = {stem: each for stem, each in handed.work.items() if not notebook.is_missing(each)}
    beside = dict(handed.files)
    if scheme.whole_cells:  # as under nbgrader, a notebook can read itself and the others
        beside |= {
            f"{k}.ipynb": notebook.dumps(v).encode(errors="replace") for k, v in work.items()
        }
    run = SubmissionRun(handed, {}, [*handed.left_out])
    in_order = sorted((_preparing_notebooks(scheme, work) | work).items())
    for stem, each in in_order:
        program = scheme.program(stem, each["cells"])
        program = replace(program, files=[Data(*file) for file in beside.items()])
        program = program.noted() if is_noted else program
        is_last = stem == in_order[-1][0]
        steps: list[Step] = [*program.files, *program.steps, *([] if is_last else [Leftovers()])]
        results = (yield steps) if program.parts else []
        if isinstance(results, Unreadable):
            return results
        own = results[len(program.files) :][: len(program.parts)]
        if stem in work:
            run.notebooks[stem] = NotebookRun(scheme, stem, each, program.after(own), own)
        if results and not is_last and not _take_leftovers(results[-1], beside):
            run.left_out.append("it writes more than can be kept for its next notebook")
    return run


def _preparing_notebooks(scheme: Scheme, work: Work) -> Work:
    """Return the instructor's notebooks with no questions that must be run before the student's.

    They may write files that a later notebook reads, and nbgrader runs them all, in order of name.
    One that the instructor's code runs itself, with `%run`, is left out.
    """
    return {
        stem: helper
        for stem, helper in scheme.helpers.items()
        if stem < max(work, default="")
        and not re.search(rf"%run.*{re.escape(stem)}", scheme.given_code)
    }


def _take_leftovers(gave: StepResult, beside: dict[str, bytes]) -> bool:
    """Add the files that a notebook wrote to `beside`, and tell whether they all fitted."""
    have_fitted = True
    with suppress(ValueError, TypeError, AttributeError, RecursionError):  # it is only a claim
        for path, content in json.loads(gave.found).items():
            if content is None:
                have_fitted = False
            else:
                beside[path] = b64decode(content)
    return have_fitted


def module_names(scheme: Scheme, handed: Restored) -> set[str]:
    """Return the names under which the files beside a submission could be imported."""
    return {path.split("/")[0].removesuffix(".py") for path in [*handed.files, *scheme.support]}
