"""Signs of a fault that need no run. An edit that removes one is worth keeping by itself."""

import ast
import builtins
from collections.abc import Collection

PURE = ("sorted", "reversed", "list", "tuple", "int", "str", "lower", "upper", "strip", "split")


def smells(text: str, outside: Collection[str]) -> int:
    """Count the undefined names, the statements with no effect, and the variables with no use."""
    nodes = [*ast.walk(ast.parse(text))]
    bound, read, used, idle = set[str](), set[str](), set[str](), 0
    others: set[str] = set()
    changed: set[ast.AST] = set()  # the names that a statement only adds to
    for node in nodes:
        if isinstance(node, ast.Expr):
            called = getattr(node.value, "func", None)
            name = getattr(called, "id", None) or getattr(called, "attr", "")
            idle += name in PURE if called else not isinstance(node.value, ast.Constant | ast.Yield)
            changed.add(getattr(called, "value", node))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read.add(node.id)
            used.update([] if node in changed else [node.id])
        elif isinstance(node, ast.Name | ast.arg):
            bound.add(node.id if isinstance(node, ast.Name) else node.arg)
        elif isinstance(node, ast.alias | ast.FunctionDef | ast.ExceptHandler):
            others.add(str(getattr(node, "asname", None) or node.name))
    undefined = read - bound - others - vars(builtins).keys() - {*outside}
    return idle + len(undefined) + len(bound - used)
