"""The practice cases of one function, and how a function does on them."""

import ast
import copy
import json
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from m269_coach.cases import Case, as_judged, defined, reader, value_of
from m269_coach.copying import Reach
from m269_util import Caller, Ending, Outcome, agree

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


class Attempt(NamedTuple):
    """How one case went."""

    requirement: str
    case: Case
    outcome: Outcome
    has_passed: bool
    gist: str  # on which two ways of writing one mistake agree


@cache
def exercises() -> list[list[Practice]]:
    """Return the checks of each notebook that the coach came with."""
    found = [ast.literal_eval(file.read_text("utf-8")) for file in sorted(FOLDER.glob("*.txt"))]
    checks = [[Practice(**each) for each in exercise] for exercise in found]
    return [
        [p._replace(cases=[(r, Case(*c)) for r, c in p.cases]) for p in each] for each in checks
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
        self.practice, self.reach = practice, Reach(function)
        self.names = dict(self.reach.notebook)
        self.caller, self.function = Caller(self.names), function
        self.setup: dict[str, Any] = {"__name__": "m269_setup"}
        self.kept = ""  # what a call has changed outside itself
        exec(practice.setup, self.setup)

    def all(self, seconds: float = SECONDS) -> list[Attempt]:
        """Try every case, up to the first that never ends."""
        attempts = []
        with self.limited(seconds):
            for requirement, case in self.practice.cases:
                outcome = self.run(case)
                judged = self.call(partial(_judged, case, outcome)).value or (False, "unreadable")
                attempts.append(Attempt(requirement, case, outcome, *judged))
                self.kept = self.kept or self.call(self._changed).value or ""
                if outcome.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY):
                    break
        return attempts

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
        self.function = self.reach.copy_into(self.names)
        names = self.setup | {self.practice.function: self.function}
        return self.call(partial(around, partial(value_of, case.code, names)), case.keys)

    def call(self, work: Callable[[], Any], keys: Sequence[str] = ()) -> Outcome:
        """Within `limited`, do any work. An interrupt is passed on."""
        if (outcome := self.caller.call(work, keys)).ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return outcome


def agrees(case: Case, actual: Any, expected: Any) -> bool:
    """Tell whether the case's judges find two values alike. One that they can't read isn't."""
    read = reader(case.read, case.agree, case.keys) or (lambda value: value)
    with suppress(Exception):
        return bool((defined(case.agree) or agree)(read(actual), read(copy.deepcopy(expected))))
    return False


def _judged(case: Case, seen: Outcome) -> tuple[bool, str]:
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
