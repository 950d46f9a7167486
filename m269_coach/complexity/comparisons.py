"""What comparing and searching cost, in steps of one item, however deep the items lie.

A comparison's `name` is that of its node, such as "Eq". To find where two values first differ, this
module compares them again, which may run the student's own `__eq__`.
"""

import operator
from collections.abc import Iterable, Sequence
from itertools import compress, count, islice
from typing import Any, NamedTuple

from m269_coach.complexity import arrays
from m269_coach.complexity.sizes import (
    CONTAINERS,
    SEQUENCES,
    SETS,
    SHORT,
    TEXTS,
    VALUES,
    array_size,
    fields_used,
    items_of,
    size,
    unless_short,
)

FEWEST_COMPARED = 4  # items. Comparing shorter values, such as pairs, is part of one step
MOST_SAMPLED = 32  # pairs of items. If there are more, the rest are taken to be like these
_MISSING = object()


class Level(NamedTuple):
    """A comparison of two containers, without the work inside their items.

    It takes `steps`, and sets each of `firsts` against its partner in `seconds`.
    """

    steps: int = 0
    firsts: Sequence[Any] = ()
    seconds: Sequence[Any] = ()


def comparison_cost(name: str, first: Any, second: Any) -> int:
    """Return how many items it takes to compare two values.

    >>> row = list(range(100))
    >>> comparison_cost("Eq", [row], [row[:]]), comparison_cost("Eq", [row], [row])
    (100, 0)
    """
    if name in ("In", "NotIn"):  # of a few values that are written out, as in `x in (a, b)`
        return finding_cost(second, first)
    if _is_small_record(first):
        return 0
    is_short = min(size(first), size(second)) < FEWEST_COMPARED
    if name in ("Is", "IsNot") or (is_short and type(first) is str):
        return 0
    if not _is_large(first):
        return 0 if is_short else _level(name, first, second).steps
    steps, firsts, seconds = _level(name, first, second)
    return (0 if is_short else steps) + _cost_inside(name, firsts, seconds)


def search_cost(owner: Any, item: Any) -> int:
    """Return how many items `item in owner` looks at."""
    if not issubclass(type(owner), (*SEQUENCES, VALUES)):
        return arrays.search_cost(owner) if array_size(owner) else 0
    place = _place_of(item, owner)
    if isinstance(owner, TEXTS):
        return place + (unless_short(size(item)) if place < size(owner) else 0)
    return place + matching_cost(owner, item, 0, place + 1)


def finding_cost(owner: Any, item: Any) -> int:
    """Return the steps inside the items that are compared with `item`, until it is found."""
    return matching_cost(owner, item, 0, _place_of(item, owner) + 1) if _is_large(item) else 0


def matching_cost(owner: Any, item: Any, start: int, end: int) -> int:
    """Return the steps inside the items, when `item` is compared with each of part of `owner`."""
    if isinstance(owner, TEXTS) or not _is_large(item):
        return 0
    candidates = [*islice(items_of(owner), start, end)]
    return _cost_inside("Eq", candidates, [item] * len(candidates))


def ordering_cost(ordered: list[Any]) -> int:
    """Return the steps inside the items of a sorted list: each was compared with the next."""
    if not ordered or isinstance(ordered[0], int | float):  # then they are all numbers
        return 0
    return _cost_inside("Lt", ordered[:-1], ordered[1:])


def choosing_cost(items: Any, best: Any) -> int:
    """Return the steps inside a container's items, when they are compared to find the `best`."""
    if not (isinstance(items, CONTAINERS) and _is_large(best)):
        return 0
    listed = [*items_of(items)]
    return _cost_inside("Lt", listed, [best] * len(listed))


def placing_cost(owner: Any, item: Any, place: int) -> int:
    """Return the steps inside the items, when `item` is put in order against those by `place`."""
    if not (isinstance(owner, list | tuple) and _is_large(item)):
        return 0
    neighbours = owner[max(place - 1, 0) : place + 2]
    return _cost_inside("Lt", neighbours, [item] * len(neighbours))


def _place_of(item: Any, owner: Any) -> int:
    """Return where a search first finds an item or a substring, or else the owner's length."""
    try:
        return owner.index(item) if isinstance(owner, TEXTS) else operator.indexOf(owner, item)
    except (ValueError, TypeError):
        return size(owner)


