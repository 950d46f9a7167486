"""How a call's steps grow with the size of its input, and whether that is within a bound."""

import math
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

from m269_coach.complexity.meter import Meter, Spent
from m269_coach.complexity.runs import Run, Series
from m269_coach.complexity.sizes import SHORT
from m269_coach.complexity.trends import may_yet_rise, stay_level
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

    @property
    def has_log(self) -> bool:
        """Whether the bound has log n in it."""
        return "log" in self.at_most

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
        steps: How many were taken at each size, on average if they vary at random.
        values: The result at each size, but for the last if it `is_cut`.
        is_cut: Whether the last size was stopped for taking too many steps.
        busiest: The line, function, code and any built-in operation that took most of them.
        unseen: Code whose true cost may break the bound that the steps are within, or ''. It is a
            call that may take a step for each item within its reach, or code that may be work and
            not debugging, or the busiest code if the steps are very close to the bound.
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

        Some code may be either debugging or work. If the steps are too many only with that, they
        are recorded without it, and it is `unseen`.
        """
        series = Series(code, plan.setup, names, meter, prints_are_work=plan.prints_are_work)
        state = random.getstate()
        self._count(series, plan, meter)
        if series.has_met_doubt and not self.is_within(plan):
            random.setstate(state)
            with suppress(Exception):  # then it was work
                self._count_without_doubtful(replace(series, counts_doubtful=False), plan, meter)

    def _count_without_doubtful(self, series: Series, plan: GrowthPlan, meter: Meter) -> None:
        """Count again, and keep the new steps if they give the same results within the bound."""
        lighter, finished = StepCounts(), len(self.values)
        lighter._count(
            series, plan._replace(sizes=plan.sizes[: max(finished, FEWEST_SIZES)]), meter
        )
        is_same = repr(plain(lighter.values[:finished])) == repr(plain(self.values))
        if is_same and lighter.is_within(plan):
            lighter.unseen = series.costliest_doubt(plan.sizes[max(finished - 2, 0)])
            if lighter.unseen:
                vars(self).update(vars(lighter))

    def _count(self, series: Series, plan: GrowthPlan, meter: Meter) -> None:
        """Run a series at each size, and record what it did."""
        series.run(plan.sizes[0], fully=False)  # this isn't counted, since it may import something
        runs: list[Run] = []
        while len(runs) < len(plan.sizes) and not self.is_cut:
            n = plan.sizes[len(runs)]
            run = series.run(n, fully=True)
            if series.finds_hidden_work(n, run):  # the smaller sizes were counted without it
                runs, self.steps, self.values, self.busiest = [], [], [], []
            elif self._add(run, n, series):
                runs.append(run)
            else:
                break
        if self.is_within(plan):
            self.unseen = self._first_unseen(runs, plan, meter) or self._too_close(
                runs, plan, meter
            )

    def _add(self, run: Run, n: int, series: Series) -> bool:
        """Record the run at size `n`, or return False if it can't be judged. Raise its error."""
        is_stopped = isinstance(run.error, Spent)
        if is_stopped and not (run.steps and self.steps):  # in its setup, or at the first size
            return False
        if isinstance(run.error, RecursionError) and n >= DEEP:
            return False
        if run.error is not None and not is_stopped:
            raise run.error
        self.steps.append(1 + series.typical_steps(n, run))
        self._note_busiest(run, n, series.meter)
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
        for site in dict.fromkeys(site for run in runs for site in run.unknown):
            steps = [counted + run.unknown[site] for counted, run in zip(self.steps, runs)]
            if meter.sites[site].file and not replace(self, steps=steps).is_within(plan):
                return meter.sites[site].text
        return ""

    def _too_close(self, runs: list[Run], plan: GrowthPlan, meter: Meter) -> str:
        """Return the student's busiest code, if the steps are too close to the bound to judge."""
        ratios, has_log = self._ratios(plan)[: len(self.values)], plan.has_log
        if not may_yet_rise(ratios, plan.sizes, is_random=self.is_random, has_log=has_log):
            return ""
        run = runs[-1]
        own = [at for at, _ in run.steps.most_common() if meter.sites[at].file]
        # A quick call isn't the cause, however often it is made. The loop that makes it is.
        causes = [at for at in own if run.longest[at] > SHORT or not meter.sites[at].text]
        return next((meter.sites[at].text or meter.sites[at].code for at in causes + own), "")

    def _ratios(self, plan: GrowthPlan) -> list[float]:
        """Return the steps at each size, divided by the bound."""
        rate = RATES[plan.at_most][0]
        return [steps / rate(n) for n, steps in zip(plan.sizes, self.steps)]

    def is_within(self, plan: GrowthPlan) -> bool:
        """Tell whether the steps grow no faster than the plan allows."""
        if len(self.values) < FEWEST_SIZES:
            return False
        ratios, has_log = self._ratios(plan), plan.has_log
        return stay_level(ratios, is_cut=self.is_cut, is_random=self.is_random, has_log=has_log)

    def describe(self, plan: GrowthPlan) -> str:
        """Tell a student what was counted, when the steps aren't within the bound."""
        counted = [*zip(plan.sizes, self.steps)]
        if not counted:
            return f"It was stopped even for n = {plan.sizes[0]}. Is there a loop that never ends?"
        if len(self.values) < FEWEST_SIZES and not self.is_cut:
            return f"Making the input for n = {plan.sizes[len(counted)]} took too many steps."
        (small, few), (large, many) = counted[self.first_cited], counted[-1]
        over = "over " if self.is_cut else ""
        takes = "It takes about" if self.is_random else "It takes"
        text = f"{takes} {few:,} steps for n = {small:,}, and {over}{many:,} for n = {large:,}."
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
