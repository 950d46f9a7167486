"""Whether the ratios of some steps to a bound stay level, or rise because the code is too slow.

Each ratio is for twice the input size of the one before.
"""

import math
import statistics
from collections.abc import Sequence
from itertools import combinations, pairwise


def stay_level(ratios: list[float], *, is_cut: bool, is_random: bool, has_log: bool) -> bool:
    """Tell whether the steps are within a bound, which may be one that `has_log` n in it.

    If the last size `is_cut` short, its true ratio is higher.
    """
    ratios, cut = (ratios[:-1], ratios[-1]) if is_cut else (ratios, 0)
    if cut > 4 * max(ratios):
        return False
    if is_random and _typical_power([*ratios, cut] if cut > ratios[-1] else ratios) > 0.4:
        return False
    if is_random and any(late < early for early, late in pairwise(ratios[2:][-6:])):
        return True  # the finer tests below would take luck for a rise
    has_extra_log = not has_log and _rise_like_a_logarithm(ratios)
    has_extra_power = _rise_like_a_power(ratios) or _rise_ever_faster(ratios, is_random=is_random)
    return not (has_extra_power or has_extra_log)


def may_yet_rise(
    ratios: list[float], sizes: Sequence[int], *, is_random: bool, has_log: bool
) -> bool:
    """Tell whether ratios that seem to `stay_level` may have a factor of log n too many, or more.

    That is too fine to be sure of if the steps vary at random, if it shows at only a few sizes, or
    if the bound has log n already. Sorting is priced at its worst, which ordered items never take.
    """
    if is_random:
        return _typical_power(ratios) > 0.1
    if not has_log:
        return _end_in_steady_rises(ratios)
    # Within such a bound, these rise by as much at each size. Beyond it, their rises grow.
    without_log = [ratio * math.log2(n) for ratio, n in zip(ratios, sizes)]
    rises = [late - early for early, late in pairwise(without_log)]
    are_doubling = all(0 < 1.6 * early < late for early, late in pairwise(rises[-3:]))
    return _rise_like_a_logarithm(rises) or are_doubling


def _end_in_steady_rises(ratios: list[float]) -> bool:
    """Tell whether the last three rises don't shrink, as they do when a lower-order term fades.

    >>> _end_in_steady_rises([3.2, 3.1, 3.6, 4, 4.5]), _end_in_steady_rises([1, 3, 4, 4.5, 4.7])
    (True, False)
    """
    rises = [late - early for early, late in pairwise(ratios[-4:])]
    is_steady = all(0 < 0.75 * early < late < 1.5 * early for early, late in pairwise(rises))
    return is_steady and sum(rises) > 0.1 * ratios[-1]


def _rise_like_a_power(ratios: list[float]) -> bool:
    """Tell whether the ratios of steps to the bound rise as a power of n does, not in one jump.

    If so, the code is too slow by a power of n, as O(n**2) code is for a bound of O(n).
    """
    pairs = [*zip(ratios, ratios[2:])][-3:]
    return ratios[-1] > 1.1 * ratios[-2] and all(late > 1.4 * early for early, late in pairs)


def _rise_ever_faster(ratios: list[float], *, is_random: bool = False) -> bool:
    """Tell whether the ratios of steps to the bound end in rises that each about double, or more.

    If so, the code is too slow by a power of n, though at small sizes its other steps hide that.

    >>> _rise_ever_faster([9, 8.6, 10.9, 16.7, 28.6]), _rise_ever_faster([9, 9, 9, 9.1, 28.6])
    (True, False)
    """
    last = ratios[min(2, len(ratios) - 3) :][-5:]  # the smallest sizes are the least regular
    rises = [late - early for early, late in pairwise(last)]
    is_regular = all(0 < 1.6 * early < late < 6 * early for early, late in pairwise(rises))
    is_no_accident = len(rises) == 4 and not is_random
    return is_regular and (is_no_accident or ratios[-1] > 1.3 * ratios[-2])


def _typical_power(ratios: list[float]) -> float:
    """Return the power of n with which uneven ratios of steps to the bound typically rise.

    >>> _typical_power([2, 4, 3, 16, 32, 64]), _typical_power([3, 3, 5, 3, 3, 3])
    (1.0, 0.0)
    """
    pairs = combinations(enumerate(ratios[-8:]), 2)
    slopes = [math.log2(late / early) / (end - start) for (start, early), (end, late) in pairs]
    return statistics.median(slopes)


def _rise_like_a_logarithm(ratios: list[float]) -> bool:
    """Tell whether some numbers rise by as much at each doubling of n.

    If the ratios do, the code is too slow by a factor of log n, as sorting is for a bound of O(n).
    """
    rises = [late - early for early, late in pairwise(ratios[-7::2])] if len(ratios) > 6 else []
    others = [late - early for early, late in pairwise(ratios[-6::2])]
    if not rises or sum(rises) < 0.1 * ratios[-1]:
        return False
    if rises[-1] < rises[-2] / 3:  # they are levelling off, as a lower-order term fades
        return False
    return min(rises + others) > 0.6 * max(rises[0], sum(rises) / len(rises) / 1.5) > 0
