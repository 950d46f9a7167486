"""Marking a student's own test table, by the known mistakes that it exposes.

The rows run in a process that holds the answer, so nothing that they give is shown.
"""

import ast
import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from m269_coach.fixes.syntax import error_in
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import needed
from m269_grader.checks.result import UNSHOWN, CheckResult, NotRun, Verdict
from m269_grader.checks.spec import HiddenCase, HiddenCheck
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.protocol import Calls, Code, Group, Restart, Step, unpack
from m269_grader.sandbox.runner import Inquiry
from m269_grader.sandbox.student.own_rows import MOST_ROWS
from m269_grader.scoring.judge import Hearing
from m269_grader.scoring.program import Program
from m269_grader.scoring.trial import Scheme

SECONDS = 1  # for one row
MOST_NAMED = 3
_PEEKING = """vars dir getattr hasattr globals locals eval exec help __import__ __builtins__
builtins inspect dis sys gc linecache traceback pickle marshal pydoc importlib"""
PEEKING = _PEEKING.split()
_PROTOCOLS = "init len iter next contains getitem setitem delitem str repr bool eq lt"
PROTOCOLS = {f"__{name}__" for name in _PROTOCOLS.split()}


class Row(NamedTuple):
    """A row, as a case. With a `fault`, it exposes nothing."""

    label: str
    case: HiddenCase
    fault: str


def marked(
    program: Program, check: HiddenCheck, claimed: str, scheme: Scheme
) -> Inquiry[CheckResult]:
    """Return the result of a table, given what the student's process says that it holds."""
    assert check.table
    name, (holding, *kinds) = check.function, check.requirements
    made = {each.text for each in program.before(name) if name in each.binds | each.changes}
    if made and made <= scheme.stubs:
        lost = [Verdict(each.name, each.marks, False) for each in check.requirements]
        return CheckResult(name, 0.0, lost, [], NotRun.NOT_ATTEMPTED)
    if (rows := _rows(program, check, claimed, scheme.answers)) is None:
        lost = [Verdict(each.name, each.marks, False, UNSHOWN) for each in check.requirements]
        return CheckResult(name, 0.0, lost, [], causes=[_why_none(program, name)])
    first, *wrong, last = yield from _failing(check, rows)
    if unfair := first | last:
        what = f"doesn't hold for a right `{check.table.function}`. Work it out again by hand"
        rows = [r._replace(fault=r.fault or what * (n in unfair)) for n, r in enumerate(rows)]
    guessed = {each.case.code for each in rows if each.fault}  # or they could try every result
    sound = {n for n, each in enumerate(rows) if each.case.code not in guessed}
    verdicts = []
    for kind, failing in zip(kinds, wrong):
        note = "A version with a known mistake passes all of your rows that hold. Add such a row."
        failure = None if failing & sound else replace(UNSHOWN, note=note)
        verdicts.append(Verdict(kind.name, kind.marks, not failure, failure))
    faults = [f"{each.label} {each.fault}." for each in rows if each.fault][:MOST_NAMED]
    note = " ".join(faults).replace("`", "") or "This counts once your table exposes a mistake."
    holds = not faults and any(each.earned for each in verdicts)
    failure = None if holds else replace(UNSHOWN, note=note)
    verdicts.insert(0, Verdict(holding.name, holding.marks, holds, failure))
    lacking = [kind.cause for kind, each in zip(kinds, verdicts[1:]) if not each.earned]
    causes = [
        *faults,
        *[f"Your table lacks a right row for: {'; '.join(lacking)}."] * bool(lacking),
    ]
    score = round(sum(each.marks for each in verdicts if each.earned), 2)
    behaviour = " ".join(str(int(each.earned)) for each in verdicts)
    return CheckResult(name, float(score), verdicts, [], None, behaviour, causes=causes)


def _rows(program: Program, check: HiddenCheck, claimed: str, answers: Program) -> list[Row] | None:
    assert check.table
    rows, before = [], program.before(check.function)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):  # only a claim
        for number, (title, code, wanted, raises, fault) in enumerate(json.loads(claimed), start=1):
            label = f"Row {number}" + f" ({title[:80]})" * bool(title)
            if number > MOST_ROWS:
                code, fault = "", f"is past the limit of {MOST_ROWS} rows"
            uses = set(names_in(code).uses) - names_in(code).needs.keys()
            lead = needed(before, uses, {*program.places, check.table.function}) if code else []
            code = "\n".join([*(each.text for each in lead if each.node), code])
            if peeks := _peeks(code):
                code, fault = "", f"looks inside the code with `{peeks}`, and not at what it does"
            # Another task's fault costs only its own marks, so the row gets the right version.
            tasks = names_in(code).uses & program.places.keys() - {
                check.table.function,
                check.function,
            }
            right = {s for name in tasks for s in answers.needed_by(name, {check.table.function})}
            code = "\n".join([*(s.text for s in answers.statements if s in right), code])
            value = ast.literal_eval(wanted or "None")
            case = HiddenCase(code, [], [value], False, raises=[*map(str, raises)])
            rows.append(Row(label, case, str(fault)[:200]))
        return rows
    return None


def _peeks(code: str) -> str:
    """Return a name by which a row could tell the versions apart without trying them."""
    nodes = [*ast.walk(ast.parse(code))]
    names = {each.attr for each in nodes if isinstance(each, ast.Attribute)} - PROTOCOLS
    found = {each for each in names if re.match(r"__|(co|f|gi|tb)_", each)}
    found |= names_in(code).uses.intersection(PEEKING) - names_in(code).needs.keys()
    modules = [each.name for each in nodes if isinstance(each, ast.alias)]
    modules += [each.module or "" for each in nodes if isinstance(each, ast.ImportFrom)]
    return min(
        found | {each.partition(".")[0] for each in modules}.intersection(PEEKING), default=""
    )


def _failing(check: HiddenCheck, rows: list[Row]) -> Inquiry[list[set[int]]]:
    """Return the rows that each version fails. The answer is last too, lest a row count calls."""
    table = check.table
    assert table
    versions, usable = [*table.versions, table.versions[0]], [r for r in rows if not r.fault]
    groups = [Group(SECONDS, [(each.case.code, [])]) for each in usable]
    calls = Calls(table.function, table.defined_as, "", groups)
    steps: list[Step] = [step for text in versions for step in (Restart(), Code(text), calls)]
    seen = (yield steps) if usable else Unreadable()
    numbers = [number for number, each in enumerate(rows) if not each.fault]
    found = []
    for at in range(len(versions)):
        observed = None if isinstance(seen, Unreadable) else seen[3 * at + 2].observed
        heard = unpack(observed, calls) if isinstance(observed, bytes) else None
        wanted = [replace(check.requirements[0], cases=[each.case]) for each in usable]
        passed = {
            n for n, r, one in zip(numbers, wanted, heard or []) if not Hearing(r, one).failing
        }
        is_defined = not usable or observed is not NotRun.NOT_DEFINED  # or the fault is ours
        found.append({*numbers} - passed if is_defined else set())
    return found


def _why_none(program: Program, name: str) -> str:
    for each in (one for one in program.before(name)[::-1] if name in one.binds):
        if not each.node and (error := error_in(program.python(each.part))):
            return f"The cell of `{name}` has an error in line {error.lineno}: {error.msg[:200]}."
        for text in filter(None, (program.failed.get((each.part, n)) for n in each.numbers)):
            return f"The statement that makes `{name}` fails. {text[:1].upper()}{text[1:600]}"
    return f"`{name}` is not a list of rows when the notebook is run from the top."
