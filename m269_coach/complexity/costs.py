"""What calls of the built-in containers and the standard library cost, in steps of one item.

To price another function or method, add it to one of the two tables at the end. `libraries` says
what becomes of a call that has no price.
"""

import bisect
import copy
import functools
import heapq
import itertools
import json
import math
import operator
import pickle
import queue
import statistics
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from m269_coach.complexity import arrays, comparisons, operators
from m269_coach.complexity.operators import items_moved, position
from m269_coach.complexity.sizes import (
    CONTAINERS,
    SEQUENCES,
    SETS,
    TEXTS,
    array_size,
    deep_size,
    size,
    unless_short,
)

Args = Sequence[Any]
NONE, FIRST, SECOND = slice(0), slice(1), slice(1, 2)  # of the arguments
ALL, OTHERS = slice(None), slice(1, None)


class Price(NamedTuple):
    """What a call costs. A method's first argument is its owner.

    `steps` is given the length that the first argument had before the call, the arguments, and
    the result, which is None after an error. Taking the first of five items moves them all:

    >>> [(kinds, price)] = METHODS["pop"]
    >>> price.steps(5, [["b", "c", "d", "e"], 0], "a")
    5
    """

    steps: Callable[[int, Args, Any], float] | None = None
    before: Callable[..., float] | None = None  # steps that it works out from the arguments alone
    compares: Callable[[Args, Any], int] | None = None  # steps inside its items, if it has no key
    reads: slice = NONE  # the arguments that it goes through, at a step for each item
    unless: tuple[type, ...] = ()  # the kinds of argument that it needn't go through after all
    is_lazy: bool = False  # it may stop before their ends
    calls: slice = NONE  # the arguments that are functions for it to call
    takes_key: bool = False  # it calls the function that is given as `key`
    reads_options: bool = False  # `steps` gets the values of keyword arguments after the others


# Each of these is the `steps` of a Price.


def _one_pass(length: int, _args: Args, _result: Any) -> int:
    """Return a step for each item of a call's first argument."""
    return length


def _halvings(length: int, _args: Args, _result: Any) -> int:
    """Return the steps of a binary search, or of a walk from a heap's root to a leaf."""
    return length.bit_length()


def _size_of_result(_length: int, args: Args, result: Any) -> int:
    """Return a step for each item of what a call made, and none if it gave back its argument."""
    return 0 if args and result is args[0] else size(result)


def _copy_cost(length: int, args: Args, result: Any) -> int:
    """Return the steps of making a copy, perhaps changed, unless the original would do."""
    return 0 if result is args[0] else max(length, size(result))


def _sort_cost(length: int, _args: Args, _result: Any) -> float:
    """Return the steps of sorting so many items in the worst case, whatever their order."""
    return length * math.log2(length + 1)


def _sorted_cost(_length: int, args: Args, result: Any) -> float:
    """Return the steps of `sorted`, by the size of its result, as an iterator has no length."""
    return _sort_cost(size(result), args, result)


def _most_common_cost(length: int, _args: Args, result: Any) -> float:
    """Return the steps of passing so many items through a heap that is as large as the result."""
    return max(length, size(result)) * math.log2(size(result) + 1)


def _nlargest_cost(_length: int, args: Args, result: Any) -> float:
    """Return the steps of `nlargest(k, items)` or `nsmallest`, which are n log k."""
    return _most_common_cost(size(args[1]), args, result)


def _sum_cost(length: int, _args: Args, result: Any) -> float:
    """Return the items that a `sum` of lists copies: all that it has so far, for each list."""
    return size(result) * (length + 1) / 2 if isinstance(result, SEQUENCES) else 0


def _text_cost(_length: int, args: Args, result: Any) -> int:
    """Return the steps of writing values as text, which are none if the first is that text."""
    return 0 if result is args[0] else deep_size(args)


def _format_cost(_length: int, args: Args, result: Any) -> int:
    """Return the steps of filling in a template, which may use only part of what it is given."""
    return min(deep_size(args), size(result))


def _long_pass(length: int, _args: Args, _result: Any) -> int:
    """Return a step for each character of a call's first argument, unless it is short."""
    return unless_short(length)


