"""The judge: from what a function did on its hidden cases to its marks."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from hashlib import sha256
from time import thread_time
from typing import Any

from m269_coach.cases import as_judged, defined, reader, without_wording
from m269_coach.complexity.growth import Run
from m269_coach.complexity.rules import Seen
from m269_grader.checks.result import UNSHOWN, CheckResult, Failure, NotRun, Verdict
from m269_grader.checks.spec import HiddenCase, HiddenCheck, HiddenRequirement
from m269_grader.sandbox.protocol import EXHAUSTED, Observation, steady, unpack
from m269_grader.scoring.failure import describe, too_slow
from m269_util import Caller, Ending, agree

SLIPS = ("NameError", "UnboundLocalError", "AttributeError")  # no idea causes these
SECONDS = 2  # an author's judge may never end on a value that they didn't foresee


@dataclass(frozen=True)
class Judgement:
    """A function's marks, and the evidence. The first three lists go by requirement."""

    result: CheckResult
    failing: list[dict[int, Ending]]  # by each case's number
    ran: list[int]  # how many cases: those after an endless one aren't tried
    prints: list[str]  # a fingerprint of the failures, which functions share if they fail alike
    first_prints: list[str] = field(default_factory=list)  # of all failures, as in format 1
    errors: list[str] = field(default_factory=list)  # some of what stopped the failing cases
    is_proven: bool = False  # whether it gave two different right answers
    has_printed: bool = False  # whether a failing case printed anything
    only_swaps: bool = False  # whether every wrong pair is the right one reversed
    sizes: list[dict[int, int]] = field(default_factory=list)  # as each Hearing has them
    is_only_slow: bool = False  # whether it fails, but only by how its steps grow

    @property
    def endings(self) -> set[Ending]:
        """How the failing cases ended."""
        return {end for each in self.failing for end in each.values()}

    def only(self, ending: Ending) -> bool:
        """Tell whether it does little else. A case that catches errors may still pass."""
        return self.endings == {ending} and not self.is_proven

    def without_values(self) -> "Judgement":
        """Return it with nothing to show that the student's process made."""
        verdicts = [replace(v, failure=v.failure and UNSHOWN) for v in self.result.verdicts]
        breach = f"`{self.result.function}` breaks this task's rule." * bool(self.result.breach)
        return replace(self, result=replace(self.result, verdicts=verdicts, breach=breach))


def judge(check: HiddenCheck, observed: bytes | NotRun) -> Judgement:
    """Mark a function by its observations. Equal observations always get an equal result."""
    groups = None if isinstance(observed, NotRun) else unpack(observed, check.calls)
    if groups is None:
        nothing = [Verdict(each.name, each.marks, earned=False) for each in check.requirements]
        why = observed if isinstance(observed, NotRun) else NotRun.NO_RESULT
        result, count = CheckResult(check.function, 0.0, nothing, [], why), len(nothing)
        return Judgement(result, [{}] * count, [0] * count, [""] * count)
    hearings = [Hearing(each, seen) for each, seen in zip(check.requirements, groups)]
    proven, breach = _is_proven(hearings), ""
    if check.rules:
        called = Seen.of(groups.pop()[0].value)
        is_wrong = any(len(each.failing) > each.slow for each in hearings)
        # A fault may have stopped it before it called itself.
        called.is_recursive |= not proven or (is_wrong and called.names_itself)
        breach = called.breach(check.rules, check.function)
    verdicts = [
        Verdict(each.name, each.marks, proven and not (heard.failure or breach), heard.failure)
        for each, heard in zip(check.requirements, hearings)
    ]
    score = round(sum(each.marks for each in verdicts if each.earned), 2)
    prints = [_print([gists[0] for gists in each.gists]) if each.gists else "" for each in hearings]
    ways = (1, 2) if check.mistakes else ()
    first = [_print([gists[way] for each in hearings for gists in each.gists]) for way in ways]
    result = CheckResult(check.function, float(score), verdicts, [], None, _print(prints))
    result = replace(result, breach=breach)
    failed = [groups[at][number] for at, each in enumerate(hearings) for number in each.failing]
    said = [each.what[:300] for each in failed if each.what]
    kinds = {each.partition(":")[0]: each for each in reversed(said)}  # so that none is left out
    errors = [*dict.fromkeys([*said[:1], *kinds.values(), *said])][:10]
    facts = prints, first, errors, proven, any(each.texts[0] for each in failed)
    failing, swaps = [each.failing for each in hearings], all(h.only_swaps for h in hearings)
    sizes = [each.sizes for each in hearings]
    is_only_slow = sum(each.slow for each in hearings) == len(failed) > 0
    return Judgement(result, failing, [*map(len, groups)], *facts, swaps, sizes, is_only_slow)


def _is_proven(hearings: list["Hearing"]) -> bool:
    """Tell whether it gave two different right answers, and so is no constant and no look-up.

    A look-up passes the practice cases. They count only for a function that fails at least as many
    as it gains by, so that shipping them costs an honest answer nothing.
    """
    hidden = set[str]().union(*(each.answers for each in hearings))
    practised = [answer for each in hearings for answer in each.practised if answer not in hidden]
    failed = sum(each.requirement.cases[n].is_practice for each in hearings for n in each.failing)
    return len(hidden) > 1 or (len({*hidden, *practised}) > 1 and failed >= len(practised))


def _print(lines: list[str]) -> str:
    return sha256("".join(f"{x}\n" for x in lines).encode(errors="replace")).hexdigest()[:16]


