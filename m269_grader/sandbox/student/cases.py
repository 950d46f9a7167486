"""Making a check's calls, and observing each."""

import builtins
import json
import linecache
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import astuple
from functools import partial
from time import monotonic, thread_time
from typing import Any

from m269_coach.complexity.covering import STAND_INS
from m269_coach.complexity.growth import GrowthPlan, observe_growth
from m269_coach.complexity.meter import Meter
from m269_coach.complexity.rewriting import Site
from m269_coach.findings.steps import Table, excerpt
from m269_grader.sandbox.observations import MOST_BYTES, Packed, encode_value, pack, pack_one
from m269_grader.sandbox.protocol import Calls, Group, Paste
from m269_grader.sandbox.student import compiling, limits
from m269_util import Caller, Ending, Observation, value_of


class Observer:
    """Runs cases on the functions among a notebook's `names`, and records what they do.

    `beat` is called now and then, to show the watching worker that this process hasn't frozen.
    """

    def __init__(
        self,
        names: dict[str, Any],
        beat: Callable[[], object] = lambda: None,
        time_factor: float = 1,
    ) -> None:
        self.caller, self.beat, self.time_factor = (
            Caller(names, is_watching=False),
            beat,
            time_factor,
        )
        self.stopped: set[str] = set()
        self.given: set[str] = set()  # the files and cells that no rule is about

    @contextmanager
    def limited(self, seconds: float, *, scripted: bool = False) -> Iterator[None]:
        """Stop calls that overrun `seconds`, and undo changes to the interpreter."""
        seconds *= self.time_factor
        cpu, clock = thread_time() + seconds, monotonic() + seconds * limits.CLOCK_FACTOR

        def is_late() -> bool:
            """Tell whether the time is up, and if not, give a sign of life."""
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
            outcome = self.caller.call(lambda: exec(compiling.setup(setup), names))
        return outcome.error or names

    def stand_in(self, python: str) -> dict[str, Any]:
        """Run some of the model answer's code, and return the names that it defines.

        They replace a student's faulty helpers. The code is noted as the instructor's, so that no
        rule, such as "don't use `sorted`", applies to it.
        """
        names: dict[str, Any] = {"__name__": STAND_INS}
        self.given.add(compiling.file_of(python))
        with self.limited(limits.IMPORT_SECONDS):
            self._run_cell(python, names)
        return names

    def observe(self, calls: Calls, names: dict[str, Any], function: Any) -> bytes:
        """Run a check's cases on the student's `function`, and return what each did, as bytes.

        `names` are those that the cases' setup defines. If the check has rules, such as "no
        `sorted`", a last group records what the function called.
        """
        meter = Meter(calls.rules, self._is_given)
        self._lend(calls, names, function)
        if not calls.rules:
            return pack([self._observe_group(calls, group, names, meter) for group in calls.groups])
        with meter.attached():
            groups = [self._observe_group(calls, group, names, meter) for group in calls.groups]
            with self.limited(limits.SECONDS):
                self.caller.call(partial(meter.passing, 0, function))
        return pack([*groups, [([*astuple(meter.seen)],)]])

    def _is_given(self, site: Site) -> bool:
        """Tell whether a line is the instructor's, so that no rule is about it."""
        return site.file in self.given

    def _lend(self, calls: Calls, names: dict[str, Any], function: Any) -> None:
        """Add the function, and the notebook's other names that the cases use, to `names`."""
        names |= {name: self.caller.names[name] for name in calls.uses if name in self.caller.names}
        names[calls.function] = function

    def _observe_group(
        self, calls: Calls, group: Group, names: dict[str, Any], meter: Meter
    ) -> list[Packed]:
        """Run a group's cases within its time, up to the first that runs out of time or memory."""
        was_stopped = self.stopped & {calls.defined_as, *calls.helpers}
        rows, room = list[Packed](), MOST_BYTES // 4
        random.seed(0)
        with (
            meter.attached() if group.plans and not calls.rules else nullcontext(),
            self.limited(limits.SECOND_CHANCE if was_stopped else group.seconds, scripted=True),
        ):
            for number, (code, keys) in enumerate(group.cases):
                if calls.afresh:
                    self._define_again(calls, names)
                    if calls.rules or group.plans:
                        meter.covering.cover_students()
                seen = self._observe_case(code, keys, group.plans.get(number), names.copy(), meter)
                seen, size = _encoded(seen, room)
                rows.append(pack_one(seen, has_keys=bool(keys)))
                room -= size
                if seen.is_exhausted:
                    self.stopped.add(calls.defined_as)
                    break
        return rows

    def _observe_case(
        self,
        code: str,
        keys: Sequence[str],
        plan: GrowthPlan | None,
        names: dict[str, Any],
        meter: Meter,
    ) -> Observation:
        """Run one test case, and return what it did.

        A case with a `plan` measures growth, so it is run at each size with its steps counted.
        """
        if plan:
            return observe_growth(self.caller, code, plan, names, meter)
        return self.caller.observe(partial(value_of, code, names), keys)

    def paste(self, case: Paste) -> tuple[bytes, str]:
        """Run a case as if the student had pasted it into a new cell, and trace it line by line.

        Return what it did, packed for sending, and the trace as JSON.
        """
        table, work = Table(case.followed), partial(value_of, case.text, self.caller.names)
        with self.limited(case.seconds, scripted=True):
            seen = self.caller.observe(partial(table.follow, work), case.keys)
        row = pack_one(_encoded(seen, MOST_BYTES)[0], has_keys=bool(case.keys))
        return pack([[row]]), json.dumps(excerpt(table.followed, case.faulty))

    def _define_again(self, calls: Calls, names: dict[str, Any]) -> None:
        """Run the function's own statements again, so that it has no state from earlier cases."""
        for source in calls.afresh:
            if calls.rules and any(source in "".join(linecache.getlines(f)) for f in self.given):
                self.given.add(compiling.file_of(source))
            self._run_cell(source, self.caller.names)
        self._lend(calls, names, self.caller.names.get(calls.defined_as))

    def _run_cell(self, source: str, names: dict[str, Any]) -> None:
        """Run each statement of a cell among these names, and ignore any that fails."""
        for statement in compiling.cell(source, compiling.FUTURE)[0]:
            self.caller.call(partial(exec, statement.code, names))  # type: ignore[arg-type]


def _encoded(seen: Observation, room: int) -> tuple[Observation, int]:
    """Encode an observation's value, and return its size too. One that doesn't fit is an error."""
    try:
        seen.value, size = encode_value(seen.value)
        if size <= room:
            return seen, size
    except MemoryError:
        pass  # `suppress` would cost more, and this runs for every case
    error = "MemoryError: its results are too large to keep"
    return Observation(None, Ending.OUT_OF_MEMORY, seen.texts, error), 0
