"""The search for a mend, in a live kernel. It has only the table and the practice cases."""

import ast
import html
import inspect
import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from types import FunctionType
from typing import Any, NamedTuple

from m269_coach import search
from m269_coach.cases import Case
from m269_coach.copying import Reach
from m269_coach.practice import Tries
from m269_coach.size import places
from m269_coach.trial import Statement
from m269_util import InPlace, Report

SECONDS = 1.7  # a student is waiting, so here the clock counts too
MOST_DEFINITIONS = 3
MARKED = '<span style="background:rgba(255,200,0,0.35);font-weight:bold">'


class Mend(NamedTuple):
    """A definition that starts at `line` of its cell, before and after."""

    name: str
    line: int
    before: str
    after: str


def find(report: Report, tries: Tries, own: list[FunctionType]) -> Mend | None:
    """Return a small change to one of these functions that passes the cases and the rows."""
    definitions, name = [], tries.practice.function
    for each in own[:MOST_DEFINITIONS]:
        with suppress(OSError, SyntaxError):
            lines, first = inspect.getsourcelines(each)
            text = "".join(lines).rstrip()
            if isinstance(ast.parse(text).body[0], ast.FunctionDef) and len(text) < 6000:
                definitions.append(Mend(each.__name__, first, text, ""))
    notebook = tries.reach.notebook
    functions = [
        f for f in [*notebook.values()] if type(f) is FunctionType and f.__globals__ is notebook
    ]
    reaches = [tries.reach, *(each for each in map(Reach, functions) if each.is_pure)]

    def fill(space: dict[str, Any]) -> None:  # with the functions that it may have meant, too
        for each in reaches:
            space[getattr(each.function, "__name__", name)] = each.copy_into(space)

    statements = tuple(Statement(each.before) for each in definitions)
    starts = [search.Start(statements, at, each.before) for at, each in enumerate(definitions)]
    groups = [[c for _, c in group] for _, group in groupby(tries.practice.cases, lambda x: x[0])]
    groups.append([*_rows(report, name)])
    task = search.Task(name, tries.practice.setup, groups, starts, seconds=SECONDS, fill=fill)
    state = random.getstate()
    try:
        for start, texts in search.search(task) if starts else []:
            space: dict[str, Any] = {"__name__": "__main__"}
            fill(space)
            with tries.limited(SECONDS):
                tries.call(lambda: exec(texts[-1], space))  # noqa: B023
            if texts and report.passes(space[name]):
                return definitions[start]._replace(after=texts[-1])
    finally:
        random.setstate(state)
    return None


def _rows(report: Report, name: str) -> Iterator[Case]:
    """Yield the table's small rows as cases. Any others only confirm a mend."""
    for _, *inputs, expected in report.table:
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError):  # it isn't plain data
            wanted = expected.value if isinstance(expected, InPlace) else expected
            if len(text := repr([inputs, wanted])) < 500 and ast.literal_eval(text):
                last = f"{name}(*inputs)" + "\ninputs[0]" * isinstance(expected, InPlace)
                yield Case(f"inputs = {inputs!r}\n{last}", (), [wanted])


def marked_lines(report: Report, tries: Tries, own: list[FunctionType]) -> str:
    """Return the HTML that marks where a mend is, but not what it is."""
    if not (mend := find(report, tries, own)):
        return ""
    marked, lines = places(mend.before, mend.after), []
    for at, line in enumerate(mend.before.split("\n"), start=1):
        if any(abs(at - each) <= 2 for each in marked):
            text = html.escape(f"{at + mend.line - 1:>3}  {line}")
            lines.append(f"{MARKED}{text}</span>" if at in marked else text)
    numbers = ", ".join(str(each + mend.line - 1) for each in marked)
    where = f"line{'s' * (len(marked) > 1)} {numbers} of the cell of <code>{mend.name}</code>"
    missing = " Something is missing there." * (mend.after.count("\n") > mend.before.count("\n"))
    code = "\n".join(lines)
    return f"A small change at {where} is enough to pass these cases.{missing}<pre>{code}</pre>"
