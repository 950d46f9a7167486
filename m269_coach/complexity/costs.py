"""What the built-in containers and the standard library cost, in steps of one item.

Arithmetic and hashing are one step. So is anything written in C that isn't listed here.
"""

import bisect
import copy
import functools
import heapq
import itertools
import math
import operator
import statistics
from array import array
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

SEQUENCES = (list, tuple, str, bytes, bytearray, deque, array)
SETS: tuple[type, ...] = (set, frozenset, type({}.keys()), type({}.items()))
VALUES: type = type({}.values())
CONTAINERS = (*SEQUENCES, *SETS, dict, range, VALUES)
Args = Sequence[Any]


class Price(NamedTuple):
    """What a call costs. A method's first argument is its owner."""

    # From the length that the first argument had, the arguments, and the result or else None.
    steps: Callable[[int, Args, Any], float] = lambda *_: 0
    reads: slice = slice(0)  # the arguments that it goes through, at a step for each item
    is_lazy: bool = False  # it may stop before their ends


def size(value: object) -> int:
    """Return the length of a built-in container, and 0 for anything else."""
    for kind in CONTAINERS:
        if isinstance(value, kind):
            return int(kind.__len__(value))  # type: ignore[attr-defined]
    return 0


def _sorting(count: int) -> float:
    return count * math.log2(count + 1)  # its worst case, whatever the order of these items


def _place(length: int, index: Any) -> int:
    return min(max(index + length if index < 0 else index, 0), length) if type(index) is int else 0


def moved(owner: object, length: int, index: Any) -> int:
    """Return how many items make way for one that comes or goes at `index`."""
    before = _place(length, index)
    return min(before, length - before) if isinstance(owner, deque) else length - before


def _found(length: int, args: Args, result: Any) -> int:
    start = _place(length, args[2]) if len(args) > 2 else 0
    end = _place(length, args[3]) if len(args) > 3 else length
    return (result if type(result) is int and result >= 0 else end) - start


def searched(owner: Any, item: Any) -> int:
    """Return how many items `item in owner` looks at."""
    if not issubclass(type(owner), (*SEQUENCES, VALUES)):
        return 0
    try:
        return int(
            owner.index(item) if isinstance(owner, str | bytes) else operator.indexOf(owner, item)
        )
    except (ValueError, TypeError):
        return size(owner)


def compared(first: Any, second: Any, *, for_equality: bool) -> int:
    """Return how many items it takes to compare two values."""
    shorter = min(size(first), size(second))
    if shorter < 4 or (for_equality and size(first) != size(second)):
        return 0
    if not isinstance(first, SEQUENCES):
        return 0 if isinstance(first, range) else shorter
    differences = itertools.compress(itertools.count(), map(operator.ne, first, second))
    return next(differences, shorter)


def combined(how: str, first: object, second: object, result: object) -> int:
    """Return the cost of an operator, by the name of its node."""
    if isinstance(result, SEQUENCES):
        return size(result)
    if how == "BitAnd":
        return min(size(first), size(second))
    return size(first) + size(second) * (how != "Sub")


def updated(how: str, old: Any, new: Any) -> int:
    """Return the cost of `old += new` or the like. `how` ends in Name if the target is a name."""
    is_copied = isinstance(old, tuple | bytes | frozenset) or (
        isinstance(old, str) and not how.endswith("Name")
    )
    if how.startswith("Mult"):
        return size(old) * new if type(new) is int else size(new)
    if how.startswith("BitAnd"):
        return min(size(old), size(new))
    return size(new) + size(old) * is_copied


def _summed(length: int, _: Args, result: Any) -> float:
    return size(result) * (length + 1) / 2  # a sum of lists copies all that it has, for each


