"""Which of a function's prints, asserts and the like its other code plainly relies on."""

import ast
import builtins
from collections import Counter
from collections.abc import Container, Iterator, Set

from m269_coach.complexity.containers import (
    INSIDE,
    container_changed_by,
    is_empty_container,
    name_updated_by,
    own_containers,
)
from m269_coach.complexity.effects import Effects
from m269_coach.complexity.syntax import ASSIGNMENTS, LOOPS, bare_callee, nodes_of, stored_in
from m269_coach.complexity.variables import Variable


def is_serving(node: ast.AST, effects: Effects) -> bool:
    """Tell whether a node is a statement of a kind that may be there only for a print or assert."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return not (effects.reports(node) or effects.reports(node.value))
    return isinstance(node, (*LOOPS, ast.If, ast.Try, *ASSIGNMENTS))


def without_working(
    asides: Set[ast.AST], tree: ast.AST, effects: Effects, *, spared: Set[ast.AST] = frozenset()
) -> Set[ast.AST]:
    """Return the asides that do no work. Once one is known to work, so is any that it relies on.

    Those that are `spared` are taken to do none.
    """
    functions = nodes_of(ast.FunctionDef, tree)
    while working := {
        node for each in functions for node in _working(each, asides, spared, functions, effects)
    }:
        asides = asides - working
    return asides


def _working(
    function: ast.FunctionDef,
    asides: Container[ast.AST],
    spared: Container[ast.AST],
    functions: list[ast.FunctionDef],
    effects: Effects,
) -> Iterator[ast.AST]:
    """Yield those of a function's asides that do its work. It may call the other `functions`."""
    inside = [node for node in ast.walk(function) if node in asides]
    if not inside:
        return
    in_asides = {node for aside in inside for node in ast.walk(aside)}
    tested = [aside for aside in inside if aside not in spared]
    # These come first, since the tests below would overlook the variables that they use.
    statements = [aside for aside in tested if is_serving(aside, effects)]
    relied_on = [each for each in statements if _is_relied_on(each, function, in_asides, effects)]
    if relied_on:
        yield from relied_on
        return
    uses = _uses(function, in_asides)
    ends = nodes_of(ast.Return, function)
    returned = sum((_uses(end, in_asides) for end in ends), Counter[str]())
    # In `found = []; print(search(found)); return found`, only the print could fill `found`.
    unfilled = {name for name in _made_empty(function) if 0 < returned[name] == uses[name] - 1}
    # In `print(self.recount()); return self.total`, the print sets what is returned.
    setters = {
        helper.name
        for helper in functions
        if helper is not function and any(returned[name] for name in _shared_variables_set(helper))
    }
    for aside in tested:
        calls = nodes_of(ast.Call, aside)
        if (
            any(uses[assignment.target.id] for assignment in nodes_of(ast.NamedExpr, aside))
            or any(unfilled & _passed_on(call) for call in calls)
            or any(ast.unparse(call.func).removeprefix("self.") in setters for call in calls)
            or (aside not in statements and any(map(container_changed_by, calls)))
        ):
            yield aside


def _is_relied_on(
    statement: ast.AST, function: ast.FunctionDef, ignored: set[ast.AST], effects: Effects
) -> bool:
    """Tell whether what a statement sets or fills may be used, other than by `ignored` nodes."""
    filled = variables_filled(statement, effects) - own_containers(statement)
    variables = [
        Variable(name, function, ignored) for name in variables_assigned(statement) | filled
    ]
    # A container may have been given another name before it is filled.
    return any(
        each.is_read_after(statement) or (each.name in filled and each.is_read_in(function))
        for each in variables
    )


def variables_filled(statement: ast.AST, effects: Effects) -> set[str]:
    """Return the variables whose containers a statement may change, at any depth."""
    updated = {name_updated_by(statement)}
    return {name.removesuffix(INSIDE) for name in effects.changed_in(statement) | updated}


def variables_assigned(statement: ast.AST) -> set[str]:
    """Return the variables that a statement assigns to, with a loop's own if it may `break`."""
    kinds = *ASSIGNMENTS, ast.NamedExpr
    assignments: list[ast.AST] = [node for node in ast.walk(statement) if isinstance(node, kinds)]
    if nodes_of(ast.Break, statement):
        assignments += [inner.target for inner in nodes_of(ast.For, statement)]
    return {name.id for assignment in assignments for name in stored_in(assignment)}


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
        if isinstance(node, ast.Assign | ast.AnnAssign) and is_empty_container(node.value)
    }


def _shared_variables_set(function: ast.FunctionDef) -> Iterator[str]:
    """Yield the attributes, and the variables of outer scopes, that a function assigns to."""
    for node in ast.walk(function):
        if isinstance(node, ast.Nonlocal | ast.Global):
            yield from node.names
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield ast.unparse(node)


def _uses(tree: ast.AST, ignored: set[ast.AST]) -> Counter[str]:
    """Count how often each variable or attribute occurs in a tree, outside the `ignored` nodes."""
    return Counter(
        ast.unparse(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Name | ast.Attribute) and node not in ignored
    )
