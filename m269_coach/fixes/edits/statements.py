"""Edits of whole statements. Here one is changed, and `moving` and `adding` do the rest."""

import ast
import re
from collections.abc import Iterator, Sequence

from m269_coach.fixes.edits import adding, moving
from m269_coach.fixes.edits.definition import (
    LIKELY,
    LOOPS,
    POSSIBLE,
    UNLIKELY,
    Definition,
    Edit,
    is_jump,
)
from m269_coach.fixes.edits.variants import Variants
from m269_coach.fixes.size import MOST_NEW_LINES

LONGEST_MOVED = MOST_NEW_LINES + 1  # lines: a header, and a body as long as a fix


def edits(code: Definition, results: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits that change, drop, move or add a statement.

    The `results` are the texts of short values that the function should have returned.
    """
    for node in code.statements:
        if code.has_run(node):
            for tier, new in _statement_variants(code, node, results):
                yield Edit(tier, code.replace(node, new))
        if code.has_own_lines(node) and len(code.line_range(node)) <= LONGEST_MOVED:
            yield from moving.drop_or_move(code, node)
    for slot in filter(code.is_reached, code.slots):
        for tier, new in adding.new_statements(code, slot, results):
            yield Edit(tier, code.insert(slot, new))
    yield from adding.uncomment_lines(code)
    yield from moving.move_into_else(code)


def _statement_variants(code: Definition, node: ast.stmt, results: Sequence[str]) -> Variants:
    """Yield all that a statement may have been meant to be."""
    if is_jump(node) or isinstance(node, ast.Pass):
        yield from _other_jumps(code, node, results)
    match node:
        case ast.If() | ast.While():
            yield from _with_other_keyword(code, node)
        case ast.Return(value=ast.expr() as value):
            yield from _return_variants(code, node, value)
        case ast.Expr(value=value) if code.text_of(value).startswith("print"):
            yield from _print_as_return(code, value)
        case ast.Expr():
            yield from _with_value_used(code, node)
            yield from _guarded_by_membership(code, node)
        case ast.Assign():
            yield from _assignment_variants(code, node, node.targets[0])
            yield from _unshared(code, node)
            yield from _guarded_by_membership(code, node)
        case ast.AugAssign():
            yield from _assignment_variants(code, node, node.target)


def _is_in_loop(code: Definition, node: ast.stmt) -> bool:
    """Tell whether a statement is inside a `for` or a `while`."""
    return any(isinstance(outer, LOOPS) for outer in code.enclosing(code.parent[node]))


def _method_owner(code: Definition, value: ast.expr) -> str:
    """Return `items` for a call such as `items.sort()`, and '' for any other expression."""
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
        return code.text_of(value.func.value)
    return ""


def _other_jumps(code: Definition, node: ast.stmt, results: Sequence[str]) -> Variants:
    """Yield each `break`, `continue` and `return` that could stand in a statement's place."""
    if _is_in_loop(code, node):
        yield LIKELY, "break"
        yield LIKELY, "continue"
    for value in adding.values_to_return(code, results):
        yield (LIKELY if code.text_of(node) == "return" else POSSIBLE), f"return {value}"


def _with_other_keyword(code: Definition, node: ast.If | ast.While) -> Variants:
    """Yield an `if`, `elif` or `while` as each of the others, and a last `elif` as an `else`."""
    _, keyword, rest = re.split(r"\b", code.text_of(node), maxsplit=2)
    for other in ("if", "elif", "while"):
        if other != keyword:
            yield LIKELY, other + rest
    if keyword == "elif" and not node.orelse:
        after_condition = code.text[code.span(node.test)[1] : code.span(node)[1]]
        yield LIKELY, "else" + after_condition


def _return_variants(code: Definition, node: ast.Return, value: ast.expr) -> Variants:
    """Yield what a student may have meant by a `return`, to try as fixes.

    `return items.sort()` may be meant to give `items`. Or the function shouldn't end there, and the
    value is only to be computed or stored.
    """
    text = code.text_of(value)
    if owner := _method_owner(code, value):  # `return items.sort()`
        yield LIKELY, f"{text}\n{code.indent(node)}return {owner}"
    yield POSSIBLE, text
    if _is_in_loop(code, node):
        for variable in code.variables:
            yield POSSIBLE, f"{variable} = {text}"
        for variable in code.variables_of_type(list):
            yield POSSIBLE, f"{variable}.append({text})"


def _argument_texts(code: Definition, value: ast.expr) -> list[str]:
    """Return the text of each positional argument, if the expression is a call."""
    if isinstance(value, ast.Call):
        return [code.text_of(argument) for argument in value.args]
    return []


def _print_as_return(code: Definition, call: ast.expr) -> Variants:
    """Yield a `return` of all that a call prints, and then one of each of its arguments."""
    printed = _argument_texts(code, call)
    for value in [", ".join(printed), *printed]:
        yield LIKELY, f"return {value}"


def _with_value_used(code: Definition, node: ast.Expr) -> Variants:
    """Yield statements that return or store the value that a bare expression throws away."""
    value, text = node.value, code.text_of(node.value)
    yield LIKELY, f"return {text}"
    if isinstance(value, ast.Compare):
        yield LIKELY, code.text_of(node).replace("==", "=", 1)
    elif isinstance(value, ast.BinOp):
        yield LIKELY, f"{code.text_of(value.left)} = {text}"
    elif isinstance(value, ast.Call):
        owner, arguments = _method_owner(code, value), _argument_texts(code, value)
        for target in filter(None, [owner, *arguments[:1]]):
            yield LIKELY, f"{target} = {text}"
        for variable in code.variables:
            yield POSSIBLE, f"{variable} = {text}"
        if text.startswith(f"{owner}.append(") and arguments:
            yield from _other_ways_to_append(owner, arguments[0])


def _other_ways_to_append(owner: str, item: str) -> Variants:
    """Yield `owner.append(item)` as it is done to a string, to a tuple, or at the front."""
    yield POSSIBLE, f"{owner} += {item}"
    yield POSSIBLE, f"{owner} += ({item},)"
    yield POSSIBLE, f"{owner}.insert(0, {item})"


def _assignment_variants(
    code: Definition, node: ast.Assign | ast.AugAssign, target_node: ast.expr
) -> Variants:
    """Yield an assignment as an update, in reverse, as a `return`, in place, or as a swap.

    Each is a guess at what the student meant, to be tried as a fix.
    """
    target, value = code.text_of(target_node), code.text_of(node.value)
    for sign in ("+=", "-="):
        yield LIKELY, f"{target} {sign} {value.removeprefix('+')}"  # `count =+ 1`
    if isinstance(node.value, ast.Name | ast.Subscript | ast.Attribute | ast.Tuple):
        yield POSSIBLE, f"{value} = {target}"
    yield POSSIBLE, f"return {value}"
    yield POSSIBLE, f"{target}.append({value})"
    if isinstance(node.value, ast.Call):  # `items = items.sort()`
        yield LIKELY, value
    match node.value:  # it drops every copy of an item, and not just one
        case ast.ListComp(_, [ast.comprehension(ifs=[ast.Compare(_, [ast.NotEq()], [item])])]):
            yield POSSIBLE, f"{target}.remove({code.text_of(item)})"
    if isinstance(node, ast.Assign):
        yield POSSIBLE, f"{target}[:] = {value}"
        if isinstance(node.value, ast.Subscript):
            yield POSSIBLE, f"{target}, {value} = {value}, {target}"


def _unshared(code: Definition, node: ast.Assign) -> Variants:
    """Yield `a = b = []` or `rows = [[0]] * n`, with a collection of its own for each."""
    targets = [*map(code.text_of, node.targets)]
    match node.value:
        case ast.List() | ast.Dict() | ast.Call() if targets[1:]:
            values = [code.text_of(node.value)] * len(targets)
            yield LIKELY, f"{', '.join(targets)} = {', '.join(values)}"
        case ast.BinOp(ast.List([ast.List() | ast.Dict() | ast.BinOp() as item]), ast.Mult(), n):
            yield LIKELY, f"{targets[0]} = [{code.text_of(item)} for _ in range({code.text_of(n)})]"


def _guarded_by_membership(code: Definition, node: ast.stmt) -> Variants:
    """Yield a statement under an `if` that tests whether its key or item is there already.

    Each is a guess at a check that the student forgot, to be tried as a fix.
    """
    if not code.has_own_lines(node):
        return
    text = code.text_of(node)
    for part in ast.walk(node):
        if isinstance(part, ast.Subscript):
            key, owner = code.text_of(part.slice), code.text_of(part.value)
            if dict in code.types.get(owner, ()):
                yield UNLIKELY, f"if {key} not in {owner}: {text}"
        elif isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute) and part.args:
            item, owner = code.text_of(part.args[0]), code.text_of(part.func.value)
            for sign in ("in", "not in"):
                yield UNLIKELY, f"if {item} {sign} {owner}: {text}"
