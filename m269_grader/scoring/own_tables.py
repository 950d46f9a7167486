"""Marking a student's own test table, by the known mistakes that it exposes.

The rows run in a process that holds the answer, so nothing that they give is shown.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from m269_coach.cases import load_untrusted
from m269_coach.findings.finding import Finding, Kind
from m269_coach.fixes.syntax import error_in
from m269_grader.analysis.names import names_in
from m269_grader.analysis.statements import needed
from m269_grader.checks.check import TableTargets
from m269_grader.checks.result import CheckResult, Failure, NotRun, RequirementResult, capitalised
from m269_grader.course.errors import Unreadable
from m269_grader.sandbox.observations import unpack
from m269_grader.sandbox.protocol import Calls, Code, Group, Restart, Step
from m269_grader.sandbox.runner import Experiment
from m269_grader.sandbox.student.own_rows import MOST_ROWS
from m269_grader.scoring.judge import earned_marks, not_run
from m269_grader.scoring.program import Program
from m269_grader.scoring.trial import Trial
from m269_util import Case, Expected, Runs, comma_advice

SECONDS = 1  # for one row
MOST_NAMED = 3  # of the rows that are at fault
_PEEKING = """vars dir getattr hasattr globals locals eval exec help __import__ __builtins__
builtins inspect dis sys gc linecache traceback pickle marshal pydoc importlib"""
PEEKING = _PEEKING.split()
_PROTOCOLS = "init len iter next contains getitem setitem delitem str repr bool eq lt"
PROTOCOLS = {f"__{name}__" for name in _PROTOCOLS.split()}
NAMED_ERRORS = ("TypeError", "ValueError", "KeyError", "IndexError")
COUNTS_LATER = "This counts once your table exposes a mistake."
NO_CASE = Case("", Runs())
UNEXPOSED = "A version with a known mistake passes all of your rows that hold. Add such a row."


class OwnRow(NamedTuple):
    """A row of the student's, as a case. With a `fault`, it exposes nothing."""

    label: str
    case: Case
    fault: str = ""
    advice: str = ""  # what it may have been meant to be, should it fail


def score(trial: Trial, claimed: str) -> Experiment[CheckResult]:
    """Mark a test table that a student wrote, by trying its rows on right and wrong functions.

    Each row should pass on the model answer, and each known mistake should fail some row. `claimed`
    is the table's rows, as JSON from the student's process.
    """
    name, table = trial.name, trial.check.table
    assert table
    made = {s.text for s in trial.program.before(name) if name in s.binds | s.changes}
    if made and made <= trial.scheme.stubs:
        return not_run(trial.check, NotRun.NOT_ATTEMPTED).result
    if (rows := _read_rows(trial, table, claimed)) is None:
        lost = [
            RequirementResult(r.name, r.marks, False, Failure(note="There is no table to try."))
            for r in trial.check.requirements
        ]
        return CheckResult(name, 0.0, lost, findings=[_why_no_table(trial.program, name)])
    on_answer, *on_mistakes, on_answer_again = yield from _failing_rows(table, rows)
    for number, error in (on_answer_again | on_answer).items():
        rows[number] = rows[number]._replace(fault=_why_it_fails(rows[number], error, table))
    return _result(trial, rows, [{*failing} for failing in on_mistakes])


def _why_it_fails(row: OwnRow, error: str, table: TableTargets) -> str:
    """Say what is wrong with a row that the model answer fails, perhaps by raising an `error`.

    That came from a process with the answer in it, so only a few fixed words are taken from it.
    """
    right, kind = f"a right `{table.function}`", error.partition(":")[0]
    names = names_in(row.case.code)
    unknown = names.uses - names.needs.keys() - {table.function, *vars(builtins)}
    if row.advice:
        return row.advice
    if kind == "NameError" and unknown:
        return f"uses `{min(unknown)[:80]}`, which isn't defined in that row. Check its spelling"
    if kind == "AttributeError":
        return f"uses a method or attribute that {right} lacks. Keep to those in the stub"
    if kind in NAMED_ERRORS:
        return f"stops with {kind} on {right}, which isn't what the row expects of its last line"
    return f"doesn't hold for {right}. Work it out again by hand"


def _result(trial: Trial, rows: list[OwnRow], on_mistakes: list[set[int]]) -> CheckResult:
    """Mark a student's test table: a share for each bug that it catches, and one for no bad row.

    `on_mistakes` has, for each deliberately wrong function, the numbers of the rows that it fails.
    """
    all_rows_hold, *per_mistake = trial.check.requirements
    guessed = {row.case.code for row in rows if row.fault}  # or they could try every result
    sound = {number for number, row in enumerate(rows) if row.case.code not in guessed}
    results, lacking = [], []
    for kind, failing in zip(per_mistake, on_mistakes):
        failure = None if failing & sound else Failure(note=UNEXPOSED)
        results.append(RequirementResult(kind.name, kind.marks, not failure, failure))
        if failure:
            lacking.append(kind.kind_of_input)
    causes = [f"{row.label} {row.fault}." for row in rows if row.fault][:MOST_NAMED]
    holds = not causes and any(result.earned for result in results)
    note = "A row is wrong, as is said above." if causes else COUNTS_LATER
    failure = None if holds else Failure(note=note)
    results.insert(0, RequirementResult(all_rows_hold.name, all_rows_hold.marks, holds, failure))
    findings = [Finding(Kind.OWN_ROW, text, "a row of the table is wrong") for text in causes]
    if lacking:
        text = f"Your table lacks a right row for: {'; '.join(lacking)}."
        findings.append(Finding(Kind.REQUIREMENT, text, f"no row tries {lacking[0]}"))
    earned = " ".join(str(int(result.earned)) for result in results)
    return CheckResult(
        trial.name, earned_marks(results), results, fingerprint=earned, findings=findings
    )


