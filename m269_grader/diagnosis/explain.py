"""Adding to a check's result all that can truly be said of its failure."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from m269_coach.findings import hints, in_code, in_results
from m269_coach.findings.calls import is_judged_whole, simplest_failure
from m269_coach.findings.evidence import Evidence
from m269_coach.findings.finding import Finding, Kind, in_order
from m269_grader.analysis.statements import statements
from m269_grader.checks.check import KnownMistake
from m269_grader.checks.result import CheckResult, NotRun
from m269_grader.diagnosis import call_notes, calls, causes, fixes, shared
from m269_grader.diagnosis.mistakes import recognise
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.follow_through import Edit, Scored
from m269_grader.scoring.judge import Judgement, limited_judge, outcomes_of
from m269_grader.scoring.trial import Trial


class Explained(NamedTuple):
    """A result with its findings, and the edit that makes the code right, if one was found."""

    result: CheckResult
    edit: Edit | None = None


def needs_experiments(scored: Scored) -> bool:
    """Tell whether a check has failed hidden cases, which take further runs to explain."""
    result, trial = scored.result, scored.handed_in
    if result.review or trial.check.table or trial.check.is_test_cell or not trial.scheme.model:
        return False
    return not result.right or bool(scored.first.failed)


def explain_at_once(scored: Scored) -> CheckResult:
    """Return a check's result with all that can be said without another run."""
    result, trial = scored.result, scored.handed_in
    if needs_experiments(scored):
        return replace(calls.without_calls(result), is_explained=False)
    if trial.check.is_test_cell and not trial.scheme.explains and not result.review:
        return replace(result, is_explained=False)
    return result


def explain(scored: Scored, suspects: Collection[str]) -> Experiment[Explained]:
    """Explain why a function fails its hidden cases. `suspects` are helpers to search first."""
    trial, result = scored.best, scored.result
    is_own_fault = not (result.right or result.faulty_helpers or result.breach)
    mistakes = next(filter(None, (_mistakes_in(trial, each) for each in scored.own_faults)), [])
    own_fingerprints = [found.fingerprints for found in scored.own_faults]
    is_named = any(mistake.fingerprints in own_fingerprints for mistake in mistakes)
    change = fixes.Change()
    if is_own_fault and not scored.found.is_only_slow:
        change = yield from fixes.find(scored, suspects, is_named=is_named)
    confirmed = yield from calls.confirmed(scored, change)
    result = replace(result, requirements=confirmed.requirements, fix=change.fix)
    if result.right:
        return Explained(result)
    found = [*result.findings, *causes.of(scored)]
    if change.repaired:
        found += causes.after_repair(*change.repaired)
    if is_own_fault:
        named = [_named(scored, each, confirmed) for each in mistakes]
        if trial.check.known and not is_named:
            for each in (yield from _masked_mistakes(scored, change)):
                if each.name not in (finding.topic for finding in named):
                    named.append(_named(scored, each, confirmed, is_masked=True))
        found += yield from _own_findings(scored, confirmed, named, change)
    is_none_explained = any(each.kind is Kind.NO_RESULT for each in found)
    result = call_notes.without_needless(result, scored.handed_in, is_explained=is_none_explained)
    if result.fix and confirmed.is_put_right and confirmed.shown:
        case = confirmed.shown.case
        fix = replace(result.fix, call=case.code, is_call_exact=is_judged_whole(case))
        result = replace(result, fix=fix)
    return Explained(replace(result, findings=in_order(found)), change.edit)


def _masked_mistakes(scored: Scored, change: fixes.Change) -> Experiment[list[KnownMistake]]:
    """Return the known mistakes that show once the code's other fault is put right."""
    mistakes = []
    for one_fault in change.single_faults:
        alone = yield from one_fault.run()
        if scored.found.passed <= alone.passed:  # or else the two faults partly cancel out
            mistakes += _mistakes_in(one_fault, alone, alone=True)
    return mistakes


def _own_findings(
    scored: Scored, confirmed: calls.Confirmed, named: list[Finding], change: fixes.Change
) -> Experiment[list[Finding]]:
    """Return what the code and its results show, when no helper or rule is to blame."""
    trial, code = scored.best, scored.best.own_code
    if trial.syntax_errors or scored.result.not_run is NotRun.NOT_ATTEMPTED:
        return named  # its results aren't those of the code that the student wrote
    evidence = Evidence(
        trial.name, code, outcomes_of(trial.check, scored.found), keeps_state=scored.keeps_state
    )
    if change.fix and (change.fix.is_whole or confirmed.is_put_right):
        evidence = replace(evidence, helping_lines=change.fix.lines, is_fixed=change.fix.is_whole)
    if confirmed.shown and not scored.result.followed:
        evidence = replace(evidence, shown=confirmed.shown)
    elif evidence.failed and not confirmed.shown:
        evidence = replace(evidence, shown=simplest_failure(evidence.failed))
    with limited_judge() as caller:
        found: list[Finding] = caller.call(lambda: [*in_results.findings(evidence)]).value or []
    found = [  # a row of the notebook's table may pass
        each.after("In the hidden cases,") if each.kind in in_results.ABOUT_EVERY_INPUT else each
        for each in found
    ]
    found += in_code.findings(evidence)
    failures = [each.failure for each in confirmed.requirements if each.failure]
    found += [Finding(Kind.WORDING, each.cause, each.cause) for each in failures if each.cause]
    if in_results.can_be_contrasted(evidence, found):
        found += yield from shared.findings(trial, evidence)
    return hints.with_mistakes(found, named, evidence)


def _named(
    scored: Scored, mistake: KnownMistake, confirmed: calls.Confirmed, *, is_masked: bool = False
) -> Finding:
    """Return the finding for a mistake. One that `is_masked` showed only without another fault."""
    trial = scored.best
    finding = hints.known_mistake(trial.name, mistake.name, mistake.hint, trial.own_code)
    fits = _fits_the_call(scored, mistake, confirmed)
    if is_masked:
        return replace(finding.after("Apart from what else is wrong,"), is_aside=not fits)
    return finding if fits else finding.as_aside()


def _fits_the_call(scored: Scored, mistake: KnownMistake, confirmed: calls.Confirmed) -> bool:
    """Tell whether a mistake fails the shown call's requirement just as the code does."""
    if mistake.fingerprints in (each.fingerprints for each in scored.own_faults):
        return True
    all_three = zip(scored.best.check.requirements, mistake.fingerprints, scored.found.fingerprints)
    failed = {each.name for each, its, theirs in all_three if its and its == theirs}
    requirement = confirmed.shown.requirement if confirmed.shown else ""
    return not requirement or requirement in failed


def _mistakes_in(trial: Trial, found: Judgement, *, alone: bool = False) -> list[KnownMistake]:
    """Return the known mistakes in the student's code and modules, given how a trial went."""
    code = [statement.node for statement in trial.own if statement.node]
    for module in trial.program.modules:
        code += [statement.node for statement in statements(module.text) if statement.node]
    return recognise(trial.check, found, code, alone=alone)
