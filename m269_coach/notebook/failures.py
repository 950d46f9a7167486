"""A practice case that failed, as a row of the table, and the author's word on a row."""

import ast
import inspect
import re
from contextlib import suppress
from functools import partial
from textwrap import dedent
from typing import Any

from m269_coach import dialogue
from m269_coach.cases import Case, as_judged
from m269_coach.findings.returns_none import why_none
from m269_coach.practice import Attempt, Tries, agrees
from m269_util import Ending, Row, contrast, near_miss, not_raised

SECONDS = 0.3


def row_of(attempt: Attempt, tries: Tries) -> Row:
    """Return the row: the requirement in words, and a call that can be pasted."""
    case, seen = attempt.case, attempt.outcome
    if attempt.run:
        return _too_slow(attempt)
    row = Row("practice case", _pasteable(case, tries))
    is_endless = seen.ending is Ending.OUT_OF_TIME
    notes = [seen.where, "Is there a loop that never ends?" * is_endless]
    what = seen.fault(case.keys)
    if case.keys:
        game, count = as_judged(seen, case.keys), len(case.keys)
        parted = dialogue.parting(game, case.right[0], count, partial(agrees, case))
        if dialogue.is_fault_later(game, parted, count):
            what, notes = "", []
        what = what or f"the game goes wrong after input number {parted}"
        notes.insert(0, f"Type {', '.join(map(repr, case.keys[:parted]))}.")
        row.screens["On the screen"] = dialogue.transcript(game, parted)
        row.screens["Expected, in these or your own words"] = dialogue.transcript(
            case.right[0], parted
        )
    elif case.raises or (case.validator and not what):
        with tries.limited(SECONDS):
            shown = contrast(tries.call(lambda: repr(seen.value)).value or "?", "", 200)[0]
            said = tries.call(partial(case.complaint, seen.value)).value
        notes += [not_raised(seen, case.raises, shown)] if case.raises else []
        what = what or (
            f"{shown} instead of {' or '.join(case.raises)}"
            if case.raises
            else f"{shown} is wrong: {said}"
        )
    elif not what:
        with tries.limited(SECONDS):  # showing and comparing can run the student's code
            shown = tries.call(lambda: repr(seen.value)).value or "?"
            notes.append(
                tries.call(lambda: near_miss(seen.value, case.right[0], seen.texts[0])).value
            )
        what = " instead of ".join(contrast(shown, repr(case.right[0]), 200))
        row.results, row.inputs = (seen.value, case.right[0]), _inputs(case, tries)
    if seen.ending is Ending.UNWRITTEN and isinstance(tries.function, type):
        what = "a method is not attempted yet"
    if tries.kept:
        notes.append(
            f"A call changes {tries.kept}, so each call starts from what earlier ones left."
        )
    row.failure = what
    row.notes = [f"Required: {attempt.requirement}.", *filter(None, notes)]
    return row


def _too_slow(attempt: Attempt) -> Row:
    series, run = attempt.case.series, attempt.run
    assert series and run
    call = "\n".join(filter(None, [series.setup.strip(), attempt.case.code]))
    row = Row("practice case", call, "its steps grow too fast with n")
    row.notes = [f"Required: {attempt.requirement}.", run.told(series)]
    points = run.plot(series)
    longest = max((steps for _, steps, _ in points), default=1)
    lines = [f"{'n':>5} {'allowed':>8} {'yours':>9}"]
    lines += [f"{n:>5} {a:>8,} {s:>9,} {'█' * round(24 * s / longest)}" for n, s, a in points]
    lines[-1] += " or more" * run.is_cut
    row.screens = {"Steps, once the input is made": "\n".join(lines)} if points else {}
    return row


def _pasteable(case: Case, tries: Tries) -> str:
    """Put the setup above the case, unless the notebook has the names that it uses."""

    def is_there(name: str) -> bool:
        ours, theirs = tries.setup[name], tries.reach.notebook.get(name)
        if inspect.isfunction(ours):
            return getattr(theirs, "__name__", None) == ours.__name__
        return type(ours) is type(theirs) and bool(ours == theirs)

    names = {each.id for each in ast.walk(ast.parse(case.code)) if isinstance(each, ast.Name)}
    names -= {tries.practice.function, *tries.practice.uses}
    is_whole = all(map(is_there, names & tries.setup.keys()))
    return case.code if is_whole else f"{tries.practice.setup.strip()}\n{case.code}"


def _inputs(case: Case, tries: Tries) -> list[Any] | None:
    """Return the arguments of a case that is just one call."""
    match ast.parse(case.code).body:
        case [ast.Expr(ast.Call(ast.Name(name), keywords=[]))] if name == tries.practice.function:
            return [*eval(case.code, tries.setup | {name: lambda *inputs: inputs})]
    return None


def explain(row: Row, tries: Tries) -> None:
    """Add the real cause of a None, or what the exercise's author says of a wrong result."""
    if found := re.match(r"NameError: name '(\w+)'", row.failure):
        row.notes.append(
            f"If a cell above defines `{found[1]}`, run it. If not, check the spelling."
        )
    if not (row.failure and row.results):
        return
    cause = ""
    if row.results[0] is None:
        with suppress(OSError, TypeError, SyntaxError):  # it has no text
            cause = why_none(ast.parse(dedent(inspect.getsource(tries.reach.function))))
        row.notes = [n for n in row.notes if not (cause and n.startswith("Nothing was returned"))]
    elif tries.practice.explain and row.inputs is not None:
        names = dict(tries.names)  # it uses the student's other functions, which have passed
        exec(tries.practice.explain, names)
        with tries.limited(SECONDS):
            cause = tries.call(partial(names["explain"], *row.results, *row.inputs)).value
        row.notes = [n for n in row.notes if not (cause and " item" in n)]
    row.notes += [str(cause)] if cause else []
