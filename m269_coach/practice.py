"""The practice cases of one check, and running them on a copy of the student's function.

A practice case is one of the hidden cases, which the handout gives away. It is converted and judged
just as the grader would do it.
"""

import json
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from m269_coach.cases import is_growth, load_trusted
from m269_coach.complexity import growth
from m269_coach.complexity.growth import Grows, narrowed, observe_growth
from m269_coach.complexity.meter import Meter
from m269_coach.complexity.rewriting import Site
from m269_coach.complexity.rules import Rules
from m269_coach.copying import Reach
from m269_coach.findings.evidence import Outcome
from m269_coach.findings.fingerprints import failure_line, fingerprint
from m269_util import Caller, Case, Function, Names, Observation, timer, value_of

FOLDER = Path(__file__).with_name("practice_cases")  # the build writes it, a file for each notebook
SECONDS = 3.0  # for all the cases of a function


class Hint(NamedTuple):
    """A common mistake that the author foresaw: how to recognise it, and what to tell a student."""

    name: str
    text: str
    sign: str  # a pattern that the code must have too
    fingerprint: str  # of how it does on the practice cases


class Practice(NamedTuple):
    """The extra test cases and hints that a handout carries for one graded function or class.

    >>> from m269_util import Equals
    >>> practice = Practice("f", rows={}, cases=[("no minus sign", Case("f(-2)", Equals(2)))])
    >>> [result.has_passed for result in PracticeRun(practice, lambda x: x).run_all()]
    [False]
    """

    function: str
    rows: dict[str, str]  # the names of its table's rows, each with a fingerprint of its inputs
    header: str = ""  # such as `f(a, b=1)`
    setup: str = ""  # Python that defines the other names in the cases
    cases: Sequence[tuple[str, Case]] = ()  # each after its requirement's name, the smallest first
    hints: Sequence[Hint] = ()
    explain: str = ""  # Python that binds `explain`
    searches: bool = False  # whether the handout has the search for fixes
    given: Sequence[str] = ()  # the functions that the notebook supplies
    uses: Sequence[str] = ()  # the notebook's other functions and classes that the cases name
    rules: Rules | None = None
    side_effects: Sequence[str] = ()  # the requirements about what a call leaves behind
    causes: Mapping[str, str] = {}  # an author's `cause` function as Python, by its requirement
    new_cases: Sequence[Case] = ()  # no marks rest on these, so they only test what we would say
    untried: Sequence[str] = ()  # the requirements that have no practice case


class OwnTable(NamedTuple):
    """A table that the student writes for marks. The handout has none of the mistakes to expose."""

    name: str
    mistakes: int  # how many there are
    given_rows: Sequence[str]  # the names of the rows that it starts with


@cache
def exercises() -> list[list[Practice | OwnTable]]:
    """Return the checks of each notebook that the coach came with."""
    return [checks_in(file) for file in sorted(FOLDER.glob("*.json"))]


def checks_in(file: Path) -> list[Practice | OwnTable]:
    """Return the checks that the build has written for one notebook."""
    return [*load_trusted(file.read_text("utf-8"), Practice, OwnTable, Hint, Rules)]


def rows_of(table: Sequence[Sequence[Any]]) -> dict[str, str]:
    """Return each row's name, and a digest of those of its inputs that a call could change.

    A handout stores these for the author's test table. If a digest differs later, the row's input
    has been changed, and its failure may not be the function's fault.
    """
    digests = {}
    for name, *inputs, _ in reversed(table):  # of rows with one name, the first is the author's
        digests[name] = ""
        with suppress(TypeError, ValueError, RecursionError):  # it has no steady text
            changeable = [value for value in inputs if isinstance(value, list | dict)]
            digests[name] = fingerprint([json.dumps(changeable)])
    return digests


