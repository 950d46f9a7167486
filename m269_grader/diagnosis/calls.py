"""The calls that a page shows. Each has been pasted after the student's code, and seen to fail."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from m269_coach.cases import errors_wanted, is_growth
from m269_coach.findings.calls import as_far_as, is_judged_whole, simplest_failure, without_guards
from m269_coach.findings.evidence import Outcome, with_own_lines
from m269_grader.checks import hidden_files
from m269_grader.checks.check import Cases
from m269_grader.checks.result import CheckResult, Failure, NotRun, RequirementResult
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import call_notes
from m269_grader.diagnosis.fixes import Change
from m269_grader.diagnosis.pasteable import Paster
from m269_grader.sandbox.jobs import StepResult
from m269_grader.sandbox.observations import unpack
from m269_grader.sandbox.protocol import Paste, Restart, Step, Without
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.judge import examine, observations_in
from m269_grader.scoring.trial import Trial
from m269_util import SWAPPED, Case, Ending, Observation, Runs

MOST_CANDIDATES = 4  # for one requirement
FEW_CASES = 4
NEEDS_A_RESULT = "These marks are for speed, which can't be judged yet. Put this call right first."


class Candidate(NamedTuple):
    """A failed case that might be shown, perhaps after an `earlier` one that sets it up."""

    requirement: int  # its index
    number: int  # among that requirement's cases
    case: Case
    marked: Observation  # what it did when it was marked
    earlier: Case | None = None


class Pasted(NamedTuple):
    """A candidate that fails in the student's own notebook too, and how it does."""

    candidate: Candidate
    outcome: Outcome  # its case has the text to paste
    failure: Failure


class Confirmed(NamedTuple):
    """Each requirement's result with any call to show, and the one of those to show first."""

    requirements: list[RequirementResult]
    shown: Outcome | None = None
    is_put_right: bool = False  # by the change that was found


Candidates = dict[int, list[Candidate]]  # by the requirement's index
Steps = list[tuple[int, str, list[str]]]


def without_calls(result: CheckResult) -> CheckResult:
    """Return a result with none of its failing calls, since they haven't been confirmed."""
    results = [replace(r, failure=r.failure and Failure()) for r in result.requirements]
    return replace(result, requirements=results)


def confirmed(scored: Scored, change: Change = Change()) -> Experiment[Confirmed]:  # noqa: B008
    """Return the requirements' results, with only such calls as the student can see fail too.

    A page offers a failing call to paste into the notebook, so each is first tried in that way. A
    failed requirement with no such call gets a note that says why. The call to show first is the
    simplest of those that the `change` puts right.
    """
    shown = yield from pasted(scored, change)
    marked = [each for at, each in sorted(shown.items()) if scored.result.requirements[at].marks]
    helped = [each for each in marked if each.candidate[:2] in change.put_right]
    first = simplest_failure([each.outcome for each in helped or marked]) if marked else None
    is_swap_by_chance = scored.result.followed or not all(
        e.only_swaps for e in scored.found.evidence
    )
    results = []
    for at, result in enumerate(scored.result.requirements):
        failure = result.failure
        if at in shown:
            failure = shown[at].failure
            if shown[at].outcome is not first:
                failure = replace(failure, steps=[])
            elif 0 < failure.keys_typed < len(failure.keys):
                steps = yield from _steps_of(scored, shown[at], change.lines)
                failure = replace(failure, steps=steps)
            if is_swap_by_chance:
                failure = replace(failure, note=failure.note.replace(SWAPPED, "").strip())
        elif failure and failure.plot:
            failure = replace(failure, code="")
        elif failure:
            failure = Failure(note=call_notes.why_no_call(scored, at))
        results.append(replace(result, failure=failure))
    return Confirmed(results, first, is_put_right=bool(helped))


def pasted(scored: Scored, change: Change) -> Experiment[dict[int, Pasted]]:
    """Return a call that fails when pasted for each failed requirement that has one, by index."""
    return (yield from _paste_until_failing(scored, _candidates(scored, change), change))


