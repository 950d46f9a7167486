"""Variants of a constant: a nearby number, another string, or the same value as another type."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from m269_coach.fixes.edits.definition import LIKELY, POSSIBLE, UNLIKELY, Definition, Edit
from m269_coach.fixes.edits.variants import SEQUENCES, Variants

LONGEST_SYMBOL = 2  # characters. A longer string is a message, and isn't swapped for a symbol
MOST_CHOICES = 5  # characters in a string that may be a list of choices, as in `key in "123"`


def constant_variants(code: Definition, node: ast.Constant, literals: Sequence[str]) -> Variants:
    """Yield what a constant may have been meant to be, which includes some of the `literals`."""
    if retyped := _as_other_type(node.value):
        yield LIKELY, retyped
    if isinstance(node.value, bool):
        yield LIKELY, repr(not node.value)
    elif isinstance(node.value, int | float):
        yield LIKELY, repr(node.value + 1)
        yield LIKELY, repr(node.value - 1)
        yield from _other_numbers(code, node, literals)
    elif isinstance(node.value, str):
        yield from _other_strings(code, node, node.value, literals)
        yield from _string_as_code(code, node, node.value)


def _as_other_type(value: object) -> str:
    """Return the code for a whole number as a string, or for the value in a string, if any.

    >>> [_as_other_type(value) for value in (1, "1", "true", "one")]
    ["'1'", '1', 'True', '']
    """
    if type(value) is int:
        return repr(str(value))
    if isinstance(value, str):
        if value.capitalize() in ("True", "False", "None"):
            return value.capitalize()
        if re.fullmatch(r"-?[1-9]\d*|0", value):
            return value
    return ""


def _other_numbers(code: Definition, node: ast.Constant, literals: Sequence[str]) -> Variants:
    """Yield the numbers, variables and lengths that could stand in place of a number."""
    yield from ((LIKELY, name) for name in code.parameters if name not in {*code.uses, "self"})
    numbers = [literal for literal in literals if literal.lstrip("-")[:1].isdigit()]
    for number in ("0", "1", "-1", *numbers, *code.variables_of_type(int)):
        yield POSSIBLE, number
    if (text := code.text_of(node)).isdigit() and text.endswith("0") and text != "0":
        yield POSSIBLE, f"{text}0"  # its zeros may be miscounted
        yield POSSIBLE, text[:-1]
    sequences = code.variables_of_type(*SEQUENCES)
    for sequence in sequences:
        yield UNLIKELY, f"len({sequence})"
    if isinstance(code.parent[node], ast.Assign | ast.UnaryOp | ast.List):  # a bound on the data
        yield POSSIBLE, "float('inf')"
        yield POSSIBLE, "-float('inf')"
        for sequence in sequences:
            yield POSSIBLE, f"{sequence}[0]"


def _other_strings(
    code: Definition, node: ast.Constant, value: str, literals: Sequence[str]
) -> Variants:
    """Yield strings to try in place of one that the student may have got wrong.

    A short symbol, such as "X", is swapped for other symbols among the `literals`. A message is
    swapped for other messages, or gets the first word of one.
    """
    if code.text_of(code.parent[node]).startswith("input("):  # a prompt's wording isn't judged
        return
    is_symbol = len(value) <= LONGEST_SYMBOL
    strings = [literal for literal in literals if literal[0] in "'\""]
    alike = [string for string in strings if (len(string[1:-1]) <= LONGEST_SYMBOL) == is_symbol]
    for string in alike:
        yield (LIKELY if is_symbol else POSSIBLE), string
    if " " in value:
        for string in alike:
            if word := re.search("[A-Za-z]{3,}", string):
                yield LIKELY, re.sub("[A-Za-z]{2,}", word[0], code.text_of(node), count=1)


def _string_as_code(code: Definition, node: ast.Constant, value: str) -> Variants:
    """Yield what a student may have meant by a string: a variable, an f-string, or a tuple.

    Each is tried as a fix, as `total` for `"total"`, or `key in ("1", "2")` for `key in "12"`.
    """
    if value in code.variables:
        yield LIKELY, value
    if "{" in value:
        yield LIKELY, f"f{code.text_of(node)}"
    if isinstance(code.parent[node], ast.Compare) and 1 < len(value) <= MOST_CHOICES:
        yield LIKELY, repr(tuple(value))


def retype_everywhere(code: Definition) -> Iterator[Edit]:
    """Yield edits that change the type of all the constants that are used alike, as 1 to '1'."""
    by_use: dict[tuple[object, type], list[tuple[ast.AST, str]]] = defaultdict(list)
    for node in code.nodes:
        if isinstance(node, ast.Constant) and (new := _as_other_type(node.value)):
            parent_kind, old_type = type(code.parent[node]), type(node.value)
            by_use[parent_kind, old_type].append((node, new))
            if parent_kind is ast.Compare:
                by_use["compared", old_type].append((node, new))
            elif parent_kind in (ast.Return, ast.Assign, ast.IfExp):
                by_use["result", old_type].append((node, new))
    for replacements in by_use.values():
        yield Edit(LIKELY, code.replace_all(replacements))
