"""Which prints and asserts look as if they are only there for debugging.

They are skipped while steps are counted, so nothing in them costs anything. This module reads the
code, and `runs` tries it both ways to catch any others that the result depends on.
"""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from math import inf
from typing import TypeVar

from m269_coach.complexity.effects import (
    CONTAINER_CLASSES,
    Effects,
    bare_callee,
    container_changed_by,
    outside_prints,
    tried_for_assertions,
)

Node = TypeVar("Node", bound=ast.AST)
LOOPS = (ast.For, ast.While)


def debugging_in(tree: ast.AST, effects: Effects) -> dict[ast.AST, bool]:
    """Return a definition's asides that plainly do no real work, and whether each is for printing.

    An aside is a print, an assert, or a loop or a call that is there only for those.

    >>> code = "def f(items): print(max(items)); print(total := sum(items)); return total"
    >>> [ast.unparse(node) for node in debugging_in(ast.parse(code), Effects())]
    ['print(max(items))']
    """
    reports = [node for node in ast.walk(tree) if effects.reports(node)]
    asides = {node: effects.prints(node) for node in reports}
    functions = _all(ast.FunctionDef, tree) if reports else []
    for function in functions:
        own = [node for node in ast.walk(function) if node in reports]
        for loop in ast.walk(function):
            if served := _reports_served(loop, own, effects):
                asides[loop] = any(asides[report] for report in served)
    working: set[ast.AST] = set()
    for function in functions:
        own = [node for node in ast.walk(function) if node in asides]
        working.update(_working_asides(function, own, functions))
        tried = own if function.name in effects.tried else tried_for_assertions(function)
        working.update(node for node in tried if bare_callee(node) != "print")
    return {node: is_printing for node, is_printing in asides.items() if node not in working}


def _reports_served(loop: ast.AST, reports: list[ast.AST], effects: Effects) -> list[ast.AST]:
    """Return the prints and asserts that a harmless loop holds, or sets variables for."""
    if isinstance(loop, ast.ListComp):
        inner = [node for node in ast.walk(loop.elt) if node in reports]
        return inner if inner and effects.is_harmless(loop) else []
    if not isinstance(loop, LOOPS):
        return []
    inside, assigned = set(ast.walk(loop)), _assigned_in(loop)
    may_leave = _all(ast.Return, loop) or any(_all(ast.Break, part) for part in loop.orelse)
    is_endless = isinstance(loop, ast.While) and not assigned
    if may_leave or is_endless or not effects.is_harmless(loop):
        return []
    return [
        report
        for report in reports
        if report in inside or any(name.id in assigned for name in _all(ast.Name, report))
    ]


def _working_asides(
    function: ast.FunctionDef, asides: list[ast.AST], functions: list[ast.FunctionDef]
) -> Iterator[ast.AST]:
    """Yield those of a function's asides that do its work. It may call the other `functions`."""
    if not asides:
        return
    in_asides = {node for aside in asides for node in ast.walk(aside)}
    uses = _uses(function, in_asides)
    returned = sum((_uses(end, in_asides) for end in _all(ast.Return, function)), Counter[str]())
    # In `found = []; print(search(found)); return found`, only the print could fill `found`.
    unfilled = {name for name in _made_empty(function) if 0 < returned[name] == uses[name] - 1}
    # In `print(self.recount()); return self.total`, the print sets what is returned.
    setters = {
        helper.name
        for helper in functions
        if helper is not function and any(returned[name] for name in _shared_variables_set(helper))
    }
    for aside in asides:
        calls = _all(ast.Call, aside)
        if (
            any(uses[assignment.target.id] for assignment in _all(ast.NamedExpr, aside))
            or any(unfilled & _passed_on(call) for call in calls)
            or any(ast.unparse(call.func).removeprefix("self.") in setters for call in calls)
            or (
                any(_is_read_after(name, aside, function) for name in _assigned_in(aside))
                if isinstance(aside, LOOPS)
                else any(map(container_changed_by, calls))
            )
        ):
            yield aside


