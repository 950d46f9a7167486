"""Running a case at one size: counting its steps, and finding the debugging that it depends on."""

import ast
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from m269_coach.complexity.effects import callee
from m269_coach.complexity.meter import Meter, Spent
from m269_coach.complexity.rewriting import MAY_PRINT, PRINT, script
from m269_coach.complexity.sizes import parts_of
from m269_util import Names, plain

LARGEST_TRIAL = 200  # the n up to which a case is also run with its prints and asserts
ALWAYS_TRIED = 6  # up to this n, it is so however much they would write


@dataclass
class Run:
    """What a case did at one size. `steps`, `longest` and `unknown` are as in a `Meter`."""

    value: Any = None
    error: BaseException | None = None  # Spent, if it was stopped
    steps: Counter[int] = field(default_factory=Counter)  # empty if the setup didn't finish
    longest: Counter[int] = field(default_factory=Counter)
    unknown: Counter[int] = field(default_factory=Counter)
    met: set[int] = field(default_factory=set)  # the sites of the debugging that it came to
    has_printed: bool = False  # whether it came to a print, or a loop of them, after its setup
    inputs: list[Any] = field(default_factory=list)  # what its setup made, as it was left

    def ends_like(self, other: "Run", *, with_inputs: bool) -> bool:
        """Tell whether two runs gave equal values or errors, and perhaps left inputs alike."""
        if with_inputs and _contents(self.inputs) != _contents(other.inputs):
            return False
        return repr((plain(self.value), self.error)) == repr((plain(other.value), other.error))


def _contents(inputs: list[Any]) -> list[object]:
    """Return all that can be reached from some values, in a form that can be compared."""
    contents: list[object] = []
    waiting, opened = [*inputs], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, int | float | str):
            contents.append(value)
        elif id(value) not in opened:
            opened.add(id(value))
            parts = parts_of(value, with_attributes=True)
            contents.append((type(value), len(parts)))
            waiting += parts
    return contents


@dataclass
class Series:
    """A case that can be run at any size, within limits on the steps of its setup and its code."""

    code: str
    setup: str
    names: Names
    meter: Meter
    most_steps: int
    most_to_set_up: int
    prints_are_work: bool
    watches_inputs: bool  # debugging that changes the input is taken for work, whatever the result

    def __post_init__(self) -> None:
        """Compile the case. To begin with, all debugging is skipped."""
        self._before, self._last = script(self.code, self.meter.sites, self.meter)
        self._needed: set[int] = set()  # the sites of the prints and asserts that do real work
        self._largest_trial = LARGEST_TRIAL
        self._task = self._sites_of_task()
        self.doubtful = ""  # a line that is counted only because it changes the input

    def _sites_of_task(self) -> set[int]:
        """Return the sites of the prints and asserts that are the very work that the case is for.

        They are all prints, if the model answer prints. If the case calls a function that only
        prints or asserts, they are those in such functions.
        """
        effects, sites = self.meter.covering.effects, [*enumerate(self.meter.sites)]
        procedures = effects.reporters & effects.resultless
        called = procedures & set(map(callee, ast.walk(ast.parse(self.code))))
        prints = {at for at, site in sites if site.is_aside and site.text in (PRINT, MAY_PRINT)}
        inside = {at for at, site in sites if site.is_aside and site.function in procedures}
        if called & effects.printers:
            inside &= prints
        return (prints if self.prints_are_work else set()) | (inside if called else set())

    def run(self, n: int, *, fully: bool) -> Run:
        """Run the case at size `n`, with no debugging but what it is known to need.

        If it enters a library that is written in Python, it is run again with that covered too.
        """
        run = self._run(n, self._needed, fully=fully)
        while self.meter.covering.cover_libraries():
            run = self._run(n, self._needed, fully=fully)
        return run

    def finds_hidden_work(self, n: int, run: Run) -> bool:
        """Tell whether a run would have ended differently with the debugging that it skipped.

        If so, the prints and asserts that make the difference are run, and counted, from now on.
        """
        if run.met <= self._needed or n > self._largest_trial:
            return False
        kept = {index for index, site in enumerate(self.meter.sites) if site.is_aside}
        # Each print may write out all the data, which is at most the input and what the steps made.
        toll = len(_contents(run.inputs)) + run.steps.total() if n > ALWAYS_TRIED else 0
        whole = self._run(n, kept, toll=toll)
        if isinstance(whole.error, Spent):  # the debugging is too slow to try, or never ends
            self._largest_trial = 0
            return False
        ends_like_whole = partial(whole.ends_like, with_inputs=self.watches_inputs)
        if ends_like_whole(run) or not ends_like_whole(self._run(n, kept)):
            return False  # it makes no difference, or else the result varies anyway
        kept = self._needed | whole.met
        for site in sorted(kept - self._needed, reverse=True):  # an assert before what it needs
            without = self._run(n, kept - {site})
            if ends_like_whole(without):
                kept.remove(site)
            elif whole.ends_like(without, with_inputs=False):
                self.doubtful = self.meter.sites[site].code  # a loop gives way to its print
        has_found_more = kept != self._needed
        self._needed = kept
        return has_found_more

    def _run(self, n: int, kept: Set[int], *, fully: bool = False, toll: int = 0) -> Run:
        """Run the case at size `n`, with only the prints and asserts whose sites are `kept`."""
        run, space, meter = Run(), self.names | {"n": n}, self.meter
        meter.debugging_met, met_after_setup = run.met, set[int]()
        try:
            with meter.counting(self.most_to_set_up, fully=False, kept=kept, toll=toll):
                exec(self.setup, space)
            run.inputs = [
                value for name, value in space.items() if value is not self.names.get(name)
            ]
            meter.debugging_met = met_after_setup
            kept = kept | self._task
            with meter.counting(self.most_steps, fully=fully, kept=kept, toll=toll) as run.steps:
                run.longest, run.unknown = meter.longest, meter.unknown
                exec(self._before, space)
                run.value = eval(self._last, space)
        except (Exception, Spent) as error:
            run.error = error
        run.has_printed = any(meter.sites[site].text == PRINT for site in met_after_setup)
        run.met |= met_after_setup - self._task
        return run
