"""How a call's steps grow with the size of its input, and whether that is within a bound."""

import math
import random
import statistics
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, pairwise
from typing import Any, ClassVar, NamedTuple

from m269_coach.complexity.meter import Meter, Spent
from m269_coach.complexity.runs import Run, Series
from m269_util import Caller, Case, Expected, Mismatch, Names, Observation, plain

# Each rate, and the largest n that it is tried on.
RATES: dict[str, tuple[Callable[[int], float], int]] = {
    "1": (lambda n: 1, 6144),
    "log n": (math.log2, 6144),
    "sqrt n": (math.sqrt, 6144),
    "n": (lambda n: n, 3072),
    "n log n": (lambda n: n * math.log2(n), 1536),
    "n**2": (lambda n: n**2, 192),
    "n**3": (lambda n: n**3, 48),
}
DEEP = 300  # from this size on, right code may recurse more deeply than Python allows
FEWEST_SIZES = 4
SECONDS = 20  # for all sizes. The steps run out long before, unless the work is in C that we miss


class GrowthPlan(NamedTuple):
    r"""How a case is tried at each size. It holds no expected result.

    >>> GrowthPlan("items = list(range(n))", [3, 6], "log n").code_at(6, "find(items, n)")
    'n = 6\nitems = list(range(n))\nfind(items, n)'
    """

    setup: str  # Python that makes the input from n. It isn't counted
    sizes: Sequence[int]
    at_most: str  # a key of RATES
    prints_are_work: bool = False  # the model answer prints, so a student's prints are counted

    def code_at(self, n: int, code: str) -> str:
        """Return a case's code for one size, as an ordinary case that can be pasted."""
        return "\n".join(filter(None, [f"n = {n}", self.setup.strip(), code]))


def sizes_for(rate: str) -> list[int]:
    """Return sizes that double. None is a power of 2, at which an array would just have to grow."""
    return [n for n in (3 << k for k in range(12)) if n <= RATES[rate][1]]


@dataclass(frozen=True)
class Grows(Expected):
    """The code must be right at each size, and its steps must grow no faster than the plan's rate.

    Its observation comes from `observe_growth`. `by_size` has an ordinary case for each size.
    """

    judges_errors: ClassVar[bool] = True
    plan: GrowthPlan
    by_size: Sequence[Case] = ()

    def counts(self, seen: Observation) -> "StepCounts":
        """Return the steps and the result at each input size, from the record of a run."""
        return StepCounts.from_claim(seen.value, self.plan)

    def wrong_size(self, seen: Observation) -> tuple[Case, Observation] | None:
        """Return the ordinary case for the first size that fails, with what the code did on it."""
        results = [Observation(value) for value in self.counts(seen).values]
        if not seen.has_returned:
            results.append(replace(seen, value=None))
        return next((pair for pair in zip(self.by_size, results) if not Case.passes(*pair)), None)

    def accepts(self, seen: Observation, case: Case) -> bool:
        """Tell whether the code is right at every size, and fast enough."""
        return not self.wrong_size(seen) and self.counts(seen).is_within(self.plan)

    def describe(self) -> str:
        """Return the bound."""
        return f"at most O({self.plan.at_most})"

    def mismatch(self, seen: Observation, case: Case) -> Mismatch:
        """Word the first wrong result, or else say how the steps grow."""
        if wrong := self.wrong_size(seen):
            return Case.mismatch(*wrong)
        return self.slowness(seen)

    def slowness(self, seen: Observation) -> Mismatch:
        """Say how the steps grow."""
        counts = self.counts(seen)
        steps = f"{counts.steps[-1]} steps" if counts.steps else "stopped"
        notes = [counts.describe(self.plan)]
        return Mismatch(steps, self.describe(), "its steps grow too fast with n", notes)


