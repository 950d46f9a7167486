"""What the built-in containers and the standard library cost, in steps of one item.

Arithmetic and hashing are one step. So is anything written in C that isn't listed here.
To price another function or method, add it to one of the two tables at the end.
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
FEWEST_COMPARED = 4  # items. Comparing shorter values, such as pairs, is part of one step
Args = Sequence[Any]


class Price(NamedTuple):
    """What a call costs. A method's first argument is its owner.

    `steps` is given the length that the first argument had before the call, the arguments, and
    the result, which is None after an error. Taking the first of five items moves them all:

    >>> [(kinds, price)] = METHODS["pop"]
    >>> price.steps(5, [["b", "c", "d", "e"], 0], "a")
    5
    """

    steps: Callable[[int, Args, Any], float] = lambda *_: 0
    reads: slice = slice(0)  # the arguments that it goes through, at a step for each item
    is_lazy: bool = False  # it may stop before their ends


def size(value: object) -> int:
    """Return the length of a built-in container, and 0 for anything else."""
    for kind in CONTAINERS:
        if isinstance(value, kind):  # a subclass's own __len__ would be the student's code
            return int(kind.__len__(value))  # type: ignore[attr-defined]
    return 0


def _position(length: int, index: Any) -> int:
    """Return the position from 0 to `length` that an index stands for, even a negative one."""
    if type(index) is not int:
        return 0
    if index < 0:
        index += length
    return min(max(index, 0), length)


# The costs of operators. An operator's `name` is that of its node, such as "Add".


def items_moved(owner: object, length: int, index: Any) -> int:
    """Return how many of a sequence's items make way for one that comes or goes at `index`."""
    before = _position(length, index)
    after = length - before
    return min(before, after) if isinstance(owner, deque) else after


def search_cost(owner: Any, item: Any) -> int:
    """Return how many items `item in owner` looks at."""
    if not issubclass(type(owner), (*SEQUENCES, VALUES)):
        return 0
    try:
        if isinstance(owner, str | bytes):
            return int(owner.index(item))
        return operator.indexOf(owner, item)
    except (ValueError, TypeError):
        return size(owner)


def comparison_cost(first: Any, second: Any, *, for_equality: bool) -> int:
    """Return how many items it takes to compare two values."""
    shorter = min(size(first), size(second))
    if shorter < FEWEST_COMPARED or (for_equality and size(first) != size(second)):
        return 0
    if not isinstance(first, SEQUENCES):
        return 0 if isinstance(first, range) else shorter
    differing_positions = itertools.compress(itertools.count(), map(operator.ne, first, second))
    return next(differing_positions, shorter)


def operator_cost(name: str, first: object, second: object, result: object) -> int:
    """Return how many items an operator goes through to make a new sequence, set or dictionary."""
    if isinstance(result, SEQUENCES):
        return size(result)
    if name == "BitAnd":
        return min(size(first), size(second))
    if name == "Sub":
        return size(first)
    return size(first) + size(second)


def update_cost(name: str, old: Any, new: Any, *, is_variable: bool) -> int:
    """Return how many items `old += new`, or the like, goes through.

    CPython extends a string in place only if the target `is_variable`, unlike `self.text`.
    """
    if name == "Mult":
        return size(old) * new if type(new) is int else size(new)
    if name == "BitAnd":
        return min(size(old), size(new))
    if isinstance(old, tuple | bytes | frozenset) or (isinstance(old, str) and not is_variable):
        return size(old) + size(new)
    return size(new)


# The costs of calls. Each is the `steps` of a Price.


def _one_pass(length: int, _args: Args, _result: Any) -> int:
    """Return a step for each item of a call's first argument."""
    return length


def _halvings(length: int, _args: Args, _result: Any) -> int:
    """Return the steps of a binary search, or of a walk from a heap's root to a leaf."""
    return length.bit_length()


def _size_of_result(_length: int, _args: Args, result: Any) -> int:
    """Return a step for each item of what a call made."""
    return size(result)


def _sort_cost(length: int, _args: Args, _result: Any) -> float:
    """Return the steps of sorting so many items in the worst case, whatever their order."""
    return length * math.log2(length + 1)


def _sorted_cost(_length: int, args: Args, result: Any) -> float:
    """Return the steps of `sorted`, by the size of its result, as an iterator has no length."""
    return _sort_cost(size(result), args, result)


def _sum_cost(length: int, _args: Args, result: Any) -> float:
    """Return the items that a `sum` of lists copies: all that it has so far, for each list."""
    return size(result) * (length + 1) / 2


def _str_cost(length: int, args: Args, _result: Any) -> int:
    """Return the steps of turning a container into text, which are none if it is text already."""
    return 0 if length and isinstance(args[0], str) else length


def _insort_cost(length: int, args: Args, _result: Any) -> int:
    """Return the steps of `bisect.insort`: a binary search, and moving the items after it."""
    return length.bit_length() + length - bisect.bisect_right(args[0], args[1])