def _candidates(scored: Scored, change: Change) -> Candidates:
    """Return a few failed cases of each requirement, from which one is picked to show the student.

    Marks may come from a run with right helpers, so those that also fail as handed in are first.
    Next come those that the `change` puts right.
    """
    candidates: Candidates = {}
    check = scored.handed_in.check
    seen = observations_in(check, scored.first)
    for at, result in enumerate(scored.result.requirements):
        if not (result.failure and seen and (result.marks or scored.result.right)):
            continue
        failed, as_handed_in = scored.found.evidence[at].failed, scored.first.evidence[at].failed
        if (slow := scored.first.result.requirements[at].failure) and slow.plot:
            if hidden_files.needs_one(check, slow.code):
                continue
            case = Case(without_guards(slow.code), Runs())
            candidates[at] = [Candidate(at, min(as_handed_in), case, Observation())]
            continue
        order = sorted(
            failed, key=lambda n: (n not in as_handed_in, (at, n) not in change.put_right)
        )
        cases = {n: failed[n].ordinary or check.requirements[at].cases[n] for n in order}
        cases = {n: x for n, x in cases.items() if not hidden_files.needs_one(check, x.code)}
        candidates[at] = [
            Candidate(at, n, replace(case, code=without_guards(case.code)), seen[at][: n + 1][-1])
            for n, case in [*cases.items()][:MOST_CANDIDATES]
            if not is_growth(case)
        ]
    return candidates


def _paste_until_failing(
    scored: Scored, candidates: Candidates, change: Change
) -> Experiment[dict[int, Pasted]]:
    """Find for each failed requirement a call that fails in the student's own notebook too.

    Each candidate case is run as if pasted into a new cell: the first, then the others, and then,
    if the code may keep state, each after another call. The result is by the requirement's index.
    """
    trial, shown = scored.handed_in, dict[int, Pasted]()
    if call_notes.is_unlike_their_kernel(trial):
        return shown
    endless = [at for at, each in candidates.items() if each and each[0].marked.is_exhausted]
    endless.sort(key=lambda at: candidates[at][0][:2] not in change.put_right)
    rounds = [_first, _others, _after_another] if trial.may_keep_state else [_first, _others]
    for choose in rounds:
        left = [each for at, each in candidates.items() if at not in {*shown, *endless[1:]}]
        if chosen := [candidate for each in left for candidate in choose(each, trial)]:
            shown |= yield from _paste(scored, chosen, change.lines)
    return shown


def _first(candidates: list[Candidate], _trial: Trial) -> list[Candidate]:
    """Of the failed cases that might be shown to a student, pick the first, which usually does."""
    return candidates[:1]


def _others(candidates: list[Candidate], _trial: Trial) -> list[Candidate]:
    """Of the failed cases that might be shown to a student, pick those to try after the first.

    Any that ran out of time or memory is skipped, as it would be slow to stop.
    """
    return [candidate for candidate in candidates[1:] if not candidate.marked.is_exhausted]


def _after_another(candidates: list[Candidate], trial: Trial) -> list[Candidate]:
    """Pair failed cases with an earlier call, to show a bug that needs state left by that call.

    The earlier call is the same case, the one that came before it, or a long one. One that should
    raise an error won't do, as it would stop their cell.
    """
    pairs = []
    for candidate in (each for each in candidates[:2] if not each.marked.is_exhausted):
        *above, own = trial.check.requirements[: candidate.requirement + 1]
        every = [*(case for each in above for case in each.cases), *own.cases[: candidate.number]]
        before = [c for c in every if not is_growth(c) and without_guards(c.code) == c.code]
        longest = sorted((c for c in before if len(c.code) < 200), key=lambda c: len(c.code))[-1:]
        for earlier in [candidate.case, *before[-1:], *longest]:
            if not (errors_wanted(earlier) or hidden_files.needs_one(trial.check, earlier.code)):
                pairs.append(candidate._replace(earlier=earlier))
    return pairs


def _paste(
    scored: Scored, candidates: list[Candidate], faulty: Sequence[int]
) -> Experiment[dict[int, Pasted]]:
    """Run failed cases as if pasted below the student's cells, with only the handout's files.

    Return the first of each requirement that fails there. Its steps keep to the `faulty` lines.
    """
    trial = scored.handed_in
    paster, opening, followed = Paster(trial), _opening(trial), _functions_in(trial)
    steps: list[Step] = [*trial.program.files, Without(trial.check.hidden_files)]
    places: list[tuple[Candidate, list[Paste], int]] = []
    for candidate in candidates:
        if not places or trial.may_keep_state:
            steps += opening
        seconds = trial.check.requirements[candidate.requirement].seconds
        if candidate.marked.is_endless and candidate.number < FEW_CASES:
            seconds /= FEW_CASES  # so few can't have used up their time between them
        cases = [case for case in (candidate.earlier, candidate.case) if case]
        pastes = [Paste(paster.text(c.code), c.keys, seconds, followed, faulty) for c in cases]
        steps += pastes
        places.append((candidate, pastes, len(steps) - 1))
    results = yield steps
    shown: dict[int, Pasted] = {}
    if isinstance(results, Unreadable):
        return shown
    for candidate, pastes, at in places:
        if candidate.requirement in shown:
            continue
        if candidate.earlier and not _has_returned(pastes[0], results[at - 1]):
            continue
        if found := _as_pasted(scored, candidate, pastes, results[at]):
            warnings = call_notes.warnings(scored, paster, found.failure, found.outcome.seen)
            note = " ".join(filter(None, [found.failure.note, *warnings]))
            failure = replace(found.failure, note=note)
            shown[candidate.requirement] = found._replace(failure=failure)
    return shown


