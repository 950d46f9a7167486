"""One fault costs once: a function isn't charged for its helper's fault, nor twice for state."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from m269_coach.findings.finding import Finding, Kind
from m269_grader.checks.result import CheckResult
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial


class Edit(NamedTuple):
    """New code for one part of a program, which puts one `definition` in it right."""

    part: int
    python: str
    definition: str


@dataclass(frozen=True)
class Scored:
    """A check's result, with the trials that led to it.

    Attributes:
        result: What counts.
        handed_in: The trial of the code as the student left it.
        first: What that trial gave.
        best: The trial that earned the most, perhaps with right helpers.
        found: What that one gave.
        own_faults: The judgements that show this function's own faults, and no helper's.
        keeps_state: Whether it fails fewer cases when it is defined anew for each.
    """

    result: CheckResult
    handed_in: Trial
    first: Judgement
    best: Trial
    found: Judgement
    own_faults: list[Judgement]
    keeps_state: bool = False

    @classmethod
    def as_it_is(cls, trial: Trial, first: Judgement) -> "Scored":
        """Return the score of a check that has had no further trial."""
        return cls(first.result, trial, first, best=trial, found=first, own_faults=[first])


def follow_through(
    scored: Scored, faulty: set[str], fixes: Mapping[str, Edit]
) -> Experiment[Scored]:
    """Mark a function again, so that it loses nothing to the other tasks that are `faulty`.

    `fixes` has the edits that are known to make some of those right.
    """
    scored = yield from _with_right_helpers(scored, faulty, fixes)
    scored = yield from _with_fresh_state(scored)
    scored = yield from _with_shared_helper_fixed(scored, fixes)
    helpers = [*scored.best.stand_ins, *scored.best.fixed]
    breach = scored.result.breach
    if breach and scored.first.result.breach:
        breach = scored.first.result.breach  # only that quotes the student's line
    result = replace(
        scored.result,
        faulty_helpers=_faulty_helpers(scored.best, faulty),
        followed=[name for name in helpers if name in faulty] or helpers,
        breach=breach,
    )
    return replace(scored, result=result)


def blaming_only_faults(scored: Scored, earlier: Mapping[str, CheckResult]) -> Scored:
    """Leave out of the helpers that a result names any that failed only through another."""
    followed = scored.result.followed
    at_fault = [name for name in followed if not (name in earlier and earlier[name].right)]
    return replace(scored, result=replace(scored.result, followed=at_fault or followed))


def _with_right_helpers(
    scored: Scored, faulty: set[str], fixes: Mapping[str, Edit]
) -> Experiment[Scored]:
    """Mark a function again with right helpers in place of the student's, and keep the best.

    So a bug in a helper costs marks only once. The best runs that no `faulty` helper spoils are
    kept as `own_faults`, from which the function's own mistakes are named.
    """
    best, best_judgement = scored.handed_in, scored.first
    own_faults = [] if _faulty_helpers(best, faulty) else [best_judgement]
    for trial in _trials(scored.handed_in, faulty, fixes):
        if scored.first.result.breach and not faulty.issuperset(trial.stand_ins):
            continue  # a helper that has kept its own marks mustn't hide the breach
        tried = yield from trial.run()
        gain = tried.result.score - best_judgement.result.score
        is_clean = not _faulty_helpers(trial, faulty)
        if gain > 0 or (gain == 0 and is_clean and _faulty_helpers(best, faulty)):
            best, best_judgement, own_faults = trial, tried, []
        if gain >= 0 and is_clean:
            own_faults.append(tried)
        if best_judgement.result.right:
            break
    return replace(
        scored, result=best_judgement.result, best=best, found=best_judgement, own_faults=own_faults
    )


def _with_fresh_state(scored: Scored) -> Experiment[Scored]:
    """If state that is kept between calls fails many requirements, charge for it only once.

    A function that keeps results in a global, say, is marked again, defined anew for each case.
    """
    usual = scored.result
    if usual.right or usual.not_run or usual.breach or not scored.best.may_keep_state:
        return scored
    fresh = yield from scored.best.run(afresh=True)
    if fresh.result.score <= usual.score:
        return replace(scored, keeps_state=len(fresh.passed) > len(scored.found.passed))
    return replace(
        scored,
        result=_charged_once(usual, fresh.result),
        found=scored.found if fresh.result.right else fresh,
        own_faults=[fresh, *scored.own_faults] if scored.own_faults else [],
        keeps_state=True,
    )


def _with_shared_helper_fixed(scored: Scored, fixes: Mapping[str, Edit]) -> Experiment[Scored]:
    """Charge lightly for a slip in a helper of the student's own, if another caller has paid."""
    trial, usual = scored.best, scored.result
    invented = {statement.defines for statement in trial.own} - {trial.name}
    paid = [(caller, edit) for caller, edit in fixes.items() if edit.definition in invented]
    if not paid or usual.right or usual.not_run or usual.breach or scored.keeps_state:
        return scored
    caller, edit = paid[0]
    fixed = replace(trial.edited(edit.part, edit.python), fixed=(*trial.fixed, edit.definition))
    tried = yield from fixed.run()
    if tried.result.score <= usual.score:
        return scored
    if not tried.result.right:  # it has a fault of its own too, which is what it pays for
        return replace(scored, result=tried.result, best=fixed, found=tried, own_faults=[tried])
    text = (
        f"`{trial.name}` fails only because `{edit.definition}` does. That cost `{caller}` its "
        "marks already, so here it costs just one requirement."
    )
    finding = Finding(Kind.WRONG_HELPER, text, "a helper of their own is wrong")
    return replace(scored, result=replace(_charged_once(usual, tried.result), findings=[finding]))


def _faulty_helpers(trial: Trial, faulty: set[str]) -> list[str]:
    """Return the student's `faulty` functions that the code under trial still calls.

    One that the trial has fixed, or replaced by the model answer's, can no longer be to blame.
    """
    called = trial.program.called_by(trial.name, trial.stand_ins)
    return [name for name in called if name in faulty - {*trial.stand_ins, *trial.fixed}]


def _trials(trial: Trial, faulty: set[str], fixes: Mapping[str, Edit]) -> list[Trial]:
    """Return the ways to run a function again so that its helpers' bugs don't count against it.

    They use the model answer's version of the faulty helpers, or of all helpers, or the student's
    own with `fixes` applied.
    """
    replaceable = trial.replaceable
    wrong = tuple(name for name in replaceable if name in faulty)
    trials = [
        replace(trial, stand_ins=names) for names in dict.fromkeys([wrong, replaceable]) if names
    ]
    for start in (trial, *trials[:1]):
        fixable = tuple(name for name in _faulty_helpers(start, faulty) if name in fixes)
        if fixable and len({fixes[name].part for name in fixable}) == len(fixable):
            for name in fixable:
                start = start.edited(fixes[name].part, fixes[name].python)
            trials.append(replace(start, fixed=fixable))
    return trials


def _charged_once(usual: CheckResult, fresh: CheckResult) -> CheckResult:
    """Return the marks of a function with a fault that fails many requirements, charged only once.

    `usual` is its ordinary result, and `fresh` that without the fault. If `fresh` has full marks,
    the cheapest requirement that `usual` failed is still lost.
    """
    if not fresh.right:
        return fresh
    lost = min((r for r in usual.requirements if r.marks and not r.earned), key=lambda r: r.marks)
    pairs = zip(usual.requirements, fresh.requirements)
    results = [old if old is lost else new for old, new in pairs]
    return replace(usual, score=round(fresh.score - lost.marks, 2), requirements=results)