def narrowed(case: Case, seen: Observation) -> tuple[Case, Observation]:
    """Return the case to report for a failure, and what the code did on it.

    A growth case tests speed on inputs of several sizes. If it got a wrong result, the student is
    shown just the first such size, as an ordinary case. Any other failure stays as it is.
    """
    wrong = case.expected.wrong_size(seen) if isinstance(case.expected, Grows) else None
    return wrong or (case, seen)


def observe_growth(
    caller: Caller, code: str, plan: GrowthPlan, names: Names, meter: Meter
) -> Observation:
    """Run a case on ever larger inputs and count its steps, so that its big-O can be judged.

    The observation's value holds all that was counted, however the code ended.
    """
    counts = StepCounts()
    seen = caller.call(partial(counts.measure, code, plan, names, meter))
    converted = caller.call(partial(plain, vars(counts)))
    return replace(seen, value=converted.value) if converted.has_returned else converted


@dataclass
class StepCounts:
    """The steps and the result at each size.

    Attributes:
        steps: How many were taken at each size.
        values: The result at each size, but for the last if it `is_cut`.
        is_cut: Whether the last size was stopped for taking too many steps.
        busiest: The line, function, code and any built-in operation that took most of them.
        unseen: The first uncounted call that could change the verdict, or ''. The steps are within
            the bound, but wouldn't be if it took a step for each item within its reach, or if the
            print that it is in does real work.
        has_printed: Whether it came to a print, or a loop of them, after its setup.
        is_random: Whether it drew random numbers, so that its steps rise unevenly.
    """

    steps: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    is_cut: bool = False
    busiest: list[Any] = field(default_factory=list)
    unseen: str = ""
    has_printed: bool = False
    is_random: bool = False

    @classmethod
    def from_claim(cls, data: Any, plan: GrowthPlan) -> "StepCounts":
        """Rebuild the step counts that the student's process reported, without trusting them.

        Numbers and texts are kept within limits, and malformed data gives empty counts.
        """
        with suppress(TypeError, ValueError, OverflowError):
            claimed = cls(**data)
            steps = [min(max(int(n), 1), 1 << 60) for n in claimed.steps[: len(plan.sizes)]]
            line, function, code, text = claimed.busiest or (0, "", "", "")
            if len(claimed.values) + bool(claimed.is_cut) == len(steps):
                busiest = [int(line), str(function)[:80], str(code)[:200], str(text)[:80]]
                unseen = claimed.unseen[:80] if isinstance(claimed.unseen, str) else ""
                values, is_cut = [*claimed.values], bool(claimed.is_cut)
                has_printed, is_random = bool(claimed.has_printed), bool(claimed.is_random)
                return cls(steps, values, is_cut, busiest, unseen, has_printed, is_random)
        return cls()

    def measure(self, code: str, plan: GrowthPlan, names: Names, meter: Meter) -> None:
        """Count a case's steps at each size, until there are too many. Errors pass through.

        A print that calls a function with an effect may be doing the work, or just moving a cursor.
        So the steps are counted both ways. If the code is too slow only with that, it is `unseen`.
        """
        series = Series(code, plan.setup, names, meter, prints_are_work=plan.prints_are_work)
        state = random.getstate()
        self._count(series, plan, meter)
        if series.meddling:
            random.setstate(state)
            other = StepCounts()
            other._count(replace(series, counts_doubtful=True), plan, meter)
            if self.is_within(plan) and not other.is_within(plan):
                self.unseen = series.meddling
            else:
                vars(self).update(vars(other))

    def _count(self, series: Series, plan: GrowthPlan, meter: Meter) -> None:
        """Run a series at each size, and record what it did."""
        series.run(plan.sizes[0], fully=False)  # this isn't counted, since it may import something
        runs: list[Run] = []
        while len(runs) < len(plan.sizes) and not self.is_cut:
            n = plan.sizes[len(runs)]
            run = series.run(n, fully=True)
            if series.finds_hidden_work(n, run):  # the smaller sizes were counted without it
                runs, self.steps, self.values, self.busiest = [], [], [], []
            elif self._add(run, n, meter):
                runs.append(run)
            else:
                break
        self.unseen = self._first_unseen(runs, plan, meter)

    def _add(self, run: Run, n: int, meter: Meter) -> bool:
        """Record the run at size `n`, or return False if it can't be judged. Raise its error."""
        is_stopped = isinstance(run.error, Spent)
        if is_stopped and not (run.steps and self.steps):  # in its setup, or at the first size
            return False
        if isinstance(run.error, RecursionError) and n >= DEEP:
            return False
        if run.error is not None and not is_stopped:
            raise run.error
        self.steps.append(1 + run.steps.total())
        self._note_busiest(run, n, meter)
        self.is_cut = is_stopped
        self.has_printed |= run.has_printed
        self.is_random |= run.is_random
        if not is_stopped:
            self.values.append(run.value)
        return True

    def _note_busiest(self, run: Run, n: int, meter: Meter) -> None:
        """Remember the student's busiest line at size `n`, if it took over a third of the steps."""
        own = [at for at, _ in run.steps.most_common() if meter.sites[at].file]
        if own and 3 * run.steps[own[0]] > run.steps.total():
            site = meter.sites[own[0]]
            is_long = run.longest[own[0]] > max(n / 10, 20)  # one operation on many items
            self.busiest = [site.line, site.function, site.code, site.text if is_long else ""]

    def _first_unseen(self, runs: list[Run], plan: GrowthPlan, meter: Meter) -> str:
        """Return the text of the student's first call whose unknown cost could break the bound."""
        if not self.is_within(plan):
            return ""
        for site in dict.fromkeys(site for run in runs for site in run.unknown):
            steps = [counted + run.unknown[site] for counted, run in zip(self.steps, runs)]
            if meter.sites[site].file and not replace(self, steps=steps).is_within(plan):
                return meter.sites[site].text
        return ""

    def is_within(self, plan: GrowthPlan) -> bool:
        """Tell whether the steps grow no faster than the plan allows."""
        rate = RATES[plan.at_most][0]
        ratios = [steps / rate(n) for n, steps in zip(plan.sizes, self.steps)]
        if len(self.values) < FEWEST_SIZES:
            return False
        cut = ratios.pop() if self.is_cut else 0  # the true ratio there is higher
        if cut > 4 * max(ratios):
            return False
        if self.is_random and _rise_on_the_whole([*ratios, cut] if cut > ratios[-1] else ratios):
            return False
        if self.is_random and any(late < early for early, late in pairwise(ratios[2:][-6:])):
            return True  # the finer tests below would take luck for a rise
        has_extra_log = "log" not in plan.at_most and _rise_like_a_logarithm(ratios)
        return not (_rise_like_a_power(ratios) or _rise_ever_faster(ratios) or has_extra_log)

    def describe(self, plan: GrowthPlan) -> str:
        """Tell a student what was counted, when the steps aren't within the bound."""
        counted = [*zip(plan.sizes, self.steps)]
        if not counted:
            return f"It was stopped even for n = {plan.sizes[0]}. Is there a loop that never ends?"
        if len(self.values) < FEWEST_SIZES and not self.is_cut:
            return f"Making the input for n = {plan.sizes[len(counted)]} took too many steps."
        (small, few), (large, many) = counted[self.first_cited], counted[-1]
        over = "over " if self.is_cut else ""
        text = f"It takes {few:,} steps for n = {small:,}, and {over}{many:,} for n = {large:,}."
        closest = self._closest_rate(plan)
        like = f"like `O({closest})`, and " if closest else ""
        return f"{text} That grows {like}faster than `O({plan.at_most})`.{self._busiest_part()}"

    @property
    def first_cited(self) -> int:
        """The index of the smaller of two input sizes whose steps are quoted for slow code."""
        return max(len(self.steps) - 4, 0)

    def _busiest_part(self) -> str:
        """Return a sentence, after a space, that names the busiest line, if one stands out."""
        line, function, code, operation = self.busiest or (0, "", "", "")
        place = f"line {line} (in `{function}`)" if function else f"line {line}"
        if code.startswith("def ") and code.endswith(":"):
            return f" Many of those steps are calls of `{function}`."
        if line and operation:
            return f" The busiest part is `{operation}`, at {place}: it goes through many items."
        return f" The busiest part is {place}: `{code}`." if line else ""

    def _closest_rate(self, plan: GrowthPlan) -> str:
        """Return the big-O rate, such as "n**2", that slow code seems to have, to tell the student.

        It is a rate above the plan's that the last four counts follow, or '' if none fits.
        """
        last = [*zip(plan.sizes, self.steps[: len(self.values)])][-4:]
        for name in [*RATES][[*RATES].index(plan.at_most) + 1 :]:
            ratios = [steps / RATES[name][0](n) for n, steps in last]
            if len(last) == 4 and max(ratios) < 1.12 * min(ratios):
                return name
        return ""

    def plot(self, plan: GrowthPlan) -> list[list[int]]:
        """Return the last five sizes, each with its steps and those that the bound allows."""
        rate, counted = RATES[plan.at_most][0], [*zip(plan.sizes, self.steps)][-5:]
        if not counted:
            return []
        start, base = counted[0]
        return [[n, steps, round(base * rate(n) / rate(start))] for n, steps in counted]


