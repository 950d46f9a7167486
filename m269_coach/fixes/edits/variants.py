"""What the makers of variants share. A variant is a tier, and text to put in a node's place."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations

from m269_coach.fixes.edits.definition import Definition, unique

Variants = Iterator[tuple[int, str]]
SEQUENCES = (list, tuple, str, range)
EMPTY_CONTAINERS = ("[]", "{}", "set()", "''", "()")
EMPTY_VALUES = (*EMPTY_CONTAINERS, "0")
MOST_SWAPPED = 4  # parts of one node, since the pairs grow as their square


def confused_with(word: str, groups: list[list[str]]) -> list[str]:
    """Return the other words of each group that holds this one.

    >>> confused_with("*", [["+", "*"], ["and", "or"], ["*", "/"]])
    ['+', '/']
    """
    return unique(other for group in groups if word in group for other in group if other != word)


def with_parts_swapped(code: Definition, node: ast.AST, parts: Sequence[ast.AST]) -> Iterator[str]:
    """Yield a node's text with each two of its parts exchanged, such as `b - a` for `a - b`."""
    start, end = code.span(node)
    for first, second in combinations(parts[:MOST_SWAPPED], 2):
        first_start, first_end = code.span(first)
        second_start, second_end = code.span(second)
        before, after = code.text[start:first_start], code.text[second_end:end]
        between = code.text[first_end:second_start]
        yield before + code.text_of(second) + between + code.text_of(first) + after
