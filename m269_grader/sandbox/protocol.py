"""What the student's process is asked to do, and what it says that it saw.

Only plain data comes back, and it is no more than a claim about what the code did.
"""

import json
import numbers
import re
import zlib
from collections import UserString
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from typing import Any, NamedTuple

from m269_coach.complexity.growth import Series
from m269_coach.complexity.rules import Rules
from m269_grader.course.allowances import Allowances
from m269_util import Ending, Outcome

MOST_ITEMS = 2_000_000  # in one collection
MOST_BYTES = 64 << 20  # of one check's observations
UNSHOWABLE = "(a value that can't be shown)"
ATOMS = frozenset({type(None), bool, int, float, str})
NUMBERS = numbers.Real | Decimal | complex
EXHAUSTED = (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY)  # so more cases would be too


class Group(NamedTuple):
    """Cases that share a limit of processor time. Each is its code and the keys to type."""

    seconds: float
    cases: list[tuple[str, list[str]]]
    series: Mapping[int, Series] = {}  # of those that are tried at several sizes, by number


class Calls(NamedTuple):
    """The cases to try on one function."""

    function: str  # its name in the cases
    defined_as: str  # its name in the notebook
    setup: str  # Python that defines the other names in the cases
    groups: list[Group]  # one for each requirement
    helpers: Sequence[str] = ()  # the notebook's other functions that it can reach
    afresh: Sequence[str] = ()  # statements to run again before each case
    uses: Sequence[str] = ()  # the notebook's other definitions that the cases name
    rules: Rules | None = None  # with them, a last group of observations says what was called


class Rows(NamedTuple):
    """A student's own test table for a function, to be turned into cases."""

    table: str
    function: str


class Whole(NamedTuple):
    """A cell to run just as a kernel does, with all of its outputs."""

    source: str
    seconds: float
    is_test: bool = False


class Code(NamedTuple):
    """A cell's Python. If it `is_given`, every student has it."""

    python: str
    is_given: bool = False
    has_lazy_annotations: bool = False  # as from Python 3.14 on, so that none can fail
    left_out: frozenset[int] = frozenset()  # the numbers of statements that aren't run


class Module(NamedTuple):
    """A file of the student's, to put beside the notebook."""

    path: str
    text: str


class Data(NamedTuple):
    """Any other file to put there, which is done before every other step."""

    path: str
    content: bytes


class StandIns(NamedTuple):
    """Statements that define right functions, to be used whatever the cells do to these names."""

    python: Sequence[str]
    names: Sequence[str]


class Paste(NamedTuple):
    """A case to run as a new cell, among the notebook's own names."""

    text: str
    keys: list[str]
    seconds: float
    followed: Sequence[str]  # the functions to follow step by step

    @property
    def calls(self) -> Calls:
        """The shape of what it observes."""
        return Calls("", "", "", [Group(self.seconds, [(self.text, self.keys)])])


@dataclass(frozen=True)
class Restart:
    """Forget what the cells have done."""


@dataclass(frozen=True)
class Leftovers:
    """Give the files that the cells have written, for the next notebook."""


class Experiment(NamedTuple):
    """Work of ours that runs untrusted code, and returns data. An equal `key` gives the same."""

    key: Hashable
    work: Callable[[Callable[[], object]], object]  # its argument gives a sign of life


Step = (
    Code
    | Calls
    | Rows
    | Whole
    | Module
    | Data
    | StandIns
    | Paste
    | Restart
    | Leftovers
    | Experiment
)
WHOLE = -1  # in place of a statement's number: reading the cell, or making a check's calls


class Job(NamedTuple):
    """The steps to take, but for those statements, by step and number, that are left out."""

    steps: list[Step]
    left_out: set[tuple[int, int]]
    allowances: Allowances = Allowances()

    @property
    def longest_cell(self) -> float:
        """The most seconds that any whole cell may take, or 0 if it has none."""
        return max((each.seconds for each in self.steps if isinstance(each, Whole)), default=0)

    def public(self) -> tuple[list[tuple[str, bool]], list[str]]:
        """Return the cells and the cases that a process may hold whoever's job it does."""
        given = [each for each in self.steps if isinstance(each, Code) and each.is_given]
        cells = [(each.python, each.has_lazy_annotations) for each in given]
        groups = [group for each in self.steps if isinstance(each, Calls) for group in each.groups]
        return cells, [code for group in groups for code, _ in group.cases]