def _rise_like_a_power(ratios: list[float]) -> bool:
    """Tell whether the ratios of steps to the bound rise as a power of n does, not in one jump.

    If so, the code is too slow by a power of n, as O(n**2) code is for a bound of O(n). Each ratio
    is for twice the input size of the one before.
    """
    pairs = [*zip(ratios, ratios[2:])][-3:]
    return ratios[-1] > 1.1 * ratios[-2] and all(late > 1.4 * early for early, late in pairs)


def _rise_ever_faster(ratios: list[float]) -> bool:
    """Tell whether the ratios of steps to the bound end by rising twice as much each time, or more.

    If so, the code is too slow by a power of n, though at small sizes its other steps hide that.

    >>> _rise_ever_faster([9, 8.6, 10.9, 16.7, 28.6]), _rise_ever_faster([9, 9, 9, 9.1, 28.6])
    (True, False)
    """
    last = ratios[2:][-5:] if len(ratios) > FEWEST_SIZES else ratios[1:]
    rises = [late - early for early, late in pairwise(last)]
    is_regular = all(0 < 1.6 * early < late < 6 * early for early, late in pairwise(rises))
    return is_regular and ratios[-1] > 1.3 * ratios[-2]


def _rise_on_the_whole(ratios: list[float]) -> bool:
    """Tell whether uneven ratios of steps to the bound typically rise by a third at each size.

    >>> _rise_on_the_whole([2, 5, 4, 21, 19, 70, 55]), _rise_on_the_whole([2, 5, 3, 2, 4, 3, 6])
    (True, False)
    """
    pairs = combinations(enumerate(ratios[-8:]), 2)
    slopes = [math.log2(late / early) / (end - start) for (start, early), (end, late) in pairs]
    return statistics.median(slopes) > 0.4


def _rise_like_a_logarithm(ratios: list[float]) -> bool:
    """Tell whether the ratios of steps to the bound rise by as much at each doubling of n.

    If so, the code is too slow by a factor of log n, as O(n log n) code is for a bound of O(n).
    """
    rises = [late - early for early, late in pairwise(ratios[-7::2])] if len(ratios) > 6 else []
    others = [late - early for early, late in pairwise(ratios[-6::2])]
    if not rises or sum(rises) < 0.1 * ratios[-1]:
        return False
    if rises[-1] < rises[-2] / 3:  # they are levelling off, as a lower-order term fades
        return False
    return min(rises + others) > 0.6 * max(rises[0], sum(rises) / len(rises) / 1.5) > 0