def _pass_if_true(length: int, _args: Args, result: Any) -> int:
    """Return the steps of a test such as `isupper`, which must see all of a text to be true."""
    return unless_short(length) if result else 0


def _insort_cost(length: int, args: Args, _result: Any) -> int:
    """Return the steps of `bisect.insort`: a binary search, and moving the items after it."""
    is_new_item = map(operator.is_, reversed(args[0]), itertools.repeat(args[1]))
    return length.bit_length() + next(itertools.compress(itertools.count(), is_new_item), length)


def _searched_part(length: int, args: Args) -> tuple[int, int]:
    """Return the start and end of the part that `owner.find(item, start, end)` may look at."""
    start, end, *_ = *args[2:], None, None
    length = len(args[0]) if type(args[0]) is str else length  # its size leaves out some digits
    return position(length, start), length if end is None else position(length, end)


def _count_cost(length: int, args: Args, _result: Any) -> int:
    """Return how many items `owner.count(item, start, end)` looks at."""
    start, end = _searched_part(length, args)
    return end - start + comparisons.matching_cost(args[0], args[1], start, end)


def _index_cost(length: int, args: Args, result: Any) -> int:
    """Return how many items `index` or `find` looked at."""
    start, end = _searched_part(length, args)
    was_found = type(result) is int and result >= 0
    inside = comparisons.matching_cost(args[0], args[1], start, result + 1 if was_found else end)
    return int(result + _text_sought(args) if was_found else end) - start + inside


def _rindex_cost(length: int, args: Args, result: Any) -> int:
    """Return how many items `rindex` or `rfind` looked at, from the end."""
    start, end = _searched_part(length, args)
    was_found = type(result) is int and result >= 0
    return end - int(result if was_found else start)


def _text_sought(args: Args) -> int:
    """Return the length of a long substring that is looked for, and 0 for any other search."""
    return unless_short(size(args[1])) if isinstance(args[0], TEXTS) else 0


def _prefix_cost(length: int, args: Args, _result: Any) -> int:
    """Return how many characters `startswith` or `endswith` compares."""
    return min(length, deep_size(args[1:2]))


def _pop_or_insert_cost(length: int, args: Args, _result: Any) -> int:
    """Return how many items `pop` or `insert` moves, at its index or else at the end."""
    index = args[1] if len(args) > 1 else -1
    return items_moved(args[0], length, index)


def _rotate_cost(length: int, args: Args, _result: Any) -> int:
    """Return how many items a deque's `rotate` moves, going the shorter way round."""
    turn = args[1] % (length or 1) if len(args) > 1 else 1
    return items_moved(args[0], length, turn)


def _views_disjoint_cost(length: int, args: Args, _result: Any) -> int:
    """Return the steps of `isdisjoint` for a dictionary's view and another view, or a set."""
    return min(length, size(args[1])) if isinstance(args[1], SETS) else 0


def _smaller_set_cost(length: int, args: Args, _result: Any) -> int:
    """Return the steps of a set's method that goes through the smaller of it and another set."""
    return sum(min(length, size(other)) for other in args[1:] if isinstance(other, set | frozenset))


def _operator_cost(name: str, _length: int, args: Args, result: Any) -> int:
    """Return the steps of the operator of this name, when it is called as a function."""
    first, second = args
    if name in operators.COMPARISONS and type(result) is bool:
        return comparisons.comparison_cost(name, first, second)
    return operators.operator_cost(name, first, second, result)


def _getitem_cost(_length: int, args: Args, result: Any) -> int:
    """Return the steps of `owner[index]`, when it is called as a function."""
    if array_size(args[0]):
        return arrays.reading_cost(args[1], result)
    return operators.reading_cost(args[0], args[1], result) if isinstance(args[0], SEQUENCES) else 0


def _setitem_cost(length: int, args: Args, _result: Any) -> int:
    """Return the steps of assigning to `owner[index]`, or deleting it, by calling a function."""
    if array_size(args[0]):
        return arrays.writing_cost(args[0], args[1], length)
    return operators.writing_cost(args[0], args[1], length) if isinstance(args[0], SEQUENCES) else 0


