"""Running a case at one size: counting its steps, and finding the debugging that it depends on."""

import ast
import random
import statistics
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from itertools import pairwise
from types import ModuleType
from typing import Any

from m269_coach.complexity.debugging import Aside
from m269_coach.complexity.meter import Meter, Spent
from m269_coach.complexity.rewriting import script
from m269_coach.complexity.sizes import parts_of, size
from m269_coach.complexity.syntax import callee
from m269_util import Names, plain

MOST_STEPS = 300_000  # of Python, at one size
MOST_TO_SET_UP = 50_000  # turns of loops and calls. Counting ends at the size that needs more
LARGEST_TRIAL = 200  # the n up to which a case is also run with its prints and asserts
ALWAYS_TRIED = 6  # up to this n, it is so however much they would write
MOST_REPEATS, STEPS_TO_REPEAT = 40, 80_000  # at each size, if the steps vary at random
MADE_PER_STEP = 2  # items of an input that built-ins make in about the time of one step
WRITTEN_PER_STEP = 4  # items that a print writes in about the time of one step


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
    inputs: list[Any] = field(default_factory=list)  # what its setup made
    random_state: Any = field(default_factory=random.getstate)  # at its start
    is_random: bool = False  # whether it drew random numbers after its setup
    is_repeatable: bool = False  # it ended well, and left the global containers at their sizes
    effort: float = 0  # how many steps of Python would take as long as it did, with its setup

    def ends_like(self, other: "Run") -> bool:
        """Tell whether two runs gave equal values or errors."""
        return repr((plain(self.value), self.error)) == repr((plain(other.value), other.error))


def _items_in(inputs: list[Any]) -> int:
    """Return how many items and attributes can be reached from some values."""
    total, waiting, opened = 0, [*inputs], set()
    while waiting:
        value = waiting.pop()
        total += 1
        if not (isinstance(value, int | float | str | range | ModuleType) or id(value) in opened):
            opened.add(id(value))
            waiting += parts_of(value, with_attributes=True)
    return total


def _items_near_the_top(value: Any) -> int:
    """Return how many items a value has, with those of its rows if it is a table."""
    return size(value) + (
        sum(map(size, value)) if type(value) is list and value and size(value[0]) else 0
    )


