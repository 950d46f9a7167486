"""Making a check's calls, and observing each."""

import builtins
import json
import linecache
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import astuple
from functools import partial
from time import monotonic, thread_time
from typing import Any

from m269_coach.complexity.growth import Run, Series
from m269_coach.complexity.meter import STAND_INS, Meter
from m269_coach.complexity.rewriting import Site
from m269_coach.findings.steps import Table
from m269_grader.sandbox.protocol import (
    EXHAUSTED,
    MOST_BYTES,
    Calls,
    Group,
    Paste,
    flatten,
    without_addresses,
)
from m269_grader.sandbox.student import compiling, limits
from m269_util import Caller, Ending, Outcome, value_of


class Observer:
    """Calls the functions among a notebook's `names`. `beat` says that it can still stop them."""

    def __init__(
        self,
        names: dict[str, Any],
        beat: Callable[[], object] = lambda: None,
        time_factor: float = 1,
    ) -> None:
        self.caller, self.beat, self.time_factor = Caller(names), beat, time_factor
        self.stopped: set[str] = set()
        self.given: set[str] = set()  # the files and cells that no rule is about

    @contextmanager
    def limited(self, seconds: float, *, scripted: bool = False) -> Iterator[None]:
        """Stop calls that overrun `seconds`, and undo changes to the interpreter."""
        seconds *= self.time_factor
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

    def stand_in(self, python: str) -> dict[str, Any]:
        """Return the names that some right answers define. Their steps can be counted."""
        names: dict[str, Any] = {"__name__": STAND_INS}
        self.given.add(compiling.file_of(python))
        with self.limited(limits.IMPORT_SECONDS):
            self._run_cell(python, names)
        return names

    def observe(self, calls: Calls, names: dict[str, Any], function: Any) -> bytes:
        """Return what each case did, given the setup's names."""
        meter = Meter(calls.rules, self._is_given)
        self._lend(calls, names, function)
        if not calls.rules:
            return _packed([self._group(calls, each, names, meter) for each in calls.groups])
        with meter.attached():
            groups = [self._group(calls, each, names, meter) for each in calls.groups]
            with self.limited(limits.SECONDS):
                self.caller.call(partial(meter.passing, 0, function))
        return _packed([*groups, [([*astuple(meter.seen)],)]])

    def _is_given(self, site: Site) -> bool:
        return site.file in self.given

    def _lend(self, calls: Calls, names: dict[str, Any], function: Any) -> None:
        names |= {name: self.caller.names[name] for name in calls.uses if name in self.caller.names}
        names[calls.function] = function

    def _group(
        self, calls: Calls, group: Group, names: dict[str, Any], meter: Meter
    ) -> list[object]:
        is_suspect = self.stopped & {calls.defined_as, *calls.helpers}
        rows, room = list[object](), MOST_BYTES // 4
        random.seed(0)
        with (
            meter.attached() if group.series and not calls.rules else nullcontext(),
            self.limited(limits.SECOND_CHANCE if is_suspect else group.seconds, scripted=True),
        ):
            for number, (code, keys) in enumerate(group.cases):
                if calls.afresh:
                    self._anew(calls, names)
                    if calls.rules or group.series:
                        meter.cover()
                if series := group.series.get(number):
                    done = self._counted(code, series, names.copy(), meter)
                else:
                    done = self.caller.call(partial(_run, code, names.copy(), room), keys)
                rows.append(_row(done, keys))
                room -= done.value[0] if done.value else 0
                if done.ending in EXHAUSTED:
                    self.stopped.add(calls.defined_as)
                    break
        return rows

    def _counted(self, code: str, series: Series, names: dict[str, Any], meter: Meter) -> Outcome:
        """Return how a series ended, with all that it gave until then as its value."""
        run = Run()
        done = self.caller.call(partial(run.measure, code, series, names, meter))
        flat = self.caller.call(partial(flatten, vars(run)))
        done.value = flat.value and (*flat.value[:2], "", "")
        return done if flat.value else flat

    def paste(self, case: Paste) -> tuple[bytes, str]:
        """Return what a case does as a cell of the notebook, and its steps as JSON."""
        table, work = Table(case.followed), partial(_run, case.text, self.caller.names, MOST_BYTES)
        with self.limited(case.seconds, scripted=True):
            done = self.caller.call(partial(table.follow, work), case.keys)
        return _packed([[_row(done, case.keys)]]), json.dumps(table.rows)

    def _anew(self, calls: Calls, names: dict[str, Any]) -> None:
        for source in calls.afresh:
            if calls.rules and any(source in "".join(linecache.getlines(f)) for f in self.given):
                self.given.add(compiling.file_of(source))
            self._run_cell(source, self.caller.names)
        self._lend(calls, names, self.caller.names.get(calls.defined_as))

    def _run_cell(self, source: str, names: dict[str, Any]) -> None:
        for each in compiling.cell(source, compiling.FUTURE)[0]:
            self.caller.call(partial(exec, each.code, names))  # type: ignore[arg-type]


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
    return value, done.ending.name, texts, what, done.where, done.raised, *original


def _packed(groups: list[list[object]]) -> bytes:
    return zlib.compress(json.dumps(groups, check_circular=False).encode(), 1)
