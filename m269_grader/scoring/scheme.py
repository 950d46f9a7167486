"""A marking scheme: all that is needed to mark one assignment's submissions."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from m269_grader.analysis.notebook import KEY, Cell, Work
from m269_grader.analysis.statements import statements
from m269_grader.checks.result import NotRun
from m269_grader.course import files
from m269_grader.course.allowances import Allowances
from m269_grader.course.assignment import Assignment, Checks, WholeCells
from m269_grader.course.input_choice import InputChoice
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.runner import Beside
from m269_grader.scoring.cell_scores import RanCell, judge_test_cell, read_cell
from m269_grader.scoring.judge import Judgement, judge
from m269_grader.scoring.program import Part, Program

MOST_JUDGEMENTS = 2000  # that are kept to be looked up
MARKS_ONLY = "M269_MARKS_ONLY"  # the benchmark sets it, to measure what explaining costs


@dataclass(frozen=True)
class Scheme:
    """How an assignment is marked. Most fields are those of `Assignment`.

    The build makes one before there is a course. With no `model`, each notebook is only run once.
    """

    checks: Checks
    support: Beside
    model: Work = field(default_factory=dict)
    model_files: Mapping[str, bytes] = field(default_factory=dict)
    templates: Work = field(default_factory=dict)
    helpers: Work = field(default_factory=dict)
    visible_code: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    given_code: str = ""
    whole_cells: WholeCells | None = None
    allowances: Allowances = field(default_factory=Allowances)
    is_secret: Callable[[Path], bool] = lambda _: True
    slip_credit: float = 0
    follows_through: bool = False
    new_inputs: InputChoice = InputChoice()  # noqa: RUF009
    explains: bool = True
    _judgements: dict[object, Judgement] = field(default_factory=dict)

    @classmethod
    def of(cls, assignment: Assignment, *, explains: bool = True) -> "Scheme":
        """Return the scheme for a course's assignment. Unless it `explains`, marks come first."""
        return cls(
            checks=assignment.checks,
            support=assignment.support,
            model=assignment.model,
            model_files=assignment.model_files,
            templates=assignment.templates,
            helpers=assignment.helpers,
            visible_code=assignment.visible_code,
            given_code=assignment.given_code,
            whole_cells=assignment.whole_cells,
            allowances=assignment.course.allowances,
            is_secret=assignment.course.is_secret,
            slip_credit=assignment.slip_credit,
            follows_through=assignment.follows_through,
            new_inputs=assignment.new_inputs,
            explains=explains and not os.environ.get(MARKS_ONLY),
        )

    def program(self, stem: str, cells: list[Cell]) -> Program:
        """Return the program for these cells, which are a version of the notebook `stem`."""
        return Program.of(cells, self.checks.get(stem, {}), self.whole_cells)

    @cached_property
    def answers(self) -> dict[str, Program]:
        """The model answer's program for each notebook."""
        return {stem: self.program(stem, model["cells"]) for stem, model in self.model.items()}

    @cached_property
    def stubs(self) -> set[str]:
        """The statements that the handout's answer cells start with."""
        cells = (each["metadata"].get(KEY, {}).get("stubs", {}) for each in self.model.values())
        return {s.text for stubs in cells for text in stubs.values() for s in statements(text)}

    def ran_cell(self, part: Part, gave: StepResult) -> RanCell:
        """Return what a part did that was run as a whole cell."""
        assert self.whole_cells
        return read_cell(part.cell, gave, self.whole_cells.ignored_errors)

    def judge(self, part: Part, gave: StepResult) -> Judgement:
        """Score the part that runs a check: by nbgrader's rule, or by its requirements.

        Many students' code does just the same on the cases, so recent judgements are reused.
        """
        assert part.check
        if part.check.is_test_cell:
            return judge_test_cell(part.check, self.ran_cell(part, gave))
        observed = gave.observed
        key = part.check, observed if isinstance(observed, NotRun) else files.digest(observed)
        judgement = self._judgements.pop(key, None) or judge(part.check, observed)
        self._judgements[key] = judgement  # now the newest
        if len(self._judgements) > MOST_JUDGEMENTS:
            del self._judgements[next(iter(self._judgements))]
        return judgement
