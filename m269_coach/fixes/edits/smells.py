"""Signs of a fault that need no run. An edit that removes one is worth keeping by itself."""

import ast
import builtins
from collections.abc import Collection
from typing import Any

from m269_coach.findings.evidence import variables_in
from m269_coach.fixes.edits.definition import is_jump

# Functions and methods that change nothing, so that a call is useless unless its result is kept.
PURE = ("sorted", "reversed", "list", "tuple", "int", "str", "lower", "upper", "strip", "split")


def smells(text: str, outside: Collection[str]) -> int:
    r"""Count the code with no effect, the undefined names and the variables with no use.

    The names that are defined `outside` the text count as defined.

    >>> smells("def f(word):\n    word.lower()\n    return wrd", outside=[])
    3
    """
    nodes = list(ast.walk(ast.parse(text)))
    bare_values = [node.value for node in nodes if isinstance(node, ast.Expr)]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    reads = [name for name in names if isinstance(name.ctx, ast.Load)]
    variables = variables_in(nodes)

    undefined = {name.id for name in reads}.difference(
        variables, _names_bound_by_headers(nodes), vars(builtins), outside
    )
    unused = variables - _names_used(nodes) - {"_"}
    pointless = sum(map(_has_no_effect, bare_values)) + sum(map(_is_pointless, nodes))
    return pointless + len(undefined) + len(unused) + _cut_off(nodes)


def abandons_work(before: str, after: str, helpers: Collection[str]) -> bool:
    r"""Tell whether a change stops using one of the `helpers`, or code or a variable that is left.

    >>> made = "def f(xs):\n    out = {}\n    for x in xs: out[x] = 1\n    return "
    >>> abandons_work(made + "out", made + "dict.fromkeys(xs, 0)", helpers=[])
    True
    """
    old, new = ([*ast.walk(ast.parse(text))] for text in (before, after))
    made = {n.id for n in new if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    is_unused = not (_names_used(old) - _names_used(new)).isdisjoint([*made, *helpers])
    return is_unused or _cut_off(new) > _cut_off(old)


def _cut_off(nodes: list[ast.AST]) -> int:
    """Count the blocks with statements that can't run, since they are below a jump."""
    blocks = [getattr(node, field, None) for node in nodes for field in ("body", "orelse")]
    return sum(any(map(is_jump, block[:-1])) for block in blocks if isinstance(block, list))


def _names_used(nodes: list[ast.AST]) -> set[str]:
    """Return the names that some code reads, other than to put an item into them."""
    filled = set[ast.AST]()
    for node in nodes:
        match node:
            case ast.Subscript(owner, _, ast.Store()) | ast.Expr(ast.Call(ast.Attribute(owner))):
                filled.add(owner)
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in filled)
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _is_pointless(node: ast.AST) -> bool:
    """Tell whether a node is something that nobody would write, such as `x * 1` or `x == x`."""
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub() | ast.Mult(), ast.Constant(0)):
            return True
        case ast.BinOp(_, ast.Mult() | ast.FloorDiv(), ast.Constant(1)):
            return True
        case ast.AugAssign(_, ast.Add() | ast.Sub(), ast.Constant(0)):
            return True
        case ast.BinOp(
            ast.Constant(int()) | ast.UnaryOp(_, ast.Constant()),
            ast.Add() | ast.Sub(),
            ast.Constant(),
        ):
            return True
        case ast.Compare(left, [_], [right]) | ast.Assign([left], right):
            return _are_same(left, right) or {type(left), type(right)} == {ast.Constant}
        case ast.Call(
            ast.Attribute(_, "choice"), [ast.List([left, right]) | ast.Tuple([left, right])]
        ):
            return _are_same(left, right)
        case ast.IfExp(_, left, right) | ast.BoolOp(_, [left, right]):
            return _are_same(left, right)
        case ast.If(test, [left], [right]) if isinstance(left, ast.Return | ast.Assign):
            return _are_same(left, right) or isinstance(test, ast.Constant)
        case ast.While(_, [ast.Break() | ast.Return()]):
            return True
        case ast.If(ast.Constant()) | ast.Raise(ast.Call(_, [ast.Call(ast.Name("int"))])):
            return True
    return False


def _are_same(left: ast.AST, right: ast.AST) -> bool:
    """Tell whether two nodes are written alike."""
    return _width(left) == _width(right) and ast.unparse(left) == ast.unparse(right)


def _width(node: Any) -> int:
    """Return how many columns a node takes, which tells most nodes apart quickly."""
    return int(node.end_col_offset - node.col_offset)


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
