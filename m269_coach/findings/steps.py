"""A call, step by step: each line that ran, and the variables that it changed."""

import dis
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from types import FrameType, MemberDescriptorType
from typing import Any, NamedTuple

from m269_util import contrast

ENDS_WITH_NONE = "then the call gives back None"
MOST_FOLLOWED = 400  # steps. The rest of a call runs at full speed, since it may never end
MOST_ROWS, FIRST, LAST = 24, 4, 4  # that are kept of a long table: in all, and at its two ends
CODE_WIDTH, VALUE_WIDTH = 120, 60  # characters, so that a row fits on a page
MOST_ITEMS = 2000  # a larger collection is slow to show at every step, so only its size is
LIBRARIES = {"ipykernel", "IPython", *sys.stdlib_module_names}
DATA = (int, float, str, list, tuple, dict, set)
MOST_DEPTH = 3  # of objects inside objects, as in a linked list, which may be a circle


class Row(NamedTuple):
    """One line that ran, and what it did. A row with the `line` 0 stands for steps left out."""

    line: int
    code: str
    changes: list[str]


class Table:
    """The steps that were taken inside the functions with these names.

    >>> def double(n):
    ...     n *= 2
    ...     return n
    >>> table = Table(["double"])
    >>> table.follow(lambda: double(3))
    6
    >>> [row.changes for row in table.followed]
    [['n = 3'], ['n = 6'], ['gives back 6']]
    >>> def once(n):
    ...     yield n
    >>> (table := Table(["once"])).follow(lambda: [*once(3)])
    [3]
    >>> [change for row in table.followed for change in row.changes if "=" not in change]
    ['yields 3', 'then the generator ends']
    """

    def __init__(self, functions: Collection[str]) -> None:
        """Start an empty table, which will follow the functions with these names."""
        self.functions = functions
        self.followed: list[Row] = []
        self.outer_tracer: Any = None  # in a browser, a tracer is what stops an endless loop

    def follow(self, work: Callable[[], Any]) -> Any:
        """Call `work`, record its steps, and return its result."""
        self.outer_tracer = sys.gettrace()
        sys.settrace(self._tracer_for_call)
        try:
            return work()
        finally:
            sys.settrace(self.outer_tracer)

    @property
    def is_full(self) -> bool:
        """Whether as many steps have been recorded as ever are."""
        return len(self.followed) >= MOST_FOLLOWED

    def add_row(self, frame: FrameType) -> Row:
        """Add and return a row for the line that a frame is about to run."""
        line = frame.f_lineno or frame.f_code.co_firstlineno
        code = linecache.getline(frame.f_code.co_filename, line).strip()
        row = Row(line, code[:CODE_WIDTH], changes=[])
        self.followed.append(row)
        return row

    def _tracer_for_call(self, frame: FrameType, *_: object) -> Any:
        """Return what `sys.settrace` is to trace a new call with: ours, if the table follows it."""
        if frame.f_code.co_name not in self.functions or self.is_full or not _is_students(frame):
            return self.outer_tracer
        return _CallTracer(self, frame).trace


class _CallTracer:
    """Writes the steps of one call into a table."""

    def __init__(self, table: Table, frame: FrameType) -> None:
        """Add a row to the table for the call that starts in this frame."""
        self.table, self.row = table, table.add_row(frame)
        # The text of each variable, as it was last seen. A global gets a row only if it changes.
        self.values = {name: _describe(value) for name, value in _globals(frame)}

    def trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Record an event from `sys.settrace`, and return the tracer for the next one."""
        self._note_changed_variables(frame)
        if self.table.is_full:
            sys.settrace(self.table.outer_tracer)
            return self.table.outer_tracer
        if event == "line":
            self.row = self.table.add_row(frame)
        elif event == "exception":
            error = argument[0]  # one that isn't an Exception is how we stop the call
            ends_a_loop = error is StopIteration and "next(" not in self.row.code
            if issubclass(error, Exception) and not ends_a_loop:
                self._note(f"raises {error.__name__}")
        elif event == "return" and _is_giving_back(frame):
            result, _ = contrast(_describe(argument), "", VALUE_WIDTH)
            is_written = re.search(r"\breturn\b", self.row.code) or argument is not None
            if not frame.f_code.co_flags & inspect.CO_GENERATOR:
                self._note(f"gives back {result}" if is_written else ENDS_WITH_NONE)
            elif _instruction(frame).startswith("RETURN"):
                self._note("then the generator ends")
            else:
                self._note(f"yields {result}")
        return self.trace

    def _note(self, change: str) -> None:
        """Add to the current line's row, or to a new one if a call's steps have come in between."""
        if self.row is not self.table.followed[-1]:
            self.row = self.row._replace(changes=[])
            self.table.followed.append(self.row)
        self.row.changes.append(change)

    def _note_changed_variables(self, frame: FrameType) -> None:
        """Add to the current row each variable whose value is not as it was last seen."""
        for name, value in [*_variables(frame), *_globals(frame)]:
            text = _describe(value)
            if text != self.values.get(name):
                changed_part, _ = contrast(text, self.values.get(name, ""), VALUE_WIDTH)
                self._note(f"{name} = {changed_part}")
                self.values[name] = text


def _is_students(frame: FrameType) -> bool:
    """Tell whether a call is of the student's code. Our console has a `write`, and so may they."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package not in LIBRARIES and frame.f_code.co_filename != contrast.__code__.co_filename


