"""How a call's steps grow with the size of its input, and whether that is within a bound."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from m269_coach.complexity.meter import Meter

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
MOST_STEPS = 300_000  # of Python, at one size
MOST_TO_SET_UP = 50_000  # turns of loops and calls. A series ends at the size that needs more
DEEP = 300  # from this size on, right code may recurse more deeply than Python allows
FEWEST_SIZES = 4
SECONDS = 20  # for a series. Its steps end it long before, unless its work is in C that we miss


class Series(NamedTuple):
    """How a case is tried at each size."""

    setup: str  # Python that makes the input from n. It isn't counted
    sizes: Sequence[int]
    at_most: str


def sizes_for(rate: str) -> list[int]:
    """Return sizes that double. None is a power of 2, at which an array would just have to grow."""
    return [n for n in (3 << k for k in range(12)) if n <= RATES[rate][1]]


@dataclass
class Run:
    """What a series gave. There is a value for each count of steps, but for one that `is_cut`."""

    steps: list[int] = field(default_factory=list)
    values: list[Any] = field(default_factory=list)
    is_cut: bool = False
    busiest: list[Any] = field(default_factory=list)  # line, function, code, built-in step

    @classmethod
    def of(cls, data: Any, series: Series) -> "Run":
        """Return the run that some plain data claims, or an empty one."""
        with suppress(TypeError, ValueError, OverflowError):
            run = cls(**data)
            steps = [min(max(int(each), 1), 1 << 60) for each in run.steps[: len(series.sizes)]]
            line, function, code, text = run.busiest or (0, "", "", "")
            if len(run.values) + bool(run.is_cut) == len(steps):
                busiest = [int(line), str(function)[:80], str(code)[:200], str(text)[:80]]
                return cls(steps, [*run.values], bool(run.is_cut), busiest)
        return cls()

    def measure(self, code: str, series: Series, names: dict[str, Any], meter: "Meter") -> None:
        """Count a case's steps at each size, until there are too many. Errors pass through."""
        from m269_coach.complexity.meter import Spent
        from m269_coach.complexity.rewriting import script

        before, last = script(code, meter.sites, meter)
        # The first run isn't counted, since it may import something.
        for n, is_counted in [(series.sizes[0], False), *((n, True) for n in series.sizes)]:
            space, steps = names | {"n": n}, None
            try:
                with meter.counting(MOST_TO_SET_UP, fully=False):
                    exec(series.setup, space)
                with meter.counting(MOST_STEPS, fully=is_counted) as steps:
                    exec(before, space)
                    value = eval(last, space)
            except Spent:
                self.is_cut = bool(steps and is_counted)
                if not self.is_cut:
                    return
            except RecursionError:
                if n < DEEP:
                    raise
                return
            if is_counted and steps is not None:
                self.steps.append(1 + steps.total())
                own = [at for at, _ in steps.most_common() if meter.sites[at].file]
                for at in (each for each in own[:1] if 3 * steps[each] > steps.total()):
                    site, is_long = meter.sites[at], meter.longest[at] > max(n / 10, 20)
                    self.busiest = [site.line, site.function, site.code, site.text * is_long]
                if self.is_cut:
                    return
                self.values.append(value)

    def is_within(self, series: Series) -> bool:
        """Tell whether the steps grow no faster than is allowed."""
        rate = RATES[series.at_most][0]
        shares = [steps / rate(n) for n, steps in zip(series.sizes, self.steps)]
        if len(self.values) < FEWEST_SIZES:
            return False
        if self.is_cut and shares.pop() > 4 * max(shares):
            return False
        return not (_multiplies(shares) or ("log" not in series.at_most and _climbs(shares)))

    def told(self, series: Series) -> str:
        """Say what was counted, for a run that isn't within its bound."""
        allowed, counted = f"`O({series.at_most})`", [*zip(series.sizes, self.steps)]
        if not counted:
            return (
                f"It was stopped even for n = {series.sizes[0]}. Is there a loop that never ends?"
            )
        (small, few), (large, many) = counted[max(len(counted) - 4, 0)], counted[-1]
        steps = f"{'over ' * self.is_cut}{many:,} for n = {large:,}"
        text = f"It takes {few:,} steps for n = {small:,}, and {steps}."
        if len(self.values) < FEWEST_SIZES and not self.is_cut:
            return f"Making the input for n = {series.sizes[len(counted)]} took too many steps."
        like = self._likest(series)
        text += f" That grows {f'like `O({like})`, and ' * bool(like)}faster than {allowed}."
        line, function, code, what = self.busiest or (0, "", "", "")
        place = f"line {line}" + f" (in `{function}`)" * bool(function)
        if line and what:
            text += f" The busiest part is `{what}`, at {place}: it goes through many items."
        elif line:
            text += f" The busiest part is {place}: `{code}`."
        return text

    def _likest(self, series: Series) -> str:
        last = [*zip(series.sizes, self.steps[: len(self.values)])][-4:]
        for name in [*RATES][[*RATES].index(series.at_most) + 1 :]:
            shares = [steps / RATES[name][0](n) for n, steps in last]
            if len(last) == 4 and max(shares) < 1.12 * min(shares):
                return name
        return ""

    def plot(self, series: Series) -> list[list[int]]:
        """Return each size, its steps, and those that the bound allows from an early size on."""
        rate, counted = RATES[series.at_most][0], [*zip(series.sizes, self.steps)]
        for start, base in counted[max(len(counted) - 5, 0) :][:1]:
            return [[n, steps, round(base * rate(n) / rate(start))] for n, steps in counted[-5:]]
        return []


def _multiplies(shares: list[float]) -> bool:
    """Tell whether they rise as a power of n does, and not in one jump."""
    pairs = [*zip(shares, shares[2:])][-3:]
    return shares[-1] > 1.1 * shares[-2] and all(late > 1.4 * early for early, late in pairs)


def _climbs(shares: list[float]) -> bool:
    """Tell whether they rise as log n does: by as much at each doubling, and with no end."""
    rises = [late - early for early, late in pairwise(shares[-7::2])] if len(shares) > 6 else []
    others = [late - early for early, late in pairwise(shares[-6::2])]
    if not rises or sum(rises) < 0.1 * shares[-1]:
        return False
    return min(rises + others) > 0.6 * max(rises[0], sum(rises) / len(rises) / 1.5) > 0
