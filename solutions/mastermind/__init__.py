"""The Mastermind filter: a linear search for the codes that fit a reply."""

from solutions import Exercise

from . import alternatives, mistakes
from .answers import colours, filter_candidates, positions
from .cases import CHECKS
from .written import ALGORITHM

__all__ = ["EXERCISE", "colours", "filter_candidates", "positions"]

EXERCISE = Exercise(
    CHECKS,
    mistakes=[mistakes],
    written={"algorithm": ALGORITHM},
    alternatives=alternatives,
)
