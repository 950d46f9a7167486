"""How tightly an expression holds together, and so whether it needs brackets in a new place."""

import ast
from functools import lru_cache

# From the loosest to the tightest. An expression's precedence is its index here, or else:
_KINDS = (ast.Tuple, ast.NamedExpr, ast.Lambda, ast.IfExp, ast.BoolOp, ast.Compare, ast.BinOp)
SIGNED = len(_KINDS)  # such as `-x`
ATOMIC = SIGNED + 1  # such as a name or a call, which never needs brackets
LOOSEST = 0


@lru_cache(maxsize=4096)
def precedence(text: str) -> int:
    """Return how tightly an expression holds together, from LOOSEST to ATOMIC.

    >>> precedence("a or b") < precedence("a + b") < precedence("(a or b)") == ATOMIC
    True
    """
    if text.isidentifier() or text.isdigit():
        return ATOMIC
    try:
        node = ast.parse(f"(\n{text}\n)", mode="eval").body
    except SyntaxError:
        return ATOMIC
    if isinstance(node, ast.UnaryOp):
        return _KINDS.index(ast.BoolOp) if isinstance(node.op, ast.Not) else SIGNED
    if isinstance(node, ast.Tuple):  # without brackets of its own, it starts at ours, on line 1
        has_brackets = node.lineno > 1
    else:
        has_brackets = (node.lineno, node.col_offset) != (2, 0)
    if has_brackets or type(node) not in _KINDS:
        return ATOMIC
    return _KINDS.index(type(node))
