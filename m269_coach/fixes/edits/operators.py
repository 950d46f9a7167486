"""Variants of an operation: another operator, its operands in another order, or brackets."""

import ast
import re
from itertools import pairwise

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, Definition
from m269_coach.fixes.edits.variants import (
    EMPTY_CONTAINERS,
    Variants,
    confused_with,
    with_parts_swapped,
)

Operation = ast.Compare | ast.BinOp | ast.BoolOp | ast.AugAssign
# Each group holds operators that are typed in place of each other.
OPERATORS = [
    ["<", "<=", ">", ">=", "==", "!="],
    ["in", "not in"],
    ["==", "is", "in"],
    ["!=", "is not", "not in"],
    ["+", "-", "*"],
    ["/", "//", "%", "*"],
    ["and", "or", "&", "|"],
]
POWERS = {"^": ["**"], "**": ["*"]}  # these are confused in one direction only
NEVER_MEANT = ("&", "|")
_SIGN = re.compile(r"[^\s()\\]+( +(in|not)\b)?")  # the operator, in the text between two operands


def operation_variants(code: Definition, node: Operation) -> Variants:
    """Yield all that a comparison, a calculation, an `and`, an `or` or a `+=` may have meant."""
    operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    for left, right in pairwise(operands):
        yield from _with_other_operator(code, node, left, right)
    if isinstance(node, ast.AugAssign):
        target, value = code.text_of(node.target), code.operand_text(node.value)
        yield POSSIBLE, f"{target} = {value} + {target}"  # it adds at the wrong end
        if target in code.parameters and not code.types[target] <= {int, float, str}:
            sign = code.text[code.span(node.target)[1] : code.span(node.value)[0]].strip(" =(")
            yield LIKELY, f"{target} = {target} {sign} {value}"  # it changes the caller's
        return
    for swapped in with_parts_swapped(code, node, operands):
        yield LIKELY, swapped
    if isinstance(node, ast.Compare):
        yield from _as_test_of_length(code, node)
        yield from _with_ties_broken(code, node)
        if isinstance(node.ops[0], ast.In) and not hasattr(code.parent[node], "test"):
            yield POSSIBLE, f"{code.operand_text(operands[1])}.count({code.text_of(node.left)})"
        return
    for operand in operands:
        yield LIKELY, code.text_of(operand)
    if isinstance(node, ast.BoolOp):
        yield from _as_test_of_membership(code, node)
        yield from _with_or_first(code, node)
    yield from _regrouped(code, node, operands[0], operands[-1])


def _with_other_operator(
    code: Definition, node: Operation, left: ast.expr, right: ast.expr
) -> Variants:
    """Yield an operation with each similar operator between two of its operands."""
    gap_start, gap_end = code.span(left)[1], code.span(right)[0]
    sign = _SIGN.search(code.text, gap_start, gap_end)
    if not sign:
        return
    if isinstance(node, ast.AugAssign):
        others = ["=", *(f"{other}=" for other in confused_with(sign[0][:-1], OPERATORS))]
    else:
        others = confused_with(sign[0], OPERATORS) + POWERS.get(sign[0], [])
    start, end = code.span(node)
    for other in others:
        is_pointless = other.startswith(("*", "/", "%")) and code.text_of(right) == "1"
        if other not in NEVER_MEANT and not is_pointless:
            yield LIKELY, code.text[start : sign.start()] + other + code.text[sign.end() : end]


def _as_test_of_length(code: Definition, node: ast.Compare) -> Variants:
    """Yield `len(items) == 0` and its opposite for `items == []`, which an empty tuple fails."""
    if code.text_of(node.comparators[-1]) in EMPTY_CONTAINERS:
        for sign in ("==", ">"):
            yield LIKELY, f"len({code.text_of(node.left)}) {sign} 0"


def _with_ties_broken(code: Definition, node: ast.Compare) -> Variants:
    """Yield `(a[1], a[0]) < (b[1], b[0])` for `a[1] < b[1]`, and likewise the other way round."""
    match node:
        case ast.Compare(
            ast.Subscript(a, ast.Constant(0 | 1 as key)) as left,
            [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()],
            [ast.Subscript(b, ast.Constant(other)) as right],
        ) if key == other:
            sign = code.text[code.span(left)[1] : code.span(right)[0]]
            pairs = (f"({x}[{key}], {x}[{1 - key}])" for x in map(code.text_of, (a, b)))
            yield POSSIBLE, sign.join(pairs)


def _as_test_of_membership(code: Definition, node: ast.BoolOp) -> Variants:
    """Yield `x in (1, 2)` and its opposite for `x == 1 or 2`."""
    first, *others = node.values
    if isinstance(first, ast.Compare):
        items = ", ".join(map(code.text_of, [first.comparators[0], *others]))
        for sign in ("in", "not in"):
            yield LIKELY, f"{code.text_of(first.left)} {sign} ({items})"


def _with_or_first(code: Definition, node: ast.BoolOp) -> Variants:
    """Yield `(a or b) and c` for `a or b and c`, in which Python joins `b` and `c` first."""
    groups: list[list[str]] = [[]]
    for value in node.values:
        is_and = isinstance(value, ast.BoolOp) and isinstance(value.op, ast.And)
        first, *rest = map(code.text_of, value.values if is_and else [value])  # type: ignore[attr-defined]
        groups[-1].append(first)
        groups += [[text] for text in rest]
    if len(groups) > 1 and isinstance(node.op, ast.Or):
        texts = [group[0] if len(group) == 1 else f"({' or '.join(group)})" for group in groups]
        yield LIKELY, " and ".join(texts)


def _regrouped(code: Definition, node: ast.expr, first: ast.expr, last: ast.expr) -> Variants:
    """Yield an operation with brackets that change which operator applies first."""
    start, end = code.span(node)
    if isinstance(first, ast.BinOp) and code.span(first)[0] == start:  # a - (b + c)
        yield POSSIBLE, _with_brackets(code, node, first.right, last)
    is_bare = code.span(last)[1] == end
    while is_bare and isinstance(last, ast.BinOp):  # (a + b) // 2, and (f - 32) * 5 / 9
        yield LIKELY, _with_brackets(code, node, first, last.left)
        is_bare, last = code.span(last.left)[0] == code.span(last)[0], last.left


def _with_brackets(code: Definition, node: ast.AST, first: ast.AST, last: ast.AST) -> str:
    """Return a node's text, with brackets that open before `first` and close after `last`."""
    start, end = code.span(node)
    opening, closing = code.span(first)[0], code.span(last)[1]
    return f"{code.text[start:opening]}({code.text[opening:closing]}){code.text[closing:end]}"
