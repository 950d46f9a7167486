"""A failed practice case as a row of the report, and further notes on any failed row."""

import ast
import inspect
import re
from contextlib import suppress
from functools import partial
from textwrap import dedent
from typing import Any

from m269_coach.complexity.growth import Grows
from m269_coach.findings.returns_none import why_none
from m269_coach.practice import CaseResult, PracticeRun
from m269_util import NOTHING_RETURNED, Case, Ending, Equals, Mismatch, Row

SECONDS = 0.3
WIDTH = 200  # of a value


def row_of(result: CaseResult, run: PracticeRun) -> Row:
    """Return the row for a failed case: its requirement in words, and a call that can be pasted."""
    case, seen = result.case, result.seen
    row = Row("practice case", case=case, seen=seen, notes=[f"Required: {result.requirement}."])
    with run.limited(SECONDS):
        mismatch = run.caller.judge(case, seen)
    row.fail(mismatch or Mismatch("", "", "its result couldn't be checked in time"), WIDTH)
    if isinstance(case.expected, Grows):
        row.call = "\n".join(filter(None, [case.expected.plan.setup.strip(), case.code]))
        row.screens = _chart_of_steps(case.expected, result)
        return row
    row.call = _pasteable(case, run)
    if seen.ending is Ending.UNWRITTEN and isinstance(run.function, type):
        row.failure = "a method is not attempted yet"
    if run.changed_state:
        row.notes.append(
            f"A call changes {run.changed_state}, so each call starts from what earlier ones left."
        )
    return row


def _chart_of_steps(expected: Grows, result: CaseResult) -> dict[str, str]:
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


def _pasteable(case: Case, run: PracticeRun) -> str:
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

    names = {node.id for node in ast.walk(ast.parse(case.code)) if isinstance(node, ast.Name)}
    names -= {run.practice.function, *run.practice.uses}
    if all(map(is_in_notebook, names & run.setup.keys())):
        return case.code
    return f"{run.practice.setup.strip()}\n{case.code}"


def explain(row: Row, run: PracticeRun) -> None:
    """Add the real cause of a None, or what the exercise's author says of a wrong result."""
    if found := re.match(r"NameError: name '(\w+)'", row.failure):
        row.notes.append(
            f"If a cell above defines `{found[1]}`, run it. If not, check the spelling."
        )
    if not (row.failure and row.seen.has_returned and row.case):
        return
    if type(row.case.expected) is not Equals:
        return
    if row.seen.value is None:
        if cause := _cause_of_none(run):
            row.notes = [*(note for note in row.notes if note != NOTHING_RETURNED), cause]
    elif cause := _authors_explanation(row, row.case, run):
        row.notes = [*(note for note in row.notes if " item" not in note), cause]


def _cause_of_none(run: PracticeRun) -> str:
    """Say why the function returns None, if its text shows that."""
    with suppress(OSError, TypeError, SyntaxError):  # it has no text
        return why_none(ast.parse(dedent(inspect.getsource(run.reach.function))))
    return ""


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
