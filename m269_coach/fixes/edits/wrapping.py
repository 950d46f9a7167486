"""Variants that keep an expression and put something around it, such as `int(x)` or `x[1:]`."""

import ast
from collections.abc import Sequence

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, unique
from m269_coach.fixes.edits.variants import SEQUENCES, Variants

# What may be missing around a value of each type. `{}` is its text, and so is `{operand}`, but in
# brackets if it needs them.
WRAPPERS: dict[tuple[type, ...], list[str]] = {
    (int, float): ["-{operand}", "str({})", "[{}]", "int({})", "abs({})"],
    (str,): ["int({})", "int({}) - 1", "[{}]", "{operand}.lower()", "{operand}.split()"],
    (list, tuple, set): [
        "sorted({}, reverse=True)",
        "''.join({})",
        "[{}]",
        "({},)",
        "max({})",
        "dict({})",
    ],
    SEQUENCES: [
        "{operand}[0]",
        "{operand}[1]",
        "{operand}[-1]",
        "{operand}[1:]",
        "{operand}[:-1]",
        "{operand}[::-1]",
    ],
    (*SEQUENCES, set, dict): ["list({})", "tuple({})", "sorted({})", "len({})"],
    (dict,): ["{operand}.items()", "{operand}.values()", "dict({})"],
}
USUAL_ANYWHERE = ("int({})", "str({})", "len({})", "{operand}.lower()")
LOOP_WRAPPERS = ["range({})", "range(len({}))", "enumerate({})", "list({})", "str({})"]


def wrapped_variants(code: Definition, node: ast.expr) -> Variants:
    """Yield an expression with what a student may have left off it, such as `not` or `int()`.

    Each suits the expression's place and type, and is tried as a fix.
    """
    parent = code.parent[node]
    if code.is_called(node) or isinstance(parent, ast.Expr):
        return
    if getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ()):
        yield LIKELY, f"not {code.operand_text(node)}"
        if isinstance(node, ast.Name) and "None" in code.text:  # 0 is false too
            yield LIKELY, f"{node.id} is not None"
        if node.lineno in code.crashes:
            yield from _with_index_checked(code, node)
    if isinstance(node, ast.Compare):
        yield from _with_end_checked(code, node)
    if isinstance(node, ast.Compare | ast.BoolOp):
        return
    if getattr(parent, "iter", None) is node:
        for wrapper in LOOP_WRAPPERS:
            yield LIKELY, wrapper.format(code.text_of(node))
    if isinstance(parent, ast.Return) and isinstance(node, ast.Name | ast.Subscript):
        for name in (x for x in code.variables_of_type(*SEQUENCES) if x in code.parameters):
            yield UNLIKELY, f"{name}.index({code.text_of(node)})"  # an item, for its place
    yield from _wrapped_by_type(code, node)


def kept_in_range(code: Definition, node: ast.expr, literals: Sequence[str]) -> Variants:
    """Yield a number that goes round, or is offset by one of the code's larger constants."""
    parent, operand = code.parent[node], code.operand_text(node)
    if int not in code.types.get(code.text_of(node), ()):
        return
    match parent:
        case ast.Subscript(owner):
            yield POSSIBLE, f"{operand} % len({code.text_of(owner)})"
        case ast.Call() | ast.BinOp(op=ast.Mod()):
            for number in [each for each in literals if each.isdigit() and int(each) > 2][:3]:
                for sign in "%+-":
                    yield POSSIBLE, f"{operand} {sign} {number}"


def _with_index_checked(code: Definition, condition: ast.expr) -> Variants:
    """Yield a condition after a test that its index exists, as `i < len(xs) and xs[i] > 0`."""
    for part in ast.walk(condition):
        if isinstance(part, ast.Subscript) and not isinstance(part.slice, ast.Slice):
            owner, index = code.text_of(part.value), code.text_of(part.slice)
            for guard in (f"{index} < len({owner})", f"{index} in {owner}", owner):
                yield LIKELY, f"{guard} and {code.text_of(condition)}"


