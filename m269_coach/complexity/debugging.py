"""Which prints and asserts look as if they are only there for debugging, with what serves them.

They are skipped while steps are counted, so nothing in them costs anything. This module reads the
code, and `runs` tries it both ways to catch any others that the result depends on.
"""

import ast
from collections.abc import Set
from typing import NamedTuple

from m269_coach.complexity.arguments import passed_down_to_show, shown_beside_work
from m269_coach.complexity.containers import name_updated_by, own_containers
from m269_coach.complexity.effects import Effects
from m269_coach.complexity.reliance import (
    is_serving,
    variables_assigned,
    variables_filled,
    without_working,
)
from m269_coach.complexity.suspects import may_raise_on_purpose, suspects_in
from m269_coach.complexity.syntax import LOOPS, bare_callee, nodes_of, stored_in
from m269_coach.complexity.variables import Variable

BLOCKS = (*LOOPS, ast.If, ast.Try)


class Aside(NamedTuple):
    """What is known of a print or an assert, or of code that is there only for those."""

    is_for_printing: bool  # so it is work if printing is the task
    is_printing: bool  # it is a print or a loop of them, unlike an `if` that may pass one by
    doubt: str = ""  # its code, or a call in it, if that may be work after all


def debugging_in(
    tree: ast.AST, effects: Effects, commented_out: Set[str] = frozenset()
) -> dict[ast.AST, Aside]:
    """Return a definition's asides, but for those that plainly do real work.

    `commented_out` has the words in its cell's prints and asserts that are now comments.

    >>> code = "def f(items): print(max(items)); print(total := sum(items)); return total"
    >>> [ast.unparse(node) for node in debugging_in(ast.parse(code), Effects())]
    ['print(max(items))']
    """
    functions, suspects = nodes_of(ast.FunctionDef, tree), suspects_in(tree, effects)
    # Each aside, and whether it `is_for_printing`.
    printing = {node: effects.prints(node) for node in ast.walk(tree) if effects.reports(node)}
    printing |= dict.fromkeys(suspects, True)
    leftovers = set[ast.AST]()
    for function in functions if printing or commented_out else []:
        leftovers |= _add_serving(function, printing, effects, commented_out)
    acted_on = {node for each in functions for node in effects.acted_on(each, printing)}
    idle = without_working(printing.keys() - acted_on, tree, effects, spared=suspects)
    doubts = _doubts(idle, suspects | leftovers, tree, effects)
    arguments = _shown_arguments(tree, idle - doubts.keys(), acted_on, effects)
    return dict.fromkeys(arguments, Aside(is_for_printing=True, is_printing=False)) | {
        node: Aside(
            is_for_printing=printing[node],
            is_printing=printing[node] and node not in suspects and _always_prints(node, effects),
            doubt=doubts.get(node, ""),
        )
        for node in idle - _run_with_their_loop(idle, effects)
    }


def _add_serving(
    function: ast.FunctionDef,
    printing: dict[ast.AST, bool],
    effects: Effects,
    commented_out: Set[str],
) -> set[ast.AST]:
    """Add what may be there only for a function's asides to `printing`, which has all the asides.

    Return those of the new ones that are only for a print which is `commented_out`.
    """
    own, leftovers = own_containers(function), set[ast.AST]()
    asides = {node for node in ast.walk(function) if node in printing}
    for candidate in _candidates(function, effects):
        served = _asides_served(candidate, function, asides, effects)
        names = {name.id for name in stored_in(candidate)} | variables_filled(candidate, effects)
        if (served or names & commented_out) and _is_harmless(candidate, own, effects):
            printing[candidate] = any(printing[aside] for aside in served)
            asides.add(candidate)
            if all(aside in leftovers for aside in served):
                leftovers.add(candidate)
    return leftovers


def _doubts(
    asides: Set[ast.AST], suspects: Set[ast.AST], tree: ast.AST, effects: Effects
) -> dict[ast.AST, str]:
    """Return the asides that may be work, or that serve one which may, with some code to quote."""
    functions = nodes_of(ast.FunctionDef, tree)
    caught = {node for each in functions for node in effects.caught_asserts(each, asides)}
    raising = {node for node in asides if may_raise_on_purpose(node, effects)}
    meddling = {node: calls[0] for node in asides if (calls := effects.meddling_in(node))}
    doubtful = asides & {*suspects, *caught, *raising, *meddling}
    sure = without_working(asides - doubtful, tree, effects) if doubtful else asides
    return {node: ast.unparse(meddling.get(node, node)).splitlines()[0] for node in asides - sure}


def _shown_arguments(
    tree: ast.AST, sure: Set[ast.AST], acted_on: Set[ast.AST], effects: Effects
) -> list[ast.expr]:
    """Return the arguments of working calls that are only printed, if only by the `sure` asides."""
    prints = {call for call in nodes_of(ast.Call, tree) if bare_callee(call) == "print"}
    functions = nodes_of(ast.FunctionDef, tree)
    return [
        *(part for call in prints - acted_on for part in shown_beside_work(call, effects)),
        *(part for each in functions for part in passed_down_to_show(each, sure, effects)),
    ]


def _run_with_their_loop(asides: Set[ast.AST], effects: Effects) -> set[ast.AST]:
    """Return the asides that are run whenever their loop is, as it might never end without them."""
    return {
        node
        for loop in asides
        if isinstance(loop, LOOPS)
        for node in ast.walk(loop)
        if is_serving(node, effects) and not isinstance(node, LOOPS)
    }


def _always_prints(node: ast.AST, effects: Effects) -> bool:
    """Tell whether an aside prints, and doesn't only lead up to a print that may not be reached."""
    return not is_serving(node, effects) or (isinstance(node, LOOPS) and effects.prints(node))


def _candidates(function: ast.FunctionDef, effects: Effects) -> list[ast.stmt | ast.ListComp]:
    """Return what may be there only for an aside. The last is first, as others may be for it."""
    statements = [node for node in nodes_of(ast.stmt, function) if is_serving(node, effects)]
    nodes: list[ast.stmt | ast.ListComp] = [*statements, *nodes_of(ast.ListComp, function)]
    return sorted(nodes, key=lambda node: (node.lineno, node.col_offset), reverse=True)


def _asides_served(
    node: ast.AST, function: ast.FunctionDef, asides: Set[ast.AST], effects: Effects
) -> list[ast.AST]:
    """Return the asides that a candidate holds, or that read what it sets or fills."""
    held = [part for part in ast.walk(node) if part in asides]
    if isinstance(node, ast.ListComp):
        return held
    names = variables_assigned(node) | variables_filled(node, effects)
    variables = [Variable(name, function) for name in names]
    readers = [aside for aside in asides if any(each.is_read_in(aside) for each in variables)]
    return readers + (held if isinstance(node, BLOCKS) else [])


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
