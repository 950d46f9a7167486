"""Putting the reference answers into the stubs."""

import ast
import inspect
import re
import textwrap

from m269_grader.analysis import notebook, stubs
from m269_grader.analysis.names import names_in, parse, span
from m269_grader.analysis.notebook import Cell
from m269_grader.analysis.statements import DEFINITIONS
from m269_grader.authoring.excerpt import excerpt
from m269_grader.authoring.exercises import Material
from m269_grader.course.errors import BadCheck
from solutions.exercise import Function, OwnTable

MARKER = re.compile(r"\s*# YOUR CODE HERE\s*")
ENDING = "`raise NotImplementedError()` or `pass`"


def answered(cell: Cell, material: Material) -> str:
    """Return the text of an answer cell, with its reference answers in it."""
    text, exercise, names = cell["source"], material.exercise, names_in(cell["source"])
    if notebook.is_by_hand(cell):
        written = exercise.written.get(notebook.grade_id(cell))
        return textwrap.dedent(written.model).strip("\n") if written else text
    answers = [c.function for c in exercise.checks if c.function.__name__ in names.functions]
    tables = [each for each in exercise.tables if each.name in names.needs]
    if not parse(text)[1]:
        raise BadCheck("it isn't valid Python")
    if len(answers) + len(tables) != 1:
        raise BadCheck(
            f"it must hold the stub of one checked function or class, ending in {ENDING}"
        )
    if tables:
        return _with_rows(text, tables[0])
    node = [n for n in _body(text) if isinstance(n, DEFINITIONS) and n.name == answers[0].__name__]
    if not node or isinstance(node[-1], ast.ClassDef) != isinstance(answers[0], type):
        kind = "class" if isinstance(answers[0], type) else "def"
        raise BadCheck(
            f"it must hold the stub of {answers[0].__name__} as a `{kind}`, as its answer is"
        )
    if isinstance(node[-1], ast.ClassDef):
        return _with_class(text, node[-1], answers[0], material)
    return _with_body(text, node[-1], answers[0], material)


def _body(text: str) -> list[ast.stmt]:
    tree = parse(text)[1]
    return tree.body if tree else []


def _put(text: str, start: int, end: int | None, parts: list[str], indent: str = "") -> str:
    lines, region = text.split("\n"), "\n".join(["### BEGIN SOLUTION", *parts, "### END SOLUTION"])
    return "\n".join([*lines[:start], textwrap.indent(region, indent), *lines[end:]])


def _with_body(text: str, stub: ast.FunctionDef, answer: Function, material: Material) -> str:
    lines, last = text.split("\n"), stub.body[-1]
    # Given lines may follow the stub's own, if that has its comment.
    marked = [n for n in ast.walk(stub) if isinstance(n, ast.Raise | ast.Pass)]
    marked = [n for n in marked if MARKER.fullmatch(lines[n.lineno - 2])]
    if len(marked) > 1 or not (marked or stubs.ends_as_stub(stub)) or last.lineno == stub.lineno:
        raise BadCheck(f"it must hold the stub of {stub.name}, with one line that is {ENDING}")
    own, last = excerpt(answer, material.provided), [*marked, last][0]
    # Helpers go inside the function, so that they can't clash with the student's names.
    parameters = ", ".join(inspect.signature(answer).parameters)
    used = names_in(f"def f({parameters}):\n{textwrap.indent(own.body, ' ')}").uses
    helpers = list(dict.fromkeys(own.helpers.values())) if used & own.helpers.keys() else []
    is_docstring = len(stub.body) == 1 and ast.get_docstring(stub) is not None
    start = (last.end_lineno or 0) if is_docstring else last.lineno - 1 - bool(marked)
    return _put(text, start, last.end_lineno, [*helpers, own.body], " " * last.col_offset)


def _with_class(text: str, stub: ast.ClassDef, answer: Function, material: Material) -> str:
    methods = stubs.functions_in(stub)
    if not any(map(stubs.ends_as_stub, methods)):
        raise BadCheck(f"the stub of {stub.name} needs methods that end in {ENDING}")
    for method in methods:
        if not hasattr(answer, method.name):
            raise BadCheck(f"its stub has the method {method.name}, and the answer hasn't")
    own = excerpt(answer, material.provided)
    return _put(text, *span(stub), [own.whole(stub.name)])


def _with_rows(text: str, table: OwnTable) -> str:
    for node in _body(text):
        match node:
            case ast.Assign([ast.Name(table.name)]) | ast.AnnAssign(ast.Name(table.name)):
                rows = textwrap.indent(textwrap.dedent(table.model).strip("\n"), "    ")
                return _put(text, *span(node), [f"{table.name} = [", rows, "]"])
    raise BadCheck(f"it must start the student's table, as in {table.name} = [...]")