# A line of the process's log is: event, step, statement, text.
Event = IntEnum("Event", "BEGAN PRINTED FAILED STOPPED OBSERVED FOUND FINISHED")


@dataclass
class Observation(Outcome):
    """What one case did. If `value` had to be converted, `shown` and `kind` are the original's."""

    shown: str = ""
    kind: str = ""


@dataclass(eq=False, repr=False)
class Opaque:
    """A value that isn't data, such as a generator or a mock. It equals nothing."""

    text: str

    def __repr__(self) -> str:
        return str(self.text)


class Array(list[Any]):
    """An array's items. As in NumPy, it equals a list or a tuple of them, or its only item."""

    def __eq__(self, other: object) -> bool:
        return list(self) == (list(other) if isinstance(other, list | tuple) else [other])

    def __ne__(self, other: object) -> bool:
        return not self == other


class Ordered(set[Any]):
    """A set that keeps the order of the student's process, whose hash seed is fixed."""

    def __init__(self, items: list[Any]) -> None:
        super().__init__(items)
        self.items = items

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __repr__(self) -> str:
        return f"{{{repr(self.items)[1:-1]}}}" if self else "set()"


KINDS = {each.__name__: each for each in (tuple, dict, frozenset, complex, Ordered, Array, Opaque)}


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


def flatten(value: Any) -> tuple[int, Any, str, str]:
    """Return a value's size and its form for JSON, then any `shown` and `kind` that it needs."""
    converted: list[type] = []
    try:
        size = len(repr(flat := _plain(value, converted)))
    except MemoryError:
        raise
    except Exception:  # it holds itself, has too many digits, or its own methods fail
        size, flat, converted = 0, {"Opaque": shown(value)}, [object]
    return (size, flat, shown(value), type(value).__name__) if converted else (size, flat, "", "")


def _plain(value: Any, converted: list[type]) -> Any:
    kind = type(value)
    if kind in ATOMS:
        return value
    if kind not in (list, tuple, dict):
        converted.append(kind)
        if not isinstance(value, Mapping | Sequence | Set | ValuesView | NUMBERS):
            if not (hasattr(kind, "__array__") and hasattr(kind, "tolist")):
                return {"Opaque": shown(value)}
            if isinstance(single := value.tolist(), list):
                return {"Array": _plain([*value], converted)}
            return _plain(single, converted)
        if isinstance(value, numbers.Rational) and value.denominator == 1:
            return int(value.numerator)
        if isinstance(value, NUMBERS):
            return {"complex": str(value)} if isinstance(value, complex) else float(value)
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
        return {"frozenset" if isinstance(value, frozenset) else "Ordered": items}
    return items


def _rebuilt(tagged: dict[str, Any]) -> Any:
    [(tag, content)] = tagged.items()
    with suppress(TypeError):  # such as a key that is no longer hashable
        return bytes([*content]) if tag == "bytes" else KINDS[tag](content)
    return Opaque(UNSHOWABLE)


def unpack(packed: bytes, calls: Calls) -> list[list[Observation]] | None:
    """Read each group's observations, or return None if student code has sent something else."""
    with suppress(zlib.error, ValueError, TypeError, LookupError, RecursionError, OverflowError):
        text = zlib.decompressobj().decompress(packed, MOST_BYTES)
        if text.count(b"[") + text.count(b"{") < 4 * MOST_ITEMS:
            rows = json.loads(text, object_hook=_rebuilt)
            groups = [[_observation(*row) for row in group] for group in rows]
            asked = [*calls.groups, *[Group(0, [("", [])])] * bool(calls.rules)]
            pairs = zip(groups, asked, strict=True)
            if all(len(seen) == len(g.cases) or seen[-1].ending in EXHAUSTED for seen, g in pairs):
                return groups
    return None


def _observation(
    value: Any, ending: str = "RETURNED", texts: Sequence[str] = (), *words: str
) -> Observation:
    return Observation(value, Ending[ending], [*map(str, texts)] or [""], *map(str, words))
