"""Signs of a fault that need no run. An edit that removes one is worth keeping by itself."""

import ast
import builtins
from collections.abc import Collection

# Functions and methods that change nothing, so that a call is useless unless its result is kept.
PURE = ("sorted", "reversed", "list", "tuple", "int", "str", "lower", "upper", "strip", "split")


def smells(text: str, outside: Collection[str]) -> int:
    r"""Count the statements with no effect, the undefined names and the variables with no use.

    The names that are defined `outside` the text count as defined.

    >>> smells("def f(word):\n    word.lower()\n    return wrd", outside=[])
    3
    """
    nodes = list(ast.walk(ast.parse(text)))
    bare_values = [node.value for node in nodes if isinstance(node, ast.Expr)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    reads = [name for name in names if isinstance(name.ctx, ast.Load)]
    variables = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    variables |= {node.arg for node in nodes if isinstance(node, ast.arg)}

    undefined = {name.id for name in reads}.difference(
        variables, _names_bound_by_headers(nodes), vars(builtins), outside
    )
    # The statement `items.append(x)` only fills `items`, which is no use of it.
    owners = {
        getattr(call.func, "value", None) for call in bare_values if isinstance(call, ast.Call)
    }
    unused = variables - {name.id for name in reads if name not in owners}
    return sum(map(_has_no_effect, bare_values)) + len(undefined) + len(unused)


def _has_no_effect(value: ast.expr) -> bool:
    """Tell whether an expression that stands alone as a statement is there by mistake."""
    if isinstance(value, ast.Call):
        return (getattr(value.func, "id", None) or getattr(value.func, "attr", "")) in PURE
    return not isinstance(value, ast.Constant | ast.Yield)  # a constant may be a docstring


def _names_bound_by_headers(nodes: list[ast.AST]) -> set[str]:
    """Return the names that an `import`, a `def` or an `except ... as` binds."""
    return {
        str(getattr(node, "asname", None) or node.name)
        for node in nodes
        if isinstance(node, ast.alias | ast.FunctionDef | ast.ExceptHandler)
    }
