"""The practice cases of one function, and how a function does on them."""

import ast
import copy
import json
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from m269_coach.cases import Case, as_judged, defined, reader
from m269_coach.complexity import growth
from m269_coach.complexity.growth import Run
from m269_coach.complexity.meter import Meter
from m269_coach.complexity.rewriting import Site
from m269_coach.complexity.rules import Rules
from m269_coach.copying import Reach
from m269_util import Caller, Ending, Outcome, agree, value_of

FOLDER = Path(__file__).with_name("practice_cases")  # the build writes it, a file for each notebook
SECONDS = 3.0  # for all the cases of a function


class Practice(NamedTuple):
    """What the handout knows of one check."""

    function: str
    rows: dict[str, str]  # the names of its table's rows, each with a digest of its inputs
    header: str = ""
    setup: str = ""
    cases: Sequence[tuple[str, Case]] = ()  # each after its requirement, the smallest first
    mistakes: Sequence[tuple[str, str, str, str]] = ()  # a name, hint, sign and fingerprint
    explain: str = ""  # Python that binds `explain`
    searches: bool = False
    given: Sequence[str] = ()  # the functions that the notebook supplies
    uses: Sequence[str] = ()  # the notebook's other functions and classes that the cases name
    rule_fields: Sequence[Any] = ()

    @property
    def rules(self) -> Rules | None:
        """Its rules about the method, if it has any."""
        return Rules(*self.rule_fields) if self.rule_fields else None


class Attempt(NamedTuple):
    """How one case went."""

    requirement: str
    case: Case
    outcome: Outcome
    has_passed: bool
    gist: str  # on which two ways of writing one mistake agree
    run: Run | None = None  # if the case has a series, and it failed only by being too slow


@cache
def exercises() -> list[list[Practice]]:
    """Return the checks of each notebook that the coach came with."""
    found = [ast.literal_eval(file.read_text("utf-8")) for file in sorted(FOLDER.glob("*.txt"))]
    checks = [[Practice(**each) for each in exercise] for exercise in found]
    return [
        [p._replace(cases=[(r, Case.restored(c)) for r, c in p.cases]) for p in each]
        for each in checks
    ]


def rows_of(table: Sequence[Sequence[Any]]) -> dict[str, str]:
    """Return each row's name, and a digest of those inputs that a call could change."""
    found = {}
    for name, *inputs, _ in reversed(table):  # of rows with one name, the first is the author's
        found[name] = ""
        with suppress(TypeError, ValueError, RecursionError):  # it has no steady text
            changeable = [each for each in inputs if isinstance(each, list | dict)]
            found[name] = _digest(json.dumps(changeable))
    return found


def fingerprint(attempts: Sequence[Attempt]) -> str:
    """Return a digest of how the cases failed."""
    return _digest("\n".join(each.gist for each in attempts))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


