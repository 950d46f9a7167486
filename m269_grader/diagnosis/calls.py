"""The calls that a page shows. Each has been pasted after the student's code, and seen to fail."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from m269_grader.checks.result import UNSHOWN, Failure, NotRun, Verdict, smallest
from m269_grader.checks.spec import HiddenCase
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis.causes import failure_above, shadows
from m269_grader.diagnosis.pasteable import Paster
from m269_grader.sandbox.jobs import Seen
from m269_grader.sandbox.protocol import EXHAUSTED, Paste, Restart, Step, unpack
from m269_grader.sandbox.runner import Inquiry
from m269_grader.scoring.follow_through import Marked
from m269_grader.scoring.judge import Hearing, Judgement
from m269_grader.scoring.trial import Trial
from m269_util import SWAPPED, Ending

TRIES = 4  # cases for one requirement
AFTER_OTHERS = "These cases fail only after other calls, because something is kept between calls."
TOO_SLOW = "These cases were stopped, because together they ran for too long."
BY_CHANCE = "Your code uses chance, so it may give something else next time."
SET_ORDER = "If your result depends on the order of a set, it may differ in your kernel."


class Try(NamedTuple):
    """A case of the requirement with that number, perhaps after another."""

    requirement: int
    case: HiddenCase
    ending: Ending  # when it was marked
    earlier: HiddenCase | None = None


def confirmed(marked: Marked, own: Judgement) -> Inquiry[list[Verdict]]:
    """Return the verdicts, each with a failure that the student can see too, or with no call."""
    trial, verdicts = marked.as_handed_in, marked.result.verdicts
    tries: dict[int, list[Try]] = {}
    for at, (verdict, requirement) in enumerate(zip(verdicts, trial.check.requirements)):
        if verdict.failure and (verdict.marks or marked.result.right):
            failing = {
                n: own.failing[at].get(n, end) for n, end in marked.found.failing[at].items()
            }
            numbers = sorted(failing, key=lambda number: number not in own.failing[at])[:TRIES]
            cases = {
                n: _ordinary(requirement.cases[n], marked.found.sizes[at].get(n)) for n in numbers
            }
            tries[at] = [Try(at, case, failing[n]) for n, case in cases.items() if not case.series]
    endless = [at for at, each in tries.items() if each and each[0].ending in EXHAUSTED]
    shown, is_there = dict[int, Failure](), any(own.ran) and not failure_above(trial)
    is_there &= not any({"input", "print"} & each.binds for each in shadows(trial))
    for choose in (_first, _others, _in_pairs)[: 2 + trial.may_keep_state]:
        left = [each for at, each in tries.items() if at not in {*shown, *endless[1:]}]
        if (chosen := [one for each in left for one in choose(each, trial)]) and is_there:
            shown |= yield from _pasted(trial, chosen)
    for at in tries.keys() - shown.keys():  # steps are counted, so no call would show them
        if (failure := own.result.verdicts[at].failure) and failure.plot:
            shown[at] = replace(failure, code=Paster(trial).text(failure.code))
    if not marked.found.only_swaps or marked.result.followed:  # one swapped pair is chance
        shown = {
            at: replace(f, note=f.note.replace(SWAPPED, "").strip()) for at, f in shown.items()
        }
    results = []
    for at, verdict in enumerate(verdicts):
        is_slow = at in endless and tries[at][0].ending is Ending.OUT_OF_TIME
        note = TOO_SLOW if is_slow else AFTER_OTHERS * (marked.keeps_state and at in tries)
        unshown = replace(UNSHOWN, note=note) if verdict.failure else None
        results.append(replace(verdict, failure=shown.get(at, unshown)))
    first = smallest(results)
    return [
        replace(v, failure=replace(v.failure, steps=[])) if v.failure and v is not first else v
        for v in results
    ]


def _ordinary(case: HiddenCase, size: int | None) -> HiddenCase:
    return case if size is None else case.at(size)


def _first(tries: list[Try], _trial: Trial) -> list[Try]:
    return tries[:1]


def _others(tries: list[Try], _trial: Trial) -> list[Try]:
    return [each for each in tries[1:] if each.ending not in EXHAUSTED]


def _in_pairs(tries: list[Try], trial: Trial) -> list[Try]:
    """Put a call before each: itself, the one that came before it, or a long one."""
    every = [case for each in trial.check.requirements for case in each.cases if not case.series]
    pairs = []
    for each in (one for one in tries[:2] if one.ending not in EXHAUSTED and one.case in every):
        before = every[: every.index(each.case)]
        longest = sorted((c for c in before if len(c.code) < 200), key=lambda c: len(c.code))[-1:]
        pairs += [each._replace(earlier=case) for case in [each.case, *before[-1:], *longest]]
    return pairs


def _pasted(trial: Trial, tries: list[Try]) -> Inquiry[dict[int, Failure]]:
    """Return, for each requirement, the first of these that fails after all the cells have run."""
    paster, program = Paster(trial), trial.program
    cells = [
        s for s, part in zip(program.again(trial.function), program.parts) if not part.is_piece
    ]
    followed = sorted({name for each in trial.own for name in re.findall(r"def +(\w+)", each.text)})
    steps: list[Step] = []
    places = []
    for each in tries:
        steps += [Restart(), *cells] if not steps or trial.may_keep_state else []
        seconds = trial.check.requirements[each.requirement].seconds
        cases = [case for case in (each.earlier, each.case) if case]
        pastes = [Paste(paster.text(c.code), c.keys, seconds, followed) for c in cases]
        steps += pastes
        places.append((each, len(steps) - 1, pastes))
    seen = yield steps
    found: dict[int, Failure] = {}
    for each, at, pastes in [] if isinstance(seen, Unreadable) else places:
        assert isinstance(seen, list)
        if each.requirement not in found and (failure := _failure(trial, each, pastes, seen[at])):
            sets = any(re.search(r"\bset\(|\{[^:}]+ for ", s.text) for s in trial.own)
            is_unordered = sets and re.search("['\"]", failure.actual) and "[" in failure.actual
            notes = [failure.note, BY_CHANCE * paster.uses_chance, SET_ORDER * bool(is_unordered)]
            if read := [name for name in trial.check.hidden_files if name in failure.code]:
                notes.append(f"It reads {read[0]}, which only the grader has.")
            found[each.requirement] = replace(failure, note=" ".join(filter(None, notes)))
    return found


def _failure(trial: Trial, tried: Try, pastes: list[Paste], seen: Seen) -> Failure | None:
    if isinstance(seen.observed, NotRun) or not (groups := unpack(seen.observed, pastes[-1].calls)):
        return None
    if tried.ending is Ending.RETURNED and groups[0][0].ending is Ending.RAISED:
        return None  # a later cell has broken it, which isn't what cost marks
    requirement = replace(trial.check.requirements[tried.requirement], cases=[tried.case])
    if not (failure := Hearing(requirement, groups[0]).failure):
        return None
    steps = []
    with suppress(ValueError, TypeError, OverflowError, RecursionError):  # only a claim
        rows = json.loads(seen.found)[:30]
        steps = [[int(n), str(code)[:200], [str(x)[:200] for x in xs[:20]]] for n, code, xs in rows]
    keys = [key for each in pastes for key in each.keys]
    parted = failure.parted and failure.parted + len(keys) - len(failure.keys)
    note = f"{'The last call passes by itself. ' * bool(tried.earlier)}{failure.note}".strip()
    code = "\n".join(each.text for each in pastes)
    return replace(failure, code=code, keys=keys, parted=parted, note=note, steps=steps)
