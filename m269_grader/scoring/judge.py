"""The judge: from what a function did on its hidden cases to its marks.

Each requirement is earned by passing all of its cases. Two things can cost every requirement:
breaking a rule about the method, and not being *proven* to be more than a constant.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from time import thread_time
from typing import NamedTuple

from m269_coach.cases import game_of, is_growth
from m269_coach.complexity.growth import Grows, narrowed
from m269_coach.complexity.rules import Seen
from m269_coach.findings.evidence import Outcome
from m269_coach.findings.fingerprints import failure_line, fingerprint
from m269_grader.checks.check import Check, Requirement
from m269_grader.checks.result import CheckResult, Failure, ManualReview, NotRun, RequirementResult
from m269_grader.sandbox.observations import unpack
from m269_grader.scoring.calls import calls_of
from m269_grader.scoring.failure import describe, too_slow
from m269_util import Caller, Case, Ending, Observation, Raises, text_of

SECONDS = 2  # an author's judge may never end on a value that they didn't foresee


class FailedCase(NamedTuple):
    """What is remembered of a case that failed."""

    ending: Ending
    error: str = ""
    ordinary: Case | None = None  # for a growth case, the size at which its result was wrong
    is_slow: bool = False  # whether it is a growth case that failed only by its steps


@dataclass
class Evidence:
    """How the cases of one requirement went.

    Attributes:
        tried: How many were run. Those after one that never ended aren't.
        failed: Those that failed, by number.
        first_failure: The first of them, in words.
        fingerprint: Of all those failures. It is empty if there are none, or they cost nothing.
        only_swaps: Whether every wrong pair is the right one reversed.
    """

    tried: int = 0
    failed: dict[int, FailedCase] = field(default_factory=dict)
    first_failure: Failure | None = None
    fingerprint: str = ""
    only_swaps: bool = True

    @property
    def is_uncounted(self) -> bool:
        """Whether only growth cases failed, and each by an error that stopped the counting."""
        failed = self.failed.values()
        return bool(failed) and all(c.ordinary and c.ending is Ending.RAISED for c in failed)


@dataclass(frozen=True)
class Judgement:
    """A check's marks, the evidence for each of its requirements, and what was `observed`."""

    result: CheckResult
    evidence: list[Evidence]
    is_proven: bool = False
    observed: bytes = b""  # packed, as thousands of judgements are kept

    @property
    def passed(self) -> set[tuple[int, int]]:
        """The cases with marks that passed, each as its requirement's index and its own."""
        return {
            (at, number)
            for at, (result, evidence) in enumerate(zip(self.result.requirements, self.evidence))
            for number in range(evidence.tried)
            if result.marks and number not in evidence.failed
        }

    @property
    def failed(self) -> list[FailedCase]:
        """Every case that failed, in order."""
        return [case for evidence in self.evidence for case in evidence.failed.values()]

    @property
    def fingerprints(self) -> list[str]:
        """The fingerprint of each requirement's failures."""
        return [evidence.fingerprint for evidence in self.evidence]

    @property
    def errors(self) -> list[str]:
        """Up to ten of the errors that stopped the failing cases, with one of each type."""
        errors = [case.error for case in self.failed if case.error]
        first_of_each_type = {error.partition(":")[0]: error for error in reversed(errors)}
        return [*dict.fromkeys([*errors[:1], *first_of_each_type.values(), *errors])][:10]

    @property
    def endings(self) -> set[Ending]:
        """How the failing cases ended."""
        return {case.ending for case in self.failed}

    @property
    def is_only_slow(self) -> bool:
        """Whether the code fails, but only by how its steps grow."""
        return {case.is_slow for case in self.failed} == {True}

    def only_ever(self, ending: Ending) -> bool:
        """Tell whether the failing cases all end in this way, and the code shows no real success.

        It is *proven* to have some once it has given two different right answers.
        """
        return self.endings == {ending} and not self.is_proven

    def without_values(self) -> "Judgement":
        """Return the same marks, with no text that the student's process made.

        A run with the model answer's helpers needs this, as its values could give those away.
        """
        results = [
            replace(result, failure=Failure() if result.failure else None)
            for result in self.result.requirements
        ]
        breach = f"`{self.result.name}` breaks this task's rule." if self.result.breach else ""
        return replace(self, result=replace(self.result, requirements=results, breach=breach))


