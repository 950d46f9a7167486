"""Code that may be debugging or may be work, for all that reading it shows.

Its steps are counted. If the student's code is too slow only for those, a person gives the mark.
"""

import ast
import re
from collections.abc import Iterable, Iterator

from m269_coach.complexity.effects import Effects
from m269_coach.complexity.syntax import ASSIGNMENTS, callee, nodes_of

COMMENTED_OUT = re.compile(r"#\s*(?:print\(|assert |for .* in (?=.*:))(.*)")


def suspects_in(tree: ast.AST, effects: Effects) -> set[ast.AST]:
    """Return the code in a definition that has an effect or a result, perhaps just for a print."""
    suspects = set[ast.AST]()
    for function in nodes_of(ast.FunctionDef, tree):
        suspects.update(node for node in ast.walk(function) if _is_suspect(node, effects))
        if function.name in effects.shown.results and function.name not in effects.reporters:
            suspects.update(_plain_results(function, effects))
    return suspects


def _is_suspect(node: ast.AST, effects: Effects) -> bool:
    """Tell whether a statement keeps a record, or calls a helper that prints and `refills`."""
    helpers = {*effects.shown.recorders, *(effects.refillers & effects.printers)}
    calls_helper = isinstance(node, ast.Expr) and callee(node.value) in helpers
    return calls_helper or effects.shown.is_record(node)


def _plain_results(function: ast.FunctionDef, effects: Effects) -> Iterator[ast.expr]:
    """Yield the values that a function returns, but for those that have an effect."""
    for end in nodes_of(ast.Return, function):
        if end.value and not effects.has_effect(end.value):
            yield end.value


def may_raise_on_purpose(aside: ast.AST, effects: Effects) -> bool:
    """Tell whether an assignment calls a function of the student's that has a `raise`.

    The call may be there to reject bad input, though its value is only printed.
    """
    called = set(map(callee, nodes_of(ast.Call, aside)))
    return isinstance(aside, ASSIGNMENTS) and bool(called & effects.rejecters)


def words_commented_out(lines: Iterable[str]) -> set[str]:
    """Return the words in the prints, asserts and loops that have been made into comments.

    >>> sorted(words_commented_out(["total = 0  # so far", "# print(total, n)"]))
    ['n', 'total']
    """
    arguments = [text for line in lines for text in COMMENTED_OUT.findall(line)]
    return set(re.findall(r"\w+", " ".join(arguments)))
