"""Laying out a failed case for a page. The words are those of `m269_util`, as in the notebook."""

import copy
from functools import partial

from m269_coach.cases import StoredFunction, game_of
from m269_coach.complexity.growth import Grows
from m269_grader.checks.check import Requirement
from m269_grader.checks.result import WIDTH, Failure, capitalised
from m269_util import Caller, Case, Mismatch, Observation, Raises, Valid, contrast, cut


def describe(requirement: Requirement, case: Case, seen: Observation, caller: Caller) -> Failure:
    """Return what a page shows of a failed case: its code, what it gave, and what was expected.

    This may run an author's own functions, so call it within `caller.limited`.
    """
    expected = case.expected
    if slow := too_slow(case, seen):
        return slow
    mismatch = caller.judge(case, seen) or Mismatch("", "", "it couldn't be checked in time")
    got, wanted = mismatch.actual, mismatch.expected
    if isinstance(expected, Raises):
        wanted = f"raises {wanted}"
    if mismatch.keys_typed:
        shown = mismatch.screen, mismatch.expected_screen
        got, wanted = mismatch.problem or repr(mismatch.screen), repr(mismatch.expected_screen)
    else:
        shown = contrast(got, wanted, WIDTH)
    return Failure(
        code=case.code,
        keys=[*case.keys],
        actual=shown[0],
        expected=shown[1],
        note=_note(mismatch),
        keys_typed=mismatch.keys_typed,
        reprs=(cut(got or mismatch.problem, WIDTH), cut(wanted, WIDTH)),
        cause=_authors_cause(requirement, case, seen, caller),
        is_one_of_several=isinstance(expected, Valid) or bool(getattr(expected, "also", ())),
    )


def _note(mismatch: Mismatch) -> str:
    """Return a mismatch's problem and its notes as one paragraph."""
    problem = mismatch.problem if mismatch.actual else capitalised(mismatch.problem)
    if problem and problem[-1] not in ".?!":
        problem += "."
    *sentences, last = [problem, *mismatch.notes]
    sentences = [text if text[-1] in ".?!" else f"{text}." for text in sentences if text]
    return " ".join([*sentences, last])  # the last may be a line of code, so it gets no full stop


def too_slow(case: Case, seen: Observation) -> Failure | None:
    """Describe a growth case whose steps grow too fast, whatever its results. Else return None."""
    expected = case.expected
    if not isinstance(expected, Grows) or (counts := expected.counts(seen)).is_within(
        expected.plan
    ):
        return None
    mismatch = expected.slowness(seen)
    return Failure(
        code=expected.plan.code_at(expected.plan.sizes[counts.first_cited], case.code),
        note=" ".join(mismatch.notes),
        reprs=(mismatch.actual, mismatch.expected),
        plot=counts.plot(expected.plan),
    )


def _authors_cause(requirement: Requirement, case: Case, seen: Observation, caller: Caller) -> str:
    """Return the exercise author's own explanation of a wrong result, or an empty string.

    A requirement may store a `cause` function, which gets the actual and the expected result.
    """
    has_value = seen.has_returned or (case.keys and not seen.is_exhausted)
    if not (requirement.cause and has_value):
        return ""
    value = game_of(seen, case.keys) if case.keys else seen.value
    ask = partial(StoredFunction(requirement.cause), value, copy.deepcopy(case.expected.value))
    return str(caller.call(ask).value or "")[:600]
