"""How a method's arguments relate to its object, such as "the index is less than the length".

What is true at every call in the tests may be a precondition, so a new script must keep it true.
"""

import operator
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

COLLECTIONS = (list, tuple, set, dict, deque, str)
MOST_ITEMS = 200


def of(owner: Any, arguments: Sequence[Any]) -> frozenset[str]:
    """Return a name for each thing that is true of a model answer's object and some arguments.

    >>> sorted(of([7], [-1]) - of([7], [-2]))
    ['0 >= -len']
    """
    sizes, contents = _sizes(owner), contents_of(owner)
    true = {f"{name} is 0" for name, size in sizes.items() if not size}
    numbers = {at: each for at, each in enumerate(arguments) if type(each) in (int, float)}
    for at, number in numbers.items():
        true.update(name for name, holds in _of_number(at, number, sizes) if holds)
    for (first, a), (second, b) in combinations(numbers.items(), 2):
        true.update(f"{first} {x.__name__} {second}" for x in (operator.lt, operator.le) if x(a, b))
    for at, argument in enumerate(arguments):
        with suppress(Exception):  # its items can't be compared
            counts = {name: min(items.count(argument), 2) for name, items in contents.items()}
            true.update(
                f"{at} is {n + 1}x in {name}" for name in counts for n in range(counts[name])
            )
    return frozenset(true)


def _of_number(at: int, number: float, sizes: dict[str, float]) -> Iterator[tuple[str, bool]]:
    """Yield each fact about one argument that is a number, and whether it holds."""
    yield f"{at} < 0", number < 0
    yield f"{at} == 0", number == 0
    for name, size in sizes.items():
        yield f"{at} < {name}", number < size
        yield f"{at} <= {name}", number <= size
        yield f"{at} >= -{name}", number >= -size


def _sizes(owner: Any) -> dict[str, float]:
    """Return an object's length, and its attributes that are numbers or have a length."""
    attributes = getattr(owner, "__dict__", {})
    sizes = {name: x for name, x in attributes.items() if type(x) in (int, float)}
    sizes |= {name: len(x) for name, x in attributes.items() if isinstance(x, COLLECTIONS)}
    with suppress(Exception):
        sizes["len"] = len(owner)
    return sizes


def contents_of(owner: Any) -> dict[str, list[Any]]:
    """Return the first items of an object, and of each of its attributes that is a collection."""
    attributes = getattr(owner, "__dict__", {})
    holders = {name: x for name, x in attributes.items() if isinstance(x, COLLECTIONS)}
    if hasattr(owner, "__iter__") and not hasattr(owner, "__next__"):
        holders["items"] = owner
    contents = {}
    for name, holder in holders.items():
        with suppress(Exception):
            contents[name] = [*islice(holder, MOST_ITEMS)]
    return contents


def state_of(owner: Any) -> str:
    """Return a text that changes whenever an object, or anything that it links to, does."""
    numbers, waiting, parts = dict[int, int](), deque([owner]), list[str]()
    while waiting and len(parts) < 20 * MOST_ITEMS:
        each = waiting.popleft()
        if isinstance(each, dict):
            inner = [*each, *each.values()]
        elif isinstance(each, COLLECTIONS) and not isinstance(each, str):
            inner = [*each]
        elif type(each).__module__ == "__main__":
            slots = [getattr(each, name, None) for name in getattr(each, "__slots__", ())]
            inner = [*getattr(each, "__dict__", {}).values(), *slots]
        else:
            parts.append(repr(each))
            continue
        if id(each) not in numbers:
            waiting += inner
        parts.append(f"#{numbers.setdefault(id(each), len(numbers))}/{len(inner)}")
    return " ".join(parts)
