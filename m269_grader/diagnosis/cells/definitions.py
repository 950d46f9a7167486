"""Diagnosing a function or a class that fails a test cell: a fix, a call to show, and findings."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from m269_coach.findings import in_code, in_results, traits
from m269_coach.findings.calls import about_an_argument
from m269_coach.findings.evidence import Evidence, Outcome
from m269_coach.findings.finding import Finding, Kind
from m269_coach.findings.returns_none import needless_notes
from m269_coach.findings.stubs import is_idle
from m269_grader.analysis.names import parse
from m269_grader.checks.result import Failure
from m269_grader.course.errors import Unreadable
from m269_grader.diagnosis import calls, causes, fixes
from m269_grader.diagnosis.cells import changes, methods
from m269_grader.diagnosis.cells.derived import HIDDEN, KINDS, NEW, VISIBLE, Suspect
from m269_grader.diagnosis.cells.inquiry import Diagnosed
from m269_grader.sandbox.protocol import CellError, Task
from m269_grader.sandbox.runner import Experiment
from m269_grader.scoring.cell_scores import was_stopped
from m269_grader.scoring.follow_through import Scored
from m269_grader.scoring.judge import Judgement, limited_judge, outcomes_of
from m269_util import Case, CodeLine, Ending, Observation, Runs

FEWEST_PASSING = 20  # cases, from which the failing ones can be set apart
ACCIDENT = re.compile(r"the right result is| and |\d\d|\d\.\d|[4-9]")  # of the cases that there are


def diagnose(suspect: Suspect, failure: Failure, error: CellError | None) -> Experiment[Diagnosed]:
    """Return the findings and any fix. `error` is the one that the test cell ended in."""
    trial, before = suspect.trial, (yield from suspect.as_it_is())
    fix, put_right = mending = yield from changes.find(suspect, error)
    is_asked_twice = sum(s.defines == trial.name for s in trial.answers.before(trial.name)) > 1
    found = [] if is_asked_twice else [*causes.repeated_definition(trial)]
    is_vague = suspect.is_class and not (fix and (fix.is_whole or fix.passes_its_cell))
    if is_vague and not trial.syntax_errors:
        method, finding = yield from methods.at_fault(suspect)
        if not (fix and fix.within == [method]):  # in another method, it only makes up for this
            fix, put_right = mending = changes.Mending()
            found += finding
    if trial.syntax_errors or not trial.own_code:
        return Diagnosed(found, fix, failure)
    keeps_state = yield from _keeps_state(suspect, before)
    shown = yield from _failing_call(suspect, mending, failure, error, keeps_state=keeps_state)
    evidence = Evidence(
        trial.name,
        trial.own_code,
        outcomes_of(trial.check, before),
        shown=shown.outcome if shown else None,
        keeps_state=keeps_state,
        starts_afresh=bool(shown and not failure.code),
        helping_lines=fix.lines if fix else (),
        is_fixed=bool(fix and fix.is_whole),
    )
    found += yield from _findings(suspect, evidence, before, error)
    if any(each.kind is Kind.PLACE and not each.lines for each in found):
        found = [x for x in found if x.kind is not Kind.ERROR]  # its line may be a right method's
    if suspect.is_class:  # such a line may be in any of its methods, and so about other tests
        found = [each for each in found if not (each.is_aside and each.kind is Kind.PITFALL)]
    if failure.code and any(in_code.shared_data(trial.own_code)):
        failure = replace(failure, needs_earlier_calls=True)
    failure = _with_call(failure, shown.failure) if shown else failure
    if fix and shown and failure.is_new and shown.candidate[:2] in put_right:
        fix = replace(fix, call=failure.code, is_call_exact=True)
    is_explained = any(each.kind is Kind.NO_RESULT for each in found)
    for needless in needless_notes(trial.own_code, failure.code, is_explained=is_explained):
        failure = replace(failure, note=failure.note.replace(needless, "").strip())
    if not (fix or any(each.lines for each in found)) and suspect.fails_a_tested_call(before):
        found += _only_statement(evidence)
    return Diagnosed(found, fix, failure)


def _keeps_state(suspect: Suspect, before: Judgement) -> Experiment[bool]:
    """Tell whether the code has data that outlasts a call, and passes more cases without that."""
    if not (before.failed and any(in_code.shared_data(suspect.trial.own_code))):
        return False
    afresh = partial(suspect.trial.run, afresh=True)
    return before.passed < (yield from suspect.inquiry.once((suspect.key, "afresh"), afresh)).passed


def _failing_call(
    suspect: Suspect,
    mending: changes.Mending,
    failure: Failure,
    error: CellError | None,
    *,
    keeps_state: bool,
) -> Experiment[calls.Pasted | None]:
    """Return the visible call that fails, or else a new input. If there is a fix, it cures that."""
    trial, groups, before = suspect.trial, suspect.derived.groups, (yield from suspect.as_it_is())
    if {name for s in trial.statements for name in s.reads} & {*trial.stand_ins}:
        return None  # in their own notebook, it would show another answer's fault
    safe = [
        replace(each, failure=None) if kind == HIDDEN else each
        for each, (kind, _) in zip(before.result.requirements, groups)
    ]
    found = replace(before, result=replace(before.result, requirements=safe))
    scored = replace(Scored.as_it_is(replace(trial, stand_ins=()), found), keeps_state=keeps_state)
    cured = frozenset(place for place in mending.put_right if groups[place[0]][0] == NEW)
    change = fixes.Change(mending.fix, put_right=cured)
    key = suspect.key, cured, (*change.lines,)
    pasted = yield from suspect.inquiry.once(key, lambda: calls.pasted(scored, change))
    shown = [pasted[at] for at in suspect.places(VISIBLE if failure.code else NEW) if at in pasted]
    if failure.code:
        shown = [each for each in shown if error and _ends_alike(each.outcome.seen, error)]
    elif mending.fix:
        shown = [each for each in shown if each.candidate[:2] in cured]
    return min(shown, key=lambda each: len(each.failure.code), default=None)


def _ends_alike(seen: Observation, error: CellError) -> bool:
    """Tell whether a call fails as a test's statement does, and so is probably that one's."""
    if seen.has_returned:
        return len(error.places) == 1 or error.name == "AssertionError"
    return seen.error.partition(":")[0] == error.name


def as_new(call: Failure) -> Failure:
    """Return the failure of a new input, in words that follow "The model answer gives"."""
    note = about_an_argument(call.code).replace("`", "") if call.actual else ""
    expected = re.sub("^raises ", "the error ", call.expected)
    return replace(call, is_new=True, note=note or call.note, expected=expected)


def _with_call(failure: Failure, call: Failure) -> Failure:
    """Return a test cell's failure with a new input, or with the steps of its own call."""
    if not failure.code:
        kind, _, line = failure.note.partition(". In ")
        is_repeated = line and line in call.note
        return replace(as_new(call), opening=f"{kind}." if is_repeated else failure.note)
    tree = parse(failure.code)[1]
    is_written = tree and call.code in ast.unparse(tree)
    return replace(failure, steps=call.steps) if is_written else failure