def _is_giving_back(frame: FrameType) -> bool:
    """Tell whether a call is ending with a result. To a tracer, an error too is a "return"."""
    return _instruction(frame).startswith(("RETURN", "YIELD", "RESUME"))


def _instruction(frame: FrameType) -> str:
    """Return the name of the instruction that a call has reached."""
    return dis.opname[frame.f_code.co_code[frame.f_lasti]]


def excerpt(steps: Sequence[Row], faulty: Collection[int] = ()) -> list[Row]:
    """Return the rows to show: a call's two ends, and the steps around its `faulty` lines.

    >>> steps = [Row(line, "", []) for line in range(1, 100)]
    >>> [row.line for row in excerpt(steps, faulty=[50])][2:8]
    [3, 4, 0, 42, 43, 44]
    """
    is_cut = len(steps) >= MOST_FOLLOWED  # its last steps are unknown
    visits = [at for at, step in enumerate(steps) if step.line in faulty]
    centres = [*visits[:2], *visits[-1:]] or [0]

    def remoteness(at: int) -> int:
        """Return how far a step is from any that matters."""
        is_at_an_end = at < FIRST or (at >= len(steps) - LAST and not is_cut)
        return 0 if is_at_an_end else min(abs(at - centre) for centre in centres)

    kept = {*sorted(range(len(steps)), key=remoteness)[:MOST_ROWS]}
    rows: list[Row] = []
    for is_kept, numbers in groupby(range(len(steps)), key=kept.__contains__):
        run = [steps[at] for at in numbers]
        rows += run if is_kept or len(run) == 1 else [Row(0, f"{len(run)} more steps", [])]
    if is_cut:
        rows = [*(rows if rows[-1].line else rows[:-1]), Row(0, "and many more steps", [])]
    return rows


def _variables(frame: FrameType) -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each local variable, with `self` as its separate attributes."""
    for name, value in list(frame.f_locals.items()):
        if name == "self":
            for attribute, held in _attributes(value).items():
                yield f"self.{attribute}", held
        elif name != "__class__":  # Python adds that to a method that calls super()
            yield name, value


def _globals(frame: FrameType) -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each global variable that a function may use."""
    for name in frame.f_code.co_names:
        if name not in frame.f_locals and isinstance(frame.f_globals.get(name), DATA):
            yield name, frame.f_globals[name]


def _attributes(instance: Any) -> dict[str, Any]:
    """Return the data that an object has: its own, any in slots, and any that its class holds."""
    found = {}
    for name, member in vars(type(instance)).items():
        if type(member) is MemberDescriptorType:
            with suppress(AttributeError):  # it has no value yet
                found[name] = member.__get__(instance)
        elif not (
            name.startswith(("__", "_abc")) or hasattr(member, "__get__") or callable(member)
        ):
            found[name] = member
    return found | getattr(instance, "__dict__", {})


def _describe(value: Any, depth: int = 0) -> str:
    """Return a value's text with no memory address, such as `Node(item=1, next=None)`."""
    try:
        repr_method: object = type(value).__repr__
        if repr_method is object.__repr__ and hasattr(value, "__dict__"):
            is_a_librarys = type(value).__module__ in sys.stdlib_module_names
            if depth >= MOST_DEPTH or is_a_librarys:
                return f"{type(value).__name__}(...)"
            fields = (f"{name}={_describe(held, depth + 1)}" for name, held in vars(value).items())
            return f"{type(value).__name__}({', '.join(fields)})"
        if isinstance(value, list | tuple | set | dict | str) and len(value) > MOST_ITEMS:
            return f"({len(value):,} items)"
        return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    except Exception:  # from the student's own __repr__
        return "?"