def judge(check: Check, observed: bytes | NotRun) -> Judgement:
    """Mark a function by its packed observations. Equal ones always get an equal judgement."""
    if isinstance(observed, NotRun):
        return not_run(check, observed)
    if (groups := unpack(observed, calls_of(check))) is None:
        return not_run(check, NotRun.NO_RESULT)
    evidence = [*map(examine, check.requirements, groups)]
    is_proven = _is_proven(check, groups, evidence)
    breach = _breach(check, groups[-1][0], evidence, is_proven=is_proven) if check.rules else ""
    results = [
        RequirementResult(
            requirement.name,
            requirement.marks,
            earned=is_proven and not breach and not found.failed,
            failure=found.first_failure,
        )
        for requirement, found in zip(check.requirements, evidence)
    ]
    if not breach:
        results = _with_growth_charged_once(check, groups, evidence, results)
    review = None
    for at, requirement in enumerate(check.requirements):
        if (
            results[at].earned
            and requirement.marks
            and (code := _unseen_work(requirement, groups[at]))
        ):
            results[at] = replace(results[at], earned=False)
            why = "we can't tell whether one part of it makes it too slow"
            review = ManualReview("its speed judged by eye", why, f"That part is `{code}`.")
    result = CheckResult(
        check.name,
        review=review,
        score=earned_marks(results),
        requirements=results,
        fingerprint=fingerprint(found.fingerprint for found in evidence),
        breach=breach,
    )
    return Judgement(result, evidence, is_proven, observed)


def _with_growth_charged_once(
    check: Check,
    groups: list[list[Observation]],
    evidence: list[Evidence],
    results: list[RequirementResult],
) -> list[RequirementResult]:
    """Judge growth cases by their steps alone, if their wrong results cost marks elsewhere."""
    failures = [found.failed.values() for each, found in zip(results, evidence) if each.marks]
    if all(case.ordinary or case.is_slow for failed in failures for case in failed):
        return results
    results = [*results]
    for at, (requirement, found) in enumerate(zip(check.requirements, evidence)):
        failed = [(requirement.cases[number], groups[at][number]) for number in found.failed]
        if not (failed and all(is_growth(case) and seen.has_returned for case, seen in failed)):
            continue
        if slow := next(filter(None, (too_slow(*each) for each in failed)), None):
            results[at] = replace(results[at], failure=slow)
        elif all(_does_its_work(check, groups, evidence, _last_call(case)) for case, _ in failed):
            results[at] = replace(results[at], earned=True, failure=None)
    return results


def _does_its_work(
    check: Check, groups: list[list[Observation]], evidence: list[Evidence], call: str
) -> bool:
    """Tell whether a `call`, such as "count(", is a real attempt, and not quick by doing nothing.

    It is if it gives two right answers. But a method's cases may end in the same line and want
    different results. What it returns or prints must then differ too, rightly or not.
    """
    wanted, given = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for requirement, observations in zip(check.requirements, groups):
        for case, seen in zip(requirement.cases, observations):
            if seen.has_returned and not is_growth(case) and _last_call(case) == call:
                wanted[_last_line(case)].add(text_of(case.expected.value))
                given[_last_line(case)].add(seen.text + seen.texts[0])
    if not (telling := [line for line, results in wanted.items() if len(results) > 1]):
        return _is_proven(check, groups, evidence, call)
    return any(len(given[line]) > 1 for line in telling) and _is_proven(check, groups, evidence)


def _unseen_work(requirement: Requirement, observations: list[Observation]) -> str:
    """Return code whose cost is in doubt, and could make one of the growth cases too slow."""
    pairs = zip((case.expected for case in requirement.cases), observations)
    parts = (grows.counts(seen).unseen for grows, seen in pairs if isinstance(grows, Grows))
    return next(filter(None, parts), "")


def _last_call(case: Case) -> str:
    """Return the text that starts the last call in a case, such as "count("."""
    calls: list[str] = re.findall(r"\w+\(", _last_line(case))
    return calls[0] if calls else ""


def _last_line(case: Case) -> str:
    """Return the text of a case's last statement."""
    return case.code.rpartition("\n")[2].rpartition(";")[2]


def observations_in(check: Check, judgement: Judgement) -> list[list[Observation]]:
    """Return what the code did on each requirement's cases, if it was tried on any."""
    return unpack(judgement.observed, calls_of(check)) or []


def outcomes_of(check: Check, judgement: Judgement) -> list[Outcome]:
    """Return how each case with marks went, in the form that findings are drawn from."""
    outcomes = []
    groups = observations_in(check, judgement)
    for requirement, group, found in zip(check.requirements, groups, judgement.evidence):
        for number, case in enumerate(requirement.cases if requirement.marks else []):
            was_tried = number < found.tried
            seen = group[number] if was_tried else Observation(ending=Ending.OUT_OF_TIME)
            has_passed = was_tried and number not in found.failed
            outcomes.append(
                Outcome(
                    requirement.name, case, seen, has_passed, requirement.is_side_effect, was_tried
                )
            )
    return outcomes


@contextmanager
def limited_judge(more_seconds: float = 0) -> Iterator[Caller]:
    """Give a caller for an author's judges, which stops any that takes too long."""
    caller, deadline = Caller({}), thread_time() + SECONDS + more_seconds
    with caller.limited(lambda: thread_time() > deadline):
        yield caller


def earned_marks(results: list[RequirementResult]) -> float:
    """Return the sum of the marks of the requirements that are earned."""
    return float(round(sum(result.marks for result in results if result.earned), 2))


