"""The search for a fix, in a live kernel. It has only the table and the practice cases."""

import ast
import builtins
import html
import linecache
import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from types import FunctionType
from typing import Any, NamedTuple

from m269_coach.cases import Case, ordinary, taken_apart
from m269_coach.copying import Reach
from m269_coach.fixes import search
from m269_coach.fixes.bench import Statement
from m269_coach.fixes.size import methods_at, places
from m269_coach.practice import Tries
from m269_util import InPlace, Report

SECONDS = 1.7  # a student is waiting, so here the clock counts too
MOST_DEFINITIONS = 3
MARKED = '<span style="background:rgba(255,200,0,0.35);font-weight:bold">'


class Fix(NamedTuple):
    """A definition that starts at `line` of its cell, before and after."""

    name: str
    line: int
    before: str
    after: str


def find(report: Report, tries: Tries, own: list[FunctionType]) -> Fix | None:
    """Return a small change to one of these functions that passes the cases and the rows."""
    practice, name = tries.practice, tries.practice.function
    definitions = [*dict.fromkeys(one for each in own for one in _around(each))][:MOST_DEFINITIONS]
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
    groups = [ordinary([c for _, c in x]) for _, x in groupby(practice.cases, lambda x: x[0])]
    groups.append([*_rows(report, name)])
    task = search.Task(name, practice.setup, groups, starts, seconds=SECONDS, fill=fill)
    task = task._replace(uses=practice.uses, forbid=practice.rules.forbid if practice.rules else ())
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


def _around(function: FunctionType) -> Iterator[Fix]:
    """Yield the function or class, at the top level of its cell, that holds a function."""
    lines, line = (
        linecache.getlines(function.__code__.co_filename),
        function.__code__.co_firstlineno,
    )
    with suppress(SyntaxError):
        for node in ast.parse("".join(lines)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                first = min(each.lineno for each in [node, *node.decorator_list])
                text = "".join(lines[first - 1 : node.end_lineno]).rstrip()
                if first <= line <= (node.end_lineno or 0) and len(text) < 6000:
                    yield Fix(node.name, first, text, "")


def _rows(report: Report, name: str) -> Iterator[Case]:
    """Yield the table's small rows as cases. Any others only confirm a fix."""
    for row in report.table:
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError):  # it isn't plain data
            script, inputs, wanted, raises = taken_apart(row)
            if len(text := repr([inputs, wanted])) < 500 and ast.literal_eval(text):
                last = f"{name}(*inputs)" + "\ninputs[0]" * isinstance(row[-1], InPlace)
                code = script or f"inputs = {inputs!r}\n{last}"
                names = [each for each in ast.walk(ast.parse(code)) if isinstance(each, ast.Name)]
                known = {name, *vars(builtins), *(n.id for n in names if type(n.ctx) is ast.Store)}
                if all(each.id in known for each in names):
                    yield Case(code, (), [wanted], raises=raises)


def marked_lines(report: Report, tries: Tries, own: list[FunctionType]) -> str:
    """Return the HTML that marks where a fix is, but not what it is."""
    if not (fix := find(report, tries, own)):
        return ""
    marked, lines = places(fix.before, fix.after), []
    for at, line in enumerate(fix.before.split("\n"), start=1):
        if any(abs(at - each) <= 2 for each in marked):
            text = html.escape(f"{at + fix.line - 1:>3}  {line}")
            lines.append(f"{MARKED}{text}</span>" if at in marked else text)
    numbers = ", ".join(str(each + fix.line - 1) for each in marked)
    where = f"line{'s' * (len(marked) > 1)} {numbers} of the cell of <code>{fix.name}</code>"
    if methods := methods_at(fix.before, marked):
        where += f", in <code>{'</code> and <code>'.join(methods)}</code>,"
    missing = " Something is missing there." * (fix.after.count("\n") > fix.before.count("\n"))
    code = "\n".join(lines)
    return f"A small change at {where} is enough to pass these cases.{missing}<pre>{code}</pre>"