class PracticeRun:
    """Runs cases on a copy of a function, each from the state that the notebook is in."""

    def __init__(self, practice: Practice, function: Function) -> None:
        self.practice, self.reach = practice, Reach(function, practice.uses)
        self.names = dict(self.reach.notebook)
        self.caller, self.function = Caller(self.names), function
        self.setup: Names = {"__name__": "m269_setup"}
        self.summaries: list[str] = []  # of each case's failure, or empty if it passed
        self.breach = ""  # how the calls broke a rule
        exec(practice.setup, self.setup)

    @property
    def fingerprint(self) -> str:
        """A digest of which cases failed, and how. A known mistake is recognised by its own."""
        return fingerprint(self.summaries)

    def run_all(
        self, seconds: float = SECONDS, run_table: Callable[[], bool] = bool
    ) -> list[Outcome]:
        """Try every case, up to the first that never ends. Count steps only once the others pass.

        `run_table` tries the rows again, as they may break a rule too, and tells whether they pass.
        """
        rules = self.practice.rules
        growing = [(name, case) for name, case in self.practice.cases if is_growth(case)]
        meter = Meter(rules, self._is_given)
        with meter.attached() if rules or growing else nullcontext():
            # It comes first, as it may change the state from which each later copy starts.
            has_passed_table = bool(rules) and run_table()
            results = self._run_ordinary(3 * seconds if rules else seconds)
            for requirement, case in growing:
                if all(result.has_passed for result in results):
                    results.append(self._run_growth(requirement, case, meter))
            if rules:
                meter.passing(0, self.reach.function)
                # Code that fails may not have got as far as calling itself.
                if not (has_passed_table and all(result.has_passed for result in results)):
                    meter.seen.is_recursive = True
                self.breach = meter.seen.breach(rules, self.practice.function)
        return results

    def _run_ordinary(self, seconds: float) -> list[Outcome]:
        """Try the cases whose steps aren't counted."""
        cases = [(name, case) for name, case in self.practice.cases if not is_growth(case)]
        return self._run_each(cases, seconds, self._judged)

    def _run_each(
        self,
        cases: Sequence[tuple[str, Case]],
        seconds: float,
        judge: Callable[[str, Case, Observation], Outcome],
    ) -> list[Outcome]:
        """Try each case on a new copy of the function, until one uses up the time or the memory."""
        outcomes: list[Outcome] = []
        with self.limited(seconds):
            for requirement, case in cases:
                if outcomes and (last := outcomes[-1].seen).is_exhausted:
                    outcomes.append(Outcome(requirement, case, last, False, was_tried=False))
                else:
                    outcomes.append(judge(requirement, case, self.run(case)))
        return outcomes

    def _run_growth(self, requirement: str, case: Case, meter: Meter) -> Outcome:
        """Test the function's speed: run a case on ever larger inputs, and count its steps."""
        assert isinstance(case.expected, Grows)
        with self.limited(growth.SECONDS):
            names = self._fresh_names()
            seen = observe_growth(self.caller, case.code, case.expected.plan, names, meter)
            failing = self.caller.call(partial(narrowed, case, seen)).value or (case, seen)
            return self._judged(requirement if failing[0] is case else "", *failing)

    def _is_given(self, site: Site) -> bool:
        """Tell whether a line is the instructor's or a library's, so that no rule is about it."""
        return site.definition in self.practice.given or Path(site.file).stem in sys.modules

    def _outcome(self, requirement: str, case: Case, seen: Observation) -> Outcome:
        """Return the outcome of a case, given what the code did on it."""
        has_passed = bool(self.caller.call(partial(case.passes, seen)).value)
        is_side_effect = requirement in self.practice.side_effects
        return Outcome(requirement, case, seen, has_passed, is_side_effect)

    def _judged(self, requirement: str, case: Case, seen: Observation) -> Outcome:
        """Return the outcome of a practice case, and sum up any failure for the fingerprint."""
        outcome = self._outcome(requirement, case, seen)
        if outcome.has_passed or is_growth(case):
            self.summaries.append("" if outcome.has_passed else "slow")
        else:
            summary = self.caller.call(partial(failure_line, case, seen)).value
            self.summaries.append(summary or "unreadable")
        return outcome

    def try_cases(self, cases: Sequence[Case], seconds: float) -> list[Outcome]:
        """Try some other cases, which are no part of the fingerprint."""
        return self._run_each([("", case) for case in cases], seconds, self._outcome)

    def keeps_state(self, outcomes: Sequence[Outcome], seconds: float) -> bool:
        """Tell whether the results differ when one copy of the function gets all the calls."""
        usual = [each for each in outcomes if not (is_growth(each.case) or each.seen.is_exhausted)]
        with self.limited(seconds):
            if not all(_is_same(self.run(each.case), each.seen) for each in usual[:5]):
                return False  # they differ anyway, by chance
            names = self._fresh_names()
            for _, case, seen, *_ in [*usual, *usual[:5]]:
                again = self.caller.observe(partial(value_of, case.code, dict(names)), case.keys)
                if not _is_same(again, seen):
                    return not again.is_exhausted
        return False

    def _fresh_names(self) -> Names:
        """Copy the function again, and return the names among which one case is run.

        So no case is affected by what an earlier one did to the student's global variables.
        """
        self.function = self.reach.copy_into(self.names)
        self.setup |= {name: self.names[name] for name in self.practice.uses if name in self.names}
        self.setup[self.practice.function] = self.function  # a helper there may call it
        return dict(self.setup)

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Own the screen and the keyboard for so long, and then put the random numbers back."""
        state = random.getstate()
        try:
            with self.caller.limited(timer(seconds), scripted=True):
                yield
        finally:
            random.setstate(state)

    def run(self, case: Case, around: Function = lambda work: work()) -> Observation:
        """Within `limited`, run one case. `around` can watch it, as a table of steps does."""
        work = partial(value_of, case.code, self._fresh_names())
        if "random" in self.reach.modules:
            random.seed(0)
        return self.caller.observe(partial(around, work), case.keys)


def _is_same(one: Observation, other: Observation) -> bool:
    """Tell whether two runs of a case gave the same result and, in a dialogue, the same screens."""
    has_same_screens = len(one.texts) == 1 or one.texts == other.texts
    return has_same_screens and (one.text, one.error) == (other.text, other.error)