def not_run(check: Check, why: NotRun) -> Judgement:
    """Return the judgement of a check whose cases couldn't be tried: no marks, and no evidence."""
    results = [RequirementResult(each.name, each.marks) for each in check.requirements]
    return Judgement(CheckResult(check.name, 0.0, results, why), [Evidence() for _ in results])


def examine(requirement: Requirement, observations: list[Observation]) -> Evidence:
    """Judge each case of a requirement by what the code did on it, and sum up the failures.

    The evidence says which cases failed, describes the first, and has a fingerprint: a digest of
    how they all failed, by which a known mistake is recognised.
    """
    evidence, lines = Evidence(tried=len(observations)), []
    distinct: dict[tuple[Ending, str], FailedCase] = {}  # most fail alike, so they share a record
    with limited_judge(requirement.seconds) as caller:
        for number, (case, seen) in enumerate(zip(requirement.cases, observations)):
            if isinstance(seen.value, set) and isinstance(case.expected.value, set):
                seen.value = set(seen.value)  # for an author's judge that looks at its type
            if caller.call(partial(case.passes, seen)).value:
                continue
            failing, seen = caller.call(partial(narrowed, case, seen)).value or (case, seen)
            failed = distinct.setdefault(
                (seen.ending, seen.error), FailedCase(seen.ending, seen.error)
            )
            if isinstance(failing.expected, Grows):
                failed, line = failed._replace(is_slow=True), "slow"
            else:
                failed = failed if failing is case else failed._replace(ordinary=failing)
                sum_up = partial(failure_line, is_side_effect=requirement.is_side_effect)
                line = caller.call(partial(sum_up, failing, seen)).value or "unreadable"
            evidence.failed[number] = failed
            evidence.only_swaps &= not _is_unswapped_pair(seen.value, failing.expected.value)
            if not evidence.first_failure:
                evidence.first_failure = describe(requirement, failing, seen, caller)
            lines.append(f"{requirement.name} {number} {line}")
    if lines and requirement.marks:
        evidence.fingerprint = fingerprint(lines)
    return evidence


def _is_unswapped_pair(actual: object, expected: object) -> bool:
    """Tell whether a wrong result is a tuple, as expected, but not the right one reversed.

    One such result rules out the hint that the student has swapped the two parts of a pair.
    """
    return isinstance(actual, tuple) and isinstance(expected, tuple) and actual != expected[::-1]


def _is_proven(
    check: Check, groups: list[list[Observation]], evidence: list[Evidence], call: str = ""
) -> bool:
    """Tell whether the code gave two different right answers, and so is no constant or look-up.

    A student can look up the practice cases, so those are weaker proof than hidden ones. They are
    accepted from code that fails at least as many of them as it passes, which no look-up does.
    With a `call`, such as "count(", only the cases that end in it count.
    """
    hidden, practised, practice_failures = set[str](), list[str](), 0
    for requirement, observations, outcome in zip(check.requirements, groups, evidence):
        practice_failures += len(outcome.failed.keys() & requirement.practised)
        for number in _telling_passes(requirement, outcome):
            if call and call != _last_call(requirement.cases[number]):
                continue
            answer = _result_as_text(requirement.cases[number], observations[number])
            if number in requirement.practised:
                practised.append(answer)
            else:
                hidden.add(answer)
            if len(hidden) > 1:
                return True
    gained = [answer for answer in practised if answer not in hidden]
    return len({*hidden, *gained}) > 1 and practice_failures >= len(gained)


def _telling_passes(requirement: Requirement, evidence: Evidence) -> list[int]:
    """Return the numbers of the passed cases whose answers the notebook doesn't give away.

    Only those are evidence that the student's code works its answers out.
    """
    if requirement.is_side_effect:
        return []
    return [
        number
        for number, case in enumerate(requirement.cases[: evidence.tried])
        if number not in evidence.failed and number not in requirement.visible
        if not isinstance(case.expected, Grows)  # every handout has those
    ]


def _result_as_text(case: Case, seen: Observation) -> str:
    """Return what the student's code gave on a case, as text that can be put in a set.

    Code earns marks only once it has given two different right results, which `return 0` can't. For
    a case with typed keys, the result includes the dialogue. Every expected error counts as one and
    the same result.
    """
    if isinstance(case.expected, Raises):
        return "raises"
    return text_of(game_of(seen, case.keys) if case.keys else seen.value)[:1000]


def _breach(check: Check, claim: Observation, evidence: list[Evidence], *, is_proven: bool) -> str:
    """Say how the code breaks a rule such as "no `sorted`" or "use recursion", if it does.

    `claim` is the record of what the code called, as the student's process reports it.
    """
    assert check.rules
    called = Seen.of(claim.value)
    is_wrong = any(not case.is_slow for found in evidence for case in found.failed.values())
    # A fault may have stopped it before it called itself.
    called.is_recursive |= not is_proven or (is_wrong and called.names_itself)
    return called.breach(check.rules, check.name)
