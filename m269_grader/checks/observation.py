"""What the student's process is asked to do, and what it says that it saw.

Only plain data comes back, and it is no more than a claim about what the code did.
"""

import json
import numbers
import re
import zlib
from collections import UserString
from collections.abc import Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from m269_util import Ending, Outcome

MOST_ITEMS = 2_000_000  # in one collection
MOST_BYTES = 64 << 20  # of one check's observations
UNSHOWABLE = "(a value that can't be shown)"
ATOMS = frozenset({type(None), bool, int, float, str})
EXHAUSTED = (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY)  # so more cases would be too


class Group(NamedTuple):
    """Cases that share a limit of processor time. Each is its code and the keys to type."""

    seconds: float
    cases: list[tuple[str, list[str]]]


class Calls(NamedTuple):
    """The cases to try on one function.

    Attributes:
        function: Its name in the cases.
        defined_as: Its name in the notebook.
        setup: Python that defines the other names in the cases.
        groups: One for each requirement.
        helpers: The notebook's other functions that it can reach.
    """

    function: str
    defined_as: str
    setup: str
    groups: list[Group]
    helpers: Sequence[str] = ()


Step = str | Calls  # a cell's Python, or a check's calls
WHOLE = -1  # in place of a statement's number: reading the cell, or making a check's calls


class Job(NamedTuple):
    """The steps to take, but for those statements, by step and number, that are left out."""

    steps: list[Step]
    left_out: set[tuple[int, int]]


class Event(IntEnum):
    """What a line of the process's log says. The line is: event, step, statement, text."""

    BEGAN = 1
    PRINTED = 2
    FAILED = 3
    OBSERVED = 4
    FINISHED = 5


@dataclass
class Observation(Outcome):
    """What one case did. If `value` had to be converted, `shown` and `kind` are the original's."""

    shown: str = ""
    kind: str = ""


class Opaque:
    """A value that isn't data, such as a generator or a mock. It equals nothing."""

    def __init__(self, text: str) -> None:
        self.text = str(text)

    def __repr__(self) -> str:
        return self.text


class Array(list[Any]):
    """An array's items. As in NumPy, it equals a list or a tuple of them."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def shown(value: Any) -> str:
    """Return the start of a value's repr, without addresses, which vary."""
    try:
        return without_addresses(repr(value)[:100_000])
    except Exception:  # the student's own __repr__
        return UNSHOWABLE


def steady(value: Any) -> str:
    """Return the repr of plain data, with each set in an order that no hash seed changes."""
    try:
        text = repr(value)
        if "{" in text and isinstance(value, set | frozenset):
            return "{" + ", ".join(sorted(map(steady, value), key=lambda t: (len(t), t))) + "}"
        if "{" in text and type(value) is dict:
            return "{" + ", ".join(f"{steady(k)}: {steady(v)}" for k, v in value.items()) + "}"
        if "{" in text and type(value) in (list, tuple):
            items = ", ".join(map(steady, value))
            return f"[{items}]" if type(value) is list else f"({items}{',' * (len(value) == 1)})"
    except RecursionError:
        return UNSHOWABLE
    return text


def without_addresses(text: str) -> str:
    """Return the text as it is in every run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def flatten(value: Any) -> tuple[str, str, str]:
    """Return a value as JSON, then its repr and its type's name if JSON doesn't tell those."""
    converted: list[type] = []
    try:
        text = json.dumps(_plain(value, converted))
    except Exception as error:  # it holds itself, or its own methods fail
        if isinstance(error, MemoryError):
            raise
        text, converted = json.dumps({"opaque": shown(value)}), [object]
    return (text, shown(value), type(value).__name__) if converted else (text, "", "")


def _plain(value: Any, converted: list[type]) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if kind not in (list, tuple, dict):
        converted.append(kind)
        if not isinstance(value, Mapping | Sequence | Set | ValuesView | numbers.Number):
            if not (hasattr(kind, "__array__") and hasattr(kind, "tolist")):
                return {"opaque": shown(value)}
            items = _plain(value.tolist(), converted)
            return {"array": items} if isinstance(items, list) else items
        if isinstance(value, numbers.Number):
            return _number(value)
        if isinstance(value, str | UserString):
            return "".join(map(str, value))
        if isinstance(value, bytes | bytearray):
            return {"bytes": list(value)}
    if len(value) > MOST_ITEMS:
        raise MemoryError(f"its result has over the limit of {MOST_ITEMS:,} items")
    if kind is dict or (kind not in (list, tuple) and isinstance(value, Mapping)):
        return {"dict": [[_plain(k, converted), _plain(v, converted)] for k, v in value.items()]}
    items = [each if type(each) in ATOMS else _plain(each, converted) for each in value]
    if isinstance(value, tuple):
        return {"tuple": items}
    if kind is not list and isinstance(value, Set):
        return {"frozenset" if isinstance(value, frozenset) else "set": items}
    return items


def _number(value: Any) -> Any:
    if isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real):
        return {"complex": [float(value.real), float(value.imag)]}
    is_exact = isinstance(value, numbers.Rational) and value.denominator == 1
    return int(value) if is_exact else float(value)


def _rebuilt(tagged: dict[str, Any]) -> Any:
    [(tag, content)] = tagged.items()
    if tag == "complex":
        return complex(*content)
    if tag == "bytes":
        return bytes([*content])
    kinds = {"tuple": tuple, "dict": dict, "set": set, "frozenset": frozenset}
    return (kinds | {"array": Array, "opaque": Opaque})[tag](content)


def pack(groups: list[list[Observation]]) -> bytes:
    """Return a check's observations, whose values are already JSON, for the way out."""
    rows = [
        [(o.value, o.ending.value, o.texts, o.what, o.where, o.shown, o.kind) for o in group]
        for group in groups
    ]
    return zlib.compress(json.dumps(rows).encode(), 1)


def unpack(packed: bytes, calls: Calls) -> list[list[Observation]] | None:
    """Return the observations of `calls`, or None if student code has sent something else."""
    try:
        text = zlib.decompressobj().decompress(packed, MOST_BYTES)
        if text.count(b"[") + text.count(b"{") > 4 * MOST_ITEMS:
            return None
        groups = [[_observation(*row) for row in rows] for rows in json.loads(text)]
        for seen, group in zip(groups, calls.groups, strict=True):
            if len(seen) != len(group.cases) and seen[-1].ending not in EXHAUSTED:
                return None
    except (zlib.error, ValueError, TypeError, LookupError, RecursionError):
        return None
    return groups


def _observation(text: str, ending: int, texts: list[str], *words: str) -> Observation:
    what, where, original, kind = map(str, words)
    try:
        value = json.loads(text or "null", object_hook=_rebuilt)
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
        value = Opaque(original)  # such as a key that is no longer hashable
    opening, *later = map(str, texts)
    return Observation(value, Ending(ending), [opening, *later], what, where, original, kind)