class Hearing:
    """How one requirement went."""

    def __init__(self, requirement: HiddenRequirement, observations: list[Observation]) -> None:
        self.requirement, self.caller = requirement, Caller({})
        self.read = reader(requirement.read, requirement.agree, requirement.cases[0].keys)
        self.agree = defined(requirement.agree) or agree
        self.failure: Failure | None = None  # the first
        self.failing: dict[int, Ending] = {}
        self.only_swaps = True
        self.sizes: dict[int, int] = {}  # for a case with a series, the first that is wrong
        self.slow = 0  # how many cases fail only by how their steps grow
        self.answers: set[str] = set()  # up to two that are right, differ and prove something
        self.practised: list[str] = []  # the right answers to practice cases
        # A line for each failure, on which two ways of writing one mistake agree. Then that line
        # as format 1 has it, and with sets and converted values as Python showed them to 1.0.0.
        self.gists: list[list[str]] = []
        deadline = thread_time() + SECONDS + requirement.seconds
        with self.caller.limited(lambda: thread_time() > deadline):
            for number, (case, seen) in enumerate(zip(requirement.cases, observations)):
                (self._hear_series if case.series else self._hear)(number, case, seen)

    def _hear_series(self, number: int, case: HiddenCase, seen: Observation) -> None:
        """Hear each size, up to the first that is wrong. None proves anything: all are shipped."""
        assert case.series
        run, shipped = Run.of(seen.value, case.series), case._replace(visible=True)
        sizes = [Observation(value, Ending.RETURNED, [""]) for value in run.values]
        sizes += [replace(seen, value=None)] * (seen.ending is not Ending.RETURNED)
        for at, each in enumerate(sizes[: len(case.series.sizes)]):
            self._hear(number, shipped.at(at), each)
            if number in self.failing:
                self.sizes[number] = at
                return
        if not run.is_within(case.series):
            self.failing[number], self.slow = Ending.RETURNED, self.slow + 1
            self.failure = self.failure or too_slow(case, run)
            gist = f"{self.requirement.name} {number} slow"
            self.gists += [[gist] * 3] * bool(self.requirement.marks)

    def _hear(self, number: int, case: HiddenCase, seen: Observation) -> None:
        if isinstance(seen.value, set) and isinstance(case.right[0], set):
            seen.value = set(seen.value)  # for a judge that looks at its type
        value = as_judged(seen, case.keys)
        has_value = seen.ending is Ending.RETURNED or (case.keys and seen.ending not in EXHAUSTED)
        judged, complaint = self.requirement.judged(case), ""
        if case.raises:
            has_passed = seen.has_raised(case.raises)
        elif judged.validator and has_value:
            complaint = self._safely(lambda: judged.complaint(value) or False)
            complaint = "it couldn't be checked in time" if complaint is None else complaint or ""
            has_passed = not complaint
        else:
            has_passed = bool(has_value) and any(self._agrees(value, each) for each in case.right)
        if has_passed:
            if len(self.answers) < 2 and not (case.visible or self.requirement.side_effect):
                answer = "raises" if case.raises else self._safely(lambda: steady(value)[:1000])
                (self.practised.append if case.is_practice else self.answers.add)(answer)
            return
        self.failing[number] = seen.ending
        if isinstance(seen.value, tuple) and isinstance(case.right[0], tuple):
            self.only_swaps &= seen.value == case.right[0][::-1]
        if not self.failure:
            several = bool(judged.validator or case.right[1:])
            found = describe(case, seen, self._agrees, complaint)
            self.failure = replace(found, is_one_of_several=several)
            if has_value and (explain := defined(self.requirement.cause)):
                cause = self._safely(lambda: explain(value, _copy(case.right[0])))
                self.failure = replace(self.failure, cause=str(cause or "")[:600])
        if self.requirement.marks:
            start, gists = f"{self.requirement.name} {number}", ("error", "error")
            if seen.ending is Ending.RETURNED or case.keys:
                gists = self._safely(lambda: self._gists(value, seen)) or ("None", "None")
            fine = f"{_manner(case, seen, gists[0])} {gists[0]}"
            if gists[0] in ("True", "False") and not self.requirement.side_effect:
                fine += steady(seen.value)  # or all wrong orders, say, would be one mistake
            self.gists.append([f"{start} {gist[:10_000]}" for gist in (fine, *gists)])

    def _agrees(self, actual: Any, expected: Any) -> bool:
        """Tell whether `actual` is right. A value that can't be read isn't."""
        if self.read is None and self.agree is agree:
            return agree(actual, expected)
        values = actual, _copy(expected)
        read = map(self.read, values) if self.read else values
        return bool(self._safely(lambda: bool(self.agree(*read))))

    def _gists(self, value: Any, seen: Observation) -> tuple[str, str]:
        if self.read is without_wording:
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


def _copy(expected: Any) -> Any:
    return pickle.loads(pickle.dumps(expected))  # an author's judge may change it


def _manner(case: HiddenCase, seen: Observation, gist: str) -> str:
    """Return what tells apart failures that look alike to the requirement's judge."""
    error = seen.what.partition(":")[0] if seen.ending is Ending.RAISED else seen.ending.name
    if case.keys:  # one fault ends games in many ways, and the transcript says enough
        return error * (error in SLIPS)
    if seen.ending is not Ending.RETURNED:
        return error
    printed = seen.texts[0].rstrip().rstrip("'\".") if seen.value is None else ""
    if printed and printed.endswith(str(case.right[0])):
        return "printed"
    return type(seen.value).__name__ * (gist in ("True", "False", "None"))


def _canonical(value: Any) -> Any:
    """Drop what == ignores, such as a dictionary's order, and rounding errors."""
    if isinstance(value, dict):
        return sorted((steady(key), _canonical(item)) for key, item in value.items())
    return round(value, 6) + 0 if isinstance(value, float) else value