def _with_end_checked(code: Definition, comparison: ast.Compare) -> Variants:
    """Yield a comparison with `items[i - 1]` or `items[i + 1]` that spares `i` at an end."""
    for part in ast.walk(comparison):
        match part:
            case ast.Subscript(owner, ast.BinOp(ast.Name(index), sign, ast.Constant(1))):
                end = "0" if isinstance(sign, ast.Sub) else f"len({code.text_of(owner)}) - 1"
                yield POSSIBLE, f"{index} == {end} or {code.text_of(comparison)}"
                yield POSSIBLE, f"{index} != {end} and {code.text_of(comparison)}"


def _wrapped_by_type(code: Definition, node: ast.expr) -> Variants:
    """Yield an expression converted, indexed or offset, as the types that it held allow.

    Each is a guess at what the student meant, such as `int(x)`, `x[0]` or `x + 1` for `x`.
    """
    text, operand = code.text_of(node), code.operand_text(node)
    types = code.types.get(text, set())
    if isinstance(code.parent[node], ast.Return):
        tier = LIKELY
    elif types:
        tier = POSSIBLE
    else:
        tier = UNLIKELY
    # A wrong type is mostly fixed where the value is made. On a line that crashed, it ranks higher.
    is_made_here = isinstance(
        code.parent[node], ast.Return | ast.Assign | ast.For | ast.comprehension
    )
    for kinds, wrappers in WRAPPERS.items():
        if _may_be(types, kinds):
            for wrapper in (each for each in wrappers if not _is_no_use(code, text, each)):
                is_usual = is_made_here or wrapper in USUAL_ANYWHERE
                yield (tier if is_usual else UNLIKELY), wrapper.format(text, operand=operand)
    if _may_be(types, (int,)):
        # In `n - 2`, the 2 is edited instead.
        if not (_ends_in_a_number(node) or _ends_in_a_number(code.parent[node])):
            for sign in "+-":
                yield (LIKELY if types else tier), f"{text} {sign} 1"
        yield from _used_as_index(code, node, tier=POSSIBLE if types else UNLIKELY)
    if _may_be(types, SEQUENCES):
        for variable in code.variables_of_type(int):
            for index in (variable, f":{variable}", f"-{variable}:"):
                yield min(tier + 1, UNLIKELY), f"{operand}[{index}]"
    if is_made_here and text != "self" and any(kind.__module__ == "__main__" for kind in types):
        fields = [x for x in code.nodes if isinstance(x, ast.Attribute) and not code.is_called(x)]
        for name in unique(x.attr for x in fields if code.text_of(x.value) != "self"):
            yield tier, f"{operand}.{name}"  # a node, for its value or for the next one
    if types and _may_be(types, (dict,)):
        for variable in code.variables:
            yield UNLIKELY, f"{operand}[{variable}]"


def _is_no_use(code: Definition, text: str, wrapper: str) -> bool:
    """Tell whether a wrapper is a conversion that would fail, or do nothing, on what was seen."""
    types, values = code.types.get(text), code.values.get(text, ())
    if types == {str} and wrapper.startswith("int("):
        return not any(each.partition(" ")[2].strip("' -").isdigit() for each in values)
    return (types, wrapper) in [({int}, "int({})"), ({tuple}, "tuple({})")]


def _ends_in_a_number(node: ast.AST) -> bool:
    """Tell whether an expression is like `n - 2` or `n + 1`."""
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub(), ast.Constant(int())):
            return True
    return False


def _used_as_index(code: Definition, number: ast.expr, *, tier: int) -> Variants:
    """Yield fixes to try for a number that may be meant as an index: `items[i]` for `i`.

    In a call, it is also capped at each sequence's length, as in `min(i, len(items))`.
    """
    text = code.text_of(number)
    for sequence in code.variables_of_type(*SEQUENCES):
        yield tier, f"{sequence}[{text}]"
        if isinstance(code.parent[number], ast.Call):
            yield UNLIKELY, f"min({text}, len({sequence}))"


def _may_be(seen: set[type], wanted: tuple[type, ...]) -> bool:
    """Tell whether an expression was seen with a wanted type, or was never seen at all."""
    return not seen or any(issubclass(kind, wanted) for kind in seen)
