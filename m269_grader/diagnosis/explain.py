"""Saying why a function fails, from experiments on the student's own code."""

from collections.abc import Iterable
from dataclasses import replace

from m269_grader.analysis.statements import statements
from m269_grader.checks.result import CheckResult, NotRun
from m269_grader.checks.spec import Known
from m269_grader.diagnosis import calls, causes, common, fixes
from m269_grader.diagnosis.mistakes import named
from m269_grader.sandbox.runner import Inquiry
from m269_grader.scoring.follow_through import Edit, Marked
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.trial import Trial


def explained(marked: Marked, own: Judgement) -> Inquiry[tuple[CheckResult, Edit | None]]:
    """Return the result with all that can truly be said of it, and the edit that fixes it."""
    trial, result = marked.trial, marked.result
    verdicts = yield from calls.confirmed(marked, own)
    result = replace(result, verdicts=verdicts)
    if result.right:
        return result, None
    result = replace(result, causes=[*causes.of(marked, verdicts)])
    if result.calls or result.breach:  # the fault may be all theirs, or no small change will do
        return result, None
    found = (_named(trial, each) for each in marked.likes)
    mistakes = next(filter(None, found), [])
    is_whole = any(each.prints in ([], like.prints) for each in mistakes for like in marked.likes)
    fixed = None if marked.found.is_only_slow else (yield from fixes.find(trial, is_named=is_whole))
    for each in fixed.faults if fixed and not is_whole else []:
        mistakes += _named(each, (yield from each.run()), alone=True)
    if any(each.failure and each.failure.cause for each in verdicts):
        mistakes = []  # we can't see what it does
    is_moot = marked.keeps_state or result.not_run is NotRun.NOT_ATTEMPTED
    shared = "" if is_moot else (yield from common.of(trial, marked.found))
    result = _with_names(replace(result, common=shared, fix=fixed and fixed.fix), mistakes)
    return result, fixed and fixed.edit


def _named(trial: Trial, found: Judgement, *, alone: bool = False) -> list[Known]:
    code = [each.node for each in trial.own if each.node]
    for module in trial.program.modules:
        code += [each.node for each in statements(module.text) if each.node]
    return named(trial.check, found, code, alone=alone)


def _with_names(result: CheckResult, mistakes: Iterable[Known]) -> CheckResult:
    (name, hint), *others = [*{each.name: each.hint for each in mistakes}.items()] or [("", "")]
    return replace(result, mistake=name, hint=hint, others=[*map(list, others)])