def _cost_inside(name: str, firsts: Sequence[Any], seconds: Sequence[Any]) -> int:
    """Return the steps inside some pairs of items. If they are many, estimate from a sample."""
    places = range(len(firsts) - 1, -1, -(len(firsts) // (MOST_SAMPLED + 1) + 1))
    costs = sorted(_cost_of_pair(name, firsts[at], seconds[at]) for at in places)
    # With the mean, one large item in the sample would stand for many.
    median = costs[(len(costs) - 1) // 2] if costs else 0
    return sum(costs) + median * (len(firsts) - len(costs))


def _cost_of_pair(name: str, first: Any, second: Any) -> int:
    """Return the steps of comparing two items. CPython doesn't compare an item with itself."""
    total, waiting = 0, [(first, second)] if _is_large(first) else []
    while waiting:
        first, second = waiting.pop()
        if first is second or type(first) is int:
            continue
        steps, firsts, seconds = _level(name, first, second)
        total += steps
        if len(firsts) > MOST_SAMPLED:
            total += _cost_inside(name, firsts, seconds)
        else:
            waiting += zip(firsts, seconds)
    return total - total % SHORT  # or else the digits of n in a name would look like log n steps


def _level(name: str, first: Any, second: Any) -> Level:
    """Return the work of comparing two values, apart from that inside their items."""
    method = "__eq__" if name in ("Eq", "NotEq") else "__lt__"
    if type(first) is type(second) and (fields := fields_used(first, method)):
        first, second = fields, fields_used(second, method)
    lengths = size(first), size(second)
    shorter = min(lengths)
    # Unlike other containers, tuples are compared item by item before their lengths are.
    ends_at_once = name in ("Eq", "NotEq") and not isinstance(first, tuple)
    if not shorter or (ends_at_once and lengths[0] != lengths[1]):
        return Level()
    if isinstance(first, SETS) and isinstance(second, SETS):
        part, whole = lengths if name in ("Lt", "LtE") else lengths[::-1]
        is_too_large = part >= whole if name in ("Lt", "Gt") else part > whole
        return Level(0 if is_too_large else part)
    if isinstance(first, dict) and isinstance(second, dict):
        values = [*dict.values(first)]
        partners = [dict.get(second, key, _MISSING) for key in dict.keys(first)]
        end = _first_difference(values, partners, shorter) + 1
        return Level(shorter, values[:end], partners[:end])
    is_same_kind = any(isinstance(first, kind) and isinstance(second, kind) for kind in SEQUENCES)
    if not is_same_kind or (first is second and isinstance(first, str | bytes)):
        return Level()
    place = _first_difference(items_of(first), items_of(second), shorter)
    if isinstance(first, TEXTS):
        return Level(place)
    end = min(place + 1, shorter)
    return Level(place, [*islice(items_of(first), end)], [*islice(items_of(second), end)])


def _first_difference(firsts: Iterable[Any], seconds: Iterable[Any], otherwise: int) -> int:
    """Return the first position at which two series of items differ."""
    # In a tuple of one, an item is compared as in any container: it equals itself, even an array.
    differences = map(operator.ne, zip(firsts), zip(seconds))
    return next(compress(count(), differences), otherwise)


def _is_small_record(value: Any) -> bool:
    """Tell whether a value is like `(3, "a")`. Those are common, so this calls no Python code."""
    if type(value) is not tuple or len(value) >= FEWEST_COMPARED:
        return False
    for item in value:
        if not (type(item) in (int, float) or (type(item) is str and len(item) < SHORT)):
            return False
    return True


def _is_large(value: Any) -> bool:
    """Tell whether a value has so many items, at any depth, that comparing it is over one step."""
    if _is_small_record(value):
        return False
    parts = [value]
    for part in parts:  # the list grows meanwhile
        if type(part) is int or (type(part) is str and len(part) < SHORT):
            continue
        if len(parts) + size(part) > SHORT:
            return True
        if isinstance(part, dict):
            parts += dict.values(part)
        elif not isinstance(part, TEXTS):
            parts += items_of(part) if isinstance(part, SEQUENCES) else fields_used(part, "__eq__")
    return False