def _index_cost(length: int, args: Args, result: Any) -> int:
    """Return how many items `owner.index(item, start, end)` or `find` looked at."""
    start = _position(length, args[2]) if len(args) > 2 else 0
    end = _position(length, args[3]) if len(args) > 3 else length
    was_found = type(result) is int and result >= 0
    return int(result if was_found else end) - start


def _contains_cost(_length: int, args: Args, _result: Any) -> int:
    """Return how many items `in` looks at, when it is called as a function."""
    return search_cost(*args)


def _factorial_cost(_length: int, args: Args, _result: Any) -> Any:
    """Return a step for each multiplication in `math.factorial(n)`."""
    return args[0]


def _pop_or_insert_cost(length: int, args: Args, _result: Any) -> int:
    """Return how many items `pop` or `insert` moves, at its index or else at the end."""
    index = args[1] if len(args) > 1 else -1
    return items_moved(args[0], length, index)


def _rotate_cost(length: int, args: Args, _result: Any) -> int:
    """Return how many items a deque's `rotate` moves, going the shorter way round."""
    turn = args[1] % (length or 1) if len(args) > 1 else 1
    return items_moved(args[0], length, turn)


def _most_common_cost(length: int, args: Args, result: Any) -> float:
    """Return one pass for a Counter's `most_common(k)`, and a sort for `most_common()`."""
    return length if len(args) > 1 else _sort_cost(length, args, result)


def _intersection_cost(_length: int, args: Args, _result: Any) -> int:
    """Return the size of the smallest set, which is all that `intersection` goes through."""
    return min(map(size, args))


FIRST, SECOND, ALL, OTHERS = slice(1), slice(1, 2), slice(None), slice(1, None)  # of the arguments
_FUNCTIONS: list[tuple[Price, list[Any]]] = [
    (Price(_sum_cost, reads=FIRST), [sum]),
    (Price(reads=FIRST), [min, max, list, tuple, set, frozenset, dict]),
    (Price(reads=FIRST), [deque, Counter, OrderedDict]),
    (Price(reads=FIRST), [math.fsum, math.prod, statistics.mean, statistics.fmean]),
    (Price(reads=FIRST), [itertools.permutations, itertools.combinations]),
    (Price(reads=SECOND), [functools.reduce, array, heapq.nsmallest, heapq.nlargest]),
    (Price(reads=FIRST, is_lazy=True), [any, all, enumerate, itertools.islice, itertools.groupby]),
    (Price(reads=OTHERS, is_lazy=True), [map, filter, itertools.dropwhile, itertools.filterfalse]),
    (Price(reads=ALL, is_lazy=True), [zip, itertools.compress, itertools.zip_longest]),
    (Price(reads=ALL), [itertools.product]),
    (Price(_sorted_cost), [sorted]),
    (Price(_sort_cost), [statistics.median, statistics.median_low]),
    (Price(_size_of_result), [bytes, bytearray, operator.concat, operator.add]),
    (Price(_str_cost), [str, repr]),
    (Price(_one_pass), [heapq.heapify, copy.copy, operator.countOf]),
    (Price(_halvings), [heapq.heappush, heapq.heappop, heapq.heapreplace, heapq.heappushpop]),
    (Price(_halvings), [bisect.bisect_left, bisect.bisect_right]),
    (Price(_insort_cost), [bisect.insort_left, bisect.insort_right]),
    (Price(_index_cost), [operator.indexOf]),
    (Price(_contains_cost), [operator.contains]),
    (Price(_factorial_cost), [math.factorial]),
]
_TEXT = "count split rsplit splitlines lower upper casefold title replace translate encode decode"
_METHODS: list[tuple[Any, str, Price]] = [
    (SEQUENCES, "index find", Price(_index_cost)),
    (SEQUENCES, "__contains__", Price(_contains_cost)),
    (SEQUENCES, f"{_TEXT} copy reverse partition rpartition", Price(_one_pass)),
    ((str, bytes), "join", Price(_size_of_result, reads=OTHERS)),
    (SEQUENCES, "extend extendleft", Price(reads=OTHERS)),
    (SEQUENCES, "remove", Price(_one_pass)),  # it looks at those before, and moves those after
    (SEQUENCES, "pop insert", Price(_pop_or_insert_cost)),
    (deque, "rotate", Price(_rotate_cost)),
    (list, "sort", Price(_sort_cost)),
    (Counter, "most_common", Price(_most_common_cost)),
    (Counter, "total", Price(_one_pass)),
    ((set, dict), "update subtract difference_update issuperset", Price(reads=OTHERS)),
    ((set, frozenset, dict), "copy difference issubset", Price(_one_pass)),
    ((set, frozenset), "union symmetric_difference", Price(_one_pass, reads=OTHERS)),
    ((set, frozenset), "intersection", Price(_intersection_cost)),
    (type, "fromkeys", Price(reads=SECOND)),
]

# By id, since what the student calls may not be hashable.
FUNCTIONS = {id(function): price for price, functions in _FUNCTIONS for function in functions}
METHODS: dict[str, list[tuple[Any, Price]]] = {}  # by name: the owner's kinds, and their price
for _kinds, _names, _price in _METHODS:
    for _name in _names.split():
        METHODS.setdefault(_name, []).append((_kinds, _price))
