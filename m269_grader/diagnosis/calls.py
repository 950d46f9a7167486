"""The calls that a page shows. Each has been pasted after the student's code, and seen to fail."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from m269_coach.cases import is_growth
from m269_grader.checks.check import Cases
from m269_grader.checks.result import Failure, NotRun, RequirementResult, simplest_failed
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis.causes import failure_above, shadows
from m269_grader.diagnosis.pasteable import Paster
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.observations import unpack
from m269_grader.sandbox.protocol import Paste, Restart, Step
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.judge import examine
from m269_grader.scoring.trial import Trial
from m269_util import SWAPPED, Case, Ending

MOST_CANDIDATES = 4  # for one requirement
EXHAUSTED = (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY)
AFTER_OTHERS = "These cases fail only after other calls, because something is kept between calls."
TOO_SLOW = "These cases were stopped, because together they ran for too long."
BY_CHANCE = "Your code uses chance, so it may give something else next time."
SET_ORDER = "If your result depends on the order of a set, it may differ in your kernel."


class Candidate(NamedTuple):
    """A failed case that might be shown, perhaps after an `earlier` one that sets it up."""

    requirement: int  # its index
    case: Case
    ending: Ending  # when it was marked
    earlier: Case | None = None


Candidates = dict[int, list[Candidate]]  # by the requirement's index


def confirmed(scored: Scored) -> Experiment[list[RequirementResult]]:
    """Return the requirements' results, with only such calls as the student can see fail too.

    A page offers a failing call to paste into the notebook, so each is first tried in that way. A
    failed requirement with no such call gets at most a note that says why.
    """
    candidates = _candidates(scored)
    shown = yield from _paste_until_failing(scored, candidates)
    for at in candidates.keys() - shown.keys():  # steps are counted, so no call would show them
        if (failure := scored.first.result.requirements[at].failure) and failure.plot:
            shown[at] = replace(failure, code=Paster(scored.handed_in).text(failure.code))
    if scored.result.followed or not all(each.only_swaps for each in scored.found.evidence):
        for at, failure in shown.items():  # one swapped pair is chance
            shown[at] = replace(failure, note=failure.note.replace(SWAPPED, "").strip())
    results = []
    for at, result in enumerate(scored.result.requirements):
        if at in shown:
            result = replace(result, failure=shown[at])
        elif result.failure:
            result = replace(result, failure=Failure(note=_why_no_call(scored, candidates.get(at))))
        results.append(result)
    return _with_steps_only_once(results)


def _candidates(scored: Scored) -> Candidates:
    """Return a few failed cases of each requirement, from which one is picked to show the student.

    Marks may come from a run with right helpers, so those that also fail as handed in are first.
    """
    candidates: Candidates = {}
    for at, result in enumerate(scored.result.requirements):
        if not result.failure or not (result.marks or scored.result.right):
            continue
        failed, as_handed_in = scored.found.evidence[at].failed, scored.first.evidence[at].failed
        cases, candidates[at] = scored.handed_in.check.requirements[at].cases, []
        for number in sorted(failed, key=lambda n: n not in as_handed_in)[:MOST_CANDIDATES]:
            case = failed[number].ordinary or cases[number]
            if not is_growth(case):
                ending = as_handed_in.get(number, failed[number]).ending
                candidates[at].append(Candidate(at, case, ending))
    return candidates


def _paste_until_failing(scored: Scored, candidates: Candidates) -> Experiment[dict[int, Failure]]:
    """Find for each failed requirement a call that fails in the student's own notebook too.

    Each candidate case is run as if pasted into a new cell: the first, then the others, and then,
    if the code may keep state, each after another call. The result is by the requirement's index.
    """
    trial, shown = scored.handed_in, dict[int, Failure]()
    was_tried = any(evidence.tried for evidence in scored.first.evidence)
    replaces_console = any({"input", "print"} & statement.binds for statement in shadows(trial))
    if not was_tried or replaces_console or failure_above(trial):
        return shown  # the student's own kernel would do something else
    endless = [at for at, each in candidates.items() if each and each[0].ending in EXHAUSTED]
    rounds = [_first, _others, _after_another] if trial.may_keep_state else [_first, _others]
    for choose in rounds:
        left = [each for at, each in candidates.items() if at not in {*shown, *endless[1:]}]
        if chosen := [candidate for each in left for candidate in choose(each, trial)]:
            shown |= yield from _paste(trial, chosen)
    return shown


def _first(candidates: list[Candidate], _trial: Trial) -> list[Candidate]:
    """Of the failed cases that might be shown to a student, pick the first, which usually does."""
    return candidates[:1]


def _others(candidates: list[Candidate], _trial: Trial) -> list[Candidate]:
    """Of the failed cases that might be shown to a student, pick those to try after the first.

    Any that ran out of time or memory is skipped, as it would be slow to stop.
    """
    return [candidate for candidate in candidates[1:] if candidate.ending not in EXHAUSTED]


def _after_another(candidates: list[Candidate], trial: Trial) -> list[Candidate]:
    """Pair failed cases with an earlier call, to show a bug that needs state left by that call.

    The earlier call is the same case, the one that came before it, or a long one.
    """
    every = [c for each in trial.check.requirements for c in each.cases if not is_growth(c)]
    pairs = []
    for candidate in candidates[:2]:
        if candidate.ending in EXHAUSTED or candidate.case not in every:
            continue
        before = every[: every.index(candidate.case)]
        longest = sorted((c for c in before if len(c.code) < 200), key=lambda c: len(c.code))[-1:]
        for earlier in [candidate.case, *before[-1:], *longest]:
            pairs.append(candidate._replace(earlier=earlier))
    return pairs


def _paste(trial: Trial, candidates: list[Candidate]) -> Experiment[dict[int, Failure]]:
    """Run failed cases as if pasted below the student's cells, to see which of them fail there.

    Return the first such failure of each requirement, by its index, for the feedback page.
    """
    paster, program = Paster(trial), trial.program
    cells = [s for s, part in zip(program.lead_up(trial.name), program.parts) if not part.is_piece]
    followed = sorted({name for s in trial.own for name in re.findall(r"def +(\w+)", s.text)})
    steps: list[Step] = []
    places = []
    for candidate in candidates:
        if not steps or trial.may_keep_state:
            steps += [Restart(), *cells]
        seconds = trial.check.requirements[candidate.requirement].seconds
        cases = [case for case in (candidate.earlier, candidate.case) if case]
        pastes = [Paste(paster.text(case.code), case.keys, seconds, followed) for case in cases]
        steps += pastes
        places.append((candidate, pastes, len(steps) - 1))
    results = yield steps
    failures: dict[int, Failure] = {}
    if isinstance(results, Unreadable):
        return failures
    for candidate, pastes, at in places:
        if candidate.requirement in failures:
            continue
        if failure := _failure(trial, candidate, pastes, results[at]):
            failures[candidate.requirement] = _with_warnings(failure, paster)
    return failures


def _failure(
    trial: Trial, candidate: Candidate, pastes: list[Paste], gave: StepResult
) -> Failure | None:
    """Return how a pasted case failed, or None if it didn't fail as it did when it was marked."""
    if isinstance(gave.observed, NotRun) or not (groups := unpack(gave.observed, pastes[-1].calls)):
        return None
    if candidate.ending is Ending.RETURNED and groups[0][0].ending is Ending.RAISED:
        return None  # a later cell has broken it, which isn't what cost marks
    requirement = trial.check.requirements[candidate.requirement]
    alone = replace(requirement, cases=Cases([candidate.case]))
    if not (failure := examine(alone, groups[0]).first_failure):
        return None
    if candidate.earlier:
        failure = replace(failure, note=f"The last call passes by itself. {failure.note}".strip())
    keys = [key for paste in pastes for key in paste.keys]
    return replace(
        failure,
        code="\n".join(paste.text for paste in pastes),
        keys=keys,
        keys_typed=failure.keys_typed and failure.keys_typed + len(keys) - len(failure.keys),
        steps=_read_steps(gave.found),
    )


