"""How many items a value has."""

import dataclasses
import inspect
import operator
import re
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

TEXTS = (str, bytes, bytearray)
SEQUENCES = (list, tuple, *TEXTS, deque, array)
SETS: tuple[type, ...] = (set, frozenset, type({}.keys()), type({}.items()))
VALUES: type = type({}.values())
CONTAINERS = (*SEQUENCES, *SETS, dict, range, VALUES)
ARRAY_INTERFACE = ("__array__", "__len__", "shape", "size")
# Less text than this is part of one step. Otherwise the digits of n would look like log n steps.
SHORT = 20
MOST_OPENED = 100  # containers that `deep_size` looks inside, and items in any one of them
NUMBER = re.compile(r"(?<!\d)\d{2,9}(?!\d)")
SAMPLED = 120  # characters at the end of a text, in which its numbers are looked for
_SIZE: Callable[[Any], int] = operator.attrgetter("size")


def is_array(kind: type) -> bool:
    """Tell whether a class is like NumPy's arrays, or pandas' Series and DataFrames."""
    has_interface = all(hasattr(kind, name) for name in ARRAY_INTERFACE)
    return has_interface and not (issubclass(kind, TEXTS) or callable(getattr(kind, "size", None)))


@lru_cache(maxsize=256)
def _container_class_of(kind: type) -> Any:
    """Return the built-in container that a class is, or inherits from, or else None."""
    return next((container for container in CONTAINERS if issubclass(kind, container)), None)


def _size_of_text(text: str) -> int:
    """Return about how many characters a text has, if a number in it counts as just one.

    Otherwise the digits of 0 to n would look like n log n steps, to write or to copy.

    >>> _size_of_text("9, 1000"), _size_of_text("01" * 500)
    (4, 1000)
    """
    sample = text[-SAMPLED:]
    return len(text) * len(NUMBER.sub("0", sample)) // len(sample) if sample else 0


@lru_cache(maxsize=256)
def _measure_of(kind: type) -> Callable[[Any], int] | None:
    """Return the function that gives the size of a class's values, if they have one."""
    if kind is str:
        return _size_of_text
    if container := _container_class_of(kind):  # a subclass's own __len__ is the student's code
        return container.__len__  # type: ignore[no-any-return]
    return _SIZE if is_array(kind) else None


def size(value: object) -> int:
    """Return the number of items in a built-in container or an array, and 0 for anything else.

    A number in a text is one item, so a text's size may be less than its length.
    """
    kind: type = type(value)
    measure = _measure_of(kind)
    return int(measure(value)) if measure else 0


def array_size(value: object) -> int:
    """Return the number of items in an array, and 0 for anything else."""
    kind: type = type(value)
    return size(value) if _measure_of(kind) is _SIZE else 0


def unless_short(items: int) -> int:
    """Return a number of items, or 0 if they are so few as to be part of one step."""
    return items if items >= SHORT else 0


def deep_size(values: Iterable[Any], *, with_attributes: bool = False) -> int:
    """Return the items in some values, with those of the containers inside them.

    So that this is quick, it doesn't look inside the items of a long container.

    >>> deep_size([{"even": [0, 2] * 500, "odd": [1] * 300}])
    1302
    """
    total, waiting = 0, deque(values)
    opened: set[int] = set()
    while waiting:
        value = waiting.popleft()
        kind = type(value)
        if kind is int or id(value) in opened:
            continue
        if issubclass(kind, TEXTS):
            total += unless_short(size(value))
        elif kind is not range:  # a range only stands for its items
            total += (length := size(value))
            if max(length, len(opened)) >= MOST_OPENED:
                continue
            if parts := parts_of(value, with_attributes=with_attributes):
                opened.add(id(value))
                waiting += parts
    return unless_short(total)


def parts_of(value: Any, *, with_attributes: bool) -> list[Any]:
    """Return what a container holds, or else an object's attributes if they are wanted."""
    if isinstance(value, dict):
        return [*chain(dict.keys(value), dict.values(value))]
    if isinstance(value, CONTAINERS):
        return [*items_of(value)]
    if with_attributes and not (callable(value) or array_size(value)):
        return [*getattr(value, "__dict__", {}).values()]
    return [*fields_used(value, "__repr__")]


def items_of(container: Any) -> Iterator[Any]:
    """Go through a built-in container, without running a subclass's own `__iter__`."""
    kind: type = type(container)
    items: Iterator[Any] = _container_class_of(kind).__iter__(container)
    return items


def fields_used(value: object, method: str) -> tuple[Any, ...]:
    """Return the fields that a value's `__eq__`, `__lt__` or `__repr__` goes through.

    There are none unless `dataclass` wrote that method, which then has no source to be rewritten.
    """
    kind: type = type(value)
    names = _names_of_fields(kind, method)
    return tuple(getattr(value, name, None) for name in names) if names else ()


@lru_cache(maxsize=256)
def _names_of_fields(kind: type, method: str) -> list[str]:
    """Return the names of a class's `fields_used`."""
    code = getattr(inspect.unwrap(getattr(kind, method)), "__code__", None)
    if not (dataclasses.is_dataclass(kind) and code and code.co_filename == "<string>"):
        return []
    option = "repr" if method == "__repr__" else "compare"
    return [field.name for field in dataclasses.fields(kind) if getattr(field, option)]
