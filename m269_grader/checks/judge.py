"""The judge: from what a function did on its hidden cases to its marks."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from hashlib import sha256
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
        nothing = [Verdict(each.name, each.marks, earned=False) for each in check.requirements]
        why = NotRun.NOT_ATTEMPTED if groups else NotRun.NO_RESULT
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
    lines = [gists for each in hearings for gists in each.gists]
    texts = ("".join(gists[way] for gists in lines).encode(errors="replace") for way in (0, 1))
    behaviour, as_shown = (sha256(text).hexdigest()[:16] for text in texts)
    mistake, hint = check.mistakes.get(behaviour) or check.mistakes.get(as_shown, ("", ""))
    return replace(result, behaviour=behaviour, mistake=mistake, hint=hint)


class Hearing:
    """How one requirement went."""

    def __init__(self, requirement: HiddenRequirement, observations: list[Observation]) -> None:
        self.requirement, self.caller = requirement, Caller({})
        is_plain_game = requirement.cases[0].keys and not requirement.agree
        self.read = _defined(requirement.read) or (_ending if is_plain_game else None)
        self.agree = _defined(requirement.agree) or agree
        self.failure: Failure | None = None  # the first
        self.answers: set[str] = set()  # up to two that are right, differ and prove something
        # A line for each failure, on which two ways of writing one mistake agree. Its twin has
        # sets and converted values as Python showed them, as a course that 1.0.0 built needs.
        self.gists: list[list[str]] = []
        deadline = thread_time() + SECONDS + requirement.seconds
        with self.caller.limited(lambda: thread_time() > deadline):
            for number, (case, seen) in enumerate(zip(requirement.cases, observations)):
                self._hear(number, case, seen)

    def _hear(self, number: int, case: HiddenCase, seen: Observation) -> None:
        if isinstance(seen.value, set) and isinstance(case.right[0], set):
            seen.value = set(seen.value)  # for a judge that looks at its type
        value = as_judged(seen, case.keys)
        has_value = seen.ending is Ending.RETURNED or (case.keys and seen.ending not in EXHAUSTED)
        if has_value and any(self._agrees(value, right) for right in case.right):
            if len(self.answers) < 2 and not (case.visible or self.requirement.side_effect):
                self.answers.add(self._safely(lambda: steady(value)[:1000]))
            return
        self.failure = self.failure or describe(case, seen, self._agrees)
        if self.requirement.marks:
            start, gists = f"{self.requirement.name} {number}", ("error", "error")
            if seen.ending is Ending.RETURNED or case.keys:
                gists = self._safely(lambda: self._gists(value, seen)) or ("None", "None")
            self.gists.append([f"{start} {gist[:10_000]}\n" for gist in gists])

    def _agrees(self, actual: Any, expected: Any) -> bool:
        """Tell whether `actual` is right. A value that can't be read isn't."""
        if self.read is None and self.agree is agree:
            return agree(actual, expected)
        values = actual, pickle.loads(pickle.dumps(expected))  # an author's judge may change it
        read = map(self.read, values) if self.read else values
        return bool(self._safely(lambda: bool(self.agree(*read))))

    def _gists(self, value: Any, seen: Observation) -> tuple[str, str]:
        if self.read is _ending:
            value = value | {"result": _canonical(value["result"])}
        essence = _canonical(self.read(value) if self.read else value)
        is_whole = essence is seen.value and not isinstance(essence, tuple)
        as_shown = (is_whole and seen.shown) or repr(essence)
        is_no_list = isinstance(essence, list) and seen.kind not in ("", "list")  # a deque, say
        return as_shown if is_no_list else steady(essence), as_shown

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