# Each of these is the `compares` of a Price, and gets the arguments and the result.


def _inside_chosen(args: Args, result: Any) -> int:
    """Return the steps inside the items that `min` or `max` compares."""
    return comparisons.choosing_cost(args if len(args) > 1 else args[0], result)


def _inside_heapified(args: Args, _result: Any) -> int:
    """Return the steps inside the items that `heapify` compares."""
    return comparisons.choosing_cost(args[0], args[0][0])


def _inside_sorted(args: Args, result: Any) -> int:
    """Return the steps inside the items that `sorted` or `sort` compares."""
    return comparisons.ordering_cost(args[0] if result is None else result)


def _inside_counted(args: Args, _result: Any) -> int:
    """Return the steps inside the items that `countOf` compares."""
    return comparisons.matching_cost(args[0], args[1], 0, size(args[0]))


def _inside_heap(args: Args, result: Any) -> int:
    """Return the steps inside the items that are compared as one joins or leaves a heap."""
    return comparisons.placing_cost(args[0], args[1] if len(args) > 1 else result, place=1)


def _inside_bisected(args: Args, result: Any) -> int:
    """Return the steps inside the items that a binary search compares."""
    place = bisect.bisect_left(*args) if result is None else result
    return comparisons.placing_cost(args[0], args[1], place)


# Each of these is the `before` of a Price.


def _test_cost(method: str, text: Any) -> int:
    """Return how many characters a test such as `isdigit` looks at, up to the first that fails."""
    if getattr(text, method)():
        return unless_short(len(text))
    characters = (text[at : at + 1] for at in range(len(text)))
    return unless_short(len([*itertools.takewhile(operator.methodcaller(method), characters)]))


def _subset_cost(name: str, owner: Any, other: Any) -> int:
    """Return the steps of `issubset` or `issuperset` for two sets, which is `<=` or `>=`."""
    is_set = isinstance(other, set | frozenset)
    return comparisons.comparison_cost(name, owner, other) if is_set else 0


def _hash_cost(value: Any) -> int:
    """Return the steps of hashing a tuple. A string or a frozenset remembers its hash."""
    return deep_size([value]) if isinstance(value, tuple) else 0


def _choices_cost(total: int, chosen: int) -> int:
    """Return a step for each multiplication in `math.comb`."""
    return min(chosen, total - chosen)


def _arrays_cost(*args: Any) -> int:
    """Return a step for each item of any arrays among a call's arguments."""
    return sum(map(array_size, args))


def _priority_queue_cost(owner: Any, *_: object) -> int:
    """Return the steps of a PriorityQueue's walk through its heap."""
    return len(owner.queue).bit_length()


def _members(module: ModuleType, names: str) -> list[Any]:
    """Return those of the named functions that a module has in this version of Python."""
    return [getattr(module, name) for name in names.split() if hasattr(module, name)]


