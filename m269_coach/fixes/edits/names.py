"""Variants of a name: another variable, function or method, or another spelling."""

import ast
import builtins
from collections.abc import Iterator
from difflib import get_close_matches
from types import FunctionType

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, Edit
from m269_coach.fixes.edits.variants import Variants, confused_with

MOST_SPELLINGS = 2  # that are tried for one unknown name
# Each group holds names that are typed in place of each other.
FUNCTIONS = [
    ["min", "max", "sum", "len"],
    ["sorted", "list", "tuple", "set", "reversed"],
    ["any", "all"],
    ["int", "float", "str", "round"],
    ["str", "repr"],
    ["range", "enumerate"],
]
METHODS = [
    ["append", "extend", "add", "update"],
    ["remove", "pop", "discard", "get"],
    ["get", "setdefault"],
    ["keys", "values", "items"],
    ["sort", "reverse"],
    ["index", "count", "find"],
    ["lower", "upper", "strip", "split"],
    ["startswith", "endswith"],
    ["isalpha", "isdigit", "isalnum"],
    ["log", "log2", "log10"],
    ["floor", "ceil"],
]


def name_variants(code: Definition, node: ast.Name) -> Variants:
    """Yield what one use of a function's or a variable's name may have been meant to be."""
    if code.is_called(node):
        return _other_functions(code, node)
    return _other_values(code, node)


def _other_functions(code: Definition, node: ast.Name) -> Variants:
    """Yield functions that a student may have meant to call instead, such as `max` for `min`.

    They are similar built-ins and, in place of a global, the other globals that the code uses.
    """
    for function in confused_with(node.id, FUNCTIONS):
        yield LIKELY, function
    if node.id in code.outside:
        for name in code.uses:
            if name in code.outside:
                yield POSSIBLE, name


def _other_values(code: Definition, node: ast.Name) -> Variants:
    """Yield what a student may have meant by one use of a variable, to try as fixes.

    That is another variable, a small number, or a call if the variable held a function.
    """
    types, is_read = code.types.get(node.id, set()), isinstance(node.ctx, ast.Load)
    for loop in code.enclosing(node):  # the whole, where its item is meant
        if (
            isinstance(loop, ast.For)
            and node is not loop.iter
            and code.text_of(loop.iter) == node.id
        ):
            yield LIKELY, code.operand_text(loop.target)
    for variable in code.variables:
        if variable != node.id:
            others = code.types.get(variable, set())
            if types and others and types.isdisjoint(others):
                yield UNLIKELY, variable
            else:
                yield (LIKELY if is_read and types and others else POSSIBLE), variable
    if is_read and int in types:
        for number in ("0", "1", "-1"):
            yield UNLIKELY, number
    if FunctionType in types:  # it was never called
        for argument in ["", *code.variables]:
            yield POSSIBLE, f"{node.id}({argument})"


def attribute_variants(code: Definition, node: ast.Attribute) -> Variants:
    """Yield what a student may have meant by `owner.name`, to try as fixes.

    That is a similar name or, if it isn't called, `owner.name()` or `len(owner)`.
    """
    owner = code.operand_text(node.value)
    types = code.types.get(code.text_of(node.value)) or (list, dict, str)
    known = [name for kind in sorted(types, key=str) for name in dir(kind) if name[0] != "_"]
    spellings = [] if node.attr in known else get_close_matches(node.attr, known, MOST_SPELLINGS)
    for name in [*spellings, *confused_with(node.attr, METHODS)]:
        yield LIKELY, f"{owner}.{name}"
    if not code.is_called(node):
        yield LIKELY, f"{code.text_of(node)}()"
        yield LIKELY, f"len({owner})"


def rename_everywhere(code: Definition) -> Iterator[Edit]:
    """Yield edits of every use of an undefined name, or of a variable that hides a function."""
    for name, uses in code.uses.items():
        as_value = [use for use in uses if not code.is_called(use)]
        if not code.is_defined(name):
            for meant in _meanings_of_undefined(code, name):
                yield Edit(LIKELY, code.replace_all((use, meant) for use in uses))
        elif name in code.variables and 0 < len(as_value) < len(uses):  # `sum = sum(items)`
            yield Edit(LIKELY, code.replace_all((use, f"{name}_") for use in as_value))


def _meanings_of_undefined(code: Definition, name: str) -> list[str]:
    """Return what an undefined name may stand for: a similar global, a variable, or a string."""
    by_lower_case = {known.lower(): known for known in [*vars(builtins), *sorted(code.outside)]}
    similar = get_close_matches(name.lower(), by_lower_case, MOST_SPELLINGS)
    return [*(by_lower_case[spelling] for spelling in similar), *code.variables, repr(name)]
