"""One slip costs once: a function isn't charged for its helper's fault, nor often for one state."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from m269_grader.checks.result import CheckResult
from m269_grader.sandbox.runner import Inquiry
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial

Edit = tuple[int, str]  # a part of a program, and its new code


@dataclass(frozen=True)
class Marked:
    """A function's best trial."""

    trial: Trial
    found: Judgement  # what that trial gave
    result: CheckResult  # what counts
    likes: list[Judgement]  # trials that show this function's own faults, and no others
    as_handed_in: Trial
    keeps_state: bool = False


def fairly(
    trial: Trial, own: Judgement, faulty: set[str], fixes: Mapping[str, Edit]
) -> Inquiry[Marked]:
    """Return the best of the ways to mark a function that isn't right as it was handed in."""
    best, found, likes = trial, own, [] if _waits(trial, faulty) else [own]
    for other in _followed(trial, faulty, fixes) if trial.check.is_lenient else []:
        if own.result.breach and not faulty.issuperset(other.stand_ins):
            continue  # a helper that has kept its own marks mustn't hide the breach
        seen = yield from other.run()
        gain = seen.result.score - found.result.score
        if gain > 0 or (gain == 0 and _waits(best, faulty) and not _waits(other, faulty)):
            best, found, likes = other, seen, []
        if gain >= 0 and not _waits(other, faulty):
            likes.append(seen)
        if found.result.right:
            break
    result, keeps_state = found.result, False
    if not (result.right or result.not_run or result.breach) and best.may_keep_state:
        fresh = yield from best.run(afresh=True)
        if keeps_state := fresh.result.score > result.score:
            likes = [fresh, *likes] if likes else []
            if trial.check.is_lenient:
                result = _charged_once(result, fresh.result)
                found = found if fresh.result.right else fresh
    helpers = [*best.stand_ins, *best.fixed]
    followed = [name for name in helpers if name in faulty] or helpers
    breach = result.breach and (own.result.breach or result.breach)  # only that has their line
    result = replace(result, calls=_waits(best, faulty), followed=followed, breach=breach)
    return Marked(best, found, result, likes, trial, keeps_state)


def _waits(trial: Trial, faulty: set[str]) -> list[str]:
    """Return the faulty functions that this trial still depends on."""
    reached = trial.program.called_by(trial.function, trial.stand_ins)
    return [name for name in reached if name in faulty - {*trial.stand_ins, *trial.fixed}]


def _followed(trial: Trial, faulty: set[str], fixes: Mapping[str, Edit]) -> list[Trial]:
    """Return the trials with some right helpers, with all, and with the student's own fixed.

    The reference supplies only what its own answer calls. Any other function, such as the same
    game without a keyboard, could be most of that answer.
    """
    function, answers = trial.function, trial.scheme.answers
    reached = trial.program.reached_by(function)
    allowed = [n for n in answers.reached_by(function) if function not in answers.reached_by(n)]
    every = tuple(name for name in reached if name in allowed)
    wrong = tuple(name for name in every if name in faulty)
    trials = [replace(trial, stand_ins=names) for names in dict.fromkeys([wrong, every]) if names]
    for start in (trial, *trials[:1]):
        fixable = tuple(name for name in _waits(start, faulty) if name in fixes)
        if fixable and len({fixes[name][0] for name in fixable}) == len(fixable):
            for name in fixable:
                start = start.edited(*fixes[name])
            trials.append(replace(start, fixed=fixable))
    return trials


def _charged_once(usual: CheckResult, fresh: CheckResult) -> CheckResult:
    """Return the fresh result. If no case there shows the fault, the cheapest requirement goes."""
    if not fresh.right:
        return fresh
    lost = min((v for v in usual.verdicts if v.marks and not v.earned), key=lambda v: v.marks)
    verdicts = [old if old is lost else new for old, new in zip(usual.verdicts, fresh.verdicts)]
    return replace(usual, score=round(fresh.score - lost.marks, 2), verdicts=verdicts)
