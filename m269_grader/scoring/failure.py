"""Saying how a case failed, for the student."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from m269_coach import dialogue
from m269_coach.cases import Game, as_judged
from m269_coach.complexity.growth import Run
from m269_grader.checks.result import Failure
from m269_grader.checks.spec import HiddenCase
from m269_grader.sandbox.protocol import Observation, steady
from m269_util import Ending, contrast, near_miss, not_raised

WIDTH = 400  # of a value on the feedback page
Agrees = Callable[[Any, Any], bool]


def describe(case: HiddenCase, seen: Observation, agrees: Agrees, complaint: str = "") -> Failure:
    """Describe a case that failed, with any `complaint` of its validator's."""
    what, note, expected = seen.fault(case.keys), "", case.right[0]
    if what:
        # The line at which a loop is stopped is a matter of chance.
        ask = "Is there a loop that never ends?" * (seen.ending is Ending.OUT_OF_TIME)
        note = f"{what[:1].upper()}{what[1:300]}. {ask or seen.where[:600]}".strip()
    if case.keys:
        found = _dialogue(case, as_judged(seen, case.keys), note, agrees)
        yours = what if found.note else repr(found.actual)
        return replace(found, reprs=[_start(yours), _start(repr(found.expected))])
    has_returned = seen.ending is Ending.RETURNED
    got, wanted = (seen.shown or steady(seen.value)) if has_returned else "", steady(expected)
    if case.raises:
        wanted = f"raises {' or '.join(case.raises)}"
        note = f"{note}{'.' * (note[-1:] not in '.?')} {not_raised(seen, case.raises, got)}".strip()
    elif complaint and seen.value is not None:
        note = f"That is wrong: {complaint}{'.' * (complaint[-1] not in '.?!')}"
    elif has_returned:
        with suppress(Exception):  # items that can't be compared get no hint
            note = near_miss(seen.value, expected, seen.texts[0], seen.kind[:100])
    reprs = [_start(got or what), _start(wanted)]
    return Failure(case.code, [], *contrast(wanted, got, WIDTH), note, reprs=reprs)


def too_slow(case: HiddenCase, run: Run) -> Failure:
    """Describe a case that is right at each size, but whose steps grow too fast."""
    series = case.series
    assert series
    cited = max(len(run.steps) - 4, 0)  # the first size that `told` gives
    reprs = [f"{run.steps[-1]} steps" if run.steps else "stopped", f"at most O({series.at_most})"]
    told = run.told(series)
    return Failure(case.at(cited).code, [], "", "", told, reprs=reprs, plot=run.plot(series))


def _start(text: str) -> str:
    return text if len(text) <= WIDTH else f"{text[:WIDTH]}..."


def _dialogue(case: HiddenCase, game: Game, note: str, agrees: Agrees) -> Failure:
    expected, count = case.right[0], len(case.keys)
    parted = dialogue.parting(game, expected, count, agrees)
    note = "" if dialogue.is_fault_later(game, parted, count) else note
    wanted, got = (dialogue.transcript(each, parted, steady) for each in (expected, game))
    return Failure(case.code, case.keys, wanted, got, note, parted)
