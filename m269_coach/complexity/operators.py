"""What operators cost, in steps of one item. An operator's `name` is that of its node."""

import operator
from collections import deque
from collections.abc import Callable
from typing import Any

from m269_coach.complexity import arrays
from m269_coach.complexity.sizes import SEQUENCES, SETS, TEXTS, deep_size, size, unless_short

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "MatMult": operator.matmul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitOr": operator.or_,
    "BitAnd": operator.and_,
    "BitXor": operator.xor,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **ARITHMETIC,
    **COMPARISONS,
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
    "Is": operator.is_,
    "IsNot": operator.is_not,
}


def position(length: int, index: Any) -> int:
    """Return the position from 0 to `length` that an index stands for, even a negative one."""
    if not hasattr(index, "__index__"):
        return 0
    place = operator.index(index)
    return min(max(place + length if place < 0 else place, 0), length)


def items_moved(owner: object, length: int, index: Any) -> int:
    """Return how many of a sequence's items make way for one that comes or goes at `index`."""
    before = position(length, index)
    after = length - before
    return min(before, after) if isinstance(owner, deque) else after


def operator_cost(name: str, first: object, second: object, result: object) -> int:
    """Return how many items an operator such as `+` goes through to make its result."""
    if items := arrays.operator_cost(name, first, second, result):
        return items
    if isinstance(first, TEXTS) and name == "Mod":
        return deep_size([first, second])
    if isinstance(result, SEQUENCES):
        return 0 if result is first or result is second else copying_cost(result)
    if not isinstance(result, set | frozenset | dict):
        return 0
    if name == "BitAnd":
        return _intersection_cost(first, second)
    if name == "Sub" and isinstance(first, set | frozenset) and isinstance(second, set | frozenset):
        return size(first)
    return size(first) + size(second)


def _intersection_cost(first: object, second: object) -> int:
    """Return the steps of `&`. It goes through the smaller set, but through all of a list."""
    lists = [operand for operand in (first, second) if not isinstance(operand, (*SETS, dict))]
    return size(lists[0]) if lists else min(size(first), size(second))


def update_cost(name: str, old: Any, new: Any, *, is_variable: bool) -> int:
    """Return how many items `old += new`, or the like, goes through.

    CPython extends a string in place only if the target `is_variable`, unlike `self.text`.
    """
    if items := arrays.operator_cost(name, old, new, None):
        return items
    if name == "Mult":
        return size(old) * new if type(new) is int else size(new)
    if name == "Mod":
        return deep_size([old, new]) if isinstance(old, TEXTS) else 0
    if name == "BitAnd":  # a set must let go of the items that it loses
        return size(old) if isinstance(old, set) else min(size(old), size(new))
    if name == "Sub":
        return size(old) if isinstance(old, frozenset) else min(size(old), size(new))
    if isinstance(old, tuple | bytes | frozenset) or (isinstance(old, str) and not is_variable):
        return size(old) + size(new)
    return copying_cost(new)


def copying_cost(items: object) -> int:
    """Return the steps of copying some items, which are none for a short text such as a word."""
    return unless_short(size(items)) if isinstance(items, str) else size(items)


def reading_cost(owner: Any, index: Any, result: Any) -> int:
    """Return the steps of `owner[index]` for a sequence: copying a slice, or reaching an item."""
    if type(index) is slice:
        return 0 if result is owner else size(result)
    return items_moved(owner, size(owner), index) if isinstance(owner, deque) else 0


def writing_cost(owner: Any, index: Any, size_before: int) -> int:
    """Return how many of a sequence's items an assignment or a `del` has just replaced or moved."""
    length = size(owner)
    if type(index) is not slice:
        is_replaced = length == size_before and not isinstance(owner, deque)
        return 0 if is_replaced else items_moved(owner, size_before, index)
    if length == size_before:
        return len(range(length)[index])
    changed = range(size_before)[index]  # all the items from its lowest on have moved
    start = min(changed[0], changed[-1]) if changed else index.indices(size_before)[0]
    return max(size_before, length) - start
