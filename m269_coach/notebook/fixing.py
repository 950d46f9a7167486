"""The search for a fix, in a live kernel. It has only the table and the practice cases."""

import ast
import builtins
import html
import linecache
import random
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from types import FunctionType
from typing import NamedTuple

from m269_coach.cases import at_small_sizes, is_only_data
from m269_coach.copying import Reach
from m269_coach.fixes import search
from m269_coach.fixes.bench import Snippet
from m269_coach.fixes.size import methods_at, places
from m269_coach.practice import PracticeRun
from m269_util import Case, Names, Report

SECONDS = 1.7  # a student is waiting, so here the clock counts too
MOST_DEFINITIONS = 3
MOST_CHARACTERS = 6000  # in a definition
LONGEST_ROW = 500  # characters. A longer row only confirms a fix
MARKED = '<span style="background:rgba(255,200,0,0.35);font-weight:bold">'


class NotebookFix(NamedTuple):
    """A definition that starts at `line` of its cell, before and after a fix."""

    name: str
    line: int
    before: str
    after: str = ""


def marked_lines(report: Report, run: PracticeRun, own: list[FunctionType]) -> str:
    """Return the HTML that marks where a fix is, but not what it is. With no fix, it is empty."""
    if not (fix := find(report, run, own)):
        return ""
    marked, lines = places(fix.before, fix.after), []
    for at, line in enumerate(fix.before.split("\n"), start=1):
        if any(abs(at - place) <= 2 for place in marked):
            text = html.escape(f"{at + fix.line - 1:>3}  {line}")
            lines.append(f"{MARKED}{text}</span>" if at in marked else text)
    numbers = ", ".join(str(place + fix.line - 1) for place in marked)
    noun = "line" if len(marked) == 1 else "lines"
    where = f"{noun} {numbers} of the cell of <code>{fix.name}</code>"
    if methods := methods_at(fix.before, marked):
        where += f", in <code>{'</code> and <code>'.join(methods)}</code>,"
    said = f"A small change at {where} is enough to pass these cases."
    if fix.after.count("\n") > fix.before.count("\n"):
        said += " Something is missing there."
    return said + "<pre>" + "\n".join(lines) + "</pre>"


def find(report: Report, run: PracticeRun, own: list[FunctionType]) -> NotebookFix | None:
    """Return a small change to one of these functions that passes the cases and the rows."""
    around = (definition for function in own for definition in _definition_around(function))
    if not (definitions := [*dict.fromkeys(around)][:MOST_DEFINITIONS]):
        return None
    task, state = _task(report, run, definitions), random.getstate()
    assert task.fill
    try:
        for start, texts in search.search(task):
            names: Names = {"__name__": "__main__"}
            task.fill(names)
            if texts:
                with run.limited(SECONDS):
                    run.caller.call(partial(exec, texts[-1], names))
                if report.passes(names[task.function]):
                    return definitions[start]._replace(after=texts[-1])
    finally:
        random.setstate(state)
    return None


def _task(report: Report, run: PracticeRun, definitions: list[NotebookFix]) -> search.Task:
    """Return what the search for a fix needs: the student's definitions to edit, and the cases.

    An edit must pass the practice cases, and those rows of the test table that can run without the
    notebook.
    """
    practice, notebook = run.practice, run.reach.notebook
    functions = [
        f for f in [*notebook.values()] if type(f) is FunctionType and f.__globals__ is notebook
    ]
    reaches = [run.reach, *(reach for reach in map(Reach, functions) if reach.is_pure)]

    def fill(names: Names) -> None:
        """Copy in the function, and any other that the student may have meant to call."""
        for reach in reaches:
            names[getattr(reach.function, "__name__", practice.function)] = reach.copy_into(names)

    snippets = tuple(Snippet(definition.before) for definition in definitions)
    by_requirement = groupby(practice.cases, key=lambda pair: pair[0])
    groups = [at_small_sizes(case for _, case in pairs) for _, pairs in by_requirement]
    rows = [case for case in report.cases if _stands_alone(case, practice.function)]
    return search.Task(
        function=practice.function,
        setup=practice.setup,
        cases=[*groups, rows],
        starts=[search.Start(snippets, at, d.before) for at, d in enumerate(definitions)],
        seconds=SECONDS,
        fill=fill,
        uses=practice.uses,
        forbid=practice.rules.forbid if practice.rules else (),
    )


def _definition_around(function: FunctionType) -> Iterator[NotebookFix]:
    """Yield the function or class, at the top level of its cell, that holds a function.

    Its text is what the search for a fix will edit, so a very long one is left out.
    """
    lines = linecache.getlines(function.__code__.co_filename)
    with suppress(SyntaxError):
        for node in ast.parse("".join(lines)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                first = min(part.lineno for part in [node, *node.decorator_list])
                text = "".join(lines[first - 1 : node.end_lineno]).rstrip()
                is_around = first <= function.__code__.co_firstlineno <= (node.end_lineno or 0)
                if is_around and len(text) < MOST_CHARACTERS:
                    yield NotebookFix(node.name, first, text)


def _stands_alone(case: Case, function: str) -> bool:
    """Tell whether a row's case is small, and needs nothing of the notebook but the function.

    The search for a fix tries only such rows on its edits, as it runs them apart from the notebook.
    """
    if not is_only_data(case) or len(repr([case.inputs, case.expected.value])) >= LONGEST_ROW:
        return False
    names = [node for node in ast.walk(ast.parse(case.code)) if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} <= {function, *assigned, *vars(builtins)}
