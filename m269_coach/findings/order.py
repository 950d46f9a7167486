"""Which of several failures to show first."""

from collections.abc import Sequence

NEAR_ENOUGH = 1.6  # times the shortest


def call_size(code: str, keys: Sequence[str]) -> int:
    """Return how much work it is for a student to follow a call and type its keys."""
    return len(code) + 5 * len(keys)


def simplest(sizes: Sequence[int]) -> int:
    """Return the index of the first call that is nearly as short as any.

    Earlier ones are preferred, as a later requirement often fails for an earlier one's reason.

    >>> simplest([90, 25, 20])
    1
    """
    return next(at for at, size in enumerate(sizes) if size <= NEAR_ENOUGH * min(sizes))