class Tries:
    """Runs cases on a copy of a function, each from the state that the notebook is in."""

    def __init__(self, practice: Practice, function: Callable[..., Any]) -> None:
        self.practice, self.reach = practice, Reach(function, practice.uses)
        self.names = dict(self.reach.notebook)
        self.caller, self.function = Caller(self.names), function
        self.setup: dict[str, Any] = {"__name__": "m269_setup"}
        self.kept = ""  # what a call has changed outside itself
        self.breach = ""  # how the calls broke a rule
        exec(practice.setup, self.setup)

    def all(self, seconds: float = SECONDS, table: Callable[[], bool] = bool) -> list[Attempt]:
        """Try every case, up to the first that never ends. Count steps only once the others pass.

        `table` tries the rows again, since they may break a rule too, and tells whether they pass.
        """
        rules, attempts = self.practice.rules, list[Attempt]()
        counted = [each for each in self.practice.cases if each[1].series]
        meter = Meter(rules, self._is_given)
        with meter.attached() if rules or counted else nullcontext():
            with self.limited(seconds * (3 if rules else 1)):
                for requirement, case in (x for x in self.practice.cases if not x[1].series):
                    attempts.append(self._attempt(requirement, case, outcome := self.run(case)))
                    self.kept = self.kept or self.call(self._changed).value or ""
                    if outcome.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY):
                        break
            for requirement, case in counted:
                with self.limited(growth.SECONDS):
                    if all(each.has_passed for each in attempts):
                        attempts.append(self._counted(requirement, case, meter))
            if rules:
                meter.passing(0, self.reach.function)
                # Code that fails may not have got as far as calling itself.
                if not (table() and all(each.has_passed for each in attempts)):
                    meter.seen.is_recursive = True
                self.breach = meter.seen.breach(rules, self.practice.function)
        return attempts

    def _is_given(self, site: Site) -> bool:
        return site.definition in self.practice.given or Path(site.file).stem in sys.modules

    def _attempt(self, requirement: str, case: Case, outcome: Outcome) -> Attempt:
        judged = self.call(partial(_judged, case, outcome)).value or (False, "unreadable")
        return Attempt(requirement, case, outcome, *judged)

    def _counted(self, requirement: str, case: Case, meter: Meter) -> Attempt:
        assert case.series
        run = Run()
        outcome = self.call(partial(run.measure, case.code, case.series, self._fresh(), meter))
        seen = [Outcome(value, Ending.RETURNED, [""]) for value in run.values]
        for number, each in enumerate(seen + [outcome] * (outcome.ending is not Ending.RETURNED)):
            if not (attempt := self._attempt(requirement, case.at(number), each)).has_passed:
                return attempt
        is_within = run.is_within(case.series)
        return Attempt(requirement, case, outcome, is_within, "", None if is_within else run)

    def _fresh(self) -> dict[str, Any]:
        """Return the names for one case."""
        self.function = self.reach.copy_into(self.names)
        self.setup |= {name: self.names[name] for name in self.practice.uses if name in self.names}
        self.setup[self.practice.function] = self.function  # a helper there may call it
        return dict(self.setup)

    def _changed(self) -> str:
        for name, old in self.reach.names.items():
            if (
                isinstance(old, list | dict | set | int | float | str)
                and self.names.get(name) != old
            ):
                return f"the global `{name}`"
        now, then = (
            getattr(each, "__defaults__", 0) for each in (self.function, self.reach.function)
        )
        return "a default value in its `def` line" * (now != then)

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """Own the screen and the keyboard for so long, and put the random numbers back."""
        deadline, state = monotonic() + seconds, random.getstate()
        try:
            with self.caller.limited(lambda: monotonic() > deadline, scripted=True):
                yield
        finally:
            random.setstate(state)

    def run(self, case: Case, around: Callable[..., Any] = lambda work: work()) -> Outcome:
        """Within `limited`, run one case."""
        return self.call(partial(around, partial(value_of, case.code, self._fresh())), case.keys)

    def call(self, work: Callable[[], Any], keys: Sequence[str] = ()) -> Outcome:
        """Within `limited`, do any work. An interrupt is passed on."""
        if (outcome := self.caller.call(work, keys)).ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return outcome


def agrees(case: Case, actual: Any, expected: Any) -> bool:
    """Tell whether the case's judges find two values alike. One that they can't read isn't."""
    if case.validator:
        return not case.complaint(actual)
    read = reader(case.read, case.agree, case.keys) or (lambda value: value)
    with suppress(Exception):
        return bool((defined(case.agree) or agree)(read(actual), read(copy.deepcopy(expected))))
    return False


def _judged(case: Case, seen: Outcome) -> tuple[bool, str]:
    if case.raises:
        has_passed = seen.has_raised(case.raises)
        return has_passed, "" if has_passed else seen.what.partition(":")[0] or repr(seen.value)
    is_exhausted = seen.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY)
    if seen.ending is not Ending.RETURNED and (is_exhausted or not case.keys):
        return False, seen.what.partition(":")[0]
    value = as_judged(seen, case.keys)
    if any(agrees(case, value, right) for right in case.right):
        return True, ""
    if value is None:
        return False, f"None {seen.texts[0].strip().endswith(str(case.right[0]))}"
    essence = (reader(case.read, case.agree, case.keys) or (lambda value: value))(value)
    if isinstance(essence, dict | set):
        essence = sorted(map(repr, essence.items() if isinstance(essence, dict) else essence))
    essence = round(essence, 6) + 0 if isinstance(essence, float) else essence
    return False, f"{type(value).__name__} {essence!r}"
