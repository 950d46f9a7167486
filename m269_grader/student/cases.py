"""Making a check's calls, and observing each."""

import builtins
import json
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic, thread_time
from typing import Any

from m269_coach.cases import value_of
from m269_coach.steps import Table
from m269_grader.checks.observation import (
    EXHAUSTED,
    MOST_BYTES,
    Calls,
    Paste,
    flatten,
    without_addresses,
)
from m269_grader.student import compiling, limits
from m269_util import Caller, Ending, Outcome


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
        groups: list[list[object]] = []
        for group in calls.groups:
            is_suspect = self.stopped & {calls.defined_as, *calls.helpers}
            room = MOST_BYTES // 4
            groups.append([])
            random.seed(0)
            with self.limited(limits.SECOND_CHANCE if is_suspect else group.seconds, scripted=True):
                for code, keys in group.cases:
                    if calls.afresh:
                        names = names | {calls.function: self._anew(calls)}
                    done = self.caller.call(partial(_run, code, names.copy(), room), keys)
                    groups[-1].append(_row(done, keys))
                    room -= done.value[0] if done.value else 0
                    if done.ending in EXHAUSTED:
                        self.stopped.add(calls.defined_as)
                        break
        return _packed(groups)

    def paste(self, case: Paste) -> tuple[bytes, str]:
        """Return what a case does as a cell of the notebook, and its steps as JSON."""
        table, work = Table(case.followed), partial(_run, case.text, self.caller.names, MOST_BYTES)
        with self.limited(case.seconds, scripted=True):
            done = self.caller.call(partial(table.follow, work), case.keys)
        return _packed([[_row(done, case.keys)]]), json.dumps(table.rows)

    def _anew(self, calls: Calls) -> Any:
        for source in calls.afresh:
            for each in compiling.cell(source, compiling.FUTURE)[0]:
                self.caller.call(partial(exec, each.code, self.caller.names))  # type: ignore[arg-type]
        return self.caller.names.get(calls.defined_as)


def _run(code: str, names: dict[str, Any], room: int) -> tuple[int, Any, str, str]:
    flat = flatten(value_of(code, names))
    if flat[0] > room:
        raise MemoryError("its results are too large to keep")
    return flat


def _row(done: Outcome, keys: list[str]) -> tuple[object, ...]:
    _, value, *original = done.value or (0, None, "", "")
    texts = done.texts if keys else [done.texts[0][: limits.MOST_PRINTED]]
    if done.ending is Ending.RETURNED and texts == [""] and not any(original):
        return (value,)  # as most are
    what = done.what and without_addresses(done.what)
    return value, done.ending.name, texts, what, done.where, *original


def _packed(groups: list[list[object]]) -> bytes:
    return zlib.compress(json.dumps(groups, check_circular=False).encode(), 1)
