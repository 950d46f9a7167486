"""Making a check's calls, and observing each."""

import ast
import builtins
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from time import monotonic, thread_time
from types import CodeType
from typing import Any

from m269_grader.checks.observation import (
    EXHAUSTED,
    MOST_BYTES,
    Calls,
    Observation,
    flatten,
    pack,
    without_addresses,
)
from m269_grader.student import limits
from m269_util import Caller, Ending


@cache
def compiled(code: str) -> tuple[CodeType, CodeType]:
    """Return a case's statements before the last line, and the expression on that line."""
    *before, last = ast.parse(code).body
    if not isinstance(last, ast.Expr):
        raise SyntaxError("its last line must be an expression")
    return (
        compile(ast.Module(before, []), "<case>", "exec"),
        compile(ast.Expression(last.value), "<case>", "eval"),
    )


class Observer:
    """Calls the functions among a notebook's `names`. `beat` says that it can still stop them."""

    def __init__(self, names: dict[str, Any], beat: Callable[[], object] = lambda: None) -> None:
        self.caller, self.beat = Caller(names), beat
        self.stopped: set[str] = set()

    @contextmanager
    def limited(self, seconds: float, *, scripted: bool = False) -> Iterator[None]:
        """Stop calls that overrun `seconds`, and undo changes to the interpreter."""
        cpu, clock = thread_time() + seconds, monotonic() + seconds * limits.CLOCK_FACTOR

        def is_late() -> bool:
            if thread_time() > cpu or monotonic() > clock:
                return True
            self.beat()
            return False

        space = vars(builtins)
        saved, depth = space.copy(), sys.getrecursionlimit()
        self.beat()
        try:
            with self.caller.limited(is_late, scripted=scripted):
                yield
        finally:
            space.update(saved)
            sys.setrecursionlimit(depth)

    def set_up(self, setup: str) -> dict[str, Any] | str:
        """Return the names that `setup` defines, or else what went wrong."""
        names: dict[str, Any] = {"__name__": "m269_setup"}
        with self.limited(limits.IMPORT_SECONDS):
            outcome = self.caller.call(partial(exec, setup, names))
        return outcome.what or names

    def observe(self, calls: Calls, names: dict[str, Any]) -> bytes:
        """Return what each case did, given the function and the setup's names."""
        groups: list[list[Observation]] = []
        for group in calls.groups:
            is_suspect = self.stopped & {calls.defined_as, *calls.helpers}
            seen: list[Observation] = []
            room = MOST_BYTES // 4
            random.seed(0)
            with self.limited(limits.SECOND_CHANCE if is_suspect else group.seconds, scripted=True):
                for code, keys in group.cases:
                    seen.append(self._case(code, keys, names.copy(), room))
                    room -= len(seen[-1].value)
                    if seen[-1].ending in EXHAUSTED:
                        self.stopped.add(calls.defined_as)
                        break
            groups.append(seen)
        return pack(groups)

    def _case(self, code: str, keys: list[str], names: dict[str, Any], room: int) -> Observation:
        before, last = compiled(code)

        def work() -> tuple[str, str, str]:
            exec(before, names)
            flat = flatten(eval(last, names))
            if len(flat[0]) > room:
                raise MemoryError("its results are too large to keep")
            return flat

        done = self.caller.call(work, keys)
        texts = done.texts if keys else [done.texts[0][: limits.MOST_PRINTED]]
        if done.ending is Ending.RETURNED:
            return Observation(done.value[0], done.ending, texts, "", "", *done.value[1:])
        return Observation("", done.ending, texts, without_addresses(done.what), done.where)