def _read_rows(trial: Trial, table: TableTargets, claimed: str) -> list[OwnRow] | None:
    """Return the rows that the student's process has sent, or None if it sent no table."""
    rows = []
    with suppress(ValueError, TypeError, LookupError, SyntaxError, RecursionError, MemoryError):
        for number, (title, case, advice) in enumerate(load_untrusted(claimed), start=1):
            label = f"Row {number} ({str(title)[:80]})" if title else f"Row {number}"
            if number > MOST_ROWS:
                rows.append(OwnRow(label, NO_CASE, f"is past the limit of {MOST_ROWS} rows"))
            elif isinstance(case, Case) and isinstance(case.expected, Expected):
                rows.append(
                    _self_contained(trial, table, OwnRow(label, case, "", str(advice)[:200]))
                )
            else:
                rows.append(OwnRow(label, NO_CASE, str(case)[:200]))
        return rows
    return None


def _self_contained(trial: Trial, table: TableTargets, row: OwnRow) -> OwnRow:
    """Return a row of a student's test table, with the notebook's code that it needs put above it.

    The row is later run without the notebook, on right and wrong versions of the tested function. A
    row that inspects their code, and so could cheat, is returned with a fault instead.
    """
    program, names = trial.program, names_in(str(row.case.code))
    outside_names = {*names.uses} - names.needs.keys()
    marked_names = {*program.places, table.function}
    definitions = needed(program.before(trial.name), outside_names, marked_names)
    code = "\n".join([*(s.text for s in definitions if s.node), row.case.code])
    if peek := min(_peeks(code), default=""):
        fault = f"looks inside the code with `{peek}`, and not at what it does"
        return OwnRow(row.label, NO_CASE, fault)
    # Another task's fault costs only its own marks, so the row gets the right version.
    other_tasks = names_in(code).uses & program.places.keys() - {table.function, trial.name}
    if other_tasks and trial.scheme.model:
        model = trial.answers
        model_code = {s for task in other_tasks for s in model.needed_by(task, {table.function})}
        code = "\n".join([*(s.text for s in model.statements if s in model_code), code])
    return row._replace(case=replace(row.case, code=code, keys=()))


def _peeks(code: str) -> Iterator[str]:
    """Yield each name in a student's test, such as `inspect` or `__code__`, that looks into code.

    With those, a test could tell a wrong function from the right one without calling it.
    """
    yield from names_in(code).uses.intersection(PEEKING) - names_in(code).needs.keys()
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Attribute(_, name) if re.match(r"__|(co|f|gi|tb)_", name):
                yield from {name} - PROTOCOLS
            case ast.alias(module) | ast.ImportFrom(str(module)):
                yield from {module.partition(".")[0]}.intersection(PEEKING)


def _failing_rows(table: TableTargets, rows: list[OwnRow]) -> Experiment[list[dict[int, str]]]:
    """Run a student's tests on each version of a function, and return the rows that each fails.

    Each row's number comes with any error that it met.

    The versions are the model answer, each known mistake, and the model answer again, which catches
    a row that cheats by counting calls.
    """
    versions = [*table.versions, table.versions[0]]
    usable = {number: row.case for number, row in enumerate(rows) if not row.fault}
    if not usable:
        return [{} for _ in versions]
    groups = [Group(SECONDS, [(case.code, ())]) for case in usable.values()]
    calls = Calls(table.function, table.defined_as, "", groups)
    steps: list[Step] = [step for text in versions for step in (Restart(), Code(text), calls)]
    results = yield steps
    if isinstance(results, Unreadable):
        return [dict.fromkeys(usable, "") for _ in versions]
    failing = []
    for observed in (result.observed for result in results[2::3]):
        seen = (unpack(observed, calls) if isinstance(observed, bytes) else None) or []
        passed = {n for (n, case), group in zip(usable.items(), seen) if case.passes(group[0])}
        errors = {number: group[0].error for number, group in zip(usable, seen)}
        failed = {number: errors.get(number, "") for number in usable if number not in passed}
        failing.append({} if observed is NotRun.NOT_DEFINED else failed)  # that fault is ours
    return failing


def _why_no_table(program: Program, name: str) -> Finding:
    """Say why the variable that should hold the table doesn't."""
    for statement in (s for s in program.before(name)[::-1] if name in s.binds):
        if not statement.node and (error := error_in(program.python(statement.part))):
            what = f"{type(error).__name__}: {error.msg[:200].rstrip('.?')}"
            text = f"The cell of `{name}` has an error in line {error.lineno}. {what}."
            cell, lines = program.parts[statement.part].cell["id"], [error.lineno or 1]
            return Finding(Kind.SYNTAX_ERROR, text, "a syntax error", name, cell, lines)
        for text in program.errors_in([statement]):
            text = f"The statement that makes `{name}` fails. {capitalised(text[:600])}"
            return Finding(
                Kind.CELL_STOPPED, text + comma_advice(text), "its cell stops with an error"
            )
    text = f"`{name}` is not a list of rows when the notebook is run from the top."
    return Finding(Kind.NOT_RUN, text, "there is no table")
