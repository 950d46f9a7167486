"""One student's notebook while it is being diagnosed, and running its real test cells again."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from m269_coach.findings.finding import Finding
from m269_grader.checks.result import Failure, Fix
from m269_grader.course.errors import Unreadable
from m269_grader.recording.subject import Study
from m269_grader.sandbox.protocol import StandIns, Step, Whole
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import RanCell, was_stopped
from m269_grader.scoring.follow_through import Edit
from m269_grader.scoring.running import NotebookRun
from m269_grader.scoring.trial import Trial

SECOND_CHANCE = 3.0  # seconds, for a cell that had to be stopped
Conclusion = TypeVar("Conclusion")


class Diagnosed(NamedTuple):
    """What has been found about the answer that is at fault in one test cell.

    Attributes:
        findings: What can be said.
        fix: A change that the test cells have confirmed.
        failure: The cell's failure, with any call or steps that the experiments have added.
    """

    findings: list[Finding]
    fix: Fix | None
    failure: Failure


@dataclass(frozen=True)
class Inquiry:
    """A notebook's `run`, the same cells as they are `shown` to its student, and what it tests."""

    run: NotebookRun
    shown: list[RanCell]
    study: Study
    unfair: Collection[str] = ()  # the test cells that are left to a person
    _done: dict[Hashable, Any] = field(default_factory=dict)

    def once(
        self, key: Hashable, start: Callable[[], Experiment[Conclusion]]
    ) -> Experiment[Conclusion]:
        """Make an experiment, unless one with that key has been made for another test cell."""
        if key not in self._done:
            self._done[key] = yield from start()
        conclusion: Conclusion = self._done[key]
        return conclusion

    def tests_down_to(self, test: str) -> list[str]:
        """Return the names of the test cells from the first to this one."""
        names = [*self.run.program.places]
        return names[: names.index(test) + 1]

    @cached_property
    def passed(self) -> set[str]:
        """The test cells that pass as the notebook stands."""
        parts, places = self.run.program.parts, self.run.program.places
        judge, results = self.run.scheme.judge, self.run.results
        return {name for name, at in places.items() if judge(parts[at], results[at]).result.right}

    def passing(self, test: Trial, edit: Edit | None = None) -> Experiment[set[str]]:
        """Return the test cells that pass with a trial's stand-ins, and after any edit."""
        if not (test.stand_ins or edit):
            return self.passed
        stand_ins = StandIns((*test.stand_in_code,), test.stand_ins)
        return (yield from self.once((stand_ins, edit), lambda: self._run_again(stand_ins, edit)))

    def _run_again(self, stand_ins: StandIns, edit: Edit | None) -> Experiment[set[str]]:
        """Run the whole notebook. A test that was stopped is skipped, unless it may end now."""
        program = self.run.program.edited(edit.part, edit.python) if edit else self.run.program
        changed = {*stand_ins.names, *([edit.definition] if edit else [])}
        steps, places = program.steps, dict(program.places)
        for at, (ran, part) in enumerate(zip(self.run.cells, program.parts)):
            if ran.error and was_stopped(ran.error) and isinstance(part.step, Whole):
                steps[at] = part.step._replace(seconds=min(part.step.seconds, SECOND_CHANCE))
                if part.check and not any(
                    s.binds & changed for s in program.needed_by(part.check.name)
                ):
                    steps[at] = Whole("", 0)
                    del places[part.check.name]
        before: list[Step] = [*program.files, *([stand_ins] if stand_ins.names else [])]
        results = yield [*before, *steps]
        if isinstance(results, Unreadable):
            return set()
        judge, own = self.run.scheme.judge, results[len(before) :]
        return {
            name for name, at in places.items() if judge(program.parts[at], own[at]).result.right
        }

    def confirmed(
        self, test: Trial, fix: Fix, edit: Edit, alike: set[str]
    ) -> Experiment[Fix | None]:
        """Return a change as what the real test cells show it to be, or None if it breaks one.

        It is whole if it passes this test cell, and those that are `alike` in what they test.
        """
        before, after = (yield from self.passing(test)), (yield from self.passing(test, edit))
        if not before <= after:
            return None
        if {test.name, *alike.difference(self.unfair)} <= after:
            return fix
        return replace(fix.as_first_step(), passes_its_cell=test.name in after)