def _read_steps(claimed: str) -> list[tuple[int, str, list[str]]]:
    """Return the trace of a failing call, cut to size, from the JSON of the student's process.

    Each step is a line's number, its code, and what it changed. Bad JSON gives no steps.
    """
    with suppress(ValueError, TypeError, OverflowError, RecursionError):
        return [
            (int(line), str(code)[:200], [str(change)[:200] for change in changes[:20]])
            for line, code, changes in json.loads(claimed)[:30]
        ]
    return []


def _with_warnings(failure: Failure, paster: Paster) -> Failure:
    """Add each reason why a call might do something else in the student's own kernel."""
    trial, notes = paster.trial, [failure.note]
    if paster.uses_chance:
        notes.append(BY_CHANCE)
    makes_sets = any(re.search(r"\bset\(|\{[^:}]+ for ", s.text) for s in trial.own)
    if makes_sets and "[" in failure.actual and re.search("['\"]", failure.actual):
        notes.append(SET_ORDER)
    if read := [name for name in trial.check.hidden_files if name in failure.code]:
        notes.append(f"It reads {read[0]}, which only the grader has.")
    return replace(failure, note=" ".join(filter(None, notes)))


def _why_no_call(scored: Scored, candidates: list[Candidate] | None) -> str:
    """Say why a failed requirement has no call to show, if that is known."""
    if candidates and candidates[0].ending is Ending.OUT_OF_TIME:
        return TOO_SLOW
    return AFTER_OTHERS if scored.keeps_state and candidates is not None else ""


def _with_steps_only_once(results: list[RequirementResult]) -> list[RequirementResult]:
    """Keep the line-by-line trace only for the failure that a feedback page shows first."""
    first = simplest_failed(results)
    return [
        replace(each, failure=replace(each.failure, steps=[]))
        if each.failure and each is not first
        else each
        for each in results
    ]
