"""One way to try one function again: with right helpers, from a fresh state, or edited."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from m269_grader.analysis.notebook import KEY, Notebook
from m269_grader.analysis.statements import statements
from m269_grader.checks.result import NotRun
from m269_grader.checks.spec import HiddenCheck
from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import Calls, StandIns, Step
from m269_grader.sandbox.runner import Beside, Inquiry
from m269_grader.scoring.judge import Judgement, judge
from m269_grader.scoring.program import Program, Statement

MOST_JUDGEMENTS = 2000  # that are kept to be looked up


@dataclass(frozen=True)
class Scheme:
    """How an assignment is marked."""

    beside: Beside
    source: Notebook | None = None  # with the answers. Without it, each notebook is only run once
    slip_credit: float = 0
    explains: bool = True
    judgements: dict[tuple[HiddenCheck, str | NotRun], Judgement] = field(default_factory=dict)

    @cached_property
    def answers(self) -> Program:
        """The reference answers."""
        return Program.of(self.source or {"cells": []})

    @cached_property
    def stubs(self) -> set[str]:
        """The statements of the handout's answer cells."""
        cells = self.source["metadata"][KEY].get("stubs", {}) if self.source else {}
        return {each.text for text in cells.values() for each in statements(text)}

    def judged(self, check: HiddenCheck, observed: bytes | NotRun) -> Judgement:
        """Judge these observations, unless equal ones have been."""
        key = check, files.digest(observed) if isinstance(observed, bytes) else observed
        known = self.judgements.pop(key, None)
        self.judgements[key] = known or judge(check, observed)
        if len(self.judgements) > MOST_JUDGEMENTS:
            del self.judgements[next(iter(self.judgements))]
        return self.judgements[key]


@dataclass(frozen=True)
class Trial:
    """A function in a program. No value from a trial with `stand_ins` or `mended` may be shown."""

    scheme: Scheme
    program: Program
    check: HiddenCheck
    stand_ins: tuple[str, ...] = ()  # the helpers for which the reference's are used
    fixed: tuple[str, ...] = ()  # the helpers that have been fixed in `program`

    @property
    def function(self) -> str:
        """Its name."""
        return self.check.function

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that the function rests on, but for the stand-ins."""
        return self.program.needed_by(self.function, self.stand_ins)

    @cached_property
    def own(self) -> list[Statement]:
        """The student's part of those, without the other functions that are checked."""
        others = self.program.places.keys() - {self.function}
        return [s for s in self.program.needed_by(self.function, others) if not s.is_given]

    @property
    def reference(self) -> list[str]:
        """The statements that define the stand-ins."""
        answers = self.scheme.answers
        needed = {each for name in self.stand_ins for each in answers.needed_by(name)}
        return [each.text for each in answers.statements if each in needed]

    @property
    def may_keep_state(self) -> bool:
        """Whether a call could depend on earlier ones."""
        return self.program.may_keep_state(self.function, self.stand_ins)

    def edited(self, part: int, python: str) -> "Trial":
        """Return the same trial of other code."""
        return replace(self, program=self.program.edited(part, python))

    def run(self, *, afresh: bool = False) -> Inquiry[Judgement]:
        """Mark the function. If `afresh`, it is defined anew before each case."""
        at = self.program.places[self.function]
        calls = self.program.parts[at].step
        assert isinstance(calls, Calls)
        steps: list[Step] = [StandIns(self.reference, self.stand_ins)] if self.stand_ins else []
        steps += self.program.again(self.function, at)
        texts = [each.text for each in self.statements if each.node] if afresh else []
        seen = yield [*steps, calls._replace(afresh=texts)]
        observed = NotRun.NO_RESULT if isinstance(seen, Unreadable) else seen[-1].observed
        found = self.scheme.judged(self.check, observed)
        return found.without_values() if self.stand_ins or self.fixed else found
