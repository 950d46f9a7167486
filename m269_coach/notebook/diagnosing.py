"""Gathering the findings about a function in a live notebook."""

import ast
import builtins
import linecache
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import FunctionType

from m269_coach.cases import StoredFunction, game_of, is_growth
from m269_coach.copying import Reach
from m269_coach.findings import hints, in_code, in_results, traits
from m269_coach.findings.evidence import Evidence, Outcome, OwnCode, as_code
from m269_coach.findings.finding import Finding, Kind, in_order
from m269_coach.practice import Practice, PracticeRun
from m269_util import Report, Row

SECONDS = 0.3  # for one experiment
FEWEST_FOR_A_BOUND = 60  # cases. With fewer, "it has 3 or more items" is too often true by chance


def own_code(run: PracticeRun, others: Sequence[Practice]) -> list[OwnCode]:
    """Return the definitions behind a function, but for those that are given or are other tasks."""
    not_theirs = {*run.practice.given, *(other.function for other in others)}
    own = [f for f in run.reach.functions if f.__qualname__.split(".")[0] not in not_theirs]
    return [*dict.fromkeys(code for function in own for code in _definition_around(function))]


def _definition_around(function: FunctionType) -> Iterator[OwnCode]:
    """Yield the function or class, at the top level of its cell, that holds a function."""
    file = function.__code__.co_filename
    lines = linecache.getlines(file)
    with suppress(SyntaxError):
        for node in ast.parse("".join(lines)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                first = min(part.lineno for part in [node, *node.decorator_list])
                if first <= function.__code__.co_firstlineno <= (node.end_lineno or 0):
                    text = "".join(lines[first - 1 : node.end_lineno]).rstrip()
                    yield OwnCode(node.name, text, first, cell=file)


def outside(
    report: Report, reach: Reach, others: Sequence[Practice], seconds: float
) -> list[Finding]:
    """Return any cause that lies outside the tested function, and so comes before its own."""
    return [*_overwritten(report, reach)] or [*_wrong_helper(report, reach, others, seconds)]


def _overwritten(report: Report, reach: Reach) -> Iterator[Finding]:
    """Say so if a function that the tested one calls has been given another value."""
    cells = "\n".join(report.names.get("_ih") or [])
    for name, value in reach.names.items():
        was_function = hasattr(builtins, name) or f"def {name}(" in cells
        error = f"'{type(value).__name__}' object is not callable"
        if was_function and any(error in row.failure for row in report.rows):
            text = (
                f"`{name}` is no longer a function, because a cell gave that name another value. "
                "Rename that variable, then choose Kernel > Restart Kernel and Run All Cells."
            )
            yield Finding(Kind.REPLACED_NAME, text)


def _wrong_helper(
    report: Report, reach: Reach, others: Sequence[Practice], seconds: float
) -> Iterator[Finding]:
    """Name the first of the notebook's other tasks that the function calls, and that is wrong."""
    called = {function.__qualname__: function for function in reach.functions} | reach.names
    for other in others:
        if not (other.cases and callable(function := called.get(other.function))):
            continue
        outcomes = PracticeRun(other, function).run_all(seconds)
        if failed := [each for each in outcomes if not (each.has_passed or is_growth(each.case))]:
            cases = "practice cases" if other.rows else "tests"
            how = "is not attempted yet" if failed[0].seen.stub else f"fails its own {cases}"
            text = (
                f"Fix `{other.function}` first: `{report.name}` calls it, and it {how}. "
                f"There may be nothing wrong with `{report.name}`."
            )
            yield Finding(Kind.WRONG_HELPER, text)
            return


def inside(evidence: Evidence, run: PracticeRun, rows: Sequence[Row]) -> list[Finding]:
    """Return what the function's own code and results show, in order."""
    with run.limited(SECONDS):
        found: list[Finding] = run.caller.call(lambda: [*in_results.findings(evidence)]).value or []
        found += _authors_cause(evidence, run)
    failed_rows = [row for row in rows if row.failure]
    if len(failed_rows) < len(rows):
        found = [each for each in found if each.kind not in in_results.ABOUT_EVERY_INPUT]
    found += in_code.findings(evidence)
    if in_results.can_be_contrasted(evidence, found):
        found += _what_they_share(evidence, run, failed_rows)
    return in_order(hints.with_mistakes(found, [*_known_mistake(evidence, run)], evidence))


def _authors_cause(evidence: Evidence, run: PracticeRun) -> Iterator[Finding]:
    """Yield what an author's `cause` says of each requirement's first failure."""
    firsts = {each.requirement: each for each in reversed(evidence.failed)}
    for name, source in run.practice.causes.items():
        if name in firsts and (firsts[name].seen.has_returned or firsts[name].case.keys):
            _, case, seen, *_ = firsts[name]
            value = game_of(seen, case.keys) if case.keys else seen.value
            said = run.caller.call(partial(StoredFunction(source), value, case.expected.value))
            if said.value and not seen.is_exhausted:
                yield Finding(Kind.WORDING, str(said.value)[:600])


def _what_they_share(
    evidence: Evidence, run: PracticeRun, failed_rows: Sequence[Row]
) -> Iterator[Finding]:
    """Say what sets the failing inputs apart, if the rows and new inputs agree. And count them."""
    practice, outcomes = run.practice, evidence.outcomes
    yield from in_results.count(outcomes, "practice cases")
    if evidence.has_endless_case:
        return  # the cases after that one weren't tried
    rows = [Outcome("", row.case, row.seen, has_passed=False) for row in failed_rows if row.case]
    every = [*outcomes, *rows, *run.try_cases(practice.new_cases, SECONDS)]
    cases = [replace(x.case, code="") if is_growth(x.case) else x.case for x in every]
    facts = traits.survey(practice.header, practice.setup, cases)
    if len(every) < FEWEST_FOR_A_BOUND:
        facts = [fact for fact in facts if fact[0] != traits.BOUND]
    yield from in_results.trait_findings(in_results.shared_trait(every, facts), evidence)


def _known_mistake(evidence: Evidence, run: PracticeRun) -> Iterator[Finding]:
    """Yield any known mistake that fails the cases in just this way, if the code has its sign."""
    code = re.sub(r'(?s)""".*?"""', "", "\n".join(as_code(each.tree) for each in evidence.code))
    for hint in run.practice.hints:
        if hint.fingerprint == run.fingerprint and re.search(hint.sign, code):
            yield hints.known_mistake(evidence.name, hint.name, hint.text, evidence.code)
            return
