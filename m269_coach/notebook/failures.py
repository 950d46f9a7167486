"""A failed practice case as a row of the report, and further notes on any failed row."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from m269_coach.cases import is_growth
from m269_coach.complexity.growth import Grows
from m269_coach.findings.calls import as_far_as, without_guards
from m269_coach.findings.chance import SEEDING, Chance, chance_in
from m269_coach.findings.evidence import Evidence, Outcome, OwnCode, with_own_lines
from m269_coach.notebook.diagnosing import SECONDS
from m269_coach.practice import PracticeRun
from m269_util import Case, Equals, Mismatch, Row

WIDTH = 200  # of a value


def fit_to_show(failed: Sequence[Outcome], run: PracticeRun) -> Iterator[Outcome]:
    """Yield each failure without any guard around its call, if it still fails in the same way."""
    for outcome in failed:
        code = without_guards(outcome.case.code)
        if code == outcome.case.code or is_growth(outcome.case):
            yield outcome
        elif not outcome.seen.is_exhausted:
            [bare] = run.try_cases([replace(outcome.case, code=code)], SECONDS)
            if bare.seen.ending is outcome.seen.ending and not bare.has_passed:
                yield outcome._replace(case=bare.case, seen=bare.seen)


def to_show(failed: Outcome, run: PracticeRun, code: Sequence[OwnCode]) -> tuple[Outcome, Row]:
    """Return as much of a failed case as the student is shown, and its row."""
    with run.limited(SECONDS):
        mismatch = run.caller.judge(failed.case, failed.seen)
    mismatch = mismatch or Mismatch("", "", "its result couldn't be checked in time")
    return as_far_as(failed, mismatch.keys_typed), _row_of(failed, mismatch, run, code)


def _row_of(result: Outcome, mismatch: Mismatch, run: PracticeRun, code: Sequence[OwnCode]) -> Row:
    """Return the row for a failed case, with a call that can be pasted."""
    case, seen = result.case, result.seen
    row = Row("practice case", case=case, seen=seen)
    row.fail(mismatch, WIDTH)
    if isinstance(case.expected, Grows):
        size = case.expected.plan.sizes[case.expected.counts(seen).first_cited]
        row.call = _pasteable(case.expected.plan.code_at(size, without_guards(case.code)), run)
        row.screens = _chart_of_steps(case.expected, result)
        return row
    row.call = _pasteable(case.code, run)
    if seen.stub and isinstance(run.function, type):
        row.failure = f"{seen.stub} is not attempted yet"
    if chance_of(code, run).needs_seed:
        row.call = f"{SEEDING}\n{row.call}"
    return row


def chance_of(code: Sequence[OwnCode], run: PracticeRun) -> Chance:
    """Return how the student's code draws random numbers."""
    has_random = "random" in run.reach.modules | run.reach.words
    return chance_in([each.tree for each in code], has_random=has_random)


def _chart_of_steps(expected: Grows, result: Outcome) -> dict[str, str]:
    """Return a bar chart of the steps at each size, as text under its heading."""
    counts = expected.counts(result.seen)
    if not (points := counts.plot(expected.plan)):
        return {}
    longest = max(steps for _, steps, _ in points)
    lines = [f"{'n':>5} {'allowed':>8} {'yours':>9}"]
    for n, steps, allowed in points:
        lines.append(f"{n:>5} {allowed:>8,} {steps:>9,} {'█' * round(24 * steps / longest)}")
    if counts.is_cut:
        lines[-1] += " or more"
    return {"Steps, once the input is made": "\n".join(lines)}


def _pasteable(code: str, run: PracticeRun) -> str:
    """Return code that a student can paste into their notebook, to see a case fail.

    The case's setup comes first, unless the notebook already has the names that the case uses.
    """

    def is_in_notebook(name: str) -> bool:
        """Tell whether the notebook has the same thing under one of the setup's names."""
        ours, theirs = run.setup[name], run.reach.notebook.get(name)
        if inspect.isfunction(ours):
            return getattr(theirs, "__name__", None) == ours.__name__
        with suppress(ValueError):  # arrays compare item by item
            return type(ours) is type(theirs) and bool(ours == theirs)
        return False

    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    names -= {run.practice.function, *run.practice.uses}
    if all(map(is_in_notebook, names & run.setup.keys())):
        return code
    return f"{run.practice.setup.strip()}\n{code}"


def explain(row: Row, run: PracticeRun, evidence: Evidence) -> None:
    """Keep a failed row's error to the student's own line, and add what the author says of it."""
    if where := row.seen.where:
        own = with_own_lines(row.seen, evidence.code).where
        row.notes = [*filter(None, (own if note == where else note for note in row.notes))]
    if not (row.failure and row.seen.has_returned and row.case) or row.seen.value is None:
        return
    if type(row.case.expected) is Equals and (cause := _authors_explanation(row, row.case, run)):
        row.notes = [*(note for note in row.notes if " item" not in note), cause]


def _authors_explanation(row: Row, case: Case, run: PracticeRun) -> str:
    """Return what the check's `explain` function says of a wrong result, if it has one."""
    inputs = _arguments(case, run) if run.practice.explain else None
    if inputs is None:
        return ""
    names = dict(run.names)  # it uses the student's other functions, which have passed
    exec(run.practice.explain, names)
    with run.limited(SECONDS):
        explain = partial(names["explain"], row.seen.value, case.expected.value, *inputs)
        return str(run.caller.call(explain).value or "")


def _arguments(case: Case, run: PracticeRun) -> list[Any] | None:
    """Return the arguments of a case that is just one call of the function.

    They are passed to the author's function that explains a wrong result. Any other case gives
    None.
    """
    if case.inputs is not None:
        return [*case.inputs]
    match ast.parse(case.code).body:
        case [ast.Expr(ast.Call(ast.Name(name), keywords=[]))] if name == run.practice.function:
            with suppress(NameError):  # a Script may use the notebook's variables
                return [*eval(case.code, run.setup | {name: lambda *inputs: inputs})]
    return None
