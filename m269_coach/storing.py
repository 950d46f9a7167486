"""Plain data and cases as JSON: in a handout, in a course, and from the student's process.

JSON has only lists and atoms in common with Python, so any other value becomes an object with one
key, which names its type.

>>> dumps({"a": (1, 2)})
'{"dict": [["a", {"tuple": [1, 2]}]]}'
>>> loads(dumps({"a": (1, 2)}))
{'a': (1, 2)}
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from m269_util import ATOMS, UNSHOWABLE, Array, DataFrame, Day, Expected, Opaque, Series, text_of


class Ordered(set[Any]):
    """A set that keeps the order it had in the student's process, whose hash seed is fixed."""

    def __init__(self, items: list[Any]) -> None:
        super().__init__(items)
        self.items = items

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __repr__(self) -> str:
        return f"{{{repr(self.items)[1:-1]}}}" if self else "set()"


# How to rebuild each type of value from its stored content.
BUILDERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "dict": dict,
    "set": set,
    "Ordered": Ordered,
    "frozenset": frozenset,
    "bytes": lambda numbers: bytes([*numbers]),
    "complex": complex,
    "date": date.fromisoformat,
    "Day": Day.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "Array": lambda parts: Array(*parts),
    "Series": lambda parts: Series(*parts),
    "DataFrame": lambda parts: DataFrame(**dict(parts)),
    "Opaque": lambda parts: Opaque(**dict(parts)),
}


def dumps(value: Any) -> str:
    """Return plain data, or a dataclass or named tuple of it, as JSON. Else raise TypeError."""
    return json.dumps(encode(value))


def loads(text: str | bytes, classes: Iterable[type] = ()) -> Any:
    """Undo `dumps`. Besides plain data, only objects of these classes are made."""
    builders = BUILDERS | {kind.__name__: partial(_from_fields, kind) for kind in classes}

    def rebuild(tagged: dict[str, Any]) -> Any:
        """Return the value that a JSON object stands for."""
        [(tag, content)] = tagged.items()
        try:
            return builders[tag](content)
        except TypeError:  # such as a key that is no longer hashable
            return Opaque(UNSHOWABLE)

    return json.loads(text, object_hook=rebuild)


def _from_fields(kind: type, pairs: list[list[Any]]) -> Any:
    """Return an object of that class, given the names and values of its fields."""
    return kind(**dict(pairs))


def encode(value: Any, *, keep_order: bool = False) -> Any:
    """Return a value in a form that JSON can hold. Sets are sorted, unless they `keep_order`."""
    kind = type(value)
    if kind in ATOMS:
        return value
    if kind is list:
        return _encode_each(value, keep_order)
    if kind is tuple:
        return {"tuple": _encode_each(value, keep_order)}
    if kind is dict:
        return {"dict": [_encode_each(pair, keep_order) for pair in value.items()]}
    if isinstance(value, set | frozenset):
        tag = "frozenset" if kind is frozenset else "Ordered" if keep_order else "set"
        items = value if keep_order else sorted(value, key=text_of)
        return {tag: _encode_each(items, keep_order)}
    if kind is Series:
        return {"Series": [_encode_each(value, keep_order), _encode_each(value.labels, keep_order)]}
    if kind is Array:
        return {"Array": [_encode_each(value, keep_order), [*value.shape]]}
    if kind is bytes:
        return {"bytes": [*value]}
    if kind in (complex, date, datetime, Day):
        return {kind.__name__: str(value)}
    if kind is timedelta:
        return {"timedelta": [value.days, value.seconds, value.microseconds]}
    if isinstance(value, type) and issubclass(value, BaseException):
        return value.__name__  # as `Raises` takes it
    return {kind.__name__: [_encode_each(pair, keep_order) for pair in _fields_of(value)]}


def _encode_each(items: Iterable[Any], keep_order: bool) -> list[Any]:
    """Encode each item of a collection."""
    return [x if type(x) in ATOMS else encode(x, keep_order=keep_order) for x in items]


def _fields_of(value: Any) -> list[tuple[str, Any]]:
    """Return the names and values of a named tuple's fields, or a dataclass's but for defaults."""
    if isinstance(value, tuple):
        return [*value._asdict().items()]  # type: ignore[attr-defined]
    if not is_dataclass(value) or isinstance(value, type):
        raise TypeError(f"a {type(value).__name__} can't be stored")
    pairs = [(field, getattr(value, field.name)) for field in fields(value)]
    return [(field.name, held) for field, held in pairs if held is not field.default]


def kinds_of_expected(base: type = Expected) -> list[type]:
    """Return every class that inherits from `Expected`, so that a new kind needs no listing."""
    children: list[type] = base.__subclasses__()
    return [kind for child in children for kind in [child, *kinds_of_expected(child)]]
