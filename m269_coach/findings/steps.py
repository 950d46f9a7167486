"""A call, step by step: each line that ran, and the variables that it changed."""

import linecache
import re
import sys
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any, NamedTuple

from m269_util import contrast

MOST_FOLLOWED = 400
FIRST, LAST = 16, 8  # the rows that are kept of a long table


class Row(NamedTuple):
    """A step. One with the `line` 0 stands for steps that are left out."""

    line: int
    code: str
    changes: list[str]


class Table:
    """Follows the functions with these names."""

    def __init__(self, functions: Collection[str]) -> None:
        self.functions = functions
        self.followed: list[Row] = []
        self.outer: Any = None  # in a browser, a tracer is what stops an endless loop

    def follow(self, work: Callable[[], Any]) -> Any:
        """Return the result of `work()`."""
        self.outer = sys.gettrace()
        sys.settrace(self._called)
        try:
            return work()
        finally:
            sys.settrace(self.outer)

    @property
    def rows(self) -> list[Row]:
        """All the steps, or else the first ones and any last ones."""
        if len(self.followed) >= MOST_FOLLOWED:
            return [*self.followed[: FIRST + LAST], Row(0, "and many more steps", [])]
        if (gap := len(self.followed) - FIRST - LAST) > 1:
            return [*self.followed[:FIRST], Row(0, f"{gap} more steps", []), *self.followed[-LAST:]]
        return self.followed

    def _called(self, frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_name not in self.functions or len(self.followed) >= MOST_FOLLOWED:
            return self.outer
        row, held, has_raised = self._row(frame), dict[str, str](), False

        def step(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal row, has_raised
            for name, each in [*_variables(frame)]:
                if (text := _shown(each)) != held.get(name):
                    row.changes.append(f"{name} = {contrast(text, held.get(name, ''), 60)[0]}")
                    held[name] = text
            if len(self.followed) >= MOST_FOLLOWED:
                sys.settrace(self.outer)
                return self.outer
            if event == "line":
                row, has_raised = self._row(frame), False
            elif event == "exception" and value[0] is not StopIteration:
                has_raised = True
                row.changes.extend(
                    [f"raises {value[0].__name__}"] * issubclass(value[0], Exception)
                )
            elif event == "return" and not has_raised:
                row.changes.append(f"gives back {contrast(_shown(value), '', 60)[0]}")
            return step

        return step

    def _row(self, frame: FrameType) -> Row:
        line = frame.f_lineno or frame.f_code.co_firstlineno
        code = linecache.getline(frame.f_code.co_filename, line).strip()
        self.followed.append(Row(line, code[:120], []))
        return self.followed[-1]


def _variables(frame: FrameType) -> Iterator[tuple[str, Any]]:
    for name, value in [*frame.f_locals.items()]:
        if name == "self" and hasattr(value, "__dict__"):
            yield from ((f"self.{key}", each) for key, each in vars(value).items())
        elif name != "__class__":
            yield name, value


def _shown(value: Any, depth: int = 0) -> str:
    try:
        shows: object = type(value).__repr__
        if shows is object.__repr__ and hasattr(value, "__dict__"):  # a node, say
            parts = (f"{name}={_shown(each, depth + 1)}" for name, each in vars(value).items())
            return f"{type(value).__name__}({', '.join(parts) if depth < 3 else '...'})"
        if isinstance(value, list | tuple | set | dict | str) and len(value) > 2000:
            return f"({len(value):,} items)"
        return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    except Exception:  # the student's own __repr__
        return "?"