@dataclass
class Series:
    """A case that can be run at any size, within limits on the steps of its setup and its code."""

    code: str
    setup: str
    names: Names
    meter: Meter
    prints_are_work: bool
    counts_doubtful: bool = True  # what may be either debugging or work is taken for work

    def __post_init__(self) -> None:
        """Compile the case. To begin with, all that is plainly debugging is skipped."""
        self._before, self._last = script(self.code, self.meter.sites, self.meter)
        self._asides: dict[int, Aside] = {
            at: site.aside for at, site in enumerate(self.meter.sites) if site.aside
        }
        self._doubtful = {at for at, aside in self._asides.items() if aside.doubt}
        self._needed = {*self._doubtful} if self.counts_doubtful else set()  # they do real work
        self._task = self._sites_of_task()
        self._met: set[int] = set()
        self._largest_trial = LARGEST_TRIAL
        self._latest_steps = 0  # of a run that wasn't stopped

    @property
    def has_met_doubt(self) -> bool:
        """Whether any run came to code that may be either debugging or work."""
        return bool(self._met & self._doubtful)

    def costliest_doubt(self, n: int) -> str:
        """Return the doubtful code that would add most steps at size `n`, if any was skipped."""
        skipped = sorted(self._doubtful - self._needed)  # each comes after those that it needs
        totals = [
            self._run(n, self._needed | {*skipped[:end]}, fully=True).steps.total()
            for end in range(len(skipped) + 1)
        ]
        added = {site: late - early for site, (early, late) in zip(skipped, pairwise(totals))}
        return self._asides[max(added, key=added.__getitem__)].doubt if added else ""

    def _sites_of_task(self) -> set[int]:
        """Return the sites of the prints and asserts that are the very work that the case is for.

        They are all prints, if the model answer prints. If the case calls a function that only
        prints or asserts, they are those in such functions.
        """
        effects = self.meter.covering.effects
        procedures = effects.reporters & effects.resultless
        called = procedures & set(map(callee, ast.walk(ast.parse(self.code))))
        prints = {at for at, aside in self._asides.items() if aside.is_for_printing}
        inside = {at for at in self._asides if self.meter.sites[at].function in procedures}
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

    def typical_steps(self, n: int, run: Run) -> int:
        """Return the steps of a run at size `n`, or the mean of several if they vary at random."""
        totals, after = [run.steps.total()], random.getstate()
        if run.is_random and run.is_repeatable:
            for seed in range(min(MOST_REPEATS, int(STEPS_TO_REPEAT / (run.effort + 1)))):
                repeated = self._run(n, self._needed, fully=True, seed=seed)
                if not repeated.is_repeatable:
                    break
                totals.append(repeated.steps.total())
            random.setstate(after)
        return round(statistics.fmean(totals))

    def finds_hidden_work(self, n: int, run: Run) -> bool:
        """Tell whether a run may have ended differently with the debugging that it skipped.

        If so, the prints and asserts that make the difference are run, and counted, from now on.
        So are any that are first met at a size which is too large to try both ways.
        """
        skipped = run.met - self._needed
        first_met = skipped - self._met if n > ALWAYS_TRIED else set()
        self._met |= run.met
        if not isinstance(run.error, Spent):
            self._latest_steps = run.steps.total()
        whole = self._trial(n, run) if skipped and n <= self._largest_trial else None
        found = self._sites_that_matter(n, run, whole) if whole else first_met
        self._needed |= found
        return bool(found)

    def _trial(self, n: int, run: Run) -> Run | None:
        """Run the case again with all its debugging. Return None if that takes too long."""
        # Each print may write out all the data, which is at most the input and what the steps made.
        items = _items_in(run.inputs) + self._latest_steps if n > ALWAYS_TRIED else 0
        whole = self._run_again(n, run, self._asides.keys(), toll=items // WRITTEN_PER_STEP)
        if isinstance(whole.error, Spent):
            self._largest_trial = 0
            return None
        return whole

    def _sites_that_matter(self, n: int, run: Run, whole: Run) -> set[int]:
        """Return the debugging without which a `run` doesn't end like the `whole` one."""
        if whole.ends_like(run) or not whole.ends_like(self._run_again(n, run, whole.met)):
            return set()  # it makes no difference, or else the result varies anyway
        kept = self._needed | whole.met
        for site in sorted(kept - self._needed, reverse=True):  # an assert before what it needs
            if whole.ends_like(self._run_again(n, run, kept - {site})):
                kept.remove(site)
        return kept - self._needed

    def _run_again(self, n: int, run: Run, kept: Set[int], *, toll: int = 0) -> Run:
        """Repeat a run with other debugging, and with the same random numbers."""
        after = random.getstate()
        random.setstate(run.random_state)
        repeated = self._run(n, kept, toll=toll)
        random.setstate(after)
        return repeated

    def _run(
        self, n: int, kept: Set[int], *, fully: bool = False, toll: int = 0, seed: int | None = None
    ) -> Run:
        """Run the case at size `n`, with only the prints and asserts whose sites are `kept`.

        A `seed` gives it other random numbers after its setup, which may have a seed of its own.
        """
        run, space, meter = Run(), self.names | {"n": n}, self.meter
        meter.debugging_met, met_after_setup = run.met, set[int]()
        try:
            with meter.counting(MOST_TO_SET_UP, fully=False, kept=kept, toll=toll):
                exec(self.setup, space)
                run.effort = MOST_TO_SET_UP - meter.steps_to_spare
            if seed is not None:
                random.seed(seed)
            run.inputs = [
                value for name, value in space.items() if value is not self.names.get(name)
            ]
            meter.debugging_met = met_after_setup
            run.effort += sum(map(_items_near_the_top, run.inputs)) / MADE_PER_STEP
            kept, state = kept | self._task, random.getstate()
            sizes = [*map(size, self.names.values())]
            with meter.counting(MOST_STEPS, fully=fully, kept=kept, toll=toll) as run.steps:
                run.longest, run.unknown = meter.longest, meter.unknown
                exec(self._before, space)
                run.value = eval(self._last, space)
                run.effort += MOST_STEPS - meter.steps_to_spare
            run.is_random = meter.has_drawn or random.getstate() != state
            run.is_repeatable = [*map(size, self.names.values())] == sizes
        except (Exception, Spent) as error:
            run.error = error
        met = met_after_setup & self._asides.keys()  # any other is a library's
        run.has_printed = any(self._asides[site].is_printing for site in met)
        run.met = (run.met & self._asides.keys()) | (met - self._task)
        return run
