"""The judge: from what a function did on its hidden cases to its marks."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from time import thread_time
from typing import Any

from m269_grader.checks.failure import as_judged, describe
from m269_grader.checks.observation import EXHAUSTED, Observation, steady, unpack
from m269_grader.checks.result import CheckResult, Failure, NotRun, Verdict
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_util import Caller, Ending, agree

SECONDS = 2  # an author's judge may never end on a value that they didn't foresee


def judge(check: HiddenCheck, observed: bytes | NotRun) -> CheckResult:
    """Mark a function by its observations. Equal observations always get an equal result."""
    groups = None if isinstance(observed, NotRun) else unpack(observed, check.calls)
    if groups is None or all(o.ending is Ending.UNWRITTEN for seen in groups for o in seen):
        why = NotRun.NOT_ATTEMPTED if groups else NotRun.NO_RESULT
        nothing = [Verdict(each.name, each.marks, earned=False) for each in check.requirements]
        why = observed if isinstance(observed, NotRun) else why
        return CheckResult(check.function, 0.0, nothing, [], why)
    hearings = [Hearing(each, seen) for each, seen in zip(check.requirements, groups)]
    # Until it gives two different right answers, it could be a constant.
    proven = len(set().union(*(each.answers for each in hearings))) > 1
    verdicts = [
        Verdict(each.name, each.marks, proven and not heard.failure, heard.failure)
        for each, heard in zip(check.requirements, hearings)
    ]
    score = round(sum(each.marks for each in verdicts if each.earned), 2)
    result = CheckResult(check.function, float(score), verdicts, [])
    if result.right:
        return result
    behaviour = _fingerprint([gist for each in hearings for gist in each.gists])
    as_shown = _fingerprint([gist for each in hearings for gist in each.gists_as_shown])
    mistake, hint = check.mistakes.get(behaviour) or check.mistakes.get(as_shown, ("", ""))
    return replace(result, behaviour=behaviour, mistake=mistake, hint=hint)


def _fingerprint(gists: list[str]) -> str:
    return hashlib.sha256("".join(gists).encode(errors="replace")).hexdigest()[:16]


class Hearing:
    """How one requirement went.

    Attributes:
        failure: The first case that failed.
        answers: Two of the different right answers that prove something, if there are two.
        gists: A line for each failure, on which two ways of writing one mistake agree.
        gists_as_shown: The same, but with sets and converted values as Python showed them,
            which is how a course that 1.0.0 built knows its mistakes.
    """

    def __init__(self, requirement: HiddenRequirement, observations: list[Observation]) -> None:
        self.requirement, self.caller = requirement, Caller({})
        self.is_plain_game = bool(requirement.cases[0].keys) and not requirement.agree
        self.read = _defined(requirement.read) or (_ending if self.is_plain_game else None)
        self.agree = _defined(requirement.agree) or agree
        self.failure: Failure | None = None
        self.answers: set[str] = set()
        self.gists: list[str] = []
        self.gists_as_shown: list[str] = []
        self.deadline = thread_time() + SECONDS + requirement.seconds
        with self.caller.limited(lambda: thread_time() > self.deadline):
            for number, (case, seen) in enumerate(zip(requirement.cases, observations)):
                self._hear(number, case, seen)

    def _hear(self, number: int, case: HiddenCase, seen: Observation) -> None:
        value = as_judged(seen, case.keys)
        has_value = seen.ending is Ending.RETURNED or (case.keys and seen.ending not in EXHAUSTED)
        if has_value and any(self._agrees(value, right) for right in case.right):
            if len(self.answers) < 2 and not (case.visible or self.requirement.side_effect):
                self.answers.add(self._safely(lambda: steady(value)[:1000]))
            return
        self.failure = self.failure or describe(case, seen, self._agrees)
        if self.requirement.marks:
            start, gist = f"{self.requirement.name} {number}", "error"
            if seen.ending is Ending.RETURNED or case.keys:
                gist = self._safely(lambda: steady(self._essence(value))[:10_000]) or "None"
            is_whole = not (self.read or case.keys or isinstance(value, dict | tuple | float))
            self.gists.append(f"{start} {gist}\n")
            self.gists_as_shown.append(f"{start} {(is_whole and seen.shown[:10_000]) or gist}\n")

    def _agrees(self, actual: Any, expected: Any) -> bool:
        """Tell whether `actual` is right. A value that can't be read isn't."""
        if self.read is None and self.agree is agree:
            return agree(actual, expected)
        return bool(self._safely(partial(self._by_the_author, actual, expected)))

    def _by_the_author(self, *values: Any) -> bool:
        actual, expected = map(self.read, values) if self.read else values
        return bool(self.agree(actual, expected))

    def _essence(self, value: Any) -> Any:
        if self.read is _ending:
            value = value | {"result": _canonical(value["result"])}
        return _canonical(self.read(value) if self.read else value)

    def _safely(self, work: Callable[[], Any]) -> Any:
        outcome = self.caller.call(work)
        if outcome.ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return outcome.value


@cache
def _defined(source: str) -> Callable[..., Any] | None:
    names: dict[str, Any] = {"__name__": "m269_judge"}
    exec(source, names)
    return names.get("judge")


def _ending(game: dict[str, Any]) -> tuple[int, bool, Any]:
    """Read a transcript without its wording: the keys read, and what was returned."""
    return len(game["turns"]), game["returned"], game["result"]


def _canonical(value: Any) -> Any:
    """Drop what == ignores, such as a dictionary's order, and rounding errors."""
    if isinstance(value, dict):
        return sorted((steady(key), _canonical(item)) for key, item in value.items())
    return round(value, 6) + 0 if isinstance(value, float) else value