_REAL_SETS = (set, frozenset)
_HEAP = Price(_halvings, compares=_inside_heap)
_BISECTING = Price(_halvings, compares=_inside_bisected, takes_key=True)
_FUNCTIONS: list[tuple[Price, list[Any]]] = [
    (Price(_sum_cost, reads=FIRST), [sum]),
    (Price(compares=_inside_chosen, reads=FIRST, takes_key=True), [min, max]),
    (Price(reads=FIRST), [list, set, dict, deque, Counter, OrderedDict]),
    (Price(reads=FIRST, unless=(tuple,)), [tuple]),
    (Price(reads=FIRST, unless=(frozenset,)), [frozenset]),
    (Price(reads=FIRST), [math.fsum, math.prod]),
    (Price(compares=_inside_counted, reads=FIRST), [operator.countOf]),
    (Price(reads=FIRST), _members(statistics, "mean fmean mode multimode")),
    (Price(reads=FIRST), [itertools.permutations, itertools.combinations]),
    (Price(reads=FIRST), [itertools.combinations_with_replacement]),
    (Price(reads=SECOND), [array, defaultdict]),
    (Price(reads=SECOND, calls=FIRST), [functools.reduce]),
    (Price(reads=ALL), [itertools.product, *_members(math, "dist sumprod")]),
    (Price(reads=FIRST, is_lazy=True), [any, all, enumerate]),
    (Price(reads=FIRST, is_lazy=True), _members(itertools, "islice batched")),
    (Price(reads=FIRST, is_lazy=True, calls=SECOND), [itertools.accumulate]),
    (Price(reads=FIRST, is_lazy=True, calls=SECOND, takes_key=True), [itertools.groupby]),
    (Price(reads=OTHERS, is_lazy=True, calls=FIRST), [map, filter, itertools.starmap]),
    (Price(reads=OTHERS, is_lazy=True, calls=FIRST), [itertools.dropwhile, itertools.takewhile]),
    (Price(reads=OTHERS, is_lazy=True, calls=FIRST), [itertools.filterfalse]),
    (Price(reads=ALL, is_lazy=True), [zip, itertools.compress, itertools.zip_longest]),
    (Price(_sorted_cost, compares=_inside_sorted, takes_key=True), [sorted]),
    (Price(_sort_cost), _members(statistics, "median median_low median_high quantiles")),
    (Price(_nlargest_cost, reads=SECOND, takes_key=True), [heapq.nsmallest, heapq.nlargest]),
    (Price(_size_of_result), [bytes, bytearray, pickle.dumps]),
    (Price(_text_cost), [str, repr, ascii, format, json.dumps]),
    (Price(_long_pass), [int, float]),
    (Price(_copy_cost), [copy.copy, copy.deepcopy]),
    (Price(_one_pass), [json.loads, pickle.loads]),
    (Price(_one_pass, compares=_inside_heapified), _members(heapq, "heapify heapify_max")),
    (_HEAP, [heapq.heappush, heapq.heappop, heapq.heapreplace, heapq.heappushpop]),
    (_HEAP, _members(heapq, "heappush_max heappop_max heapreplace_max heappushpop_max")),
    (_BISECTING, [bisect.bisect_left, bisect.bisect_right]),
    (_BISECTING._replace(steps=_insort_cost), [bisect.insort_left, bisect.insort_right]),
    (Price(_index_cost), [operator.indexOf]),
    (Price(before=comparisons.search_cost), [operator.contains]),
    (Price(partial(_operator_cost, "Add")), [operator.concat]),
    (Price(before=partial(operators.update_cost, "Add", is_variable=False)), [operator.iconcat]),
    (Price(_getitem_cost), [operator.getitem]),
    (Price(_setitem_cost), [operator.setitem, operator.delitem]),
    (Price(before=_arrays_cost), [abs, round, divmod, pow]),
    (Price(before=_arrays_cost), _members(operator, "abs neg pos inv invert")),
    (Price(before=_hash_cost), [hash]),
    (Price(before=lambda *numbers: numbers[-1]), [math.factorial, math.perm]),
    (Price(before=_choices_cost), [math.comb]),
]
_METHODS: list[tuple[Any, str, Price]] = [
    (SEQUENCES, "index find", Price(_index_cost)),
    (SEQUENCES, "count", Price(_count_cost)),
    (SEQUENCES, "__contains__", Price(before=comparisons.search_cost)),
    (SEQUENCES, "__getitem__", Price(_getitem_cost)),
    (SEQUENCES, "__setitem__ __delitem__", Price(_setitem_cost)),
    (SEQUENCES, "extend extendleft fromlist", Price(reads=OTHERS)),
    (deque, "remove", Price(before=comparisons.search_cost)),
    # A list looks at the items before the one that it removes, and moves those after.
    (SEQUENCES, "remove", Price(_one_pass, before=comparisons.finding_cost)),
    (SEQUENCES, "pop insert", Price(_pop_or_insert_cost)),
    (SEQUENCES, "reverse tolist tobytes", Price(_one_pass)),
    (deque, "rotate", Price(_rotate_cost)),
    (list, "sort", Price(_sort_cost, compares=_inside_sorted, takes_key=True)),
    (CONTAINERS, "copy __copy__", Price(_copy_cost)),
    (CONTAINERS, "clear", Price(_one_pass)),
    (CONTAINERS, "__repr__ __str__", Price(_text_cost)),
    ((list, set, dict, deque), "__init__", Price(reads=SECOND)),
    (TEXTS, "rindex rfind", Price(_rindex_cost)),
    (TEXTS, "startswith endswith", Price(_prefix_cost)),
    (TEXTS, "split rsplit splitlines partition rpartition encode decode hex", Price(_one_pass)),
    (TEXTS, "lower upper casefold title capitalize swapcase", Price(_one_pass)),
    (TEXTS, "replace translate expandtabs", Price(_one_pass)),
    (TEXTS, "islower isupper istitle isidentifier", Price(_pass_if_true)),
    ((bytes, bytearray), "isascii", Price(_pass_if_true)),  # a string knows if it is
    (TEXTS, "strip lstrip rstrip removeprefix removesuffix", Price(_copy_cost)),
    (TEXTS, "center ljust rjust zfill", Price(_copy_cost)),
    (TEXTS, "join", Price(_size_of_result, reads=OTHERS)),
    (TEXTS, "format", Price(_format_cost, reads_options=True)),
    (TEXTS, "format_map", Price(_format_cost)),
    (Counter, "most_common", Price(_most_common_cost)),
    (Counter, "total", Price(_one_pass)),
    ((set, dict), "update subtract symmetric_difference_update", Price(reads=OTHERS)),
    (_REAL_SETS, "union symmetric_difference", Price(_one_pass, reads=OTHERS)),
    (_REAL_SETS, "difference", Price(_one_pass, reads=OTHERS, unless=(*_REAL_SETS, dict))),
    (set, "intersection_update", Price(_one_pass, reads=OTHERS, unless=_REAL_SETS)),
    (set, "difference_update", Price(_smaller_set_cost, reads=OTHERS, unless=_REAL_SETS)),
    (_REAL_SETS, "intersection", Price(_smaller_set_cost, reads=OTHERS, unless=_REAL_SETS)),
    (
        _REAL_SETS,
        "isdisjoint",
        Price(_smaller_set_cost, reads=OTHERS, unless=_REAL_SETS, is_lazy=True),
    ),
    (SETS, "isdisjoint", Price(_views_disjoint_cost, reads=OTHERS, unless=SETS, is_lazy=True)),
    (SETS, "issubset", Price(before=partial(_subset_cost, "LtE"), reads=OTHERS, unless=_REAL_SETS)),
    (
        SETS,
        "issuperset",
        Price(before=partial(_subset_cost, "GtE"), reads=OTHERS, unless=_REAL_SETS, is_lazy=True),
    ),
    (queue.PriorityQueue, "put get put_nowait get_nowait", Price(before=_priority_queue_cost)),
    (type, "fromkeys fromhex from_bytes", Price(reads=SECOND)),
]
for _name in ("isalnum", "isalpha", "isdecimal", "isdigit", "isnumeric", "isprintable", "isspace"):
    _METHODS.append((TEXTS, _name, Price(before=partial(_test_cost, _name))))

# An operator costs the same as a function, such as `operator.add`, and as a method, `__add__`.
for _name, _function in (operators.ARITHMETIC | operators.COMPARISONS).items():
    _word, _price = _function.__name__.rstrip("_"), Price(partial(_operator_cost, _name))
    _FUNCTIONS.append((_price, [_function]))
    _METHODS.append((CONTAINERS, f"__{_word}__", _price))
    if _name in operators.ARITHMETIC:
        _price = Price(before=partial(operators.update_cost, _name, is_variable=False))
        _FUNCTIONS.append((_price, [getattr(operator, f"i{_word}")]))
        _METHODS.append((CONTAINERS, f"__i{_word}__", _price))

# By id, since what the student calls may not be hashable.
FUNCTIONS = {id(function): price for price, functions in _FUNCTIONS for function in functions}
METHODS: dict[str, list[tuple[Any, Price]]] = {}  # by name: the owner's kinds, and their price
for _kinds, _names, _price in _METHODS:
    for _name in _names.split():
        METHODS.setdefault(_name, []).append((_kinds, _price))