def _assigned_in(loop: ast.For | ast.While) -> set[str]:
    """Return the variables that a loop's statements assign to, and its own if it may `break`."""
    kinds = ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr
    assignments: list[ast.AST] = [node for node in ast.walk(loop) if isinstance(node, kinds)]
    if _all(ast.Break, loop):
        assignments += [inner.target for inner in _all(ast.For, loop)]
    names = [name for assignment in assignments for name in _all(ast.Name, assignment)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _is_read_after(variable: str, loop: ast.For | ast.While, function: ast.FunctionDef) -> bool:
    """Tell whether the value that a loop leaves in a variable may be used, except to be printed."""
    inside, end = set(ast.walk(loop)), _line_that_replaces(variable, loop, function)
    for node in ast.walk(function):
        if isinstance(node, ast.Global | ast.Nonlocal) and variable in node.names:
            return True
        # Any part of an outer loop, or of an inner function, may be run after it.
        is_outer_loop = isinstance(node, LOOPS) and loop in ast.walk(node)
        is_inner_function = isinstance(node, ast.FunctionDef | ast.Lambda) and node is not function
        if (is_outer_loop or is_inner_function) and _lines_that_read(variable, node, inside):
            return True
    return any(loop.lineno < line <= end for line in _lines_that_read(variable, function, inside))


def _line_that_replaces(variable: str, loop: ast.stmt, function: ast.FunctionDef) -> float:
    """Return the line at which the statements after a loop, in its block, set a variable anew."""
    blocks = (getattr(node, "body", None) for node in ast.walk(function))
    block = next((body for body in blocks if isinstance(body, list) and loop in body), [loop])
    for statement in block[block.index(loop) + 1 :]:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.For(ast.Name(name), value):
                if name == variable:
                    return value.end_lineno or inf
    return inf


def _lines_that_read(variable: str, tree: ast.AST, ignored: set[ast.AST]) -> list[int]:
    """Return where some code reads a variable, outside its prints, asserts and `ignored` nodes."""
    lines = []
    for node in outside_prints(tree):
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                if name == variable and node not in ignored:
                    lines.append(node.lineno)
    return lines


def _passed_on(call: ast.Call) -> set[str]:
    """Return the text of each of a call's arguments, unless it is of a built-in such as `len`."""
    if hasattr(builtins, bare_callee(call)):
        return set()
    return set(map(ast.unparse, [*call.args, *(keyword.value for keyword in call.keywords)]))


def _made_empty(function: ast.FunctionDef) -> set[str]:
    """Return the variables and attributes to which a function assigns an empty container."""
    return {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        for node in ast.walk(function)
        if isinstance(node, ast.Assign | ast.AnnAssign) and _is_empty_container(node.value)
    }


def _shared_variables_set(function: ast.FunctionDef) -> Iterator[str]:
    """Yield the attributes, and the variables of outer scopes, that a function assigns to."""
    for node in ast.walk(function):
        if isinstance(node, ast.Nonlocal | ast.Global):
            yield from node.names
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield ast.unparse(node)


def _is_empty_container(node: ast.expr | None) -> bool:
    """Tell whether an expression makes an empty container, as `[]` and `set()` do."""
    match node:
        case ast.List(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Call(args=[]):
            return bare_callee(node) in CONTAINER_CLASSES
    return False


def _uses(tree: ast.AST, ignored: set[ast.AST]) -> Counter[str]:
    """Count how often each variable or attribute occurs in a tree, outside the `ignored` nodes."""
    return Counter(
        ast.unparse(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute) and node not in ignored
    )


def _all(kind: type[Node], tree: ast.AST) -> list[Node]:
    """Return the nodes of one kind in a tree."""
    return [node for node in ast.walk(tree) if isinstance(node, kind)]
