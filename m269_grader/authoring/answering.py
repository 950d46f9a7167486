"""Putting the model answers into the stubs."""

import ast
import inspect
import re
import textwrap

from m269_coach.findings import stubs
from m269_grader.analysis import notebook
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
    """Return the text of an answer cell, with the model answer in place of its stub."""
    text, exercise = cell["source"], material.exercise
    if notebook.is_by_hand(cell):
        written = exercise.written.get(notebook.grade_id(cell))
        return textwrap.dedent(written.model).strip("\n") if written else text
    _, tree = parse(text)
    if not tree:
        raise BadCheck("it isn't valid Python")
    names = names_in(text)
    answers = [c.function for c in exercise.checks if c.function.__name__ in names.functions]
    tables = [table for table in exercise.tables if table.name in names.needs]
    if len(answers) + len(tables) != 1:
        raise BadCheck(
            f"it must hold the stub of one checked function or class, ending in {ENDING}"
        )
    if tables:
        return _with_model_table(text, tree, tables[0])
    stub = _stub_of(answers[0], tree)
    if isinstance(stub, ast.ClassDef):
        return _with_model_class(text, stub, answers[0], material)
    return _with_model_body(text, stub, answers[0], material)


def _stub_of(answer: Function, tree: ast.Module) -> ast.FunctionDef | ast.ClassDef:
    """Return a cell's last definition of the answer's name, which must be of the answer's kind."""
    name, is_class = answer.__name__, isinstance(answer, type)
    named = [node for node in tree.body if isinstance(node, DEFINITIONS) and node.name == name]
    if not named or isinstance(named[-1], ast.ClassDef) != is_class:
        kind = "class" if is_class else "def"
        raise BadCheck(f"it must hold the stub of {name} as a `{kind}`, as its answer is")
    return named[-1]


def _with_solution(
    text: str, replaced: tuple[int, int | None], solution: list[str], indent: str = ""
) -> str:
    """Return a cell's text with a slice of its lines replaced by an nbgrader solution region."""
    start, end = replaced
    lines = text.split("\n")
    region = "\n".join(["### BEGIN SOLUTION", *solution, "### END SOLUTION"])
    return "\n".join([*lines[:start], textwrap.indent(region, indent), *lines[end:]])


def _with_model_body(text: str, stub: ast.FunctionDef, answer: Function, material: Material) -> str:
    """Return a cell's text with the model answer's body in place of the stub's placeholder."""
    placeholder, start = _placeholder_in(stub, text.split("\n"))
    model = excerpt(answer, material.provided)
    parameters = ", ".join(inspect.signature(answer).parameters)
    used = names_in(f"def f({parameters}):\n{textwrap.indent(model.body, ' ')}").uses
    # Helpers go inside the function, so that they can't clash with the student's names.
    helpers = list(dict.fromkeys(model.helpers.values())) if used & model.helpers.keys() else []
    return _with_solution(
        text,
        replaced=(start, placeholder.end_lineno),
        solution=[*helpers, model.body],
        indent=" " * placeholder.col_offset,
    )


def _placeholder_in(stub: ast.FunctionDef, lines: list[str]) -> tuple[ast.stmt, int]:
    """Return the stub's placeholder statement, and the index of the line where the answer starts.

    The placeholder is the last statement, unless another is below `# YOUR CODE HERE`.
    """
    last = stub.body[-1]
    marked = [
        node
        for node in ast.walk(stub)
        if isinstance(node, ast.Raise | ast.Pass) and MARKER.fullmatch(lines[node.lineno - 2])
    ]
    if len(marked) > 1 or not (marked or stubs.ends_as_stub(stub)) or last.lineno == stub.lineno:
        raise BadCheck(f"it must hold the stub of {stub.name}, with one line that is {ENDING}")
    if marked:
        return marked[0], marked[0].lineno - 2  # the comment is replaced too
    if len(stub.body) == 1 and ast.get_docstring(stub) is not None:
        return last, last.end_lineno or 0  # the docstring stays
    return last, last.lineno - 1


def _with_model_class(text: str, stub: ast.ClassDef, answer: Function, material: Material) -> str:
    """Return a cell's text with the model answer's whole class in place of the stub."""
    methods = stubs.functions_in(stub)
    if not any(map(stubs.ends_as_stub, methods)):
        raise BadCheck(f"the stub of {stub.name} needs methods that end in {ENDING}")
    for method in methods:
        if not hasattr(answer, method.name):
            raise BadCheck(f"its stub has the method {method.name}, and the answer hasn't")
    model = excerpt(answer, material.provided).whole(stub.name)
    return _with_solution(text, replaced=span(stub), solution=[model])


def _with_model_table(text: str, tree: ast.Module, table: OwnTable) -> str:
    """Return a cell's text with the model test table in place of the one that students complete."""
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(table.name)]) | ast.AnnAssign(ast.Name(table.name)):
                rows = textwrap.indent(textwrap.dedent(table.model).strip("\n"), "    ")
                model = [f"{table.name} = [", rows, "]"]
                return _with_solution(text, replaced=span(node), solution=model)
    raise BadCheck(f"it must start the student's table, as in {table.name} = [...]")
