"""Which prints and asserts look as if they are only there for debugging.

They are skipped while steps are counted, so nothing in them costs anything. This module reads the
code, and `runs` tries it both ways to catch any others that the result depends on.
"""

import ast
import builtins
from collections import Counter
from collections.abc import Container, Iterator
from typing import TypeVar

from m269_coach.complexity.effects import (
    CONTAINER_CLASSES,
    Effects,
    bare_callee,
    container_changed_by,
    containers_changed,
    own_containers,
    tried_for_assertions,
)
from m269_coach.complexity.variables import Variable

Node = TypeVar("Node", bound=ast.AST)
LOOPS = (ast.For, ast.While)
SERVING = (*LOOPS, ast.If, ast.Assign)  # these may be there only for a print or an assert


def debugging_in(tree: ast.AST, effects: Effects) -> dict[ast.AST, bool]:
    """Return a definition's asides that plainly do no real work, and whether each is for printing.

    An aside is a print, an assert, or a statement that is there only for those.

    >>> code = "def f(items): print(max(items)); print(total := sum(items)); return total"
    >>> [ast.unparse(node) for node in debugging_in(ast.parse(code), Effects())]
    ['print(max(items))']
    """
    asides = {node: effects.prints(node) for node in ast.walk(tree) if effects.reports(node)}
    functions = _all(ast.FunctionDef, tree) if asides else []
    for function in functions:
        for candidate in _candidates(function):
            if served := _asides_served(candidate, function, asides, effects):
                asides[candidate] = any(asides[aside] for aside in served)
    for function in functions:
        is_tried = function.name in effects.tried
        for node in ast.walk(function) if is_tried else tried_for_assertions(function):
            if bare_callee(node) != "print":
                asides.pop(node, None)
    # Once one is known to work, so is any other that it relies on.
    while working := {node for each in functions for node in _working(each, asides, functions)}:
        asides = {node: prints for node, prints in asides.items() if node not in working}
    # These are run whenever their loop is, since it might never end without them.
    loops = [node for node in asides if isinstance(node, LOOPS)]
    in_loops = {node for loop in loops for node in _assignments_and_ifs(loop)}
    return {node: prints for node, prints in asides.items() if node not in in_loops}


def _candidates(function: ast.FunctionDef) -> list[ast.stmt | ast.expr]:
    """Return what may be there only for an aside. The last is first, as others may be there for it.

    A statement in a `try`, such as `at = items.index(item)`, may be there for its error.
    """
    tried = {node for block in _all(ast.Try, function) for node in _assignments_and_ifs(block)}
    nodes = [node for node in ast.walk(function) if isinstance(node, (*SERVING, ast.ListComp))]
    return sorted({*nodes} - tried, key=lambda node: (node.lineno, node.col_offset), reverse=True)


def _assignments_and_ifs(tree: ast.AST) -> list[ast.stmt]:
    """Return the assignments and the `if` statements in a tree."""
    return [*_all(ast.Assign, tree), *_all(ast.If, tree)]


def _asides_served(
    node: ast.AST, function: ast.FunctionDef, asides: Container[ast.AST], effects: Effects
) -> list[ast.AST]:
    """Return the asides that a harmless statement holds, or sets variables for."""
    match node:
        case ast.ListComp(item):
            served = [part for part in ast.walk(item) if part in asides]
        case ast.For() | ast.While() | ast.If() if not _may_leave_or_last(node):
            served = [part for part in ast.walk(node) if part in asides]
            served += _readers_of(_assigned_in(node) | containers_changed(node), function, asides)
        case ast.Assign([ast.Name(name)]):
            served = _readers_of({name}, function, asides)
        case _:
            return []
    own = own_containers(function) if served and isinstance(node, (*LOOPS, ast.If)) else set()
    return served if served and effects.is_harmless(node, own) else []


def _may_leave_or_last(block: ast.For | ast.While | ast.If) -> bool:
    """Tell whether a block may jump out of itself, or is a loop that changes nothing to end by."""
    is_endless = isinstance(block, ast.While) and not _assigned_in(block) | containers_changed(
        block
    )
    return is_endless or _jumps_out(block)


def _jumps_out(tree: ast.AST) -> bool:
    """Tell whether some code has a `return`, or a `break` or `continue` of a loop around it."""
    if isinstance(tree, LOOPS):
        return bool(_all(ast.Return, tree)) or any(map(_jumps_out, tree.orelse))
    is_jump = isinstance(tree, ast.Return | ast.Break | ast.Continue)
    return is_jump or any(map(_jumps_out, ast.iter_child_nodes(tree)))


def _readers_of(
    names: set[str], function: ast.FunctionDef, asides: Container[ast.AST]
) -> list[ast.AST]:
    """Return those of a function's asides that read any of some variables."""
    own = [node for node in ast.walk(function) if node in asides]
    variables = [Variable(name, function) for name in names]
    return [aside for aside in own if any(each.is_read_in(aside) for each in variables)]


def _working(
    function: ast.FunctionDef, asides: Container[ast.AST], functions: list[ast.FunctionDef]
) -> Iterator[ast.AST]:
    """Yield those of a function's asides that do its work. It may call the other `functions`."""
    own = [node for node in ast.walk(function) if node in asides]
    if not own:
        return
    in_asides = {node for aside in own for node in ast.walk(aside)}
    # These come first, since the tests below would overlook the variables that they use.
    statements = [aside for aside in own if isinstance(aside, SERVING)]
    if relied_on := [each for each in statements if _is_relied_on(each, function, in_asides)]:
        yield from relied_on
        return
    unused = {node for aside in own if type(aside) is not ast.Assign for node in ast.walk(aside)}
    uses = _uses(function, unused)
    returned = sum((_uses(end, unused) for end in _all(ast.Return, function)), Counter[str]())
    # In `found = []; print(search(found)); return found`, only the print could fill `found`.
    unfilled = {name for name in _made_empty(function) if 0 < returned[name] == uses[name] - 1}
    # In `print(self.recount()); return self.total`, the print sets what is returned.
    setters = {
        helper.name
        for helper in functions
        if helper is not function and any(returned[name] for name in _shared_variables_set(helper))
    }
    for aside in own:
        calls = _all(ast.Call, aside)
        if (
            any(uses[assignment.target.id] for assignment in _all(ast.NamedExpr, aside))
            or any(unfilled & _passed_on(call) for call in calls)
            or any(ast.unparse(call.func).removeprefix("self.") in setters for call in calls)
            or (aside not in statements and any(map(container_changed_by, calls)))
        ):
            yield aside


def _is_relied_on(statement: ast.stmt, function: ast.FunctionDef, ignored: set[ast.AST]) -> bool:
    """Tell whether what a statement sets or fills may be used, other than by `ignored` nodes."""
    filled = containers_changed(statement) - own_containers(statement)
    variables = [Variable(name, function, ignored) for name in _assigned_in(statement) | filled]
    # A container may have been given another name before it is filled.
    return any(
        each.is_read_after(statement) or (each.name in filled and each.is_read_in(function))
        for each in variables
    )


def _assigned_in(statement: ast.stmt) -> set[str]:
    """Return the variables that a statement assigns to, with a loop's own if it may `break`."""
    kinds = ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr
    assignments: list[ast.AST] = [node for node in ast.walk(statement) if isinstance(node, kinds)]
    if _all(ast.Break, statement):
        assignments += [inner.target for inner in _all(ast.For, statement)]
    names = [name for assignment in assignments for name in _all(ast.Name, assignment)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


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
