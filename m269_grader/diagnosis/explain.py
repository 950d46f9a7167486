"""Adding to a check's result all that can truly be said of its failure."""

from dataclasses import replace
from typing import NamedTuple

from m269_grader.analysis.statements import statements
from m269_grader.checks.check import KnownMistake
from m269_grader.checks.result import CheckResult, NamedMistake, NotRun
from m269_grader.diagnosis import asserts, calls, causes, fixes, shared
from m269_grader.diagnosis.mistakes import recognise
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit, Scored
from m269_grader.scoring.judge import Judgement
from m269_grader.scoring.running import SubmissionRun
from m269_grader.scoring.trial import Trial


class Explained(NamedTuple):
    """A result with its findings, and the edit that makes the code right, if one was found."""

    result: CheckResult
    edit: Edit | None = None


def explain(scored: Scored, run: SubmissionRun, visible: SubmissionRun) -> Experiment[Explained]:
    """Explain one check of a submission's `run`. `visible` is its run without hidden tests."""
    result, trial = scored.result, scored.handed_in
    has_nothing_to_say = result.right and not scored.first.failed
    if result.review or trial.check.table or not trial.scheme.model:
        return Explained(result)
    if trial.check.is_test_cell:
        return Explained(asserts.explain(scored, run, visible))
    if has_nothing_to_say:
        return Explained(result)
    return (yield from _explain_cases(scored))


def _explain_cases(scored: Scored) -> Experiment[Explained]:
    """Add to a function's result the feedback on why it fails its hidden cases.

    That is: failing calls to paste, causes such as a syntax error, the author's hints for known
    mistakes, what the failing inputs share, and a small fix, if the search finds one.
    """
    trial = scored.best
    result = replace(scored.result, requirements=(yield from calls.confirmed(scored)))
    if result.right:
        return Explained(result)
    result = replace(result, causes=[*causes.of(scored, result.requirements)])
    if result.faulty_helpers or result.breach:  # the fault may be elsewhere, or is no small one
        return Explained(result)
    mistakes = next(filter(None, (_mistakes_in(trial, each) for each in scored.own_faults)), [])
    own_fingerprints = [found.fingerprints for found in scored.own_faults]
    explains_all = any(mistake.fingerprints in own_fingerprints for mistake in mistakes)
    fixed = None
    if not scored.found.is_only_slow:
        fixed = yield from fixes.find(trial, is_named=explains_all)
    if fixed and not explains_all:
        for one_fault in fixed.single_faults:
            mistakes += _mistakes_in(one_fault, (yield from one_fault.run()), alone=True)
    if any(each.failure and each.failure.cause for each in result.requirements):
        mistakes = []  # the author says that we can't see what it does
    if not (scored.keeps_state or result.not_run is NotRun.NOT_ATTEMPTED):
        result = replace(result, shared=(yield from shared.describe(trial, scored.found)))
    hints = {mistake.name: mistake.hint for mistake in mistakes}
    result = replace(result, mistakes=[NamedMistake(*pair) for pair in hints.items()])
    return Explained(replace(result, fix=fixed.fix), fixed.edit) if fixed else Explained(result)


def _mistakes_in(trial: Trial, found: Judgement, *, alone: bool = False) -> list[KnownMistake]:
    """Return the known mistakes in the student's code and modules, given how a trial went."""
    code = [statement.node for statement in trial.own if statement.node]
    for module in trial.program.modules:
        code += [statement.node for statement in statements(module.text) if statement.node]
    return recognise(trial.check, found, code, alone=alone)