def _findings(
    suspect: Suspect, evidence: Evidence, before: Judgement, error: CellError | None
) -> Experiment[list[Finding]]:
    """Return what the code and its results show."""
    found: list[Finding] = []
    if not suspect.is_class:
        with limited_judge() as caller:
            found += caller.call(lambda: [*in_results.findings(evidence)]).value or []
    sizes = [len(each.cases) for each in suspect.trial.check.requirements]
    numbers = [sum(sizes[:at]) + n for at in suspect.places(*KINDS) for n in range(sizes[at])]
    own = [evidence.outcomes[number] for number in numbers if evidence.outcomes]
    stopped = [] if evidence.shown else [*_as_outcome(error, evidence)]
    shown = next(iter(stopped), evidence.shown)
    found += in_code.findings(replace(evidence, outcomes=[*own, *stopped], shown=shown))
    is_seen = not suspect.is_class and suspect.fails_a_tested_call(before)
    if is_seen and in_results.can_be_contrasted(evidence, found):
        found += yield from _trait(suspect, evidence)
    return found


def _as_outcome(error: CellError | None, evidence: Evidence) -> Iterator[Outcome]:
    """Yield a test cell's error as the outcome of a case, if it came at a line of the student's."""
    lines = [CodeLine(x.function, x.line, x.code) for x in error.places] if error else []
    if error and not was_stopped(error) and any(map(evidence.owner_of, lines)):
        ending = Ending.UNWRITTEN if error.name == "NotImplementedError" else Ending.RAISED
        seen = Observation(ending=ending, error=f"{error.name}: {error.text}", lines=lines)
        yield Outcome("", Case("", Runs()), seen, has_passed=False)


def _trait(suspect: Suspect, evidence: Evidence) -> Experiment[Sequence[Finding]]:
    """Say what sets the failing cases apart, if anything does."""
    trial, cases = suspect.trial, [each.case for each in evidence.outcomes]
    if evidence.has_endless_case or not 0 < len(evidence.failed) <= len(cases) - FEWEST_PASSING:
        return []
    survey = partial(traits.survey, trial.answers.header_of(trial.name), "", cases)
    results = yield [Task(trial.check, survey)]
    if isinstance(results, Unreadable) or not results[0].found:
        return []
    trait = in_results.shared_trait(evidence.outcomes, json.loads(results[0].found))
    if ACCIDENT.search(trait) or suspect.inquiry.study.secrets.are_in(trait):
        return []
    return [*in_results.trait_findings(trait, evidence)]


def _only_statement(evidence: Evidence) -> Iterator[Finding]:
    """Mark the one statement of a function that has no other, and calls no helper of its own."""
    match evidence.code:
        case [code] if isinstance(code.tree, ast.FunctionDef):
            body = [each for each in code.tree.body if not is_idle(each)]
            if len(body) == 1 and not hasattr(body[0], "body"):
                lines = [*range(body[0].lineno, (body[0].end_lineno or 0) + 1)]
                text = f"`{code.name}` has only one statement, at line {lines[0]}, so look there."
                yield Finding(Kind.PLACE, text, "", code.name, code.cell, lines)