def _opening(trial: Trial) -> list[Step]:
    """Return the steps that restart the student's notebook, and run it as far as the check."""
    pairs = zip(trial.program.lead_up(trial.name), trial.program.parts)
    return [Restart(), *(step for step, part in pairs if not part.is_piece)]


def _functions_in(trial: Trial) -> list[str]:
    """Return the names of the student's own functions and methods, whose steps are shown."""
    return sorted({name for s in trial.own for name in re.findall(r"def +(\w+)", s.text)})


def _steps_of(scored: Scored, pasted: Pasted, faulty: Sequence[int]) -> Experiment[Steps]:
    """Return the steps of a dialogue, with only those keys that the student is told to type."""
    trial, failure = scored.handed_in, pasted.failure
    seconds = trial.check.requirements[pasted.candidate.requirement].seconds
    keys = failure.keys[: failure.keys_typed]
    paste = Paste(failure.code, keys, seconds, _functions_in(trial), faulty)
    results = yield [Without(trial.check.hidden_files), *_opening(trial), paste]
    return [] if isinstance(results, Unreadable) else _read_steps(results[-1].found)


def observed(paste: Paste, gave: StepResult) -> Observation | None:
    """Return what a pasted case did, if it was run."""
    if isinstance(gave.observed, NotRun) or not (groups := unpack(gave.observed, paste.calls)):
        return None
    return groups[0][0]


def _has_returned(paste: Paste, gave: StepResult) -> bool:
    """Tell whether a pasted case ended well, so that a cell would go on to its next line."""
    seen = observed(paste, gave)
    return bool(seen and seen.has_returned)


def _as_pasted(
    scored: Scored, candidate: Candidate, pastes: list[Paste], gave: StepResult
) -> Pasted | None:
    """Return how a pasted case failed, or None if it didn't fail as it did when it was marked."""
    if not (seen := observed(pastes[-1], gave)):
        return None
    trial, marked, code = scored.handed_in, candidate.marked, "\n".join(p.text for p in pastes)
    requirement = trial.check.requirements[candidate.requirement]
    listed = requirement.cases[candidate.number]
    if marked.has_returned and seen.ending is Ending.RAISED:
        return None  # a later cell has broken it, which isn't what cost marks
    if isinstance(candidate.case.expected, Runs):  # it is only slow, so it had just to run
        slow = scored.first.result.requirements[candidate.requirement].failure
        outcome = Outcome(requirement.name, replace(listed, code=code), seen, has_passed=False)
        return Pasted(candidate, outcome, replace(slow, code=code)) if slow else None
    if trial.check.hidden_files and (seen.text, seen.error) != (marked.text, marked.error):
        return None  # it fails here for want of a file
    alone = replace(requirement, cases=Cases([candidate.case]))
    if not (failure := examine(alone, [with_own_lines(seen, trial.own_code)]).first_failure):
        return None
    if candidate.earlier:
        alone_it = "passes" if is_judged_whole(candidate.case) else "gives something else"
        note = f"The last call {alone_it} by itself. {failure.note}"
        failure = replace(failure, note=note.strip())
    if is_growth(listed) and not seen.is_exhausted:
        failure = replace(failure, note=f"{failure.note} {NEEDS_A_RESULT}".strip())
    name, case = "" if is_growth(listed) else requirement.name, replace(candidate.case, code=code)
    outcome = Outcome(name, case, seen, False, requirement.is_side_effect)
    outcome = as_far_as(outcome, failure.keys_typed)
    keys = [key for paste in pastes for key in paste.keys]
    typed = failure.keys_typed and failure.keys_typed + len(keys) - len(failure.keys)
    failure = replace(
        failure, code=code, keys=keys, keys_typed=typed, steps=_read_steps(gave.found)
    )
    return Pasted(candidate, outcome, failure)


def _read_steps(claimed: str) -> Steps:
    """Return the trace of a failing call, cut to size, from the JSON of the student's process.

    Each step is a line's number, its code, and what it changed. Bad JSON gives no steps.
    """
    with suppress(ValueError, TypeError, OverflowError, RecursionError):
        return [
            (int(line), str(code)[:200], [str(change)[:200] for change in changes[:20]])
            for line, code, changes in json.loads(claimed)[:40]
        ]
    return []