FIRST, ALL, OTHERS = slice(1), slice(None), slice(1, None)
WHOLE = Price(lambda length, *_: length)
LOG = Price(lambda length, *_: length.bit_length())
READ = Price(reads=FIRST)
MADE = Price(lambda _, __, result: size(result))
INSORT = Price(lambda n, args, _: n.bit_length() + n - bisect.bisect_right(args[0], args[1]))
_FUNCTIONS: list[tuple[Price, list[Any]]] = [
    (Price(_summed, FIRST), [sum]),
    (READ, [min, max, list, tuple, set, frozenset, dict, deque, Counter, OrderedDict]),
    (READ, [math.fsum, math.prod, statistics.mean, statistics.fmean]),
    (Price(reads=slice(1, 2)), [functools.reduce, array, heapq.nsmallest, heapq.nlargest]),
    (Price(reads=FIRST, is_lazy=True), [any, all, enumerate, itertools.islice, itertools.groupby]),
    (Price(reads=OTHERS, is_lazy=True), [map, filter, itertools.dropwhile, itertools.filterfalse]),
    (Price(reads=ALL, is_lazy=True), [zip, itertools.compress, itertools.zip_longest]),
    (Price(reads=ALL), [itertools.product]),
    (READ, [itertools.permutations, itertools.combinations]),
    (Price(lambda _, __, result: _sorting(size(result))), [sorted]),
    (Price(lambda n, *_: _sorting(n)), [statistics.median, statistics.median_low]),
    (MADE, [bytes, bytearray, operator.concat, operator.add]),
    (Price(lambda n, args, _: 0 if n and isinstance(args[0], str) else n), [str, repr]),
    (WHOLE, [heapq.heapify, copy.copy, operator.countOf]),
    (LOG, [heapq.heappush, heapq.heappop, heapq.heapreplace, heapq.heappushpop]),
    (LOG, [bisect.bisect_left, bisect.bisect_right]),
    (INSORT, [bisect.insort_left, bisect.insort_right]),
    (Price(_found), [operator.indexOf]),
    (Price(lambda _, args, __: searched(*args)), [operator.contains]),
    (Price(lambda _, args, __: args[0]), [math.factorial]),
]
FUNCTIONS = {id(each): price for price, functions in _FUNCTIONS for each in functions}
_TEXT = "count split rsplit splitlines lower upper casefold title replace translate encode decode"
_METHODS: list[tuple[Any, str, Price]] = [
    (SEQUENCES, "index find", Price(_found)),
    (SEQUENCES, "__contains__", Price(lambda _, args, __: searched(*args))),
    (SEQUENCES, f"{_TEXT} copy reverse partition rpartition", WHOLE),
    ((str, bytes), "join", Price(lambda _, __, result: size(result), OTHERS)),
    (SEQUENCES, "extend extendleft", Price(reads=OTHERS)),
    (SEQUENCES, "remove", WHOLE),  # it looks at those before, and moves those after
    (SEQUENCES, "pop insert", Price(lambda n, a, _: moved(a[0], n, a[1] if a[1:] else -1))),
    (deque, "rotate", Price(lambda n, a, _: moved(a[0], n, a[1] % (n or 1) if a[1:] else 1))),
    (list, "sort", Price(lambda n, *_: _sorting(n))),
    (Counter, "most_common", Price(lambda n, args, _: n if args[1:] else _sorting(n))),
    (Counter, "total", WHOLE),
    ((set, dict), "update subtract difference_update issuperset", Price(reads=OTHERS)),
    ((set, frozenset, dict), "copy difference issubset", WHOLE),
    ((set, frozenset), "union symmetric_difference", Price(WHOLE.steps, OTHERS)),
    ((set, frozenset), "intersection", Price(lambda n, args, _: min(map(size, args)))),
    (type, "fromkeys", Price(reads=slice(1, 2))),
]
METHODS: dict[str, list[tuple[Any, Price]]] = {}
for _kinds, _names, _price in _METHODS:
    for _name in _names.split():
        METHODS.setdefault(_name, []).append((_kinds, _price))
