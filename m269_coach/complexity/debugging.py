"""Which prints and asserts look as if they are only there for debugging.

They are skipped while steps are counted, so nothing in them costs anything. This module reads the
code, and `runs` tries it both ways to catch any others that the result depends on.
"""

import ast
import builtins
from collections import Counter
from collections.abc import Container, Iterator, Set
from typing import NamedTuple

from m269_coach.complexity.arguments import passed_down_to_show, shown_beside_work
from m269_coach.complexity.containers import (
    INSIDE,
    container_changed_by,
    is_empty_container,
    name_updated_by,
    own_containers,
)
from m269_coach.complexity.effects import Effects
from m269_coach.complexity.syntax import bare_callee, nodes_of, stored_in
from m269_coach.complexity.variables import Variable

LOOPS = (ast.For, ast.While)
ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)


class Aside(NamedTuple):
    """What is known of a print or an assert, or of code that is there only for those."""

    is_for_printing: bool  # so it is work if printing is the task
    is_printing: bool  # it is a print or a loop of them, unlike an `if` that may pass one by
    is_doubtful: bool = False  # it may change something, or it serves an aside that may
    meddling: str = ""  # the text of a call by which it may


def debugging_in(tree: ast.AST, effects: Effects) -> dict[ast.AST, Aside]:
    """Return a definition's asides, but for those that plainly do real work.

    >>> code = "def f(items): print(max(items)); print(total := sum(items)); return total"
    >>> [ast.unparse(node) for node in debugging_in(ast.parse(code), Effects())]
    ['print(max(items))']
    """
    printing = {node: effects.prints(node) for node in ast.walk(tree) if effects.reports(node)}
    functions = nodes_of(ast.FunctionDef, tree) if printing else []
    for function in functions:
        own = own_containers(function)
        for candidate in _candidates(function, effects):
            served = _asides_served(candidate, function, printing, effects)
            if served and _is_harmless(candidate, own, effects):
                printing[candidate] = any(printing[aside] for aside in served)
    acted_on = {node for each in functions for node in effects.acted_on(each, printing)}
    idle = _without_working(printing.keys() - acted_on, functions, effects)
    meddling = {node: calls[0] for node in idle if (calls := effects.meddling_in(node))}
    sure = _without_working(idle - meddling.keys(), functions, effects) if meddling else idle
    # These are run whenever their loop is, since it might never end without them.
    in_loops = {
        node
        for loop in idle
        if isinstance(loop, LOOPS)
        for node in ast.walk(loop)
        if _is_serving(node, effects) and not isinstance(node, LOOPS)
    }
    prints = [call for call in nodes_of(ast.Call, tree) if bare_callee(call) == "print"]
    arguments = [
        *(part for call in {*prints} - acted_on for part in shown_beside_work(call, effects)),
        *(part for each in functions for part in passed_down_to_show(each, sure, effects)),
    ]
    return dict.fromkeys(arguments, Aside(is_for_printing=True, is_printing=False)) | {
        node: Aside(
            is_for_printing=printing[node],
            is_printing=printing[node] and not _is_for_a_print_to_come(node, effects),
            is_doubtful=node not in sure,
            meddling=ast.unparse(meddling[node]) if node in meddling else "",
        )
        for node in idle - in_loops
    }


def _is_serving(node: ast.AST, effects: Effects) -> bool:
    """Tell whether a node is a statement of a kind that may be there only for a print or assert."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return not (effects.reports(node) or effects.reports(node.value))
    return isinstance(node, (*LOOPS, ast.If, *ASSIGNMENTS))


def _is_for_a_print_to_come(node: ast.AST, effects: Effects) -> bool:
    """Tell whether an aside only leads up to a print, which may never be reached."""
    return _is_serving(node, effects) and not (isinstance(node, LOOPS) and effects.prints(node))


def _candidates(function: ast.FunctionDef, effects: Effects) -> list[ast.stmt | ast.ListComp]:
    """Return what may be there only for an aside. The last is first, as others may be for it."""
    statements = [node for node in nodes_of(ast.stmt, function) if _is_serving(node, effects)]
    nodes: list[ast.stmt | ast.ListComp] = [*statements, *nodes_of(ast.ListComp, function)]
    return sorted(nodes, key=lambda node: (node.lineno, node.col_offset), reverse=True)


def _asides_served(
    node: ast.AST, function: ast.FunctionDef, asides: Container[ast.AST], effects: Effects
) -> list[ast.AST]:
    """Return the asides that a candidate holds, or that read what it sets or fills."""
    held = [part for part in ast.walk(node) if part in asides]
    if isinstance(node, ast.ListComp):
        return held
    names = _assigned_in(node) | _filled_in(node, effects)
    variables = [Variable(name, function) for name in names]
    own = [part for part in ast.walk(function) if part in asides]
    readers = [aside for aside in own if any(each.is_read_in(aside) for each in variables)]
    return readers + (held if isinstance(node, (*LOOPS, ast.If)) else [])


def _is_harmless(candidate: ast.AST, own: Set[str], effects: Effects) -> bool:
    """Tell whether a candidate does nothing but set variables and fill its function's `own`."""
    updated = name_updated_by(candidate)
    if _jumps_out(candidate) or (updated and updated not in own):
        return False
    return effects.is_harmless(candidate, set() if isinstance(candidate, ast.ListComp) else own)


def _jumps_out(tree: ast.AST) -> bool:
    """Tell whether some code has a `return`, or a `break` or `continue` of a loop around it."""
    if isinstance(tree, LOOPS):
        return bool(nodes_of(ast.Return, tree)) or any(map(_jumps_out, tree.orelse))
    is_jump = isinstance(tree, ast.Return | ast.Break | ast.Continue)
    return is_jump or any(map(_jumps_out, ast.iter_child_nodes(tree)))


def _without_working(
    asides: Set[ast.AST], functions: list[ast.FunctionDef], effects: Effects
) -> Set[ast.AST]:
    """Return the asides that do no work. Once one is known to work, so is any that it relies on."""
    while working := {
        node for each in functions for node in _working(each, asides, functions, effects)
    }:
        asides = asides - working
    return asides


def _working(
    function: ast.FunctionDef,
    asides: Container[ast.AST],
    functions: list[ast.FunctionDef],
    effects: Effects,
) -> Iterator[ast.AST]:
    """Yield those of a function's asides that do its work. It may call the other `functions`."""
    own = [node for node in ast.walk(function) if node in asides]
    if not own:
        return
    in_asides = {node for aside in own for node in ast.walk(aside)}
    # These come first, since the tests below would overlook the variables that they use.
    statements = [aside for aside in own if _is_serving(aside, effects)]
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
    for aside in own:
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
    filled = _filled_in(statement, effects) - own_containers(statement)
    variables = [Variable(name, function, ignored) for name in _assigned_in(statement) | filled]
    # A container may have been given another name before it is filled.
    return any(
        each.is_read_after(statement) or (each.name in filled and each.is_read_in(function))
        for each in variables
    )


def _filled_in(statement: ast.AST, effects: Effects) -> set[str]:
    """Return the variables whose containers a statement may change, at any depth."""
    updated = {name_updated_by(statement)}
    return {name.removesuffix(INSIDE) for name in effects.changed_in(statement) | updated}


def _assigned_in(statement: ast.AST) -> set[str]:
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
